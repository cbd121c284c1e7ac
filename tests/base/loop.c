#include "tests/support/test.h"

#include "base/clock.h"
#include "base/loop.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

constexpr int READ_COUNT = 700;

struct counted_read {
	struct loop_read read;
	int64_t result;
	int *left;
	uint8_t bytes[8];
};

static int open_loop(void **state)
{
	*state = loop_create(*state != nullptr);
	return *state ? 0 : -1;
}

static int close_loop(void **state)
{
	loop_destroy(*state);
	return 0;
}

static void read_done(struct loop_read *read, int64_t result)
{
	struct counted_read *counted = CONTAINER_OF(read, struct counted_read, read);
	counted->result = result;
	--*counted->left;
}

static void reads_finish_past_the_ring_size(void **state)
{
	static struct counted_read reads[READ_COUNT];
	uint8_t contents[READ_COUNT];
	for (size_t i = 0; i < READ_COUNT; i++) {
		contents[i] = (uint8_t)(i * 7);
	}
	int fd = open(test_write(test_format("%s/f", test_folder()), contents, READ_COUNT),
		      O_RDONLY);
	int left = READ_COUNT;
	for (size_t i = 0; i < READ_COUNT; i++) {
		reads[i] = (struct counted_read){.left = &left};
		reads[i].read = (struct loop_read){i ? fd : -1, i, reads[i].bytes,
						   sizeof(reads[i].bytes), .done = read_done};
		loop_read(*state, &reads[i].read);
	}
	while (left) {
		assert_int_equal(loop_dispatch(*state, NEVER_NS), 0);
	}
	assert_int_equal(reads[0].result, -EBADF);
	for (size_t i = 1; i < READ_COUNT; i++) {
		assert_int_equal(reads[i].result, MIN((size_t)8, READ_COUNT - i));
		assert_memory_equal(reads[i].bytes, contents + i, (size_t)reads[i].result);
	}
	close(fd);
}

struct rivals {
	struct loop *loop;
	struct loop_watch *watches[2];
	int calls;
};

static void remove_both(void *user)
{
	struct rivals *rivals = user;
	rivals->calls++;
	loop_unwatch(rivals->loop, rivals->watches[0]);
	loop_unwatch(rivals->loop, rivals->watches[1]);
}

static void a_removed_watch_is_not_called(void **state)
{
	int ends[2];
	assert_int_equal(pipe(ends), 0);
	struct rivals rivals = {.loop = *state};
	for (int i = 0; i < 2; i++) {
		rivals.watches[i] = loop_watch(*state, ends[0], POLLIN, remove_both, &rivals);
	}
	loop_dispatch(*state, 0);
	assert_int_equal(rivals.calls, 0);
	assert_int_equal(write(ends[1], "x", 1), 1);
	loop_dispatch(*state, NEVER_NS);
	loop_dispatch(*state, 0);
	assert_int_equal(rivals.calls, 1);
	close(ends[0]);
	close(ends[1]);
}

static void take_number(void *user)
{
	static int next;
	*(int *)user = ++next;
}

static void timers_fire_in_order(void **state)
{
	int order[3] = {};
	struct loop_timer timers[3];
	int64_t start_ns = clock_now_ns() + NS_PER_S;
	for (int i = 0; i < 3; i++) {
		timers[i] = (struct loop_timer){.fire = take_number, .user = &order[i]};
		loop_timer_set(*state, &timers[i], start_ns);
	}
	loop_timer_cancel(*state, &timers[1]);
	loop_timer_set(*state, &timers[2], 0);
	loop_timer_set(*state, &timers[0], clock_now_ns() + NS_PER_MS);
	while (!order[0]) {
		loop_dispatch(*state, NEVER_NS);
	}
	assert_int_equal(order[1], 0);
	assert_int_equal(order[2] + 1, order[0]);
}

/* A filter binds only the thread that sets it, as a container's would the whole process. */
static void *create_while_denied(void *error)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_io_uring_setup, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | *(uint32_t *)error),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){ARRAY_LEN(rules), rules});
	return loop_create(true);
}

static void denied_io_uring_falls_back_with_one_notice(void **state)
{
	uint32_t errors[] = {EPERM, ENOSYS};
	for (size_t i = 0; i < ARRAY_LEN(errors); i++) {
		test_log_clear();
		pthread_t thread;
		pthread_create(&thread, nullptr, create_while_denied, &errors[i]);
		pthread_join(thread, state);
		reads_finish_past_the_ring_size(state);
		assert_int_equal(test_log_count("io_uring"), 1);
		loop_destroy(*state);
	}
}

#define ON_RING(test) {#test "_on_ring", test, open_loop, close_loop, &ring}
#define ON_POLL(test) {#test "_on_poll", test, open_loop, close_loop, nullptr}

int main(void)
{
	bool ring = true;
	const struct CMUnitTest tests[] = {
		ON_RING(reads_finish_past_the_ring_size),
		ON_POLL(reads_finish_past_the_ring_size),
		ON_RING(a_removed_watch_is_not_called),
		ON_POLL(a_removed_watch_is_not_called),
		ON_RING(timers_fire_in_order),
		ON_POLL(timers_fire_in_order),
		cmocka_unit_test(denied_io_uring_falls_back_with_one_notice),
	};
	return test_main(tests);
}
