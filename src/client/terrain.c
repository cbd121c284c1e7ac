#include "client/terrain.h"

#include "base/clock.h"
#include "client/terrain_parts.h"

#include <stdlib.h>

struct terrain *terrain_create(const struct terrain_options *options)
{
	struct terrain *terrain = calloc(1, sizeof(*terrain));
	if (!terrain) {
		return nullptr;
	}
	terrain->options = *options;
	terrain_jobs_init(terrain);
	pack_retain(options->pack);
	terrain_columns_init(terrain);
	return terrain;
}

void terrain_destroy(struct terrain *terrain)
{
	if (!terrain) {
		return;
	}
	terrain_columns_finish(terrain);
	terrain_jobs_finish(terrain);
	map_finish(&terrain->decisions);
	free(terrain->spare_decision);
	pack_release(terrain->options.pack);
	free(terrain);
}

bool terrain_slice_allows(struct terrain_slice *slice)
{
	bool allowed = !slice->begun || clock_now_ns() < slice->deadline_ns;
	slice->begun = true;
	return allowed;
}

bool terrain_update(struct terrain *terrain, const struct view *views, uint32_t view_count,
		    int64_t deadline_ns)
{
	terrain_aim(terrain, views, view_count);
	if (terrain->sweep_again) {
		terrain_cancel_stale(terrain);
	}
	if (!terrain->finished || terrain->held) {
		return terrain_freeze(terrain, deadline_ns) || terrain->look_again;
	}
	/* Workers are fed first, but slow hooks leave half of the time for publishing. */
	int64_t now_ns = clock_now_ns();
	terrain_freeze(terrain, now_ns + (MAX(deadline_ns, now_ns) - now_ns) / 2);
	if (terrain_publish(terrain, deadline_ns)) {
		return true;
	}
	if (clock_now_ns() >= deadline_ns) {
		return terrain_next_column(terrain);
	}
	return terrain_freeze(terrain, deadline_ns);
}

bool terrain_complete(const struct terrain *terrain)
{
	return terrain->view_count > 0 && !terrain->look_again && terrain->stats.waiting == 0 &&
	       terrain->stats.jobs == 0 && world_progress(terrain->options.world).pending == 0;
}

bool terrain_column_shown(const struct terrain *terrain, struct column_pos pos)
{
	const struct terrain_column *column = terrain_column_at(terrain, pos.x, pos.z);
	return column && column->meshed_count == column->section_count;
}

void terrain_hold(struct terrain *terrain, bool held)
{
	terrain->held = held;
}

void terrain_set_pack(struct terrain *terrain, struct pack *pack)
{
	pack_retain(pack);
	pack_release(terrain->options.pack);
	terrain->options.pack = pack;
	terrain_retract_all(terrain);
	terrain_raise(terrain, EPOCH_RESOURCES);
}

void terrain_raise(struct terrain *terrain, enum terrain_epoch epoch)
{
	terrain->epochs[epoch]++;
	terrain->sweep_again = true;
	terrain_dirty_all(terrain, epoch != EPOCH_TINT);
}

void terrain_set_hooks(struct terrain *terrain, struct terrain_hooks *hooks)
{
	terrain_raise(terrain, EPOCH_MODS);
	if (terrain->hooks) {
		terrain_drain(terrain);
	}
	terrain->hooks = HOOKS_BUILT ? hooks : nullptr;
	/* Now that it is known what a column must wait for, and whose decisions to forget. */
	terrain_dirty_all(terrain, true);
}

struct pack *terrain_pack(const struct terrain *terrain)
{
	return terrain->options.pack;
}

struct world *terrain_world(const struct terrain *terrain)
{
	return terrain->options.world;
}

struct terrain_hooks *terrain_hooks(const struct terrain *terrain)
{
	return terrain->hooks;
}

uint64_t terrain_epochs(const struct terrain *terrain)
{
	uint64_t sum = 0;
	for (int epoch = 0; epoch < EPOCH_COUNT; epoch++) {
		sum += terrain->epochs[epoch];
	}
	return sum;
}

struct terrain_stats terrain_stats(const struct terrain *terrain)
{
	struct terrain_stats stats = terrain->stats;
	stats.columns = (uint32_t)terrain->columns.count;
	stats.flight_bytes = terrain->flight_bytes;
	stats.flight_peak_bytes = terrain->flight_peak_bytes;
	return stats;
}
