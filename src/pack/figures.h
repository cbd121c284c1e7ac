/*
 * The geometry (figures) and the textures (skins) of entities and block entities, for one pack.
 * Both are made when first asked for and numbered in that order. Entries never move or change.
 * Counted. Any thread.
 */
#pragma once

#include "pack/pack.h"
#include "pack/text.h"

constexpr int FIGURE_LIMIT = 16384;
constexpr int FIGURE_MAX_QUADS = 2048;
constexpr int SKIN_LIMIT = 16384;
constexpr int SKIN_PLAIN = 0; /* white */
constexpr unsigned COLOR_WHITE = 0xffffffffu;

enum figure_mapping {
	MAPPING_SKIN,        /* u and v span the instance's skin from 0 to 1 */
	MAPPING_SKIN_WIDTHS, /* both count in widths of the skin, whatever its height */
	MAPPING_SPRITE,
};

/* What drawing a figure takes, from the cheapest up. */
enum figure_needs {
	NEEDS_SOLID_SKIN,
	NEEDS_CUT_SKIN, /* it may have holes */
	NEEDS_ANY,      /* block sprites, or faces that overhang the skin */
};

/*
 * In the form that the shader reads. Four make a quad, counter-clockwise from the front. A quad has
 * two sides, of which it draws the one that faces the eye: opposite faces of a box, or one twice.
 */
struct figure_vertex {
	float position[2][3], uv[2][2]; /* by side */
	float plane[4];                 /* midway between the sides, with the first one's normal */
	uint32_t color;
	uint16_t mapping; /* enum figure_mapping */
	uint16_t sprite;
};

/* In blocks. It faces south. */
struct figure {
	uint64_t key; /* orders the drawing: the same in every run, unlike its number */
	uint16_t number;
	bool translucent;
	enum figure_needs needs;
	float low[3], high[3];
	uint32_t quad_count;
	struct figure_vertex vertices[];
};

/* How to make a figure of data/figures.tsv. */
struct figure_style {
	bool plain; /* in its own colours, for want of a texture */
	bool baby;
	bool reflected;  /* in x: a left limb from a right one */
	bool inside_out; /* by its pose, so that opposite faces can show together */
	uint8_t coat;    /* it is drawn after figures with a lower one */
	uint16_t skin; /* if it is only drawn with this one, faces that are clear there are left out
			*/
	uint32_t color; /* of the boxes that a plain figure leaves to its kind */
};

struct figures;

/* Retains the pack. nullptr when out of memory. */
struct figures *figures_create(struct pack *pack);
/* Both accept nullptr. */
struct figures *figures_retain(struct figures *figures);
void figures_release(struct figures *figures);
struct pack *figures_pack(const struct figures *figures);

/* These give nullptr for what has no quads, past the limits, and when out of memory. */
const struct figure *figures_named(struct figures *figures, const char *name,
				   struct figure_style style);
/* These three fill the cell from 0 to 1. */
const struct figure *figures_block(struct figures *figures, state_id state);
const struct figure *figures_model(struct figures *figures, const char *key);
/* A flat item, one texel thick, cut to the outline of the texture `key`. */
const struct figure *figures_cutout(struct figures *figures, const char *key);

/* SKIN_PLAIN if the pack has no such texture. */
uint16_t figures_skin(struct figures *figures, const char *key);
/* Of a copy of the image. */
uint16_t figures_add_skin(struct figures *figures, const struct image *image);
uint16_t figures_glyph_skin(struct figures *figures, const struct glyph *glyph);

/* Both only grow. */
uint32_t figures_count(const struct figures *figures);
uint32_t figures_skin_count(const struct figures *figures);
const struct figure *figures_get(const struct figures *figures, uint32_t number);
const struct image_region *figures_get_skin(const struct figures *figures, uint32_t skin);

/* From 0xRRGGBB. */
static inline uint32_t color_of_rgb(uint32_t rgb)
{
	return 0xff000000 | __builtin_bswap32(rgb) >> 8;
}

/* Multiplies red, green and blue by a factor of at most 1. */
static inline uint32_t color_darkened(uint32_t color, float factor)
{
	uint32_t result = color & 0xff000000;
	for (uint32_t shift = 0; shift < 24; shift += 8) {
		result |= (uint32_t)((float)(color >> shift & 255) * factor) << shift;
	}
	return result;
}
