/* States, sections and NBT. */
#include "anvil/column.h"
#include "tests/support/json_nbt.h"
#include "tests/support/test.h"

#include <errno.h>

static void old_states_become_todays(void **)
{
	static const struct {
		int32_t data_version;
		struct stored_state stored;
		const char *today;
	} cases[] = {
		{3000, {.name = "minecraft:grass"}, "minecraft:short_grass"},
		{2000, {.name = "grass_path"}, "minecraft:dirt_path"},
		{4000,
		 {"minecraft:chain", {{"axis", "x"}}, 1, false, 0},
		 "minecraft:iron_chain[axis=x,waterlogged=false]"},
		{1631,
		 {"minecraft:stone_slab", {{"type", "top"}}, 1, false, 0},
		 "minecraft:smooth_stone_slab[type=top,waterlogged=false]"},
		{1976,
		 {"minecraft:stone_slab", {{"type", "top"}}, 1, false, 0},
		 "minecraft:stone_slab[type=top,waterlogged=false]"},
		{1976,
		 {"minecraft:cobblestone_wall", {{"west", "true"}, {"east", "false"}}, 2, false, 0},
		 "minecraft:cobblestone_wall[east=none,north=none,south=none,up=true,"
		 "waterlogged=false,west=low]"},
		{2586, {"minecraft:cauldron", {{"level", "0"}}, 1, false, 0}, "minecraft:cauldron"},
		{2586,
		 {"minecraft:cauldron", {{"level", "2"}}, 1, false, 0},
		 "minecraft:water_cauldron[level=2]"},
		{2230,
		 {"minecraft:jigsaw", {{"facing", "east"}}, 1, false, 0},
		 "minecraft:jigsaw[orientation=east_up]"},
		{2586, {.name = "somemod:grass"}, "somemod:grass"},
	};
	struct states *states = states_create();
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct stored_state stored = cases[i].stored;
		stored.data_version = cases[i].data_version;
		int32_t id = states_intern(states, &stored);
		const struct block_state *got = states_get(states, (state_id)id);
		assert_string_equal(got->text, cases[i].today);
		assert_non_null(strstr(got->stored_name, stored.name));
		assert_int_equal(states_intern(states, &stored), id);
	}
	biome_id hills = (biome_id)states_numbered_biome(states, 3);
	assert_string_equal(states_biome_stored_name(states, hills), "minecraft:mountains");
	assert_string_equal(states_biome_name(states, hills), "minecraft:windswept_hills");
	states_destroy(states);
}

static void states_parse_as_people_type_them(void **)
{
	struct states *states = states_create();
	int32_t slab = states_parse(states, "minecraft:oak_slab[type=top,waterlogged=false]");
	static const char *const same[] = {"oak_slab[type=top]",
					   "oak_slab[waterlogged=false, type=top]",
					   " Oak_Slab[ type = TOP ] "};
	for (size_t i = 0; i < ARRAY_LEN(same); i++) {
		assert_int_equal(states_parse(states, same[i]), slab);
	}
	static const char *const bad[] = {"",          " ",         "[",
					  "[a=b]",     "stone[",    "stone[a]",
					  "stone[a=]", "stone[=b]", "stone[a=b]c"};
	for (size_t i = 0; i < ARRAY_LEN(bad); i++) {
		assert_int_equal(states_parse(states, bad[i]), -EINVAL);
	}
	assert_int_equal(states_parse(states, test_format("%03000d", 1)), -EINVAL);
	assert_int_not_equal(states_parse(states, "voxkiosk:missing"), STATE_MISSING);
	states_destroy(states);
}

static void sections_keep_their_cells_at_every_width(void **)
{
	uint64_t seed = 1;
	for (uint32_t kinds = 1; kinds <= STATE_LIMIT; kinds *= 2) {
		state_id cells[SECTION_CELLS];
		state_id unpacked[SECTION_CELLS];
		uint8_t nibbles[SECTION_LIGHT_BYTES] = {0x21};
		for (size_t i = 0; i < SECTION_CELLS; i++) {
			cells[i] = (state_id)test_random(&seed, kinds);
		}
		const struct section *first =
			section_create(cells, nullptr, (struct section_light){.nibbles = nibbles},
				       (struct section_light){});
		uint32_t written = test_random(&seed, SECTION_CELLS);
		const struct section *second =
			section_with_block(first, written, cells[written] = 7);
		section_unpack(second, unpacked);
		assert_memory_equal(unpacked, cells, sizeof(cells));
		assert_int_equal(section_state(second, SECTION_CELLS - 1),
				 cells[SECTION_CELLS - 1]);
		assert_int_equal(section_light_at(&second->sky, 1), 2);
		assert_int_equal(first->all_air, kinds == 1);
		section_release(first);
		section_release(second);
	}
}

static void nbt_lookups_chain_through_what_is_missing(void **)
{
	struct bytes bytes = {};
	put_json(&bytes, "", "{'a': {'list': [{'': 'bare'}, {'k': 1.5}]}, 'n': -3}");
	struct nbt root = nbt_root(bytes.data, bytes.size);
	struct nbt list = nbt_get(nbt_get(root, "a"), "list");
	assert_true(nbt_string_is(nbt_string(nbt_at(list, 0)), "bare"));
	assert_true(nbt_number(nbt_get(nbt_at(list, 1), "k"), 0) == 1.5);
	assert_int_equal(nbt_at(list, 2).type, NBT_END);
	assert_int_equal(nbt_integer(nbt_get(root, "n"), 0), -3);
	assert_int_equal(nbt_integer(nbt_get(nbt_get(root, "n"), "x"), 9), 9);
	assert_int_equal(nbt_integer(nbt_get(root, "a"), 9), 9);
	bytes_finish(&bytes);
}

static void nbt_depth_has_a_limit(void **)
{
	for (uint32_t depth = NBT_MAX_DEPTH; depth <= NBT_MAX_DEPTH + 1; depth++) {
		struct bytes bytes = {};
		for (uint32_t i = 1; i <= depth; i++) {
			put_list(&bytes, NBT_LIST, nullptr, NBT_LIST, i < depth);
		}
		struct reader r = reader_over(bytes.data, bytes.size);
		nbt_skip(&r, NBT_LIST);
		assert_int_equal(r.failed, depth > NBT_MAX_DEPTH);
		bytes_finish(&bytes);
	}
}

static void java_text_becomes_utf8_cut_between_characters(void **)
{
	static const char java[] = "\xc3\xa9\xed\xa0\xbd\xed\xb8\x80!";
	struct nbt_string string = {(const uint8_t *)java, strlen(java)};
	char out[16];
	assert_string_equal(nbt_string_copy(string, out, sizeof(out)), "é😀!");
	assert_string_equal(nbt_string_copy(string, out, 6), "é");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(old_states_become_todays),
		cmocka_unit_test(states_parse_as_people_type_them),
		cmocka_unit_test(sections_keep_their_cells_at_every_width),
		cmocka_unit_test(nbt_lookups_chain_through_what_is_missing),
		cmocka_unit_test(nbt_depth_has_a_limit),
		cmocka_unit_test(java_text_becomes_utf8_cut_between_characters),
	};
	return test_main(tests);
}
