#include "base/pool.h"

#include "base/alloc.h"
#include "base/log.h"

#include <assert.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

constexpr uint32_t NOT_QUEUED = UINT32_MAX;
/* More workers than this keep the owner busy, and it is what they all wait for. */
constexpr int BUSY_OWNER_WORKERS = 8;

struct worker {
	struct pool *pool;
	pthread_t thread;
	size_t cpu;
};

struct pool {
	struct loop *loop;
	struct loop_watch *watch;
	int finished_fd;
	size_t pending;
	uint32_t size;
	struct worker workers[POOL_MAX_WORKERS];

	/* Newest first. The worker that finds it empty signals `finished_fd`. */
	_Atomic(struct job *) finished;

	pthread_mutex_t lock; /* guards what follows */
	pthread_cond_t has_work;
	struct job **heap;
	size_t queued, heap_capacity;
	bool stopping;
};

static void heap_set(struct pool *pool, size_t index, struct job *job)
{
	pool->heap[index] = job;
	job->heap_index = (uint32_t)index;
}

/* Puts `job` in the gap at `index`, or wherever above or below it that it belongs. */
static void heap_settle(struct pool *pool, size_t index, struct job *job)
{
	for (; index && pool->heap[(index - 1) / 2]->priority > job->priority;
	     index = (index - 1) / 2) {
		heap_set(pool, index, pool->heap[(index - 1) / 2]);
	}
	for (size_t child; (child = index * 2 + 1) < pool->queued; index = child) {
		child += child + 1 < pool->queued &&
			 pool->heap[child + 1]->priority < pool->heap[child]->priority;
		if (pool->heap[child]->priority >= job->priority) {
			break;
		}
		heap_set(pool, index, pool->heap[child]);
	}
	heap_set(pool, index, job);
}

static void heap_remove(struct pool *pool, struct job *job)
{
	struct job *last = pool->heap[--pool->queued];
	if (last != job) {
		heap_settle(pool, job->heap_index, last);
	}
	job->heap_index = NOT_QUEUED;
}

/* nullptr when the pool is stopping. */
static struct job *take_job(struct pool *pool)
{
	pthread_mutex_lock(&pool->lock);
	while (!pool->queued && !pool->stopping) {
		pthread_cond_wait(&pool->has_work, &pool->lock);
	}
	struct job *job = pool->queued ? pool->heap[0] : nullptr;
	if (job) {
		heap_remove(pool, job);
	}
	pthread_mutex_unlock(&pool->lock);
	return job;
}

static void *work(void *user)
{
	struct worker *worker = user;
	struct pool *pool = worker->pool;

	/* All three are hints. A batch thread does not preempt the owner when it is woken. */
	cpu_set_t cpu;
	CPU_ZERO(&cpu);
	CPU_SET(worker->cpu, &cpu);
	sched_setaffinity(0, sizeof(cpu), &cpu);
	sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){});
	pthread_setname_np(pthread_self(), "vox-worker");

	for (struct job *job; (job = take_job(pool));) {
		job->run(job, (uint32_t)(worker - pool->workers));
		struct job *newest = pool->finished;
		do {
			job->next = newest;
		} while (!atomic_compare_exchange_weak(&pool->finished, &newest, job));
		if (!newest) {
			eventfd_write(pool->finished_fd, 1);
		}
	}
	return nullptr;
}

static void collect(void *user)
{
	struct pool *pool = user;
	eventfd_t signals;
	eventfd_read(pool->finished_fd, &signals);
	struct job *oldest = nullptr;
	for (struct job *job = atomic_exchange(&pool->finished, nullptr), *next; job; job = next) {
		next = job->next;
		job->next = oldest;
		oldest = job;
	}
	while (oldest) {
		struct job *job = oldest;
		oldest = job->next;
		pool->pending--;
		job->done(job);
	}
}

/* The allowed CPUs, highest first, since interrupts and the owner tend to the lowest. */
static uint32_t list_cpus(size_t cpus[POOL_MAX_WORKERS])
{
	cpu_set_t allowed;
	uint32_t count = 0;
	cpus[0] = 0;
	if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) {
		for (size_t cpu = CPU_SETSIZE; cpu-- && count < POOL_MAX_WORKERS;) {
			if (CPU_ISSET(cpu, &allowed)) {
				cpus[count++] = cpu;
			}
		}
	}
	return MAX(count, 1U);
}

