/* The entities and block entities of one world's loaded columns. Owner thread only. */
#pragma once

#include "cull/grid.h"
#include "cull/view.h"
#include "world/thing_list.h"
#include "world/world.h"

struct things;

struct things_request {
	const struct view *view;
	uint32_t view_index;     /* below VIEW_LIMIT: each view has its own streaks */
	const struct grid *grid; /* nullptr is `--without entity-culling` */
	int64_t tick;
	/* A single picture: every thing is tested, and none has frames of grace. */
	bool still;
};

/*
 * Listens to `world`, so make it before any column is loaded and destroy it before the world and
 * the pool. `save_folder`, for its maps, may be nullptr. nullptr when out of memory.
 */
struct things *things_create(struct world *world, struct pool *pool, struct pack *pack,
			     const char *save_folder);
/* Waits for its jobs. */
void things_destroy(struct things *things);
/* A resource reload: every column is built again. */
int things_set_pack(struct things *things, struct pack *pack);

/* Starts jobs for the columns that changed. Call it after world_follow(). */
void things_update(struct things *things);
/* Every loaded column has its things as they now are. */
bool things_complete(const struct things *things);

/* Replaces the contents of `list`. Once for each view and frame. */
int things_extract(struct things *things, const struct things_request *request,
		   struct thing_list *list);
