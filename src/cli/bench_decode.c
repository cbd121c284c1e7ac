/* Times decoding beside libdeflate alone, on the same records in memory. */
#include "anvil/inflate.h"
#include "anvil/nbt_write.h"
#include "anvil/store.h"
#include "base/alloc.h"
#include "base/clock.h"
#include "base/log.h"
#include "cli/commands.h"

#include <errno.h>
#include <libdeflate.h>
#include <math.h>
#include <stdlib.h>

constexpr int MIN_PASSES = 3;
constexpr int64_t MIN_TIME_NS = NS_PER_S;
constexpr int GAME_DEFLATE_LEVEL = 6;
constexpr size_t INFLATED_BYTES = 16 * MIB;
/* The demo's columns are generated and compressed first, which is slow, and they are all alike. */
constexpr int DEMO_DISTANCE_LIMIT = 12;

struct sample {
	struct column_pos pos;
	size_t offset, size; /* in the records */
	struct column *column;
};

struct corpus {
	struct bytes records;
	struct sample *items;
	size_t count, capacity;
};

static int add_sample(struct corpus *corpus, struct column_pos pos, size_t offset)
{
	if (corpus->records.failed || alloc_reserve(&corpus->items, &corpus->capacity,
						    corpus->count + 1, sizeof(struct sample)) < 0) {
		return -ENOMEM;
	}
	corpus->items[corpus->count++] =
		(struct sample){pos, offset, corpus->records.size - offset, nullptr};
	return 0;
}

/* Only finished chunks count. */
static int add_stored(struct corpus *corpus, struct store *store, struct column_pos pos)
{
	const struct column *column;
	struct reader record;
	int error = store_read(store, pos, &column);
	column_release(column);
	if (error || store_record(store, pos, &record) < 0) {
		return error == -ENOMEM ? error : 0;
	}
	size_t offset = corpus->records.size;
	bytes_add(&corpus->records, record.at, reader_left(&record));
	return add_sample(corpus, pos, offset);
}

static void put_light(struct bytes *out, const char *name, struct section_light light)
{
	if (light.nibbles) {
		put_list(out, NBT_BYTE_ARRAY, name, NBT_END, SECTION_LIGHT_BYTES);
		bytes_add(out, light.nibbles, SECTION_LIGHT_BYTES);
	}
}

static void put_column(struct bytes *out, const struct states *states, const struct column *column)
{
	put_compound(out, "");
	put_string(out, "Status", "minecraft:full");
	put_list(out, NBT_LIST, "sections", NBT_COMPOUND, column->section_count);
	for (uint32_t i = 0; i < column->section_count; i++) {
		const struct section *section = column->sections[i];
		const char *palette[SECTION_CELLS];
		for (uint32_t entry = 0; entry < section->palette_count; entry++) {
			palette[entry] = states_get(states, section->palette[entry])->text;
		}
		put_integer(out, NBT_BYTE, "Y", column->min_section + (int32_t)i);
		put_block_states(out, palette, section->palette_count, section->indices);
		put_biome(out, states_biome_name(states, section->biomes[0]));
		put_light(out, "SkyLight", section->sky);
		put_light(out, "BlockLight", section->block_light);
		put_end(out);
	}
	put_end(out);
}

/* Saves a column of the demo to memory, as the game would. */
static int add_generated(struct corpus *corpus, const struct source *source, struct column_pos pos)
{
	const struct column *column = source->world.generate(source->states, pos);
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(GAME_DEFLATE_LEVEL);
	struct bytes nbt = {.failed = !column || !compressor};
	struct bytes packed = {};
	if (!nbt.failed) {
		put_column(&nbt, source->states, column);
	}
	size_t room = libdeflate_zlib_compress_bound(nullptr, nbt.size);
	int error = -ENOMEM;
	if (!nbt.failed && bytes_room(&packed, room)) {
		size_t size =
			libdeflate_zlib_compress(compressor, nbt.data, nbt.size, packed.data, room);
		size_t offset = corpus->records.size;
		bytes_add_number(&corpus->records, (int64_t)size + 1, 4);
		bytes_add_number(&corpus->records, COMPRESSION_ZLIB, 1);
		bytes_add(&corpus->records, packed.data, size);
		error = add_sample(corpus, pos, offset);
	}
	bytes_finish(&nbt);
	bytes_finish(&packed);
	libdeflate_free_compressor(compressor);
	column_release(column);
	return error;
}

