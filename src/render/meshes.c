#include "render/meshes.h"

#include "base/alloc.h"
#include "base/util.h"
#include "cull/order.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

constexpr unsigned FIRST_MASKS = 16384U;
constexpr unsigned FIRST_SHAPES = 4096U;

/* As shaders/pick.glsl reads it. */
struct cluster_texel {
	uint32_t first;
	uint8_t count, facing, padding[2];
	int8_t low[4], high[4];
};

static const struct page_label no_label;
static const struct arena_bytes no_bytes;

int meshes_init(struct meshes *meshes, struct gpu *gpu)
{
	*meshes = (struct meshes){.slot_count = 1, .revision = 1};
	int error = mesh_arena_init(&meshes->arena, gpu);
	for (uint32_t level = 0; level < LEVEL_COUNT && !error; level++) {
		meshes->grids[level] = grid_create();
		error = meshes->grids[level] ? 0 : -ENOMEM;
	}
	return error ? error : ranges_grow(&meshes->masks, FIRST_MASKS);
}

void meshes_finish(struct meshes *meshes)
{
	for (uint32_t slot = 1; slot < meshes->slot_count; slot++) {
		free(meshes->slots[slot].sorting);
	}
	for (uint32_t level = 0; level < LEVEL_COUNT; level++) {
		grid_destroy(meshes->grids[level]);
	}
	mesh_arena_finish(&meshes->arena);
	ranges_finish(&meshes->masks);
	free(meshes->slots);
	free(meshes->retired);
	free(meshes->scratch);
}

static uint32_t sum_layers(const uint32_t counts[LAYER_COUNT])
{
	return counts[LAYER_SOLID] + counts[LAYER_CUTOUT] + counts[LAYER_TRANSLUCENT];
}

/* Accepts 0, and a slot that place() left half filled. */
static void release_slot(struct meshes *meshes, uint32_t slot)
{
	if (!slot) {
		return;
	}
	struct published *mesh = &meshes->slots[slot];
	meshes->totals.faces -= mesh->face_count;
	meshes->totals.quads -= sum_layers(mesh->quads);
	meshes->totals.mesh_bytes -= mesh->pages.count * PAGE_BYTES;
	mesh_arena_give(&meshes->arena, &mesh->pages);
	ranges_give(&meshes->masks, mesh->first_mask, sum_layers(mesh->clusters));
	for (uint32_t view = 0; mesh->sorting && view < VIEW_LIMIT; view++) {
		mesh_arena_give(&meshes->arena, &mesh->sorting->order[view].pages);
	}
	free(mesh->sorting);
	*mesh = (struct published){.next_free = meshes->first_free};
	meshes->first_free = slot;
}

void meshes_clear(struct meshes *meshes)
{
	for (uint32_t slot = 1; slot < meshes->slot_count; slot++) {
		release_slot(meshes, meshes->slots[slot].pages.count ? slot : 0);
	}
	for (uint32_t level = 0; level < LEVEL_COUNT; level++) {
		grid_clear(meshes->grids[level]);
	}
	meshes->shape_count = 0;
	meshes->retired_count = 0;
	meshes->revision++;
}

static bool comes_before(const struct published *a, const struct published *b)
{
	if (a->level != b->level) {
		return a->level < b->level;
	}
	return section_key(a->pos) < section_key(b->pos);
}

/* Takes a mesh out of use as of the present revision. Accepts 0. */
static void retire_slot(struct meshes *meshes, uint32_t slot)
{
	const struct published *mesh = slot ? &meshes->slots[slot] : nullptr;
	if (!mesh || mesh->level == 0 || mesh->since > meshes->drawn_revision ||
	    alloc_reserve(&meshes->retired, &meshes->retired_capacity, meshes->slot_capacity,
			  sizeof(*meshes->retired)) < 0) {
		release_slot(meshes, slot);
		return;
	}
	struct retired *retired = meshes->retired;
	size_t low = 0;
	for (size_t high = meshes->retired_count; low < high;) {
		size_t middle = (low + high) / 2;
		if (comes_before(mesh, &meshes->slots[retired[middle].slot])) {
			high = middle;
		} else {
			low = middle + 1;
		}
	}
	memmove(retired + low + 1, retired + low,
		(meshes->retired_count++ - low) * sizeof(*retired));
	retired[low] = (struct retired){slot, meshes->revision};
}

void meshes_release_retired(struct meshes *meshes, uint64_t revision)
{
	size_t kept = 0;
	for (size_t i = 0; i < meshes->retired_count; i++) {
		if (meshes->retired[i].until > revision) {
			meshes->retired[kept++] = meshes->retired[i];
		} else {
			release_slot(meshes, meshes->retired[i].slot);
		}
	}
	meshes->revision += kept != meshes->retired_count;
	meshes->retired_count = kept;
}

