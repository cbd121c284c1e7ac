#include "anvil/save.h"

#include "base/alloc.h"
#include "tests/support/json_nbt.h"
#include "tests/support/saves.h"
#include "tests/support/test.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr int NOBODY = 65534;

static const char *nothing(void *, [[maybe_unused]] struct block_pos pos)
{
	return nullptr;
}

static void write_nbt(const char *folder, const char *name, const char *json)
{
	struct bytes nbt = {};
	put_json(&nbt, "", json);
	test_write_nbt(test_format("%s/%s", folder, name), &nbt);
	bytes_finish(&nbt);
}

/* Makes the paths of a list with "|": region folders with a chunk, level.dat, or empty files. */
static const char *make_tree(const char *paths)
{
	const char *root = test_folder();
	for (char *rest = (char *)test_format("%s", paths), *path; (path = strsep(&rest, "|"));) {
		if (strstr(path, "level.dat")) {
			write_nbt(root, path,
				  "{'Data': {'LevelName': 'Mine', 'DataVersion': 3953}}");
		} else if (strchr(basename(path), '.') || strstr(path, "CURRENT")) {
			test_write_text(test_format("%s/%s", root, path), "");
		} else {
			struct test_chunk chunk = {.block = nothing, .section_count = 1};
			test_chunk_put(test_format("%s/%s", root, path), &chunk,
				       (struct column_pos){0, 0});
		}
	}
	test_log_clear();
	return root;
}

static const char *describe(const char *path)
{
	struct save *save;
	assert_int_equal(save_open(&save, path), 0);
	const char *text = test_format("%s", save->name);
	for (size_t i = 0; i < save->dimension_count; i++) {
		const struct dimension *dimension = &save->dimensions[i];
		assert_int_equal(access(dimension->region_folder, F_OK), 0);
		text = test_format("%s %s=%s", text, strchr(dimension->id, ':') + 1,
				   dimension->relative_folder);
	}
	save_destroy(save);
	return text;
}

static void layouts_are_found(void **)
{
	static const char *const cases[][3] = {
		{"w/level.dat|w/region|w/DIM1/region|w/DIM-1/region", "w",
		 "Mine overworld=region the_nether=DIM-1/region the_end=DIM1/region"},
		{"w/level.dat|w/dimensions/minecraft/overworld/region", "w/level.dat",
		 "Mine overworld=dimensions/minecraft/overworld/region"},
		{"w/region|w/dimensions/minecraft/overworld/region/r.0.0.mca", "w/",
		 " overworld=region"},
		{"w/level.dat|w/dimensions/m/a/b/region|w/DIM7/region", "w/.",
		 "Mine a/b=dimensions/m/a/b/region DIM7=DIM7/region"},
		{"world/level.dat|world/region|world/DIM-1/region|world_nether/DIM-1/region|"
		 "world_the_end/DIM1/region|server.properties",
		 "",
		 "Mine overworld=region the_nether=../world_nether/DIM-1/region "
		 "the_end=../world_the_end/DIM1/region"},
		{"w/level.dat|w/region|w/DIM1/region", "w/region", "Mine overworld=region"},
		{"w/level.dat|w/region|w/DIM1/region", "w/DIM1", "Mine the_end=DIM1/region"},
		{"w/level.dat|w/DIM-1/region", "w/DIM-1/region/r.0.0.mca",
		 "Mine the_nether=DIM-1/region"},
		{"w/level.dat|w/dimensions/m/a/region", "w/dimensions/m/a/region/",
		 "Mine a=dimensions/m/a/region"},
		{"copies", "copies", " overworld=."},
		{"a [1]/My World/level.dat|a [1]/My World/region", "a [1]",
		 "Mine overworld=region"},
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		const char *root = make_tree(cases[i][0]);
		assert_string_equal(describe(test_format("%s/%s", root, cases[i][1])), cases[i][2]);
		assert_int_equal(test_log_count(""), 0);
	}
}

static void a_server_names_its_world(void **)
{
	static const char *const files[] = {
		"level-name=Caf\xc3\xa9 1\n",
		"#comment\r\nlevel-name-old=world\r\nlevel-name=Caf\\u00E9 1\r\nmotd=hi\r\n",
		"\xef\xbb\xbflevel-name = Caf\xc3\xa9\\ 1 ",
	};
	const char *root = make_tree("world/region|Caf\xc3\xa9 1/level.dat|Caf\xc3\xa9 1/region");
	for (size_t i = 0; i < ARRAY_LEN(files); i++) {
		test_write_text(test_format("%s/server.properties", root), files[i]);
		assert_string_equal(describe(root), "Mine overworld=region");
	}
}

static void assert_refused(const char *path, const char *cause)
{
	struct save *save;
	assert_true(save_open(&save, path) < 0);
	assert_null(save);
	assert_int_equal(test_log_count(cause), 1);
	assert_int_equal(test_log_count(""), 1);
}

static void what_is_not_a_world_gets_one_message(void **)
{
	static const char *const cases[][3] = {
		{"w/level.dat|w/region/r.0.0.mca", "w", "tried region, DIM-1/region"},
		{"w/level.dat|w/db/CURRENT", "w", "Bedrock"},
		{"w.mcworld", "w.mcworld", "Bedrock"},
		{"w/level.dat|w/region/r.0.0.mcr", "w", "Optimize World"},
		{"w.zip", "w.zip", "unpack it"},
		{"a/level.dat|b/level.dat", "", "several worlds"},
		{"a.txt", "absent", "No such file"},
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		assert_refused(test_format("%s/%s", make_tree(cases[i][0]), cases[i][1]),
			       cases[i][2]);
	}
}

