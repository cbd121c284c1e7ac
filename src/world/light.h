/*
 * Sky and block light by the game's rules, for columns that were saved without any and after a
 * block write. Pure functions of immutable columns: any thread, with a scratch of its own.
 */
#pragma once

#include "anvil/column.h"
#include "pack/pack.h"

constexpr int LIGHT_AREA_COLUMNS = 9;
constexpr int LIGHT_AREA_MIDDLE = 4;

/* Light travels 14 blocks sideways, so these are all that a column's light depends on. */
struct light_area {
	struct pack *pack;
	bool has_sky;
	/* Indexed (dz + 1) * 3 + dx + 1. A nullptr neighbour gives no light and lets none through.
	 */
	const struct column *columns[LIGHT_AREA_COLUMNS];
};

struct light_scratch;

struct light_scratch *light_scratch_create(void);
void light_scratch_destroy(struct light_scratch *scratch);

/*
 * Makes a lit copy of the middle column, for the caller to release. Only the neighbours' blocks
 * are read, so they may be lit or not, and columns can be lit in any order without seams.
 *
 * A middle column that is already lit has its light raised and never lowered. That gives a stored
 * column the glow and daylight of an unlit neighbour, which the game never spread into it.
 */
int light_column(struct light_scratch *scratch, const struct light_area *area,
		 const struct column **lit);

/*
 * Mends the light around `pos`, in the middle column, which already holds the new block under the
 * old light. Columns that are not lit count as nullptr. Each of `relit` is a new column for the
 * caller to release, or nullptr where nothing changed; unchanged sections keep their addresses.
 * The work is in proportion to the cells that change, so the owner thread may call it.
 */
int light_after_write(const struct light_area *area, struct block_pos pos,
		      const struct column *relit[LIGHT_AREA_COLUMNS]);
