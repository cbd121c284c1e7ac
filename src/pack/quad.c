#include "pack/quad.h"

#include <math.h>

constexpr float TIE = 1.001f;

enum face face_nearest(const float direction[3])
{
	enum face nearest = FACE_UP;
	float longest = 0;
	for (enum face face = 0; face < FACE_COUNT; face++) {
		float part = direction[face_axis(face)] * (face_is_positive(face) ? 1.0f : -1.0f);
		if (part > longest * TIE) {
			longest = part;
			nearest = face;
		}
	}
	return nearest;
}

/* Sets the bounds of four points, and says whether each edge between them follows one axis. */
static bool bound(float points[4][3], int axes, float *low, float *high)
{
	bool aligned = true;
	for (int c = 0; c < 4; c++) {
		int along_edge = 0;
		int along_diagonal = 0;
		for (int i = 0; i < axes; i++) {
			low[i] = c ? fminf(low[i], points[c][i]) : points[c][i];
			high[i] = c ? fmaxf(high[i], points[c][i]) : points[c][i];
			along_edge += points[c][i] != points[(c + 1) % 4][i];
			along_diagonal += points[c][i] != points[(c + 2) % 4][i];
		}
		aligned &= along_edge == 1 && along_diagonal == 2;
	}
	return aligned;
}

bool quad_measure(struct quad_shape *shape, struct model_quad *quad, struct quad_bounds *bounds)
{
	float p[4][3];
	float uv[4][3];
	for (int c = 0; c < 4; c++) {
		p[c][0] = shape->corner[c].x;
		p[c][1] = shape->corner[c].y;
		p[c][2] = shape->corner[c].z;
		uv[c][0] = shape->corner[c].u;
		uv[c][1] = shape->v[c];
	}
	float normal[3];
	for (int i = 0; i < 3; i++) {
		int j = (i + 1) % 3;
		int k = (i + 2) % 3;
		normal[i] = (p[2][j] - p[0][j]) * (p[3][k] - p[1][k]) -
			    (p[2][k] - p[0][k]) * (p[3][j] - p[1][j]);
	}
	enum face face = face_nearest(normal);
	int axis = face_axis(face);
	bool aligned = bound(p, 3, bounds->low, bounds->high);
	bool tiles = bound(uv, 2, bounds->uv_low, bounds->uv_high);
	bool flat = bounds->low[axis] == bounds->high[axis];
	bool whole = bounds->aligned = aligned && flat;
	for (int i = 0; i < 2; i++) {
		whole &= bounds->low[(axis + 1 + i) % 3] == 0 &&
			 bounds->high[(axis + 1 + i) % 3] == 1;
		tiles &= bounds->uv_low[i] == 0 && bounds->uv_high[i] == 1;
	}
	shape->light_face = quad->light_face = (uint8_t)face;
	quad->facing = (uint8_t)(flat ? face : FACE_NONE);
	if (flat && face_along(p[0], face) == 1) {
		quad->flags |= QUAD_ON_BORDER;
		quad->flags |= whole ? QUAD_FULL_FACE : 0;
		quad->flags |= whole && tiles ? QUAD_TILES : 0;
	}
	return fabsf(normal[axis]) > 1e-9f;
}

void quad_classify(struct quad_shape *shape, struct model_quad *quad)
{
	struct quad_bounds bounds;
	quad_measure(shape, quad, &bounds);
}
