/* The inside of struct mods. Once loading ends, workers may read all but what says otherwise. */
#pragma once

#include "base/util.h"
#include "mod/mods.h"
#include "mod/wire.h"

#include <pthread.h>
#include <stdatomic.h>

#define HOOK_BIT(hook) (1U << (hook))
constexpr unsigned TEXTURE_LIMIT = (1U << WIRE_TEXTURE_INDEX_BITS) - 1;

struct mod_setting {
	const char *mod, *key, *value;
	bool read;
};

struct state_set {
	const char *patterns;
	_Atomic uint8_t *answers; /* by state: 0 until it is first asked, then 1 + the answer */
};

struct mod_recipe {
	struct mod *mod;
	int32_t number; /* among its mod's */
	const struct state_set *states;
	enum vox_action action;
	bool callback;
	uint32_t color;
	int32_t model;          /* a state, or -1 */
	struct vox_quad *quads; /* room for VOX_MAX_CELL_QUADS, or nullptr */
	uint32_t quad_count;
	bool conflict_logged; /* owner only */
};

struct level_key {
	const struct mod *mod;
	const char *name;
	struct wire_type type;
};

struct mod {
	struct mods *mods;
	const char *path;
	struct vox_manifest manifest;
	struct mod_code *code;
	bool failed;
	bool needs_refused; /* of the target, on this device; owner only */

	/* Sets of HOOK_BIT. */
	_Atomic uint32_t enabled;
	_Atomic uint32_t faulted;
	_Atomic uint32_t refusal_logged;

	_Atomic uint32_t value; /* of its last vox_refresh() */
	_Atomic int64_t log_until_ns;
	_Atomic uint32_t log_lines;

	struct state_set sets[VOX_MAX_SETS];
	uint32_t set_count;
	/* Its part of the registry's arrays. */
	uint32_t first_recipe, recipe_count;
	uint32_t first_key, key_count;
};

/* One thread's scratch memory: the owner's is lane 0, and worker n's is lane n + 1. */
constexpr int LANE_OWNER = 0;

struct mods {
	struct states *states;
	uint32_t generation;
	uint32_t lane_count;
	struct arena arena; /* owner only, while loading */

	struct mod *order[MODS_LIMIT]; /* in dependency order */
	uint32_t count;
	struct mod_setting *settings;
	size_t setting_count;
	struct mod_recipe *recipes;
	size_t recipe_count, recipe_capacity;
	struct level_key *keys;
	size_t key_count, key_capacity;

	/* Names are only added, under the lock, and may be read without it. */
	pthread_mutex_t texture_lock;
	char *textures[TEXTURE_LIMIT];
	_Atomic uint32_t texture_count;

	struct section_scratch **scratch;  /* by lane; each is made by its own thread */
	struct recipe_table *recipe_table; /* owner only */
	bool stencil;                      /* owner only */

	_Atomic uint32_t changes; /* enum mods_change */
	_Atomic uint64_t calls;
};

static inline bool mod_listens(const struct mod *mod, enum vox_hook hook)
{
	return mod->enabled & HOOK_BIT(hook);
}

/* Sets and keys are an index under the generation, so that one kept over a reload is refused. */
static inline int32_t mods_make_id(const struct mods *mods, size_t index)
{
	return (int32_t)((mods->generation & 0x7fff) << 16 | (uint32_t)index);
}

/* The index, or -1 if the id is stale or not below `count`. */
static inline int32_t mods_id_index(const struct mods *mods, uint32_t id, size_t count)
{
	uint32_t index = id ^ (uint32_t)mods_make_id(mods, 0);
	return index < count ? (int32_t)index : -1;
}

bool mod_depends_on(const struct mod *mod, const char *id);
/* Sorts `order` stably. Mods that repeat an id, lack a dependency or are in a cycle fail. */
void mods_sort(struct mods *mods);
/* Marks a mod as left out, with the one message. */
PRINTF_LIKE(2) void mod_fail(struct mod *mod, const char *format, ...);
/* Fails a mod whose dependency is absent or has failed. */
bool mod_check_dependencies(struct mod *mod);
/* Turns its target listener on or off by its needs, and logs a refusal. */
void mod_check_target_needs(struct mod *mod);

int mods_parse_settings(struct mods *mods, const char *const *settings, size_t count);
void mods_report_unread_settings(const struct mods *mods);
