/* Biome colours, averaged over 5x5 columns as in the game, for the layers that ask for them. */
#pragma once

#include "mesh/cells.h"

struct tints {
	uint32_t layer_shift;          /* from y to its layer of biomes */
	uint32_t square_shift;         /* from x or z to its square of one biome */
	uint16_t ready[TINT_COUNT];    /* a bit for each layer */
	uint8_t masks[TINT_COUNT][16]; /* 0 where a layer is all of one colour, else 255 */
	uint32_t colors[TINT_COUNT][16][256];
};

void tints_begin(struct tints *tints, const struct neighbourhood *around);
void tints_prepare(struct tints *tints, const struct cells *cells, enum tint tint, uint32_t layer);

static inline uint32_t tints_biome(struct tints *tints, const struct cells *cells, enum tint tint,
				   uint32_t cell)
{
	uint32_t layer = cell >> 8 >> tints->layer_shift;
	if (!(tints->ready[tint] >> layer & 1)) {
		tints_prepare(tints, cells, tint, layer);
	}
	return tints->colors[tint][layer][cell & tints->masks[tint][layer]];
}

/* The colour of a quad with these enum quad_flag. */
static inline uint32_t tints_quad(struct tints *tints, const struct cells *cells,
				  const struct kind *kind, uint32_t flags, uint32_t cell)
{
	if (!((flags & QUAD_TINTED) | kind->tints_all)) {
		return UINT32_MAX;
	}
	return kind->tint == TINT_FIXED ? kind->tint_color
					: tints_biome(tints, cells, kind->tint, cell);
}
