/* Past each limit in docs/worlds.md, the refusal names it and takes little memory and time. */
#include "anvil/layout.h"
#include "anvil/palette.h"
#include "anvil/store.h"
#include "tests/support/cap.h"
#include "tests/support/saves.h"
#include "tests/support/test.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

constexpr size_t CAP_BYTES = 256 * MIB;
#define ACCEPTED ""

static const struct column_pos origin = {0, 0};

static const char *new_regions(void)
{
	return test_format("%s/region", test_folder());
}

/* Reads the chunk at the origin under the cap. */
static void assert_outcome(const char *regions, const char *problem)
{
	struct states *states = states_create();
	struct store *store =
		store_create(states, &(struct dimension){.region_folder = regions, .height = 256});
	const struct column *column;
	test_cap(CAP_BYTES);
	int error = store_read_whole(store, origin, &column);
	test_uncap(nullptr);
	if (error != (problem[0] ? -EBADMSG : 0) || !strstr(store_problem(store), problem)) {
		fail_msg("expected \"%s\", got %d, \"%s\"", problem, error, store_problem(store));
	}
	column_release(column);
	store_destroy(store);
	states_destroy(states);
}

typedef void tag_writer(struct bytes *out, uint32_t count);

static void put_chunk(const char *folder, tag_writer *write, uint32_t count)
{
	struct bytes nbt = {};
	put_compound(&nbt, "");
	put_string(&nbt, "Status", "full");
	write(&nbt, count);
	put_end(&nbt);
	test_region_put(folder, origin, &nbt, COMPRESSION_ZLIB);
	bytes_finish(&nbt);
}

static void put_nest(struct bytes *out, uint32_t depth)
{
	for (uint32_t i = 1; i <= depth; i++) {
		put_list(out, NBT_LIST, i == 1 ? "nest" : nullptr, NBT_LIST, i < depth);
	}
}

static void put_empty_compounds(struct bytes *out, const char *name, uint32_t count)
{
	put_list(out, NBT_LIST, name, NBT_COMPOUND, count);
	for (uint32_t i = 0; i < count; i++) {
		put_end(out);
	}
}

static void put_sections(struct bytes *out, uint32_t count)
{
	put_empty_compounds(out, "sections", count);
}

static void put_entities(struct bytes *out, uint32_t count)
{
	put_empty_compounds(out, "Entities", count);
}

static void put_block_entities(struct bytes *out, uint32_t count)
{
	put_empty_compounds(out, "block_entities", count);
}

static void put_section_at(struct bytes *out, uint32_t y)
{
	put_list(out, NBT_LIST, "sections", NBT_COMPOUND, 1);
	put_integer(out, NBT_INT, "Y", y);
	put_block_states(out, &(const char *){"stone"}, 1, nullptr);
	put_end(out);
}

/* `count` different names, `each` to a section. */
static void put_palettes(struct bytes *out, const char *container, uint32_t count, uint32_t each)
{
	put_list(out, NBT_LIST, "sections", NBT_COMPOUND, (count + each - 1) / each);
	for (uint32_t done = 0; done < count;) {
		uint32_t entries = MIN(each, count - done);
		put_integer(out, NBT_BYTE, "Y", done / each);
		put_compound(out, container);
		put_list(out, NBT_LIST, "palette", NBT_STRING, entries);
		for (uint32_t i = 0; i < entries; i++) {
			char name[16];
			snprintf(name, sizeof(name), "m:%u", done++);
			put_string(out, nullptr, name);
		}
		uint32_t words = section_index_words(section_index_bits(entries));
		put_list(out, NBT_LONG_ARRAY, "data", NBT_END, words);
		for (uint32_t i = 0; i < words; i++) {
			bytes_add_number(out, 0, 8);
		}
		put_end(out);
		put_end(out);
	}
}

static void put_one_palette(struct bytes *out, uint32_t count)
{
	put_palettes(out, "block_states", count, count);
}

static void put_states(struct bytes *out, uint32_t count)
{
	put_palettes(out, "block_states", count, PALETTE_LIMIT);
}

static void put_biomes(struct bytes *out, uint32_t count)
{
	put_palettes(out, "biomes", count, 64);
}

