#include "world/stream.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "world/fetch.h"

#include <errno.h>
#include <stdlib.h>

constexpr int FETCHES_PER_WORKER = 16;
/* Decoding keeps to twice the radius of meshing, so that workers have a backlog of meshes. */
constexpr int DECODE_LEAD = 4;
/* Holds nearly every record. A larger buffer is given back after use. */
constexpr size_t USUAL_BUFFER_BYTES = 64 * KIB;
/* The waits double: 20 to 320 ms. */
constexpr int64_t FIRST_RETRY_NS = 20 * NS_PER_MS;
constexpr int MAX_RETRIES = 5;
/* Timestamps are whole seconds, so a save this near to our read may not have changed one. */
constexpr int TIMESTAMP_SLACK_S = 2;

struct stream {
	struct pool *pool;
	stream_delivery *deliver;
	void *user;
	struct fetch_source source;
	struct regions regions;

	struct column_pos centres[WORLD_MAX_CENTRES];
	uint32_t centre_count;
	struct ticket **queue; /* nearest last, once sorted; there is room for every ticket */
	size_t queued, queue_capacity, ticket_count;
	bool sorted;
	uint32_t pending;
	uint64_t reads;

	struct fetch *unused;
	uint32_t fetch_count, fetching;
	struct fetch fetches[];
};

static void pump(struct stream *stream);

static void set_state(struct stream *stream, struct ticket *ticket, uint32_t state)
{
	stream->pending -= ticket->state != TICKET_IDLE;
	stream->pending += state != TICKET_IDLE;
	ticket->state = state;
}

static void enqueue(struct stream *stream, struct ticket *ticket)
{
	set_state(stream, ticket, TICKET_QUEUED);
	ticket->queue_index = (uint32_t)stream->queued;
	stream->queue[stream->queued++] = ticket;
	stream->sorted = false;
}

static int farthest_first(const void *first, const void *second)
{
	const struct ticket *a = *(struct ticket *const *)first;
	const struct ticket *b = *(struct ticket *const *)second;
	return (a->priority < b->priority) - (a->priority > b->priority);
}

static void sort_queue(struct stream *stream)
{
	for (size_t i = 0; i < stream->queued; i++) {
		struct ticket *ticket = stream->queue[i];
		ticket->priority =
			column_priority(ticket->pos, stream->centres, stream->centre_count);
	}
	qsort(stream->queue, stream->queued, sizeof(*stream->queue), farthest_first);
	for (uint32_t i = 0; i < stream->queued; i++) {
		stream->queue[i]->queue_index = i;
	}
	stream->sorted = true;
}

/* A server may be halfway through a write, which reading the header and record again gets past. */
static bool back_off(struct stream *stream, struct ticket *ticket, enum region_kind kind, int error)
{
	if (ticket->failures >= MAX_RETRIES || error == -ENOTSUP ||
	    (error != -ENOMEM && !region_is_busy(ticket->region, kind))) {
		return false;
	}
	region_refresh_by(ticket->region, clock_now_ns() + (FIRST_RETRY_NS << ticket->failures++));
	set_state(stream, ticket, TICKET_BACKING_OFF);
	return true;
}

static void conclude(struct stream *stream, struct ticket *ticket, const struct fetch *fetch)
{
	enum region_kind kind = fetch->column ? REGION_ENTITIES : REGION_BLOCKS;
	const struct fetch_part *part = &fetch->parts[kind];
	bool faulty = part->error && part->error != -ENOENT;
	bool vanished = part->error == -ENOENT && !fetch->column && ticket->has_column;
	if ((faulty || vanished) && back_off(stream, ticket, kind, part->error)) {
		column_release(fetch->column);
		return;
	}
	if (faulty) {
		region_report(ticket->region, kind, ticket->pos, part->problem);
	}
	if (faulty && part->unread && stream->regions.follow) {
		region_refresh_later(ticket->region);
	}
	ticket->failures = faulty ? MAX_RETRIES : 0;
	ticket->digest = faulty ? 0 : fetch->digest;
	set_state(stream, ticket, TICKET_IDLE);
	if (ticket->saved_meanwhile) {
		enqueue(stream, ticket);
	}
	/* Damage leaves the last good column in place. */
	if (fetch->column || vanished || !ticket->settled) {
		ticket->settled = true;
		ticket->has_column = fetch->column;
		stream->deliver(stream->user, ticket, fetch->column);
	}
}

