/* One connector with its CRTC and primary plane: its buffers, and the pace of its flips. */
#pragma once

#include "kms/card.h"
#include "kms/kms.h"

/* A surface has up to four, and an old surface's last two can outlive it. */
constexpr int OUTPUT_MAX_BUFFERS = 12;

struct buffer {
	const struct card *card;
	uint32_t fb_id;    /* 0 for a free slot */
	struct gbm_bo *bo; /* nullptr once GBM has destroyed it; the kernel keeps the pixels */
	struct gbm_surface *surface; /* that `bo` belongs to */
	bool held;                   /* the display may be reading it */
};

/* The outputs of the card in use. */
struct outputs {
	struct loop *loop;
	const struct kms_listener *listener;
	struct loop_timer *rescan; /* its owner's; fired when a commit suggests a change */
	struct card *card;
	struct gbm_device *gbm;
	struct output *slots[KMS_MAX_OUTPUTS];
	uint64_t flip_serial;
	bool refuses_fences;
};

struct output {
	struct kms_output public;
	struct outputs *all;
	struct object connector; /* a copy, as connectors are read again at every probe */
	const struct object *crtc, *plane;
	drmModeModeInfo mode;
	uint64_t monitor_hash; /* of the modes and the HDR offer that it was configured from */

	bool lit;     /* the kernel's state is the one that we last committed */
	bool on_pipe; /* a commit of ours is on its CRTC, so other outputs' commits leave that be */
	struct buffer buffers[OUTPUT_MAX_BUFFERS];
	struct buffer *pending; /* committed, and not yet known to be on the screen */
	uint64_t pending_serial;
	bool pending_is_modeset; /* which blocks, and so has no event to wait for */
	uint32_t last_vblank;
	int64_t last_flip_ns;
	int64_t ready_ns; /* no frame is wanted before this */
	uint32_t failures;
	/* Ends a pending modeset or gives up a pending flip; else wakes the loop at `ready_ns`. */
	struct loop_timer timer;
};

/* Gives a connector a free CRTC and plane. -EBUSY if there is none. */
int output_create(struct output **output, struct outputs *all, const struct connector *connector);
/* Its surfaces have been destroyed. */
void output_destroy(struct output *output);
bool output_wants_frame(const struct output *output, int64_t now_ns);
/* Forgets any pending flip, and makes the next commit a whole modeset. */
void output_invalidate(struct output *output);

/* Reads flip events from the card. The argument is the struct outputs. */
void outputs_dispatch(void *user);
