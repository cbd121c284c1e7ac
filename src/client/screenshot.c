#include "client/screenshot.h"

#include "base/clock.h"
#include "client/picture.h"

#include <errno.h>
#include <stdio.h>

constexpr int64_t FRAME_WAIT_NS = 10 * NS_PER_S;

static void end(struct screenshot *screenshot, int error)
{
	screenshot_done *done = screenshot->done;
	void *png = screenshot->png;
	screenshot->done = nullptr;
	screenshot->png = nullptr;
	client_tap(screenshot->client, nullptr);
	loop_timer_cancel(screenshot->capture.loop, &screenshot->timeout);
	if (done) {
		done(screenshot->user, error, png, screenshot->size);
	}
}

static int encode(struct capture *capture)
{
	struct screenshot *screenshot = CONTAINER_OF(capture, struct screenshot, capture);
	if (screenshot->path[0]) {
		return picture_save(&capture->frame, &capture->request, screenshot->path);
	}
	return picture_encode(&capture->frame, &capture->request, &screenshot->png,
			      &screenshot->size);
}

static void encoded(struct capture *capture)
{
	capture_finish(capture);
	end(CONTAINER_OF(capture, struct screenshot, capture), capture->error);
}

static int take_frame(struct frame_sink *sink, struct target *target,
		      const struct frame_packet *packet)
{
	struct screenshot *screenshot = CONTAINER_OF(sink, struct screenshot, sink);
	loop_timer_cancel(screenshot->capture.loop, &screenshot->timeout);
	int error = capture_start(&screenshot->capture, target, packet);
	if (error) {
		end(screenshot, error);
	}
	return 0;
}

static void timed_out(void *user)
{
	end(user, -ETIMEDOUT);
}

static void name_by_time(char *path, size_t size)
{
	int64_t now_ns = clock_read_ns(CLOCK_REALTIME);
	time_t now = (time_t)(now_ns / NS_PER_S);
	struct tm local;
	size_t length = strftime(path, size, "voxkiosk-%Y%m%d-%H%M%S", localtime_r(&now, &local));
	snprintf(path + length, size - length, "-%03d.png", (int)(now_ns / NS_PER_MS % 1000));
}

int screenshot_take(struct screenshot *screenshot, struct client *client, bool to_file,
		    screenshot_done *done, void *user)
{
	if (screenshot->done) {
		return -EBUSY;
	}
	const struct client_parts *parts = client_parts(client);
	screenshot_finish(screenshot);
	*screenshot = (struct screenshot){
		.client = client,
		.done = done,
		.user = user,
		.sink = {take_frame},
		.capture = {parts->loop, parts->pool, encode, .done = encoded},
		.timeout = {.fire = timed_out, .user = screenshot},
	};
	if (to_file) {
		name_by_time(screenshot->path, sizeof(screenshot->path));
	}
	loop_timer_set(parts->loop, &screenshot->timeout, clock_now_ns() + FRAME_WAIT_NS);
	client_tap(client, &screenshot->sink);
	return 0;
}

void screenshot_finish(struct screenshot *screenshot)
{
	if (screenshot->client) {
		capture_finish(&screenshot->capture);
		end(screenshot, -ECANCELED);
	}
}
