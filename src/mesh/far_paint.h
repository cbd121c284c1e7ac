/* What a block looks like from far away: whether it counts, and its mean colours. */
#pragma once

#include "pack/blocks.h"

enum far_kind {
	FAR_AIR,
	FAR_WATER,
	FAR_SOLID
};

/* Red, green and blue with room between them, so that thousands can be summed in one addition. */
typedef uint64_t color_sum;
constexpr int COLOR_SUM_BITS = 21;

static inline color_sum color_sum_of(uint32_t rgb)
{
	return (rgb & 255) | (color_sum)(rgb >> 8 & 255) << COLOR_SUM_BITS |
	       (color_sum)(rgb >> 16 & 255) << 2 * COLOR_SUM_BITS;
}

/* RGB, red in the lowest byte. */
static inline uint32_t color_sum_mean(color_sum sum, uint32_t count)
{
	float scale = 1.0F / (float)count;
	uint32_t rgb = 0;
	for (int shift = 0; shift < 24; shift += 8, sum >>= COLOR_SUM_BITS) {
		rgb |= (uint32_t)((float)(sum & ((1U << COLOR_SUM_BITS) - 1)) * scale + 0.5F)
		       << shift;
	}
	return rgb;
}

/* The part of a colour that is as it is, and the part that a biome's tint multiplies. */
struct far_color {
	uint32_t plain, tinted;
};

struct far_look {
	uint8_t kind;  /* enum far_kind */
	uint8_t tint;  /* enum tint; with TINT_FIXED nothing is left to tint */
	uint8_t cover; /* of 255: how much of the ground under it a thin block hides */
	struct far_color top, side;
};

/* A look in one biome. */
struct far_paint {
	color_sum top, side;
	struct far_look look;
	biome_id biome;
	bool known;
	bool hidden; /* by a mod */
};

/* `tint`, if not nullptr, colours all of the block in place of its own tint. */
struct far_look far_look_of(struct pack *pack, const struct block *block, const uint32_t *tint);
struct far_look far_look_of_state(struct pack *pack, state_id state);
void far_paint_mix(struct far_paint *paint, struct pack *pack, biome_id biome);
/* Gives a paint the pack's look for its state, unless it is known. */
void far_paint_learn(struct far_paint *paint, struct pack *pack, state_id state);
/* How opaque water is, of 255. */
uint32_t far_water_alpha(struct pack *pack);
