/* What stops light, shared by the lighting of whole columns and the mending after a write. */
#pragma once

#include "pack/blocks.h"

constexpr int LIGHT_MAX = 15;

static inline struct block_pos light_step(struct block_pos pos, enum face face)
{
	const int8_t *step = face_step(face);
	return (struct block_pos){pos.x + step[0], pos.y + step[1], pos.z + step[2]};
}

static inline bool light_enters(const struct block *block)
{
	return block->opacity < LIGHT_MAX;
}

/* Whether the sides that two blocks turn to each other together close the way between them. */
static inline bool light_walled_off(const struct block *from, const struct block *to,
				    enum face face)
{
	uint32_t back = face ^ 1U;
	bool from_shapes = from->flags & BLOCK_SHAPES_LIGHT;
	bool to_shapes = to->flags & BLOCK_SHAPES_LIGHT;
	if ((from_shapes && from->full_faces >> face & 1) ||
	    (to_shapes && to->full_faces >> back & 1)) {
		return true;
	}
	if (!from_shapes || !to_shapes || !from->cover[face] || !to->cover[back]) {
		return false;
	}
	uint16_t covered = UINT16_MAX;
	for (int row = 0; row < 16; row++) {
		covered &= from->cover[face]->rows[row] | to->cover[back]->rows[row];
	}
	return covered == UINT16_MAX;
}
