/* Keys, the overlay hook and extraction. */
#include "mod/level_state.h"

#include "base/alloc.h"
#include "base/log.h"
#include "world/world.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

constexpr size_t MOD_BYTES_LIMIT = MIB;
constexpr size_t FRAME_BYTES_LIMIT = 8 * MIB;
#define FRAME_LISTENERS (HOOK_BIT(VOX_HOOK_EXTRACT) | HOOK_BIT(VOX_HOOK_DRAW))
constexpr int FUEL_A_BLOCK = 16;

static int32_t find_key(const struct mods *mods, const char *id, const char *name)
{
	for (size_t i = 0; i < mods->key_count; i++) {
		const struct level_key *key = &mods->keys[i];
		if (strcmp(key->mod->manifest.id, id) == 0 && strcmp(key->name, name) == 0) {
			return mods_make_id(mods, i);
		}
	}
	return VOX_ABSENT;
}

/* The rest of the mod still loads. */
static int32_t refuse_key(struct mod *mod, const char *name, const char *refusal)
{
	if (!(atomic_fetch_or(&mod->faulted, FRAME_LISTENERS) & FRAME_LISTENERS)) {
		log_error("mod %s: key \"%s\": %s; its extract and draw listeners stay off",
			  mod->manifest.id, name, refusal);
	}
	mod->enabled &= ~FRAME_LISTENERS;
	return VOX_REFUSED;
}

int32_t op_key(struct mod_call *call, const struct mod_request *request)
{
	const struct vox_key *given = request->in;
	struct mod *mod = call->mod;
	struct mods *mods = mod->mods;
	struct wire_field fields[VOX_MAX_FIELDS];
	struct level_key key = {.mod = mod};
	const char *refusal = wire_from_schema(&key.type, fields, given);
	if (!refusal && find_key(mods, mod->manifest.id, given->name) >= 0) {
		refusal = "DuplicateLevelStateKey: the mod has one of that name";
	} else if (!refusal && mod->key_count == VOX_MAX_KEYS) {
		refusal = "UnsupportedLevelStateCapability: a mod may have 256 keys";
	}
	if (refusal) {
		return refuse_key(mod, given->name, refusal);
	}
	key.name = arena_copy(&mods->arena, given->name, strlen(given->name));
	key.type.fields =
		arena_copy(&mods->arena, fields, key.type.field_count * sizeof(fields[0]));
	if (!key.name || !key.type.fields ||
	    alloc_reserve(&mods->keys, &mods->key_capacity, mods->key_count + 1, sizeof(key)) < 0) {
		return mod_refuse_memory(call);
	}
	mods->keys[mods->key_count] = key;
	mod->key_count++;
	return mods_make_id(mods, mods->key_count++);
}

int32_t op_find_key(struct mod_call *call, const struct mod_request *request)
{
	char id[sizeof(call->mod->manifest.id)] = "";
	const char *text = request->in;
	size_t length = strcspn(text, ":");
	if (text[length] && length < sizeof(id)) {
		memcpy(id, text, length);
	}
	if (!mod_depends_on(call->mod, id)) {
		return mod_refuse(call, "\"%.80s\" is not MOD:NAME of a mod that it depends on",
				  text);
	}
	return find_key(call->mod->mods, id, text + length + 1);
}

/* The key's index; or -1, refused, if the mod may not use it so. */
static int32_t key_index(struct mod_call *call, uint32_t id, bool writes)
{
	const struct mods *mods = call->mod->mods;
	int32_t index = mods_id_index(mods, id, mods->key_count);
	if (index < 0) {
		return mod_refuse(call, "the key %d is unknown or stale", (int32_t)id);
	}
	const struct level_key *key = &mods->keys[index];
	if (key->mod != call->mod &&
	    (writes || !mod_depends_on(call->mod, key->mod->manifest.id))) {
		return mod_refuse(call, "it may not %s the key %s:%s", writes ? "write" : "read",
				  key->mod->manifest.id, key->name);
	}
	return index;
}

int32_t op_put(struct mod_call *call, const struct mod_request *request)
{
	struct frame_context *context = call->context;
	struct mod_store *store = context->filling;
	int32_t index = key_index(call, request->argument, true);
	if (index < 0) {
		return VOX_REFUSED;
	}
	const struct level_key *key = &call->mod->mods->keys[index];
	uint32_t size = request->count;
	if (size > key->type.size) {
		return mod_refuse(call, "%u bytes are more than the schema of \"%s\"", size,
				  key->name);
	}
	/* As the arena rounds it, so that many small values cannot pass the limits. */
	context->mod_bytes += (size + 15) & ~15U;
	if (context->mod_bytes > MOD_BYTES_LIMIT) {
		return mod_refuse(call, "its values pass 1 MiB in a frame");
	}
	if (store->bytes + context->mod_bytes > FRAME_BYTES_LIMIT) {
		return mod_refuse(call, "the values of all mods pass 8 MiB in a frame");
	}
	if (!mod_check(call, &key->type, request->in, size, 1)) {
		return VOX_REFUSED;
	}
	void *copy = arena_alloc(&store->values, size);
	if (!copy) {
		return mod_refuse_memory(call);
	}
	store->slots[index] = (struct slot){memcpy(copy, request->in, size), size};
	call->cost = size;
	return 0;
}

