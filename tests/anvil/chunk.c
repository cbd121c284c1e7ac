#include "anvil/palette.h"
#include "anvil/store.h"
#include "base/alloc.h"
#include "tests/support/json_nbt.h"
#include "tests/support/saves.h"
#include "tests/support/test.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static const struct column_pos origin = {0, 0};

struct rig {
	struct states *states;
	struct dimension dimension;
	struct store *store;
	const struct column *column;
};

static int open_rig(void **state)
{
	struct rig *rig = *state = calloc(1, sizeof(*rig));
	rig->states = states_create();
	rig->dimension =
		(struct dimension){.region_folder = test_format("%s/region", test_folder()),
				   .has_sky = true,
				   .min_y = -64,
				   .height = 384};
	rig->store = store_create(rig->states, &rig->dimension);
	test_log_clear();
	return 0;
}

static int close_rig(void **state)
{
	struct rig *rig = *state;
	column_release(rig->column);
	store_destroy(rig->store);
	states_destroy(rig->states);
	free(rig);
	return 0;
}

static int read_at(struct rig *rig, struct column_pos pos)
{
	column_release(rig->column);
	store_refresh(rig->store);
	return store_read_whole(rig->store, pos, &rig->column);
}

/* Takes over the NBT. */
static int read_nbt(struct rig *rig, struct bytes *nbt)
{
	test_region_put(rig->dimension.region_folder, origin, nbt, COMPRESSION_ZLIB);
	bytes_finish(nbt);
	return read_at(rig, origin);
}

static int read_json(struct rig *rig, const char *json)
{
	struct bytes nbt = {};
	put_json(&nbt, "", json);
	return read_nbt(rig, &nbt);
}

static const char *text_at(const struct rig *rig, int32_t x, int32_t y, int32_t z)
{
	return states_get(rig->states, column_state(rig->column, (struct block_pos){x, y, z}))
		->text;
}

static void assert_refused(struct rig *rig, int error, const char *cause)
{
	assert_int_equal(error, -EBADMSG);
	assert_null(rig->column);
	if (!strstr(store_problem(rig->store), cause)) {
		fail_msg("\"%s\" lacks \"%s\"", store_problem(rig->store), cause);
	}
}

static const char *speckled(void *, struct block_pos pos)
{
	static const char *const kinds[] = {nullptr, "minecraft:stone",
					    "minecraft:oak_log[axis=x]"};
	return kinds[(uint32_t)((pos.x & 15) * 7 + pos.y * pos.y + (pos.z & 15) * pos.y) % 3];
}

static const struct test_chunk speckled_chunk = {.block = speckled, .section_count = 2};

static void every_compression_gives_the_same_blocks(void **state)
{
	struct rig *rig = *state;
	static const uint32_t kinds[] = {1, 2, 3, 4, 129, 130, 131, 132, 79};
	for (int32_t x = 0; x < (int32_t)ARRAY_LEN(kinds); x++) {
		struct column_pos pos = {-x - 1, -40};
		struct bytes nbt = test_chunk_nbt(&speckled_chunk, pos);
		test_region_put(rig->dimension.region_folder, pos, &nbt, kinds[x]);
		bytes_finish(&nbt);
		int error = read_at(rig, pos);
		if (kinds[x] == 79) {
			assert_refused(rig, error, "compression type 79");
			continue;
		}
		assert_int_equal(error, 0);
		for (int32_t i = 0; i < 2 * SECTION_CELLS; i++) {
			const char *put = speckled(nullptr, (struct block_pos){i, i >> 8, i >> 4});
			assert_string_equal(text_at(rig, i, i >> 8, i >> 4),
					    put ? put : "minecraft:air");
		}
	}
	assert_int_equal(unlink(test_format("%s/c.-6.-40.mcc", rig->dimension.region_folder)), 0);
	assert_refused(rig, read_at(rig, (struct column_pos){-6, -40}), "c.-6.-40.mcc");
}

static void damaged_data_is_never_taken_for_blocks(void **state)
{
	struct rig *rig = *state;
	static const uint32_t checked[] = {COMPRESSION_GZIP, COMPRESSION_ZLIB, COMPRESSION_LZ4};
	struct bytes nbt = test_chunk_nbt(&speckled_chunk, origin);
	for (size_t i = 0; i < ARRAY_LEN(checked); i++) {
		struct test_place place =
			test_region_put(rig->dimension.region_folder, origin, &nbt, checked[i]);
		test_patch(place.path, place.span.offset + place.span.size / 2, "\xaa\x55\xaa", 3);
		assert_refused(rig, read_at(rig, origin), "is damaged");
		assert_int_equal(truncate(place.path, (off_t)(place.span.offset + 50)), 0);
		assert_refused(rig, read_at(rig, origin), "length");
	}
	nbt.size /= 2;
	assert_refused(rig, read_nbt(rig, &nbt), "cut short");
}

