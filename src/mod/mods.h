/*
 * One generation of mods: the registry, and the firing of each hook. A reload makes another. Owner
 * thread only; workers come in through the plans that it leases.
 */
#pragma once

#include "base/draw_list.h"
#include "mesh/plan.h"
#include "pack/pack.h"

#include <voxkiosk/mod.h>

constexpr int MODS_LIMIT = 64;

struct mods;

struct mods_options {
	const char *const *paths;
	size_t path_count;
	const char *const *settings; /* "ID.KEY=VALUE" */
	size_t setting_count;
	struct states *states;
	uint32_t workers;
	uint32_t generation; /* from 1; ids of other generations are stale */
	bool stencil;        /* the device has it */
};

/* A mod that cannot be loaded gets one message and is left out, so only -ENOMEM fails. */
int mods_load(struct mods **mods, const struct mods_options *options);
/* Turns every listener off, for jobs that are under way too. */
void mods_stop(struct mods *mods);
/* Every plan has been released. Unloads the code last. Accepts nullptr. */
void mods_destroy(struct mods *mods);

uint32_t mods_count(const struct mods *mods);
/* Whether any mod's listener of that hook is on. */
bool mods_listen(const struct mods *mods, enum vox_hook hook);
bool mods_have_recipes(const struct mods *mods);
/* A recipe gives air a model or quads. */
bool mods_change_air(const struct mods *mods);
/* How many times a mod has been called, on any thread. */
uint64_t mods_call_count(const struct mods *mods);

/* What host writes and faults have invalidated. */
enum mods_change {
	MODS_CHANGED_POLICY = VOX_REFRESH_VISIBILITY,
	MODS_CHANGED_TINTS = VOX_REFRESH_TINTS,
	MODS_CHANGED_TERRAIN_LISTENERS = 1 << 2,
	MODS_CHANGED_FRAME_LISTENERS = 1 << 3
};

/* The changes since it was last called. Call it after each firing and each release of a plan. */
uint32_t mods_take_changes(struct mods *mods);

/* Borrowed for the call. */
struct mods_section {
	const struct neighbourhood *around;
	struct pack *pack;
	int32_t min_y, height;
};

/* `out` starts as zero but for its cells. */
void mods_decide(struct mods *mods, const struct mods_section *section, struct visibility *out);
/* Runs the owner thread's geometry listeners, and freezes a plan. */
int mods_lease(struct mods *mods, const struct mods_section *section, struct plan **plan);
void mods_release(struct plan *plan);
/* For those who take no plan: borrowed until the next call here. nullptr if the state has none. */
const struct recipe *mods_recipe(struct mods *mods, struct pack *pack, state_id state);

struct world;

/* One view, as captured. The pack outlives the use of the store that is extracted from it. */
struct mods_view {
	struct vox_frame frame;
	struct pack *pack;
	const struct world *world; /* or nullptr */
};

struct mod_store;

bool mods_cancel_overlay(struct mods *mods, const struct mods_view *view);
/* Empties `*store`, making it if it is nullptr, fills it and freezes it. */
int mods_extract(struct mods *mods, const struct mods_view *view, struct mod_store **store);
/* A store of another generation draws nothing. */
void mods_draw(struct mods *mods, const struct mod_store *store, struct draw_list *list);
void mods_destroy_store(struct mod_store *store);

/* Checks the target listeners' needs again, for another device. */
void mods_set_stencil(struct mods *mods, bool stencil);
/* -EINVAL, which has been logged, refuses the candidate. */
int mods_configure_target(struct mods *mods, uint32_t width, uint32_t height, bool *stencil);
