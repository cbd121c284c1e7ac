/* A world, the built-in pack, two workers and a terrain, with a sink that keeps every mesh. */
#pragma once

#include "base/map.h"
#include "client/terrain.h"
#include "tests/support/mesh_scene.h"

#include <semaphore.h>

/* The rig's columns have the sections -1, 0 and 1. */
constexpr int RIG_MIN_SECTION = -1;
constexpr int RIG_SECTIONS = 3;

struct terrain_rig {
	struct states *states;
	struct pack *pack;
	struct loop *loop;
	struct pool *pool;
	struct world *world;
	struct terrain *terrain;
	struct view view; /* from above column 0,0, to a distance of 8 */

	struct map meshes; /* copies, by section_key() */
	uint64_t uploads, retractions;
	int publish_error; /* what the sink answers */

	_Atomic bool hold_next;
	sem_t held, released;
};

/* Every failure in these is an assertion. The world starts with no columns. */
struct terrain_rig *terrain_rig_create(void);
/* The same over a world that streams its columns from `generate`. */
struct terrain_rig *terrain_rig_generating(const struct column *(*generate)(struct states *states,
									    struct column_pos pos));
void terrain_rig_destroy(struct terrain_rig *rig);

state_id terrain_rig_state(struct terrain_rig *rig, const char *state);
/* A column of air in daylight, with `state`, unless it is nullptr, at `pos`. Arrives or replaces.
 */
void terrain_rig_put(struct terrain_rig *rig, struct block_pos pos, const char *state);
/* Columns of air, in the square around column 0,0. */
void terrain_rig_put_air(struct terrain_rig *rig, int32_t radius);
void terrain_rig_write(struct terrain_rig *rig, struct block_pos pos, const char *state);
/* A resource reload, with a pack on top of the built-in one unless `path` is nullptr. */
void terrain_rig_reload(struct terrain_rig *rig, const char *path);

/* One frame's work, with no deadline. */
bool terrain_rig_update(struct terrain_rig *rig);
/* Runs until the view is complete. */
void terrain_rig_settle(struct terrain_rig *rig);
/* Updates, and returns once a job has been stopped on its worker, before it has read anything. */
void terrain_rig_hold_job(struct terrain_rig *rig);
/* Runs until the held job is all that is left. */
void terrain_rig_settle_others(struct terrain_rig *rig);
void terrain_rig_release_job(struct terrain_rig *rig);

/* nullptr if the section has none. */
const struct mesh *terrain_rig_mesh(const struct terrain_rig *rig, struct section_pos pos);
/* Before merging: of one section, and of all. */
uint32_t terrain_rig_faces(const struct terrain_rig *rig, struct section_pos pos);
uint64_t terrain_rig_all_faces(const struct terrain_rig *rig);
/* Loads everything afresh, under the same hooks, and asserts that the meshes are the same. */
void terrain_rig_assert_fresh(struct terrain_rig *rig);
