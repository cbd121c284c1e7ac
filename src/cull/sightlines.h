/*
 * Whether terrain blocks every ray from an eye to a box. One clear ray to the box's middle settles
 * that it does not. That it does is never concluded from samples, which can miss a gap: it is
 * proved for the whole bundle of rays, or the answer is no.
 */
#pragma once

#include "cull/grid.h"

constexpr int SIGHTLINES_REACH = 256; /* blocks; boxes farther away than this are not tested */
constexpr int SIGHTLINES_CACHE_SLOTS = 4096;

/* Zeroed before its first use. */
struct sightlines {
	const struct grid *grid;
	uint64_t revision;
	double eye[3];
	int32_t eye_cell[3];
	float eye_fraction[3];
	bool eye_in_wall;
	uint64_t steps;
	uint32_t epoch; /* of the cache */
	struct sightlines_slot {
		uint32_t tag;
		const uint16_t *rows;
	} cache[SIGHTLINES_CACHE_SLOTS];
};

/* Call it again once the grid has changed. True if either differs from the last call. */
bool sightlines_aim(struct sightlines *lines, const struct grid *grid, const struct camera *eye);
/* The box is relative to the eye. */
bool sightlines_blocked(struct sightlines *lines, const float low[3], const float high[3]);

/* The work done since the last aiming: about one step for each cell looked at. */
static inline uint64_t sightlines_steps(const struct sightlines *lines)
{
	return lines->steps;
}