static int gather(struct corpus *corpus, const struct source *source, const struct camera *camera,
		  uint32_t distance)
{
	struct store *store =
		source->save ? store_create(source->states, source->dimension) : nullptr;
	int error = source->save && !store ? -ENOMEM : 0;
	int32_t reach = (int32_t)(source->save ? distance : MIN(distance, DEMO_DISTANCE_LIMIT));
	struct column_pos centre = camera_column(camera);
	for (int32_t z = -reach; z <= reach && !error; z++) {
		for (int32_t x = -reach; x <= reach && !error; x++) {
			struct column_pos pos = {centre.x + x, centre.z + z};
			error = store ? add_stored(corpus, store, pos)
				      : add_generated(corpus, source, pos);
		}
	}
	store_destroy(store);
	return error;
}

static struct reader record_of(const struct corpus *corpus, size_t index)
{
	return reader_over(corpus->records.data + corpus->items[index].offset,
			   corpus->items[index].size);
}

/* Every column is kept. After the first pass each replaces an older one, as in streaming. */
static int time_decoding(struct corpus *corpus, struct decoder *decoder, int64_t *best_ns)
{
	int error = 0;
	int64_t start_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
	for (size_t i = 0; i < corpus->count && !error; i++) {
		struct sample *sample = &corpus->items[i];
		column_release(sample->column);
		error = decode_column(decoder, sample->pos, record_of(corpus, i), &sample->column);
	}
	int64_t taken_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
	*best_ns = MIN(*best_ns, taken_ns);
	return error;
}

/* Leaves `best_ns` as it is unless every record is zlib. */
static void time_libdeflate(const struct corpus *corpus, struct libdeflate_decompressor *deflate,
			    void *out, int64_t *best_ns)
{
	int64_t start_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
	for (size_t i = 0; i < corpus->count; i++) {
		uint32_t compression;
		struct reader packed;
		size_t size;
		if (!record_split(record_of(corpus, i), &compression, &packed) ||
		    libdeflate_zlib_decompress(deflate, packed.at, reader_left(&packed), out,
					       INFLATED_BYTES, &size) != LIBDEFLATE_SUCCESS) {
			return;
		}
	}
	int64_t taken_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
	*best_ns = MIN(*best_ns, taken_ns);
}

/*
 * The two take turns, and the fastest pass of each counts. The very first pass is given too: it
 * also pays the kernel for fresh memory, which libdeflate with its one buffer never does.
 */
static int measure(struct corpus *corpus, const struct source *source, json_t *result)
{
	struct dimension dimension = world_dimension(&source->world);
	dimension.region_folder = source->save ? dimension.region_folder : "";
	struct decoder *decoder = decoder_create(source->states, &dimension);
	struct libdeflate_decompressor *deflate = libdeflate_alloc_decompressor();
	void *out = malloc(INFLATED_BYTES);
	int error = decoder && deflate && out ? 0 : -ENOMEM;
	int64_t ours_ns = NEVER_NS;
	int64_t theirs_ns = NEVER_NS;
	int64_t first_ns = NEVER_NS;
	error = error ? error : time_decoding(corpus, decoder, &first_ns);
	int64_t end_ns = clock_now_ns() + MIN_TIME_NS;
	for (int pass = 0; !error && (pass < MIN_PASSES || clock_now_ns() < end_ns); pass++) {
		error = time_decoding(corpus, decoder, &ours_ns);
		time_libdeflate(corpus, deflate, out, &theirs_ns);
	}
	decoder_destroy(decoder);
	libdeflate_free_decompressor(deflate);
	free(out);
	if (error) {
		log_error("cannot decode the columns: %s", strerror(-error));
		return error;
	}
	double per_column_us = 1e-3 / (double)corpus->count;
	error = result_add(result,
			   json_pack("{sIsfsf}", "columns", (json_int_t)corpus->count,
				     "cpu_us_per_column", (double)ours_ns * per_column_us,
				     "first_pass_us_per_column", (double)first_ns * per_column_us));
	if (!error && theirs_ns != NEVER_NS) {
		error = result_add(result,
				   json_pack("{sfsf}", "libdeflate_us_per_column",
					     (double)theirs_ns * per_column_us, "times_libdeflate",
					     (double)ours_ns / (double)MAX(theirs_ns, 1)));
	}
	return error;
}

int bench_decode(const struct options *options, json_t *result)
{
	struct source source;
	struct camera camera;
	struct corpus corpus = {};
	int error = source_open(&source, &options->settings);
	error = error ? error : source_camera(&source, &options->settings, &camera);
	if (!error &&
	    (error = gather(&corpus, &source, &camera, settings_distance(&options->settings)))) {
		log_error("out of memory");
	}
	if (!error && corpus.count == 0) {
		log_error("there are no finished chunks around the camera; move it with --camera");
		error = -ENOENT;
	}
	error = error ? error : measure(&corpus, &source, result);
	for (size_t i = 0; i < corpus.count; i++) {
		column_release(corpus.items[i].column);
	}
	bytes_finish(&corpus.records);
	free(corpus.items);
	source_close(&source);
	return error;
}
