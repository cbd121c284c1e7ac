/* The plan that one compilation leases, and the listeners that run before its block loop. */
#include "mod/recipes.h"
#include "mod/section.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct lease {
	struct plan plan;
	struct mods *mods;
	struct mods_section section; /* the job keeps its pack, and brings its own `around` */
	struct recipe_table *table;  /* or nullptr */
	struct batch batch;
	struct added_quad quads[];
};

static bool adds_geometry(const struct mod *mod, bool on_workers)
{
	return mod_listens(mod, VOX_HOOK_GEOMETRY) &&
	       !(mod->manifest.flags & VOX_WORKER_SAFE) == !on_workers;
}

/* One listener's batch stands or falls whole. */
static int fire(struct section_scratch *scratch, struct mod *mod, enum vox_hook hook, uint32_t lane,
		size_t change_count)
{
	size_t quad_count = scratch->builder.quad_count;
	int error = section_fire(scratch, mod, hook, lane);
	if (error) {
		batch_truncate(&scratch->builder, quad_count, change_count);
	}
	return error;
}

static bool palette_has_recipe(const struct section_scratch *scratch)
{
	const struct section *centre = scratch->section.around->sections[AROUND_CENTRE];
	if (!centre) {
		return recipe_applies(scratch->table, scratch->recipe, STATE_AIR);
	}
	for (uint32_t i = 0; i < centre->palette_count; i++) {
		if (recipe_applies(scratch->table, scratch->recipe, centre->palette[i])) {
			return true;
		}
	}
	return false;
}

/* Takes the built-in model from each cell of a replacement; its batch then draws there alone. */
static int clear_models(struct section_scratch *scratch)
{
	const state_id *states = section_states(scratch);
	struct cell_change change = {.replacement = pack_block(scratch->section.pack, STATE_AIR)};
	for (change.cell = 0; change.cell < SECTION_CELLS; change.cell++) {
		state_id state = states[snapshot_index_of(change.cell)];
		if (recipe_applies(scratch->table, scratch->recipe, state) &&
		    batch_change(&scratch->builder, change) < 0) {
			return -ENOMEM;
		}
	}
	return 0;
}

static int run_recipe(struct section_scratch *scratch, const struct mod_recipe *recipe,
		      uint32_t lane)
{
	scratch->recipe = recipe;
	scratch->tints_left = SECTION_CELLS;
	if (!recipe->callback || !recipe_is_live(recipe) || !palette_has_recipe(scratch)) {
		return 0;
	}
	size_t change_count = scratch->builder.change_count;
	int error = recipe->action == VOX_REPLACE ? clear_models(scratch) : 0;
	return error ? error : fire(scratch, recipe->mod, VOX_HOOK_RECIPE, lane, change_count);
}

static int run_on_worker(struct lease *lease, struct section_scratch *scratch, uint32_t lane)
{
	struct mods *mods = lease->mods;
	batch_begin(&scratch->builder, lease->plan.batches);
	scratch->table = lease->table;
	for (uint32_t i = 0; i < mods->count; i++) {
		struct mod *mod = mods->order[i];
		for (uint32_t j = 0; j < mod->recipe_count; j++) {
			if (run_recipe(scratch, &mods->recipes[mod->first_recipe + j], lane) ==
			    -ENOMEM) {
				return -ENOMEM;
			}
		}
		if (adds_geometry(mod, true) && fire(scratch, mod, VOX_HOOK_GEOMETRY, lane,
						     scratch->builder.change_count) == -ENOMEM) {
			return -ENOMEM;
		}
	}
	return 0;
}

static const struct batch *emit(struct plan *plan, const struct neighbourhood *around,
				uint32_t worker)
{
	struct lease *lease = CONTAINER_OF(plan, struct lease, plan);
	struct mods_section section = lease->section;
	section.around = around;
	struct section_scratch *scratch = section_begin(lease->mods, worker + 1, &section);
	if (!scratch || run_on_worker(lease, scratch, worker + 1) < 0) {
		/* The mesh will lack something: this makes it stale, to be built again. */
		lease->mods->changes |= MODS_CHANGED_TINTS;
		return nullptr;
	}
	const struct batch_builder *builder = &scratch->builder;
	scratch->batch =
		(struct batch){builder->quads, builder->changes, (uint32_t)builder->quad_count,
			       (uint32_t)builder->change_count, nullptr};
	return builder->quad_count || builder->change_count ? &scratch->batch : nullptr;
}

static int run_on_owner(struct mods *mods, struct section_scratch *scratch)
{
	batch_begin(&scratch->builder, nullptr);
	for (uint32_t i = 0; i < mods->count; i++) {
		if (adds_geometry(mods->order[i], false) &&
		    fire(scratch, mods->order[i], VOX_HOOK_GEOMETRY, LANE_OWNER, 0) == -ENOMEM) {
			return -ENOMEM;
		}
	}
	return 0;
}

static bool uses_workers(const struct mods *mods)
{
	for (uint32_t i = 0; i < mods->count; i++) {
		const struct mod *mod = mods->order[i];
		if (adds_geometry(mod, true) || mod_listens(mod, VOX_HOOK_RECIPE)) {
			return true;
		}
	}
	return false;
}

/* Copies the lease with the owner thread's quads after it. */
static struct lease *freeze(const struct lease *draft, const struct batch_builder *builder)
{
	size_t quad_bytes = builder->quad_count * sizeof(builder->quads[0]);
	struct lease *lease = malloc(sizeof(*lease) + quad_bytes);
	if (!lease) {
		return nullptr;
	}
	*lease = *draft;
	lease->plan.bytes = sizeof(*lease) + quad_bytes;
	if (quad_bytes) {
		memcpy(lease->quads, builder->quads, quad_bytes);
		lease->batch = (struct batch){.quads = lease->quads,
					      .quad_count = (uint32_t)builder->quad_count};
		lease->plan.batches = &lease->batch;
	}
	return lease;
}

int mods_lease(struct mods *mods, const struct mods_section *section, struct plan **plan)
{
	struct lease draft = {.plan.emit = uses_workers(mods) ? emit : nullptr,
			      .mods = mods,
			      .section = *section};
	if (mods->recipe_count &&
	    !(draft.table = recipe_table_lease(mods, section->pack, &draft.plan))) {
		return -ENOMEM;
	}
	struct section_scratch *scratch = section_begin(mods, LANE_OWNER, section);
	scratch->table = draft.table;
	int error = run_on_owner(mods, scratch);
	if (!error && !draft.plan.emit && !draft.table && !scratch->builder.quad_count) {
		*plan = nullptr;
		return 0;
	}
	struct lease *lease = error ? nullptr : freeze(&draft, &scratch->builder);
	if (!lease) {
		recipe_table_release(draft.table);
		return -ENOMEM;
	}
	*plan = &lease->plan;
	return 0;
}

void mods_release(struct plan *plan)
{
	if (plan) {
		struct lease *lease = CONTAINER_OF(plan, struct lease, plan);
		recipe_table_release(lease->table);
		free(lease);
	}
}
