/* What the mesher makes of a section, in the form that shaders read. Immutable once built. */
#pragma once

#include "pack/blocks.h"

#include <stddef.h>

/*
 * One quad: a shape, placed at a cell.
 *
 *   place  bits 0-11   the cell, y << 8 | z << 4 | x
 *          bits 12-19  cells merged into it, less one: four bits along s, four along t
 *          bits 20-28  ambient occlusion: two bits for each corner that count the shading blocks
 *                      beside it, then one bit that adds one to all four
 *          bits 29-31  the top three bits of the shape index
 *   look   bits 0-15   the low sixteen bits of the shape index; from SHAPE_LIMIT on it counts
 *                      into the mesh's own shapes
 *          bits 16-31  index into the mesh's shades
 *
 * The axes (s, t) follow the shape's light face: (x, z) for down and up, (x, y) for north and
 * south, (z, y) for west and east. Corner c of the cell's side is at s = c & 1, t = c >> 1. Each
 * vertex takes the bilinear blend of the four corners at its own (s, t), clamped to the cell.
 * Merging moves the vertices at s = 1 or t = 1 outwards and repeats the sprite.
 */
struct quad {
	uint32_t place, look;
};

/* Colour and position, for the quads that have either of their own. */
struct quad_paint {
	uint32_t tint;    /* RGBA, red in the lowest byte; all ones for none */
	int8_t offset[3]; /* x, y, z, in 256ths of a block */
	uint8_t unused;
};

constexpr int PAINT_NONE = 0xffff;

/*
 * Shared by the quads of a mesh that have the same. A quad points to a `light`, which may point to
 * a `paint` in the same array.
 *
 *   light  bits 0-47   twelve for each corner: six of sky light, then six of block light, in
 *                      quarters of a level
 *          bits 48-63  the index of its paint, or PAINT_NONE
 */
union quad_shade {
	uint64_t light;
	struct quad_paint paint;
};

/* The same light, in quarters of a level, at all four corners. */
static inline uint64_t shade_flat(uint32_t sky, uint32_t block)
{
	return (sky | block << 6) * UINT64_C(0x001001001001);
}

static inline uint64_t shade_painted(uint64_t corners, uint32_t paint)
{
	return corners | (uint64_t)paint << 48;
}

constexpr int CLUSTER_QUADS = 64;

/* Neighbouring quads of one layer and facing: the unit of culling. */
struct cluster {
	uint32_t first;
	uint8_t count;          /* 1 to CLUSTER_QUADS */
	uint8_t layer;          /* enum layer: solid or cutout */
	uint8_t facing;         /* enum face; FACE_NONE for quads that may face any way */
	int8_t low[3], high[3]; /* whole-block bounds of its vertices, section-local x, y, z */
};

/* Every face of the section can be seen from every other. */
constexpr uint64_t CONNECTIVITY_OPEN = (UINT64_C(1) << 36) - 1;

/* One allocation. */
struct mesh {
	/*
	 * 16-byte texels, uploaded as they are: the quads, then the shades, each two to a texel and
	 * padded to a whole one, then the mesh's own shapes (sloped fluids, mods' quads).
	 */
	const void *texels;
	uint32_t texel_count;
	const struct quad *quads;
	const union quad_shade *shades;
	const struct quad_shape *shapes;
	uint32_t quad_count, shade_count, shape_count;

	/*
	 * The clusters cover the solid and cutout quads, in order of layer and then facing. Quads
	 * of one block that lie in one plane keep the order of their model.
	 */
	const struct cluster *clusters;
	uint32_t cluster_count;
	/* The last quads are translucent; each has its centre, section-local x, y, z. */
	uint32_t translucent_count;
	const float (*centres)[3];
	bool needs_sorting; /* false when the stored order is right from every side (level water) */

	uint32_t face_count;     /* before merging */
	uint64_t connectivity;   /* bit a * 6 + b: side b can be seen from side a */
	uint16_t occluders[256]; /* bit x of row y << 4 | z: the cell blocks every line of sight */
	size_t bytes;            /* of the whole allocation, for budgets */
};

void mesh_destroy(struct mesh *mesh);

const struct quad_shape *mesh_quad_shape(const struct mesh *mesh, const struct pack *pack,
					 struct quad quad);
struct quad_paint mesh_quad_paint(const struct mesh *mesh, struct quad quad);
/* Where its vertices are, as section-local x, y, z. */
void mesh_quad_corners(const struct mesh *mesh, const struct pack *pack, struct quad quad,
		       float corners[4][3]);