static void statuses_decide_what_is_drawn(void **state)
{
	struct rig *rig = *state;
	static const struct {
		const char *json;
		int error;
	} cases[] = {
		{"{'Status': 'full', 'sections': []}", 0},
		{"{'sections': [], 'status': 'minecraft:full'}", 0},
		{"{'Level': {'Status': 'postprocessed'}, 'DataVersion': 1631}", 0},
		{"{'Status': 'minecraft:features', 'sections': []}", -ENOENT},
		{"{'sections': [], 'Status': 'minecraft:light'}", -ENOENT},
		{"{'Status': 'empty', 'below_zero_retrogen': {'target_status': 'heightmaps'}}", 0},
		{"{'Status': 'empty', 'below_zero_retrogen': {'target_status': 'noise'}}", -ENOENT},
		{"{'Level': {'TerrainPopulated': 1}, 'DataVersion': 1343}", -ENOTSUP},
		{"{'Status': 'full', 'xPos': 1, 'zPos': 0}", -EBADMSG},
		{"{'hello': 1}", -EBADMSG},
		{"{'Status': 'full', 'sections': [{'Y': 128, 'block_states': {'palette': "
		 "['stone']}}]}",
		 -EBADMSG},
		{"{'Status': 'full', 'sections': [{'Y': 0, 'block_states': {'list': ['stone']}}]}",
		 -EBADMSG},
		{"{'Status': 'full', 'sections': [{'Y': 0, 'block_states': {'palette': ['stone', "
		 "'dirt']}}]}",
		 -EBADMSG},
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		assert_int_equal(read_json(rig, cases[i].json), cases[i].error);
	}
}

static void palettes_of_every_form(void **state)
{
	struct rig *rig = *state;
	static const char *const cases[][2] = {
		{"'minecraft:oak_log'", "minecraft:oak_log[axis=y]"},
		{"{'': 'minecraft:oak_slab'}", "minecraft:oak_slab[type=bottom,waterlogged=false]"},
		{"{'id': 'minecraft:oak_log'}", "minecraft:oak_log[axis=y]"},
		{"{'properties': {'type': 'top'}, 'id': 'minecraft:oak_slab'}",
		 "minecraft:oak_slab[type=top,waterlogged=false]"},
		{"{'Name': 'minecraft:oak_log', 'Properties': {'axis': 'z'}}",
		 "minecraft:oak_log[axis=z]"},
		{"{'block': 'minecraft:stone'}", PALETTE_UNRECOGNISED},
		{"{'id': 'minecraft:stone', 'properties': 4}", PALETTE_UNRECOGNISED},
		{"12", PALETTE_UNRECOGNISED},
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		assert_int_equal(
			read_json(rig, test_format("{'Status': 'full', 'sections': [{'Y': 0, "
						   "'block_states': {'palette': [%s]}}]}",
						   cases[i][0])),
			0);
		assert_string_equal(text_at(rig, 1, 2, 3), cases[i][1]);
	}
	assert_int_equal(test_log_count("unrecognised form"), 1);
}

static void any_height_that_the_game_allows(void **state)
{
	struct rig *rig = *state;
	assert_int_equal(read_json(rig, "{'Status': 'full', 'sections': ["
					"{'Y': 126, 'block_states': {'palette': ['stone']}},"
					"{'Y': -127, 'block_states': {'palette': ['dirt']}}]}"),
			 0);
	assert_string_equal(text_at(rig, 0, 2031, 0), "minecraft:stone");
	assert_string_equal(text_at(rig, 0, -2032, 0), "minecraft:dirt");
	assert_string_equal(text_at(rig, 0, 0, 0), "minecraft:air");
}

/* Cell n holds entry n of `count`, and so on around. */
static void put_old_section(struct bytes *out, uint32_t count, uint32_t bits, bool spanning)
{
	uint64_t words[SECTION_CELLS / 4] = {};
	uint32_t at = 0;
	for (uint32_t cell = 0; cell < SECTION_CELLS; cell++) {
		at += !spanning && at % 64 + bits > 64 ? 64 - at % 64 : 0;
		for (uint32_t bit = 0; bit < bits; bit++, at++) {
			words[at / 64] |= (uint64_t)(cell % count >> bit & 1) << at % 64;
		}
	}
	put_integer(out, NBT_BYTE, "Y", 1);
	put_list(out, NBT_LONG_ARRAY, "BlockStates", NBT_END, (at + 63) / 64);
	for (uint32_t i = 0; i < (at + 63) / 64; i++) {
		bytes_add_number(out, (int64_t)words[i], 8);
	}
	put_list(out, NBT_LIST, "Palette", NBT_COMPOUND, count);
	for (uint32_t i = 0; i < count; i++) {
		put_string(out, "Name", test_format("m:%u", i));
		put_end(out);
	}
	put_end(out);
}

