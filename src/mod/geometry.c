/* Quads and tints that listeners add to one compilation of a section. */
#include "mod/section.h"

#include "base/alloc.h"
#include "mod/recipes.h"
#include "pack/quad.h"

#include <errno.h>
#include <string.h>

static_assert((int)VOX_CUTOUT == (int)LAYER_CUTOUT &&
		      (int)VOX_TRANSLUCENT == (int)LAYER_TRANSLUCENT &&
		      VOX_MAX_SECTION_QUADS == PLAN_QUAD_LIMIT,
	      "materials are layers");

bool quad_check(struct mod_call *call, const struct vox_quad *quad)
{
	bool attached = quad->attachment != VOX_ATTACH_NONE;
	float low = attached ? -1 : 0;
	float high = attached ? 2 : 16;
	for (int i = 0; i < 4; i++) {
		const struct vox_vertex *corner = &quad->corner[i];
		if (MIN(corner->x, MIN(corner->y, corner->z)) < low ||
		    MAX(corner->x, MAX(corner->y, corner->z)) > high) {
			mod_refuse(call, "the corner %g,%g,%g of %s quad is outside %g to %g",
				   corner->x, corner->y, corner->z,
				   attached ? "an attached" : "an unattached", low, high);
			return false;
		}
	}
	return true;
}

struct added_quad quad_convert(struct quad_converter *converter, const struct vox_quad *quad)
{
	if (quad->texture != converter->texture) {
		converter->texture = quad->texture;
		converter->sprite =
			quad->texture
				? pack_sprite(converter->pack,
					      mods_texture_name(converter->mods, quad->texture))
				: SPRITE_WHITE;
	}
	const float *normal = quad->normal;
	bool shaded = normal[0] != 0 || normal[1] != 0 || normal[2] != 0;
	struct added_quad added = {
		.shape = {.sprite = converter->sprite,
			  .overlay = SPRITE_NONE,
			  .shade_face = (uint8_t)(shaded ? face_nearest(normal) : FACE_NONE),
			  .emission = quad->emission},
		.cell = quad->attachment == VOX_ATTACH_NONE
				? QUAD_UNATTACHED
				: (uint16_t)cell_at(quad->x, quad->y, quad->z),
		.cull_face = quad->attachment == VOX_ATTACH_FACE ? quad->face : FACE_NONE,
		.layer = quad->material,
	};
	for (int i = 0; i < 4; i++) {
		added.shape.corner[i].x = quad->corner[i].x;
		added.shape.corner[i].y = quad->corner[i].y;
		added.shape.corner[i].z = quad->corner[i].z;
		added.shape.corner[i].u = quad->corner[i].u;
		added.shape.v[i] = quad->corner[i].v;
		added.shape.color |= (uint32_t)(quad->color[i] * 255 + 0.5f) << i * 8;
	}
	return added;
}

static void count_in_cell(struct batch_builder *builder, uint16_t cell, int step)
{
	if (cell != QUAD_UNATTACHED) {
		builder->cell_quads[cell] = (uint16_t)(builder->cell_quads[cell] + step);
		builder->counted = true;
	}
}

void batch_begin(struct batch_builder *builder, const struct batch *earlier)
{
	if (builder->counted) {
		memset(builder->cell_quads, 0, sizeof(builder->cell_quads));
		builder->counted = false;
	}
	builder->quad_count = builder->change_count = 0;
	builder->earlier_quads = earlier ? earlier->quad_count : 0;
	for (uint32_t i = 0; i < builder->earlier_quads; i++) {
		count_in_cell(builder, earlier->quads[i].cell, 1);
	}
}

void batch_truncate(struct batch_builder *builder, size_t quad_count, size_t change_count)
{
	while (builder->quad_count > quad_count) {
		count_in_cell(builder, builder->quads[--builder->quad_count].cell, -1);
	}
	builder->change_count = change_count;
}

int batch_change(struct batch_builder *builder, struct cell_change change)
{
	if (alloc_reserve(&builder->changes, &builder->change_capacity, builder->change_count + 1,
			  sizeof(change)) < 0) {
		return -ENOMEM;
	}
	builder->changes[builder->change_count++] = change;
	return 0;
}