/* 0 when out of memory. */
static uint32_t take_slot(struct meshes *meshes)
{
	uint32_t slot = meshes->first_free;
	if (slot) {
		meshes->first_free = meshes->slots[slot].next_free;
		return slot;
	}
	int error = alloc_reserve(&meshes->slots, &meshes->slot_capacity, meshes->slot_count + 1,
				  sizeof(*meshes->slots));
	return error ? 0 : meshes->slot_count++;
}

static int take_masks(struct meshes *meshes, uint32_t count, uint32_t *first)
{
	while (!ranges_take(&meshes->masks, count, first)) {
		if (ranges_grow(&meshes->masks, meshes->masks.size * 2) < 0) {
			return -ENOMEM;
		}
	}
	return 0;
}

/* Translucent quads are cut into clusters here: their order changes, so theirs have no bounds. */
static void describe_clusters(struct published *published, const struct mesh *mesh,
			      struct cluster_texel *out)
{
	for (uint32_t i = 0; i < mesh->cluster_count; i++) {
		const struct cluster *cluster = &mesh->clusters[i];
		*out = (struct cluster_texel){cluster->first, cluster->count, cluster->facing,
					      .low = {}};
		memcpy(out->low, cluster->low, sizeof(cluster->low));
		memcpy(out++->high, cluster->high, sizeof(cluster->high));
		published->clusters[cluster->layer]++;
		published->quads[cluster->layer] += cluster->count;
	}
	int8_t top = published->level ? 34 : 18; /* far terrain may reach a section higher */
	for (uint32_t first = mesh->quad_count - mesh->translucent_count; first < mesh->quad_count;
	     first += CLUSTER_QUADS) {
		uint8_t count = (uint8_t)MIN(mesh->quad_count - first, (uint32_t)CLUSTER_QUADS);
		*out++ = (struct cluster_texel){first, count, FACE_NONE, .low = {-2, -2, -2},
						.high = {18, top, 18}};
		published->clusters[LAYER_TRANSLUCENT]++;
	}
	published->quads[LAYER_TRANSLUCENT] = mesh->translucent_count;
}

static int keep_centres(struct published *published, const struct mesh *mesh)
{
	size_t bytes = mesh->translucent_count * sizeof(*mesh->centres);
	published->sorting = malloc(sizeof(struct sorting) + bytes);
	if (!published->sorting) {
		return -ENOMEM;
	}
	memset(published->sorting, 0, sizeof(struct sorting));
	memcpy(published->sorting->centres, mesh->centres, bytes);
	return 0;
}

static int place(struct meshes *meshes, struct published *published, struct section_pos pos,
		 uint32_t level, const struct mesh *mesh)
{
	uint32_t cluster_count =
		mesh->cluster_count + (mesh->translucent_count + CLUSTER_QUADS - 1) / CLUSTER_QUADS;
	struct arena_bytes texels = {mesh->texels, (size_t)mesh->texel_count * TEXEL_BYTES};
	size_t cluster_bytes = (size_t)cluster_count * TEXEL_BYTES;
	if (alloc_scratch(&meshes->scratch, &meshes->scratch_bytes, cluster_bytes, 1) < 0 ||
	    (mesh->needs_sorting && keep_centres(published, mesh) < 0) ||
	    mesh_arena_take(&meshes->arena, texels.size + cluster_bytes, &published->pages) < 0) {
		return -ENOMEM;
	}
	meshes->totals.mesh_bytes += published->pages.count * PAGE_BYTES;
	if (take_masks(meshes, cluster_count, &published->first_mask) < 0) {
		return -ENOMEM;
	}
	published->pos = pos;
	published->level = level;
	describe_clusters(published, mesh, meshes->scratch);
	published->face_count = mesh->face_count;
	meshes->totals.faces += mesh->face_count;
	meshes->totals.quads += mesh->quad_count;

	uint32_t address = published->pages.first * PAGE_TEXELS;
	uint32_t shades = address + (mesh->quad_count + 1) / 2;
	published->cluster_address = address + mesh->texel_count;
	struct page_label label = {{(uint32_t)pos.x << 10 | ((uint32_t)pos.y & 1023),
				    (uint32_t)pos.z << 10 | level, shades,
				    shades + (mesh->shade_count + 1) / 2}};
	return mesh_arena_write(&meshes->arena, &published->pages, 0, label, texels,
				(struct arena_bytes){meshes->scratch, cluster_bytes});
}

static uint32_t slot_at(const struct meshes *meshes, struct section_pos pos, uint32_t level)
{
	assert(level < LEVEL_COUNT);
	return grid_slot(meshes->grids[level], pos);
}

/* A frame would have to sort it. What is behind the eye can wait until that turns. */
static int sort_if_ahead(struct meshes *meshes, struct published *mesh)
{
	const struct camera *eye = &meshes->expected.camera;
	const float *forward = meshes->expected.forward;
	double side = 16U << mesh->level;
	double ahead = (mesh->pos.x * side - eye->x) * forward[0] +
		       (mesh->pos.y * side - eye->y) * forward[1] +
		       (mesh->pos.z * side - eye->z) * forward[2];
	if (ahead <= 0) {
		return 0;
	}
	uint32_t tier = order_tier(section_of(camera_block(eye)), mesh->pos, mesh->level);
	return meshes_sort(meshes, mesh, 0, eye, tier);
}

