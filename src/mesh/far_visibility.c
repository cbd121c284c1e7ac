#include "mesh/far_visibility.h"

#include "pack/pack.h"

/* The state of the fluid that a block stands in, or air. */
static state_id fluid_alone(struct pack *pack, struct far_paint *paints, state_id state)
{
	bool wet = pack_block(pack, state)->fluid == FLUID_WATER && !paints[state].hidden;
	int32_t water = wet ? states_parse(pack_states(pack), "water") : -1;
	if (water < 0) {
		return STATE_AIR;
	}
	far_paint_learn(&paints[water], pack, (state_id)water);
	return (state_id)water;
}

void far_hide_blocks(const struct visibility *visibility, struct pack *pack,
		     struct far_paint *paints, state_id states[SECTION_CELLS])
{
	if (!visibility->hide_terrain && !visibility->by_cell) {
		return;
	}
	for (uint32_t cell = 0; cell < SECTION_CELLS; cell++) {
		uint32_t shown = visibility->hide_terrain ? 0 : visibility->cells[cell];
		state_id state = states[cell];
		if (shown == SHOW_ALL) {
			continue;
		}
		if (!(shown & SHOW_FACES)) {
			states[cell] = STATE_AIR;
		} else if (paints[state].look.kind == FAR_WATER ||
			   pack_block(pack, state)->fluid == FLUID_LAVA) {
			states[cell] = shown & SHOW_FLUID ? state : STATE_AIR;
		} else if (!(shown & SHOW_MODEL)) {
			states[cell] =
				shown & SHOW_FLUID ? fluid_alone(pack, paints, state) : STATE_AIR;
		}
	}
}

uint32_t far_masked_faces(const struct visibility *visibility, const struct far_paint *paints,
			  const state_id states[SECTION_CELLS], struct far_square square)
{
	uint32_t masked = 0;
	uint32_t last = square.width - 1;
	for (enum face face = 0; face < FACE_COUNT; face++) {
		int32_t votes = 0; /* those that mask it, less those that do not */
		for (uint32_t row = 0; row <= last; row++) {
			for (uint32_t depth = 0; depth <= last; depth++) {
				uint32_t along = face % 2 ? last - depth : depth;
				uint32_t cell =
					square.first +
					(face >= FACE_WEST ? row * 16 + along : along * 16 + row);
				if (paints[states[cell]].look.kind != square.kind) {
					continue;
				}
				votes += visibility->cells[cell] >> face & 1 ? -1 : 1;
				if (face > FACE_UP) {
					break;
				}
			}
		}
		masked |= (uint32_t)(votes >= 0) << face;
	}
	return masked;
}