static int start_workers(struct pool *pool, uint32_t wanted, bool spare_cpu)
{
	size_t cpus[POOL_MAX_WORKERS];
	uint32_t usable = list_cpus(cpus);
	usable -= usable > (spare_cpu ? 1 : BUSY_OWNER_WORKERS);
	wanted = wanted ? MIN(wanted, (uint32_t)POOL_MAX_WORKERS) : usable;

	/* Not every signal: the wasm engine needs SIGSEGV and its own. */
	static const int owners[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGCHLD};
	sigset_t blocked;
	sigset_t before;
	sigemptyset(&blocked);
	for (size_t i = 0; i < ARRAY_LEN(owners); i++) {
		sigaddset(&blocked, owners[i]);
	}
	pthread_sigmask(SIG_BLOCK, &blocked, &before);
	int error = 0;
	while (pool->size < wanted && !error) {
		struct worker *worker = &pool->workers[pool->size];
		*worker = (struct worker){.pool = pool, .cpu = cpus[pool->size % usable]};
		error = -pthread_create(&worker->thread, nullptr, work, worker);
		pool->size += !error;
	}
	pthread_sigmask(SIG_SETMASK, &before, nullptr);
	return pool->size ? 0 : error;
}

struct pool *pool_create(struct loop *loop, uint32_t workers, bool spare_cpu)
{
	struct pool *pool = calloc(1, sizeof(*pool));
	if (!pool) {
		return nullptr;
	}
	pool->loop = loop;
	pthread_mutex_init(&pool->lock, nullptr);
	pthread_cond_init(&pool->has_work, nullptr);
	pool->finished_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (pool->finished_fd >= 0) {
		pool->watch = loop_watch(loop, pool->finished_fd, POLLIN, collect, pool);
	}
	int error = pool->watch ? start_workers(pool, workers, spare_cpu) : -errno;
	if (error) {
		log_error("cannot start the worker threads: %s", strerror(-error));
		pool_destroy(pool);
		return nullptr;
	}
	return pool;
}

void pool_destroy(struct pool *pool)
{
	if (!pool) {
		return;
	}
	assert(!pool->pending);
	pthread_mutex_lock(&pool->lock);
	pool->stopping = true;
	pthread_cond_broadcast(&pool->has_work);
	pthread_mutex_unlock(&pool->lock);
	for (uint32_t i = 0; i < pool->size; i++) {
		pthread_join(pool->workers[i].thread, nullptr);
	}
	loop_unwatch(pool->loop, pool->watch);
	if (pool->finished_fd >= 0) {
		close(pool->finished_fd);
	}
	pthread_cond_destroy(&pool->has_work);
	pthread_mutex_destroy(&pool->lock);
	free(pool->heap);
	free(pool);
}

uint32_t pool_size(const struct pool *pool)
{
	return pool->size;
}

int pool_submit(struct pool *pool, struct job *job)
{
	pthread_mutex_lock(&pool->lock);
	int error = alloc_reserve(&pool->heap, &pool->heap_capacity, pool->queued + 1,
				  sizeof(*pool->heap));
	if (!error) {
		pool->pending++;
		heap_settle(pool, pool->queued++, job);
	}
	pthread_mutex_unlock(&pool->lock);
	pthread_cond_signal(&pool->has_work);
	return error;
}

bool pool_cancel(struct pool *pool, struct job *job)
{
	pthread_mutex_lock(&pool->lock);
	bool queued = job->heap_index < pool->queued && pool->heap[job->heap_index] == job;
	if (queued) {
		heap_remove(pool, job);
		pool->pending--;
	}
	pthread_mutex_unlock(&pool->lock);
	return queued;
}

size_t pool_pending(const struct pool *pool)
{
	return pool->pending;
}

void pool_wait(struct pool *pool)
{
	while (pool->pending && !pool->finished) {
		eventfd_t signals;
		poll(&(struct pollfd){pool->finished_fd, POLLIN, 0}, 1, -1);
		eventfd_read(pool->finished_fd, &signals);
	}
	collect(pool);
}