int meshes_publish(struct meshes *meshes, struct section_pos pos, uint32_t level,
		   const struct mesh *mesh)
{
	uint32_t old = slot_at(meshes, pos, level);
	uint32_t slot = 0;
	int error = 0;
	if (mesh->quad_count) {
		slot = take_slot(meshes);
		error = slot ? place(meshes, &meshes->slots[slot], pos, level, mesh) : -ENOMEM;
	}
	if (!error && slot && meshes->slots[slot].sorting) {
		error = sort_if_ahead(meshes, &meshes->slots[slot]);
	}
	if (!error) {
		error = grid_publish(meshes->grids[level], pos, mesh, slot);
	}
	meshes->revision++;
	if (error) {
		release_slot(meshes, slot);
		return error;
	}
	if (slot) {
		struct column_pos column = {pos.x, pos.z};
		meshes->slots[slot].since =
			level ? meshes->revision : grid_column(meshes->grids[0], column)->since;
	}
	retire_slot(meshes, old);
	return 0;
}

void meshes_retract(struct meshes *meshes, struct section_pos pos, uint32_t level)
{
	meshes->revision++;
	retire_slot(meshes, slot_at(meshes, pos, level));
	grid_retract(meshes->grids[level], pos);
}

int meshes_update_shapes(struct meshes *meshes, const struct pack *pack)
{
	/* This many shapes fill a whole number of pages. */
	enum {
		RUN = 16,
		RUN_PAGES = RUN * sizeof(struct quad_shape) / PAGE_BYTES
	};
	uint32_t count = pack_shape_count(pack);
	if (count == meshes->shape_count) {
		return 0;
	}
	if (count * sizeof(struct quad_shape) > meshes->shapes.count * PAGE_BYTES) {
		struct pages larger;
		size_t bytes = MAX(count * 2, FIRST_SHAPES) * sizeof(struct quad_shape);
		if (mesh_arena_take(&meshes->arena, bytes, &larger) < 0) {
			return -ENOMEM;
		}
		mesh_arena_give(&meshes->arena, &meshes->shapes);
		meshes->shapes = larger;
		meshes->shape_count = 0;
	}
	uint32_t first = meshes->shape_count / RUN * RUN;
	size_t bytes = (count - first) * sizeof(struct quad_shape);
	if (alloc_scratch(&meshes->scratch, &meshes->scratch_bytes, bytes, 1) < 0) {
		return -ENOMEM;
	}
	for (uint32_t i = first; i < count; i++) {
		((struct quad_shape *)meshes->scratch)[i - first] = *pack_shape(pack, i);
	}
	int error =
		mesh_arena_write(&meshes->arena, &meshes->shapes, first / RUN * RUN_PAGES, no_label,
				 (struct arena_bytes){meshes->scratch, bytes}, no_bytes);
	meshes->shape_count = error ? 0 : count;
	return error;
}

int meshes_sort(struct meshes *meshes, struct published *mesh, uint32_t view,
		const struct camera *camera, uint32_t tier)
{
	struct sorting *sorting = mesh->sorting;
	struct pages *pages = &sorting->order[view].pages;
	float *last = sorting->order[view].eye;
	float eye[3];
	order_eye(camera, mesh->pos, mesh->level, tier, eye);
	if (pages->count && eye[0] == last[0] && eye[1] == last[1] && eye[2] == last[2]) {
		return 0;
	}
	uint32_t count = mesh->quads[LAYER_TRANSLUCENT];
	size_t order_bytes = count * sizeof(uint32_t);
	size_t item_bytes = count * sizeof(uint64_t) * 2;
	if (alloc_scratch(&meshes->scratch, &meshes->scratch_bytes, item_bytes + order_bytes, 1) <
		    0 ||
	    (!pages->count && mesh_arena_take(&meshes->arena, order_bytes, pages) < 0)) {
		return -ENOMEM;
	}
	uint32_t *order = (uint32_t *)((uint64_t *)meshes->scratch + 2 * (size_t)count);
	order_quads(sorting->centres, count, eye, order, meshes->scratch);
	for (uint32_t i = 0; i < count; i++) {
		order[i] += mesh->quads[LAYER_SOLID] + mesh->quads[LAYER_CUTOUT];
	}
	int error = mesh_arena_write(&meshes->arena, pages, 0, no_label,
				     (struct arena_bytes){order, order_bytes}, no_bytes);
	memcpy(last, eye, sizeof(eye));
	last[0] = error ? NAN : last[0]; /* which equals no eye */
	mesh->order_page[view] = pages->first;
	return error;
}