static void both_packings_at_every_width(void **state)
{
	struct rig *rig = *state;
	for (uint32_t i = 0; i < 9 * 4; i++) {
		uint32_t count = (8U << i / 4) + 1;
		struct bytes nbt = {};
		put_compound(&nbt, "");
		put_compound(&nbt, "Level");
		put_string(&nbt, "Status", "full");
		put_list(&nbt, NBT_LIST, "Sections", NBT_COMPOUND, 1);
		put_old_section(&nbt, count, section_index_bits(count) + (count < 256 ? i & 2 : 0),
				i & 1);
		bytes_add(&nbt, "\0\0", 2);
		assert_int_equal(read_nbt(rig, &nbt), 0);
		for (int32_t cell = 0; cell < SECTION_CELLS; cell++) {
			const char *text = text_at(rig, cell, 16 + (cell >> 8), cell >> 4);
			assert_int_equal(strtoul(text + 2, nullptr, 10), (uint32_t)cell % count);
		}
	}
}

/* From section 0 up: 's' is stone, 'a' air, and a capital has a sky array that is `fill`. */
static int read_stack(struct rig *rig, const char *stack, uint8_t fill, bool light_is_on)
{
	struct bytes nbt = {};
	put_compound(&nbt, "");
	put_integer(&nbt, NBT_BYTE, "isLightOn", light_is_on);
	put_list(&nbt, NBT_LIST, "sections", NBT_COMPOUND, (uint32_t)strlen(stack));
	for (int32_t y = 0; stack[y]; y++) {
		put_integer(&nbt, NBT_BYTE, "Y", y);
		put_block_states(&nbt, &(const char *){strchr("sS", stack[y]) ? "stone" : "air"}, 1,
				 nullptr);
		if (strchr("SA", stack[y])) {
			uint8_t nibbles[SECTION_LIGHT_BYTES];
			put_list(&nbt, NBT_BYTE_ARRAY, "SkyLight", NBT_END, sizeof(nibbles));
			bytes_add(&nbt, memset(nibbles, fill, sizeof(nibbles)), sizeof(nibbles));
		}
		put_end(&nbt);
	}
	put_end(&nbt);
	return read_nbt(rig, &nbt);
}

static void absent_sky_light_is_implied(void **state)
{
	struct rig *rig = *state;
	assert_int_equal(read_stack(rig, "asaAa", 0x79, true), 0);
	static const uint8_t expected[] = {0, 0, 7, 7, 15};
	for (int32_t y = 0; y < 5; y++) {
		const struct section_light *sky = &column_section(rig->column, y)->sky;
		assert_int_equal(section_light_at(sky, 4001), expected[y]);
		assert_int_equal(sky->stored, y == 3);
	}
}

static void light_counts_as_stored_only_if_it_was_computed(void **state)
{
	struct rig *rig = *state;
	static const struct {
		const char *stack;
		uint8_t fill;
		bool light_is_on, lit;
	} cases[] = {
		{"sA", 0xff, true, true}, {"sA", 0xff, false, true}, {"SA", 0, false, false},
		{"SA", 0, true, true},    {"sa", 0, false, false},   {"sa", 0, true, false},
		{"aa", 0, true, true},
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		assert_int_equal(
			read_stack(rig, cases[i].stack, cases[i].fill, cases[i].light_is_on), 0);
		assert_int_equal(rig->column->lit, cases[i].lit);
	}
}

static void entities_come_from_their_own_folder(void **state)
{
	struct rig *rig = *state;
	char folder[PATH_MAX];
	test_chunk_put(rig->dimension.region_folder, &speckled_chunk, origin);
	struct bytes nbt = {};
	put_json(&nbt, "", "{'Position': [0, 0], 'Entities': [{'id': 'cow'}, {'id': 'pig'}]}");
	struct test_place place = test_region_put(
		region_entity_folder(folder, rig->dimension.region_folder), origin, &nbt, 2);
	bytes_finish(&nbt);
	assert_int_equal(read_at(rig, origin), 0);
	assert_int_equal(rig->column->entities.count, 2);

	test_patch(place.path, place.span.offset + 9, "junk", 4);
	assert_int_equal(read_at(rig, origin), -EBADMSG);
	assert_string_equal(text_at(rig, 1, 0, 0), "minecraft:stone");
}

static void every_allocation_may_fail(void **state)
{
	struct rig *rig = *state;
	test_chunk_put(rig->dimension.region_folder, &speckled_chunk, origin);
	int64_t failures = 0;
	for (int error = -ENOMEM; error; failures++) {
		assert_int_equal(error, -ENOMEM);
		alloc_fail_nth(failures + 1);
		error = read_at(rig, origin);
		alloc_fail_nth(0);
	}
	assert_true(failures > 2);
	assert_string_equal(text_at(rig, 1, 0, 0), "minecraft:stone");
}

#define WITH_RIG(test) cmocka_unit_test_setup_teardown(test, open_rig, close_rig)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_RIG(every_compression_gives_the_same_blocks),
		WITH_RIG(damaged_data_is_never_taken_for_blocks),
		WITH_RIG(statuses_decide_what_is_drawn),
		WITH_RIG(palettes_of_every_form),
		WITH_RIG(any_height_that_the_game_allows),
		WITH_RIG(both_packings_at_every_width),
		WITH_RIG(absent_sky_light_is_implied),
		WITH_RIG(light_counts_as_stored_only_if_it_was_computed),
		WITH_RIG(entities_come_from_their_own_folder),
		WITH_RIG(every_allocation_may_fail),
	};
	return test_main(tests);
}
