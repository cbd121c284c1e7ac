#include "mesh/far_mesh.h"

#include "base/alloc.h"
#include "base/util.h"
#include "mesh/far_faces.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A side's shape is 1 to 11 steps high; whole cells beyond that are merged into it. */
#define SHAPE_HEIGHTS 12
#define STEPS_PER_CELL (FAR_CELL_STEPS / FAR_HEIGHT_STEP)
#define SHADE_CACHE_BITS 10
/* Every quad may need a shade of its own. No terrain comes near this. */
#define SECTION_QUAD_LIMIT 32767

struct packer {
	const struct far_field *field;
	uint32_t water_alpha;
	int32_t shapes[FACE_COUNT][SHAPE_HEIGHTS]; /* plus one; 0 until first used */
	/* Of the section being packed. */
	struct quad *quads;
	union quad_shade *shades; /* in pairs: a light and its paint */
	struct cluster *clusters;
	uint32_t shade_count, cluster_count;
	uint16_t shade_cache[1 << SHADE_CACHE_BITS];
};

/* Quads are placed at the nearest cell, and moved from there by their shade's offset. */
static int32_t cell_y_of(const struct far_face *face)
{
	return (face->y + FAR_CELL_STEPS / 2) >> 8;
}

static int32_t section_key_of(const struct far_face *face)
{
	return (cell_y_of(face) >> 4) * 4 + face->z / 16 * 2 + face->x / 16;
}

static int32_t cluster_key_of(const struct far_face *face)
{
	return face->water << 8 | face->facing << 4 | face->z / FAR_GROUP_CELLS << 2 |
	       face->x / FAR_GROUP_CELLS;
}

static int compare_faces(const void *first, const void *second)
{
	const struct far_face *a = first;
	const struct far_face *b = second;
	int32_t order = section_key_of(a) - section_key_of(b);
	order = order ? order : cluster_key_of(a) - cluster_key_of(b);
	order = order ? order : a->y - b->y;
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
		shape.corner[i].y = t * (float)height_steps / STEPS_PER_CELL;
		shape.corner[i].z = facing >= FACE_WEST ? s : facing >= FACE_NORTH ? plane : t;
		shape.corner[i].u = s;
		shape.v[i] = t;
	}
	int32_t index = pack_add_shape(packer->field->style.pack, &shape);
	*known = MAX(index + 1, 0);
	return index;
}

static uint32_t shade_index(struct packer *packer, const struct far_face *face)
{
	int32_t offset = face->y - cell_y_of(face) * FAR_CELL_STEPS;
	struct quad_paint paint = {.tint = face->color | (face->water ? packer->water_alpha : 255)
								 << 24,
				   .offset = {0, (int8_t)offset, 0}};
	uint64_t light = shade_flat(face->sky / 4, face->block / 4);
	uint32_t hash =
		(paint.tint * 31 + face->sky * 257U + face->block + (uint32_t)offset * 7919) *
		0x9e3779b1;
	uint16_t *cached = &packer->shade_cache[hash >> (32 - SHADE_CACHE_BITS)];
	if (*cached >= packer->shade_count ||
	    packer->shades[*cached].light != shade_painted(light, *cached + 1U) ||
	    memcmp(&packer->shades[*cached + 1].paint, &paint, sizeof(paint)) != 0) {
		*cached = (uint16_t)packer->shade_count;
		packer->shades[packer->shade_count++].light = shade_painted(light, *cached + 1U);
		packer->shades[packer->shade_count++].paint = paint;
	}
	return *cached;
}

static int pack_quad(struct packer *packer, const struct far_face *face, struct quad *quad)
{
	/* Merging moves only the vertices that are at least half a cell up. */
	uint32_t steps = face->height / FAR_HEIGHT_STEP;
	uint32_t whole =
		steps < STEPS_PER_CELL / 2 ? 0 : (steps - STEPS_PER_CELL / 2) / STEPS_PER_CELL;
	int32_t shape = shape_index(packer, face->facing, steps - whole * STEPS_PER_CELL);
	if (shape < 0) {
		return shape;
	}
	quad->place = cell_of((struct block_pos){face->x, cell_y_of(face), face->z}) |
		      (uint32_t)face->more_s << 12 | (face->more_t + whole) << 16 |
		      (uint32_t)shape >> 16 << 29;
	quad->look = ((uint32_t)shape & 0xffff) | shade_index(packer, face) << 16;
	return 0;
}

