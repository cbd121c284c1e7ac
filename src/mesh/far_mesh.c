#include "mesh/far_mesh.h"

#include "base/alloc.h"
#include "base/util.h"
#include "mesh/draft.h"
#include "mesh/far_faces.h"

#include <errno.h>
#include <stdlib.h>

/* A side's shape is 1 to 11 steps high; whole cells beyond that are merged into it. */
constexpr int SHAPE_HEIGHTS = 12;
constexpr int STEPS_PER_CELL = FAR_CELL_STEPS / FAR_HEIGHT_STEP;
/* Every quad may need a light and a paint of its own. No terrain comes near this. */
constexpr int SECTION_QUAD_LIMIT = 32767;

struct packer {
	const struct far_field *field;
	uint32_t water_alpha;
	int32_t shapes[FACE_COUNT][SHAPE_HEIGHTS]; /* plus one; 0 until first used */
	struct draft draft;
};

static int32_t section_key_of(const struct far_face *face)
{
	return (far_cell_y(face->y) >> 4) * 4 + face->z / 16 * 2 + face->x / 16;
}

/* By section, and within one by what no two faces share, so that every run gives the same order. */
static int compare_faces(const void *first, const void *second)
{
	const struct far_face *a = first;
	const struct far_face *b = second;
	int32_t order = section_key_of(a) - section_key_of(b);
	order = order ? order : a->y - b->y;
	order = order ? order : a->facing - b->facing;
	return order ? order : (a->z - b->z) * FAR_PATCH_CELLS + a->x - b->x;
}

static int32_t shape_index(struct packer *packer, enum face facing, uint32_t height_steps)
{
	int32_t *known = &packer->shapes[facing][height_steps];
	if (*known) {
		return *known - 1;
	}
	struct quad_shape shape = {.sprite = SPRITE_WHITE,
				   .overlay = SPRITE_NONE,
				   .light_face = (uint8_t)facing,
				   .shade_face = (uint8_t)facing,
				   .color = UINT32_MAX};
	bool reversed = facing == FACE_UP || facing == FACE_NORTH || facing == FACE_EAST;
	float plane = facing == FACE_SOUTH || facing == FACE_EAST ? 1 : 0;
	for (int i = 0; i < 4; i++) {
		int corner = reversed ? 3 - i : i;
		float s = corner == 1 || corner == 2 ? 1 : 0;
		float t = corner >= 2 ? 1 : 0;
		shape.corner[i].x = facing >= FACE_WEST ? plane : s;
		shape.corner[i].y = t * (float)height_steps * FAR_HEIGHT_STEP / FAR_CELL_STEPS;
		shape.corner[i].z = facing >= FACE_WEST ? s : facing >= FACE_NORTH ? plane : t;
		shape.corner[i].u = s;
		shape.v[i] = t;
	}
	int32_t index = pack_add_shape(packer->field->style.pack, &shape);
	*known = MAX(index + 1, 0);
	return index;
}

static uint64_t bounds_of(const struct far_face *face)
{
	int32_t y = face->y - (far_cell_y(face->y) & ~15) * FAR_CELL_STEPS;
	bool along_z = face->facing >= FACE_WEST;
	int32_t low[3] = {face->x & 15, y >> 8, face->z & 15};
	int32_t high[3] = {low[0] + 1 + (along_z ? 0 : face->more_s),
			   (y + face->height + FAR_CELL_STEPS - 1) >> 8,
			   low[2] + 1 + (along_z ? face->more_s : face->more_t)};
	uint64_t bounds = 0;
	for (int axis = 0; axis < 3; axis++) {
		int first_bit = axis * BOUNDS_BITS + BOUNDS_BIAS;
		bounds |= UINT64_C(1) << (first_bit + low[axis]) |
			  UINT64_C(1) << (first_bit + high[axis]);
	}
	return bounds;
}

static int add_quad(struct packer *packer, const struct far_face *face)
{
	/* Merging moves only the vertices that are at least half a cell up. */
	uint32_t steps = face->height / FAR_HEIGHT_STEP;
	uint32_t whole =
		steps < STEPS_PER_CELL / 2 ? 0 : (steps - STEPS_PER_CELL / 2) / STEPS_PER_CELL;
	int32_t shape = shape_index(packer, face->facing, steps - whole * STEPS_PER_CELL);
	if (shape < 0) {
		return shape;
	}
	struct quad_paint paint = {
		.tint = face->color | (face->water ? packer->water_alpha : 255) << 24,
		.offset = {0, (int8_t)(face->y - far_cell_y(face->y) * FAR_CELL_STEPS), 0}};
	struct face_draft drafted = {
		.cell = cell_of((struct block_pos){face->x, far_cell_y(face->y), face->z}),
		.shape = (uint32_t)shape,
		.layer = face->water ? LAYER_TRANSLUCENT : LAYER_SOLID,
		.facing = face->facing,
		.light = shade_flat(face->sky / 4, face->block / 4)};
	memcpy(&drafted.paint, &paint, sizeof(paint));
	struct draft_quad *added = draft_add(&packer->draft, drafted);
	added->quad.place |= (uint32_t)face->more_s << 12 | (face->more_t + whole) << 16;
	added->bounds = bounds_of(face);
	return packer->draft.error;
}

static int pack_section(struct packer *packer, const struct far_face *faces, size_t count,
			struct far_meshes *meshes)
{
	struct draft *draft = &packer->draft;
	draft_begin(draft);
	draft_reserve(draft, count);
	int error = draft->error;
	for (size_t i = 0; i < count && !error; i++) {
		error = add_quad(packer, &faces[i]);
	}
	if (!error) {
		draft_measure(draft);
		error = draft->error ? draft->error
				     : alloc_reserve(&meshes->sections, &meshes->capacity,
						     meshes->count + 1, sizeof(*meshes->sections));
	}
	struct mesh *mesh = error ? nullptr : draft_take(draft, packer->field->style.pack);
	if (!mesh) {
		return error ? error : -ENOMEM;
	}
	struct far_patch patch = packer->field->patch;
	meshes->sections[meshes->count++] =
		(struct far_section){{patch.x * 2 + faces->x / 16, far_cell_y(faces->y) >> 4,
				      patch.z * 2 + faces->z / 16},
				     mesh};
	return 0;
}

static int pack_faces(const struct far_faces *faces, const struct far_field *field,
		      struct far_meshes *meshes)
{
	struct packer packer = {.field = field, .water_alpha = far_water_alpha(field->style.pack)};
	int error = 0;
	for (size_t first = 0, end = 0; first < faces->count && !error; first = end) {
		while (end < faces->count &&
		       section_key_of(&faces->items[end]) == section_key_of(&faces->items[first])) {
			end++;
		}
		error = pack_section(&packer, faces->items + first,
				     MIN(end - first, SECTION_QUAD_LIMIT), meshes);
	}
	draft_finish(&packer.draft);
	return error;
}

int far_meshes_build(struct far_meshes *meshes, const struct far_field *field)
{
	struct far_faces faces = {};
	int error = far_faces_find(&faces, field);
	if (!error && faces.count) {
		qsort(faces.items, faces.count, sizeof(*faces.items), compare_faces);
		error = pack_faces(&faces, field, meshes);
	}
	free(faces.items);
	return error;
}

void far_meshes_finish(struct far_meshes *meshes)
{
	for (size_t i = 0; i < meshes->count; i++) {
		mesh_destroy(meshes->sections[i].mesh);
	}
	free(meshes->sections);
	*meshes = (struct far_meshes){};
}
