/* A chunk as skimmed by chunk.c, still pointing into its NBT, for assemble.c to make a column of.
 */
#pragma once

#include "anvil/column.h"
#include "anvil/nbt.h"
#include "anvil/palette.h"

constexpr int DATA_VERSION_3D_BIOMES = 2203;

/* A section's Y is a signed byte. */
constexpr int DRAFT_MIN_Y = -128;
constexpr int DRAFT_SECTIONS = 256;

/* A palette and its packed indices. */
struct draft_cells {
	uint32_t palette_start, palette_count; /* in the draft's `ids`; a count of 0 is absent */
	const uint8_t *words;                  /* big-endian */
	uint32_t word_count;
};

struct draft_section {
	struct draft_cells blocks, biomes;
	const uint8_t *sky, *block_light; /* nullptr where absent */
};

struct draft {
	struct column_pos pos;
	int32_t data_version;
	bool light_is_on;
	struct column_records block_entities, entities;
	struct nbt numbered_biomes; /* of the whole column, before 1.18 */
	uint16_t *ids;
	size_t id_count, id_capacity;
	uint32_t low, high; /* the range of `sections` that is in use; the rest are zero */
	struct draft_section sections[DRAFT_SECTIONS];
};

/* What the save says, or is taken to say, about the chunk's dimension. */
struct draft_setting {
	bool has_sky;
	int32_t min_y, height;
};

/* -EBADMSG if indices do not fit their palette. */
int draft_assemble(const struct draft *draft, struct draft_setting setting,
		   struct palette_cache *palettes, struct column **result);
