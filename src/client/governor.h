/*
 * Chooses how far to draw, so that flips stay on time and memory within a budget. It knows only
 * what it is told, and so runs the same under test as on a display.
 */
#pragma once

#include "client/flips.h"

constexpr int GOVERNOR_LOWEST = 6;
constexpr int GOVERNOR_HIGHEST = 32;

struct governor {
	double reach;    /* in chunks; it glides to the target */
	uint32_t target; /* the distance that is being tried */
	uint64_t budget_bytes, used_bytes;

	/* The flips since the last decision. */
	int64_t window_ns;
	uint32_t flips, late, missed;
	/* A distance that was too much is not tried again for a while, and longer each time. */
	uint32_t ceiling;
	int64_t ceiling_left_ns, patience_ns;
};

void governor_init(struct governor *governor, uint32_t distance, uint64_t budget_bytes);
/* `streaming` is whether much of the view is still missing, which makes frames look cheap. */
void governor_flip(struct governor *governor, struct flip flip, bool streaming);
void governor_glide(struct governor *governor, double seconds);
/* The far range that goes with a reach; no more than the reach where there is none. */
double governor_far(double reach);
