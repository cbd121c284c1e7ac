/* A job from its start to its end: what it holds and is charged for, meshing, and publishing. */
#include "client/terrain_jobs.h"

#include "base/clock.h"
#include "base/log.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

constexpr int MOST_ATTEMPTS = 3;

/* A column that jobs hold. It is charged once, however many they are. */
struct lease {
	const struct column *column;
	uint32_t users;
	size_t bytes;
};

bool terrain_charge(struct terrain *terrain, size_t bytes, size_t limit)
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

void terrain_warn_oversized(struct terrain *terrain, struct section_pos pos)
{
	log_write(
		atomic_exchange(&terrain->warned, true) ? LOG_LEVEL_DEBUG : LOG_LEVEL_WARN,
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
	struct mesh_input input = {job->pack,  &around, terrain->options.merge,
				   task->plan, nullptr, worker};
	const struct visibility *visibility[AROUND_SECTIONS];
	for (int i = 0; HOOKS_BUILT && job->decisions && i < AROUND_SECTIONS; i++) {
		const struct decision *decision = job->decisions[task - job->tasks][i];
		visibility[i] = decision ? &decision->visibility : nullptr;
		input.visibility = visibility[i] ? visibility : input.visibility;
	}
	size_t bytes;
	int error = mesher_run(*mesher, &input, &bytes);
	if (error == -E2BIG && input.plan) {
		terrain_warn_oversized(terrain, around.pos);
		input.plan = nullptr;
		error = mesher_run(*mesher, &input, &bytes);
	}
	if (error || bytes == 0) {
		return error;
	}
	if (!terrain_charge(terrain, bytes, TERRAIN_FLIGHT_BYTES)) {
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
	if (!terrain_charge(terrain, bytes, INPUT_BYTES)) {
		return nullptr;
	}
	lease = spares_take(&terrain->spare_leases);
	if (!lease || map_put(&terrain->leases, (uintptr_t)column, lease) < 0) {
		terrain->flight_bytes -= bytes;
		if (lease) {
			spares_give(&terrain->spare_leases, lease);
		}
		return nullptr;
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
		spares_give(&terrain->spare_leases, lease);
	}
}

static void release_inputs(struct terrain_job *job)
{
	struct terrain *terrain = job->terrain;
	for (struct task *task = job->tasks; job->hooks && task < job->tasks + job->task_count;
	     task++) {
		for (int i = 0; job->decisions && i < AROUND_SECTIONS; i++) {
			decision_release(terrain, job->decisions[task - job->tasks][i]);
		}
		if (task->plan) {
			terrain->flight_bytes -= task->plan->bytes;
			job->hooks->release(job->hooks, task->plan);
		}
	}
	for (int i = 0; i < AROUND_COLUMNS; i++) {
		end_lease(terrain, job->leases[i]);
	}
	free(job->decisions);
	pack_release(job->pack);
}

static void free_job(struct terrain_job *job)
{
	size_t bytes = sizeof(*job);
	for (uint32_t i = 0; i < job->task_count; i++) {
		bytes += job->tasks[i].mesh ? job->tasks[i].mesh->bytes : 0;
		mesh_destroy(job->tasks[i].mesh);
	}
	job->terrain->flight_bytes -= bytes;
	job->terrain->stats.jobs--;
	spares_give(&job->terrain->spare_jobs, job);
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
	job->next = nullptr;
	*job->terrain->finished_end = job;
	job->terrain->finished_end = &job->next;
}

struct terrain_column *terrain_job_column(const struct terrain_job *job)
{
	const struct terrain *terrain = job->terrain;
	struct terrain_column *column = terrain_column_at(terrain, job->pos.x, job->pos.z);
	bool current = column && column->lifetime == job->lifetime &&
		       memcmp(job->epochs, terrain->epochs, sizeof(job->epochs)) == 0;
	return current ? column : nullptr;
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
		terrain_show(terrain, column, task->y, nullptr);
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
			publish_task(terrain, terrain_job_column(job), &job->tasks[i]);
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
		if (!terrain_job_column(job) && pool_cancel(terrain->options.pool, &job->job)) {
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

struct terrain_job *terrain_job_create(struct terrain *terrain, const struct terrain_column *column)
{
	if (!terrain_charge(terrain, sizeof(struct terrain_job), INPUT_BYTES)) {
		return nullptr;
	}
	struct terrain_job *job = spares_take(&terrain->spare_jobs);
	if (!job) {
		terrain->flight_bytes -= sizeof(*job);
		return nullptr;
	}
	uint32_t blocks = column->ring * 16;
	job->job = (struct job){.run = run_job, .done = job_done, .priority = blocks * blocks};
	job->terrain = terrain;
	job->pos = column->pos;
	job->lifetime = column->lifetime;
	memcpy(job->epochs, terrain->epochs, sizeof(job->epochs));
	job->pack = pack_retain(terrain->options.pack);
	job->hooks = terrain->hooks;
	terrain->stats.jobs++;
	bool ready = !terrain_decides(terrain) ||
		     (job->decisions = malloc(JOB_SECTIONS * sizeof(*job->decisions)));
	terrain_borrow_columns(terrain->options.world, column->pos, job->columns);
	for (int i = 0; ready && i < AROUND_COLUMNS; i++) {
		ready = !job->columns[i] ||
			(job->leases[i] = lease_column(terrain, job->columns[i]));
	}
	if (!ready) {
		release_inputs(job);
		free_job(job);
		return nullptr;
	}
	return job;
}

void terrain_job_submit(struct terrain_job *job)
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

void terrain_jobs_init(struct terrain *terrain)
{
	terrain->finished_end = &terrain->finished;
	terrain->spare_jobs.item_bytes = sizeof(struct terrain_job);
	terrain->spare_leases.item_bytes = sizeof(struct lease);
}

void terrain_jobs_finish(struct terrain *terrain)
{
	terrain_drain(terrain);
	for (size_t i = 0; i < ARRAY_LEN(terrain->meshers); i++) {
		mesher_destroy(terrain->meshers[i]);
	}
	map_finish(&terrain->leases);
	spares_finish(&terrain->spare_jobs);
	spares_finish(&terrain->spare_leases);
}
