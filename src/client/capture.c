#include "client/capture.h"

#include "base/clock.h"
#include "base/util.h"

#include <errno.h>

/* Not every driver has a fence that can be polled as a descriptor. */
constexpr int64_t POLL_NS = NS_PER_MS / 4;

static void consume(struct job *job, [[maybe_unused]] uint32_t worker)
{
	struct capture *capture = CONTAINER_OF(job, struct capture, job);
	capture->error = capture->consume(capture);
}

static void consumed(struct job *job)
{
	struct capture *capture = CONTAINER_OF(job, struct capture, job);
	capture->state = CAPTURE_DONE;
	capture->done(capture);
}

static void poll_readback(void *user)
{
	struct capture *capture = user;
	if (!readback_ready(capture->readback)) {
		loop_timer_set(capture->loop, &capture->poll, clock_now_ns() + POLL_NS);
		return;
	}
	capture->state = CAPTURE_WORKING;
	capture->job = (struct job){.run = consume, .done = consumed};
	int error = readback_pixels(capture->readback, &capture->frame);
	error = error ? error : pool_submit(capture->pool, &capture->job);
	if (error) {
		capture->error = error;
		consumed(&capture->job);
	}
}

int capture_start(struct capture *capture, struct target *target, const struct frame_packet *packet)
{
	capture->readback = capture->readback ? capture->readback : readback_create();
	int error = capture->readback ? readback_start(capture->readback, target) : -ENOMEM;
	if (error) {
		return error;
	}
	capture->state = CAPTURE_READING;
	capture->request = target_descriptor(target)->request;
	capture->packet = packet ? packet_lease(packet) : nullptr;
	capture->poll = (struct loop_timer){.fire = poll_readback, .user = capture};
	loop_timer_set(capture->loop, &capture->poll, clock_now_ns() + POLL_NS);
	return 0;
}

void capture_release(struct capture *capture)
{
	packet_release(capture->packet);
	capture->packet = nullptr;
	capture->state = CAPTURE_IDLE;
}

void capture_finish(struct capture *capture)
{
	loop_timer_cancel(capture->loop, &capture->poll);
	while (capture->state == CAPTURE_WORKING) {
		pool_wait(capture->pool);
	}
	capture_release(capture);
	readback_destroy(capture->readback);
	capture->readback = nullptr;
}
