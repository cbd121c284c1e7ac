/*
 * A call that blocks, on a thread of its own, so that it holds up neither the owner nor a pinned
 * worker. The functions here are for the owner thread.
 */
#pragma once

#include "base/loop.h"

#include <pthread.h>

/* The caller owns it and fills in the first two fields; the rest starts as zero. */
struct task {
	void (*run)(struct task *task);
	void (*done)(struct task *task); /* on the owner; it may start the task again */
	struct loop *loop;
	struct loop_watch *watch;
	int fd;
	pthread_t thread;
	bool running;
};

int task_start(struct task *task, struct loop *loop);
/* Waits for it if it runs, and then does not call `done`. Returns whether it was running. */
bool task_finish(struct task *task);
