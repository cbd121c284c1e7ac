#include "mod/recipes.h"

#include "base/alloc.h"
#include "base/log.h"
#include "mod/section.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct resolved {
	struct recipe recipe;
	const struct mod_recipe *replacer, *tinter; /* the winners */
};

/* A recipe's own quads, as a block. */
struct baked {
	struct block block;
	struct model_choice choice;
	struct model model;
	struct model_quad quads[];
};

struct recipe_table {
	uint32_t references;
	struct mods *mods;
	struct pack *pack;  /* retained */
	uint64_t listeners; /* by mod, whose recipe listener was on when it was made */
	struct arena arena;
	const struct baked **baked; /* by recipe, once it has been needed */
	uint32_t count;
	const struct recipe *by_state[STATE_LIMIT];
};

int32_t op_recipe(struct mod_call *call, const struct mod_request *request)
{
	const struct vox_recipe *given = request->in;
	struct mod *mod = call->mod;
	struct mods *mods = mod->mods;
	struct mod_recipe recipe = {.mod = mod,
				    .number = (int32_t)mod->recipe_count,
				    .states = mod_call_set(call, (uint32_t)given->states),
				    .action = given->action,
				    .callback = given->callback,
				    .color = given->color,
				    .model = -1};
	if (!recipe.states) {
		return VOX_REFUSED;
	}
	if (mod->recipe_count == VOX_MAX_RECIPES) {
		return mod_refuse(call, "a mod may have %d recipes", VOX_MAX_RECIPES);
	}
	if (recipe.callback && (recipe.action == VOX_HIDE || !recipe_is_live(&recipe))) {
		return mod_refuse(call, "a callback needs a recipe listener, and cannot hide");
	}
	if (given->model[0]) {
		if (recipe.action != VOX_REPLACE || recipe.callback) {
			return mod_refuse(call,
					  "only a replacement without a callback has a model");
		}
		recipe.model = states_parse(mods->states, given->model);
		if (recipe.model < 0) {
			return recipe.model == -ENOMEM
				       ? mod_refuse_memory(call)
				       : mod_refuse(call, "\"%s\" is not a block state",
						    given->model);
		}
	}
	if (alloc_reserve(&mods->recipes, &mods->recipe_capacity, mods->recipe_count + 1,
			  sizeof(recipe)) < 0) {
		return mod_refuse_memory(call);
	}
	mods->recipes[mods->recipe_count++] = recipe;
	return (int32_t)mod->recipe_count++;
}

int32_t op_recipe_quads(struct mod_call *call, const struct mod_request *request)
{
	struct mod *mod = call->mod;
	if (request->argument >= mod->recipe_count) {
		return mod_refuse(call, "the recipe %d is unknown", (int32_t)request->argument);
	}
	struct mod_recipe *recipe = &mod->mods->recipes[mod->first_recipe + request->argument];
	if (recipe->callback || recipe->model >= 0 ||
	    (recipe->action != VOX_REPLACE && recipe->action != VOX_APPEND)) {
		return mod_refuse(call, "the recipe %d takes no quads", recipe->number);
	}
	if (recipe->quad_count + request->count > VOX_MAX_CELL_QUADS) {
		return mod_refuse(call, "a cell has more than %d quads", VOX_MAX_CELL_QUADS);
	}
	if (!recipe->quads &&
	    !(recipe->quads = malloc(VOX_MAX_CELL_QUADS * sizeof(*recipe->quads)))) {
		return mod_refuse_memory(call);
	}
	const struct vox_quad *quads = request->in;
	for (uint32_t i = 0; i < request->count; i++) {
		if (quads[i].attachment == VOX_ATTACH_NONE) {
			return mod_refuse(call, "a recipe's quad is not attached");
		}
		if (!quad_check(call, &quads[i])) {
			return VOX_REFUSED;
		}
		recipe->quads[recipe->quad_count++] = quads[i];
	}
	return 0;
}

/* A solid quad that is one whole side, and is culled with it, occludes as a pack's would. */
static void note_occlusion(struct block *block, const struct model_quad *quad)
{
	if (quad->flags & QUAD_FULL_FACE && quad->layer == LAYER_SOLID &&
	    quad->cull_face == quad->facing) {
		block->full_faces |= (uint8_t)(1 << quad->facing);
	}
	if (block->full_faces == SHOW_FACES) {
		block->flags = BLOCK_OPAQUE | BLOCK_SHADES | BLOCK_SOLID;
	}
}

