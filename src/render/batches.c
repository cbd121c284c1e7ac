#include "render/batches.h"

#include "base/alloc.h"
#include "base/util.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

constexpr unsigned BATCH_CLUSTERS = 64U;
constexpr double LEAP_BLOCKS = 16;
constexpr int PREFETCH = 12;
constexpr unsigned ORDER_BIAS = 0x80000000U;
constexpr unsigned LISTED_AS_CUTOUT = 0x80000000U;
constexpr uint64_t EVERY_QUARTER = 0x0001000100010001;

/* Up to BATCH_CLUSTERS clusters of one mesh and layer. shaders/pick.glsl describes the fields. */
struct batch {
	uint32_t clusters, masks, page, extra;
	uint64_t hidden; /* pixel_sets for each quarter of the mesh, by z << 1 | x */
};

/* A list being made. Each layer has its part of the items; the translucent one fills backwards. */
struct listing {
	struct batches *batches;
	struct meshes *meshes;
	const struct view *view;
	uint32_t view_index;
	const struct fade *fade;
	struct section_pos eye;
	struct batch *first[LAYER_COUNT], *end[LAYER_COUNT];
	uint32_t quads[LAYER_COUNT];
	int32_t balance; /* meshes that the last list held too, less those that it did not */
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

/* Room for every mesh, so that moving the camera never allocates. */
static int begin(struct listing *listing)
{
	struct batches *batches = listing->batches;
	size_t slots = listing->meshes->slot_capacity;
	size_t room = slots + listing->meshes->masks.size / BATCH_CLUSTERS + BLOCK_BATCHES;
	/* Among the cutout batches, a mesh may end one more that is not full. */
	size_t all_room = room * LAYER_COUNT + slots;
	int error = alloc_scratch(&batches->items, &batches->item_capacity, all_room,
				  sizeof(struct batch));
	for (uint32_t tier = 0; tier < ORDER_TIERS && !error; tier++) {
		batches->tiers[tier].count = 0;
		error = alloc_scratch(&batches->tiers[tier].slots, &batches->tiers[tier].capacity,
				      slots, sizeof(uint32_t));
	}
	if (error) {
		return error;
	}
	listing->first[LAYER_SOLID] = batches->items;
	listing->first[LAYER_CUTOUT] = batches->items + room;
	listing->first[LAYER_TRANSLUCENT] = batches->items + all_room - BLOCK_BATCHES;
	memcpy(listing->end, listing->first, sizeof(listing->end));
	batches->list_number++;
	batches->fading = false;
	batches->fade_steps = listing->fade->steps;
	batches->sweep.edge_slack = listing->fade->edge_slack;
	batches->sweep.count = 0;
	return sweep_reserve(&batches->sweep, slots);
}

/* As in struct batch. `gone` are the pixels that have seen the mesh retracted. */
static uint64_t hidden_from(const struct listing *listing, const struct published *mesh,
			    pixel_sets gone)
{
	const struct fade *fade = listing->fade;
	struct column_pos pos = {mesh->pos.x, mesh->pos.z};
	pixel_sets shown = mesh->level ? fade_reached(fade, mesh->since) & ~gone
				       : fade_detailed(fade, pos, mesh->since);
	uint64_t hidden = ~(shown * EVERY_QUARTER);
	/* Level 1 reaches in under full detail, and each quarter of it is one column. */
	uint32_t reach = listing->view->distance + fade->edge_slack;
	for (int32_t i = 0; mesh->level == 1 && i < 4; i++) {
		struct column_pos under = {pos.x * 2 + (i & 1), pos.z * 2 + (i >> 1)};
		const struct grid_column *column =
			column_in_range(under, fade->choices[0].centre, reach)
				? grid_column(listing->meshes->grids[0], under)
				: nullptr;
		if (column) {
			hidden |= (uint64_t)fade_detailed(fade, under, column->since)
				  << i * FADE_STEPS;
		}
	}
	return hidden;
}

/* Writes `count` clusters from `first` as batches like `batch`. Returns their end. */
static inline struct batch *write_batches(struct batch *out, const struct published *mesh,
					  uint32_t first, uint32_t count, struct batch batch)
{
	for (uint32_t end = first + count; first < end; first += BATCH_CLUSTERS) {
		batch.clusters = mesh->cluster_address + first;
		batch.masks = (mesh->first_mask + first) << 7 | MIN(end - first, BATCH_CLUSTERS);
		*out++ = batch;
	}
	return out;
}

static bool was_in_last_list(const struct listing *listing, const struct published *mesh)
{
	uint32_t listed_in = mesh->listed_in[listing->view_index];
	return listed_in && listed_in + 1 == listing->batches->list_number;
}

/* Enters the mesh in its tier, and sorts it unless the last list has kept it in order. */
static int keep_sorted(struct listing *listing, struct published *mesh, uint32_t slot)
{
	struct batches *batches = listing->batches;
	uint32_t tier = order_tier(listing->eye, mesh->pos, mesh->level);
	batches->tiers[tier].slots[batches->tiers[tier].count++] = slot;
	if (was_in_last_list(listing, mesh)) {
		return 0;
	}
	return meshes_sort(listing->meshes, mesh, listing->view_index, &listing->view->camera,
			   tier);
}

static int add_mesh(struct listing *listing, uint32_t slot, pixel_sets gone)
{
	struct published *mesh = &listing->meshes->slots[slot];
	struct batch batch = {
		.page = mesh->pages.first,
		.hidden = listing->view->far_distance ? hidden_from(listing, mesh, gone) : 0};
	if (batch.hidden == UINT64_MAX) {
		return 0;
	}
	/* In some quarter, not every set is like the first. */
	bool fading = batch.hidden != (batch.hidden & EVERY_QUARTER) * ALL_PIXELS;
	listing->batches->fading |= fading;
	uint32_t order = 0;
	if (mesh->sorting) {
		if (keep_sorted(listing, mesh, slot) < 0) {
			return -ENOMEM;
		}
		order = ORDER_BIAS + mesh->order_page[listing->view_index] * PAGE_TEXELS * 4 -
			mesh->quads[LAYER_SOLID] - mesh->quads[LAYER_CUTOUT];
	}
	listing->balance += was_in_last_list(listing, mesh) ? 1 : -1;
	batch.extra = !mesh->listed_in[listing->view_index];
	mesh->listed_in[listing->view_index] = listing->batches->list_number;

	uint32_t first = 0;
	for (enum layer layer = LAYER_SOLID; layer < LAYER_TRANSLUCENT; layer++) {
		enum layer list = fading ? LAYER_CUTOUT : layer;
		batch.page = mesh->pages.first | (list != layer ? LISTED_AS_CUTOUT : 0);
		listing->end[list] = write_batches(listing->end[list], mesh, first,
						   mesh->clusters[layer], batch);
		listing->quads[list] += mesh->quads[layer];
		first += mesh->clusters[layer];
	}
	uint32_t count = mesh->clusters[LAYER_TRANSLUCENT];
	listing->first[LAYER_TRANSLUCENT] -= (count + BATCH_CLUSTERS - 1) / BATCH_CLUSTERS;
	batch.extra = order;
	write_batches(listing->first[LAYER_TRANSLUCENT], mesh, first, count, batch);
	listing->quads[LAYER_TRANSLUCENT] += mesh->quads[LAYER_TRANSLUCENT];
	return 0;
}

static int upload(const struct listing *listing)
{
	struct batches *batches = listing->batches;
	if (!sized_buffer_fit(&batches->buffer, batches->item_capacity * sizeof(struct batch))) {
		return -ENOMEM;
	}
	/* Its size stays the same, since some drivers take milliseconds over new storage. */
	glBindBuffer(GL_COPY_WRITE_BUFFER, batches->buffer.name);
	for (uint32_t layer = 0; layer < LAYER_COUNT; layer++) {
		/* A layer's last batch writes its draw, so even an empty layer has some. */
		uint32_t count = (uint32_t)(listing->end[layer] - listing->first[layer]);
		uint32_t padded = round_up(MAX(count, 1U), BLOCK_BATCHES);
		memset(listing->end[layer], 0, (padded - count) * sizeof(struct batch));
		glBufferSubData(GL_COPY_WRITE_BUFFER,
				(GLintptr)(batches->first_batch[layer] * sizeof(struct batch)),
				(GLsizeiptr)(padded * sizeof(struct batch)), listing->first[layer]);
		batches->first_batch[layer + 1] = batches->first_batch[layer] + padded;
		batches->first_pick[layer + 1] = batches->first_pick[layer] +
						 round_up(listing->quads[layer], INSTANCE_QUADS);
	}
	return 0;
}

static int make_list(struct listing *listing, bool connectivity)
{
	struct sweep *sweep = &listing->batches->sweep;
	const struct meshes *meshes = listing->meshes;
	const struct view *view = listing->view;
	int error = begin(listing);
	for (uint32_t level = 0; level < (view->far_distance ? LEVEL_COUNT : 1) && !error;
	     level++) {
		if (connectivity && level == 0) {
			error = sweep_connected(sweep, meshes->grids[0], view);
		} else {
			sweep_all(sweep, meshes->grids[level], view, level);
		}
	}
	for (size_t i = 0; i < sweep->count && !error; i++) {
		const struct published *ahead =
			&meshes->slots[sweep->slots[MIN(i + PREFETCH, sweep->count - 1)]];
		__builtin_prefetch(ahead);
		__builtin_prefetch(&ahead->pages);
		error = add_mesh(listing, sweep->slots[i], 0);
	}
	for (size_t i = 0; i < meshes->retired_count && view->far_distance && !error; i++) {
		struct retired retired = meshes->retired[i];
		error = add_mesh(listing, retired.slot, fade_reached(listing->fade, retired.until));
	}
	return error ? error : upload(listing);
}

static int sort_translucent(struct batches *batches, struct meshes *meshes, uint32_t view,
			    const struct camera *camera)
{
	int error = 0;
	for (uint32_t tier = 0; tier < ORDER_TIERS; tier++) {
		const uint32_t *slots = batches->tiers[tier].slots;
		size_t count = order_tier_moved(tier, &batches->sorted_for, camera)
				       ? batches->tiers[tier].count
				       : 0;
		for (size_t i = 0; i < count && !error; i++) {
			__builtin_prefetch(
				meshes->slots[slots[MIN(i + PREFETCH, count - 1)]].sorting);
			error = meshes_sort(meshes, &meshes->slots[slots[i]], view, camera, tier);
		}
	}
	batches->sorted_for = *camera;
	return error;
}

int batches_update(struct batches *batches, struct meshes *meshes, const struct view *view,
		   uint32_t view_index, const struct fade *fade, bool connectivity)
{
	batches->fresh = connectivity || batches->revision != meshes->revision ||
			 (batches->fading && fade->steps - batches->fade_steps >= FADE_STEPS - 1) ||
			 !sweep_still_holds(&batches->swept, view);
	batches->unfamiliar = camera_distance(&batches->sorted_for, &view->camera) > LEAP_BLOCKS;
	if (batches->fresh) {
		struct listing listing = {batches, meshes,
					  view,    view_index,
					  fade,    .eye = section_of(camera_block(&view->camera))};
		int error = make_list(&listing, connectivity);
		batches->unfamiliar |= listing.balance < 0;
		batches->swept = *view;
		batches->revision = error ? 0 : meshes->revision;
		if (error) {
			return error;
		}
	}
	return sort_translucent(batches, meshes, view_index, &view->camera);
}
