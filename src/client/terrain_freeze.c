/* Fills jobs with the dirty sections of the nearest columns, asking the hooks if there are any. */
#include "client/terrain_jobs.h"

#include <string.h>

/* Enough to keep a worker busy while the owner draws a slow frame. */
constexpr int JOBS_PER_WORKER = 128;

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
		const struct section *section = blocks ? column_section(blocks, at) : nullptr;
		struct terrain_column *column = terrain_column_at(terrain, job->pos.x + i % 3 - 1,
								  job->pos.z + i / 3 % 3 - 1);
		/* Hiding a neighbour's air changes nothing here. */
		bool matters = column && section && (!section->all_air || i == AROUND_CENTRE);
		if (matters && !terrain_decide(terrain, column, at, slice)) {
			return false;
		}
		decisions[i] = matters ? terrain_section_at(column, at)->decision : nullptr;
	}
	return true;
}

static enum outcome lease_plan(struct terrain_job *job, struct task *task,
			       struct terrain_slice *slice)
{
	struct terrain *terrain = job->terrain;
	/* The size of a plan is not known until it has been made. */
	if (terrain->flight_bytes > INPUT_BYTES - MESH_BYTES_LIMIT) {
		return OUTCOME_FULL;
	}
	struct neighbourhood around;
	neighbourhood_init(&around, job->columns, task->y);
	if (!terrain_slice_allows(slice) ||
	    job->hooks->lease(job->hooks, &around, &task->plan) < 0) {
		task->plan = nullptr;
		return OUTCOME_AGAIN;
	}
	if (!task->plan || (task->plan->bytes <= MESH_BYTES_LIMIT &&
			    terrain_charge(terrain, task->plan->bytes, INPUT_BYTES))) {
		return OUTCOME_DONE;
	}
	bool too_large = task->plan->bytes > MESH_BYTES_LIMIT;
	if (too_large) {
		terrain_warn_oversized(terrain, around.pos);
	}
	job->hooks->release(job->hooks, task->plan);
	task->plan = nullptr;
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
		terrain_show(job->terrain, column, y, nullptr);
	} else if (job->decisions) {
		memset(job->decisions[job->task_count - 1], 0, sizeof(*job->decisions));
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
	struct decision **decisions = decides ? job->decisions[job->task_count] : nullptr;
	if (decides && !decide_around(job, y, decisions, slice)) {
		return OUTCOME_AGAIN;
	}
	struct task *task = add_task(job, column, y);
	for (int i = 0; decides && i < AROUND_SECTIONS; i++) {
		decision_retain(decisions[i]);
	}
	uint64_t changes = terrain->changes;
	enum outcome outcome =
		job->hooks->lease && !hidden ? lease_plan(job, task, slice) : OUTCOME_DONE;
	if (outcome != OUTCOME_DONE) {
		job->task_count--;
		for (int i = 0; decides && i < AROUND_SECTIONS; i++) {
			decision_release(terrain, decisions[i]);
		}
		if ((column = terrain_job_column(job))) {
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
	     outcome == OUTCOME_DONE && i-- > 0 && job->task_count < JOB_SECTIONS;) {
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

static enum outcome freeze_column(struct terrain *terrain, struct terrain_column *column,
				  struct terrain_slice *slice)
{
	struct column_pos pos = column->pos;
	struct terrain_job *job = terrain_job_create(terrain, column);
	if (!job) {
		return OUTCOME_FULL;
	}
	enum outcome outcome = fill_job(job, column, slice);
	terrain_job_submit(job);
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
	for (struct terrain_column *column; outcome == OUTCOME_DONE &&
					    terrain->running_count < most &&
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
