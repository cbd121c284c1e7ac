/* What a section's visibility plan means for cells that are wider than a block. */
#pragma once

#include "mesh/far_paint.h"
#include "mesh/plan.h"

/* Replaces each block by what is left to see of it. `paints` is by state, and knows these. */
void far_hide_blocks(const struct visibility *visibility, struct pack *pack,
		     struct far_paint *paints, state_id states[SECTION_CELLS]);

/* A cell's blocks: a square in one layer of a section. */
struct far_square {
	uint32_t first; /* the index of its north-west block */
	uint32_t width;
	enum far_kind kind;
};

/*
 * A bit for each face of the cell that is masked: by at least half of the blocks of the cell's
 * kind that are outermost on that side. The plan is `by_cell`.
 */
uint32_t far_masked_faces(const struct visibility *visibility, const struct far_paint *paints,
			  const state_id states[SECTION_CELLS], struct far_square square);
