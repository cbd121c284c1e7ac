#include "world/world.h"

#include "anvil/region.h"
#include "base/log.h"
#include "world/slot.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Columns are kept this much further out than they are loaded, so that pacing costs nothing. */
constexpr int KEEP_MARGIN = 2;

static uint64_t new_lifetime(void)
{
	static _Atomic uint64_t last;
	return ++last;
}

static void tell_column_changed(const struct world *world, struct column_pos pos)
{
	for (struct world_listener *listener = world->listeners; listener;
	     listener = listener->next) {
		if (listener->column_changed) {
			listener->column_changed(listener, pos);
		}
	}
}

static void tell_light_changed(const struct world *world, const struct column *before,
			       const struct column *after)
{
	for (uint32_t i = 0; i < after->section_count; i++) {
		struct section_pos pos = {after->pos.x, after->min_section + (int32_t)i,
					  after->pos.z};
		if (after->sections[i] == column_section(before, pos.y)) {
			continue;
		}
		for (struct world_listener *each = world->listeners; each; each = each->next) {
			if (each->light_changed) {
				each->light_changed(each, pos);
			}
		}
	}
}

static bool same_height(const struct column *a, const struct column *b)
{
	return a->min_section == b->min_section && a->section_count == b->section_count;
}

static int reserve_revisions(struct slot *slot, uint32_t count)
{
	if (count <= slot->revision_capacity) {
		return 0;
	}
	uint32_t *revisions = calloc(count, sizeof(*revisions));
	if (!revisions) {
		return -ENOMEM;
	}
	memcpy(revisions, slot->revisions, slot->revision_capacity * sizeof(*revisions));
	if (slot->revisions != slot->inline_revisions) {
		free(slot->revisions);
	}
	slot->shown.revisions = slot->revisions = revisions;
	slot->revision_capacity = count;
	return 0;
}

/* Replaces the shown column with a new reference to `column`, which may be nullptr. Tells nobody.
 */
static void set_shown(struct world *world, struct slot *slot, const struct column *column)
{
	const struct column *old = slot->shown.column;
	if (old && column && same_height(old, column)) {
		for (uint32_t i = 0; i < column->section_count; i++) {
			slot->revisions[i] += column->sections[i] != old->sections[i];
		}
	} else {
		slot->shown.lifetime = column ? new_lifetime() : 0;
	}
	slot->shown.column = column_retain(column);
	world->loaded += (uint32_t)(column != nullptr) - (old != nullptr);
	column_release(old);
}

/* The same for a column made from the shown one, which leaves a newer arrival waiting. */
static void amend_shown(struct world *world, struct slot *slot, const struct column *column)
{
	if (slot->latest == slot->shown.column) {
		column_release(slot->latest);
		slot->latest = column_retain(column);
	}
	set_shown(world, slot, column);
}

void slot_show(struct world *world, struct slot *slot)
{
	set_shown(world, slot, slot->latest);
	tell_column_changed(world, slot->ticket.pos);
}

void slot_show_light(struct world *world, struct slot *slot, const struct column *relit)
{
	const struct column *before = column_retain(slot->shown.column);
	amend_shown(world, slot, relit);
	tell_light_changed(world, before, relit);
	column_release(before);
	column_release(relit);
}

/* Takes over `column`, which may be nullptr. */
static void set_latest(struct world *world, struct slot *slot, const struct column *column)
{
	relight_forget(world, slot);
	world->came_unlit -= slot->latest && !slot->came_lit;
	column_release(slot->latest);
	slot->latest = column;
	slot->came_lit = column && column->lit;
	world->came_unlit += column && !column->lit;
}

static int accept_column(struct world *world, struct slot *slot, const struct column *column)
{
	int error = column ? reserve_revisions(slot, column->section_count) : 0;
	if (error) {
		column_release(column);
		column = nullptr;
	}
	bool blocks_changed = column || slot->latest;
	set_latest(world, slot, column);
	if (!column || column->lit) {
		slot_show(world, slot);
	}
	if (blocks_changed) {
		relight_around(world, slot->ticket.pos);
	} else {
		relight_resume_around(world, slot->ticket.pos);
	}
	return error;
}

