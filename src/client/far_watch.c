#include "client/far_watch.h"

#include "anvil/region.h"
#include "base/clock.h"
#include "world/watch.h"

#include <errno.h>

/* Longer than full detail's, since a save costs a whole patch. */
constexpr int64_t BURST_NS = 400 * NS_PER_MS;

struct far_region {
	struct watched watched;
	uint64_t plan; /* the last that needed it */
};

static void region_saved(struct watched *watched)
{
	far_tree_mark_changed(watched->user, region_column(watched->pos, 0),
			      region_column(watched->pos, REGION_SLOTS - 1));
}

static int keep_region(struct far_watch *watch, struct far_tree *tree, struct region_pos pos)
{
	struct far_region *region = map_get(&watch->regions, region_key(pos));
	if (!region) {
		if (!(region = spares_take(&watch->spares))) {
			return -ENOMEM;
		}
		region->watched =
			(struct watched){.pos = pos, .changed = region_saved, .user = tree};
		if (map_put(&watch->regions, region_key(pos), region) < 0 ||
		    watch_add(watch->watch, &region->watched) < 0) {
			map_remove(&watch->regions, region_key(pos));
			spares_give(&watch->spares, region);
			return -ENOMEM;
		}
		/* Patches reach beyond the range, so one may have read it before it was watched. */
		region_saved(&region->watched);
	}
	region->plan = watch->plans;
	return 0;
}

static int keep_around(struct far_watch *watch, struct far_tree *tree, const struct far_eye *eye)
{
	int32_t reach = (int32_t)eye->far_distance + 1;
	struct region_pos low =
		region_of((struct column_pos){eye->centre.x - reach, eye->centre.z - reach});
	struct region_pos high =
		region_of((struct column_pos){eye->centre.x + reach, eye->centre.z + reach});
	int error = 0;
	for (int32_t z = low.z; z <= high.z; z++) {
		for (int32_t x = low.x; x <= high.x && !error; x++) {
			error = keep_region(watch, tree, (struct region_pos){x, z});
		}
	}
	return error;
}

int far_watch_plan(struct far_watch *watch, struct far_tree *tree,
		   const struct world_options *world)
{
	if (!world->follow || !world->region_folder) {
		return 0;
	}
	if (!watch->watch &&
	    !(watch->watch = watch_create(world->loop, world->region_folder, BURST_NS))) {
		return -ENOMEM;
	}
	watch->spares.item_bytes = sizeof(struct far_region);
	watch->plans++;
	int error = 0;
	for (uint32_t i = 0; i < tree->eye_count && !error; i++) {
		error = keep_around(watch, tree, &tree->eyes[i]);
	}
	for (size_t i = 0; i < watch->regions.capacity && !error;) {
		struct far_region *region = watch->regions.entries[i].value;
		if (region && region->plan != watch->plans) {
			watch_remove(watch->watch, &region->watched);
			map_remove(&watch->regions, region_key(region->watched.pos));
			spares_give(&watch->spares, region);
		} else {
			i++;
		}
	}
	return error;
}

void far_watch_finish(struct far_watch *watch)
{
	watch_destroy(watch->watch);
	map_finish(&watch->regions);
	spares_finish(&watch->spares);
}
