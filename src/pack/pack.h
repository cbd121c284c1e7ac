/*
 * A stack of resource packs over the built-in one: one generation of resources. A reload makes
 * another. Counted, so that jobs and frames keep the one that they began with. Any thread.
 */
#pragma once

#include "pack/blocks.h"

struct pack_options {
	const char *const *paths; /* jars, zips and folders, lowest first; "builtin" adds nothing */
	size_t path_count;
	const char *world_folder; /* for its data packs and bundled pack, or nullptr */
	bool find_jar;            /* look in the launchers' folders if no path is a client jar */
	const char *base_path;    /* a pack to take the place of the built-in one, or nullptr */
};

/* `states` outlives the pack. Logs a failure. */
int pack_open(struct pack **pack, struct states *states, const struct pack_options *options);
/* Both accept nullptr. */
struct pack *pack_retain(struct pack *pack);
void pack_release(struct pack *pack);

struct states *pack_states(const struct pack *pack);
/* Different for every pack that the process opens. */
uint32_t pack_generation(const struct pack *pack);
/* The files and folders that it was opened from, lowest first, found ones too; then nullptr. */
const char *pack_path(const struct pack *pack, size_t index);

/*
 * The texture "minecraft:entity/chest/normal" (its first frame), owned by the pack. nullptr, with
 * no message, if no pack has it.
 */
const struct image *pack_image(struct pack *pack, const char *key);
/*
 * How high in the stack the pack with that texture is: 0 for the built-in one, -1 if none has it.
 * It decides between the names that different versions of the game have for one texture.
 */
int32_t pack_image_level(struct pack *pack, const char *key);
/* The model "minecraft:block/stone", baked unrotated and owned by the pack. nullptr if absent. */
const struct model *pack_model(struct pack *pack, const char *key);
/* The topmost file of that path, parsed; the caller drops the reference. nullptr if absent or bad.
 */
struct json_t *pack_json(struct pack *pack, const char *path);
