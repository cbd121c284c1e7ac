/* The mesher's scratch memory, and the stages that work on it, in the order that they run. */
#pragma once

#include "mesh/cells.h"
#include "mesh/draft.h"
#include "mesh/tints.h"

/* The faces of still fluid, each at two heights and in three styles. See fluids.c. */
constexpr int LEVEL_SHAPES = FACE_COUNT * 2 * 3;

struct fluid_look {
	bool ready;
	uint8_t layer;
	uint16_t still, flow, overlay;
	uint32_t shapes[LEVEL_SHAPES]; /* the pack's index plus one, or 0 until it is needed */
};

struct mesher {
	bool merge;
	struct cells cells;
	struct draft draft;
	struct tints tints;
	uint16_t list[CELL_LIST_ROOM]; /* the cells that a stage is working through */

	struct fluid_look fluids[2];
	uint32_t fluid_generation; /* of the pack that they are from */

	/* By kind, the word that its recipe gives, with the run that it is from. */
	struct planned_word *planned;
	size_t planned_capacity;
	uint64_t run;

	uint64_t connectivity;
	struct cell_set occluders;
};

/* plan.c: fills in the words as the plan and the visibility have them. */
void plan_expand(struct mesher *mesher, const struct mesh_input *input,
		 const struct batch *emitted);

/* blocks.c */
void blocks_add_cubes(struct mesher *mesher);
void blocks_add_models(struct mesher *mesher);
void blocks_add_batches(struct mesher *mesher, const struct batch *batches);

/* fluids.c */
void fluids_add(struct mesher *mesher, enum fluid fluid);

/* connectivity.c: from the cells that block sight, as in struct mesh. */
uint64_t connectivity_of(const struct cell_set *occluders);

/* connectivity.c: the same cells as the rows of struct mesh. */
void occluders_turn(const struct cell_set *set, uint16_t *occluders);
