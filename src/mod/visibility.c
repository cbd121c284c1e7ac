/* mesh_visibility: each listener's answer is gathered alone, and intersected if it stands. */
#include "mod/section.h"

#include <string.h>

constexpr int FUEL_A_SET = 2 * SECTION_CELLS;

static uint8_t *answer_cells(struct section_scratch *scratch)
{
	if (!scratch->answer.by_cell) {
		scratch->answer.by_cell = true;
		memset(scratch->answer.cells, SHOW_ALL, sizeof(scratch->answer.cells));
		memset(scratch->recorded, 0, sizeof(scratch->recorded));
	}
	return scratch->answer.cells;
}

static void intersect_section(struct visibility *into, bool hide, uint8_t sky, uint8_t block)
{
	into->hide_terrain |= hide;
	into->min_sky = MAX(into->min_sky, sky);
	into->min_block = MAX(into->min_block, block);
}

int32_t op_set_section(struct mod_call *call, const struct mod_request *request)
{
	struct section_scratch *scratch = call->context;
	const struct vox_section_visibility *given = request->in;
	intersect_section(&scratch->answer, given->tag == VOX_HIDE_TERRAIN, given->min_sky_light,
			  given->min_block_light);
	return 0;
}

int32_t op_set_cells(struct mod_call *call, const struct mod_request *request)
{
	struct section_scratch *scratch = call->context;
	const struct vox_cell_visibility *records = request->in;
	uint8_t *cells = request->count ? answer_cells(scratch) : nullptr;
	for (uint32_t i = 0; i < request->count; i++) {
		struct vox_cell_visibility record = records[i];
		uint32_t cell = cell_at(record.x, record.y, record.z);
		uint64_t bit = UINT64_C(1) << (cell & 63);
		if (scratch->recorded[cell >> 6] & bit) {
			return mod_refuse(call, "the position %u,%u,%u has two records", record.x,
					  record.y, record.z);
		}
		scratch->recorded[cell >> 6] |= bit;
		cells[cell] &= (uint8_t)(record.faces | record.model * SHOW_MODEL |
					 record.fluid * SHOW_FLUID);
	}
	return 0;
}

int32_t op_hide_set(struct mod_call *call, const struct mod_request *request)
{
	struct section_scratch *scratch = call->context;
	const struct state_set *set = mod_call_set(call, request->argument);
	if (!set) {
		return VOX_REFUSED;
	}
	const state_id *states = section_states(scratch);
	for (uint32_t cell = 0; cell < SECTION_CELLS; cell++) {
		if (state_set_has(set, call->mod->mods->states, states[snapshot_index_of(cell)])) {
			answer_cells(scratch)[cell] = 0;
		}
	}
	call->cost = FUEL_A_SET;
	return 0;
}

static void intersect(struct visibility *restrict out, const struct visibility *restrict answer)
{
	intersect_section(out, answer->hide_terrain, answer->min_sky, answer->min_block);
	if (answer->by_cell && !out->by_cell) {
		memcpy(out->cells, answer->cells, sizeof(out->cells));
		out->by_cell = true;
	} else if (answer->by_cell) {
		for (size_t i = 0; i < SECTION_CELLS; i++) {
			out->cells[i] &= answer->cells[i];
		}
	}
}

void mods_decide(struct mods *mods, const struct mods_section *section, struct visibility *out)
{
	struct section_scratch *scratch = section_begin(mods, LANE_OWNER, section);
	for (uint32_t i = 0; i < mods->count; i++) {
		if (mod_listens(mods->order[i], VOX_HOOK_VISIBILITY)) {
			memset(&scratch->answer, 0, offsetof(struct visibility, cells));
			if (section_fire(scratch, mods->order[i], VOX_HOOK_VISIBILITY,
					 LANE_OWNER) == 0) {
				intersect(out, &scratch->answer);
			}
		}
	}
}
