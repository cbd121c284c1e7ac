/*
 * Keeps one card's connected outputs lit, whatever comes and goes: the seat, the card, monitors
 * and their modes. Owner thread only.
 */
#pragma once

#include "base/loop.h"
#include "kms/input.h"

constexpr int KMS_MAX_OUTPUTS = 8;
constexpr int KMS_MAX_MODIFIERS = 128;

struct kms;
struct kms_ops;

/* What the user of an output sees of it. */
struct kms_output {
	char name[32];
	uint32_t index; /* below KMS_MAX_OUTPUTS, and no other output has it at the same time */
	uint32_t width, height;
	uint32_t quarter_turns; /* clockwise, from the upright picture to the scanout */
	bool hdr;               /* it is to be given 10-bit BT.2020 PQ */
	int64_t refresh_ns;
};

/* The strings may be nullptr, and are borrowed. */
struct kms_options {
	const char *device;  /* a card's node, a link to it, or its name in /dev/dri */
	const char *outputs; /* connector names, with commas between */
	const char *mode;    /* WxH or WxH@HZ */
	int quarter_turns;   /* negative to follow the panel */
	bool hdr;
	bool switch_vt; /* on Ctrl+Alt+Fn */
};

/* Called from loop_dispatch(), and the two removals from kms_destroy() as well. */
struct kms_listener {
	void *user;
	/* After an error, which is logged and fatal, `card_removed` still follows. */
	int (*card_added)(void *user, void *gbm_device);
	/* Its outputs have been removed. */
	void (*card_removed)(void *user);
	/*
	 * An output is new or has changed, and needs a new surface. After -ECANCELED it stays dark;
	 * after any other error it is offered again without HDR, then in smaller modes.
	 */
	int (*output_configure)(void *user, struct kms_output *output);
	/* Also after a failed configure. Its surfaces must be destroyed before this returns. */
	void (*output_removed)(void *user, struct kms_output *output);
	/* The frame last presented has been on the screen since `time_ns`. */
	void (*shown)(void *user, struct kms_output *output, int64_t time_ns);
	/* nullptr leaves the input devices alone. */
	input_listener *input;
	/* It cannot go on, and has logged why. */
	void (*failed)(void *user, int error);
};

/* `options` and `listener` are copied. The search for a card starts in the next dispatch. */
int kms_create(struct kms **kms, struct loop *loop, const struct kms_ops *ops,
	       const struct kms_options *options, const struct kms_listener *listener);
void kms_destroy(struct kms *kms);

/* These take effect in the next dispatch. */
void kms_set_power(struct kms *kms, bool on);
void kms_set_hdr(struct kms *kms, bool hdr);
/* Closes the card and starts again, as after its loss. */
void kms_reset(struct kms *kms);

/* An output that wants a frame now, or nullptr. They take turns. */
struct kms_output *kms_acquire(struct kms *kms);
/* When a frame presented now should appear. */
int64_t kms_due_ns(const struct kms_output *handle);
/*
 * Shows the surface's front buffer once `fence_fd`, which it closes, has signalled; -1 leaves that
 * to the driver. A frame that the kernel refuses is dropped, and another is asked for later.
 */
void kms_present(struct kms_output *handle, void *gbm_surface, int fence_fd);

/*
 * A gbm_surface in a layout that passed a test commit: the best one for `attempt` 0, the next for
 * 1, and nullptr when there are no more. `modifiers` are those that the GPU can draw to.
 */
void *kms_surface_create(struct kms_output *handle, uint32_t fourcc, const uint64_t *modifiers,
			 size_t modifier_count, uint32_t attempt);
/* Its last frame stays on the screen until another replaces it. */
void kms_surface_destroy(struct kms_output *handle, void *gbm_surface);
