/* Sixteen cubed blocks with their light and biomes: immutable, counted, shared between threads. */
#pragma once

#include "anvil/states.h"

#include <stdatomic.h>

constexpr int SECTION_CELLS = 4096; /* indexed y << 8 | z << 4 | x */
constexpr int SECTION_LAYER_CELLS = 256;
constexpr int SECTION_LIGHT_BYTES = 2048;
constexpr int SECTION_BIOME_CELLS = 64; /* indexed (y / 4) << 4 | (z / 4) << 2 | x / 4 */

struct section_light {
	const uint8_t
		*nibbles; /* even cells in the low half; nullptr when every cell is `uniform` */
	uint8_t uniform;
	bool stored; /* the file had an array for it */
};

struct section {
	_Atomic uint32_t references;
	uint32_t bytes; /* of the whole allocation, for budgets */
	uint16_t palette_count;
	uint8_t bits; /* of an index; 0 with one palette entry, when `indices` is nullptr */
	bool all_air; /* every cell is STATE_AIR */
	const state_id *palette;
	/*
	 * 64 / bits indices to a word, lowest bits first, in host byte order. They are not checked:
	 * one at or past `palette_count` stands for palette[0].
	 */
	const uint64_t *indices;
	struct section_light sky, block_light;
	biome_id biomes[SECTION_BIOME_CELLS];
	const biome_id
		*block_biomes;       /* SECTION_CELLS of them where the file has that, or nullptr */
	const biome_id *flat_biomes; /* before 1.15: 256, indexed z << 4 | x; otherwise nullptr */
};

/* Both accept nullptr. */
const struct section *section_retain(const struct section *section);
void section_release(const struct section *section);

/* Packs SECTION_CELLS states. Light is copied; no `biomes` is plains. nullptr when out of memory.
 */
const struct section *section_create(const state_id *cells, const biome_id *biomes,
				     struct section_light sky, struct section_light block_light);
/*
 * For decoders: a section with one reference, the given light, and room for the rest, which the
 * maker fills in through `parts`. Light that is all one level is kept without its array.
 */
struct section_parts {
	state_id *palette;
	uint64_t *indices;
	biome_id *fine_biomes; /* 0, SECTION_LAYER_CELLS or SECTION_CELLS of them */
};
struct section *section_allocate(uint32_t palette_count, uint32_t fine_biome_count,
				 struct section_light sky, struct section_light block_light,
				 struct section_parts *parts);
/* Packs SECTION_CELLS indices into the words of `indices`. */
void section_pack_indices(const uint16_t *indices, uint32_t bits, uint64_t *words);
/* The same section with one block changed. */
const struct section *section_with_block(const struct section *section, uint32_t cell,
					 state_id state);
/* The same blocks under other light. */
const struct section *section_with_light(const struct section *section, struct section_light sky,
					 struct section_light block_light);

state_id section_state(const struct section *section, uint32_t cell);
void section_unpack(const struct section *section, state_id *cells);

/* The width of an index into a palette, and the words that SECTION_CELLS of them take. */
static inline uint32_t section_index_bits(uint32_t palette_count)
{
	if (palette_count <= 16) {
		return palette_count > 1 ? 4 : 0;
	}
	return 32 - (uint32_t)__builtin_clz(palette_count - 1);
}

static inline uint32_t section_index_words(uint32_t bits)
{
	return bits ? (SECTION_CELLS + 64 / bits - 1) / (64 / bits) : 0;
}

static inline biome_id section_biome(const struct section *section, uint32_t cell)
{
	if (section->block_biomes) {
		return section->block_biomes[cell];
	}
	if (section->flat_biomes) {
		return section->flat_biomes[cell % SECTION_LAYER_CELLS];
	}
	return section->biomes[(cell >> 10) << 4 | (cell >> 6 & 3) << 2 | (cell >> 2 & 3)];
}

static inline uint8_t section_light_at(const struct section_light *light, uint32_t cell)
{
	if (!light->nibbles) {
		return light->uniform;
	}
	return (uint8_t)(light->nibbles[cell >> 1] >> (cell & 1) * 4) & 15;
}
