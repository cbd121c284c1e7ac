#include "client/things.h"

#include "base/alloc.h"
#include "base/log.h"
#include "base/map.h"
#include "client/things_extract.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* With terrain that is this far away, squared. */
constexpr int BUILD_PRIORITY = 32 * 32;

/* A column that has changed, until its things are as it now is. */
struct build {
	struct job job;
	struct things *owner;
	struct column_pos pos;
	struct build *next_waiting;
	bool running;
	bool stale; /* it changed again while running */
	/* The job's. */
	struct thing_kit *kit;
	const struct column *column;
	struct column_things result;
	int error;
};

struct things {
	struct world_listener listener;
	struct world *world;
	struct pool *pool;
	struct thing_kit *kit;
	struct map builds;
	struct build *waiting;
	size_t running;
	struct shown_column *shown; /* in the order of their keys */
	size_t shown_count, shown_capacity;
	uint64_t next_id;
	struct things_extractor extractor;
};

static void report_no_memory(struct column_pos pos)
{
	log_warn("out of memory for the entities of chunk %d, %d", pos.x, pos.z);
}

/* Where the column is, or would be put. */
static size_t shown_index(const struct things *things, struct column_pos pos)
{
	size_t low = 0;
	for (size_t high = things->shown_count; low < high;) {
		size_t middle = (low + high) / 2;
		if (column_key(things->shown[middle].pos) < column_key(pos)) {
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	return low;
}

static void hide(struct things *things, struct column_pos pos)
{
	size_t at = shown_index(things, pos);
	if (at < things->shown_count && column_key(things->shown[at].pos) == column_key(pos)) {
		column_things_finish(&things->shown[at].things);
		memmove(&things->shown[at], &things->shown[at + 1],
			(--things->shown_count - at) * sizeof(*things->shown));
	}
}

/* Takes over `built`. A column with nothing to draw is kept too: another pack may differ. */
static int show(struct things *things, struct column_pos pos, struct column_things *built)
{
	hide(things, pos);
	if (alloc_reserve(&things->shown, &things->shown_capacity, things->shown_count + 1,
			  sizeof(*things->shown)) < 0) {
		return -ENOMEM;
	}
	size_t at = shown_index(things, pos);
	memmove(&things->shown[at + 1], &things->shown[at],
		(things->shown_count++ - at) * sizeof(*things->shown));
	things->shown[at] = (struct shown_column){pos, things->next_id, *built};
	things->next_id += built->count;
	*built = (struct column_things){};
	return 0;
}

static void build_wait(struct build *build)
{
	build->next_waiting = build->owner->waiting;
	build->owner->waiting = build;
}

static void build_end(struct build *build)
{
	free(map_remove(&build->owner->builds, column_key(build->pos)));
}

static void build_run(struct job *job, [[maybe_unused]] uint32_t worker)
{
	struct build *build = CONTAINER_OF(job, struct build, job);
	build->error = column_things_init(&build->result, build->kit, build->column);
}

static void build_done(struct job *job)
{
	struct build *build = CONTAINER_OF(job, struct build, job);
	struct things *things = build->owner;
	/* A stale result is still newer than what is shown, in a column that never rests. */
	bool usable = build->kit == things->kit && world_column(things->world, build->pos);
	if (usable && (build->error || show(things, build->pos, &build->result) < 0)) {
		report_no_memory(build->pos);
	}
	column_things_finish(&build->result);
	column_release(build->column);
	thing_kit_release(build->kit);
	things->running--;
	build->running = false;
	if (build->stale) {
		build_wait(build);
	} else {
		build_end(build);
	}
}

static void mark_changed(struct things *things, struct column_pos pos)
{
	struct build *build = map_get(&things->builds, column_key(pos));
	if (build) {
		build->stale = build->running;
		return;
	}
	const struct world_column *loaded = world_column(things->world, pos);
	if (!loaded || !column_may_have_things(things->kit, loaded->column)) {
		hide(things, pos);
		return;
	}
	build = calloc(1, sizeof(*build));
	if (!build || map_put(&things->builds, column_key(pos), build) < 0) {
		free(build);
		report_no_memory(pos);
		return;
	}
	*build = (struct build){
		{build_run, build_done, .priority = BUILD_PRIORITY}, things, .pos = pos};
	build_wait(build);
}

static void column_changed(struct world_listener *listener, struct column_pos pos)
{
	mark_changed(CONTAINER_OF(listener, struct things, listener), pos);
}

static void light_changed(struct world_listener *listener, struct section_pos pos)
{
	column_changed(listener, (struct column_pos){pos.x, pos.z});
}

static void block_changed(struct world_listener *listener, struct block_pos pos)
{
	light_changed(listener, section_of(pos));
}

struct things *things_create(struct world *world, struct pool *pool, struct pack *pack,
			     const char *save_folder)
{
	struct things *things = calloc(1, sizeof(*things));
	struct thing_kit *kit = things ? thing_kit_create(pack, save_folder) : nullptr;
	if (!kit) {
		free(things);
		return nullptr;
	}
	things->listener = (struct world_listener){.column_changed = column_changed,
						   .block_changed = block_changed,
						   .light_changed = light_changed};
	things->world = world;
	things->pool = pool;
	things->kit = kit;
	world_listen(world, &things->listener);
	return things;
}

void things_destroy(struct things *things)
{
	if (!things) {
		return;
	}
	world_unlisten(things->world, &things->listener);
	while (things->running > 0) {
		pool_wait(things->pool);
	}
	for (size_t i = 0; i < things->builds.capacity; i++) {
		free(things->builds.entries[i].value);
	}
	map_finish(&things->builds);
	for (size_t i = 0; i < things->shown_count; i++) {
		column_things_finish(&things->shown[i].things);
	}
	free(things->shown);
	things_extractor_finish(&things->extractor);
	thing_kit_release(things->kit);
	free(things);
}

int things_set_pack(struct things *things, struct pack *pack)
{
	struct thing_kit *kit = thing_kit_create(pack, thing_kit_save_folder(things->kit));
	if (!kit) {
		return -ENOMEM;
	}
	thing_kit_release(things->kit);
	things->kit = kit;
	things_extractor_reset(&things->extractor);
	for (size_t i = 0; i < things->builds.capacity; i++) {
		struct build *build = things->builds.entries[i].value;
		if (build) {
			mark_changed(things, build->pos);
		}
	}
	while (things->shown_count > 0) {
		struct column_pos pos = things->shown[things->shown_count - 1].pos;
		hide(things, pos);
		mark_changed(things, pos);
	}
	return 0;
}

static void build_start(struct build *build)
{
	struct things *things = build->owner;
	const struct world_column *loaded = world_column(things->world, build->pos);
	if (!loaded) {
		hide(things, build->pos);
		build_end(build);
		return;
	}
	build->kit = thing_kit_retain(things->kit);
	build->column = column_retain(loaded->column);
	build->running = true;
	build->stale = false;
	things->running++;
	int error = pool_submit(things->pool, &build->job);
	if (error < 0) {
		build->error = error;
		build_done(&build->job);
	}
}

void things_update(struct things *things)
{
	while (things->waiting) {
		struct build *build = things->waiting;
		things->waiting = build->next_waiting;
		build_start(build);
	}
}

bool things_complete(const struct things *things)
{
	return things->builds.count == 0;
}

int things_extract(struct things *things, const struct things_request *request,
		   struct thing_list *list)
{
	thing_list_reset(list);
	list->figures = figures_retain(thing_kit_figures(things->kit));
	list->tick = request->tick;
	return things_extractor_run(&things->extractor, things->shown, things->shown_count, request,
				    list);
}