static const struct baked *bake(struct recipe_table *table, const struct mod_recipe *recipe)
{
	const struct baked **kept = &table->baked[recipe - table->mods->recipes];
	if (*kept) {
		return *kept;
	}
	struct baked *baked = arena_alloc(
		&table->arena, sizeof(*baked) + recipe->quad_count * sizeof(baked->quads[0]));
	if (!baked) {
		return nullptr;
	}
	baked->model = (struct model){baked->quads, 0, 1, true};
	baked->choice = (struct model_choice){&baked->model, 1, 1};
	baked->block = (struct block){.parts = &baked->choice, .part_count = 1, .tint_color = ~0U};
	struct quad_converter converter = {.mods = table->mods, .pack = table->pack};
	for (uint32_t i = 0; i < recipe->quad_count; i++) {
		struct added_quad added = quad_convert(&converter, &recipe->quads[i]);
		struct model_quad quad = {.cull_face = added.cull_face, .layer = added.layer};
		quad_classify(&added.shape, &quad);
		int32_t shape = pack_add_shape(table->pack, &added.shape);
		if (shape == -ENOMEM) {
			return nullptr;
		}
		if (shape < 0) {
			log_error("mod %s: recipe %d is cut short: there are too many shapes",
				  recipe->mod->manifest.id, recipe->number);
			break;
		}
		quad.shape = (uint32_t)shape;
		baked->quads[baked->model.quad_count++] = quad;
		note_occlusion(&baked->block, &quad);
	}
	return *kept = baked;
}

/* True the first time that it is asked of a recipe. */
static bool first_conflict(struct mod_recipe *recipe)
{
	bool first = !recipe->conflict_logged;
	recipe->conflict_logged = true;
	return first;
}

static uint32_t appended_count(const struct resolved *resolved)
{
	return resolved->recipe.appended ? resolved->recipe.appended->quad_count : 0;
}

static uint32_t quad_count(const struct resolved *resolved)
{
	return appended_count(resolved) + (resolved->replacer ? resolved->replacer->quad_count : 0);
}

static bool fits(struct mod_recipe *recipe, const char *state, uint32_t other_quads)
{
	if (other_quads + recipe->quad_count <= VOX_MAX_CELL_QUADS) {
		return true;
	}
	if (first_conflict(recipe)) {
		log_error("mod %s: recipe %d is refused for %s: a cell has more than %d quads",
			  recipe->mod->manifest.id, recipe->number, state, VOX_MAX_CELL_QUADS);
	}
	return false;
}

static int replace(struct recipe_table *table, struct mod_recipe *recipe, const char *state,
		   struct resolved *resolved)
{
	const struct mod_recipe *loser = resolved->replacer;
	if (loser && loser->mod != recipe->mod && first_conflict(recipe)) {
		log_warn("mods %s and %s both replace %s; %s comes later, and wins",
			 loser->mod->manifest.id, recipe->mod->manifest.id, state,
			 recipe->mod->manifest.id);
	}
	resolved->replacer = recipe;
	resolved->recipe.replaced_by_batch = recipe->callback;
	resolved->recipe.replacement = nullptr;
	if (recipe->model >= 0) {
		resolved->recipe.replacement = pack_block(table->pack, (state_id)recipe->model);
	} else if (!recipe->callback) {
		const struct baked *baked = bake(table, recipe);
		if (!baked) {
			return -ENOMEM;
		}
		resolved->recipe.replacement = &baked->block;
	}
	return 0;
}

static int append(struct recipe_table *table, const struct mod_recipe *recipe,
		  struct resolved *resolved)
{
	const struct model *before = resolved->recipe.appended;
	const struct baked *baked = bake(table, recipe);
	if (!baked || !before) {
		resolved->recipe.appended = baked ? &baked->model : nullptr;
		return baked ? 0 : -ENOMEM;
	}
	uint32_t count = before->quad_count + baked->model.quad_count;
	struct baked *joined =
		arena_alloc(&table->arena, sizeof(*joined) + count * sizeof(joined->quads[0]));
	if (!joined) {
		return -ENOMEM;
	}
	memcpy(joined->quads, before->quads, before->quad_count * sizeof(joined->quads[0]));
	memcpy(joined->quads + before->quad_count, baked->quads,
	       baked->model.quad_count * sizeof(joined->quads[0]));
	joined->model = (struct model){joined->quads, count, 1, true};
	resolved->recipe.appended = &joined->model;
	return 0;
}

