#include "world/things/column_things.h"

#include "base/log.h"
#include "world/things/block_entities.h"
#include "world/things/entities.h"

#include <errno.h>
#include <stdlib.h>

struct thing_kit *thing_kit_create(struct pack *pack, const char *save_folder)
{
	struct thing_kit *kit = calloc(1, sizeof(*kit));
	if (!kit) {
		return nullptr;
	}
	kit->references = 1;
	kit->pack = pack;
	pthread_mutex_init(&kit->item_lock, nullptr);
	kit->figures = figures_create(pack);
	if (save_folder) {
		kit->save_folder = arena_copy(&kit->item_arena, save_folder, strlen(save_folder));
	}
	if (!kit->figures || (save_folder && !kit->save_folder) || looks_init(&kit->looks) < 0) {
		thing_kit_release(kit);
		return nullptr;
	}
	return kit;
}

struct thing_kit *thing_kit_retain(struct thing_kit *kit)
{
	if (kit) {
		kit->references++;
	}
	return kit;
}

void thing_kit_release(struct thing_kit *kit)
{
	if (!kit || --kit->references > 0) {
		return;
	}
	figures_release(kit->figures);
	looks_finish(&kit->looks);
	pthread_mutex_destroy(&kit->item_lock);
	map_finish(&kit->items);
	map_finish(&kit->map_skins);
	arena_finish(&kit->item_arena);
	free(kit);
}

const char *thing_kit_save_folder(const struct thing_kit *kit)
{
	return kit->save_folder;
}

struct figures *thing_kit_figures(const struct thing_kit *kit)
{
	return kit->figures;
}

bool column_may_have_things(struct thing_kit *kit, const struct column *column)
{
	bool found = column->entities.count > 0;
	for (uint32_t i = 0; !found && i < column->section_count; i++) {
		found = section_has_block_entities(kit, column->sections[i]);
	}
	return found;
}

/* Gives back the room that was kept for growth. */
static void *trimmed(void *array, size_t bytes)
{
	void *smaller = bytes ? realloc(array, bytes) : nullptr;
	return smaller ? smaller : array;
}

int column_things_init(struct column_things *things, struct thing_kit *kit,
		       const struct column *column)
{
	*things = (struct column_things){.low = {INFINITY, INFINITY, INFINITY},
					 .high = {-INFINITY, -INFINITY, -INFINITY}};
	struct builder builder = {kit, &kit->looks, column, .out = things};
	block_entities_build(&builder);
	entities_build(&builder);
	if (builder.error == -E2BIG) {
		log_warn("chunk %d, %d has entities and text of more than %d parts: the rest are "
			 "left out",
			 column->pos.x, column->pos.z, COLUMN_MAX_INSTANCES);
	} else if (builder.error) {
		column_things_finish(things);
		return builder.error;
	}
	things->things = trimmed(things->things, things->count * sizeof(*things->things));
	things->instances =
		trimmed(things->instances, things->instance_count * sizeof(*things->instances));
	return 0;
}

void column_things_finish(struct column_things *things)
{
	free(things->things);
	free(things->instances);
	*things = (struct column_things){};
}
