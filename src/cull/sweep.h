/*
 * Lists the sections around the eye so that whatever can hide a section comes before it. A line of
 * sight never turns back along an axis, so going outwards along each axis gives that order, and
 * one pass finds every section that the sections' connectivity lets a line of sight reach.
 */
#pragma once

#include "cull/grid.h"
#include "cull/view.h"

/* Starts as zero, and keeps its storage between frames. */
struct sweep {
	uint32_t *slots; /* the result, nearest first */
	size_t count, capacity;
	uint8_t *exits; /* for each section, the faces by which sight leaves it */
	size_t exit_capacity;
	/*
	 * Set by the caller, in chunks. Columns of level 0 this near to the edge of the range, on
	 * either side, may be drawn in part: they are listed, and hide nothing.
	 */
	uint32_t edge_slack;
};

void sweep_finish(struct sweep *sweep);
/* Call it first: makes room for as many sections with quads as the grids hold. */
int sweep_reserve(struct sweep *sweep, size_t slots);

/*
 * Appends the sections in range that have quads and may come into the frustum while the eye stays
 * in its section and sweep_still_holds(). Level n has sections of 16 << n blocks.
 */
void sweep_all(struct sweep *sweep, const struct grid *grid, const struct view *view,
	       uint32_t level);
bool sweep_still_holds(const struct view *swept, const struct view *now);
/* Appends those of level 0 that are in the frustum and can be reached, in the same order. */
int sweep_connected(struct sweep *sweep, const struct grid *grid, const struct view *view);
