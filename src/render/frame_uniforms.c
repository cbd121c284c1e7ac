#include "render/frame_uniforms.h"

#include "base/util.h"

#include <string.h>

/*
 * Depth is 24 bits, and its precision falls with distance over the near plane. So far terrain
 * gets the last eighth of the range, and a near plane of its own. Neither has a far plane.
 */
constexpr float NEAR_SHARE = 0.875F;
constexpr float FAR_TERRAIN_NEAR = 8.0F;

/* From the upright picture's clip coordinates to the scanout's. */
static void turn(float xy[2], uint32_t quarter_turns)
{
	for (uint32_t i = 0; i < quarter_turns % 4; i++) {
		float x = xy[0];
		xy[0] = xy[1];
		xy[1] = -x;
	}
}

static void fill_viewport(float viewport[4], const struct target_descriptor *target,
			  struct rect rect)
{
	/* Twice the offset from the middle of the picture, which stays a whole number. */
	float from[2] = {(float)(2 * rect.x) - (float)target->upright_width,
			 (float)target->upright_height - (float)(2 * rect.y)};
	float to[2] = {from[0] + (float)(2 * rect.width), from[1] - (float)(2 * rect.height)};
	turn(from, target->request.quarter_turns);
	turn(to, target->request.quarter_turns);
	viewport[0] = (MIN(from[0], to[0]) + (float)target->request.width) / 2;
	viewport[1] = (MIN(from[1], to[1]) + (float)target->request.height) / 2;
	viewport[2] = fabsf(to[0] - from[0]) / 2;
	viewport[3] = fabsf(to[1] - from[1]) / 2;
}

static void fill_matrices(struct frame_uniforms *out, const struct view *view, uint32_t turns)
{
	for (int axis = 0; axis < 3; axis++) {
		float *column = out->view_projection[axis];
		column[0] = view->right[axis] / view->tan_half_width;
		column[1] = view->up[axis] / view->tan_half_height;
		column[2] = view->forward[axis] * (2 * NEAR_SHARE - 1);
		column[3] = view->forward[axis];
		turn(column, turns);

		float across[2] = {view->right[axis] * view->tan_half_width,
				   view->up[axis] * view->tan_half_height};
		turn(across, turns);
		out->clip_to_ray[0][axis] = across[0];
		out->clip_to_ray[1][axis] = across[1];
		out->clip_to_ray[3][axis] = view->forward[axis];
	}
	out->view_projection[3][2] = -2 * NEAR_SHARE * (float)VIEW_NEAR;
	out->clip_to_ray[3][3] = 1;

	float screen[4][4] = {{2 / (float)view->rect.width},
			      {0, -2 / (float)view->rect.height},
			      {0, 0, 1},
			      {-1, 1, 0, 1}};
	for (int column = 0; column < 4; column++) {
		turn(screen[column], turns);
	}
	memcpy(out->screen_projection, screen, sizeof(screen));
}

static void fill_atmosphere(struct frame_uniforms *out, const struct atmosphere *air)
{
	memcpy(out->fog_color, air->fog_color, sizeof(air->fog_color));
	memcpy(out->face_shade, air->face_shade, sizeof(air->face_shade));
	out->fog_ranges[0] = air->edge_fog_start;
	out->fog_ranges[1] = 1 / MAX(air->edge_fog_end - air->edge_fog_start, 1e-3F);
	out->fog_ranges[2] = air->haze_start;
	out->fog_ranges[3] = 1 / MAX(air->haze_end - air->haze_start, 1e-3F);
}

void frame_uniforms_fill(struct frame_uniforms *uniforms, const struct target_descriptor *target,
			 const struct view *view, const struct atmosphere *atmosphere)
{
	const struct camera *eye = &view->camera;
	struct block_pos block = camera_block(eye);
	*uniforms = (struct frame_uniforms){
		.fog_color = {0, 0, 0, 1},
		.face_shade = {1, 1, 1, 1, 1, 1, 1, 1},
		.depth_planes = {(float)VIEW_NEAR, FAR_TERRAIN_NEAR, NEAR_SHARE},
		.eye_block = {block.x, block.y, block.z},
		.eye_fraction = {(float)(eye->x - block.x), (float)(eye->y - block.y),
				 (float)(eye->z - block.z)},
	};
	fill_viewport(uniforms->viewport, target, view->rect);
	fill_matrices(uniforms, view, target->request.quarter_turns);
	if (atmosphere) {
		fill_atmosphere(uniforms, atmosphere);
	}
}
