/* A world over a save's region folder, with the built-in pack, two workers and a listener. */
#pragma once

#include "tests/support/saves.h"
#include "tests/support/test.h"
#include "world/world.h"

struct world_rig {
	struct states *states;
	struct world_options options;
	struct world *world;
	struct world_listener listener;
	uint32_t column_changes, block_changes, light_changes;
	struct column_pos last_changed;
};

enum world_rig_flag {
	RIG_FOLLOWS = 1 << 0,
	RIG_WITHOUT_RING = 1 << 1
};

/* Every failure in these is an assertion. `save` may be nullptr, for the caller to open the world.
 */
void world_rig_init(struct world_rig *rig, const char *save, uint32_t flags);
void world_rig_finish(struct world_rig *rig);
/* Replaces the world with a new one from `options`. */
void world_rig_open(struct world_rig *rig);

/* Follows one centre until nothing is pending. */
void world_rig_settle(struct world_rig *rig, struct column_pos centre, uint32_t radius);
/* Handles events for a while. */
void world_rig_run(struct world_rig *rig, int64_t ms);
/* Handles events until the block is in that state. Returns how many milliseconds that took. */
int64_t world_rig_await(struct world_rig *rig, struct block_pos pos, const char *text);
/* The text of the state there. */
const char *world_rig_block(const struct world_rig *rig, struct block_pos pos);
