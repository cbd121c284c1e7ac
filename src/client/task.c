#include "client/task.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

static void *run_thread(void *user)
{
	struct task *task = user;
	pthread_setname_np(pthread_self(), "vox-task");
	task->run(task);
	eventfd_write(task->fd, 1);
	return nullptr;
}

static void thread_ended(void *user)
{
	struct task *task = user;
	eventfd_t count;
	if (eventfd_read(task->fd, &count) == 0) {
		pthread_join(task->thread, nullptr);
		task->running = false;
		task->done(task);
	}
}

int task_start(struct task *task, struct loop *loop)
{
	if (!task->watch) {
		task->loop = loop;
		task->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
		if (task->fd < 0) {
			return -errno;
		}
		task->watch = loop_watch(loop, task->fd, POLLIN, thread_ended, task);
		if (!task->watch) {
			close(task->fd);
			return -ENOMEM;
		}
	}
	int error = -pthread_create(&task->thread, nullptr, run_thread, task);
	task->running = !error;
	return error;
}

bool task_finish(struct task *task)
{
	bool was_running = task->running;
	if (was_running) {
		pthread_join(task->thread, nullptr);
	}
	if (task->watch) {
		loop_unwatch(task->loop, task->watch);
		close(task->fd);
	}
	task->watch = nullptr;
	task->running = false;
	return was_running;
}
