#include "world/fetch.h"

#include "anvil/inflate.h"

#include <errno.h>
#include <stdio.h>
#include <xxhash.h>

void fetch_fail(struct fetch_part *part, int error, const char *problem)
{
	part->error = error;
	snprintf(part->problem, sizeof(part->problem), "%s",
		 error == -ENOMEM ? "out of memory" : problem);
}

static struct reader record_of(const struct fetch_part *part)
{
	return reader_over(part->read.buffer, part->read.size);
}

/* 0 where the bytes at hand do not settle what the column holds. */
static uint64_t digest_of(const struct fetch *fetch)
{
	uint64_t digest = 1;
	for (size_t kind = 0; kind < REGION_KINDS; kind++) {
		const struct fetch_part *part = &fetch->parts[kind];
		uint32_t compression;
		struct reader packed;
		if (part->error == -ENOENT) {
			continue;
		}
		if (part->error || !record_split(record_of(part), &compression, &packed) ||
		    compression & COMPRESSION_EXTERNAL) {
			return 0;
		}
		digest =
			XXH3_64bits_withSeed(packed.at, reader_left(&packed), digest + compression);
	}
	return digest;
}

static void decode(struct fetch *fetch, struct decoder *decoder)
{
	struct fetch_part *blocks = &fetch->parts[REGION_BLOCKS];
	struct fetch_part *entities = &fetch->parts[REGION_ENTITIES];
	struct column *column;
	int error = decode_column(decoder, fetch->pos, record_of(blocks), &column);
	if (error) {
		fetch_fail(blocks, error, decoder_problem(decoder));
		return;
	}
	if (!entities->error && (error = decode_entities(decoder, record_of(entities), column))) {
		fetch_fail(entities, error, decoder_problem(decoder));
	}
	fetch->column = column;
}

void fetch_run(struct job *job, uint32_t worker)
{
	struct fetch *fetch = CONTAINER_OF(job, struct fetch, job);
	struct fetch_source *source = fetch->source;
	if (source->generate) {
		fetch->column = source->generate(source->states, fetch->pos);
		return;
	}
	uint64_t known = fetch->digest;
	fetch->digest = source->take_digests ? digest_of(fetch) : 0;
	fetch->unchanged = known && known == fetch->digest;
	if (fetch->unchanged) {
		return;
	}
	if (!source->decoders[worker]) {
		source->decoders[worker] = decoder_create(source->states, &source->dimension);
	}
	if (source->decoders[worker]) {
		decode(fetch, source->decoders[worker]);
	} else {
		fetch_fail(&fetch->parts[REGION_BLOCKS], -ENOMEM, "");
	}
}