static void end_fetch(struct fetch *fetch)
{
	struct stream *stream = fetch->stream;
	if (fetch->ticket) {
		fetch->ticket->fetch = nullptr;
		conclude(stream, fetch->ticket, fetch);
	} else {
		column_release(fetch->column);
	}
	if (fetch->capacity > USUAL_BUFFER_BYTES) {
		free(fetch->buffer);
		fetch->buffer = nullptr;
		fetch->capacity = 0;
	}
	fetch->next_unused = stream->unused;
	stream->unused = fetch;
	stream->fetching--;
}

static void job_done(struct job *job)
{
	struct fetch *fetch = CONTAINER_OF(job, struct fetch, job);
	end_fetch(fetch);
	pump(fetch->stream);
}

/* Hands the fetch to a worker, or ends it if there is nothing to decode. */
static void submit(struct fetch *fetch)
{
	struct fetch_part *blocks = &fetch->parts[REGION_BLOCKS];
	if (fetch->ticket && !blocks->error) {
		if (pool_submit(fetch->stream->pool, &fetch->job) == 0) {
			return;
		}
		fetch_fail(blocks, fetch->region ? -ENOMEM : -ENOENT, "");
	}
	fetch->digest = 0;
	end_fetch(fetch);
}

static void read_done(struct loop_read *read, int64_t result)
{
	struct fetch_part *part = CONTAINER_OF(read, struct fetch_part, read);
	struct fetch *fetch = part->fetch;
	struct region *region = fetch->region;
	read->size = (size_t)MAX(result, 0);
	part->unread = result < 0;
	if (part->unread) {
		fetch_fail(part, -EBADMSG, strerrordesc_np((int)-result));
	}
	if (--fetch->reads_left == 0) {
		submit(fetch);
	}
	region_read_ended(region);
	pump(fetch->stream);
}

static bool reserve_buffer(struct fetch *fetch, size_t bytes)
{
	if (bytes > fetch->capacity) {
		free(fetch->buffer);
		fetch->buffer = malloc(MAX(bytes, USUAL_BUFFER_BYTES));
		fetch->capacity = fetch->buffer ? MAX(bytes, USUAL_BUFFER_BYTES) : 0;
	}
	return bytes <= fetch->capacity;
}

static void begin_reads(struct stream *stream, struct fetch *fetch)
{
	struct region_span spans[REGION_KINDS] = {};
	for (size_t kind = 0; kind < REGION_KINDS; kind++) {
		const struct region_file *file = &fetch->region->parts[kind].file;
		const char *problem = "";
		int error = region_locate(file, region_slot(fetch->pos), &spans[kind], &problem);
		fetch->parts[kind].unread = region_is_unread(file);
		fetch->parts[kind].error = error;
		if (error == -EBADMSG) {
			fetch_fail(&fetch->parts[kind], error, problem);
		}
	}
	if (!fetch->parts[REGION_BLOCKS].error &&
	    !reserve_buffer(fetch, spans[REGION_BLOCKS].size + spans[REGION_ENTITIES].size)) {
		fetch_fail(&fetch->parts[REGION_BLOCKS], -ENOMEM, "");
	}
	if (fetch->parts[REGION_BLOCKS].error) {
		return;
	}
	stream->reads++;
	uint8_t *buffer = fetch->buffer;
	for (enum region_kind kind = 0; kind < REGION_KINDS; kind++) {
		struct fetch_part *part = &fetch->parts[kind];
		if (!part->error) {
			part->read = (struct loop_read){.offset = spans[kind].offset,
							.buffer = buffer,
							.size = spans[kind].size,
							.done = read_done};
			buffer += spans[kind].size;
			fetch->reads_left++;
			region_read(fetch->region, kind, &part->read);
		}
	}
}

