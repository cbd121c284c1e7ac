/*
 * Keeps the meshes of a world up to date: freezes dirty sections, has the workers mesh them, and
 * publishes the results whose tokens still hold. Owner thread only.
 */
#pragma once

#include "cull/view.h"
#include "mesh/mesher.h"
#include "world/world.h"

constexpr size_t TERRAIN_FLIGHT_BYTES = 128 * MIB;

struct terrain;

/* Where meshes go. A section that is empty and hides nothing has none. */
struct terrain_sink {
	/* In place of the section's last mesh. `mesh` is borrowed for the call. */
	int (*publish)(void *user, struct section_pos pos, const struct mesh *mesh);
	/* Only for a section that has a mesh. */
	void (*retract)(void *user, struct section_pos pos);
	void *user;
};

struct terrain_options {
	struct world *world; /* it and the pool outlive the terrain */
	struct pool *pool;
	struct pack *pack;
	struct terrain_sink sink;
	bool merge;
	/* Fault injection, or nullptr: called with the sink's `user` on a worker, as a job begins.
	 */
	void (*job_begins)(void *user, struct column_pos pos);
};

/*
 * How mods take part. All are called on the owner thread, the first two only from
 * terrain_update(), which looks at its deadline between calls. They may write to the world and
 * raise epochs; if that touches the section, the answer is dropped and asked for again later.
 */
struct terrain_hooks {
	/*
	 * Decides a section's visibility, once each time that it is invalidated, air included.
	 * `out` starts as zero but for `cells`. The terrain keeps the answer, gives it to the
	 * neighbours' jobs too, and remeshes them when it changes. May be nullptr.
	 */
	void (*decide)(struct terrain_hooks *hooks, const struct neighbourhood *around,
		       struct visibility *out);
	/*
	 * Leases a plan, or nullptr for none, to one compilation of a section that is not hidden.
	 * After a negative errno the section is tried again later. May be nullptr.
	 */
	int (*lease)(struct terrain_hooks *hooks, const struct neighbourhood *around,
		     struct plan **plan);
	/* Ends a lease, when its job is done or cancelled and before its token is checked. */
	void (*release)(struct terrain_hooks *hooks, struct plan *plan);
	/* For far terrain, which takes no plans: a state's recipe or nullptr. May itself be
	 * nullptr. */
	const struct recipe *(*recipe)(struct terrain_hooks *hooks, state_id state);
	bool adds_to_air; /* plans may add quads to sections that hold only air */
};

/* Raising one makes every job stale and every section dirty. Meshes stay until replaced. */
enum terrain_epoch {
	EPOCH_RESOURCES,
	EPOCH_TINT,
	EPOCH_MODS,   /* visibility is decided again too */
	EPOCH_POLICY, /* likewise */
	EPOCH_COUNT
};

/* Counts are of sections. */
struct terrain_stats {
	uint64_t dirtied;   /* times that one which was up to date, or under way, became dirty */
	uint64_t frozen;    /* handed to a worker */
	uint64_t published; /* calls of the sink's `publish` */
	uint64_t stale;     /* results refused by their tokens */
	uint64_t failed;    /* given up for want of memory or for their size, with one message */
	uint32_t waiting;   /* columns in range with dirty sections */
	uint32_t jobs;      /* queued, running or waiting to be published; each is of one column */
	uint32_t columns;   /* loaded */
	size_t flight_bytes, flight_peak_bytes;
};

/* Takes in the columns that the world loads from now on. nullptr when out of memory. */
struct terrain *terrain_create(const struct terrain_options *options);
/* Waits for its jobs, and retracts every mesh. */
void terrain_destroy(struct terrain *terrain);

/*
 * Call it every frame, after world_follow(). It meshes the columns within the views' `distance`
 * (by column_in_range), nearest and visible first, and publishes until `deadline_ns`; some progress
 * is always made. True if it stopped for the deadline: then call it again without sleeping.
 */
bool terrain_update(struct terrain *terrain, const struct view *views, uint32_t view_count,
		    int64_t deadline_ns);
/* Every column in range of the last update has been loaded, and its current meshes published. */
bool terrain_complete(const struct terrain *terrain);
/* The column is loaded, and each of its sections has been meshed at least once. */
bool terrain_column_shown(const struct terrain *terrain, struct column_pos pos);

/* While held, it meshes as far as the budget allows and publishes nothing. */
void terrain_hold(struct terrain *terrain, bool held);

/*
 * A resource reload, or with the same pack a renderer's recovery. Retracts every mesh, so call it
 * before the sink forgets them.
 */
void terrain_set_pack(struct terrain *terrain, struct pack *pack);
/* May be called from a hook. */
void terrain_raise(struct terrain *terrain, enum terrain_epoch epoch);
/*
 * nullptr for none. Cancels or waits for the jobs that hold the old hooks' plans, so that every
 * lease has ended when it returns, and raises EPOCH_MODS. Not from a hook.
 */
void terrain_set_hooks(struct terrain *terrain, struct terrain_hooks *hooks);

/* The world's AROUND_COLUMNS around one, until it next changes. */
void terrain_borrow_columns(const struct world *world, struct column_pos pos,
			    const struct column **columns);

struct pack *terrain_pack(const struct terrain *terrain);
struct world *terrain_world(const struct terrain *terrain);
struct terrain_hooks *terrain_hooks(const struct terrain *terrain);
/* Rises with every epoch. */
uint64_t terrain_epochs(const struct terrain *terrain);
struct terrain_stats terrain_stats(const struct terrain *terrain);