static void add_to_cluster(struct packer *packer, const struct far_face *faces, uint32_t index)
{
	const struct far_face *face = &faces[index];
	int32_t floor_y = (cell_y_of(face) & ~15) * FAR_CELL_STEPS;
	bool along_z = face->facing >= FACE_WEST;
	int32_t low[3] = {face->x & 15, (face->y - floor_y) >> 8, face->z & 15};
	int32_t high[3] = {low[0] + 1 + (along_z ? 0 : face->more_s),
			   (face->y + face->height - floor_y + FAR_CELL_STEPS - 1) >> 8,
			   low[2] + 1 + (along_z ? face->more_s : face->more_t)};
	if (index == 0 || cluster_key_of(face) != cluster_key_of(face - 1) ||
	    packer->clusters[packer->cluster_count - 1].count == CLUSTER_QUADS) {
		packer->clusters[packer->cluster_count++] =
			(struct cluster){.first = index,
					 .layer = LAYER_SOLID,
					 .facing = face->facing,
					 .low = {INT8_MAX, INT8_MAX, INT8_MAX},
					 .high = {INT8_MIN, INT8_MIN, INT8_MIN}};
	}
	struct cluster *cluster = &packer->clusters[packer->cluster_count - 1];
	cluster->count++;
	for (size_t axis = 0; axis < 3; axis++) {
		cluster->low[axis] = (int8_t)MIN(cluster->low[axis], low[axis]);
		cluster->high[axis] = (int8_t)MAX(cluster->high[axis], high[axis]);
	}
}

static struct mesh *take_mesh(const struct packer *packer, uint32_t quad_count,
			      uint32_t water_count)
{
	size_t quad_bytes = (size_t)(quad_count + 1) / 2 * 2 * sizeof(struct quad);
	size_t shade_bytes = packer->shade_count * sizeof(union quad_shade);
	size_t cluster_bytes = packer->cluster_count * sizeof(struct cluster);
	size_t bytes = sizeof(struct mesh) + quad_bytes + shade_bytes + cluster_bytes;
	struct mesh *mesh = calloc(1, bytes);
	if (!mesh) {
		return NULL;
	}
	char *room = (char *)(mesh + 1);
	mesh->texels = mesh->quads = memcpy(room, packer->quads, quad_count * sizeof(struct quad));
	mesh->shades = memcpy(room + quad_bytes, packer->shades, shade_bytes);
	mesh->clusters = memcpy(room + quad_bytes + shade_bytes, packer->clusters, cluster_bytes);
	mesh->texel_count = (uint32_t)((quad_bytes + shade_bytes) / 16);
	mesh->face_count = mesh->quad_count = quad_count;
	mesh->shade_count = packer->shade_count;
	mesh->cluster_count = packer->cluster_count;
	mesh->translucent_count = water_count;
	mesh->connectivity = CONNECTIVITY_OPEN;
	mesh->bytes = bytes;
	return mesh;
}

static int pack_section(struct packer *packer, const struct far_face *faces, uint32_t count,
			struct far_meshes *meshes)
{
	packer->shade_count = packer->cluster_count = 0;
	uint32_t water_count = 0;
	for (uint32_t i = 0; i < count; i++) {
		int error = pack_quad(packer, &faces[i], &packer->quads[i]);
		if (error) {
			return error;
		}
		water_count += faces[i].water;
		if (!faces[i].water) {
			add_to_cluster(packer, faces, i);
		}
	}
	if (alloc_reserve(&meshes->sections, &meshes->capacity, meshes->count + 1,
			  sizeof(*meshes->sections)) < 0) {
		return -ENOMEM;
	}
	struct far_patch patch = packer->field->patch;
	struct far_section *section = &meshes->sections[meshes->count];
	section->pos = (struct section_pos){patch.x * 2 + faces->x / 16, cell_y_of(faces) >> 4,
					    patch.z * 2 + faces->z / 16};
	section->mesh = take_mesh(packer, count, water_count);
	meshes->count += section->mesh != NULL;
	return section->mesh ? 0 : -ENOMEM;
}

static int pack_faces(const struct far_faces *faces, const struct far_field *field,
		      struct far_meshes *meshes)
{
	size_t most = MIN(faces->count, SECTION_QUAD_LIMIT);
	struct packer packer = {.field = field,
				.water_alpha = far_water_alpha(field->style.pack),
				.quads = malloc(most * sizeof(struct quad)),
				.shades = malloc(most * sizeof(union quad_shade[2])),
				.clusters = malloc(most * sizeof(struct cluster))};
	int error = packer.quads && packer.shades && packer.clusters ? 0 : -ENOMEM;
	for (size_t first = 0, end = 0; first < faces->count && !error; first = end) {
		while (end < faces->count &&
		       section_key_of(&faces->items[end]) == section_key_of(&faces->items[first])) {
			end++;
		}
		error = pack_section(&packer, faces->items + first,
				     (uint32_t)MIN(end - first, most), meshes);
	}
	free(packer.quads);
	free(packer.shades);
	free(packer.clusters);
	return error;
}

int far_meshes_build(struct far_meshes *meshes, const struct far_field *field)
{
	struct far_faces faces = {0};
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
	*meshes = (struct far_meshes){0};
}
