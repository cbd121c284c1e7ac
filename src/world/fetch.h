/* The part of bringing one column that runs on a worker. */
#pragma once

#include "anvil/chunk.h"
#include "world/regions.h"
#include "world/world.h"

/* What all fetches share. Workers touch only their own decoder. */
struct fetch_source {
	struct states *states;
	const struct column *(*generate)(struct states *states, struct column_pos pos);
	struct dimension dimension;
	bool take_digests;
	struct decoder *decoders[POOL_MAX_WORKERS];
};

struct fetch_part {
	struct fetch *fetch;
	struct loop_read read; /* `size` is 0 where there is nothing to read */
	int error;             /* as from decode_column() */
	bool unread;           /* the disk failed, and not the data, so it may pass */
	char problem[192];
};

struct fetch {
	struct job job;
	struct fetch_source *source;
	struct column_pos pos;
	struct fetch_part parts[REGION_KINDS];
	uint64_t digest; /* what the ticket has; then that of the bytes just read */
	bool unchanged;  /* the two were the same, so nothing was decoded */
	const struct column *column;

	/* The owner's. */
	struct stream *stream;
	struct ticket *ticket; /* nullptr once that has been removed */
	struct region *region;
	uint32_t reads_left;
	uint8_t *buffer;
	size_t capacity;
	struct fetch *next_unused;
};

void fetch_run(struct job *job, uint32_t worker);
void fetch_fail(struct fetch_part *part, int error, const char *problem);
