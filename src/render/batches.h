/*
 * One view's meshes as the list that shaders/pick.glsl works through: solid and cutout nearest
 * first, then translucent farthest first. The list is kept while it still holds. Solid quads that
 * are fading go with the cutout ones, whose shader can leave pixels out.
 */
#pragma once

#include "cull/order.h"
#include "cull/sweep.h"
#include "render/fade.h"
#include "render/meshes.h"
#include "render/sized.h"

/* Each layer's batches, and its picks, start at a multiple of these. */
constexpr unsigned BLOCK_BATCHES = 64U;
constexpr unsigned INSTANCE_QUADS = 256U;

/* Starts as zero. */
struct batches {
	struct sized_buffer buffer;
	uint32_t first_batch[LAYER_COUNT + 1];
	uint32_t first_pick[LAYER_COUNT + 1]; /* leaves room for every quad of the list */
	bool fresh;                           /* the last update made a new list */
	bool unfamiliar;                      /* it found the eye far off, or most meshes new */
	bool fading;                          /* some of it is for some pixels only */

	uint32_t list_number;
	struct sweep sweep;
	struct batch *items;
	size_t item_capacity;
	struct {
		uint32_t *slots;
		size_t count, capacity;
	} tiers[ORDER_TIERS]; /* the meshes whose translucent quads need sorting */

	/* What the list was made for. */
	uint64_t revision;
	uint64_t fade_steps;
	struct view swept;
	struct camera sorted_for;
};

void batches_finish(struct batches *batches);
/* With `connectivity` the list depends on where the camera looks, and is made anew each time. */
int batches_update(struct batches *batches, struct meshes *meshes, const struct view *view,
		   uint32_t view_index, const struct fade *fade, bool connectivity);
