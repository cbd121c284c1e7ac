/* Follows the saves to the regions that far terrain shows. Owner thread only. */
#pragma once

#include "base/map.h"
#include "client/far_tree.h"
#include "world/world.h"

/* Zeroed, it watches nothing. */
struct far_watch {
	struct watch *watch;
	struct map regions;
	struct spares spares;
	uint64_t plans;
};

/* Watches what is in range of the tree's eyes, if the world is followed, and marks the tree. */
int far_watch_plan(struct far_watch *watch, struct far_tree *tree,
		   const struct world_options *world);
void far_watch_finish(struct far_watch *watch);
