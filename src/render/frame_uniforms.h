/* The Frame block of shaders/frame.glsl. Matrices are column-major. */
#pragma once

#include "cull/view.h"
#include "render/atmosphere.h"
#include "render/target.h"

struct frame_uniforms {
	float view_projection[4][4], screen_projection[4][4], clip_to_ray[4][4];
	float fog_color[4], fog_ranges[4];
	float face_shade[8];
	float viewport[4];
	float depth_planes[4];
	int32_t eye_block[4];
	float eye_fraction[4];
};

/* `atmosphere` is nullptr for the screen alone. */
void frame_uniforms_fill(struct frame_uniforms *uniforms, const struct target_descriptor *target,
			 const struct view *view, const struct atmosphere *atmosphere);
