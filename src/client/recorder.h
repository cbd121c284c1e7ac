/* Writes frames in order, as numbered PNGs or as Y4M, while later ones are drawn. Owner only. */
#pragma once

#include "base/pool.h"
#include "client/presenter.h"

struct recorder;

struct recorder_options {
	struct loop *loop;
	struct pool *pool;
	const char *folder; /* borrowed; nullptr writes Y4M to `fd` */
	int fd;
	uint32_t fps;
};

/* Makes the folder. Logs a failure. */
int recorder_create(struct recorder **out, const struct recorder_options *options);
/* Drops what is not yet written, while the gpu exists. */
void recorder_destroy(struct recorder *recorder);

/* It holds each frame's packet until the frame is written. */
struct frame_sink *recorder_sink(struct recorder *recorder);
/* Frames that were taken and are not yet written; or the error, logged, that stopped it. */
int recorder_pending(const struct recorder *recorder);