static void a_chunk_is_read_at_each_limit_and_refused_past_it(void **)
{
	static const struct {
		tag_writer *write;
		uint32_t most;
		const char *problem;
	} cases[] = {
		{put_nest, NBT_MAX_DEPTH, "nested past the limit of 512"},
		{put_sections, 512, "limit of 512 sections"},
		{put_section_at, 127, "Y from -128 to 127"},
		{put_entities, 1 << 20, "limit of 1048576 entities"},
		{put_block_entities, 1 << 20, "limit of 1048576 entities or block entities"},
		{put_one_palette, PALETTE_LIMIT, "limit of 4096 entries"},
		/* Air, the missing state and plains are there from the start. */
		{put_states, STATE_LIMIT - 2, "limit of 65536 block states"},
		{put_biomes, BIOME_LIMIT - 1, "4096 biomes"},
	};
	const char *regions = new_regions();
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		put_chunk(regions, cases[i].write, cases[i].most);
		assert_outcome(regions, ACCEPTED);
		put_chunk(regions, cases[i].write, cases[i].most + 1);
		assert_outcome(regions, cases[i].problem);
	}
}

static void a_record_of_entities_has_the_same_limits(void **)
{
	char entities[PATH_MAX];
	const char *regions = new_regions();
	put_chunk(regions, put_section_at, 0);
	put_chunk(region_entity_folder(entities, regions), put_nest, 1'000'000);
	assert_outcome(regions, "nested past the limit of 512");
	put_chunk(entities, put_entities, (1 << 20) + 1);
	assert_outcome(regions, "limit of 1048576 entities");
}

static void unpacked_size_has_a_limit(void **)
{
	static const uint32_t compressions[] = {COMPRESSION_ZLIB, COMPRESSION_LZ4};
	const char *regions = new_regions();
	struct bytes zeros = {};
	memset(bytes_room(&zeros, INFLATE_LIMIT_BYTES + 1), 0, INFLATE_LIMIT_BYTES + 1);
	zeros.size = INFLATE_LIMIT_BYTES + 1;
	for (size_t i = 0; i < ARRAY_LEN(compressions); i++) {
		test_region_put(regions, origin, &zeros, COMPRESSION_EXTERNAL + compressions[i]);
		assert_outcome(regions, "limit of 128 MiB");
	}
	bytes_finish(&zeros);
	assert_int_equal(truncate(test_format("%s/c.0.0.mcc", regions), 4096 * (off_t)MIB), 0);
	assert_outcome(regions, "limit of 128 MiB");
}

static void put_state_with_properties(struct bytes *out, uint32_t count)
{
	const char *text = "m:b[";
	for (uint32_t i = 1; i <= count; i++) {
		text = test_format("%sp%u=v%c", text, i, i < count ? ',' : ']');
	}
	put_list(out, NBT_LIST, "sections", NBT_COMPOUND, 1);
	put_integer(out, NBT_BYTE, "Y", 0);
	put_block_states(out, &text, 1, nullptr);
	put_end(out);
}

static void a_state_past_its_limit_is_a_placeholder(void **)
{
	const char *regions = new_regions();
	test_log_clear();
	for (uint32_t over = 0; over <= 1; over++) {
		put_chunk(regions, put_state_with_properties, STATE_MAX_PROPERTIES + over);
		assert_outcome(regions, ACCEPTED);
		assert_int_equal(test_log_count("limit of 64 properties or 2047 bytes"), over);
	}
}

static void a_save_opens_without_what_is_past_a_limit(void **)
{
	const char *folder = test_folder();
	put_chunk(test_format("%s/region", folder), put_section_at, 0);
	const char *level = test_write_text(test_format("%s/level.dat", folder), "");
	assert_int_equal(truncate(level, 4096 * (off_t)MIB), 0);
	for (int i = 0; i < LAYOUT_DIMENSION_LIMIT; i++) {
		assert_int_equal(symlink(".", test_format("%s/DIM%d", folder, i + 2)), 0);
	}
	struct save *save;
	test_log_clear();
	test_cap(CAP_BYTES);
	assert_int_equal(save_open(&save, folder), 0);
	assert_int_equal(save->dimension_count, LAYOUT_DIMENSION_LIMIT);
	assert_int_equal(test_log_count("limit of 4096 dimensions"), 1);
	assert_int_equal(test_log_count("level.dat: it is past the limit of 128 MiB"), 1);
	save_destroy(save);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_chunk_is_read_at_each_limit_and_refused_past_it),
		cmocka_unit_test(a_record_of_entities_has_the_same_limits),
		cmocka_unit_test(unpacked_size_has_a_limit),
		cmocka_unit_test(a_state_past_its_limit_is_a_placeholder),
		cmocka_unit_test_teardown(a_save_opens_without_what_is_past_a_limit, test_uncap),
	};
	return test_main(tests);
}