static void deliver(void *user, struct ticket *ticket, const struct column *column)
{
	if (accept_column(user, CONTAINER_OF(ticket, struct slot, ticket), column) < 0) {
		log_warn("out of memory while loading chunk %d,%d", ticket->pos.x, ticket->pos.z);
	}
}

static struct slot *get_slot(struct world *world, struct column_pos pos)
{
	struct slot *slot = slot_at(world, pos);
	if (slot || !(slot = spares_take(&world->spare_slots))) {
		return slot;
	}
	if (map_put(&world->slots, column_key(pos), slot) < 0) {
		spares_give(&world->spare_slots, slot);
		return nullptr;
	}
	slot->ticket.pos = pos;
	slot->shown.revisions = slot->revisions = slot->inline_revisions;
	slot->revision_capacity = SLOT_INLINE_SECTIONS;
	return slot;
}

static void free_slot(struct world *world, struct slot *slot)
{
	if (slot->streamed) {
		stream_remove(world->stream, &slot->ticket);
	}
	set_latest(world, slot, nullptr);
	set_shown(world, slot, nullptr);
	if (slot->revisions != slot->inline_revisions) {
		free(slot->revisions);
	}
	spares_give(&world->spare_slots, slot);
}

void world_drop_column(struct world *world, struct column_pos pos)
{
	bool awaited = world_column_pending(world, pos);
	struct slot *slot = map_remove(&world->slots, column_key(pos));
	if (!slot) {
		return;
	}
	bool shown = slot->shown.column;
	free_slot(world, slot);
	if (shown || awaited) {
		tell_column_changed(world, pos);
	}
	relight_resume_around(world, pos);
}

int world_put_column(struct world *world, const struct column *column)
{
	struct slot *slot = get_slot(world, column->pos);
	if (!slot) {
		column_release(column);
		return -ENOMEM;
	}
	return accept_column(world, slot, column);
}

/* In range, or beside a column that is. */
static bool is_wanted(struct column_pos pos, const struct column_pos *centres, uint32_t count,
		      uint32_t radius)
{
	for (uint32_t i = 0; i < count; i++) {
		struct column_pos centre = centres[i];
		struct column_pos nearer = {pos.x + (pos.x < centre.x) - (pos.x > centre.x),
					    pos.z + (pos.z < centre.z) - (pos.z > centre.z)};
		if (column_in_range(nearer, centre, radius)) {
			return true;
		}
	}
	return false;
}

static void drop_unwanted(struct world *world, const struct column_pos *centres, uint32_t count,
			  uint32_t radius)
{
	for (size_t i = 0; i < world->slots.capacity;) {
		const struct map_entry *entry = &world->slots.entries[i];
		struct column_pos pos = {(int32_t)(entry->key >> 32), (int32_t)entry->key};
		if (entry->value && !is_wanted(pos, centres, count, radius + KEEP_MARGIN)) {
			world_drop_column(world, pos);
		} else {
			i++;
		}
	}
}

static int want_column(struct world *world, struct column_pos pos)
{
	struct slot *slot = get_slot(world, pos);
	if (!slot || (!slot->streamed && stream_add(world->stream, &slot->ticket) < 0)) {
		return -ENOMEM;
	}
	slot->streamed = true;
	return 0;
}

/* Passes over the columns that the last call wanted. */
static int want_around(struct world *world, struct column_pos centre, uint32_t radius)
{
	int32_t limit = REGION_LIMIT * 32;
	if (centre.x <= -limit || centre.x >= limit || centre.z <= -limit || centre.z >= limit) {
		return 0;
	}
	uint32_t known = world->short_of_slots ? 0 : world->centre_count;
	int32_t reach = (int32_t)radius + 1;
	for (int32_t z = centre.z - reach; z <= centre.z + reach; z++) {
		for (int32_t x = centre.x - reach; x <= centre.x + reach; x++) {
			struct column_pos pos = {x, z};
			if (is_wanted(pos, &centre, 1, radius) &&
			    !is_wanted(pos, world->centres, known, world->radius) &&
			    want_column(world, pos) < 0) {
				return -ENOMEM;
			}
		}
	}
	return 0;
}