/*
 * Whether the running recipe's output for a cell is used. It is not where another mod's recipe has
 * won the state, and it is refused where the cell is not in the recipe's set.
 */
static bool recipe_takes(struct mod_call *call, uint32_t cell)
{
	struct section_scratch *scratch = call->context;
	state_id state = section_states(scratch)[snapshot_index_of(cell)];
	if (!state_set_has(scratch->recipe->states, call->mod->mods->states, state)) {
		mod_refuse(call, "the cell %u,%u,%u is not in the recipe's set", cell & 15,
			   cell >> 8, cell >> 4 & 15);
	}
	return !call->error && recipe_applies(scratch->table, scratch->recipe, state);
}

/* All that mods have given a cell so far. */
static uint32_t quads_in_cell(struct section_scratch *scratch, uint16_t cell)
{
	uint32_t count = scratch->builder.cell_quads[cell];
	if (scratch->table) {
		state_id state = section_states(scratch)[snapshot_index_of(cell)];
		count += recipe_quad_count(scratch->table, state);
	}
	return count;
}

static void add_quad(struct mod_call *call, struct quad_converter *converter,
		     const struct vox_quad *quad)
{
	struct batch_builder *builder = &((struct section_scratch *)call->context)->builder;
	if (!quad_check(call, quad)) {
		return;
	}
	struct added_quad added = quad_convert(converter, quad);
	bool attached = added.cell != QUAD_UNATTACHED;
	if (call->hook == VOX_HOOK_RECIPE && !attached) {
		mod_refuse(call, "a recipe's quad is not attached");
	} else if (attached && quads_in_cell(call->context, added.cell) >= VOX_MAX_CELL_QUADS) {
		mod_refuse(call, "a cell has more than %d quads", VOX_MAX_CELL_QUADS);
	} else if (call->hook != VOX_HOOK_RECIPE || recipe_takes(call, added.cell)) {
		builder->quads[builder->quad_count++] = added;
		count_in_cell(builder, added.cell, 1);
	}
}

int32_t op_add_quads(struct mod_call *call, const struct mod_request *request)
{
	struct section_scratch *scratch = call->context;
	struct batch_builder *builder = &scratch->builder;
	size_t total = builder->quad_count + request->count;
	if (call->hook == VOX_HOOK_RECIPE && scratch->recipe->action == VOX_TINT) {
		return mod_refuse(call, "a tint has no quads");
	}
	if (builder->earlier_quads + total > VOX_MAX_SECTION_QUADS) {
		return mod_refuse(call, "the section has more than %d quads",
				  VOX_MAX_SECTION_QUADS);
	}
	/* Powers of two, so that growth ends at the limit and not beyond it. */
	size_t room = total > 1 ? (size_t)2 << (31 - __builtin_clz((uint32_t)total - 1)) : total;
	if (alloc_reserve(&builder->quads, &builder->quad_capacity, room, sizeof(*builder->quads)) <
	    0) {
		return mod_refuse_memory(call);
	}
	struct quad_converter converter = {.mods = call->mod->mods, .pack = call->pack};
	for (uint32_t i = 0; i < request->count && !call->error; i++) {
		add_quad(call, &converter, (const struct vox_quad *)request->in + i);
	}
	return call->error ? VOX_REFUSED : 0;
}

int32_t op_tint_cells(struct mod_call *call, const struct mod_request *request)
{
	struct section_scratch *scratch = call->context;
	const struct vox_cell_tint *tints = request->in;
	if (scratch->recipe->action != VOX_TINT) {
		return mod_refuse(call, "the recipe is not a tint");
	}
	if (request->count > scratch->tints_left) {
		return mod_refuse(call, "the section has more than %d tints", SECTION_CELLS);
	}
	scratch->tints_left -= request->count;
	for (uint32_t i = 0; i < request->count && !call->error; i++) {
		struct cell_change change = {
			.cell = (uint16_t)cell_at(tints[i].x, tints[i].y, tints[i].z),
			.tinted = true,
			.tint = recipe_tint(tints[i].color),
		};
		if (recipe_takes(call, change.cell) &&
		    batch_change(&scratch->builder, change) < 0) {
			mod_refuse_memory(call);
		}
	}
	return call->error ? VOX_REFUSED : 0;
}
