#include "mesh/mesh.h"

#include <stdlib.h>

void mesh_destroy(struct mesh *mesh)
{
	free(mesh);
}

const struct quad_shape *mesh_quad_shape(const struct mesh *mesh, const struct pack *pack,
					 struct quad quad)
{
	uint32_t index = quad.place >> 29 << 16 | (quad.look & 0xffff);
	return index < SHAPE_LIMIT ? pack_shape(pack, index) : &mesh->shapes[index - SHAPE_LIMIT];
}

struct quad_paint mesh_quad_paint(const struct mesh *mesh, struct quad quad)
{
	uint64_t index = mesh->shades[quad.look >> 16].light >> 48;
	return index == PAINT_NONE ? (struct quad_paint){.tint = UINT32_MAX}
				   : mesh->shades[index].paint;
}

void mesh_quad_corners(const struct mesh *mesh, const struct pack *pack, struct quad quad,
		       float corners[4][3])
{
	const struct quad_shape *shape = mesh_quad_shape(mesh, pack, quad);
	struct quad_paint paint = mesh_quad_paint(mesh, quad);
	float x = (float)(quad.place & 15) + (float)paint.offset[0] / 256;
	float y = (float)(quad.place >> 8 & 15) + (float)paint.offset[1] / 256;
	float z = (float)(quad.place >> 4 & 15) + (float)paint.offset[2] / 256;
	float more[3] = {};
	more[shape->light_face >= FACE_WEST ? 2 : 0] = (float)(quad.place >> 12 & 15);
	more[shape->light_face <= FACE_UP ? 2 : 1] = (float)(quad.place >> 16 & 15);
	for (int c = 0; c < 4; c++) {
		corners[c][0] = x + shape->corner[c].x * (1 + more[0]);
		corners[c][1] = y + shape->corner[c].y * (1 + more[1]);
		corners[c][2] = z + shape->corner[c].z * (1 + more[2]);
	}
}
