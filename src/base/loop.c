#include "base/loop.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/log.h"

#include <assert.h>
#include <errno.h>
#include <liburing.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Cached reads are copied inside the system call, so this also bounds the time of one dispatch. */
constexpr int MAX_READS_IN_FLIGHT = 128;
constexpr int RING_ENTRIES = 256;
/* A file cannot be polled, so one that keeps answering EAGAIN would have the loop spin for ever. */
constexpr uint32_t MAX_STALLS = 16;
/* Set in the user data of a completion that belongs to a watch. Zero is a cancellation's own. */
constexpr uint64_t WATCH_TAG = 1;

struct loop_watch {
	int fd;
	short events;
	/* nullptr once removed. The watch is freed when the kernel has let go of it. */
	loop_callback *ready;
	void *user;
	bool in_ring;
	struct loop_watch *next;
};

struct loop {
	struct io_uring ring;
	bool has_ring;
	struct loop_watch *watches;
	struct pollfd *polled; /* room for every watch */
	size_t watch_count, polled_capacity;
	struct loop_timer *timers; /* soonest first */
	struct loop_read *queued, **queued_tail;
	uint32_t reads_in_flight;
};

static int start_ring(struct loop *loop)
{
	struct io_uring_params params = {};
	int error = io_uring_queue_init_params(RING_ENTRIES, &loop->ring, &params);
	uint32_t needed = IORING_FEAT_EXT_ARG | IORING_FEAT_NODROP;
	if (!error && (params.features & needed) != needed) {
		io_uring_queue_exit(&loop->ring);
		return -ENOSYS;
	}
	return error;
}

struct loop *loop_create(bool want_io_uring)
{
	struct loop *loop = calloc(1, sizeof(*loop));
	if (!loop) {
		return nullptr;
	}
	loop->queued_tail = &loop->queued;
	if (want_io_uring) {
		int error = start_ring(loop);
		loop->has_ring = !error;
		if (error) {
			log_info("io_uring is not available (%s); using poll and pread",
				 strerror(-error));
		}
	}
	return loop;
}

void loop_destroy(struct loop *loop)
{
	if (!loop) {
		return;
	}
	assert(!loop->queued && !loop->reads_in_flight);
	if (loop->has_ring) {
		io_uring_queue_exit(&loop->ring);
	}
	while (loop->watches) {
		struct loop_watch *next = loop->watches->next;
		free(loop->watches);
		loop->watches = next;
	}
	free(loop->polled);
	free(loop);
}

/* nullptr only while the kernel takes nothing; the caller's request waits for the next dispatch. */
static struct io_uring_sqe *next_entry(struct loop *loop)
{
	if (!io_uring_sq_space_left(&loop->ring)) {
		io_uring_submit(&loop->ring);
	}
	return io_uring_get_sqe(&loop->ring);
}

struct loop_watch *loop_watch(struct loop *loop, int fd, short events, loop_callback *ready,
			      void *user)
{
	if (alloc_reserve(&loop->polled, &loop->polled_capacity, loop->watch_count + 1,
			  sizeof(*loop->polled)) < 0) {
		return nullptr;
	}
	struct loop_watch *watch = malloc(sizeof(*watch));
	if (watch) {
		*watch = (struct loop_watch){fd, events, ready, user, false, loop->watches};
		loop->watches = watch;
		loop->watch_count++;
	}
	return watch;
}

void loop_unwatch(struct loop *loop, struct loop_watch *watch)
{
	if (!watch) {
		return;
	}
	watch->ready = nullptr;
	struct io_uring_sqe *entry = watch->in_ring ? next_entry(loop) : nullptr;
	if (entry) {
		/* At once: a pending poll keeps the file open, and with it DRM master. */
		io_uring_prep_poll_remove(entry, (uintptr_t)watch | WATCH_TAG);
		io_uring_sqe_set_data64(entry, 0);
		io_uring_submit(&loop->ring);
	}
}

static void free_removed_watches(struct loop *loop)
{
	for (struct loop_watch **link = &loop->watches; *link;) {
		struct loop_watch *watch = *link;
		if (watch->ready || watch->in_ring) {
			link = &watch->next;
			continue;
		}
		*link = watch->next;
		loop->watch_count--;
		free(watch);
	}
}

void loop_timer_cancel(struct loop *loop, struct loop_timer *timer)
{
	if (!timer->armed) {
		return;
	}
	struct loop_timer **link = &loop->timers;
	while (*link != timer) {
		link = &(*link)->next;
	}
	*link = timer->next;
	timer->armed = false;
}

void loop_timer_set(struct loop *loop, struct loop_timer *timer, int64_t deadline_ns)
{
	loop_timer_cancel(loop, timer);
	/* Never in the past, so that a timer that sets itself again cannot hold up the loop. */
	int64_t now_ns = clock_now_ns();
	timer->deadline_ns = MAX(deadline_ns, now_ns);
	struct loop_timer **link = &loop->timers;
	while (*link && (*link)->deadline_ns <= timer->deadline_ns) {
		link = &(*link)->next;
	}
	timer->next = *link;
	timer->armed = true;
	*link = timer;
}

static void fire_timers(struct loop *loop)
{
	int64_t now_ns = clock_now_ns();
	while (loop->timers && loop->timers->deadline_ns < now_ns) {
		struct loop_timer *timer = loop->timers;
		loop_timer_cancel(loop, timer);
		timer->fire(timer->user);
	}
}

