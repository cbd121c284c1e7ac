/* Between ids and names: states, biomes and texture keys. */
#include "mod/call.h"

#include <stdlib.h>
#include <string.h>

constexpr int TEXTURE_NAME_BYTES = 256;
constexpr unsigned STAMP_MASK = (1U << (31 - WIRE_TEXTURE_INDEX_BITS)) - 1;
constexpr int FUEL_A_NAME = 8;

struct wire_ids mod_call_ids(const struct mod_call *call)
{
	const struct mods *mods = call->mod->mods;
	uint32_t lasting = mods->generation << 1 & STAMP_MASK;
	uint32_t resource =
		call->pack ? (pack_generation(call->pack) << 1 | 1) & STAMP_MASK : lasting;
	return (struct wire_ids){states_count(mods->states), mods->texture_count, lasting,
				 resource};
}

int32_t op_state_name(struct mod_call *call, const struct mod_request *request)
{
	const struct states *states = call->mod->mods->states;
	if (request->argument >= states_count(states)) {
		return mod_refuse(call, "the state %u is unknown", request->argument);
	}
	return mod_reply_text(call, request, states_get(states, (state_id)request->argument)->text);
}

int32_t op_biome_name(struct mod_call *call, const struct mod_request *request)
{
	const struct states *states = call->mod->mods->states;
	if (request->argument >= states_biome_count(states)) {
		return mod_refuse(call, "the biome %u is unknown", request->argument);
	}
	return mod_reply_text(call, request,
			      states_biome_name(states, (biome_id)request->argument));
}

/* Counts from 1. Called under the lock. */
static int32_t intern_texture(struct mod_call *call, const char *name)
{
	struct mods *mods = call->mod->mods;
	uint32_t count = mods->texture_count;
	call->cost = count * FUEL_A_NAME;
	for (uint32_t i = 0; i < count; i++) {
		if (strcmp(mods->textures[i], name) == 0) {
			return (int32_t)i + 1;
		}
	}
	if (count == TEXTURE_LIMIT) {
		return mod_refuse(call, "mods may name %u textures", TEXTURE_LIMIT);
	}
	mods->textures[count] = strdup(name);
	return mods->textures[count] ? (int32_t)++mods->texture_count : mod_refuse_memory(call);
}

int32_t op_texture(struct mod_call *call, const struct mod_request *request)
{
	struct mods *mods = call->mod->mods;
	if (request->count < 1 || request->count >= TEXTURE_NAME_BYTES) {
		return mod_refuse(call, "a texture's name has 1 to %d bytes",
				  TEXTURE_NAME_BYTES - 1);
	}
	pthread_mutex_lock(&mods->texture_lock);
	int32_t index = intern_texture(call, request->in);
	pthread_mutex_unlock(&mods->texture_lock);
	uint32_t stamp = mod_call_ids(call).resource_stamp;
	return index < 0 ? index : (int32_t)(stamp << WIRE_TEXTURE_INDEX_BITS) | index;
}

const char *mods_texture_name(const struct mods *mods, int32_t key)
{
	return mods->textures[((uint32_t)key & TEXTURE_LIMIT) - 1];
}
