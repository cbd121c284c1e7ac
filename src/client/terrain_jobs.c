/*
 * Freeze, mesh, publish. A job holds the dirty sections of one column, so that the owner takes
 * nine references for all of them, and a worker finds their neighbours in its cache.
 */
#include "base/clock.h"
#include "base/log.h"
#include "client/terrain_parts.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define JOB_SECTIONS 32
/* Enough to keep a worker busy while the owner draws a slow frame. */
#define JOBS_PER_WORKER 128
/* Inputs leave room for the largest mesh, so that some job can always finish. */
#define INPUT_BYTES (TERRAIN_FLIGHT_BYTES - MESH_BYTES_LIMIT)
#define MOST_ATTEMPTS 3

/* A column that jobs hold. It is charged once, however many they are. */
struct lease {
	const struct column *column;
	uint32_t users;
	size_t bytes;
};

/* One section of a job. */
struct task {
	int32_t y;
	uint64_t revision;
	struct plan *plan;
	struct decision **decisions; /* of the 27 sections, or NULL */
	struct mesh *mesh;
	int error; /* -EAGAIN: the budget had no room for the mesh */
};

struct terrain_job {
	struct job job;
	struct terrain *terrain;
	struct terrain_job *next, **link;
	size_t bytes; /* charged for itself and its plans */

	/* With each task's revision, this is the token. */
	struct column_pos pos;
	uint64_t lifetime;
	uint32_t epochs[EPOCH_COUNT];

	struct pack *pack;
	struct terrain_hooks *hooks;
	struct lease *leases[AROUND_COLUMNS];
	const struct column *columns[AROUND_COLUMNS];
	uint32_t task_count, task_capacity;
	struct task tasks[];
};

/* Any thread. */
static bool charge(struct terrain *terrain, size_t bytes, size_t limit)
{
	size_t before = terrain->flight_bytes;
	do {
		if (before + bytes > limit) {
			return false;
		}
	} while (!atomic_compare_exchange_weak(&terrain->flight_bytes, &before, before + bytes));
	size_t peak = terrain->flight_peak_bytes;
	while (peak < before + bytes &&
	       !atomic_compare_exchange_weak(&terrain->flight_peak_bytes, &peak, before + bytes)) {
	}
	return true;
}

/* Any thread. */
static void warn_oversized(struct terrain *terrain, struct section_pos pos)
{
	log_write(atomic_exchange(&terrain->warned, true) ? LOG_LEVEL_DEBUG : LOG_LEVEL_WARN,
		  "mods add more to section %d,%d,%d than its limit of %zu MiB; it is drawn without",
		  pos.x, pos.y, pos.z, MESH_BYTES_LIMIT / MIB);
}

static int mesh_task(struct terrain_job *job, struct task *task, uint32_t worker)
{
	struct terrain *terrain = job->terrain;
	struct mesher **mesher = &terrain->meshers[worker];
	if (!*mesher && !(*mesher = mesher_create())) {
		return -ENOMEM;
	}
	struct neighbourhood around;
	neighbourhood_init(&around, job->columns, task->y);
	struct mesh_input input = {job->pack, &around, terrain->options.merge, task->plan, NULL, worker};
	const struct visibility *visibility[AROUND_SECTIONS];
	for (int i = 0; HOOKS_BUILT && task->decisions && i < AROUND_SECTIONS; i++) {
		visibility[i] = task->decisions[i] ? &task->decisions[i]->visibility : NULL;
		input.visibility = visibility[i] ? visibility : input.visibility;
	}
	size_t bytes;
	int error = mesher_run(*mesher, &input, &bytes);
	if (error == -E2BIG && input.plan) {
		warn_oversized(terrain, around.pos);
		input.plan = NULL;
		error = mesher_run(*mesher, &input, &bytes);
	}
	if (error || bytes == 0) {
		return error;
	}
	if (!charge(terrain, bytes, TERRAIN_FLIGHT_BYTES)) {
		return -EAGAIN;
	}
	if (!(task->mesh = mesher_take(*mesher))) {
		terrain->flight_bytes -= bytes;
		return -ENOMEM;
	}
	return 0;
}

