/* Pinned worker threads. The functions here are for the owner thread. */
#pragma once

#include "base/loop.h"

constexpr int POOL_MAX_WORKERS = 64;

struct pool;

/* Embedded in the caller's own struct, which lives until `done` is called. */
struct job {
	/* On a worker. `worker` is below pool_size(): index per-worker scratch with it. */
	void (*run)(struct job *job, uint32_t worker);
	/* On the owner, from loop_dispatch(). Keep it short: leave slow work to a frame's budget.
	 */
	void (*done)(struct job *job);
	/* Lowest first. Terrain uses the squared distance from the camera in blocks. */
	uint32_t priority;
	struct job *next;
	uint32_t heap_index;
};

/*
 * `workers` 0 means one for each allowed CPU, less one for the owner where there are many, or with
 * `spare_cpu` where there are two. Workers block the signals that the owner reads through a
 * signalfd.
 */
struct pool *pool_create(struct loop *loop, uint32_t workers, bool spare_cpu);
/* Every submitted job is done or cancelled. */
void pool_destroy(struct pool *pool);
uint32_t pool_size(const struct pool *pool);

int pool_submit(struct pool *pool, struct job *job);
/* Takes back a job that has not started; then neither callback is called. */
bool pool_cancel(struct pool *pool, struct job *job);
/* Jobs submitted whose `done` has not been called yet. */
size_t pool_pending(const struct pool *pool);
/* Waits for at least one pending job, and calls `done` on the finished ones. For teardown. */
void pool_wait(struct pool *pool);