static void begin_fetch(struct stream *stream, struct ticket *ticket)
{
	struct fetch *fetch = stream->unused;
	stream->unused = fetch->next_unused;
	stream->fetching++;
	fetch->job = (struct job){
		.run = fetch_run, .done = job_done, .priority = ticket->priority / DECODE_LEAD};
	fetch->pos = ticket->pos;
	fetch->digest = ticket->digest;
	fetch->unchanged = false;
	fetch->column = nullptr;
	fetch->ticket = ticket;
	fetch->region = ticket->region;
	fetch->parts[REGION_BLOCKS].error = fetch->parts[REGION_ENTITIES].error = 0;

	set_state(stream, ticket, TICKET_FETCHING);
	ticket->fetch = fetch;
	ticket->saved_meanwhile = false;
	ticket->read_s = (uint32_t)time(nullptr);
	if (ticket->region) {
		begin_reads(stream, fetch);
	}
	if (fetch->reads_left == 0) {
		submit(fetch);
	}
}

/* Starts the nearest tickets. A region that is not ready holds up the rest until it is. */
static void pump(struct stream *stream)
{
	while (stream->queued && stream->unused) {
		if (!stream->sorted) {
			sort_queue(stream);
		}
		struct ticket *ticket = stream->queue[stream->queued - 1];
		if (ticket->region && ticket->region->state != REGION_READY) {
			return;
		}
		stream->queued--;
		begin_fetch(stream, ticket);
	}
}

static bool entry_changed(const struct region_part *part, uint32_t slot)
{
	return part->file.header.locations[slot] != part->last_header.locations[slot] ||
	       part->file.header.timestamps[slot] != part->last_header.timestamps[slot];
}

/*
 * The header does not show every save: tools leave timestamps at zero, and two saves may fall in
 * one second. Such a record is read again, and its digest decides.
 */
static bool entry_in_doubt(const struct region_part *part, uint32_t slot,
			   const struct ticket *ticket)
{
	uint32_t timestamp = be32toh(part->file.header.timestamps[slot]);
	return part->file.header.locations[slot] &&
	       (part->rewritten || !ticket->digest || timestamp == 0 ||
		(uint64_t)timestamp + TIMESTAMP_SLACK_S >= ticket->read_s);
}

static void region_refreshed(struct regions *regions, struct region *region)
{
	struct stream *stream = CONTAINER_OF(regions, struct stream, regions);
	for (uint32_t slot = 0; slot < REGION_SLOTS; slot++) {
		struct ticket *ticket = region->tickets[slot];
		if (!ticket || ticket->state == TICKET_QUEUED) {
			continue;
		}
		bool changed = false;
		bool in_doubt = ticket->failures > 0;
		for (size_t kind = 0; kind < REGION_KINDS; kind++) {
			changed |= entry_changed(&region->parts[kind], slot);
			in_doubt |= entry_in_doubt(&region->parts[kind], slot, ticket);
		}
		bool stale = regions->follow && (changed || in_doubt);
		if (ticket->state == TICKET_FETCHING) {
			ticket->saved_meanwhile |= stale;
		} else if (ticket->state == TICKET_BACKING_OFF || stale) {
			ticket->failures =
				ticket->state == TICKET_IDLE && changed ? 0 : ticket->failures;
			enqueue(stream, ticket);
		}
	}
	pump(stream);
}