static void run_job(struct job *base, uint32_t worker)
{
	struct terrain_job *job = CONTAINER_OF(base, struct terrain_job, job);
	const struct terrain_options *options = &job->terrain->options;
	if (options->job_begins) {
		options->job_begins(options->sink.user, job->pos);
	}
	bool full = false;
	for (struct task *task = job->tasks; task < job->tasks + job->task_count; task++) {
		task->error = full ? -EAGAIN : mesh_task(job, task, worker);
		full = task->error == -EAGAIN;
	}
}

static size_t column_bytes(const struct column *column)
{
	size_t bytes = sizeof(*column) + column->block_entities.size + column->entities.size;
	for (uint32_t i = 0; i < column->section_count; i++) {
		bytes += sizeof(column->sections[i]) + column->sections[i]->bytes;
	}
	/* Nine of any size can be admitted once nothing else is in flight. */
	return MIN(bytes, (INPUT_BYTES - MESH_BYTES_LIMIT) / (AROUND_COLUMNS + 1));
}

static struct lease *lease_column(struct terrain *terrain, const struct column *column)
{
	struct lease *lease = map_get(&terrain->leases, (uintptr_t)column);
	if (lease) {
		lease->users++;
		return lease;
	}
	size_t bytes = column_bytes(column);
	if (!charge(terrain, bytes, INPUT_BYTES)) {
		return NULL;
	}
	lease = malloc(sizeof(*lease));
	if (!lease || map_put(&terrain->leases, (uintptr_t)column, lease) < 0) {
		terrain->flight_bytes -= bytes;
		free(lease);
		return NULL;
	}
	*lease = (struct lease){column_retain(column), 1, bytes};
	return lease;
}

static void end_lease(struct terrain *terrain, struct lease *lease)
{
	if (lease && --lease->users == 0) {
		map_remove(&terrain->leases, (uintptr_t)lease->column);
		terrain->flight_bytes -= lease->bytes;
		column_release(lease->column);
		free(lease);
	}
}

static void release_inputs(struct terrain_job *job)
{
	struct terrain *terrain = job->terrain;
	for (struct task *task = job->tasks; job->hooks && task < job->tasks + job->task_count; task++) {
		for (int i = 0; task->decisions && i < AROUND_SECTIONS; i++) {
			decision_release(terrain, task->decisions[i]);
		}
		if (task->plan) {
			terrain->flight_bytes -= task->plan->bytes;
			job->hooks->release(job->hooks, task->plan);
		}
	}
	for (int i = 0; i < AROUND_COLUMNS; i++) {
		end_lease(terrain, job->leases[i]);
	}
	pack_release(job->pack);
}

static void free_job(struct terrain_job *job)
{
	size_t bytes = job->bytes;
	for (uint32_t i = 0; i < job->task_count; i++) {
		bytes += job->tasks[i].mesh ? job->tasks[i].mesh->bytes : 0;
		mesh_destroy(job->tasks[i].mesh);
	}
	job->terrain->flight_bytes -= bytes;
	job->terrain->stats.jobs--;
	free(job);
}

static void stop_running(struct terrain_job *job)
{
	*job->link = job->next;
	if (job->next) {
		job->next->link = job->link;
	}
	job->terrain->running_count--;
	release_inputs(job);
}

static void job_done(struct job *base)
{
	struct terrain_job *job = CONTAINER_OF(base, struct terrain_job, job);
	stop_running(job);
	job->next = NULL;
	*job->terrain->finished_end = job;
	job->terrain->finished_end = &job->next;
}

/* The job's column, or NULL if the part of the token that its tasks share no longer holds. */
static struct terrain_column *current_column(const struct terrain_job *job)
{
	const struct terrain *terrain = job->terrain;
	struct terrain_column *column = terrain_column_at(terrain, job->pos.x, job->pos.z);
	bool current = column && column->lifetime == job->lifetime &&
		       memcmp(job->epochs, terrain->epochs, sizeof(job->epochs)) == 0;
	return current ? column : NULL;
}

