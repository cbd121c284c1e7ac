#include "client/recorder.h"

#include "base/file.h"
#include "base/log.h"
#include "client/capture.h"
#include "client/picture.h"
#include "client/task.h"
#include "client/yuv.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

constexpr int HEADER_BYTES = 128;
constexpr int PIPE_BYTES = 1 << 20;

struct slot {
	struct capture capture;
	struct recorder *recorder;
	uint64_t number;
	void *bytes;
	size_t size;
};

struct recorder {
	struct recorder_options options;
	struct frame_sink sink;
	struct slot slots[PACKET_LIMIT];
	uint64_t taken, written;
	struct task writing; /* of the slot of frame `written` */
	int write_error;
	int error;
};

static int encode_png(struct capture *capture)
{
	struct slot *slot = CONTAINER_OF(capture, struct slot, capture);
	free(slot->bytes);
	slot->bytes = nullptr;
	return picture_encode(&capture->frame, &capture->request, &slot->bytes, &slot->size);
}

static int encode_y4m(struct capture *capture)
{
	struct slot *slot = CONTAINER_OF(capture, struct slot, capture);
	const struct image *frame = &capture->frame;
	size_t plane_bytes = yuv_bytes(frame->width, frame->height);
	slot->bytes = slot->bytes ? slot->bytes : malloc(HEADER_BYTES + plane_bytes);
	char *at = slot->bytes;
	if (!at) {
		return -ENOMEM;
	}
	if (slot->number == 0) {
		at += snprintf(at, HEADER_BYTES,
			       "YUV4MPEG2 W%u H%u F%u:1 Ip A1:1 C420jpeg XCOLORRANGE=LIMITED\n",
			       frame->width, frame->height, slot->recorder->options.fps);
	}
	at = stpcpy(at, "FRAME\n");
	yuv_convert(frame, (uint8_t *)at);
	slot->size = (size_t)(at - (char *)slot->bytes) + plane_bytes;
	return 0;
}

static struct slot *oldest(struct recorder *recorder)
{
	return &recorder->slots[recorder->written % PACKET_LIMIT];
}

static void write_oldest(struct task *task)
{
	struct recorder *recorder = CONTAINER_OF(task, struct recorder, writing);
	const struct slot *slot = oldest(recorder);
	if (recorder->options.folder) {
		char path[PATH_MAX + 32];
		snprintf(path, sizeof(path), "%s/%06llu.png", recorder->options.folder,
			 (unsigned long long)slot->number);
		recorder->write_error = output_write(path, "picture", slot->bytes, slot->size);
		return;
	}
	recorder->write_error = file_write_all(recorder->options.fd, slot->bytes, slot->size);
	if (recorder->write_error) {
		log_error("cannot write the video: %s", strerror(-recorder->write_error));
	}
}

static int fail(struct recorder *recorder, int error)
{
	if (!recorder->error) {
		log_error("cannot record the frame: %s", strerror(-error));
		recorder->error = error;
	}
	return error;
}

static void write_next(struct recorder *recorder)
{
	const struct capture *capture = &oldest(recorder)->capture;
	if (recorder->error || recorder->writing.running || capture->state != CAPTURE_DONE) {
		return;
	}
	int error = capture->error;
	error = error ? error : task_start(&recorder->writing, recorder->options.loop);
	if (error) {
		fail(recorder, error);
	}
}

static void encoded(struct capture *capture)
{
	write_next(CONTAINER_OF(capture, struct slot, capture)->recorder);
}

static void written(struct task *task)
{
	struct recorder *recorder = CONTAINER_OF(task, struct recorder, writing);
	capture_release(&oldest(recorder)->capture);
	recorder->written++;
	recorder->error = recorder->error ? recorder->error : recorder->write_error;
	write_next(recorder);
}

static int take(struct frame_sink *sink, struct target *target, const struct frame_packet *packet)
{
	struct recorder *recorder = CONTAINER_OF(sink, struct recorder, sink);
	struct slot *slot = &recorder->slots[recorder->taken % PACKET_LIMIT];
	/* The frame that had this slot held a packet, so none could be drawn before it ended. */
	slot->number = recorder->taken++;
	int error = capture_start(&slot->capture, target, packet);
	return error ? fail(recorder, error) : 0;
}

int recorder_create(struct recorder **out, const struct recorder_options *options)
{
	*out = nullptr;
	if (options->folder && mkdir(options->folder, 0777) < 0 && errno != EEXIST) {
		int error = -errno;
		log_error("%s: cannot make the folder: %s", options->folder, strerror(-error));
		return error;
	}
	if (!options->folder) {
		/* Fewer wake-ups of the reader. It fails, harmlessly, on anything but a pipe. */
		fcntl(options->fd, F_SETPIPE_SZ, PIPE_BYTES);
	}
	struct recorder *recorder = *out = malloc(sizeof(*recorder));
	if (!recorder) {
		log_error("out of memory");
		return -ENOMEM;
	}
	*recorder = (struct recorder){
		.options = *options,
		.sink = {take},
		.writing = {.run = write_oldest, .done = written},
	};
	for (size_t i = 0; i < PACKET_LIMIT; i++) {
		recorder->slots[i] = (struct slot){
			.capture = {.loop = options->loop,
				    .pool = options->pool,
				    .consume = options->folder ? encode_png : encode_y4m,
				    .done = encoded},
			.recorder = recorder,
		};
	}
	return 0;
}

void recorder_destroy(struct recorder *recorder)
{
	if (!recorder) {
		return;
	}
	recorder->error = -ECANCELED;
	task_finish(&recorder->writing);
	for (size_t i = 0; i < PACKET_LIMIT; i++) {
		capture_finish(&recorder->slots[i].capture);
		free(recorder->slots[i].bytes);
	}
	free(recorder);
}

struct frame_sink *recorder_sink(struct recorder *recorder)
{
	return &recorder->sink;
}

int recorder_pending(const struct recorder *recorder)
{
	return recorder->error ? recorder->error : (int)(recorder->taken - recorder->written);
}
