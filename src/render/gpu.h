/* One EGL display and GLES context, current on the owner thread. No GL type is in this header. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct gpu;

/* Found once for each device generation. */
struct gpu_caps {
	const char *renderer;
	uint32_t generation; /* different for every gpu that the process makes */
	uint32_t max_extent;
	bool software;
	bool gains_by_occlusion;
	bool slow_rasteriser; /* compute draws small quads several times as fast as it does */
	bool stencil;      /* it passed the check through drawing, depth copy and depth sampling */
	bool float_color;  /* RGBA16F can be drawn to and blended */
	bool native_fence; /* gpu_fence_fd() works */
};

/* On a GBM device, or with nullptr without a display, preferring real hardware. Logs a failure. */
int gpu_create(struct gpu **out, void *gbm_device);
/* Everything made on it has been destroyed. */
void gpu_destroy(struct gpu *gpu);
const struct gpu_caps *gpu_caps(const struct gpu *gpu);

/* A gpu that was made on another thread is released there, then adopted by the owner. */
void gpu_release_thread(struct gpu *gpu);
int gpu_adopt_thread(struct gpu *gpu);

/* The modifiers that it can draw to for a DRM format. Returns how many were written. */
size_t gpu_modifiers(const struct gpu *gpu, uint32_t fourcc, uint64_t *modifiers, size_t limit);
/* A sync file, the caller's to close, that signals when all work so far is done; or -1. */
int gpu_fence_fd(struct gpu *gpu);
/* Waits until all work so far is done. */
void gpu_finish(struct gpu *gpu);
/* The driver has reset the context: everything on it must be made again. */
bool gpu_lost(struct gpu *gpu);
