/* The recipes of all mods, resolved for each block state under one pack. */
#pragma once

#include "mod/registry.h"

/* Counted, on the owner thread. Entries below a plan's `recipe_count` never change. */
struct recipe_table;

/*
 * Gives the plan its recipes, resolving the states that are new since the last time. Returns the
 * table with a reference, or nullptr when out of memory.
 */
struct recipe_table *recipe_table_lease(struct mods *mods, struct pack *pack, struct plan *plan);
/* Accepts nullptr. */
void recipe_table_release(struct recipe_table *table);

/* The state is in the recipe's set, is not hidden, and no later recipe has won it. Any thread. */
bool recipe_applies(const struct recipe_table *table, const struct mod_recipe *recipe,
		    state_id state);

/* The quads that recipes gave the state in setup. Any thread. */
uint32_t recipe_quad_count(const struct recipe_table *table, state_id state);

/* False for a callback whose listener is off. */
static inline bool recipe_is_live(const struct mod_recipe *recipe)
{
	return !recipe->callback || mod_listens(recipe->mod, VOX_HOOK_RECIPE);
}

static inline uint32_t recipe_tint(uint32_t color)
{
	return color | 0xff000000;
}
