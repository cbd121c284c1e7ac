#include "world/regions.h"

#include "base/clock.h"
#include "base/util.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

constexpr int64_t BURST_NS = 100 * NS_PER_MS;
/* A file that was written longer ago than this is at rest, and its faults are there to stay. */
constexpr int64_t BUSY_NS = 10 * NS_PER_S;

static void begin_refresh(struct region *region);

static void destroy_region(struct region *region)
{
	struct regions *regions = region->regions;
	for (size_t kind = 0; kind < REGION_KINDS; kind++) {
		if (regions->watches[kind]) {
			watch_remove(regions->watches[kind], &region->parts[kind].watched);
		}
		region_close(&region->parts[kind].file);
	}
	loop_timer_cancel(regions->loop, &region->retry);
	map_remove(&regions->open, region_key(region->pos));
	spares_give(&regions->spares, region);
}

static void refresh(void *user)
{
	struct region *region = user;
	if (region->state == REGION_REFRESHING) {
		region->refresh_again = true;
	} else if (region->reads) {
		region->state = REGION_WAITING;
	} else {
		begin_refresh(region);
	}
}

/* A file that has only grown is being saved to by the game, which will write the header next. */
static bool is_rewritten(const struct region_part *part)
{
	const struct region_header *header = &part->file.header;
	struct region_stamp stamp = part->file.stamp;
	bool only_grown = stamp.inode == part->last_stamp.inode &&
			  stamp.size > part->last_stamp.size &&
			  memcmp(header, &part->last_header, sizeof(*header)) == 0;
	return !region_stamps_equal(stamp, part->last_stamp) && !only_grown &&
	       memcmp(header->timestamps, part->last_header.timestamps,
		      sizeof(header->timestamps)) == 0;
}

static void end_refresh(struct region *region)
{
	for (size_t kind = 0; kind < REGION_KINDS; kind++) {
		region->parts[kind].rewritten = is_rewritten(&region->parts[kind]);
	}
	region->state = REGION_READY;
	if (region->refresh_again) {
		region->refresh_again = false;
		region_refresh_by(region, 0);
	}
	region->regions->refreshed(region->regions, region);
}

void region_read(struct region *region, enum region_kind kind, struct loop_read *read)
{
	region->reads++;
	read->fd = region->parts[kind].file.fd;
	loop_read(region->regions->loop, read);
}

void region_read_ended(struct region *region)
{
	if (--region->reads) {
		return;
	}
	if (!region->users) {
		destroy_region(region);
	} else if (region->state == REGION_REFRESHING) {
		end_refresh(region);
	} else if (region->state == REGION_WAITING) {
		begin_refresh(region);
	}
}

static void header_arrived(struct loop_read *read, int64_t result)
{
	struct region_part *part = CONTAINER_OF(read, struct region_part, header_read);
	region_header_arrived(&part->file, result);
	region_read_ended(part->region);
}

static void begin_refresh(struct region *region)
{
	region->state = REGION_REFRESHING;
	for (enum region_kind kind = 0; kind < REGION_KINDS; kind++) {
		struct region_part *part = &region->parts[kind];
		part->last_header = part->file.header;
		part->last_stamp = part->file.stamp;
		region_close(&part->file);
		if (region_open(&part->file, region->regions->folders[kind], region->pos)) {
			part->header_read = (struct loop_read){.buffer = &part->file.header,
							       .size = sizeof(part->file.header),
							       .done = header_arrived};
			region_read(region, kind, &part->header_read);
		}
	}
	if (!region->reads && region->users) {
		end_refresh(region);
	} else if (!region->reads) {
		region->state = REGION_READY;
	}
}

static void file_written(struct watched *watched)
{
	refresh(watched->user);
}

void region_refresh_by(struct region *region, int64_t deadline_ns)
{
	if (!region->retry.armed || deadline_ns < region->retry.deadline_ns) {
		loop_timer_set(region->regions->loop, &region->retry, deadline_ns);
	}
}

void region_refresh_later(struct region *region)
{
	if (!region->retry.armed) {
		region->last_wait_ns = region_next_wait_ns(region->last_wait_ns);
		region_refresh_by(region, clock_now_ns() + region->last_wait_ns);
	}
}

static struct region *create_region(struct regions *regions, struct region_pos pos)
{
	struct region *region = spares_take(&regions->spares);
	if (!region) {
		return nullptr;
	}
	region->regions = regions;
	region->pos = pos;
	region->retry = (struct loop_timer){.fire = refresh, .user = region};
	int error = map_put(&regions->open, region_key(pos), region);
	for (size_t kind = 0; kind < REGION_KINDS; kind++) {
		struct region_part *part = &region->parts[kind];
		part->region = region;
		part->file.fd = -1;
		part->watched =
			(struct watched){.pos = pos, .changed = file_written, .user = region};
		if (!error && regions->watches[kind]) {
			error = watch_add(regions->watches[kind], &part->watched);
		}
	}
	if (error) {
		destroy_region(region);
		return nullptr;
	}
	begin_refresh(region);
	return region;
}

struct region *regions_acquire(struct regions *regions, struct region_pos pos)
{
	struct region *region = map_get(&regions->open, region_key(pos));
	if (region || (region = create_region(regions, pos))) {
		region->users++;
	}
	return region;
}

void region_release(struct region *region)
{
	if (--region->users == 0 && region->reads == 0) {
		destroy_region(region);
	}
}

bool region_is_busy(const struct region *region, enum region_kind kind)
{
	const struct region_part *part = &region->parts[kind];
	struct region_stamp stamp = region_stamp(region->regions->folders[kind], region->pos);
	int64_t now_ns = clock_read_ns(CLOCK_REALTIME);
	/* A file that is gone may be about to be replaced. */
	return !region_stamps_equal(stamp, part->file.stamp) ||
	       (!stamp.inode && !part->file.error) ||
	       (stamp.modified_ns > now_ns - BUSY_NS && stamp.modified_ns < now_ns + BUSY_NS);
}

void region_report(struct region *region, enum region_kind kind, struct column_pos pos,
		   const char *problem)
{
	struct regions *regions = region->regions;
	uint64_t key = region_key(region->pos) * REGION_KINDS + kind;
	if (!map_get(&regions->warned, key)) {
		map_put(&regions->warned, key, regions);
		region_warn(regions->folders[kind], pos, problem);
	}
}

int regions_init(struct regions *regions, const char *region_folder)
{
	regions->spares.item_bytes = sizeof(struct region);
	snprintf(regions->folders[REGION_BLOCKS], PATH_MAX, "%s", region_folder);
	region_entity_folder(regions->folders[REGION_ENTITIES], region_folder);
	for (size_t kind = 0; kind < REGION_KINDS && regions->follow; kind++) {
		regions->watches[kind] =
			watch_create(regions->loop, regions->folders[kind], BURST_NS);
		if (!regions->watches[kind]) {
			return -ENOMEM;
		}
	}
	return 0;
}

void regions_finish(struct regions *regions)
{
	while (regions->open.count) {
		loop_dispatch(regions->loop, NEVER_NS);
	}
	for (size_t kind = 0; kind < REGION_KINDS; kind++) {
		watch_destroy(regions->watches[kind]);
	}
	map_finish(&regions->open);
	map_finish(&regions->warned);
	spares_finish(&regions->spares);
}
