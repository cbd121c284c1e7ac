/* One camera on one rectangle of the picture. Positions here are relative to the eye. */
#pragma once

#include "base/pos.h"

constexpr int VIEW_LIMIT = 4;
constexpr double VIEW_NEAR = 0.1;

/* In pixels of the upright picture, from its top left. */
struct rect {
	int32_t x, y, width, height;
};

struct view {
	struct camera camera;
	struct rect rect;
	uint32_t distance;     /* radius of full detail, in chunks */
	uint32_t far_distance; /* radius of simplified terrain, or 0 */
	float right[3], up[3], forward[3];
	float tan_half_width, tan_half_height;
	float planes[4][3]; /* inward normals of the frustum's sides, which meet at the eye */
};

void view_init(struct view *view, const struct camera *camera, struct rect rect, uint32_t distance,
	       uint32_t far_distance);
/* The direction that a camera looks in. */
void camera_forward(const struct camera *camera, double forward[3]);

/* False only if the box is wholly outside the frustum. */
static inline bool view_sees_box(const struct view *view, const float low[3], const float high[3])
{
	for (int side = 0; side < 4; side++) {
		const float *normal = view->planes[side];
		float reach = 0;
#pragma GCC unroll 3
		for (int i = 0; i < 3; i++) {
			reach += normal[i] * (normal[i] > 0 ? high[i] : low[i]);
		}
		if (reach < 0) {
			return false;
		}
	}
	return true;
}
