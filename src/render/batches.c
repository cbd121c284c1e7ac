#include "render/batches.h"

#include "base/alloc.h"
#include "base/util.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define BATCH_CLUSTERS 64U
#define PREFETCH 12
#define ORDER_BIAS 0x80000000U

/* Up to BATCH_CLUSTERS clusters of one mesh and layer. shaders/pick.glsl describes the fields. */
struct batch {
	uint32_t clusters, masks, page, extra;
};

void batches_finish(struct batches *batches)
{
	glDeleteBuffers(1, &batches->buffer.name);
	sweep_finish(&batches->sweep);
	free(batches->items);
	for (uint32_t tier = 0; tier < ORDER_TIERS; tier++) {
		free(batches->tiers[tier].slots);
	}
}

static uint32_t round_up(uint32_t value, uint32_t step)
{
	return (value + step - 1) / step * step;
}

static uint32_t batch_count(const struct published *mesh, enum layer layer)
{
	return (mesh->clusters[layer] + BATCH_CLUSTERS - 1) / BATCH_CLUSTERS;
}

static int list_meshes(struct sweep *sweep, const struct meshes *meshes, const struct view *view,
		       bool connectivity)
{
	sweep->count = 0;
	int error = connectivity ? sweep_connected(sweep, meshes->grids[0], view)
				 : sweep_all(sweep, meshes->grids[0], view, 0);
	for (uint32_t level = 1; level < LEVEL_COUNT && view->far_distance && !error; level++) {
		error = sweep_all(sweep, meshes->grids[level], view, level);
	}
	return error;
}

/* Room for every mesh, so that moving the camera never allocates. */
static int reserve(struct batches *batches, const struct meshes *meshes)
{
	size_t slots = meshes->slot_capacity;
	int error = alloc_reserve(&batches->items, &batches->item_capacity,
				  (slots + BLOCK_BATCHES) * LAYER_COUNT +
					  meshes->masks.size / BATCH_CLUSTERS,
				  sizeof(struct batch));
	error = error ? error : sweep_reserve(&batches->sweep, slots);
	for (uint32_t tier = 0; tier < ORDER_TIERS && !error; tier++) {
		batches->tiers[tier].count = 0;
		error = alloc_reserve(&batches->tiers[tier].slots, &batches->tiers[tier].capacity,
				      slots, sizeof(uint32_t));
	}
	return error;
}

/* Finds where each layer starts and which meshes need sorting, and sorts the new ones. */
static int lay_out(struct batches *batches, struct meshes *meshes, const struct view *view,
		   uint32_t view_index)
{
	struct section_pos eye = section_of(camera_block(&view->camera));
	batches->list_number++;
	uint32_t counts[LAYER_COUNT] = {0};
	uint32_t quads[LAYER_COUNT] = {0};
	for (size_t i = 0; i < batches->sweep.count; i++) {
		__builtin_prefetch(&meshes->slots[batches->sweep.slots[MIN(
			i + PREFETCH, batches->sweep.count - 1)]]);
		struct published *mesh = &meshes->slots[batches->sweep.slots[i]];
		for (uint32_t layer = 0; layer < LAYER_COUNT; layer++) {
			counts[layer] += batch_count(mesh, layer);
			quads[layer] += mesh->quads[layer];
		}
		if (mesh->sorting) {
			uint32_t tier = order_tier(eye, mesh->pos, mesh->level);
			batches->tiers[tier].slots[batches->tiers[tier].count++] =
				batches->sweep.slots[i];
			/* One that the last list held has been kept in order. */
			bool kept = mesh->listed_in[view_index] &&
				    mesh->listed_in[view_index] + 1 == batches->list_number;
			if (!kept &&
			    meshes_sort(meshes, mesh, view_index, &view->camera, tier) < 0) {
				return -ENOMEM;
			}
		}
	}
	for (uint32_t layer = 0; layer < LAYER_COUNT; layer++) {
		/* A layer's last batch writes its draw, so even an empty layer has some. */
		batches->first_batch[layer + 1] = batches->first_batch[layer] +
						  round_up(MAX(counts[layer], 1U), BLOCK_BATCHES);
		batches->first_pick[layer + 1] =
			batches->first_pick[layer] + round_up(quads[layer], INSTANCE_QUADS);
	}
	return 0;
}