static void publish_task(struct terrain *terrain, struct terrain_column *column,
			 const struct task *task)
{
	struct terrain_section *section = terrain_section_at(column, task->y);
	if (!section || section->revision != task->revision) {
		terrain->stats.stale++;
		return;
	}
	int error = task->error ? task->error : terrain_show(terrain, column, task->y, task->mesh);
	if (error == -EAGAIN || (error == -ENOMEM && ++section->attempts < MOST_ATTEMPTS)) {
		terrain_dirty_section(terrain, column, section);
		terrain_reconsider(terrain, column);
		return;
	}
	section->attempts = 0;
	if (error) {
		terrain_show(terrain, column, task->y, NULL);
		log_write(terrain->stats.failed++ ? LOG_LEVEL_DEBUG : LOG_LEVEL_ERROR,
			  "cannot draw section %d,%d,%d: %s", column->pos.x, task->y, column->pos.z,
			  error == -E2BIG ? "its mesh is over the limit of 32 MiB or 65535 shades"
					  : strerror(-error));
	}
}

static struct terrain_job *take_finished(struct terrain *terrain)
{
	struct terrain_job *job = terrain->finished;
	terrain->finished = job->next;
	if (!job->next) {
		terrain->finished_end = &terrain->finished;
	}
	return job;
}

bool terrain_publish(struct terrain *terrain, int64_t deadline_ns)
{
	struct terrain_slice slice = {.deadline_ns = deadline_ns};
	while (terrain->finished && terrain_slice_allows(&slice)) {
		struct terrain_job *job = take_finished(terrain);
		for (uint32_t i = 0; i < job->task_count; i++) {
			publish_task(terrain, current_column(job), &job->tasks[i]);
		}
		free_job(job);
	}
	return terrain->finished;
}

void terrain_cancel_stale(struct terrain *terrain)
{
	terrain->sweep_again = false;
	for (struct terrain_job *job = terrain->running, *next; job; job = next) {
		next = job->next;
		if (!current_column(job) && pool_cancel(terrain->options.pool, &job->job)) {
			stop_running(job);
			free_job(job);
		}
	}
}

void terrain_drain(struct terrain *terrain)
{
	terrain_cancel_stale(terrain);
	while (terrain->running) {
		pool_wait(terrain->options.pool);
	}
	terrain_publish(terrain, NEVER_NS);
}

static struct terrain_job *create_job(struct terrain *terrain, const struct terrain_column *column)
{
	uint32_t capacity = MIN(column->dirty_count, (uint32_t)JOB_SECTIONS);
	size_t decisions = terrain_decides(terrain) ? AROUND_SECTIONS * sizeof(struct decision *) : 0;
	size_t bytes = sizeof(struct terrain_job) + capacity * (sizeof(struct task) + decisions);
	if (!charge(terrain, bytes, INPUT_BYTES)) {
		return NULL;
	}
	struct terrain_job *job = malloc(bytes);
	if (!job) {
		terrain->flight_bytes -= bytes;
		return NULL;
	}
	uint32_t blocks = column->ring * 16;
	*job = (struct terrain_job){.job = {.run = run_job, .done = job_done, .priority = blocks * blocks},
				    .terrain = terrain,
				    .bytes = bytes,
				    .pos = column->pos,
				    .lifetime = column->lifetime,
				    .pack = pack_retain(terrain->options.pack),
				    .hooks = terrain->hooks,
				    .task_capacity = capacity};
	memcpy(job->epochs, terrain->epochs, sizeof(job->epochs));
	terrain->stats.jobs++;
	terrain_borrow_columns(terrain->options.world, column->pos, job->columns);
	for (int i = 0; i < AROUND_COLUMNS; i++) {
		if (job->columns[i] && !(job->leases[i] = lease_column(terrain, job->columns[i]))) {
			release_inputs(job);
			free_job(job);
			return NULL;
		}
	}
	return job;
}

