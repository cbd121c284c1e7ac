#include "mod/section.h"

#include <stdlib.h>
#include <string.h>

constexpr int FUEL_A_MATCH = 2 * SNAPSHOT_CELLS;

static_assert(VOX_CELLS == SNAPSHOT_CELLS && VOX_STATE_AIR == STATE_AIR &&
		      VOX_STATE_MISSING == STATE_MISSING && (int)VOX_EAST == (int)FACE_EAST,
	      "mods read the snapshot as it is");

struct section_scratch *section_begin(struct mods *mods, uint32_t lane,
				      const struct mods_section *section)
{
	if (!mods->scratch[lane]) {
		mods->scratch[lane] = calloc(1, sizeof(struct section_scratch));
	}
	struct section_scratch *scratch = mods->scratch[lane];
	if (scratch) {
		scratch->section = *section;
		scratch->expanded = 0;
	}
	return scratch;
}

void section_scratch_destroy(struct section_scratch *scratch)
{
	if (scratch) {
		free(scratch->builder.quads);
		free(scratch->builder.changes);
		free(scratch);
	}
}

int section_fire(struct section_scratch *scratch, struct mod *mod, enum vox_hook hook,
		 uint32_t lane)
{
	struct section_pos pos = scratch->section.around->pos;
	struct vox_section input = {
		.size = sizeof(input),
		.x = pos.x,
		.y = pos.y,
		.z = pos.z,
		.min_y = scratch->section.min_y,
		.height = scratch->section.height,
		.seed = (uint64_t)position_seed((struct block_pos){pos.x, pos.y, pos.z}),
		.value = mod->value,
		.recipe = hook == VOX_HOOK_RECIPE ? scratch->recipe->number : -1,
	};
	struct mod_call call = {.mod = mod,
				.hook = hook,
				.lane = lane,
				.pack = scratch->section.pack,
				.context = scratch};
	return mod_call_fire(&call, &input, sizeof(input));
}

static const void *expand(struct section_scratch *scratch, enum vox_cell_array array)
{
	const struct neighbourhood *around = scratch->section.around;
	bool first = !(scratch->expanded >> array & 1);
	scratch->expanded |= 1U << array;
	if (array == VOX_CELL_LIGHT) {
		if (first) {
			snapshot_light(around, scratch->light);
		}
		return scratch->light;
	}
	uint16_t *ids = array == VOX_CELL_STATES ? scratch->states : scratch->biomes;
	if (first) {
		(array == VOX_CELL_STATES ? snapshot_states : snapshot_biomes)(around, ids);
	}
	return ids;
}

const state_id *section_states(struct section_scratch *scratch)
{
	return expand(scratch, VOX_CELL_STATES);
}

int32_t op_read_cells(struct mod_call *call, const struct mod_request *request)
{
	if (request->argument > VOX_CELL_BIOMES) {
		return mod_refuse(call, "%u is not a vox_cell_array", request->argument);
	}
	size_t item_size = request->argument == VOX_CELL_LIGHT ? 1 : 2;
	return mod_reply_exactly(call, request, expand(call->context, request->argument),
				 SNAPSHOT_CELLS * item_size);
}

int32_t op_read_cell(struct mod_call *call, const struct mod_request *request)
{
	struct section_scratch *scratch = call->context;
	const int32_t *at = request->in;
	for (int i = 0; i < 3; i++) {
		if (at[i] < -1 || at[i] > 16) {
			return VOX_REFUSED;
		}
	}
	uint32_t index = snapshot_index(at[0], at[1], at[2]);
	state_id state = section_states(scratch)[index];
	uint8_t light = ((const uint8_t *)expand(scratch, VOX_CELL_LIGHT))[index];
	struct vox_cell cell = {
		.state = state,
		.biome = neighbourhood_biome(scratch->section.around, at[0], at[1], at[2]),
		.sky_light = light >> 4,
		.block_light = light & 15,
		.available = state != STATE_MISSING,
	};
	return mod_reply_exactly(call, request, &cell, sizeof(cell));
}

int32_t op_match_cells(struct mod_call *call, const struct mod_request *request)
{
	const struct state_set *set = mod_call_set(call, request->argument);
	if (!set) {
		return VOX_REFUSED;
	}
	const state_id *states = section_states(call->context);
	uint8_t matches[SNAPSHOT_CELLS];
	int32_t count = 0;
	for (size_t i = 0; i < SNAPSHOT_CELLS; i++) {
		matches[i] = state_set_has(set, call->mod->mods->states, states[i]);
		count += matches[i];
	}
	call->cost = FUEL_A_MATCH;
	return mod_reply_exactly(call, request, matches, sizeof(matches)) < 0 ? VOX_REFUSED : count;
}
