/* Schedules light_column() for the columns that were saved without light, and those beside them. */
#include "base/log.h"
#include "world/slot.h"

#include <string.h>

struct light_job {
	struct job job;
	struct world *world;
	struct slot *slot; /* nullptr once it is forgotten */
	struct light_area area;
	bool from_nothing;
	const struct column *lit; /* nullptr when memory ran out */
};

static bool same_light(struct section_light a, struct section_light b)
{
	if (a.nibbles && b.nibbles) {
		return memcmp(a.nibbles, b.nibbles, SECTION_LIGHT_BYTES) == 0;
	}
	return !a.nibbles && !b.nibbles && a.uniform == b.uniform;
}

/* Puts the old sections back where their light is the same, so that their meshes stay. */
static void keep_unchanged(struct column *lit, const struct column *old)
{
	for (uint32_t i = 0; i < lit->section_count; i++) {
		const struct section *made = lit->sections[i];
		const struct section *kept = column_section(old, lit->min_section + (int32_t)i);
		if (kept && kept != made && same_light(made->sky, kept->sky) &&
		    same_light(made->block_light, kept->block_light)) {
			lit->sections[i] = section_retain(kept);
			section_release(made);
		}
	}
}

static void run_job(struct job *base, uint32_t worker)
{
	struct light_job *job = CONTAINER_OF(base, struct light_job, job);
	struct light_scratch **scratch = &job->world->light_scratch[worker];
	if (!*scratch && !(*scratch = light_scratch_create())) {
		return;
	}
	struct light_area area = job->area;
	const struct column *middle = area.columns[LIGHT_AREA_MIDDLE];
	struct column *dark = nullptr;
	if (job->from_nothing && middle->lit) {
		if (!(dark = column_copy(middle))) {
			return;
		}
		dark->lit = false;
		area.columns[LIGHT_AREA_MIDDLE] = dark;
	}
	if (light_column(*scratch, &area, &job->lit) < 0) {
		job->lit = nullptr;
	} else if (middle->lit && job->lit != middle) {
		/* Nobody else has seen it yet. */
		keep_unchanged((struct column *)job->lit, middle);
	}
	column_release(dark);
}

static void release_job(struct light_job *job)
{
	for (size_t i = 0; i < LIGHT_AREA_COLUMNS; i++) {
		column_release(job->area.columns[i]);
	}
	column_release(job->lit);
	pack_release(job->area.pack);
	job->world->light_jobs--;
	spares_give(&job->world->spare_light_jobs, job);
}

static void set_stale(struct world *world, struct slot *slot, bool stale)
{
	world->stale_lights += (uint32_t)stale - slot->light_is_stale;
	slot->light_is_stale = stale;
}

/* Takes over `lit`. Without it, a column with the wrong light is better than a hole. */
static void apply(struct world *world, struct slot *slot, const struct column *lit)
{
	bool shown = slot->latest == slot->shown.column;
	if (!lit) {
		log_warn("out of memory while computing the light of chunk %d,%d",
			 slot->ticket.pos.x, slot->ticket.pos.z);
	} else if (shown) {
		slot_show_light(world, slot, lit);
	} else {
		column_release(slot->latest);
		slot->latest = lit;
	}
	if (!shown) {
		slot_show(world, slot);
	}
}

static void try_start(struct world *world, struct slot *slot);

static void job_done(struct job *base)
{
	struct light_job *job = CONTAINER_OF(base, struct light_job, job);
	struct world *world = job->world;
	struct slot *slot = job->slot;
	if (slot) {
		slot->light_job = nullptr;
	}
	if (slot && !slot->light_is_stale) {
		apply(world, slot, job->lit);
		job->lit = nullptr;
	}
	release_job(job);
	try_start(world, slot);
}

/* A column waits for its neighbours, or it would be lit up to nine times. */
static void try_start(struct world *world, struct slot *slot)
{
	if (!slot || !slot->light_is_stale || slot->light_job || !world->options.pack) {
		return;
	}
	struct light_area area = {world->options.pack, world->options.has_sky, {nullptr}};
	for (uint32_t i = 0; i < LIGHT_AREA_COLUMNS; i++) {
		const struct slot *near = slot_around(world, slot->ticket.pos, i);
		if (near && near->streamed && !near->ticket.settled && !near->latest) {
			return;
		}
		area.columns[i] = near ? near->latest : nullptr;
	}
	set_stale(world, slot, false);
	struct light_job *job = spares_take(&world->spare_light_jobs);
	if (!job) {
		apply(world, slot, nullptr);
		return;
	}
	uint32_t priority = column_priority(slot->ticket.pos, world->centres, world->centre_count);
	*job = (struct light_job){.job = {.run = run_job, .done = job_done, .priority = priority},
				  .world = world,
				  .slot = slot,
				  .area = area,
				  .from_nothing = !slot->came_lit};
	pack_retain(area.pack);
	for (size_t i = 0; i < LIGHT_AREA_COLUMNS; i++) {
		column_retain(area.columns[i]);
	}
	slot->light_job = job;
	world->light_jobs++;
	if (pool_submit(world->options.pool, &job->job) < 0) {
		job_done(&job->job);
	}
}

void relight_resume_around(struct world *world, struct column_pos pos)
{
	for (uint32_t i = 0; i < LIGHT_AREA_COLUMNS && world->stale_lights; i++) {
		try_start(world, slot_around(world, pos, i));
	}
}

void relight_resume_all(struct world *world)
{
	for (size_t i = 0; i < world->slots.capacity && world->stale_lights; i++) {
		try_start(world, world->slots.entries[i].value);
	}
}

void relight_around(struct world *world, struct column_pos pos)
{
	struct slot *middle = slot_at(world, pos);
	bool unlit = middle && middle->latest && !middle->came_lit;
	for (uint32_t i = 0; i < LIGHT_AREA_COLUMNS && world->came_unlit; i++) {
		struct slot *near = slot_around(world, pos, i);
		if (!near || !near->latest) {
			continue;
		}
		if (unlit || !near->came_lit) {
			set_stale(world, near, true);
		}
		if (!near->came_lit && middle && middle->latest) {
			set_stale(world, middle, true);
		}
	}
	relight_restart_around(world, pos);
	relight_resume_around(world, pos);
}

void relight_restart_around(struct world *world, struct column_pos pos)
{
	for (uint32_t i = 0; i < LIGHT_AREA_COLUMNS && world->light_jobs; i++) {
		struct slot *near = slot_around(world, pos, i);
		if (near && near->light_job) {
			set_stale(world, near, true);
		}
	}
}

void relight_forget(struct world *world, struct slot *slot)
{
	set_stale(world, slot, false);
	struct light_job *job = slot->light_job;
	slot->light_job = nullptr;
	if (job) {
		job->slot = nullptr;
		if (pool_cancel(world->options.pool, &job->job)) {
			release_job(job);
		}
	}
}

void relight_init(struct world *world)
{
	world->spare_light_jobs.item_bytes = sizeof(struct light_job);
}

void relight_finish(struct world *world)
{
	while (world->light_jobs) {
		pool_wait(world->options.pool);
	}
	for (size_t i = 0; i < POOL_MAX_WORKERS; i++) {
		light_scratch_destroy(world->light_scratch[i]);
	}
	spares_finish(&world->spare_light_jobs);
}
