/*
 * The owner thread's event loop: one io_uring, or poll and pread where that is denied. Callbacks
 * run only inside loop_dispatch(), and may add or remove anything. Owner thread only.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct loop;
struct loop_watch;

typedef void loop_callback(void *user);

/* The caller owns a timer and fills in the first two fields; the rest starts as zero. */
struct loop_timer {
	loop_callback *fire;
	void *user;
	int64_t deadline_ns;
	struct loop_timer *next;
	bool armed;
};

/* The caller owns a read, and keeps it, its buffer and its file until `done` has been called. */
struct loop_read {
	int fd;
	uint64_t offset;
	void *buffer;
	size_t size;
	/* `result` is the bytes read, short only at the end of the file, or a negative errno. */
	void (*done)(struct loop_read *read, int64_t result);
	size_t filled;
	uint32_t stalls; /* EAGAINs in a row */
	struct loop_read *next;
};

/* Falls back to poll, with one notice, when io_uring is wanted and cannot be had. */
struct loop *loop_create(bool want_io_uring);
/* Every watch has been removed, and every read is done. */
void loop_destroy(struct loop *loop);

/* Calls `ready` while `fd` has poll's `events`, an error or a hang-up. nullptr on failure. */
struct loop_watch *loop_watch(struct loop *loop, int fd, short events, loop_callback *ready,
			      void *user);
/* No callback follows, and the descriptor may be closed at once. Accepts nullptr. */
void loop_unwatch(struct loop *loop, struct loop_watch *watch);

/* Fires once at a time of clock_now_ns(). Setting an armed timer moves it. */
void loop_timer_set(struct loop *loop, struct loop_timer *timer, int64_t deadline_ns);
void loop_timer_cancel(struct loop *loop, struct loop_timer *timer);

/* Queues a read. Those queued between two dispatches go to the kernel as one batch, in order. */
void loop_read(struct loop *loop, struct loop_read *read);

/* Waits until something is ready or `deadline_ns` (0: no wait; NEVER_NS), and runs callbacks. */
int loop_dispatch(struct loop *loop, int64_t deadline_ns);
