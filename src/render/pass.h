/*
 * What the passes in this folder share. A pass begins in this state and puts it back: depth test
 * on (GL_LEQUAL) and written, back faces culled, blending and stencil off, viewport and scissor on
 * the view. It binds its own program and vertex array, and uses texture units from UNIT_PASS up.
 */
#pragma once

#include "render/gpu.h"

#include <GLES3/gl31.h>

enum texture_unit {
	UNIT_LIGHTMAP,
	UNIT_SPRITES,
	UNIT_SCENE_DEPTH,
	UNIT_PASS
};

/*
 * Embedded GLSL, without a #version line. shaders/frame.glsl comes before each stage, with VERTEX,
 * FRAGMENT or COMPUTE defined, so one file holds the whole program.
 */
struct program_source {
	const char *file;
	const char *defines; /* "#define CUTOUT\n", or nullptr */
	bool compute;
	const char *libraries[2]; /* files that several programs share, or nullptr */
};

/*
 * Binds the program for the target being drawn to, building it the first time. `source` is static,
 * since its address is the key. False, with one message, if it does not build: draw nothing.
 */
bool gpu_use_program(struct gpu *gpu, const struct program_source *source);

/* Builds it ahead: one that is seldom used only for a display, where it would cost a flip later. */
enum program_use {
	USED_ALWAYS,
	USED_SOMETIMES
};
void gpu_prepare_program(struct gpu *gpu, const struct program_source *source,
			 enum program_use use);

/*
 * An immutable, unfiltered 2D texture, left bound to the active unit. 0, with no message, if the
 * driver refuses it.
 */
GLuint gl_texture_create(GLenum format, uint32_t width, uint32_t height);
void gl_texture_bind(uint32_t unit, GLenum kind, GLuint texture);
/* A framebuffer of the two textures, left bound; either may be 0. 0 if it is not complete. */
GLuint gl_framebuffer_create(GLuint color, GLuint depth, bool stencil);
/* Whether GL has raised an error since this was last asked. */
bool gl_failed(void);
/* One triangle over the whole viewport, for a vertex stage that calls screen_triangle(). */
void gpu_draw_screen_triangle(struct gpu *gpu);
/* A compute pass of `count` groups, which its shader tells apart by group_index(). */
void gl_dispatch(size_t count);
