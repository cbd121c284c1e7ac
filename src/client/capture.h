/*
 * A deferred consumer of one frame: it is read back while later frames are drawn, and then used
 * on a worker, all under a lease of its packet. The functions here are for the owner thread.
 */
#pragma once

#include "base/pool.h"
#include "render/packet.h"
#include "render/target.h"

enum capture_state {
	CAPTURE_IDLE,
	CAPTURE_READING,
	CAPTURE_WORKING,
	CAPTURE_DONE
};

/* The caller owns it and fills in the first four fields; the rest starts as zero. */
struct capture {
	struct loop *loop;
	struct pool *pool;
	int (*consume)(struct capture *capture); /* on a worker */
	void (*done)(struct capture *capture);   /* on the owner, with `error` set */

	enum capture_state state;
	struct image frame;            /* as scanned out; lent by the readback */
	struct target_request request; /* that it was drawn under */
	int error;

	const struct frame_packet *packet;
	struct readback *readback;
	struct loop_timer poll;
	struct job job;
};

/* From a frame_sink, when idle. Nothing is logged. */
int capture_start(struct capture *capture, struct target *target,
		  const struct frame_packet *packet);
/* When done: drops the lease, and is idle again. */
void capture_release(struct capture *capture);
/* In any state, while the gpu exists. `done` may still be called. It can then be used again. */
void capture_finish(struct capture *capture);
