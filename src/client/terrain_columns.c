/* The terrain's record of the world: what each event invalidates, and the queue that follows. */
#include "client/terrain_parts.h"

#include <math.h>
#include <stdlib.h>

/* The queue is put in order again when a view has turned by more than this angle's cosine. */
constexpr float TURN_COSINE = 0.94F;

/* The records of columns up to this height are reused. */
constexpr int USUAL_SECTIONS = 24;
/* The world keeps columns up to this many chunks beyond the range. */
constexpr int KEPT_MARGIN = 4;

/* For iterating: the next column from entry `*at` on, or nullptr. */
static struct terrain_column *next_loaded(const struct terrain *terrain, size_t *at)
{
	while (*at < terrain->columns.capacity) {
		struct terrain_column *column = terrain->columns.entries[(*at)++].value;
		if (column) {
			return column;
		}
	}
	return nullptr;
}

static bool is_in_range(const struct terrain *terrain, struct column_pos pos)
{
	for (uint32_t i = 0; i < terrain->view_count; i++) {
		if (column_in_range(pos, camera_column(&terrain->views[i].camera),
				    terrain->views[i].distance)) {
			return true;
		}
	}
	return false;
}

/* Chunks from the nearest eye; twice that, and a little more, where it is not looking. */
static uint32_t ring_of(const struct terrain *terrain, const struct terrain_column *column)
{
	float nearest = TERRAIN_RINGS - 1;
	for (uint32_t i = 0; i < terrain->view_count; i++) {
		const struct view *view = &terrain->views[i];
		float low[3] = {(float)(column->pos.x * 16.0 - view->camera.x),
				(float)(column->min_section * 16.0 - view->camera.y),
				(float)(column->pos.z * 16.0 - view->camera.z)};
		float high[3] = {low[0] + 16, low[1] + (float)column->section_count * 16,
				 low[2] + 16};
		float chunks =
			sqrtf((low[0] + 8) * (low[0] + 8) + (low[2] + 8) * (low[2] + 8)) / 16;
		chunks = view_sees_box(view, low, high) ? chunks : chunks * 2 + 1;
		nearest = MIN(nearest, chunks);
	}
	return (uint32_t)nearest;
}

static void dequeue(struct terrain_column *column)
{
	if (column->link) {
		*column->link = column->next;
		if (column->next) {
			column->next->link = column->link;
		}
		column->link = nullptr;
	}
}

static void enqueue(struct terrain *terrain, struct terrain_column *column)
{
	column->ring = ring_of(terrain, column);
	column->link = &terrain->rings[column->ring];
	column->next = *column->link;
	if (column->next) {
		column->next->link = &column->next;
	}
	*column->link = column;
	terrain->nearest_ring = MIN(terrain->nearest_ring, column->ring);
}

struct terrain_column *terrain_next_column(struct terrain *terrain)
{
	while (terrain->nearest_ring < TERRAIN_RINGS && !terrain->rings[terrain->nearest_ring]) {
		terrain->nearest_ring++;
	}
	return terrain->nearest_ring < TERRAIN_RINGS ? terrain->rings[terrain->nearest_ring]
						     : nullptr;
}

/* A mesh depends on its neighbours' decisions, and those on their own neighbours. */
static int32_t reach_of(const struct terrain *terrain)
{
	return terrain_decides(terrain) ? 2 : 1;
}

static bool awaits_neighbours(const struct terrain *terrain, struct column_pos pos)
{
	int32_t reach = reach_of(terrain);
	for (int32_t z = pos.z - reach; z <= pos.z + reach; z++) {
		for (int32_t x = pos.x - reach; x <= pos.x + reach; x++) {
			if (world_column_pending(terrain->options.world,
						 (struct column_pos){x, z})) {
				return true;
			}
		}
	}
	return false;
}

void terrain_reconsider(struct terrain *terrain, struct terrain_column *column)
{
	bool waiting = column->in_range && column->dirty_count > 0;
	terrain->stats.waiting += (uint32_t)waiting - column->waiting;
	column->waiting = waiting;
	if (!waiting) {
		dequeue(column);
	} else if (!column->link && !awaits_neighbours(terrain, column->pos)) {
		enqueue(terrain, column);
	}
}