/* How far freezing got. */
enum outcome {
	OUTCOME_DONE,
	OUTCOME_AGAIN, /* cut short; the next update can go on at once */
	OUTCOME_FULL   /* it waits for a job to end */
};

static bool decide_around(struct terrain_job *job, int32_t y, struct decision **decisions,
			  struct terrain_slice *slice)
{
	struct terrain *terrain = job->terrain;
	for (int32_t i = 0; i < AROUND_SECTIONS; i++) {
		const struct column *blocks = job->columns[i % AROUND_COLUMNS];
		int32_t at = y + i / AROUND_COLUMNS - 1;
		const struct section *section = blocks ? column_section(blocks, at) : NULL;
		struct terrain_column *column =
			terrain_column_at(terrain, job->pos.x + i % 3 - 1, job->pos.z + i / 3 % 3 - 1);
		/* Hiding a neighbour's air changes nothing here. */
		bool matters = column && section && (!section->all_air || i == AROUND_CENTRE);
		if (matters && !terrain_decide(terrain, column, at, slice)) {
			return false;
		}
		decisions[i] = matters ? terrain_section_at(column, at)->decision : NULL;
	}
	return true;
}

static enum outcome lease_plan(struct terrain_job *job, struct task *task, struct terrain_slice *slice)
{
	struct terrain *terrain = job->terrain;
	/* The size of a plan is not known until it has been made. */
	if (terrain->flight_bytes > INPUT_BYTES - MESH_BYTES_LIMIT) {
		return OUTCOME_FULL;
	}
	struct neighbourhood around;
	neighbourhood_init(&around, job->columns, task->y);
	if (!terrain_slice_allows(slice) || job->hooks->lease(job->hooks, &around, &task->plan) < 0) {
		task->plan = NULL;
		return OUTCOME_AGAIN;
	}
	if (!task->plan || (task->plan->bytes <= MESH_BYTES_LIMIT &&
			    charge(terrain, task->plan->bytes, INPUT_BYTES))) {
		return OUTCOME_DONE;
	}
	bool too_large = task->plan->bytes > MESH_BYTES_LIMIT;
	if (too_large) {
		warn_oversized(terrain, around.pos);
	}
	job->hooks->release(job->hooks, task->plan);
	task->plan = NULL;
	return too_large ? OUTCOME_DONE : OUTCOME_FULL;
}

static struct task *add_task(struct terrain_job *job, struct terrain_column *column, int32_t y)
{
	struct terrain_section *section = terrain_section_at(column, y);
	section->dirty = false;
	column->dirty_count--;
	struct task *task = &job->tasks[job->task_count++];
	*task = (struct task){.y = y, .revision = section->revision};
	return task;
}

/* For a section that is known to need no mesh. One that has a mesh loses it with its column's. */
static void settle_empty(struct terrain_job *job, struct terrain_column *column, int32_t y)
{
	bool shown = terrain_section_at(column, y)->shown;
	add_task(job, column, y);
	if (!shown) {
		job->task_count--;
		terrain_show(job->terrain, column, y, NULL);
	}
}

static bool is_air(const struct terrain_job *job, int32_t y)
{
	return column_section(job->columns[AROUND_COLUMNS / 2], y)->all_air;
}

