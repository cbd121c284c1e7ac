/* A mesh in the making: quads in the order that they were found, with shades and shapes. */
#pragma once

#include "base/util.h"
#include "mesh/mesh.h"

#include <string.h>

/*
 * Whole-block bounds as sets of bits, so that their union is an OR and a move is a shift:
 * coordinate c of axis a is bit a * BOUNDS_BITS + c + BOUNDS_BIAS.
 */
constexpr int BOUNDS_BITS = 21;
constexpr int BOUNDS_BIAS = 2;
constexpr uint64_t BOUNDS_AXIS = (UINT64_C(1) << BOUNDS_BITS) - 1;

/*
 * Quads are sorted into buckets: by layer, facing, darkness and then eighth of the section. After
 * those come the translucent quads, and last the backs of level water, from the top down.
 */
constexpr int BUCKET_GROUPS = 2 * (FACE_COUNT + 1) * 2;
constexpr int BUCKET_TRANSLUCENT = BUCKET_GROUPS * 8;
constexpr int BUCKET_MERGED =
	BUCKET_TRANSLUCENT + 1 + 16; /* those that have become part of another */
constexpr int BUCKET_COUNT = BUCKET_MERGED + 1;

#define TINT_NONE UINT32_MAX

enum {
	MERGES_S = 1 << 0, /* its light is constant along s */
	MERGES_T = 1 << 1,
	MERGES_BACK = 1 << 2 /* the back of a fluid's top, which shares its cell with the front */
};

struct draft_quad {
	struct quad quad;
	uint64_t bounds;
	uint16_t bucket, merges; /* not bytes, whose stores could alias anything */
};

struct draft {
	struct draft_quad *quads;
	size_t quad_count, quad_capacity;

	bool tilted; /* some translucent quad is not the level top of a fluid */
	int error;   /* sticky */

	uint64_t *shades; /* the bytes of union quad_shade */
	uint32_t shade_count;
	uint32_t shade_room; /* so many can be interned before the table must grow */
	size_t shade_capacity;
	uint16_t *slots; /* a hash table of shade indices; all ones where it is free */
	size_t slot_capacity;
	uint32_t slot_mask;

	struct quad_shape *shapes;
	size_t shape_count, shape_capacity;
	/* By hash. Stale entries are harmless, as a match is checked. */
	uint32_t recent_shapes[256];

	uint16_t ending[4096]; /* for merging: by cell, the quad that ends there */

	uint32_t bucket_sizes[BUCKET_COUNT];
	uint32_t cluster_count;
	uint32_t *order; /* of the quads, sorted */
	size_t order_capacity;
};

/* A zeroed draft can be begun, and so can a used one. */
void draft_begin(struct draft *draft);
void draft_finish(struct draft *draft);

/* Makes room for `count` more quads. False after an error. */
bool draft_grow(struct draft *draft, size_t count);
/* The index of a shape that is the mesh's own, or 0 after an error. */
uint32_t draft_add_shape(struct draft *draft, const struct quad_shape *shape);

/* The bounds of a shape in the cell at the origin, if it may also be shifted this far. */
uint64_t shape_bounds(const struct quad_shape *shape, float shift_xz, float sink);

/*
 * Joins the quads from `first` on that allow it and have this MERGES_BACK bit. Those all lie on
 * `face`, no two in one cell, and there are at most 65536 from `first` on.
 */
void draft_merge(struct draft *draft, size_t first, enum face face, uint32_t back);

/* The size of the mesh that draft_take() will make. */
size_t draft_measure(struct draft *draft);
/* After draft_measure(). The mesh is open and occludes nothing. nullptr when out of memory. */
struct mesh *draft_take(struct draft *draft, const struct pack *pack);

static inline bool draft_reserve(struct draft *draft, size_t count)
{
	return (draft->quad_count + count <= draft->quad_capacity &&
		draft->shade_count + 2 * count <= draft->shade_room) ||
	       draft_grow(draft, count);
}

/* Whether a shade is new cannot be predicted, so only a collision takes a branch. */
ALWAYS_INLINE uint32_t draft_shade(struct draft *draft, uint64_t key)
{
	uint32_t count = draft->shade_count;
	uint32_t slot = (uint32_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 47);
	uint32_t index;
	draft->shades[count] = key;
	do {
		slot = (slot + 1) & draft->slot_mask;
		index = MIN(draft->slots[slot], count);
	} while (__builtin_expect(draft->shades[index] != key, 0));
	draft->slots[slot] = (uint16_t)index;
	draft->shade_count = count + (index == count);
	return index;
}

static inline uint64_t bounds_moved(uint64_t bounds, uint32_t cell)
{
	return (bounds & BOUNDS_AXIS) << (cell & 15) |
	       (bounds & BOUNDS_AXIS << BOUNDS_BITS) << (cell >> 8) |
	       (bounds & BOUNDS_AXIS << 2 * BOUNDS_BITS) << (cell >> 4 & 15);
}

/* One side of the cell at the origin; the whole of it for FACE_NONE. */
static inline uint64_t bounds_of_side(enum face face)
{
	uint64_t bounds = 0;
#pragma GCC unroll 3
	for (int axis = 0; axis < 3; axis++) {
		int8_t step = face_step(face)[axis];
		uint64_t ends = step == 0 ? 3 : step < 0 ? 1 : 2;
		bounds |= ends << (axis * BOUNDS_BITS + BOUNDS_BIAS);
	}
	return bounds;
}

/* What is known of a quad when it is added. */
struct face_draft {
	uint32_t cell, shape;
	uint32_t layer, facing;
	uint32_t occlusion; /* the nine bits of struct quad */
	uint64_t light;     /* of the four corners, as in union quad_shade */
	uint64_t paint;     /* the bytes of a struct quad_paint */
	uint64_t bounds;    /* in the cell at the origin */
	uint32_t merges;
};

/* There is room for it. */
ALWAYS_INLINE struct draft_quad *draft_add(struct draft *draft, struct face_draft face)
{
	uint32_t cell = face.cell;
	uint32_t dark = (face.light & shade_flat(63, 0)) == 0;
	uint32_t eighth = (cell & 0x888) * 0x124 >> 11 & 7; /* the top bits of y, z and x */
	uint32_t group = (face.layer * (FACE_COUNT + 1) + face.facing) * 2 + dark;
	uint32_t paint = face.paint == TINT_NONE ? PAINT_NONE : draft_shade(draft, face.paint);
	uint32_t shade = draft_shade(draft, shade_painted(face.light, paint));
	struct draft_quad *added = &draft->quads[draft->quad_count++];
	added->quad.place = cell | face.occlusion << 20 | face.shape >> 16 << 29;
	added->quad.look = (face.shape & 0xffff) | shade << 16;
	added->bounds = bounds_moved(face.bounds, cell);
	added->bucket = (uint16_t)MIN(group * 8 + eighth, (uint32_t)BUCKET_TRANSLUCENT);
	added->merges = (uint16_t)face.merges;
	return added;
}
