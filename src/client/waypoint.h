/* What a tour file is read into, and its curve is made from. */
#pragma once

#include "base/arena.h"
#include "client/tour.h"

/* What changes smoothly along a tour. */
enum channel {
	CHANNEL_X,
	CHANNEL_Y,
	CHANNEL_Z,
	CHANNEL_YAW,
	CHANNEL_PITCH,
	CHANNEL_FOV,
	CHANNEL_COUNT
};

constexpr double WAYPOINT_UNSET = -1.0;

struct waypoint {
	double value[CHANNEL_COUNT];
	double hold_s;
	double travel_s; /* to the next one; 0 is a cut */
	double day_ticks;
	const char *dimension, *caption;
	uint32_t line;

	/* Worked out by tour_plan(). */
	double arrive_s;
	double velocity[CHANNEL_COUNT];
	double day_ticks_per_s; /* from here to the next one */
	double caption_from_s, caption_to_s;
};

struct tour {
	const char *path;
	struct waypoint *points;
	size_t count, capacity;
	double seconds;
	struct arena arena;
};

/* Fills in what the file left unset, and the curve. There is at least one waypoint. */
void tour_plan(struct tour *tour);
