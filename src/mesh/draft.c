#include "mesh/draft.h"

#include "base/alloc.h"
#include "mesh/mesher.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <xxhash.h>

constexpr int QUAD_LIMIT = 1 << 21;
constexpr int SHADE_LIMIT = 65535;
constexpr int FIRST_SLOTS = 4096;

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "paints are built as integers");

static bool reserve(struct draft *draft, void *array, size_t *capacity, size_t count, size_t limit,
		    size_t item_bytes)
{
	int error = count > limit ? -E2BIG : alloc_reserve(array, capacity, count, item_bytes);
	draft->error = draft->error ? draft->error : error;
	return !error;
}

/* The table is at most half full. Shades that are interned again in order keep their indices. */
static bool resize_slots(struct draft *draft, size_t shades)
{
	size_t count = FIRST_SLOTS;
	while (count < 2 * shades) {
		count *= 2;
	}
	if (!reserve(draft, &draft->shades, &draft->shade_capacity,
		     shades > SHADE_LIMIT ? shades : MIN(count / 2, SHADE_LIMIT), SHADE_LIMIT,
		     sizeof(*draft->shades)) ||
	    !reserve(draft, &draft->slots, &draft->slot_capacity, count, SIZE_MAX,
		     sizeof(*draft->slots))) {
		return false;
	}
	draft->slot_mask = (uint32_t)count - 1;
	draft->shade_room = (uint32_t)MIN(count / 2, SHADE_LIMIT);
	memset(draft->slots, 0xff, count * sizeof(*draft->slots));
	uint32_t known = draft->shade_count;
	for (draft->shade_count = 0; draft->shade_count < known;) {
		draft_shade(draft, draft->shades[draft->shade_count]);
	}
	return true;
}

void draft_begin(struct draft *draft)
{
	draft->quad_count = draft->shape_count = 0;
	draft->shade_count = draft->shade_room = 0;
	draft->tilted = false;
	draft->error = 0;
}

void draft_finish(struct draft *draft)
{
	free(draft->quads);
	free(draft->shades);
	free(draft->slots);
	free(draft->shapes);
	free(draft->order);
}

bool draft_grow(struct draft *draft, size_t count)
{
	size_t shades = draft->shade_count + 2 * count; /* a light and a paint for each */
	return (shades <= draft->shade_room || resize_slots(draft, shades)) &&
	       reserve(draft, &draft->quads, &draft->quad_capacity, draft->quad_count + count,
		       QUAD_LIMIT, sizeof(*draft->quads));
}

uint32_t draft_add_shape(struct draft *draft, const struct quad_shape *shape)
{
	/* Sprite ids differ from run to run, and the mesh must not. */
	uint64_t hash = XXH3_64bits(shape, offsetof(struct quad_shape, sprite));
	uint32_t *recent = &draft->recent_shapes[hash % ARRAY_LEN(draft->recent_shapes)];
	if (*recent < draft->shape_count && memcmp((const void *)&draft->shapes[*recent],
						   (const void *)shape, sizeof(*shape)) == 0) {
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
	uint32_t needs;        /* MERGES_S or MERGES_T */
};

/*
 * Quads come in rising order along each axis, so the one that a quad continues is already there.
 * `ending` names it by its last cell. Entries of earlier runs are harmless: a match is checked.
 */
ALWAYS_INLINE void merge_along(struct draft_quad *quads, const uint16_t *chosen, uint32_t count,
			       struct axis axis, uint16_t *ending)
{
	for (uint32_t i = 0; i < count; i++) {
		struct draft_quad *quad = &quads[chosen[i]];
		uint32_t place = quad->quad.place;
		uint32_t before = MIN(ending[(place - (1U << axis.cell_shift)) & 0xfff], i);
		struct draft_quad *other = &quads[chosen[before]];
		uint32_t extent = other->quad.place >> axis.extent_shift & 15;
		uint32_t next = other->quad.place - (extent << axis.extent_shift) +
				((extent + 1) << axis.cell_shift);
		ending[place & 0xfff] = (uint16_t)i;
		if (((next ^ place) | (other->quad.look ^ quad->quad.look)) == 0 &&
		    (place >> axis.cell_shift & 15) && other->merges == quad->merges) {
			other->quad.place += 1U << axis.extent_shift;
			other->bounds |= quad->bounds;
			quad->bucket = BUCKET_MERGED;
			quad->merges = 0;
			ending[place & 0xfff] = (uint16_t)before;
		}
	}
}

VECTOR_CLONES
void draft_merge(struct draft *draft, size_t first, enum face face, uint32_t back)
{
	if (draft->quad_count - first < 2) {
		return;
	}
	const struct axis axes[] = {{face >= FACE_WEST ? 4 : 0, 12, MERGES_S},
				    {face <= FACE_UP ? 4 : 8, 16, MERGES_T}};
	struct draft_quad *quads = draft->quads + first;
	uint32_t quad_count = (uint32_t)(draft->quad_count - first);
	for (size_t a = 0; a < ARRAY_LEN(axes); a++) {
		uint16_t chosen[SECTION_CELLS + 1];
		uint32_t count = 0;
		for (uint32_t i = 0; i < quad_count; i++) {
			chosen[count] = (uint16_t)i;
			count += (quads[i].merges & (axes[a].needs | MERGES_BACK)) ==
				 (axes[a].needs | back);
		}
		merge_along(quads, chosen, count, axes[a], draft->ending);
	}
}
