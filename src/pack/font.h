/*
 * The pack's default font. Lengths are in font pixels: a line is FONT_LINE_HEIGHT of them, and its
 * baseline lies FONT_ASCENT below its top. Any thread.
 */
#pragma once

#include "base/image.h"

constexpr int FONT_LINE_HEIGHT = 9;
constexpr int FONT_ASCENT = 7;

struct pack;

struct glyph {
	const struct image *image;    /* owned by the pack; nullptr for a space */
	uint32_t x, y, width, height; /* in texels of the image, from its top left */
	float scale;                  /* font pixels a texel */
	float ascent;                 /* from the rectangle's top down to the baseline */
	float advance;                /* to the next glyph, the gap included */
};

/*
 * Never nullptr: a code point that no font has gets a hollow box. Lives as long as the pack. The
 * first call loads the font; later ones take no lock and allocate nothing.
 */
const struct glyph *pack_glyph(struct pack *pack, uint32_t code_point);
