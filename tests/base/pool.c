#include "tests/support/test.h"

#include "base/clock.h"
#include "base/pool.h"

#include <sched.h>
#include <semaphore.h>

constexpr int JOB_COUNT = 200;

struct noted_job {
	struct job job;
	sem_t *gate;
	uint32_t *clock;
	uint32_t ran_at;
	cpu_set_t cpus;
	bool done;
};

static void note(struct job *job, [[maybe_unused]] uint32_t worker)
{
	struct noted_job *noted = CONTAINER_OF(job, struct noted_job, job);
	if (noted->gate) {
		sem_wait(noted->gate);
	}
	noted->ran_at = ++*noted->clock;
	sched_getaffinity(0, sizeof(noted->cpus), &noted->cpus);
}

static void mark_done(struct job *job)
{
	CONTAINER_OF(job, struct noted_job, job)->done = true;
}

static void jobs_run_lowest_priority_first_unless_cancelled(void **)
{
	struct loop *loop = loop_create(true);
	struct pool *pool = pool_create(loop, 1, false);
	static struct noted_job jobs[JOB_COUNT];
	sem_t gate;
	sem_init(&gate, 0, 0);
	uint32_t clock = 0;
	uint64_t seed = 1;
	for (size_t i = 0; i < JOB_COUNT; i++) {
		jobs[i] = (struct noted_job){
			{note, mark_done, .priority = i ? 1 + test_random(&seed, 1000) : 0},
			i ? nullptr : &gate,
			.clock = &clock};
		assert_int_equal(pool_submit(pool, &jobs[i].job), 0);
	}
	for (size_t i = 1; i < JOB_COUNT; i += 3) {
		assert_true(pool_cancel(pool, &jobs[i].job));
	}
	sem_post(&gate);
	while (pool_pending(pool)) {
		loop_dispatch(loop, NEVER_NS);
	}
	for (size_t i = 0; i < JOB_COUNT; i++) {
		assert_int_equal(jobs[i].done, i % 3 != 1);
		assert_false(pool_cancel(pool, &jobs[i].job));
		for (size_t k = 0; k < JOB_COUNT; k++) {
			if (jobs[k].done && jobs[i].job.priority < jobs[k].job.priority) {
				assert_true(jobs[i].ran_at < jobs[k].ran_at);
			}
		}
	}
	pool_destroy(pool);
	loop_destroy(loop);
}

static void workers_stay_in_the_allowed_set(void **)
{
	cpu_set_t all;
	sched_getaffinity(0, sizeof(all), &all);
	struct loop *loop = loop_create(true);
	struct pool *pool = pool_create(loop, 0, true);
	assert_int_equal(pool_size(pool), CLAMP(CPU_COUNT(&all), 2, POOL_MAX_WORKERS) - 1);
	pool_destroy(pool);

	for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (!CPU_ISSET(cpu, &all)) {
			continue;
		}
		cpu_set_t one;
		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		sched_setaffinity(0, sizeof(one), &one);
		pool = pool_create(loop, 0, true);
		assert_int_equal(pool_size(pool), 1);
		uint32_t clock = 0;
		struct noted_job job = {{note, mark_done, .priority = 0}, .clock = &clock};
		pool_submit(pool, &job.job);
		pool_wait(pool);
		assert_true(job.done && CPU_EQUAL(&job.cpus, &one));
		pool_destroy(pool);
	}
	sched_setaffinity(0, sizeof(all), &all);
	loop_destroy(loop);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(jobs_run_lowest_priority_first_unless_cancelled),
		cmocka_unit_test(workers_stay_in_the_allowed_set),
	};
	return test_main(tests);
}