static void a_world_of_1_12_is_told_what_to_do(void **)
{
	const char *world = test_fixture("legacy-1.12");
	test_log_clear();
	assert_refused(world, "Optimize World");
}

static int drop_root(void **state)
{
	const char *root = *state = (void *)make_tree("level.dat|region");
	chmod(test_format("%s/..", root), 0755);
	chmod(test_format("%s/region/r.0.0.mca", root), 0);
	return getuid() == 0 ? seteuid(NOBODY) : 0;
}

static int regain_root(void **)
{
	return seteuid(getuid());
}

static void an_unreadable_world_names_the_permission(void **state)
{
	assert_refused(*state, "r.0.0.mca: permission denied");
	assert_int_equal(test_log_count("needs read permission"), 1);
}

static void level_data_of_both_eras(void **)
{
	const char *old = make_tree("region|DIM-1/region");
	write_nbt(
		old, "level.dat",
		"{'Data': {'SpawnX': -3, 'SpawnY': 70, 'SpawnZ': 9, 'DayTime': 30000, "
		"'Player': {'Pos': [1.5, 2.5, 3.5], 'Rotation': [90.0, 10.0], 'Dimension': -1}}}");
	const char *new = make_tree("region|DIM-1/region");
	write_nbt(new, "level.dat",
		  "{'Data': {'spawn': {'pos': [-3, 70, 9]}, 'singleplayer_uuid': [1, 131075, -1, "
		  "6]}}");
	write_nbt(new, "data/minecraft/world_clocks.dat",
		  "{'data': {'minecraft:overworld': {'total_ticks': 30000}}}");
	write_nbt(new, "players/data/00000001-0002-0003-ffff-ffff00000006.dat",
		  "{'Pos': [1.5, 2.5, 3.5], 'Rotation': [90.0, 10.0], 'Dimension': "
		  "'minecraft:the_nether'}");
	const char *const worlds[] = {old, new};
	for (size_t i = 0; i < ARRAY_LEN(worlds); i++) {
		struct save *save;
		assert_int_equal(save_open(&save, worlds[i]), 0);
		assert_true(save->spawn.known && save->spawn.x == -2.5 && save->spawn.y == 70);
		assert_true(save->player.known && save->player.z == 3.5 && save->player.yaw == 90);
		assert_string_equal(save->player.dimension, DIMENSION_NETHER);
		assert_int_equal(save->time, 30000);
		assert_false(save_dimension(save, "Nether")->has_sky);
		assert_true(save_dimension(save, nullptr)->has_sky);
		assert_null(save_dimension(save, "end"));
		save_destroy(save);
	}
	assert_int_equal(test_log_count("it has minecraft:overworld, minecraft:the_nether"), 2);
}

static void dimension_types_come_inline_or_from_data_packs(void **)
{
	const char *root = make_tree("region|dimensions/m/deep/region");
	write_nbt(root, "level.dat",
		  "{'Data': {'WorldGenSettings': {'dimensions': {'m:deep': {'type': 'm:pit'},"
		  "'minecraft:overworld': {'type': {'min_y': -2032, 'height': 4064}}}}}}");
	test_write_text(
		test_format("%s/datapacks/p/data/m/dimension_type/pit.json", root),
		"\xef\xbb\xbf{\"min_y\": -512, \"height\": 640,\r\n\"has_skylight\": false, "
		"\"effects\": \"minecraft:the_end\"}");
	struct save *save;
	assert_int_equal(save_open(&save, root), 0);
	assert_int_equal(save->dimensions[0].height, 4064);
	const struct dimension *deep = save_dimension(save, "deep");
	assert_int_equal(deep->min_y, -512);
	assert_false(deep->has_sky);
	assert_string_equal(deep->effects, DIMENSION_END);
	save_destroy(save);
}

static void a_damaged_level_dat_costs_one_warning(void **)
{
	const char *root = make_tree("region|level.dat_old");
	test_write_text(test_format("%s/level.dat", root), "\x1f\x8b torn");
	assert_string_equal(describe(root), "Mine overworld=region");
	assert_int_equal(test_log_count("level.dat: its gzip data is damaged"), 1);
}

static void every_allocation_may_fail(void **)
{
	const char *root = make_tree("level.dat|region|dimensions/m/a/region");
	for (int64_t nth = 1; nth < 40; nth++) {
		struct save *save;
		alloc_fail_nth(nth);
		int error = save_open(&save, root);
		alloc_fail_nth(0);
		assert_true(error ? error == -ENOMEM : save->dimension_count == 2);
		save_destroy(save);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(layouts_are_found),
		cmocka_unit_test(a_server_names_its_world),
		cmocka_unit_test(what_is_not_a_world_gets_one_message),
		cmocka_unit_test(a_world_of_1_12_is_told_what_to_do),
		cmocka_unit_test_setup_teardown(an_unreadable_world_names_the_permission, drop_root,
						regain_root),
		cmocka_unit_test(level_data_of_both_eras),
		cmocka_unit_test(dimension_types_come_inline_or_from_data_packs),
		cmocka_unit_test(a_damaged_level_dat_costs_one_warning),
		cmocka_unit_test(every_allocation_may_fail),
	};
	return test_main(tests);
}
