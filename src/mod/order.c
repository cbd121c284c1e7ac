/* Dependencies between mods. */
#include "mod/registry.h"

#include "base/log.h"

#include <stdio.h>
#include <string.h>

#define SEPARATORS ", "

struct sorting {
	struct mods *mods;
	struct mod *path[MODS_LIMIT], *sorted[MODS_LIMIT];
	uint32_t depth, count;
};

/* Copies the next of a manifest's `depends` into `id`, and moves on. False after the last. */
static bool next_dependency(const char **depends, char id[256])
{
	*depends += strspn(*depends, SEPARATORS);
	size_t length = strcspn(*depends, SEPARATORS);
	memcpy(id, *depends, length);
	id[length] = '\0';
	*depends += length;
	return length > 0;
}

bool mod_depends_on(const struct mod *mod, const char *id)
{
	char each[256];
	for (const char *rest = mod->manifest.depends; next_dependency(&rest, each);) {
		if (strcmp(each, id) == 0) {
			return true;
		}
	}
	return false;
}

static struct mod *find(const struct mods *mods, const char *id)
{
	for (uint32_t i = 0; i < mods->count; i++) {
		if (!mods->order[i]->failed && strcmp(mods->order[i]->manifest.id, id) == 0) {
			return mods->order[i];
		}
	}
	return nullptr;
}

bool mod_check_dependencies(struct mod *mod)
{
	char id[256];
	for (const char *rest = mod->manifest.depends; next_dependency(&rest, id);) {
		if (!find(mod->mods, id)) {
			mod_fail(mod, "it depends on the mod %s, which is not loaded", id);
			return false;
		}
	}
	return true;
}

static uint32_t position(struct mod *const *list, uint32_t count, const struct mod *mod)
{
	uint32_t at = 0;
	while (at < count && list[at] != mod) {
		at++;
	}
	return at;
}

/* One message stands for all the mods of a cycle. */
static void fail_cycle(struct sorting *sorting, uint32_t first)
{
	char cycle[LOG_LINE_BYTES];
	size_t used = 0;
	for (uint32_t i = first; i < sorting->depth; i++) {
		sorting->path[i]->failed = true;
		if (used < sizeof(cycle)) {
			used += (size_t)snprintf(cycle + used, sizeof(cycle) - used, "%s -> ",
						 sorting->path[i]->manifest.id);
		}
	}
	mod_fail(sorting->path[first],
		 "its dependencies form the cycle %s%s, all of which is left out", cycle,
		 sorting->path[first]->manifest.id);
}

static void visit(struct sorting *sorting, struct mod *mod)
{
	if (position(sorting->sorted, sorting->count, mod) < sorting->count) {
		return;
	}
	uint32_t on_path = position(sorting->path, sorting->depth, mod);
	if (on_path < sorting->depth) {
		fail_cycle(sorting, on_path);
		return;
	}
	sorting->path[sorting->depth++] = mod;
	char id[256];
	for (const char *rest = mod->manifest.depends;
	     !mod->failed && next_dependency(&rest, id);) {
		struct mod *dependency = find(sorting->mods, id);
		if (dependency) {
			visit(sorting, dependency);
		}
	}
	sorting->depth--;
	sorting->sorted[sorting->count++] = mod;
}

void mods_sort(struct mods *mods)
{
	for (uint32_t i = 0; i < mods->count; i++) {
		struct mod *mod = mods->order[i];
		const struct mod *first = mod->failed ? mod : find(mods, mod->manifest.id);
		if (first != mod) {
			mod_fail(mod, "%s has the same id", first->path);
		}
	}
	struct sorting sorting = {.mods = mods};
	for (uint32_t i = 0; i < mods->count; i++) {
		visit(&sorting, mods->order[i]);
	}
	memcpy(mods->order, sorting.sorted, sizeof(mods->order));
}
