/* What the files of the terrain scheduler share. */
#pragma once

#include "base/map.h"
#include "client/terrain.h"
#include "world/spares.h"

#include <stdatomic.h>

constexpr int TERRAIN_RINGS = 256; /* of the queue: one for each chunk of distance */

/* A section's visibility, shared by every section that has the same. */
struct decision {
	uint64_t key;
	uint32_t references;
	struct visibility visibility;
};

struct terrain_section {
	/* Rises whenever the section, or anything in its halo, is invalidated while it is clean. */
	uint64_t revision;
	struct decision *decision; /* nullptr shows everything */
	bool dirty;                /* no job that is still valid has it, and no mesh is current */
	bool shown;                /* the sink has a mesh for it */
	bool meshed;               /* at least once, with this pack */
	bool decided, ever_decided;
	uint8_t attempts; /* that have failed in a row */
};

struct terrain_column {
	struct column_pos pos;
	uint64_t lifetime;
	int32_t min_section;
	uint32_t section_count;
	uint32_t dirty_count, meshed_count;

	bool in_range;
	bool waiting;  /* in range and dirty */
	bool in_doubt; /* neighbours may have used decisions that no longer hold */
	/* In the queue once it is waiting and no neighbour is pending; `link` is nullptr otherwise.
	 */
	struct terrain_column *next, **link;
	uint32_t ring;
	struct terrain_section sections[];
};

struct terrain {
	struct terrain_options options;
	struct terrain_hooks *hooks;
	struct world_listener listener;
	struct map columns;
	struct spares spare_columns, spare_leases, spare_jobs;
	uint64_t last_revision;
	uint32_t epochs[EPOCH_COUNT];
	uint64_t changes; /* counts invalidations, to notice those that a hook makes */
	bool held;
	bool look_again;  /* a column could not be taken in */
	bool sweep_again; /* some queued jobs are stale */

	struct view views[VIEW_LIMIT];
	uint32_t view_count;
	struct terrain_column *rings[TERRAIN_RINGS];
	uint32_t nearest_ring; /* none before it has a column */

	struct map decisions;
	struct decision *spare_decision;

	struct map leases; /* of the columns that jobs hold, by address */
	struct terrain_job *running;
	uint32_t running_count;
	struct terrain_job *finished, **finished_end; /* oldest first */
	_Atomic size_t flight_bytes, flight_peak_bytes;
	struct mesher *meshers[POOL_MAX_WORKERS];
	_Atomic bool warned; /* of a plan that is too large */

	struct terrain_stats stats;
};

static inline struct terrain_column *terrain_column_at(const struct terrain *terrain, int32_t x,
						       int32_t z)
{
	return map_get(&terrain->columns, column_key((struct column_pos){x, z}));
}

/* nullptr outside the column's height, and for no column. */
static inline struct terrain_section *terrain_section_at(struct terrain_column *column, int32_t y)
{
	uint32_t index = column ? (uint32_t)(y - column->min_section) : 0;
	return column && index < column->section_count ? &column->sections[index] : nullptr;
}

static inline bool terrain_decides(const struct terrain *terrain)
{
	return HOOKS_BUILT && terrain->hooks && terrain->hooks->decide;
}

/* terrain_columns.c: which sections are dirty, and which column is next. */
void terrain_columns_init(struct terrain *terrain);
void terrain_columns_finish(struct terrain *terrain);
/* Follows the views, which costs nothing while they stay in their columns. */
void terrain_aim(struct terrain *terrain, const struct view *views, uint32_t view_count);
struct terrain_column *terrain_next_column(struct terrain *terrain);
/* Puts a column in the queue or takes it out, after its sections have changed. */
void terrain_reconsider(struct terrain *terrain, struct terrain_column *column);
/* These two leave visibility as it was decided. */
void terrain_dirty_section(struct terrain *terrain, struct terrain_column *column,
			   struct terrain_section *section);
void terrain_dirty_around(struct terrain *terrain, struct section_pos pos);
void terrain_dirty_all(struct terrain *terrain, bool undecide);
/* Makes `mesh`, which may be nullptr, what the sink has for a section. */
int terrain_show(struct terrain *terrain, struct terrain_column *column, int32_t y,
		 const struct mesh *mesh);
void terrain_retract_all(struct terrain *terrain);

/* A stretch of work that may be cut short, but only after something has been done. */
struct terrain_slice {
	int64_t deadline_ns;
	bool begun;
};

/* Call it before each step. False if that step must wait for another frame. */
bool terrain_slice_allows(struct terrain_slice *slice);

/* terrain_visibility.c */
/* Has a section decided. False if time ran out, memory did, or the hook changed the world. */
bool terrain_decide(struct terrain *terrain, struct terrain_column *column, int32_t y,
		    struct terrain_slice *slice);
struct decision *decision_retain(struct decision *decision);
void decision_release(struct terrain *terrain, struct decision *decision);

/* terrain_freeze.c. True if it stopped with work left that could be done at once. */
bool terrain_freeze(struct terrain *terrain, int64_t deadline_ns);

/* terrain_jobs.c */
void terrain_jobs_init(struct terrain *terrain);
void terrain_jobs_finish(struct terrain *terrain);
/* True if it stopped for the deadline. */
bool terrain_publish(struct terrain *terrain, int64_t deadline_ns);
void terrain_cancel_stale(struct terrain *terrain);
/* Cancels or waits for every job, and drops the results. They are all stale. */
void terrain_drain(struct terrain *terrain);