struct stream *stream_create(const struct world_options *options, stream_delivery *deliver,
			     void *user)
{
	uint32_t count = FETCHES_PER_WORKER * (pool_size(options->pool) + 1);
	struct stream *stream = calloc(1, sizeof(*stream) + count * sizeof(*stream->fetches));
	if (!stream) {
		return nullptr;
	}
	stream->pool = options->pool;
	stream->deliver = deliver;
	stream->user = user;
	stream->source.states = options->states;
	stream->source.generate = options->region_folder ? nullptr : options->generate;
	stream->source.take_digests = options->follow;
	stream->source.dimension = world_dimension(options);
	stream->source.dimension.region_folder = stream->regions.folders[REGION_BLOCKS];
	for (; stream->fetch_count < count; stream->fetch_count++) {
		struct fetch *fetch = &stream->fetches[stream->fetch_count];
		fetch->stream = stream;
		fetch->source = &stream->source;
		fetch->parts[REGION_BLOCKS].fetch = fetch->parts[REGION_ENTITIES].fetch = fetch;
		fetch->next_unused = stream->unused;
		stream->unused = fetch;
	}
	stream->regions.loop = options->loop;
	stream->regions.refreshed = region_refreshed;
	stream->regions.follow = options->follow;
	if (options->region_folder && regions_init(&stream->regions, options->region_folder) < 0) {
		stream_destroy(stream);
		return nullptr;
	}
	return stream;
}

void stream_destroy(struct stream *stream)
{
	if (!stream) {
		return;
	}
	regions_finish(&stream->regions);
	while (stream->fetching) {
		pool_wait(stream->pool);
	}
	for (uint32_t i = 0; i < stream->fetch_count; i++) {
		free(stream->fetches[i].buffer);
	}
	for (size_t i = 0; i < POOL_MAX_WORKERS; i++) {
		decoder_destroy(stream->source.decoders[i]);
	}
	free(stream->queue);
	free(stream);
}

static int reserve_queue(struct stream *stream, size_t count)
{
	return alloc_reserve(&stream->queue, &stream->queue_capacity, count,
			     sizeof(*stream->queue));
}

int stream_reserve(struct stream *stream, uint32_t areas, uint32_t side)
{
	size_t regions_across = stream->source.generate ? 0 : side / 32 + 2;
	int error = reserve_queue(stream, (size_t)areas * side * side);
	return error ? error
		     : spares_reserve(&stream->regions.spares,
				      areas * regions_across * regions_across);
}

int stream_add(struct stream *stream, struct ticket *ticket)
{
	if (reserve_queue(stream, stream->ticket_count + 1) < 0) {
		return -ENOMEM;
	}
	if (!stream->source.generate) {
		ticket->region = regions_acquire(&stream->regions, region_of(ticket->pos));
		if (!ticket->region) {
			return -ENOMEM;
		}
		ticket->region->tickets[region_slot(ticket->pos)] = ticket;
	}
	stream->ticket_count++;
	enqueue(stream, ticket);
	return 0;
}

void stream_remove(struct stream *stream, struct ticket *ticket)
{
	if (ticket->state == TICKET_QUEUED) {
		struct ticket *last = stream->queue[--stream->queued];
		stream->queue[ticket->queue_index] = last;
		last->queue_index = ticket->queue_index;
		stream->sorted = false;
	}
	set_state(stream, ticket, TICKET_IDLE);
	struct fetch *fetch = ticket->fetch;
	if (fetch) {
		fetch->ticket = nullptr;
		if (fetch->reads_left == 0 && pool_cancel(stream->pool, &fetch->job)) {
			end_fetch(fetch);
		}
	}
	if (ticket->region) {
		ticket->region->tickets[region_slot(ticket->pos)] = nullptr;
		region_release(ticket->region);
	}
	stream->ticket_count--;
}

void stream_aim(struct stream *stream, const struct column_pos *centres, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		stream->centres[i] = centres[i];
	}
	stream->centre_count = count;
	stream->sorted = false;
	pump(stream);
}

uint32_t stream_pending(const struct stream *stream)
{
	return stream->pending;
}

uint64_t stream_reads(const struct stream *stream)
{
	return stream->reads;
}