void terrain_dirty_section(struct terrain *terrain, struct terrain_column *column,
			   struct terrain_section *section)
{
	if (!section->dirty) {
		section->dirty = true;
		section->revision = ++terrain->last_revision;
		column->dirty_count++;
		terrain->stats.dirtied++;
	}
}

/* Sections from `low` to `high`, both included. */
static void dirty_span(struct terrain *terrain, struct terrain_column *column, int32_t low,
		       int32_t high, bool undecide)
{
	low = MAX(low, column->min_section);
	high = MIN(high, column->min_section + (int32_t)column->section_count - 1);
	undecide &= terrain_decides(terrain);
	for (int32_t y = low;
	     y <= high && (undecide || column->dirty_count < column->section_count); y++) {
		struct terrain_section *section = terrain_section_at(column, y);
		terrain_dirty_section(terrain, column, section);
		column->in_doubt |= undecide && section->decided;
		section->decided &= !undecide;
	}
	terrain_reconsider(terrain, column);
}

static void dirty_box(struct terrain *terrain, struct section_pos low, struct section_pos high,
		      bool undecide)
{
	for (int32_t z = low.z; z <= high.z; z++) {
		for (int32_t x = low.x; x <= high.x; x++) {
			struct terrain_column *column = terrain_column_at(terrain, x, z);
			if (column) {
				dirty_span(terrain, column, low.y, high.y, undecide);
			}
		}
	}
}

/* Out of range, a column is decided again only for a neighbour's job, so there must be one. */
static void settle_doubt(struct terrain *terrain, struct terrain_column *column)
{
	if (column && column->in_doubt && !column->in_range) {
		struct column_pos pos = column->pos;
		column->in_doubt = false;
		dirty_box(terrain, (struct section_pos){pos.x - 1, INT32_MIN, pos.z - 1},
			  (struct section_pos){pos.x + 1, INT32_MAX, pos.z + 1}, false);
	}
}

/* Something has changed that these sections hold, or have in their halos. */
static void invalidate(struct terrain *terrain, struct section_pos low, struct section_pos high)
{
	terrain->changes++;
	dirty_box(terrain, low, high, true);
	for (int32_t z = low.z; z <= high.z && terrain_decides(terrain); z++) {
		for (int32_t x = low.x; x <= high.x; x++) {
			settle_doubt(terrain, terrain_column_at(terrain, x, z));
		}
	}
}

void terrain_dirty_around(struct terrain *terrain, struct section_pos pos)
{
	dirty_box(terrain, (struct section_pos){pos.x - 1, pos.y - 1, pos.z - 1},
		  (struct section_pos){pos.x + 1, pos.y + 1, pos.z + 1}, false);
}

static void forget_decisions(struct terrain *terrain, struct terrain_column *column)
{
	for (uint32_t i = 0; i < column->section_count; i++) {
		struct terrain_section *section = &column->sections[i];
		decision_release(terrain, section->decision);
		section->decision = nullptr;
		section->decided = section->ever_decided = false;
	}
	column->in_doubt = false;
}

void terrain_dirty_all(struct terrain *terrain, bool undecide)
{
	terrain->changes++;
	struct terrain_column *column;
	for (size_t at = 0; (column = next_loaded(terrain, &at));) {
		if (undecide) {
			forget_decisions(terrain, column);
		}
		dequeue(column);
		dirty_span(terrain, column, INT32_MIN, INT32_MAX, false);
	}
}

int terrain_show(struct terrain *terrain, struct terrain_column *column, int32_t y,
		 const struct mesh *mesh)
{
	const struct terrain_sink *sink = &terrain->options.sink;
	struct terrain_section *section = terrain_section_at(column, y);
	struct section_pos pos = {column->pos.x, y, column->pos.z};
	if (mesh) {
		terrain->stats.published++;
		int error = sink->publish(sink->user, pos, mesh);
		if (error) {
			return error;
		}
	} else if (section->shown) {
		sink->retract(sink->user, pos);
	}
	section->shown = mesh;
	column->meshed_count += !section->meshed;
	section->meshed = true;
	return 0;
}

