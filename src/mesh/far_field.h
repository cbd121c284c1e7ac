/*
 * One patch of far terrain, reduced from its columns. At level n a cell is 2^n blocks wide and one
 * block high, so slopes and water keep their true height. Scratch memory for one thread at a time.
 */
#pragma once

#include "mesh/far_paint.h"
#include "mesh/plan.h"

constexpr int FAR_TOP_LEVEL = 7;
constexpr int FAR_PATCH_CELLS = 32; /* along each side */

/* A square of the world, in units of its own size. */
struct far_patch {
	int32_t x, z;
	uint32_t level; /* 1 to FAR_TOP_LEVEL */
};

/* Chunk columns along a side of a patch. */
static inline int32_t far_patch_columns(uint32_t level)
{
	return (FAR_PATCH_CELLS << level) / 16;
}

/* How many of those are read. Once a cell is wider than a column, one column stands for it. */
static inline int32_t far_patch_samples(uint32_t level)
{
	return level > 4 ? FAR_PATCH_CELLS : far_patch_columns(level);
}

/* One cell. Light is in sixteenths of a level. */
struct far_cell {
	uint32_t side; /* RGB of its blocks, or of its water */
	uint32_t top;  /* RGB of the `top_count` faces in it that look up */
	uint16_t top_count;
	uint8_t top_sky, top_block;
	uint8_t sky, block; /* in the part that is not solid */
	uint8_t kind : 2;   /* enum far_kind */
	uint8_t masked
		: FACE_COUNT; /* a bit for each face that is neither drawn nor hides another */
	bool sealed;          /* no finer level has a gap here that could be seen */
};

/* The cells above one another. Those from `bottom` up to `low` repeat the lowest that is stored. */
struct far_stack {
	size_t first; /* the highest, in the field's cells */
	uint32_t stride;
	int32_t bottom, low, high; /* in blocks; all equal where there is no column */
	uint8_t sky_above;
};

/* Looks that mods give in place of the pack's. */
struct far_restyling {
	state_id state;
	struct far_look look;
};

struct far_style {
	struct pack *pack;
	bool has_sky;
	uint64_t revision; /* differs whenever the pack or the restylings do */
	const struct far_restyling *restylings;
	size_t restyling_count;
};

struct far_field {
	struct far_style style;
	struct far_patch patch;
	/* By z and x, with a ring of the neighbouring patches' cells. */
	struct far_stack stacks[FAR_PATCH_CELLS + 2][FAR_PATCH_CELLS + 2];
	struct far_cell *cells;
	size_t cell_count, cell_capacity;
	struct far_paint *paints; /* by state */
};

/* A zeroed field is ready for this. */
int far_field_begin(struct far_field *field, const struct far_style *style, struct far_patch patch);
/*
 * Reduces a lit column. `x` and `z` count samples from the patch's corner, -1 being the ring.
 * `visibility` is nullptr, or has an entry, which may be nullptr, for each section.
 */
int far_field_add(struct far_field *field, int32_t x, int32_t z, const struct column *column,
		  const struct visibility *const *visibility);
void far_field_finish(struct far_field *field);

static inline struct far_cell far_cell_at(const struct far_field *field,
					  const struct far_stack *stack, int32_t y)
{
	if (y >= stack->high || y < stack->bottom) {
		return (struct far_cell){.sky = stack->sky_above};
	}
	int32_t depth = stack->high - 1 - (y < stack->low ? stack->low : y);
	return field->cells[stack->first + (size_t)depth * stack->stride];
}
