/* The snapshot as the mesher reads it: one word a cell, and rows of bits over the words. */
#pragma once

#include "mesh/mesher.h"

/* The low half of a cell's word. The high half is the index of its kind. */
enum {
	CELL_LIGHT = 0xff, /* as from snapshot_light() */
	CELL_SHADES = 1 << 8,
	CELL_OPAQUE = 1 << 9,
	CELL_CUBE = 1 << 10,  /* drawn by blocks_add_cubes() */
	CELL_MODEL = 1 << 11, /* drawn by blocks_add_models() */
	CELL_WATER = 1 << 12,
	CELL_LAVA = 1 << 13,
	CELL_COVERS = 1 << 14, /* not opaque, but may hide a neighbour's face by cover or kin */
	CELL_SOLID = 1 << 15,
	CELL_FLUID = CELL_WATER | CELL_LAVA
};

typedef uint32_t words8 __attribute__((vector_size(32), aligned(4), may_alias));
typedef uint16_t halves8 __attribute__((vector_size(16), aligned(2), may_alias));

/* All that is the same for the cells of one state, after the plan has had its say. */
struct kind {
	const struct block *block;
	const struct model *appended;
	uint32_t tint_color;
	uint8_t tint;     /* enum tint */
	bool tints_all;   /* `tint_color` is a mod's, for quads that take no tint as well */
	uint8_t show;     /* SHOW_ bits */
	uint8_t covering; /* bit f: side f may hide what is beyond it */
	uint8_t fluid, fluid_level;
	bool measured; /* `reach` has been worked out */
	uint64_t reach;
};

/* Bit z + 1 of [y + 1][x + 1]. */
struct rows {
	uint32_t bits[SNAPSHOT_SIDE][SNAPSHOT_SIDE];
};

/* Bit z of [y << 4 | x], for the section's own cells. */
struct cell_set {
	uint16_t rows[256];
};

struct cells {
	const struct neighbourhood *around;
	struct pack *pack;
	int error;
	uint32_t words[SNAPSHOT_CELLS];
	struct rows opaque;

	/* Those of the pack's states last from run to run; a plan's are added for one run. */
	struct kind *kinds;
	size_t kind_count, kind_capacity;
	size_t lasting_kinds; /* where a plan's begin, or 0 */
	uint32_t pack_generation;
	uint32_t state_words[STATE_LIMIT]; /* 0 until the state is met */
};

/* Starts a run. Failure is sticky in `error`, and leaves the cells that it concerns empty. */
void cells_begin(struct cells *cells, struct pack *pack, const struct neighbourhood *around);
void cells_finish(struct cells *cells);

/* A snapshot_mapper for the pack's states as they are; `user` is the cells. */
void cells_map_states(void *user, const state_id *palette, uint32_t count, uint32_t *words);
/* The word, without light, of a new kind. */
uint32_t cells_add_kind(struct cells *cells, const struct kind *kind);
/* Has a kind drawn as `block`. Its fluid stays. */
void kind_set_block(struct kind *kind, const struct block *block);

/* Adds the light to the words, at least as bright as the given levels. */
void cells_add_light(struct cells *cells, uint8_t min_sky, uint8_t min_block);
/* The cells whose words have `trait`, which is one bit from CELL_SHADES to CELL_LAVA. */
void cells_collect(const struct cells *cells, uint32_t trait, struct rows *rows);
/* Those of `rows` in the section itself that have none of `blockers` beyond `face`, if not nullptr.
 */
void rows_select(const struct rows *rows, const struct rows *blockers, enum face face,
		 struct cell_set *set);
/* Lists a set's cells, as y << 8 | z << 4 | x, in rising order along each axis. */
constexpr int CELL_LIST_ROOM =
	SECTION_CELLS + 8; /* whole vectors can be read, and hold valid cells */
uint32_t cell_set_list(const struct cell_set *set, uint16_t *list);

/* Whether the neighbour with word `beyond` hides the quads of `kind` that cull on `face`. */
bool cells_face_covered(const struct cells *cells, const struct kind *kind, enum face face,
			uint32_t beyond);
/* What a kind's side hides, or nullptr for nothing. */
const struct face_cover *kind_cover(const struct kind *kind, enum face face);

static inline const struct kind *cells_kind(const struct cells *cells, uint32_t word)
{
	return &cells->kinds[word >> 16];
}

static inline struct block_pos cells_block_pos(const struct cells *cells, uint32_t cell)
{
	struct section_pos pos = cells->around->pos;
	return (struct block_pos){pos.x * 16 + (int32_t)(cell & 15),
				  pos.y * 16 + (int32_t)(cell >> 8),
				  pos.z * 16 + (int32_t)(cell >> 4 & 15)};
}
