#include "client/offscreen.h"

#include "base/clock.h"
#include "base/log.h"
#include "client/task.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct offscreen {
	struct presenter presenter;
	const struct presenter_host *host;
	struct loop *loop;
	struct frame_sink *sink;
	struct target_request request;
	struct screen screen;
	struct gpu *gpu;

	/* A driver can take a third of a second to start, in which the world loads. */
	struct task starting;
	struct gpu *started;
	int start_error;

	struct loop_timer vblank;
	uint64_t sequence; /* of the frame that waits for it */
	bool off;
};

static struct offscreen *offscreen_of(const struct presenter *presenter)
{
	return CONTAINER_OF(presenter, struct offscreen, presenter);
}

static int recreate(struct offscreen *offscreen)
{
	struct target *target = offscreen->screen.target;
	return target ? target_recreate(target, &offscreen->request, &offscreen->host->hook) : 0;
}

static void create_gpu(struct task *task)
{
	struct offscreen *offscreen = CONTAINER_OF(task, struct offscreen, starting);
	offscreen->start_error = gpu_create(&offscreen->started, nullptr);
	if (!offscreen->start_error) {
		gpu_release_thread(offscreen->started);
	}
}

static int add_gpu(struct offscreen *offscreen)
{
	offscreen->gpu = offscreen->started;
	int error = gpu_adopt_thread(offscreen->gpu);
	error = error ? error : offscreen->host->gpu_added(offscreen->host->user, offscreen->gpu);
	if (error) {
		return error;
	}
	offscreen->screen.target = target_create(offscreen->gpu, nullptr);
	if (!offscreen->screen.target) {
		log_error("out of memory");
		return -ENOMEM;
	}
	error = recreate(offscreen);
	const struct target_request *request = &offscreen->request;
	uint32_t limit = gpu_caps(offscreen->gpu)->max_extent;
	if (!error && MAX(request->width, request->height) > limit) {
		log_error("%ux%u is more than this GPU can draw; use a --size of at most %ux%u",
			  request->width, request->height, limit, limit);
		return -E2BIG;
	}
	return error;
}

static void gpu_created(struct task *task)
{
	struct offscreen *offscreen = CONTAINER_OF(task, struct offscreen, starting);
	int error = offscreen->start_error ? offscreen->start_error : add_gpu(offscreen);
	if (error) {
		offscreen->host->failed(offscreen->host->user, error);
	}
}

static void remove_gpu(struct offscreen *offscreen)
{
	if (task_finish(&offscreen->starting) && !offscreen->start_error) {
		gpu_adopt_thread(offscreen->started);
		gpu_destroy(offscreen->started);
	}
	loop_timer_cancel(offscreen->loop, &offscreen->vblank);
	if (offscreen->gpu) {
		offscreen->host->gpu_removed(offscreen->host->user);
		target_destroy(offscreen->screen.target);
		gpu_destroy(offscreen->gpu);
	}
	offscreen->screen.target = nullptr;
	offscreen->gpu = nullptr;
}

static int start(struct presenter *presenter, const struct presenter_host *host)
{
	struct offscreen *offscreen = offscreen_of(presenter);
	offscreen->host = host;
	int error = task_start(&offscreen->starting, offscreen->loop);
	if (error) {
		log_error("cannot start the GPU: %s", strerror(-error));
	}
	return error;
}

static struct screen *acquire(struct presenter *presenter)
{
	struct offscreen *offscreen = offscreen_of(presenter);
	struct screen *screen = &offscreen->screen;
	if (!screen->target || !target_descriptor(screen->target) || offscreen->vblank.armed ||
	    offscreen->off) {
		return nullptr;
	}
	return screen;
}

static void vblank(void *user)
{
	struct offscreen *offscreen = user;
	offscreen->host->shown(offscreen->host->user, &offscreen->screen, offscreen->sequence,
			       offscreen->vblank.deadline_ns);
}

static int present(struct presenter *presenter, struct screen *screen, uint64_t sequence,
		   const struct frame_packet *packet)
{
	struct offscreen *offscreen = offscreen_of(presenter);
	struct frame_sink *sink = offscreen->sink;
	int error = sink ? sink->take(sink, screen->target, packet) : 0;
	if (screen->refresh_ns) {
		/* As on a display, a frame appears at the first vblank after it is finished. */
		gpu_finish(offscreen->gpu);
		offscreen->sequence = sequence;
		int64_t next_ns = (clock_now_ns() / screen->refresh_ns + 1) * screen->refresh_ns;
		loop_timer_set(offscreen->loop, &offscreen->vblank, next_ns);
		screen->due_ns = next_ns + screen->refresh_ns;
	}
	return error;
}

static int reconfigure(struct presenter *presenter, enum target_color color,
		       uint32_t reload_generation)
{
	struct offscreen *offscreen = offscreen_of(presenter);
	offscreen->request.color = color;
	offscreen->request.reload_generation = reload_generation;
	return recreate(offscreen);
}

static void recover(struct presenter *presenter)
{
	struct offscreen *offscreen = offscreen_of(presenter);
	remove_gpu(offscreen);
	int error = start(presenter, offscreen->host);
	if (error) {
		offscreen->host->failed(offscreen->host->user, error);
	}
}

static void set_power(struct presenter *presenter, bool on)
{
	offscreen_of(presenter)->off = !on;
}

static void destroy(struct presenter *presenter)
{
	remove_gpu(offscreen_of(presenter));
	free(offscreen_of(presenter));
}

struct presenter *offscreen_create(struct loop *loop, struct extent size, enum target_color color,
				   int64_t refresh_ns)
{
	static const struct presenter_ops ops = {
		.start = start,
		.acquire = acquire,
		.present = present,
		.reconfigure = reconfigure,
		.recover = recover,
		.set_power = set_power,
		.destroy = destroy,
	};
	struct offscreen *offscreen = malloc(sizeof(*offscreen));
	if (!offscreen) {
		return nullptr;
	}
	*offscreen = (struct offscreen){
		.presenter.ops = &ops,
		.loop = loop,
		.request = {.width = size.width, .height = size.height, .color = color},
		.screen.refresh_ns = refresh_ns,
		.starting = {.run = create_gpu, .done = gpu_created},
		.vblank = {.fire = vblank, .user = offscreen},
	};
	return &offscreen->presenter;
}

void offscreen_set_sink(struct presenter *presenter, struct frame_sink *sink)
{
	offscreen_of(presenter)->sink = sink;
}

int offscreen_resize(struct presenter *presenter, struct extent size)
{
	struct offscreen *offscreen = offscreen_of(presenter);
	offscreen->request.width = size.width;
	offscreen->request.height = size.height;
	return recreate(offscreen);
}

struct target *offscreen_target(const struct presenter *presenter)
{
	return offscreen_of(presenter)->screen.target;
}
