/* Sixteen cubed blocks with their light and biomes: immutable, counted, shared between threads. */
#pragma once

#include "anvil/states.h"

#include <stdatomic.h>
#include <stdbool.h>

#define SECTION_CELLS 4096 /* indexed y << 8 | z << 4 | x */
#define SECTION_LIGHT_BYTES 2048
#define SECTION_BIOME_CELLS 64 /* indexed (y / 4) << 4 | (z / 4) << 2 | x / 4 */

struct section_light {
	const uint8_t *nibbles; /* even cells in the low half; NULL when every cell is `uniform` */
	uint8_t uniform;
	bool stored; /* the file had an array for it */
};

struct section {
	_Atomic uint32_t references;
	uint32_t bytes; /* of the whole allocation, for budgets */
	uint16_t palette_count;
	uint8_t bits; /* of an index; 0 with one palette entry, when `indices` is NULL */
	bool all_air;
	const state_id *palette;
	/*
	 * 64 / bits indices to a word, lowest bits first, in host byte order. They are not checked:
	 * one at or past `palette_count` stands for palette[0].
	 */
	const uint64_t *indices;
	struct section_light sky, block_light;
	biome_id biomes[SECTION_BIOME_CELLS];
	const biome_id *block_biomes; /* SECTION_CELLS of them where the file has that, or NULL */
};

/* Both accept NULL. */
const struct section *section_retain(const struct section *section);
void section_release(const struct section *section);

/* Packs SECTION_CELLS states. Light arrays are copied. NULL when out of memory. */
const struct section *section_create(const state_id *cells, const biome_id *biomes,
				     struct section_light sky, struct section_light block_light);
/* The same blocks under other light. */
const struct section *section_with_light(const struct section *section, struct section_light sky,
					 struct section_light block_light);

state_id section_state(const struct section *section, uint32_t cell);
void section_unpack(const struct section *section, state_id *cells);

static inline uint8_t section_light_at(const struct section_light *light, uint32_t cell)
{
	return light->nibbles ? (light->nibbles[cell >> 1] >> (cell & 1) * 4) & 15 : light->uniform;
}
