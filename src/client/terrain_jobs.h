/*
 * A job holds the dirty sections of one column, so that the owner takes nine references for all of
 * them, and a worker finds their neighbours in its cache.
 */
#pragma once

#include "client/terrain_parts.h"

constexpr int JOB_SECTIONS = 32;
/* Inputs leave room for the largest mesh, so that some job can always finish. */
constexpr size_t INPUT_BYTES = TERRAIN_FLIGHT_BYTES - MESH_BYTES_LIMIT;

/* One section of a job. */
struct task {
	int32_t y;
	uint64_t revision;
	struct plan *plan;
	struct mesh *mesh;
	int error; /* -EAGAIN: the budget had no room for the mesh */
};

struct terrain_job {
	struct job job;
	struct terrain *terrain;
	struct terrain_job *next, **link;

	/* With each task's revision, this is the token. */
	struct column_pos pos;
	uint64_t lifetime;
	uint32_t epochs[EPOCH_COUNT];

	struct pack *pack;
	struct terrain_hooks *hooks;
	struct lease *leases[AROUND_COLUMNS];
	const struct column *columns[AROUND_COLUMNS];
	uint32_t task_count;
	struct task tasks[JOB_SECTIONS];
	struct decision *(*decisions)[AROUND_SECTIONS]; /* for each task, or nullptr */
};

/* With no tasks yet. nullptr if the budget, or memory, has no room for it and its columns. */
struct terrain_job *terrain_job_create(struct terrain *terrain,
				       const struct terrain_column *column);
/* Takes over the job, which may have no tasks. */
void terrain_job_submit(struct terrain_job *job);
/* The job's column, or nullptr if the part of the token that its tasks share no longer holds. */
struct terrain_column *terrain_job_column(const struct terrain_job *job);

/* Any thread, both. The first adds to the bytes in flight unless they would pass `limit`. */
bool terrain_charge(struct terrain *terrain, size_t bytes, size_t limit);
void terrain_warn_oversized(struct terrain *terrain, struct section_pos pos);
