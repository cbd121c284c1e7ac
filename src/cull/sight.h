/*
 * Which things terrain hides from one view, with some frames of grace before one is culled. Each
 * frame does a bounded amount of work, and a thing that it did not test is drawn.
 */
#pragma once

#include "cull/sightlines.h"

constexpr int SIGHT_MAX_STREAKS = 8192;
constexpr int SIGHT_FRAME_STEPS = 16384; /* see sightlines_steps() */

struct sight;

/* nullptr when out of memory. Nothing else here allocates. */
struct sight *sight_create(void);
void sight_destroy(struct sight *sight);

/* Starts a frame. A `still` one tests everything, and gives no grace. */
void sight_begin(struct sight *sight, const struct grid *grid, const struct camera *eye,
		 bool still);
/* `id` names the thing from frame to frame. Its drawn bounds are relative to the eye. */
bool sight_culls(struct sight *sight, uint64_t id, const float low[3], const float high[3]);
/* How many things have been found hidden in this frame. */
uint32_t sight_streak_count(const struct sight *sight);
