/*
 * Hides the swaps between levels of detail. A view's pixels are dealt into FADE_STEPS sets by an
 * ordered dither, and set n shows the meshes that were chosen n steps ago. Every pixel so sees a
 * choice that was once the whole picture, and a fade has no gap or overlap that the swap had not.
 */
#pragma once

#include "cull/view.h"

constexpr int FADE_STEPS = 16;

/* A bit for each set of pixels; the lowest sees the present. */
typedef uint16_t pixel_sets;
constexpr pixel_sets ALL_PIXELS = UINT16_MAX;

/* What decides which meshes a view shows. */
struct fade_choice {
	uint64_t detail_revision; /* of the grid of level 0 */
	uint64_t far_revision;    /* of the meshes */
	struct column_pos centre;
	uint32_t distance;
};

/* One view's. Starts as zero. */
struct fade {
	bool has_past; /* without one, the next frame shows the present everywhere */
	struct fade_choice choices[FADE_STEPS]; /* by set */
	/* In chunks: every set's edge of full detail is within this of the present one. */
	uint32_t edge_slack;
	uint64_t steps; /* taken so far */
	double part_step;
	double clock_s; /* of the last frame, like the camera */
	struct camera camera;
};

/* Once a frame. A clock that is at 0 or has gone back ends every fade, as does no far terrain. */
void fade_advance(struct fade *fade, const struct view *view, double clock_s,
		  uint64_t detail_revision, uint64_t far_revision);

/* The sets that have seen a revision of the meshes. */
pixel_sets fade_reached(const struct fade *fade, uint64_t far_revision);
/* Those that show a column in full detail, if it has been in the grid since that revision. */
pixel_sets fade_detailed(const struct fade *fade, struct column_pos pos, uint64_t detail_revision);