int32_t op_get(struct mod_call *call, const struct mod_request *request)
{
	const struct frame_context *context = call->context;
	int32_t index = key_index(call, request->argument, false);
	if (index < 0) {
		return VOX_REFUSED;
	}
	const struct slot *slot = &context->store->slots[index];
	return slot->data ? mod_reply(call, request, slot->data, slot->size) : VOX_ABSENT;
}

static bool is_air(const struct states *states, state_id state)
{
	const char *name = states_get(states, state)->name;
	return state == STATE_AIR || strcmp(name, "minecraft:cave_air") == 0 ||
	       strcmp(name, "minecraft:void_air") == 0;
}

int32_t op_surface(struct mod_call *call, const struct mod_request *request)
{
	const struct world *world = ((const struct frame_context *)call->context)->world;
	const int32_t *at = request->in;
	const struct world_column *loaded =
		world ? world_column(world, (struct column_pos){at[0] >> 4, at[1] >> 4}) : nullptr;
	const struct column *column = loaded ? loaded->column : nullptr;
	for (uint32_t i = column ? column->section_count : 0; i-- > 0;) {
		for (int32_t y = column->sections[i]->all_air ? -1 : 15; y >= 0; y--) {
			uint32_t cell = cell_of((struct block_pos){at[0], y, at[1]});
			call->cost += FUEL_A_BLOCK;
			if (!is_air(call->mod->mods->states,
				    section_state(column->sections[i], cell))) {
				int32_t above = (column->min_section + (int32_t)i) * 16 + y + 1;
				return mod_reply_exactly(call, request, &above, sizeof(above));
			}
		}
	}
	return VOX_ABSENT;
}

int32_t op_cancel_overlay(struct mod_call *call, const struct mod_request *)
{
	((struct frame_context *)call->context)->cancels_overlay = true;
	return 0;
}

int frame_fire(struct mod *mod, enum vox_hook hook, const struct vox_frame *frame,
	       struct pack *pack, struct frame_context *context)
{
	struct mod_call call = {.mod = mod, .hook = hook, .pack = pack, .context = context};
	int error = mod_call_fire(&call, frame, sizeof(*frame));
	if (!error) {
		mod_call_commit(&call);
	}
	return error;
}

bool mods_cancel_overlay(struct mods *mods, const struct mods_view *view)
{
	struct vox_frame frame = view->frame;
	for (uint32_t i = 0; i < mods->count; i++) {
		struct frame_context context = {};
		if (mod_listens(mods->order[i], VOX_HOOK_OVERLAY) &&
		    frame_fire(mods->order[i], VOX_HOOK_OVERLAY, &frame, view->pack, &context) ==
			    0) {
			frame.overlay_cancelled |= context.cancels_overlay;
		}
	}
	return frame.overlay_cancelled;
}

static void clear_slots(struct mod_store *store, size_t first, size_t count)
{
	for (size_t i = first; i < first + count; i++) {
		store->slots[i].data = nullptr;
	}
}

int mods_extract(struct mods *mods, const struct mods_view *view, struct mod_store **store)
{
	if (!*store && !(*store = calloc(1, sizeof(**store)))) {
		return -ENOMEM;
	}
	struct mod_store *filling = *store;
	filling->generation = 0;
	if (alloc_reserve(&filling->slots, &filling->slot_capacity, mods->key_count,
			  sizeof(*filling->slots)) < 0) {
		return -ENOMEM;
	}
	clear_slots(filling, 0, mods->key_count);
	arena_reset(&filling->values);
	filling->bytes = 0;
	filling->frame = view->frame;
	filling->pack = view->pack;

	for (uint32_t i = 0; i < mods->count; i++) {
		struct mod *mod = mods->order[i];
		struct frame_context context = {
			.store = filling, .filling = filling, .world = view->world};
		if (!mod_listens(mod, VOX_HOOK_EXTRACT)) {
			continue;
		}
		if (frame_fire(mod, VOX_HOOK_EXTRACT, &view->frame, view->pack, &context) == 0) {
			filling->bytes += context.mod_bytes;
		} else {
			clear_slots(filling, mod->first_key, mod->key_count);
		}
	}
	filling->generation = mods->generation;
	return 0;
}

void mods_destroy_store(struct mod_store *store)
{
	if (store) {
		free(store->slots);
		arena_finish(&store->values);
		free(store);
	}
}
