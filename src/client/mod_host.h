/* The loaded mods, joined to terrain, frames and the main target. Owner thread only. */
#pragma once

#include "cull/view.h"
#include "pack/pack.h"
#include "render/atmosphere.h"
#include "render/target.h"

struct draw_list;
struct terrain;
struct world;

struct mod_host;
/* The level state of one packet. Keep one in each packet, starting as nullptr: it is reused. */
struct mod_store;

/* The strings are borrowed for the call. */
struct mod_host_options {
	const char *const *paths; /* of .so and .wasm files */
	size_t path_count;
	const char *const *settings; /* "ID.KEY=VALUE"; the last for a key wins */
	size_t setting_count;
	struct states *states;
	uint32_t workers; /* pool_size() */
};

/* Cached: test one before calling the function that it names. */
struct mod_flags {
	bool overlay; /* mod_host_cancels_overlay() */
	bool frames;  /* mod_host_extract() and mod_host_draw() */
	uint32_t generation;
};

/* What was captured for one view, before the hook. Borrowed for the call. */
struct mod_view {
	uint64_t frame_sequence;
	uint32_t view_index;
	uint32_t world_lifetime, resource_generation;
	const struct view *view;
	const struct atmosphere *atmosphere;
	const struct target_descriptor *target;
	struct pack *pack;
	const char *dimension;
	int64_t day_ticks;
	double seconds;         /* on the clock of the tour or the recording */
	state_id overlay_state; /* the block whose in-block overlay is due, or STATE_AIR */
	bool overlay_cancelled;
	const struct world *world;
};

/*
 * Loads the mods. One that cannot be loaded gets one message and is left out, so only -ENOMEM
 * fails. `caps` decides whether a mod may ask for stencil; nullptr where there is no GPU.
 */
int mod_host_create(struct mod_host **host, const struct mod_host_options *options,
		    const struct gpu_caps *caps);
/* Takes the steps of mod_host_stop() itself; every packet has been released. Accepts nullptr. */
void mod_host_destroy(struct mod_host *host);
/* Lives as long as the host, so the pointer can be kept. */
const struct mod_flags *mod_host_flags(const struct mod_host *host);
/* How many times this generation's mods have been called, on any thread. */
uint64_t mod_host_call_count(const struct mod_host *host);

/*
 * Hooks the mods into a terrain, in place of the last one. Call it with nullptr before that terrain
 * is destroyed.
 */
void mod_host_set_terrain(struct mod_host *host, struct terrain *terrain);
/* After device recovery, before target_recreate(). */
void mod_host_set_caps(struct mod_host *host, const struct gpu_caps *caps);
/* For target_recreate(). nullptr when no mod listens. */
const struct target_hook *mod_host_target_hook(struct mod_host *host);

/*
 * A reload: stop, which ends callbacks, raises the generation and drains the terrain's jobs; wait
 * until every packet is released; reload; then target_recreate().
 */
void mod_host_stop(struct mod_host *host);
int mod_host_reload(struct mod_host *host, const struct mod_host_options *options);

/* Asks the mods about an overlay that is due. */
bool mod_host_cancels_overlay(struct mod_host *host, const struct mod_view *view);
/* Fires extract_level_render_state once, into `*store`, which is then frozen. */
int mod_host_extract(struct mod_host *host, const struct mod_view *view, struct mod_store **store);
/* Runs the draw callbacks over a frozen store, appending to `list`. */
void mod_host_draw(struct mod_host *host, const struct mod_store *store, struct draw_list *list);
/* Accepts nullptr. A store holds no mod's code, so it may outlive a reload. */
void mod_store_destroy(struct mod_store *store);
