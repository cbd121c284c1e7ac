/*
 * Where frames go: a display or memory. A presenter owns the gpu and the main targets, and says
 * when a frame is wanted; the client draws it. Owner thread only.
 */
#pragma once

#include "render/packet.h"
#include "render/target.h"

/* One output, or the one offscreen picture. The presenter embeds it in its own struct. */
struct screen {
	struct target *target;
	int64_t refresh_ns; /* between two vblanks; 0 where nothing paces it */
	int64_t due_ns;     /* when the frame that is wanted now should appear, or 0 */
};

/* Takes a finished frame from its target. It may lease `packet`, which may be nullptr. */
struct frame_sink {
	int (*take)(struct frame_sink *sink, struct target *target,
		    const struct frame_packet *packet);
};

struct input_event;

/* How a presenter calls the client: from start(), destroy(), recover() or loop_dispatch(). */
struct presenter_host {
	void *user;
	/* There is a gpu to draw on. After an error, which is logged, `gpu_removed` still follows.
	 */
	int (*gpu_added)(void *user, struct gpu *gpu);
	/* The client drops all that it made on the gpu, which is destroyed after this returns. */
	void (*gpu_removed)(void *user);
	/* The frame presented as `sequence` is on the screen, since `time_ns` by the kernel. */
	void (*shown)(void *user, const struct screen *screen, uint64_t sequence, int64_t time_ns);
	/* Touch and pointer positions are already in the upright picture. */
	void (*input)(void *user, const struct input_event *event);
	/* It cannot go on, and has logged why. */
	void (*failed)(void *user, int error);
	/* For every target_recreate(). */
	struct target_hook hook;
};

struct presenter;

struct presenter_ops {
	/* `host` outlives the presenter. Success does not mean that there is a gpu or a screen yet.
	 */
	int (*start)(struct presenter *presenter, const struct presenter_host *host);
	/* A screen whose target is not suspended and can take a frame now, or nullptr. */
	struct screen *(*acquire)(struct presenter *presenter);
	/*
	 * Takes the frame that was just drawn on the acquired screen. `packet` is its last view's,
	 * to be leased by a deferred consumer; it is nullptr for a frame without a world.
	 */
	int (*present)(struct presenter *presenter, struct screen *screen, uint64_t sequence,
		       const struct frame_packet *packet);
	/* Sends every target through its boundary again, with this colour and reload generation. */
	int (*reconfigure)(struct presenter *presenter, enum target_color color,
			   uint32_t reload_generation);
	/* The gpu is lost: removes it, and adds a new one as soon as there is one. */
	void (*recover)(struct presenter *presenter);
	/* Switches the screens off or on. May be nullptr. */
	void (*set_power)(struct presenter *presenter, bool on);
	/* Also before start(), and after it failed. */
	void (*destroy)(struct presenter *presenter);
};

struct presenter {
	const struct presenter_ops *ops;
};