/* If a hook changes anything, `column` may be gone and the job's columns old: it stops there. */
static enum outcome freeze_hooked(struct terrain_job *job, struct terrain_column *column, int32_t y,
				  struct terrain_slice *slice)
{
	struct terrain *terrain = job->terrain;
	bool decides = terrain_decides(terrain);
	if (decides && !terrain_decide(terrain, column, y, slice)) {
		return OUTCOME_AGAIN;
	}
	const struct terrain_section *section = terrain_section_at(column, y);
	bool hidden = section->decision && section->decision->visibility.hide_terrain;
	if ((is_air(job, y) && !job->hooks->adds_to_air) || (hidden && !section->shown)) {
		settle_empty(job, column, y);
		return OUTCOME_DONE;
	}
	struct decision **decisions = NULL;
	if (decides) {
		decisions = (struct decision **)(void *)(job->tasks + job->task_capacity) +
			    job->task_count * AROUND_SECTIONS;
		if (!decide_around(job, y, decisions, slice)) {
			return OUTCOME_AGAIN;
		}
	}
	struct task *task = add_task(job, column, y);
	task->decisions = decisions;
	for (int i = 0; decides && i < AROUND_SECTIONS; i++) {
		decision_retain(decisions[i]);
	}
	uint64_t changes = terrain->changes;
	enum outcome outcome = job->hooks->lease && !hidden ? lease_plan(job, task, slice) : OUTCOME_DONE;
	if (outcome != OUTCOME_DONE) {
		job->task_count--;
		for (int i = 0; decides && i < AROUND_SECTIONS; i++) {
			decision_release(terrain, decisions[i]);
		}
		if ((column = current_column(job))) {
			terrain_dirty_section(terrain, column, terrain_section_at(column, y));
		}
		return outcome;
	}
	return changes == terrain->changes ? OUTCOME_DONE : OUTCOME_AGAIN;
}

static enum outcome fill_job(struct terrain_job *job, struct terrain_column *column,
			     struct terrain_slice *slice)
{
	enum outcome outcome = OUTCOME_DONE;
	for (uint32_t i = column->section_count;
	     outcome == OUTCOME_DONE && i-- > 0 && job->task_count < job->task_capacity;) {
		int32_t y = column->min_section + (int32_t)i;
		if (!column->sections[i].dirty) {
			continue;
		}
		if (HOOKS_BUILT && job->hooks) {
			outcome = freeze_hooked(job, column, y, slice);
		} else if (is_air(job, y)) {
			settle_empty(job, column, y);
		} else {
			add_task(job, column, y);
		}
	}
	return outcome;
}

static void submit(struct terrain_job *job)
{
	struct terrain *terrain = job->terrain;
	job->link = &terrain->running;
	job->next = terrain->running;
	if (job->next) {
		job->next->link = &job->next;
	}
	terrain->running = job;
	terrain->running_count++;
	terrain->stats.frozen += job->task_count;
	if (job->task_count == 0) {
		stop_running(job);
		free_job(job);
	} else if (pool_submit(terrain->options.pool, &job->job) < 0) {
		for (uint32_t i = 0; i < job->task_count; i++) {
			job->tasks[i].error = -ENOMEM;
		}
		job_done(&job->job);
	}
}

static enum outcome freeze_column(struct terrain *terrain, struct terrain_column *column,
				  struct terrain_slice *slice)
{
	struct column_pos pos = column->pos;
	struct terrain_job *job = create_job(terrain, column);
	if (!job) {
		return OUTCOME_FULL;
	}
	enum outcome outcome = fill_job(job, column, slice);
	submit(job);
	if ((column = terrain_column_at(terrain, pos.x, pos.z))) {
		column->in_doubt &= column->dirty_count > 0;
		terrain_reconsider(terrain, column);
	}
	return outcome;
}

bool terrain_freeze(struct terrain *terrain, int64_t deadline_ns)
{
	struct terrain_slice slice = {.deadline_ns = deadline_ns};
	uint32_t most = JOBS_PER_WORKER * pool_size(terrain->options.pool);
	enum outcome outcome = OUTCOME_DONE;
	for (struct terrain_column *column; outcome == OUTCOME_DONE && terrain->running_count < most &&
					    (column = terrain_next_column(terrain));) {
		if (slice.begun && !terrain_slice_allows(&slice)) {
			return true;
		}
		outcome = freeze_column(terrain, column, &slice);
		slice.begun = true;
	}
	/* With no job to wait for, it was memory that ran out. */
	return outcome == OUTCOME_AGAIN || (outcome == OUTCOME_FULL && terrain->stats.jobs == 0) ||
	       (terrain->finished && !terrain->held);
}
