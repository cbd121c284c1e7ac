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
	const char *defines; /* "#define CUTOUT\n", or NULL */
	bool compute;
};

/*
 * Binds the program for the target being drawn to, building it the first time. `source` is static,
 * since its address is the key. False, with one message, if it does not build: draw nothing.
 */
bool gpu_use_program(struct gpu *gpu, const struct program_source *source);
