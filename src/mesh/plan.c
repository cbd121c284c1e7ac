/*
 * A plan is applied by giving cells other kinds before any quad is made. The stages that follow
 * know nothing of mods.
 */
#include "mesh/stages.h"

#include "base/alloc.h"

struct planned_word {
	uint64_t run;
	uint32_t word;
};

struct planner {
	struct mesher *mesher;
	const struct plan *plan;
};

static void set_tint(struct kind *kind, uint32_t color)
{
	kind->tints_all = true;
	kind->tint = TINT_FIXED;
	kind->tint_color = color;
}

static uint32_t follow_recipe(struct mesher *mesher, uint32_t word, const struct recipe *recipe)
{
	struct cells *cells = &mesher->cells;
	int error = alloc_reserve(&mesher->planned, &mesher->planned_capacity, (word >> 16) + 1,
				  sizeof(*mesher->planned));
	if (error || recipe->hidden) {
		cells->error = error ? error : cells->error;
		return 0;
	}
	struct planned_word *planned = &mesher->planned[word >> 16];
	if (planned->run != mesher->run) {
		struct kind kind = *cells_kind(cells, word);
		kind_set_block(&kind, recipe->replacement ? recipe->replacement : kind.block);
		kind.appended = recipe->appended;
		kind.covering = recipe->replaced_by_batch ? 0 : SHOW_FACES;
		if (recipe->tinted) {
			set_tint(&kind, recipe->tint);
		}
		*planned = (struct planned_word){mesher->run, cells_add_kind(cells, &kind)};
	}
	return planned->word;
}

static void map_by_recipes(void *user, const state_id *palette, uint32_t count, uint32_t *words)
{
	const struct planner *planner = user;
	const struct plan *plan = planner->plan;
	cells_map_states(&planner->mesher->cells, palette, count, words);
	for (uint32_t i = 0; i < count; i++) {
		if (palette[i] < plan->recipe_count && plan->recipes[palette[i]]) {
			words[i] =
				follow_recipe(planner->mesher, words[i], plan->recipes[palette[i]]);
		}
	}
}

static void change_cells(struct cells *cells, const struct batch *batches)
{
	for (const struct batch *batch = batches; batch; batch = batch->next) {
		for (uint32_t i = 0; i < batch->change_count; i++) {
			const struct cell_change *change = &batch->changes[i];
			uint32_t *word = &cells->words[snapshot_index_of(change->cell)];
			struct kind kind = *cells_kind(cells, *word);
			if (change->replacement) {
				kind_set_block(&kind, change->replacement);
			}
			if (change->tinted) {
				set_tint(&kind, change->tint);
			}
			*word = cells_add_kind(cells, &kind);
		}
	}
}

/* Most masked cells are like the one before. */
struct masker {
	struct cells *cells;
	uint32_t word, masked;
	uint8_t show;
};

static uint32_t masked_word(struct masker *masker, uint32_t word, uint8_t show)
{
	if (word != masker->word || show != masker->show) {
		struct kind kind = *cells_kind(masker->cells, word);
		kind.show &= show;
		kind.covering &= show & SHOW_MODEL ? show : 0;
		*masker = (struct masker){masker->cells, word, cells_add_kind(masker->cells, &kind),
					  show};
	}
	return masker->masked;
}

static void hide_part(struct masker *masker, struct snapshot_part part,
		      const struct visibility *decided)
{
	static const uint8_t hidden[16];
	for (uint32_t y = 0; y < part.height; y++) {
		for (uint32_t z = 0; z < part.depth; z++) {
			uint32_t *words = masker->cells->words + part.to + y * SNAPSHOT_LAYER +
					  z * SNAPSHOT_SIDE;
			const uint8_t *show = decided->hide_terrain ? hidden
								    : decided->cells + part.from +
									      y * 256 + z * 16;
			for (uint32_t x = 0; x < part.width; x++) {
				if (show[x] != SHOW_ALL) {
					words[x] = show[x] & (SHOW_MODEL | SHOW_FLUID)
							   ? masked_word(masker, words[x], show[x])
							   : 0;
				}
			}
		}
	}
}

static void hide_cells(struct cells *cells, const struct visibility *const *visibility)
{
	struct masker masker = {.cells = cells};
	for (uint32_t i = 0; visibility && i < AROUND_SECTIONS; i++) {
		if (visibility[i] && (visibility[i]->hide_terrain || visibility[i]->by_cell)) {
			hide_part(&masker, snapshot_part_of(i), visibility[i]);
		}
	}
}

static void meet_states(struct cells *cells, const state_id *palette, uint32_t count)
{
	uint32_t word;
	for (uint32_t i = 0; i < count; i++) {
		cells_map_states(cells, &palette[i], 1, &word);
	}
}

void plan_expand(struct mesher *mesher, const struct mesh_input *input, const struct batch *emitted)
{
	static const struct plan no_plan;
	struct cells *cells = &mesher->cells;
	struct planner planner = {mesher, input->plan ? input->plan : &no_plan};

	/* The states' kinds come first, so that those of this run can be dropped from the end. */
	static const state_id absent[] = {STATE_AIR, STATE_MISSING};
	meet_states(cells, absent, ARRAY_LEN(absent));
	for (int i = 0; i < AROUND_SECTIONS; i++) {
		const struct section *section = input->around->sections[i];
		if (section) {
			meet_states(cells, section->palette, section->palette_count);
		}
	}
	if (cells->error) {
		return;
	}
	cells->lasting_kinds = cells->kind_count;
	mesher->run++;

	snapshot_words(input->around, map_by_recipes, &planner, cells->words);
	change_cells(cells, planner.plan->batches);
	change_cells(cells, emitted);
	hide_cells(cells, input->visibility);
}