/* A bit, z << 1 | x, for each chunk column of a level 1 mesh that is drawn in full detail. */
static uint32_t detailed_columns(const struct published *mesh, const struct meshes *meshes,
				 const struct view *view)
{
	uint32_t bits = 0;
	for (int32_t i = 0; i < 4; i++) {
		struct section_pos eye = section_of(camera_block(&view->camera));
		struct column_pos pos = {mesh->pos.x * 2 + (i & 1), mesh->pos.z * 2 + (i >> 1)};
		if (column_in_range(pos, (struct column_pos){eye.x, eye.z}, view->distance) &&
		    grid_column(meshes->grids[0], pos)) {
			bits |= 1U << i;
		}
	}
	return bits;
}

static inline struct batch *add_layer(struct batch *out, const struct published *mesh,
				      enum layer layer, uint32_t detailed, uint32_t extra)
{
	uint32_t first = 0;
	for (uint32_t earlier = 0; earlier < layer; earlier++) {
		first += mesh->clusters[earlier];
	}
	for (uint32_t end = first + mesh->clusters[layer]; first < end; first += BATCH_CLUSTERS) {
		*out++ = (struct batch){mesh->cluster_address + first,
					(mesh->first_mask + first) << 7 |
						MIN(end - first, BATCH_CLUSTERS),
					detailed << 28 | mesh->pages.first, extra};
	}
	return out;
}

static uint32_t order_address(const struct published *mesh, uint32_t view)
{
	if (!mesh->sorting) {
		return 0;
	}
	return ORDER_BIAS + mesh->order_page[view] * PAGE_TEXELS * 4 - mesh->quads[LAYER_SOLID] -
	       mesh->quads[LAYER_CUTOUT];
}

static void fill(struct batches *batches, struct meshes *meshes, const struct view *view,
		 uint32_t view_index)
{
	struct batch *solid = batches->items;
	struct batch *cutout = batches->items + batches->first_batch[LAYER_CUTOUT];
	struct batch *translucent = batches->items + batches->first_batch[LAYER_COUNT];
	for (size_t i = 0; i < batches->sweep.count; i++) {
		struct published *mesh = &meshes->slots[batches->sweep.slots[i]];
		uint32_t detailed = mesh->level == 1 ? detailed_columns(mesh, meshes, view) : 0;
		uint32_t is_new = !mesh->listed_in[view_index];
		mesh->listed_in[view_index] = batches->list_number;
		solid = add_layer(solid, mesh, LAYER_SOLID, detailed, is_new);
		cutout = add_layer(cutout, mesh, LAYER_CUTOUT, detailed, is_new);
		translucent -= batch_count(mesh, LAYER_TRANSLUCENT);
		add_layer(translucent, mesh, LAYER_TRANSLUCENT, detailed,
			  order_address(mesh, view_index));
	}
	/* Empty batches fill the gaps, of which the last two meet. */
	memset(solid, 0,
	       (size_t)(batches->items + batches->first_batch[LAYER_CUTOUT] - solid) *
		       sizeof(*solid));
	memset(cutout, 0, (size_t)(translucent - cutout) * sizeof(*cutout));
}

static int sort_translucent(struct batches *batches, struct meshes *meshes, uint32_t view,
			    const struct camera *camera)
{
	int error = 0;
	for (uint32_t tier = 0; tier < ORDER_TIERS; tier++) {
		bool moved = order_tier_moved(tier, &batches->sorted_for, camera);
		for (size_t i = 0; moved && i < batches->tiers[tier].count && !error; i++) {
			error = meshes_sort(meshes, &meshes->slots[batches->tiers[tier].slots[i]],
					    view, camera, tier);
		}
	}
	batches->sorted_for = *camera;
	return error;
}

static int make_list(struct batches *batches, struct meshes *meshes, const struct view *view,
		     uint32_t view_index, bool connectivity)
{
	if (reserve(batches, meshes) < 0 ||
	    list_meshes(&batches->sweep, meshes, view, connectivity) < 0 ||
	    lay_out(batches, meshes, view, view_index) < 0) {
		return -ENOMEM;
	}
	fill(batches, meshes, view, view_index);
	size_t bytes = batches->first_batch[LAYER_COUNT] * sizeof(struct batch);
	return sized_buffer_write(&batches->buffer, batches->items, bytes) ? 0 : -ENOMEM;
}

int batches_update(struct batches *batches, struct meshes *meshes, const struct view *view,
		   uint32_t view_index, bool connectivity)
{
	if (view_index == 0) {
		meshes->last_camera = view->camera;
	}
	batches->fresh = connectivity || batches->revision != meshes->revision ||
			 !sweep_still_holds(&batches->swept, view);
	if (batches->fresh) {
		batches->swept = *view;
		int error = make_list(batches, meshes, view, view_index, connectivity);
		batches->revision = error ? 0 : meshes->revision;
		if (error) {
			return error;
		}
	}
	return sort_translucent(batches, meshes, view_index, &view->camera);
}
