/* The inside of a gpu, for the files that speak EGL or build programs. */
#pragma once

#include "render/pass.h"
#include "render/target.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>

constexpr int GPU_MAX_PROGRAMS = 64;

struct gpu_program {
	const struct program_source *source;
	bool float_scene;
	GLuint name; /* 0 if it did not build */
	bool checked;
};

struct gpu {
	EGLDisplay display;
	EGLContext context;
	EGLSurface surface; /* the current one, or EGL_NO_SURFACE */
	struct gpu_caps caps;
	GLuint no_attributes; /* a vertex array, for shaders that need only gl_VertexID */
	GLenum (*reset_status)(void);
	bool lost, on_display;

	bool float_scene; /* the target being drawn to stores linear light */
	struct gpu_program programs[GPU_MAX_PROGRAMS];
	size_t program_count;
};

int gpu_bind_surface(struct gpu *gpu, EGLSurface surface);
/* Whether stencil survives drawing, a depth copy and depth sampling. */
bool gpu_probe_stencil(struct gpu *gpu);
