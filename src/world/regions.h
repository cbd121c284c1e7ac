/* The region files that streaming has open, and their headers. Owner thread only. */
#pragma once

#include "base/map.h"
#include "world/spares.h"
#include "world/watch.h"

enum region_kind {
	REGION_BLOCKS,
	REGION_ENTITIES,
	REGION_KINDS
};

struct ticket;

/* One of a region's two files. */
struct region_part {
	struct region *region;
	struct region_file file;
	struct region_header last_header; /* before the latest refresh */
	struct region_stamp last_stamp;
	struct loop_read header_read;
	struct watched watched;
	bool rewritten; /* the latest refresh found it written with no new timestamp */
};

struct region {
	struct regions *regions;
	struct region_pos pos;
	struct region_part parts[REGION_KINDS];
	struct ticket *tickets[REGION_SLOTS];
	uint32_t users;
	uint32_t reads; /* in flight; the files stay as they are until there are none */
	enum {
		REGION_READY,
		REGION_WAITING, /* for its reads to end, before a refresh */
		REGION_REFRESHING
	} state;
	bool refresh_again;
	struct loop_timer retry;
	int64_t last_wait_ns; /* of region_refresh_later() */
};

/* The caller fills in the first three fields. */
struct regions {
	struct loop *loop;
	/* New headers are in place. It may not release a region. */
	void (*refreshed)(struct regions *regions, struct region *region);
	bool follow;

	char folders[REGION_KINDS][PATH_MAX];
	struct watch *watches[REGION_KINDS];
	struct map open, warned;
	struct spares spares;
};

int regions_init(struct regions *regions, const char *region_folder);
/* Every region has been released. Waits for their reads. */
void regions_finish(struct regions *regions);

/* Counts a user. A region that was not open is refreshing. nullptr when out of memory. */
struct region *regions_acquire(struct regions *regions, struct region_pos pos);
void region_release(struct region *region);

/* For a ready region. The read's callback calls region_read_ended(), which may free the region. */
void region_read(struct region *region, enum region_kind kind, struct loop_read *read);
void region_read_ended(struct region *region);

/* Opens the files again and reads their headers, no later than the deadline. */
void region_refresh_by(struct region *region, int64_t deadline_ns);
/* The same for a disk that fails: each wait is twice the last. */
void region_refresh_later(struct region *region);
/* True if something may be writing the file, so that a fault in it may pass. */
bool region_is_busy(const struct region *region, enum region_kind kind);
/* Logs the first problem of each file. */
void region_report(struct region *region, enum region_kind kind, struct column_pos pos,
		   const char *problem);