void world_follow(struct world *world, const struct column_pos *centres, uint32_t count,
		  uint32_t radius)
{
	count = MIN(count, WORLD_MAX_CENTRES);
	bool same = count == world->centre_count && radius == world->radius;
	for (uint32_t i = 0; i < count && same; i++) {
		same = column_key(centres[i]) == column_key(world->centres[i]);
	}
	if (!world->stream || (same && !world->short_of_slots)) {
		return;
	}
	drop_unwanted(world, centres, count, radius);
	uint32_t side = 2 * (radius + 1 + KEEP_MARGIN) + 1;
	bool failed = spares_reserve(&world->spare_slots, (size_t)count * side * side) < 0 ||
		      stream_reserve(world->stream, count, side) < 0;
	for (uint32_t i = 0; i < count && !failed; i++) {
		failed = want_around(world, centres[i], radius) < 0;
	}
	for (uint32_t i = 0; i < count; i++) {
		world->centres[i] = centres[i];
	}
	world->centre_count = count;
	world->radius = radius;
	world->short_of_slots = failed;
	stream_aim(world->stream, centres, count);
}

struct world_progress world_progress(const struct world *world)
{
	struct world_progress progress = {.loaded = world->loaded,
					  .pending = world->stale_lights + world->light_jobs +
						     world->short_of_slots};
	if (world->stream) {
		progress.pending += stream_pending(world->stream);
		progress.reads = stream_reads(world->stream);
	}
	return progress;
}

const struct world_column *world_column(const struct world *world, struct column_pos pos)
{
	const struct slot *slot = slot_at(world, pos);
	return slot && slot->shown.column ? &slot->shown : nullptr;
}

bool world_column_pending(const struct world *world, struct column_pos pos)
{
	const struct slot *slot = slot_at(world, pos);
	return slot && !slot->shown.column &&
	       (slot->latest || (slot->streamed && !slot->ticket.settled));
}

state_id world_block(const struct world *world, struct block_pos pos)
{
	const struct world_column *loaded = world_column(world, column_of(pos));
	return loaded ? column_state(loaded->column, pos) : STATE_MISSING;
}

/* A copy of the column with the block changed, made taller if the block is beyond it. */
static struct column *column_with_block(const struct column *column, struct block_pos pos,
					state_id state)
{
	int32_t y = pos.y >> 4;
	int32_t low = MIN(column->min_section, y);
	int32_t high = MAX(column->min_section + (int32_t)column->section_count, y + 1);
	struct column *copy = column_extend(column, low, (uint32_t)(high - low));
	if (!copy) {
		return nullptr;
	}
	const struct section *old = copy->sections[y - low];
	copy->sections[y - low] = section_with_block(old, cell_of(pos), state);
	section_release(old);
	if (!copy->sections[y - low]) {
		column_release(copy);
		return nullptr;
	}
	return copy;
}

