/* The geometry of faces and quads. Lengths are in blocks. */
#pragma once

#include "pack/blocks.h"

struct quad_bounds {
	float low[3], high[3];
	float uv_low[2], uv_high[2];
	bool aligned; /* a rectangle whose edges follow the axes */
};

static inline int face_axis(enum face face)
{
	static const int axes[] = {1, 2, 0};
	return axes[face / 2];
}

static inline bool face_is_positive(enum face face)
{
	return face & 1;
}

/* How far a point is along a direction, from 0 to 1 across the cell. */
static inline float face_along(const float point[3], enum face direction)
{
	float value = point[face_axis(direction)];
	return face_is_positive(direction) ? value : 1 - value;
}

/* Ties go to the first, as for the planes of a flower. FACE_UP for no direction at all. */
enum face face_nearest(const float direction[3]);
/* quad_classify(), and what it found on the way. False if the quad has no area. */
bool quad_measure(struct quad_shape *shape, struct model_quad *quad, struct quad_bounds *bounds);