static void retract_column(struct terrain *terrain, struct terrain_column *column)
{
	for (uint32_t i = 0; i < column->section_count; i++) {
		terrain_show(terrain, column, column->min_section + (int32_t)i, nullptr);
		column->sections[i].meshed = false;
	}
	column->meshed_count = 0;
}

void terrain_retract_all(struct terrain *terrain)
{
	struct terrain_column *column;
	for (size_t at = 0; (column = next_loaded(terrain, &at));) {
		retract_column(terrain, column);
	}
}

static void give_back(struct terrain *terrain, struct terrain_column *column)
{
	if (column && column->section_count <= USUAL_SECTIONS) {
		spares_give(&terrain->spare_columns, column);
	} else {
		free(column);
	}
}

static void free_column(struct terrain *terrain, struct terrain_column *column)
{
	retract_column(terrain, column);
	forget_decisions(terrain, column);
	column->in_range = false;
	terrain_reconsider(terrain, column);
	terrain->sweep_again |= terrain->running_count > 0;
	give_back(terrain, column);
}

/* The meshes of the column that it replaces stay, where both have a section. */
static void inherit_meshes(struct terrain_column *column, struct terrain_column *old)
{
	for (uint32_t i = 0; i < column->section_count; i++) {
		struct terrain_section *section = &column->sections[i];
		struct terrain_section *before =
			terrain_section_at(old, column->min_section + (int32_t)i);
		if (before) {
			section->shown = before->shown;
			before->shown = false;
		}
		section->meshed = old->meshed_count == old->section_count;
		column->meshed_count += section->meshed;
	}
}

static struct terrain_column *new_column(struct terrain *terrain, const struct world_column *loaded)
{
	uint32_t count = loaded->column->section_count;
	struct terrain_column *column =
		count <= USUAL_SECTIONS
			? spares_take(&terrain->spare_columns)
			: malloc(sizeof(*column) + count * sizeof(*column->sections));
	if (!column) {
		return nullptr;
	}
	*column = (struct terrain_column){.pos = loaded->column->pos,
					  .lifetime = loaded->lifetime,
					  .min_section = loaded->column->min_section,
					  .section_count = count,
					  .dirty_count = count,
					  .in_range = is_in_range(terrain, loaded->column->pos)};
	for (uint32_t i = 0; i < count; i++) {
		column->sections[i] = (struct terrain_section){.dirty = true};
	}
	return column;
}

/* Makes the record of a column agree with the world. Its height is fixed for a lifetime. */
static void take_in(struct terrain *terrain, struct column_pos pos)
{
	const struct world_column *loaded = world_column(terrain->options.world, pos);
	struct terrain_column *old = terrain_column_at(terrain, pos.x, pos.z);
	if (loaded && old && loaded->lifetime == old->lifetime) {
		return;
	}
	struct terrain_column *column = loaded ? new_column(terrain, loaded) : nullptr;
	if (!column || map_put(&terrain->columns, column_key(pos), column) < 0) {
		give_back(terrain, column);
		map_remove(&terrain->columns, column_key(pos));
		terrain->look_again |= loaded != nullptr;
	} else if (old) {
		inherit_meshes(column, old);
	}
	if (old) {
		free_column(terrain, old);
	}
}

static void column_changed(struct world_listener *listener, struct column_pos pos)
{
	struct terrain *terrain = CONTAINER_OF(listener, struct terrain, listener);
	bool existed = terrain_column_at(terrain, pos.x, pos.z);
	take_in(terrain, pos);
	if (existed || world_column(terrain->options.world, pos)) {
		invalidate(terrain, (struct section_pos){pos.x - 1, INT32_MIN, pos.z - 1},
			   (struct section_pos){pos.x + 1, INT32_MAX, pos.z + 1});
		if (!terrain_decides(terrain)) {
			return;
		}
	}
	/* An empty span: the columns that waited for this one are only looked at again. */
	int32_t reach = reach_of(terrain);
	dirty_box(terrain, (struct section_pos){pos.x - reach, 1, pos.z - reach},
		  (struct section_pos){pos.x + reach, 0, pos.z + reach}, false);
}