static int apply(struct recipe_table *table, struct mod_recipe *recipe, const char *state,
		 struct resolved *resolved)
{
	switch (recipe->action) {
	case VOX_HIDE:
		resolved->recipe.hidden = true;
		return 0;
	case VOX_REPLACE:
		return fits(recipe, state, appended_count(resolved))
			       ? replace(table, recipe, state, resolved)
			       : 0;
	case VOX_APPEND:
		return !recipe->callback && fits(recipe, state, quad_count(resolved))
			       ? append(table, recipe, resolved)
			       : 0;
	default:
		resolved->tinter = recipe;
		resolved->recipe.tinted = !recipe->callback || recipe->color;
		resolved->recipe.tint = recipe_tint(recipe->color);
		return 0;
	}
}

static int resolve(struct recipe_table *table, state_id state)
{
	struct mods *mods = table->mods;
	struct resolved *resolved = nullptr;
	for (size_t i = 0; i < mods->recipe_count; i++) {
		struct mod_recipe *recipe = &mods->recipes[i];
		if (!recipe_is_live(recipe) ||
		    !state_set_has(recipe->states, mods->states, state)) {
			continue;
		}
		resolved = resolved ? resolved : arena_alloc(&table->arena, sizeof(*resolved));
		if (!resolved ||
		    apply(table, recipe, states_get(mods->states, state)->text, resolved) < 0) {
			return -ENOMEM;
		}
	}
	table->by_state[state] = resolved ? &resolved->recipe : nullptr;
	return 0;
}

static struct recipe_table *table_create(struct mods *mods, struct pack *pack, uint64_t listeners)
{
	struct recipe_table *table = calloc(1, sizeof(*table));
	if (!table) {
		return nullptr;
	}
	table->references = 1;
	table->mods = mods;
	table->pack = pack_retain(pack);
	table->listeners = listeners;
	table->baked = arena_alloc(&table->arena, mods->recipe_count * sizeof(*table->baked));
	if (!table->baked) {
		recipe_table_release(table);
		return nullptr;
	}
	return table;
}

struct recipe_table *recipe_table_lease(struct mods *mods, struct pack *pack, struct plan *plan)
{
	uint64_t listeners = 0;
	for (uint32_t i = 0; i < mods->count; i++) {
		listeners |= (uint64_t)mod_listens(mods->order[i], VOX_HOOK_RECIPE) << i;
	}
	struct recipe_table *table = mods->recipe_table;
	if (!table || table->pack != pack || table->listeners != listeners) {
		recipe_table_release(table);
		table = mods->recipe_table = table_create(mods, pack, listeners);
		if (!table) {
			return nullptr;
		}
	}
	for (uint32_t count = states_count(mods->states); table->count < count; table->count++) {
		if (resolve(table, (state_id)table->count) < 0) {
			return nullptr;
		}
	}
	plan->recipes = table->by_state;
	plan->recipe_count = table->count;
	table->references++;
	return table;
}

void recipe_table_release(struct recipe_table *table)
{
	if (table && --table->references == 0) {
		pack_release(table->pack);
		arena_finish(&table->arena);
		free(table);
	}
}

bool recipe_applies(const struct recipe_table *table, const struct mod_recipe *recipe,
		    state_id state)
{
	const struct resolved *resolved = (const struct resolved *)table->by_state[state];
	if (!resolved || resolved->recipe.hidden) {
		return false;
	}
	if (recipe->action == VOX_APPEND) {
		return state_set_has(recipe->states, table->mods->states, state);
	}
	return recipe == resolved->replacer || recipe == resolved->tinter;
}

uint32_t recipe_quad_count(const struct recipe_table *table, state_id state)
{
	const struct resolved *resolved = (const struct resolved *)table->by_state[state];
	return resolved ? quad_count(resolved) : 0;
}

const struct recipe *mods_recipe(struct mods *mods, struct pack *pack, state_id state)
{
	struct plan plan = {};
	recipe_table_release(recipe_table_lease(mods, pack, &plan));
	return state < plan.recipe_count ? plan.recipes[state] : nullptr;
}

bool mods_have_recipes(const struct mods *mods)
{
	return mods->recipe_count > 0;
}

bool mods_change_air(const struct mods *mods)
{
	for (size_t i = 0; i < mods->recipe_count; i++) {
		const struct mod_recipe *recipe = &mods->recipes[i];
		if ((recipe->action == VOX_REPLACE || recipe->action == VOX_APPEND) &&
		    state_set_has(recipe->states, mods->states, STATE_AIR)) {
			return true;
		}
	}
	return false;
}
