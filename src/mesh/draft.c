#include "mesh/draft.h"

#include "base/alloc.h"
#include "mesh/mesher.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <xxhash.h>

#define QUAD_LIMIT (1 << 21)
#define SHADE_LIMIT 65535
#define FIRST_SLOT_BITS 11

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "paints are built as integers");

static bool reserve(struct draft *draft, void *array, size_t *capacity, size_t count, size_t limit,
		    size_t item_bytes)
{
	int error = count > limit ? -E2BIG : alloc_reserve(array, capacity, count, item_bytes);
	draft->error = draft->error ? draft->error : error;
	return !error;
}

/* The table is never more than a quarter full, so that most searches end at their first slot. */
static bool resize_slots(struct draft *draft, uint32_t bits)
{
	size_t count = (size_t)1 << bits;
	if (!reserve(draft, &draft->slots, &draft->slot_capacity, count, SIZE_MAX,
		     sizeof(*draft->slots)) ||
	    !reserve(draft, &draft->shades, &draft->shade_capacity, count / 4, SIZE_MAX,
		     sizeof(*draft->shades))) {
		return false;
	}
	draft->slot_bits = bits;
	memset(draft->slots, 0, count * sizeof(*draft->slots));
	for (size_t i = 0; i < draft->shade_count; i++) {
		size_t slot = shade_slot(draft, draft->shades[i]);
		while (draft->slots[slot]) {
			slot = (slot + 1) & (count - 1);
		}
		draft->slots[slot] = (uint16_t)(i + 1);
	}
	return true;
}

void draft_begin(struct draft *draft)
{
	draft->quad_count = draft->shade_count = draft->shape_count = 0;
	draft->merged = 0;
	draft->tilted = false;
	draft->error = 0;
	resize_slots(draft, FIRST_SLOT_BITS);
}

void draft_finish(struct draft *draft)
{
	free(draft->quads);
	free(draft->shades);
	free(draft->slots);
	free(draft->shapes);
	free(draft->sorted_bounds);
}

bool draft_grow(struct draft *draft, size_t count)
{
	return reserve(draft, &draft->quads, &draft->quad_capacity, draft->quad_count + count,
		       QUAD_LIMIT, sizeof(*draft->quads));
}

uint32_t draft_add_shade(struct draft *draft, uint32_t slot, uint64_t key)
{
	if (draft->shade_count == SHADE_LIMIT) {
		draft->error = -E2BIG;
		return 0;
	}
	if (draft->shade_count == (size_t)1 << (draft->slot_bits - 2)) {
		return resize_slots(draft, draft->slot_bits + 1) ? draft_shade(draft, key) : 0;
	}
	draft->shades[draft->shade_count++] = key;
	draft->slots[slot] = (uint16_t)draft->shade_count;
	return (uint32_t)draft->shade_count - 1;
}

uint32_t draft_add_shape(struct draft *draft, const struct quad_shape *shape)
{
	/* Sprite ids differ from run to run, and the mesh must not. */
	uint64_t hash = XXH3_64bits(shape, offsetof(struct quad_shape, sprite));
	uint32_t *recent = &draft->recent_shapes[hash % ARRAY_LEN(draft->recent_shapes)];
	if (*recent < draft->shape_count &&
	    memcmp(&draft->shapes[*recent], shape, sizeof(*shape)) == 0) {
		return SHAPE_LIMIT + *recent;
	}
	if (!reserve(draft, &draft->shapes, &draft->shape_capacity, draft->shape_count + 1,
		     (1 << 19) - SHAPE_LIMIT, sizeof(*shape))) {
		return 0;
	}
	*recent = (uint32_t)draft->shape_count;
	draft->shapes[*recent] = *shape;
	return SHAPE_LIMIT + (uint32_t)draft->shape_count++;
}

/* Models reach from -1 to 2, and the rest is room for turning and shifting them. */
static uint64_t bounds_bit(float coordinate, int axis)
{
	int bit = (int)CLAMP(coordinate, -BOUNDS_BIAS, 3) + BOUNDS_BIAS;
	return UINT64_C(1) << (axis * BOUNDS_BITS + bit);
}

uint64_t shape_bounds(const struct quad_shape *shape, float shift_xz, float sink)
{
	const float less[3] = {shift_xz, sink, shift_xz};
	const float more[3] = {shift_xz, 0, shift_xz};
	uint64_t bounds = 0;
	for (int c = 0; c < 4; c++) {
		const float at[3] = {shape->corner[c].x, shape->corner[c].y, shape->corner[c].z};
		for (int axis = 0; axis < 3; axis++) {
			bounds |= bounds_bit(floorf(at[axis] - less[axis]), axis) |
				  bounds_bit(ceilf(at[axis] + more[axis]), axis);
		}
	}
	return bounds;
}

/* One direction of merging. */
struct axis {
	uint32_t cell_shift;   /* where its coordinate is in a cell */
	uint32_t extent_shift; /* where its length is in a quad's place */
	uint8_t needs;         /* MERGES_S or MERGES_T */
};

/*
 * Quads come in rising order along each axis, so the one that a quad continues is already there.
 * `ending` names it by its last cell. Entries of earlier runs are harmless: a match is checked.
 */
static ALWAYS_INLINE void merge_along(struct draft *draft, size_t first, struct axis axis,
				      uint8_t back, uint32_t *ending)
{
	struct draft_quad *quads = draft->quads;
	size_t kept = first;
	for (size_t i = first, count = draft->quad_count; i < count; i++) {
		struct draft_quad quad = quads[i];
		if ((quad.merges & (axis.needs | MERGES_BACK)) != (axis.needs | back)) {
			quads[kept++] = quad;
			continue;
		}
		uint32_t cell = quad.quad.place & 0xfff;
		uint32_t before = ending[(cell - (1U << axis.cell_shift)) & 0xfff];
		if (before >= first && before < kept && (cell >> axis.cell_shift & 15)) {
			struct draft_quad *other = &quads[before];
			uint32_t extent = other->quad.place >> axis.extent_shift & 15;
			uint32_t next = other->quad.place - (extent << axis.extent_shift) +
					((extent + 1) << axis.cell_shift);
			if (next == quad.quad.place && other->quad.look == quad.quad.look &&
			    other->merges == quad.merges) {
				other->quad.place += 1U << axis.extent_shift;
				other->bounds |= quad.bounds;
				ending[cell] = before;
				continue;
			}
		}
		ending[cell] = (uint32_t)kept;
		quads[kept++] = quad;
	}
	draft->merged += (uint32_t)(draft->quad_count - kept);
	draft->quad_count = kept;
}

VECTOR_CLONES
void draft_merge(struct draft *draft, size_t first, enum face face, uint8_t back)
{
	struct axis s = {face >= FACE_WEST ? 4 : 0, 12, MERGES_S};
	struct axis t = {face <= FACE_UP ? 4 : 8, 16, MERGES_T};
	merge_along(draft, first, s, back, draft->ending);
	merge_along(draft, first, t, back, draft->ending);
}