static void block_changed(struct world_listener *listener, struct block_pos pos)
{
	invalidate(CONTAINER_OF(listener, struct terrain, listener),
		   section_of((struct block_pos){pos.x - 1, pos.y - 1, pos.z - 1}),
		   section_of((struct block_pos){pos.x + 1, pos.y + 1, pos.z + 1}));
}

static void light_changed(struct world_listener *listener, struct section_pos pos)
{
	invalidate(CONTAINER_OF(listener, struct terrain, listener),
		   (struct section_pos){pos.x - 1, pos.y - 1, pos.z - 1},
		   (struct section_pos){pos.x + 1, pos.y + 1, pos.z + 1});
}

void terrain_columns_init(struct terrain *terrain)
{
	terrain->listener = (struct world_listener){.column_changed = column_changed,
						    .block_changed = block_changed,
						    .light_changed = light_changed};
	terrain->spare_columns.item_bytes =
		sizeof(struct terrain_column) + USUAL_SECTIONS * sizeof(struct terrain_section);
	world_listen(terrain->options.world, &terrain->listener);
}

void terrain_columns_finish(struct terrain *terrain)
{
	world_unlisten(terrain->options.world, &terrain->listener);
	struct terrain_column *column;
	for (size_t at = 0; (column = next_loaded(terrain, &at));) {
		free_column(terrain, column);
	}
	map_finish(&terrain->columns);
	spares_finish(&terrain->spare_columns);
}

/* Takes in the columns in range for which there was no memory when they arrived. */
static void look_for_missed(struct terrain *terrain)
{
	terrain->look_again = false;
	for (uint32_t i = 0; i < terrain->view_count; i++) {
		struct column_pos centre = camera_column(&terrain->views[i].camera);
		int32_t reach = (int32_t)terrain->views[i].distance + KEPT_MARGIN;
		for (int32_t z = centre.z - reach; z <= centre.z + reach; z++) {
			for (int32_t x = centre.x - reach; x <= centre.x + reach; x++) {
				if (!terrain_column_at(terrain, x, z)) {
					column_changed(&terrain->listener,
						       (struct column_pos){x, z});
				}
			}
		}
	}
}

static bool views_differ(const struct terrain *terrain, const struct view *views, uint32_t count)
{
	bool differ = count != terrain->view_count;
	for (uint32_t i = 0; i < count && !differ; i++) {
		const struct view *old = &terrain->views[i];
		float cosine = old->forward[0] * views[i].forward[0] +
			       old->forward[1] * views[i].forward[1] +
			       old->forward[2] * views[i].forward[2];
		differ = column_key(camera_column(&old->camera)) !=
				 column_key(camera_column(&views[i].camera)) ||
			 old->distance != views[i].distance ||
			 (terrain->stats.waiting > 0 && cosine < TURN_COSINE);
	}
	return differ;
}

void terrain_aim(struct terrain *terrain, const struct view *views, uint32_t view_count)
{
	if (views_differ(terrain, views, view_count)) {
		terrain->view_count = view_count;
		size_t most = 0;
		for (uint32_t i = 0; i < view_count; i++) {
			terrain->views[i] = views[i];
			size_t radius = views[i].distance + KEPT_MARGIN;
			most += radius * radius * 13 / 4;
		}
		/* So that streaming allocates nothing. If this fails, it does. */
		spares_reserve(&terrain->spare_columns, most);
		struct terrain_column *column;
		for (size_t at = 0; (column = next_loaded(terrain, &at));) {
			column->in_range = is_in_range(terrain, column->pos);
			dequeue(column);
			terrain_reconsider(terrain, column);
			settle_doubt(terrain, column);
		}
	}
	if (terrain->look_again) {
		look_for_missed(terrain);
	}
}

void terrain_borrow_columns(const struct world *world, struct column_pos pos,
			    const struct column **columns)
{
	for (int32_t i = 0; i < AROUND_COLUMNS; i++) {
		const struct world_column *loaded = world_column(
			world, (struct column_pos){pos.x + i % 3 - 1, pos.z + i / 3 - 1});
		columns[i] = loaded ? loaded->column : nullptr;
	}
}
