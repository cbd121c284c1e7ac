/* One generation of the main target, as the rest of this folder draws to it. */
#pragma once

#include "render/gpu_state.h"

/* Names are 0 where the window's surface serves, or nothing is needed. */
struct attachments {
	struct target_descriptor descriptor;
	void *native; /* the window's gbm_surface */
	EGLSurface surface;
	GLuint scene, scene_color, scene_depth; /* what passes draw to */
	GLuint shown, shown_color;              /* what a float scene is resolved into */
	GLuint copy, copy_depth;
};

/* Makes the target current, with its scene bound. nullptr if it is suspended or cannot be bound. */
const struct attachments *target_bind(struct target *target);

/* The scene's depth so far, as a texture that passes may sample while they draw. */
GLuint attachments_copy_depth(const struct attachments *attachments);
/* The same for a compute pass, which can do without a copy where the depth is a texture. */
GLuint attachments_depth(const struct attachments *attachments);
/* Tone-maps or encodes a float scene into what is shown. */
void attachments_resolve(const struct attachments *attachments, struct gpu *gpu);
/* The framebuffer of the finished picture. */
GLuint attachments_shown(const struct attachments *attachments);