static void queue_read(struct loop *loop, struct loop_read *read)
{
	read->next = nullptr;
	*loop->queued_tail = read;
	loop->queued_tail = &read->next;
}

void loop_read(struct loop *loop, struct loop_read *read)
{
	read->filled = 0;
	read->stalls = 0;
	queue_read(loop, read);
}

static struct loop_read *take_read(struct loop *loop)
{
	struct loop_read *read = loop->queued;
	loop->queued = read->next;
	if (!loop->queued) {
		loop->queued_tail = &loop->queued;
	}
	return read;
}

/* A short read is not yet the end of the file: only a read of nothing is. */
static void advance_read(struct loop *loop, struct loop_read *read, int64_t result)
{
	read->filled += (size_t)MAX(result, 0);
	read->stalls = result == -EAGAIN ? read->stalls + 1 : 0;
	bool passing = result == -EINTR || (result == -EAGAIN && read->stalls < MAX_STALLS);
	if (passing || (result > 0 && read->filled < read->size)) {
		queue_read(loop, read);
	} else {
		read->done(read, result < 0 ? result : (int64_t)read->filled);
	}
}

static void fill_ring(struct loop *loop)
{
	struct io_uring_sqe *entry;
	for (struct loop_watch *watch = loop->watches; watch; watch = watch->next) {
		if (watch->ready && !watch->in_ring && (entry = next_entry(loop))) {
			io_uring_prep_poll_add(entry, watch->fd, (uint16_t)watch->events);
			io_uring_sqe_set_data64(entry, (uintptr_t)watch | WATCH_TAG);
			watch->in_ring = true;
		}
	}
	while (loop->queued && loop->reads_in_flight < MAX_READS_IN_FLIGHT &&
	       (entry = next_entry(loop))) {
		struct loop_read *read = take_read(loop);
		io_uring_prep_read(entry, read->fd, (char *)read->buffer + read->filled,
				   (uint32_t)MIN(read->size - read->filled, (size_t)INT32_MAX),
				   read->offset + read->filled);
		io_uring_sqe_set_data(entry, read);
		loop->reads_in_flight++;
	}
}

static int dispatch_ring(struct loop *loop, int64_t wait_ns)
{
	fill_ring(loop);
	struct __kernel_timespec timeout = {wait_ns / NS_PER_S, wait_ns % NS_PER_S};
	struct io_uring_cqe *completion;
	int status = wait_ns ? io_uring_submit_and_wait_timeout(&loop->ring, &completion, 1,
								&timeout, nullptr)
			     : io_uring_submit(&loop->ring);
	/* EBUSY and EAGAIN ask us to take completions first; the entries stay queued. */
	if (status < 0 && status != -ETIME && status != -EINTR && status != -EBUSY &&
	    status != -EAGAIN) {
		return status;
	}
	while (io_uring_peek_cqe(&loop->ring, &completion) == 0) {
		uint64_t data = completion->user_data;
		int32_t result = completion->res;
		io_uring_cqe_seen(&loop->ring, completion);
		if (data & WATCH_TAG) {
			struct loop_watch *watch =
				(struct loop_watch *)(uintptr_t)(data - WATCH_TAG);
			watch->in_ring = false;
			if (watch->ready && result != -ECANCELED) {
				watch->ready(watch->user);
			}
		} else if (data) {
			loop->reads_in_flight--;
			advance_read(loop, (struct loop_read *)(uintptr_t)data, result);
		}
	}
	return 0;
}

static int dispatch_poll(struct loop *loop, int64_t wait_ns)
{
	for (int i = 0; loop->queued && i < MAX_READS_IN_FLIGHT; i++) {
		struct loop_read *read = take_read(loop);
		ssize_t got =
			pread(read->fd, (char *)read->buffer + read->filled,
			      read->size - read->filled, (off_t)(read->offset + read->filled));
		advance_read(loop, read, got < 0 ? -errno : got);
		wait_ns = 0;
	}
	/* Callbacks add watches only in front of this one, and free none. */
	struct loop_watch *first = loop->watches;
	nfds_t count = 0;
	for (struct loop_watch *watch = first; watch; watch = watch->next) {
		loop->polled[count++] =
			(struct pollfd){watch->ready ? watch->fd : -1, watch->events, 0};
	}
	struct timespec timeout = {(time_t)(wait_ns / NS_PER_S), (long)(wait_ns % NS_PER_S)};
	if (ppoll(loop->polled, count, &timeout, nullptr) < 0) {
		return errno == EINTR ? 0 : -errno;
	}
	count = 0;
	for (struct loop_watch *watch = first; watch; watch = watch->next) {
		if (loop->polled[count++].revents && watch->ready) {
			watch->ready(watch->user);
		}
	}
	return 0;
}

int loop_dispatch(struct loop *loop, int64_t deadline_ns)
{
	if (loop->timers) {
		deadline_ns = MIN(deadline_ns, loop->timers->deadline_ns);
	}
	int64_t wait_ns = deadline_ns - clock_now_ns();
	wait_ns = CLAMP(wait_ns, 0, 3600 * NS_PER_S);
	int error = loop->has_ring ? dispatch_ring(loop, wait_ns) : dispatch_poll(loop, wait_ns);
	fire_timers(loop);
	free_removed_watches(loop);
	return error;
}
