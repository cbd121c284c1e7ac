/* Affine transforms as values. Each step applies to a point before those made earlier. */
#pragma once

#include <cglm/struct.h>

static inline mat4s pose_identity(void)
{
	return glms_mat4_identity();
}

static inline mat4s pose_move(mat4s pose, float x, float y, float z)
{
	return glms_translate(pose, (vec3s){{x, y, z}});
}

static inline mat4s pose_stretch(mat4s pose, float x, float y, float z)
{
	return glms_scale(pose, (vec3s){{x, y, z}});
}

static inline mat4s pose_scale(mat4s pose, float scale)
{
	return pose_stretch(pose, scale, scale, scale);
}

/* Degrees. A point turns about x, then y, then z. */
mat4s pose_turn(mat4s pose, float x, float y, float z);

/* Turns what faces south to the game's yaw. */
static inline mat4s pose_yaw(mat4s pose, float yaw)
{
	return pose_turn(pose, 0, -yaw, 0);
}

/* Reads up to `limit` numbers from a table's field, and leaves the rest as they are. */
void pose_read_numbers(const char *text, float *numbers, size_t limit);
