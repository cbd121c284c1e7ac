/*
 * What mods have decided about a section, frozen before its job starts. The mesher trusts all of
 * it: whoever makes a plan has validated it.
 */
#pragma once

#include "mesh/snapshot.h"
#include "pack/blocks.h"

/* False in a build that leaves the hooks out, to measure what they cost when unused. */
#ifdef VOXKIOSK_NO_HOOKS
#define HOOKS_BUILT false
#else
#define HOOKS_BUILT true
#endif

/* One cell's visibility. Answers compose by AND. */
enum {
	SHOW_FACES = 63, /* bit f: quads with cull face f, and the fluid's side f */
	SHOW_MODEL = 1 << 6,
	SHOW_FLUID = 1 << 7,
	SHOW_ALL = 0xff
};

/* A hidden cell neither occludes nor shades. */
struct visibility {
	bool hide_terrain; /* no quads at all, unattached ones included */
	bool by_cell;      /* false when `cells` is unused, and all of them are shown */
	/* A floor on its quads' light, 0-15: the world stores none inside what gets hidden. */
	uint8_t min_sky, min_block;
	uint8_t cells[SECTION_CELLS];
};

/* What becomes of every block of one state. */
struct recipe {
	bool hidden; /* model and fluid */
	/* Draws and occludes in its place, as from pack_block(); or nullptr. The fluid stays. */
	const struct block *replacement;
	const struct model *appended; /* drawn as well, or nullptr */
	/* Batches may replace its model, which other sections cannot know: it occludes nothing. */
	bool replaced_by_batch;
	bool tinted; /* `tint` colours all of its quads and its fluid, in place of their own tint */
	uint32_t tint;
};

/* What a batch says of one cell. It overrides the recipe, and a later batch an earlier one. */
struct cell_change {
	const struct block *replacement; /* or nullptr; air leaves the model out */
	uint16_t cell;
	bool tinted;
	uint32_t tint;
};

constexpr int QUAD_UNATTACHED = 0xffff;
constexpr int PLAN_QUAD_LIMIT = 262144;

struct added_quad {
	/* Block-local if attached, else section-local. The mesher works out `light_face`. */
	struct quad_shape shape;
	uint16_t cell;     /* the one whose visibility it follows, or QUAD_UNATTACHED */
	uint8_t cull_face; /* enum face: culled and masked like a model's quad; or FACE_NONE */
	uint8_t layer;     /* enum layer */
};

/* One registration's output for one section. */
struct batch {
	const struct added_quad *quads;
	const struct cell_change *changes;
	uint32_t quad_count, change_count;
	const struct batch *next;
};

/* Embedded in its maker's own struct. Nothing that it points to changes while it is leased. */
struct plan {
	/* By state; nullptr entries, and states from `recipe_count` on, are left as they are. */
	const struct recipe *const *recipes;
	uint32_t recipe_count;
	const struct batch *batches; /* prepared on the owner thread, or nullptr */
	/*
	 * Runs the worker-safe callbacks, once for each compilation of a section that is not
	 * hidden. Their batches follow `batches`, and last until that worker's next call. May be
	 * nullptr.
	 */
	const struct batch *(*emit)(struct plan *plan, const struct neighbourhood *around,
				    uint32_t worker);
	size_t bytes; /* that this section's plan holds, for budgets */
};
