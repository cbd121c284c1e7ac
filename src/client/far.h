/*
 * Simplified terrain from the edge of full detail to the views' `far_distance`, made on the
 * workers straight from the world's source. Owner thread only.
 */
#pragma once

#include "client/terrain.h"

struct far;

/* As struct terrain_sink, for sections of `level` 1 and up. */
struct far_sink {
	int (*publish)(void *user, struct section_pos pos, uint32_t level, const struct mesh *mesh);
	void (*retract)(void *user, struct section_pos pos, uint32_t level);
	void *user;
};

struct far_options {
	const struct world_options
		*world; /* copied; its loop, pool and folder outlive the far terrain */
	struct terrain
		*terrain; /* whose hooks and epochs it follows; it outlives the far terrain too */
	struct far_sink sink;
};

/* It costs next to nothing until a view has a `far_distance`. nullptr when out of memory. */
struct far *far_create(const struct far_options *options);
/* Waits for its jobs, and retracts every mesh. */
void far_destroy(struct far *far);

/* Call it every frame, after terrain_update(), and like it: true means more to do. */
bool far_update(struct far *far, const struct view *views, uint32_t view_count,
		int64_t deadline_ns);
/* Everything in range of the last update is current and published. */
bool far_complete(const struct far *far);
/* As terrain_set_pack(). */
void far_set_pack(struct far *far, struct pack *pack);
