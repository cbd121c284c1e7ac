/*
 * The main target: one colour attachment and depth, made only through target_recreate().
 * Owner thread only.
 */
#pragma once

#include "base/image.h"
#include "render/gpu.h"

enum target_color {
	TARGET_SDR,
	TARGET_FLOAT, /* drawn in RGBA16F, tone-mapped to 8 bits */
	TARGET_HDR,   /* drawn in RGBA16F, encoded as 10-bit BT.2020 PQ */
};

/* What a candidate is decided from. */
struct target_request {
	uint32_t width, height; /* as scanned out */
	uint32_t quarter_turns; /* clockwise, from the upright picture to the scanout */
	enum target_color color;
	uint32_t reload_generation;
};

struct target_descriptor {
	struct target_request request;
	uint32_t generation; /* never the same twice in a process */
	uint32_t upright_width, upright_height;
	uint32_t color_attachments, samples, mips, layers;
	uint32_t depth_bits, stencil_bits;
	uint32_t fourcc; /* of what is presented */
};

/* How a display lends its native window. */
struct target_window {
	void *user;
	/*
	 * A gbm_surface, or nullptr. `attempt` counts from 0: the boundary asks again with the next
	 * while EGL refuses the surface and this returns one.
	 */
	void *(*create)(void *user, uint32_t width, uint32_t height, uint32_t fourcc,
			uint32_t attempt);
	void (*destroy)(void *user, void *surface);
};

/* The listeners of configure_main_render_target. */
struct target_hook {
	void *user;
	/* Sets `stencil`, which starts false. An error refuses the candidate, and has been logged.
	 */
	int (*configure)(void *user, const struct target_request *candidate, bool *stencil);
};

struct target;

/* Starts suspended. Offscreen when `window` is nullptr; it is copied. */
struct target *target_create(struct gpu *gpu, const struct target_window *window);
void target_destroy(struct target *target);

/*
 * The one boundary: fire, validate, allocate, publish. `hook` may be nullptr. On an error, which is
 * logged, the old generation stays. A zero or over-limit size suspends the target and returns 0.
 */
int target_recreate(struct target *target, const struct target_request *request,
		    const struct target_hook *hook);
/* nullptr while suspended. */
const struct target_descriptor *target_descriptor(const struct target *target);
/* The window's surface of the current generation, or nullptr. */
void *target_surface(const struct target *target);

/* Hands the finished frame to the window, whose front buffer can then be locked. */
int target_swap(struct target *target);

/* A copy of a finished frame on its way to the CPU, while later frames are drawn. */
struct readback;

struct readback *readback_create(void);
/* On the owner thread, while the gpu that it was last started on still exists. */
void readback_destroy(struct readback *readback);
/* Call it after renderer_end() and before target_swap(). It does not wait. */
int readback_start(struct readback *readback, struct target *target);
bool readback_ready(struct readback *readback);
/*
 * Waits, and lends the pixels, as scanned out, until the next start. Any thread may read them.
 * Under TARGET_HDR each is one 32-bit word of 10-bit channels, red lowest.
 */
int readback_pixels(struct readback *readback, struct image *borrowed);
