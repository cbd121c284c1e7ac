#include "mesh/mesher.h"

#include "mesh/stages.h"

#include <errno.h>
#include <stdlib.h>

struct mesher *mesher_create(void)
{
	return calloc(1, sizeof(struct mesher));
}

void mesher_destroy(struct mesher *mesher)
{
	if (!mesher) {
		return;
	}
	cells_finish(&mesher->cells);
	draft_finish(&mesher->draft);
	free(mesher->planned);
	free(mesher);
}

/* The traits that some state of a section has, and those that all have. */
struct traits {
	uint32_t some, all;
};

static struct traits palette_traits(struct cells *cells, const struct section *section)
{
	struct traits traits = {0, section ? UINT32_MAX : 0};
	for (uint32_t i = 0; section && i < section->palette_count; i++) {
		uint32_t word;
		cells_map_states(cells, &section->palette[i], 1, &word);
		traits.some |= word;
		traits.all &= word;
	}
	return traits;
}

/* Whether the palettes alone show that a section of opaque cubes has no face in the open. */
static bool is_buried(struct cells *cells, struct traits own)
{
	if ((own.all & (CELL_OPAQUE | CELL_CUBE)) != (CELL_OPAQUE | CELL_CUBE)) {
		return false;
	}
	for (enum face face = 0; face < FACE_COUNT; face++) {
		const int8_t *step = face_step(face);
		uint32_t index = around_index(step[0], step[1], step[2]);
		if (!(palette_traits(cells, cells->around->sections[index]).all & CELL_OPAQUE)) {
			return false;
		}
	}
	return true;
}

static void find_occluders(struct mesher *mesher)
{
	cells_collect(&mesher->cells, CELL_OPAQUE, &mesher->cells.opaque);
	rows_select(&mesher->cells.opaque, nullptr, FACE_NONE, &mesher->occluders);
	mesher->connectivity = connectivity_of(&mesher->occluders);
}

static void add_blocks(struct mesher *mesher, uint32_t present)
{
	tints_begin(&mesher->tints, mesher->cells.around);
	if (present & CELL_CUBE) {
		blocks_add_cubes(mesher);
	}
	if (present & CELL_MODEL) {
		blocks_add_models(mesher);
	}
}

/* Last, since water is merged only if nothing else is translucent. */
static void add_fluids(struct mesher *mesher, uint32_t present)
{
	if (present & CELL_LAVA) {
		fluids_add(mesher, FLUID_LAVA);
	}
	if (present & CELL_WATER) {
		fluids_add(mesher, FLUID_WATER);
	}
}

/* Both of these return false for a section that is known to need no mesh. */
static bool run_plain(struct mesher *mesher)
{
	struct cells *cells = &mesher->cells;
	struct traits own = palette_traits(cells, cells->around->sections[AROUND_CENTRE]);
	if (!(own.some & (CELL_OPAQUE | CELL_CUBE | CELL_MODEL | CELL_FLUID))) {
		return false;
	}
	if (is_buried(cells, own)) {
		memset(&mesher->occluders, 0xff, sizeof(mesher->occluders));
		mesher->connectivity = 0;
		return true;
	}
	snapshot_words(cells->around, cells_map_states, cells, cells->words);
	cells_add_light(cells, 0, 0);
	find_occluders(mesher);
	add_blocks(mesher, own.some);
	add_fluids(mesher, own.some);
	return true;
}

static bool run_planned(struct mesher *mesher, const struct mesh_input *input)
{
	const struct visibility *own =
		input->visibility ? input->visibility[AROUND_CENTRE] : nullptr;
	if (own && own->hide_terrain) {
		return false;
	}
	struct plan *plan = input->plan;
	const struct batch *emitted =
		plan && plan->emit ? plan->emit(plan, input->around, input->worker) : nullptr;
	plan_expand(mesher, input, emitted);
	if (mesher->cells.error) {
		return false;
	}
	uint32_t present = 0;
	for (uint32_t i = 0; i < SNAPSHOT_CELLS; i++) {
		present |= mesher->cells.words[i];
	}
	cells_add_light(&mesher->cells, own ? own->min_sky : 0, own ? own->min_block : 0);
	find_occluders(mesher);
	add_blocks(mesher, present);
	blocks_add_batches(mesher, plan ? plan->batches : nullptr);
	blocks_add_batches(mesher, emitted);
	add_fluids(mesher, present);
	return true;
}

static bool occludes(const struct mesher *mesher)
{
	uint16_t any = 0;
	for (size_t i = 0; i < ARRAY_LEN(mesher->occluders.rows); i++) {
		any |= mesher->occluders.rows[i];
	}
	return any;
}

int mesher_run(struct mesher *mesher, const struct mesh_input *input, size_t *bytes)
{
	*bytes = 0;
	mesher->merge = input->merge;
	cells_begin(&mesher->cells, input->pack, input->around);
	draft_begin(&mesher->draft);
	bool ran = false;
	if (!mesher->cells.error && !mesher->draft.error) {
		bool planned = HOOKS_BUILT && (input->plan || input->visibility);
		ran = planned ? run_planned(mesher, input) : run_plain(mesher);
	}
	if (mesher->cells.error || mesher->draft.error) {
		return mesher->cells.error ? mesher->cells.error : mesher->draft.error;
	}
	if (ran && (mesher->draft.quad_count > 0 || occludes(mesher))) {
		*bytes = draft_measure(&mesher->draft);
	}
	return *bytes > MESH_BYTES_LIMIT ? -E2BIG : 0;
}

struct mesh *mesher_take(struct mesher *mesher)
{
	struct mesh *mesh = draft_take(&mesher->draft, mesher->cells.pack);
	if (mesh) {
		mesh->connectivity = mesher->connectivity;
		occluders_turn(&mesher->occluders, mesh->occluders);
	}
	return mesh;
}

int mesher_build(struct mesher *mesher, const struct mesh_input *input, struct mesh **mesh)
{
	size_t bytes;
	*mesh = nullptr;
	int error = mesher_run(mesher, input, &bytes);
	if (error || bytes == 0) {
		return error;
	}
	*mesh = mesher_take(mesher);
	return *mesh ? 0 : -ENOMEM;
}
