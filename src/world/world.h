/* The columns of one dimension that are loaded around the cameras. Owner thread only. */
#pragma once

#include "anvil/column.h"
#include "anvil/save.h"
#include "base/pool.h"
#include "base/util.h"
#include "pack/pack.h"

struct world;

constexpr int WORLD_MAX_CENTRES = 4;

struct world_options {
	struct loop *loop;
	struct pool *pool;
	struct states *states;
	/* For computing light. Without one, unlit columns wait for world_set_pack(). */
	struct pack *pack;
	/* Where columns come from: a region folder, a generator, or neither (world_put_column). */
	const char *region_folder;
	const struct column *(*generate)(struct states *states,
					 struct column_pos pos); /* workers */
	bool has_sky;
	int32_t min_y, height;
	bool follow; /* watch the folder, and take in what a running server saves */
};

/* As much of the dimension as decoding needs. */
static inline struct dimension world_dimension(const struct world_options *options)
{
	return (struct dimension){.region_folder = options->region_folder,
				  .has_sky = options->has_sky,
				  .min_y = options->min_y,
				  .height = options->height};
}

/* What dependents must know. Any callback may be nullptr, and none may change the world. */
struct world_listener {
	/* It arrived, was replaced, was unloaded, or turned out not to exist. */
	void (*column_changed)(struct world_listener *listener, struct column_pos pos);
	void (*block_changed)(struct world_listener *listener, struct block_pos pos);
	/* Only the light of this section changed: after a block write, or as unlit columns arrived.
	 */
	void (*light_changed)(struct world_listener *listener, struct section_pos pos);
	struct world_listener *next;
};

/* A loaded column. Borrowed until the world next changes. */
struct world_column {
	const struct column *column; /* always lit */
	uint64_t lifetime;           /* never the same twice in a process; 0 is "not loaded" */
	const uint32_t *revisions;   /* for each section; rises whenever the section is replaced */
};

struct world_progress {
	uint32_t loaded, pending; /* columns */
	uint64_t reads;           /* chunks read from the region folder so far */
};

struct world *world_create(const struct world_options *options);
/* Waits for its reads and jobs. Listeners are not told. */
void world_destroy(struct world *world);
/* Different for every world that the process makes. */
uint32_t world_lifetime(const struct world *world);
/* The dimension's, as in its options. Columns may go beyond them. */
void world_heights(const struct world *world, int32_t *min_y, int32_t *height);
void world_set_pack(struct world *world, struct pack *pack);
/* Tells the listeners of every loaded column, for those that were not there when it arrived. */
void world_announce(const struct world *world);
void world_listen(struct world *world, struct world_listener *listener);
void world_unlisten(struct world *world, struct world_listener *listener);

/*
 * Loads, nearest first, the columns within `radius` chunks of a centre (a disc, by
 * column_in_range) and the ring of their neighbours, and unloads those well outside. Call it every
 * frame: it costs nothing while the centres stay in their columns and nothing is pending.
 */
void world_follow(struct world *world, const struct column_pos *centres, uint32_t count,
		  uint32_t radius);
struct world_progress world_progress(const struct world *world);

/* A job's priority: the squared distance in blocks from the nearest centre. */
static inline uint32_t column_priority(struct column_pos pos, const struct column_pos *centres,
				       uint32_t count)
{
	int64_t nearest = UINT32_MAX / 256;
	for (uint32_t i = 0; i < count; i++) {
		int64_t x = (int64_t)pos.x - centres[i].x;
		int64_t z = (int64_t)pos.z - centres[i].z;
		nearest = MIN(nearest, x * x + z * z);
	}
	return (uint32_t)nearest * 256;
}

/* nullptr when it is not loaded. */
const struct world_column *world_column(const struct world *world, struct column_pos pos);
/* True while it may yet arrive: its neighbours wait for it before their first mesh. */
bool world_column_pending(const struct world *world, struct column_pos pos);
/* STATE_MISSING where no column is loaded. */
state_id world_block(const struct world *world, struct block_pos pos);

/*
 * In memory only: it lasts until the column is unloaded or saved anew. -ENOENT where no column is
 * loaded, -ERANGE outside its height and the dimension's.
 */
int world_set_block(struct world *world, struct block_pos pos, state_id state);
/* Adds or replaces a column as an arrival does, and takes over the reference. */
int world_put_column(struct world *world, const struct column *column);
void world_drop_column(struct world *world, struct column_pos pos);