/* Shows a written column with its mended light. Nobody is told until all of it is in place. */
static int show_write(struct world *world, const struct column *written, struct block_pos pos)
{
	struct slot *slots[LIGHT_AREA_COLUMNS];
	struct light_area area = {world->options.pack, world->options.has_sky, {nullptr}};
	const struct column *relit[LIGHT_AREA_COLUMNS] = {nullptr};
	for (uint32_t i = 0; i < LIGHT_AREA_COLUMNS; i++) {
		slots[i] = slot_around(world, written->pos, i);
		area.columns[i] = slots[i] ? slots[i]->shown.column : nullptr;
	}
	bool grew = !same_height(written, area.columns[LIGHT_AREA_MIDDLE]);
	area.columns[LIGHT_AREA_MIDDLE] = written;
	if (reserve_revisions(slots[LIGHT_AREA_MIDDLE], written->section_count) < 0 ||
	    light_after_write(&area, pos, relit) < 0) {
		return -ENOMEM;
	}
	amend_shown(world, slots[LIGHT_AREA_MIDDLE], written);
	for (uint32_t i = 0; i < LIGHT_AREA_COLUMNS; i++) {
		if (relit[i]) {
			column_retain(area.columns[i]);
			amend_shown(world, slots[i], relit[i]);
		}
	}
	relight_restart_around(world, written->pos);
	if (grew) {
		tell_column_changed(world, written->pos);
	}
	for (struct world_listener *listener = world->listeners; listener;
	     listener = listener->next) {
		if (listener->block_changed) {
			listener->block_changed(listener, pos);
		}
	}
	for (uint32_t i = 0; i < LIGHT_AREA_COLUMNS; i++) {
		if (relit[i]) {
			tell_light_changed(world, area.columns[i], relit[i]);
			column_release(area.columns[i]);
			column_release(relit[i]);
		}
	}
	return 0;
}

int world_set_block(struct world *world, struct block_pos pos, state_id state)
{
	const struct world_column *loaded = world_column(world, column_of(pos));
	if (!loaded) {
		return -ENOENT;
	}
	int32_t min_y = world->options.min_y;
	if (!column_section(loaded->column, pos.y >> 4) &&
	    (pos.y < min_y || pos.y >= min_y + world->options.height)) {
		return -ERANGE;
	}
	if (state == STATE_MISSING || state >= states_count(world->options.states)) {
		return -EINVAL;
	}
	struct column *written = column_with_block(loaded->column, pos, state);
	int error = written ? show_write(world, written, pos) : -ENOMEM;
	column_release(written);
	return error;
}

struct world *world_create(const struct world_options *options)
{
	struct world *world = calloc(1, sizeof(*world));
	if (!world) {
		return nullptr;
	}
	world->options = *options;
	world->lifetime = (uint32_t)new_lifetime();
	world->spare_slots.item_bytes = sizeof(struct slot);
	pack_retain(options->pack);
	relight_init(world);
	if ((options->region_folder || options->generate) &&
	    !(world->stream = stream_create(options, deliver, world))) {
		world_destroy(world);
		return nullptr;
	}
	return world;
}

void world_destroy(struct world *world)
{
	if (!world) {
		return;
	}
	for (size_t i = 0; i < world->slots.capacity; i++) {
		if (world->slots.entries[i].value) {
			free_slot(world, world->slots.entries[i].value);
		}
	}
	map_finish(&world->slots);
	stream_destroy(world->stream);
	relight_finish(world);
	spares_finish(&world->spare_slots);
	pack_release(world->options.pack);
	free(world);
}

uint32_t world_lifetime(const struct world *world)
{
	return world->lifetime;
}

void world_heights(const struct world *world, int32_t *min_y, int32_t *height)
{
	*min_y = world->options.min_y;
	*height = world->options.height;
}

void world_set_pack(struct world *world, struct pack *pack)
{
	pack_retain(pack);
	pack_release(world->options.pack);
	world->options.pack = pack;
	relight_resume_all(world);
}

void world_announce(const struct world *world)
{
	/* Scattered: in the order of their hashes, keys pile up in a listener's growing map. */
	constexpr size_t ODD_STRIDE = 0x9e3779b9;
	for (size_t i = 0; i < world->slots.capacity; i++) {
		const struct slot *slot =
			world->slots.entries[i * ODD_STRIDE % world->slots.capacity].value;
		if (slot && slot->shown.column) {
			tell_column_changed(world, slot->ticket.pos);
		}
	}
}

void world_listen(struct world *world, struct world_listener *listener)
{
	listener->next = world->listeners;
	world->listeners = listener;
}

void world_unlisten(struct world *world, struct world_listener *listener)
{
	for (struct world_listener **link = &world->listeners; *link; link = &(*link)->next) {
		if (*link == listener) {
			*link = listener->next;
			return;
		}
	}
}
