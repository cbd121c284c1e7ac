/* What the three terrain hooks share: the snapshot, read lazily, and the output being built. */
#pragma once

#include "mod/call.h"

/* Quads and cell changes of one compilation, from one thread. */
struct batch_builder {
	struct added_quad *quads;
	struct cell_change *changes;
	size_t quad_count, quad_capacity;
	size_t change_count, change_capacity;
	/* The limits cover the quads that the owner thread added before, too. */
	uint32_t earlier_quads;
	bool counted; /* `cell_quads` is not all zero */
	uint16_t cell_quads[SECTION_CELLS];
};

/* One lane's. It is the context of its calls. */
struct section_scratch {
	struct mods_section section;
	uint32_t expanded; /* 1 << enum vox_cell_array */
	state_id states[SNAPSHOT_CELLS];
	uint8_t light[SNAPSHOT_CELLS];
	biome_id biomes[SNAPSHOT_CELLS];

	/* A visibility listener's answer so far. */
	struct visibility answer;
	uint64_t recorded[SECTION_CELLS / 64];

	struct batch_builder builder;
	struct batch batch;
	const struct recipe_table *table; /* of the plan, or nullptr */
	const struct mod_recipe *recipe;  /* while its listener runs */
	size_t tints_left;
};

/* Starts on another section, on the lane's own thread. nullptr when out of memory. */
struct section_scratch *section_begin(struct mods *mods, uint32_t lane,
				      const struct mods_section *section);
void section_scratch_destroy(struct section_scratch *scratch);
/* Calls one listener about that section, as mod_call_fire() does. */
int section_fire(struct section_scratch *scratch, struct mod *mod, enum vox_hook hook,
		 uint32_t lane);

const state_id *section_states(struct section_scratch *scratch);

static inline uint32_t cell_at(uint32_t x, uint32_t y, uint32_t z)
{
	return y << 8 | z << 4 | x;
}

/* Checks what a quad's description cannot: the range that goes with its attachment. */
bool quad_check(struct mod_call *call, const struct vox_quad *quad);

/* Remembers the last sprite that it looked up. It starts as zero but for the first two. */
struct quad_converter {
	const struct mods *mods;
	struct pack *pack;
	int32_t texture;
	uint16_t sprite;
};

struct added_quad quad_convert(struct quad_converter *converter, const struct vox_quad *quad);

/* Empties it. `earlier` may be nullptr. */
void batch_begin(struct batch_builder *builder, const struct batch *earlier);
/* Takes back what was added since it held these many. */
void batch_truncate(struct batch_builder *builder, size_t quad_count, size_t change_count);
int batch_change(struct batch_builder *builder, struct cell_change change);
