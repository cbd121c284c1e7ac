/*
 * Brings columns from their source, nearest first: reads through the loop, decoding on the pool.
 * When following, it brings them again whenever they are saved. Owner thread only.
 */
#pragma once

#include "world/world.h"

struct stream;

/* The wish for one column. The caller owns it, sets `pos`, and may read `settled`. */
struct ticket {
	struct column_pos pos;
	bool settled; /* its first outcome has been delivered */

	enum {
		TICKET_IDLE,
		TICKET_QUEUED,
		TICKET_FETCHING,
		TICKET_BACKING_OFF
	} state;
	bool has_column;
	bool saved_meanwhile; /* while it was being fetched */
	uint8_t failures;     /* in a row */
	uint32_t priority, queue_index;
	uint32_t read_s; /* when it was last read, by the clock of the header's timestamps */
	uint64_t digest; /* of the bytes last decoded without a fault, or 0 */
	struct region *region;
	struct fetch *fetch;
};

/*
 * Takes over `column`, which is nullptr where there is none. It is called for every ticket once,
 * and again only with a change. It may not call the stream.
 */
typedef void stream_delivery(void *user, struct ticket *ticket, const struct column *column);

struct stream *stream_create(const struct world_options *options, stream_delivery *deliver,
			     void *user);
/* Every ticket has been removed. Waits for the reads and jobs that they left behind. */
void stream_destroy(struct stream *stream);

/* Makes room for the tickets of `areas` squares with the given side, in columns. */
int stream_reserve(struct stream *stream, uint32_t areas, uint32_t side);
int stream_add(struct stream *stream, struct ticket *ticket);
void stream_remove(struct stream *stream, struct ticket *ticket);
/* Sets what "nearest" is measured from, and starts on what has been added. */
void stream_aim(struct stream *stream, const struct column_pos *centres, uint32_t count);

/* Tickets that are not at rest. */
uint32_t stream_pending(const struct stream *stream);
/* Chunks read from the region folder so far. */
uint64_t stream_reads(const struct stream *stream);
