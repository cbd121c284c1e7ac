/* A section with the cells around it: frozen as references, expanded by whoever reads it. */
#pragma once

#include "anvil/column.h"

constexpr int AROUND_COLUMNS = 9;   /* indexed (dz + 1) * 3 + dx + 1 */
constexpr int AROUND_SECTIONS = 27; /* indexed by around_index() */
constexpr int AROUND_CENTRE = 13;

constexpr int SNAPSHOT_SIDE = 18;
constexpr int SNAPSHOT_LAYER = SNAPSHOT_SIDE * SNAPSHOT_SIDE;
constexpr int SNAPSHOT_CELLS = SNAPSHOT_SIDE * SNAPSHOT_LAYER;

/* Borrows its sections, which never change, so any thread may read it. */
struct neighbourhood {
	struct section_pos pos;
	/* nullptr is Missing where `missing` says so, and otherwise air outside the world's height.
	 */
	const struct section *sections[AROUND_SECTIONS];
	uint32_t missing;             /* a bit for each of `sections` */
	uint8_t sky[AROUND_SECTIONS]; /* the sky light where a section is nullptr */
};

/* Each offset is -1, 0 or 1. */
static inline uint32_t around_index(int dx, int dy, int dz)
{
	return (uint32_t)((dy + 1) * 9 + (dz + 1) * 3 + dx + 1);
}

/* Each coordinate is section-local, from -1 to 16. */
static inline uint32_t snapshot_index(int x, int y, int z)
{
	return (uint32_t)((y + 1) * SNAPSHOT_LAYER + (z + 1) * SNAPSHOT_SIDE + x + 1);
}

/* From a cell to its neighbour, in a snapshot. */
static inline int snapshot_step(enum face face)
{
	static const int16_t steps[FACE_COUNT + 1] = {
		-SNAPSHOT_LAYER, SNAPSHOT_LAYER, -SNAPSHOT_SIDE, SNAPSHOT_SIDE, -1, 1, 0};
	return steps[face];
}

/* Where a cell of the section itself, y << 8 | z << 4 | x, is in a snapshot. */
static inline uint32_t snapshot_index_of(uint32_t cell)
{
	return snapshot_index((int)(cell & 15), (int)(cell >> 8), (int)(cell >> 4 & 15));
}

/* The cells that one of the 27 sections gives to the snapshot. */
struct snapshot_part {
	uint32_t from, to; /* the first of them, in the section and in the snapshot */
	uint32_t width, depth, height;
};

static inline struct snapshot_part snapshot_part_of(uint32_t index)
{
	static const uint8_t from[3] = {15, 0, 0}, to[3] = {0, 1, 17}, size[3] = {1, 16, 1};
	uint32_t x = index % 3;
	uint32_t z = index / 3 % 3;
	uint32_t y = index / 9;
	return (struct snapshot_part){
		(uint32_t)(from[y] << 8 | from[z] << 4 | from[x]),
		(uint32_t)(to[y] * SNAPSHOT_LAYER + to[z] * SNAPSHOT_SIDE + to[x]), size[x],
		size[z], size[y]};
}

/* A nullptr column is not loaded. The middle one is never nullptr. */
void neighbourhood_init(struct neighbourhood *around, const struct column *const *columns,
			int32_t section_y);

/* Each of these writes SNAPSHOT_CELLS values, indexed by snapshot_index(). */

/* Raw states, before any hiding or replacement; STATE_MISSING where no column is loaded. */
void snapshot_states(const struct neighbourhood *around, state_id *states);
/* Sky light in the high four bits, block light in the low four. */
void snapshot_light(const struct neighbourhood *around, uint8_t *light);
/* Cells outside the loaded world take the nearest biome of the middle section. */
void snapshot_biomes(const struct neighbourhood *around, biome_id *biomes);

/* Fills in a word for each state of a palette. */
typedef void snapshot_mapper(void *user, const state_id *palette, uint32_t count, uint32_t *words);
/* Like snapshot_states(), with each state replaced by its word. */
void snapshot_words(const struct neighbourhood *around, snapshot_mapper *map, void *user,
		    uint32_t *words);

/* One cell of snapshot_biomes(), for any coordinates from -16 to 31. */
biome_id neighbourhood_biome(const struct neighbourhood *around, int x, int y, int z);

/* The game's seed for a position, from which variants and offsets follow. */
static inline int64_t position_seed(struct block_pos pos)
{
	uint64_t s = (uint64_t)(int64_t)(int32_t)((uint32_t)pos.x * 3129871u) ^
		     (uint64_t)((int64_t)pos.z * 116129781) ^ (uint64_t)(int64_t)pos.y;
	return (int64_t)(s * s * 42317861 + s * 11) >> 16;
}
