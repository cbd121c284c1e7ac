/* Lines of styled text in the pack's font. Lengths are in font pixels. Any thread. */
#pragma once

#include "pack/font.h"

/* Texels of an image that the pack owns, from its top left. */
struct image_region {
	const struct image *image;
	uint32_t x, y, width, height;
};

enum text_style {
	TEXT_BOLD = 1 << 0,
	TEXT_ITALIC = 1 << 1,
	TEXT_UNDERLINED = 1 << 2,
	TEXT_STRUCK = 1 << 3,
};

struct letter {
	uint32_t code_point;
	uint32_t color; /* RGBA, red in the lowest byte */
	uint8_t style;  /* enum text_style */
};

/* Borrows its letters. */
struct text {
	const struct letter *letters;
	size_t count;
};

/* Takes one code point from UTF-8, which is not empty. A bad byte gives U+FFFD. */
uint32_t text_decode(const char **utf8, const char *end);

static inline struct image_region text_glyph_region(const struct glyph *glyph)
{
	return (struct image_region){glyph->image, glyph->x, glyph->y, glyph->width, glyph->height};
}

float text_advance(struct pack *pack, const struct letter *letter);
/*
 * Takes the first line off `rest`: up to a newline, or as much as fits `max_width`, broken at a
 * space if there is one.
 */
struct text text_take_line(struct pack *pack, struct text *rest, float max_width, float *width);
/* The width of the widest line. */
float text_measure(struct pack *pack, struct text text, float max_width, uint32_t *line_count);

/* The colour of the shadow under text of this colour. */
static inline uint32_t text_shadow_color(uint32_t color)
{
	return (color & 0xff000000) | (color & 0xfcfcfc) >> 2;
}
