/* Palettes of blocks and biomes, from their stored bytes to ids. One thread at a time. */
#pragma once

#include "anvil/nbt.h"
#include "anvil/states.h"
#include "base/map.h"

constexpr int PALETTE_LIMIT = 4096; /* entries: one for each cell of a section */
/* Stands for an entry of no known form, so that it is drawn and listed as a block without a model.
 */
#define PALETTE_UNRECOGNISED "voxkiosk:unrecognised_palette_entry"

/* Remembers the id of each entry's bytes, so that the shared table is seldom locked. */
struct palette_cache {
	struct states *states;
	struct map ids;
};

enum palette_kind {
	PALETTE_BLOCKS,
	PALETTE_BIOMES
};

/*
 * Reads the items of a list, whose head has been read, into `ids`. `data_version` is 0 for
 * today's. -ENOSPC when the table of states or biomes is full.
 */
int palette_read(struct palette_cache *cache, enum palette_kind kind, int32_t data_version,
		 struct reader *r, struct nbt_list list, uint16_t *ids);
/* The id of a biome as numbered before 1.18, or a negative errno. */
int32_t palette_numbered_biome(struct palette_cache *cache, int32_t number);
void palette_cache_finish(struct palette_cache *cache);
