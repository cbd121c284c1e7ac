/* The inside of a world, shared by world.c and relight.c. */
#pragma once

#include "base/map.h"
#include "world/light.h"
#include "world/spares.h"
#include "world/stream.h"

constexpr int SLOT_INLINE_SECTIONS = 32;

/* A place where a column is loaded, is awaited or is known to be absent. */
struct slot {
	struct ticket ticket;
	bool streamed; /* the stream has the ticket */
	struct world_column shown;
	/* The newest blocks. It is not the shown column while it waits for its first light. */
	const struct column *latest;
	bool came_lit;
	bool light_is_stale;
	struct light_job *light_job;
	uint32_t *revisions;
	uint32_t revision_capacity;
	uint32_t inline_revisions[SLOT_INLINE_SECTIONS];
};

struct world {
	struct world_options options; /* holds a reference to the pack */
	uint32_t lifetime;
	struct world_listener *listeners;
	struct stream *stream; /* nullptr with no source */
	struct map slots;
	struct spares spare_slots;
	uint32_t loaded;

	struct column_pos centres[WORLD_MAX_CENTRES];
	uint32_t centre_count, radius;
	bool short_of_slots; /* memory ran out, and world_follow() is to try again */

	struct spares spare_light_jobs;
	uint32_t stale_lights, light_jobs;
	uint32_t came_unlit; /* slots; while there are none, light costs nothing */
	struct light_scratch *light_scratch[POOL_MAX_WORKERS];
};

static inline struct slot *slot_at(const struct world *world, struct column_pos pos)
{
	return map_get(&world->slots, column_key(pos));
}

/* By the index of struct light_area. */
static inline struct slot *slot_around(const struct world *world, struct column_pos pos,
				       uint32_t index)
{
	return slot_at(world, (struct column_pos){pos.x + (int32_t)(index % 3) - 1,
						  pos.z + (int32_t)(index / 3) - 1});
}

/* Shows the latest column, and tells the listeners that the column changed. */
void slot_show(struct world *world, struct slot *slot);
/* Takes over the shown column under other light, and tells them which sections that changed. */
void slot_show_light(struct world *world, struct slot *slot, const struct column *relit);

/* The blocks at `pos` have arrived, changed or gone: has the light around them computed anew. */
void relight_around(struct world *world, struct column_pos pos);
/* The same for the jobs alone that are under way there, whose input is now old. */
void relight_restart_around(struct world *world, struct column_pos pos);
/* Nothing more will arrive at `pos`, so its neighbours need not wait for it. */
void relight_resume_around(struct world *world, struct column_pos pos);
void relight_resume_all(struct world *world);
void relight_forget(struct world *world, struct slot *slot);
void relight_init(struct world *world);
/* Every slot has been forgotten. Waits for the jobs. */
void relight_finish(struct world *world);
