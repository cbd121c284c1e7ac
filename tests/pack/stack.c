#include "tests/support/packs.h"

#include "base/alloc.h"
#include "pack/font.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr unsigned RED = 0xff0000ff;
constexpr int GREEN = 0x00ff00ff;
constexpr int BLUE = 0x0000ffff;
#define CUBE "{'parent':'block/cube_all','textures':{'all':'test:a'}}"

static const char *pack_of(uint32_t color)
{
	const char *folder = test_folder();
	test_pack_plain(folder, "a", color);
	return folder;
}

static uint32_t color_in(const char *lower, const char *upper)
{
	struct pack *pack = test_pack_open(lower, upper, nullptr);
	uint32_t color = pack_image(pack, "test:a") ? test_pack_color(pack, "test:a") : 0;
	test_pack_close(pack);
	return color;
}

static const char *write_jar(const char *path, uint32_t color, const char *version)
{
	const char *folder = pack_of(color);
	test_pack_json(folder, "assets/minecraft/blockstates/stone.json", "{}");
	test_pack_json(folder, "version.json", test_format("{'pack_version':%s}", version));
	test_write_text(path, "");
	unlink(path);
	return test_pack_zip(path, folder, "");
}

static void later_packs_win_unless_broken(void **)
{
	const char *upper = pack_of(GREEN);
	assert_int_equal(color_in(pack_of(RED), upper), GREEN);
	test_write_text(test_format("%s/assets/test/textures/a.png", upper), "not a picture");
	test_log_clear();
	assert_int_equal(color_in(pack_of(RED), upper), RED);
	assert_int_equal(test_log_count("assets/test/textures/a.png is passed over"), 1);
}

static void fault_zip_with_an_extra_top_folder(void **)
{
	const char *outer = test_folder();
	const char *inner = test_format("%s/p", outer);
	test_pack_plain(inner, "a", RED);
	test_pack_json(inner, "pack.mcmeta", "{}");
	test_pack_json(outer, "__MACOSX/p/._pack.mcmeta", "");
	test_pack_json(outer, "__MACOSX/assets/._x", "");
	test_log_clear();
	assert_int_equal(
		color_in(test_pack_zip(test_format("%s/p.zip", test_folder()), outer, ""), nullptr),
		RED);
	assert_int_equal(color_in(outer, nullptr), RED);
	assert_int_equal(test_log_count("using the pack in its folder p/"), 2);
}

static void files_as_windows_saves_them(void **)
{
	const char *folder = pack_of(RED);
	test_pack_block(folder, "b",
			"\xef\xbb\xbf{\r\n'parent':'Block/"
			"Cube_All',\r\n'textures':{'all':'Test:A'}}\r\n\x1a");
	const char *zip = test_pack_zip(test_format("%s/My Pack.ZIP", test_folder()),
					test_format("%s/assets/test", folder), "Assets\\Test\\");
	struct pack *pack = test_pack_open(zip, nullptr);
	assert_true(test_pack_state(pack, "test:b")->flags & BLOCK_OPAQUE);
	assert_string_equal(pack_path(pack, 0), zip);
	assert_null(pack_path(pack, 1));
	test_pack_close(pack);
}

static void what_is_no_pack_is_refused_by_name(void **)
{
	static const struct {
		const char *files[2], *path, *message;
	} cases[] = {
		{{"x"}, "absent.zip", "No such file"},
		{{"p.zip"}, "p.zip", "Not a zip archive"},
		{{"readme.txt"}, "", "no pack.mcmeta"},
		{{"manifest.json"}, "", "Bedrock"},
		{{"a/pack.mcmeta", "b/pack.mcmeta"}, "", "several packs"},
		{{"assets/minecraft/textures/blocks/stone.png"}, "", "1.12 or older"},
	};
	struct states *states = states_create();
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		const char *folder = test_folder();
		for (size_t k = 0; k < 2 && cases[i].files[k]; k++) {
			test_pack_json(folder, cases[i].files[k],
				       "{'some':'text that is long enough'}");
		}
		const char *path = test_format("%s/%s", folder, cases[i].path);
		struct pack *pack;
		test_log_clear();
		assert_true(pack_open(&pack, states,
				      &(struct pack_options){.paths = &path, .path_count = 1}) < 0);
		assert_int_equal(test_log_count(cases[i].message), 1);
		assert_int_equal(test_log_count(path), 1);
	}
	states_destroy(states);
}

static void overlays_follow_the_jars_format(void **)
{
	static const struct {
		const char *version, *range;
		bool applies;
	} cases[] = {
		{"{'resource':34}", "'formats':34", true},
		{"{'resource':34}", "'formats':[35,40]", false},
		{"6", "'formats':[5,6]", true},
		{"{'resource':34}", "'formats':{'min_inclusive':18,'max_inclusive':34}", true},
		{"{'resource_major':84,'resource_minor':1}", "'min_format':70,'max_format':84",
		 true},
		{"{'resource_major':84,'resource_minor':1}",
		 "'min_format':[70],'max_format':[84,0]", false},
		{"{'resource_major':84}", "'min_format':[84,1],'max_format':99", false},
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		const char *jar =
			write_jar(test_format("%s/c.jar", test_folder()), BLUE, cases[i].version);
		const char *folder = pack_of(RED);
		test_pack_plain(test_format("%s/over", folder), "a", GREEN);
		test_pack_json(folder, "pack.mcmeta",
			       test_format("{'overlays':{'entries':[{'directory':'over',%s},"
					   "{'directory':'absent','formats':[0,999]}]}}",
					   cases[i].range));
		assert_int_equal(color_in(jar, folder), cases[i].applies ? GREEN : RED);
	}
}

static void filters_hide_lower_files(void **)
{
	static const struct {
		const char *filter;
		uint32_t color;
	} cases[] = {
		{"'namespace':'test'", 0},
		{"'namespace':'other'", RED},
		{"'namespace':'t.st','path':'^(?:textures|x)/a\\\\d*\\\\.png'", 0},
		{"'path':'models/'", RED},
		{"'path':'((a{9999}){9999}){9999}'", RED},
		{"'path':'('", RED},
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		const char *folder = test_folder();
		test_pack_json(folder, "pack.mcmeta",
			       test_format("{'filter':{'block':[{%s}]}}", cases[i].filter));
		assert_int_equal(color_in(pack_of(RED), folder), cases[i].color);
		assert_int_equal(color_in(folder, pack_of(RED)), RED);
	}
}

static void paths_cannot_leave_the_pack(void **)
{
	const char *outside = pack_of(RED);
	const char *folder = test_format("%s/pack", outside);
	test_pack_plain(folder, "own", GREEN);
	const char *textures = test_format("%s/assets/test/textures", folder);
	assert_int_equal(symlink("../../../../assets/test/textures/a.png",
				 test_format("%s/out.png", textures)),
			 0);
	assert_int_equal(
		symlink("../../../../assets/test/textures", test_format("%s/far", textures)), 0);
	assert_int_equal(symlink("own.png", test_format("%s/in.png", textures)), 0);
	assert_int_equal(mkfifo(test_format("%s/pipe.png", textures), 0600), 0);
	struct pack *pack = test_pack_open(folder, nullptr);
	assert_null(pack_image(pack, "test:../../../../assets/test/textures/a"));
	assert_null(pack_image(pack, "test:out"));
	assert_null(pack_image(pack, "test:far/a"));
	assert_null(pack_image(pack, "test:pipe"));
	assert_int_equal(test_pack_color(pack, "test:in"), GREEN);
	test_pack_close(pack);
}

static void the_newest_release_jar_is_found(void **)
{
	const char *home = test_format("%s/a [b]{c,d}", test_folder());
	setenv("HOME", home, 1);
	unsetenv("XDG_DATA_HOME");
	test_log_clear();
	test_pack_close(test_pack_open_with(&(struct pack_options){.find_jar = true}));
	assert_int_equal(test_log_count("no Minecraft client jar was found"), 1);

	const char *versions = test_format("%s/.minecraft/versions", home);
	write_jar(test_format("%s/1.9/1.9.jar", versions), RED, "2");
	write_jar(test_format("%s/1.21/1.21.jar", versions), RED, "34");
	write_jar(test_format("%s/25w46a/25w46a.jar", versions), RED, "70");
	test_write_text(test_format("%s/26.1/26.1.jar", versions), "an unfinished download");
	const char *best =
		write_jar(test_format("%s/.local/share/PrismLauncher/libraries/com/mojang/"
				      "minecraft/1.21.4/minecraft-1.21.4-client.jar",
				      home),
			  GREEN, "46");
	const char *own = pack_of(BLUE);
	struct pack *pack = test_pack_open_with(
		&(struct pack_options){.paths = &own, .path_count = 1, .find_jar = true});
	assert_string_equal(pack_path(pack, 0), best);
	assert_int_equal(test_log_count(best), 1);
	assert_int_equal(test_pack_color(pack, "test:a"), BLUE);
	test_pack_close(pack);
}

static void a_world_brings_its_pack_and_biomes(void **)
{
	const char *world = test_folder();
	const char *data = test_format("%s/datapacks/d", world);
	test_pack_zip(test_format("%s/resources.zip", world), pack_of(GREEN), "");
	test_pack_plain(data, "unused", RED);
	test_pack_json(data, "data/test/worldgen/biome/b.json",
		       "{'effects':{'grass_color':1056816}}");
	test_write_text(test_format("%s/datapacks/broken.zip", world), "not a zip");
	struct pack *pack = test_pack_open_with(&(struct pack_options){.world_folder = world});
	assert_int_equal(test_pack_color(pack, "test:a"), GREEN);
	assert_null(pack_image(pack, "test:unused"));
	biome_id biome = (biome_id)states_biome(pack_states(pack), "test:b");
	assert_int_equal(pack_biome_tint(pack, biome, TINT_GRASS, 0, 0), 0xff302010);
	test_pack_close(pack);
}

static void every_allocation_may_fail(void **)
{
	const char *folder = pack_of(RED);
	test_pack_block(folder, "b", CUBE);
	struct states *states = states_create();
	state_id id = (state_id)states_parse(states, "test:b");
	uint64_t made = UINT64_MAX;
	uint32_t refusals = 0;
	uint32_t postponed = 0;
	for (uint64_t nth = 0; nth <= made; nth++) {
		uint64_t before = alloc_count();
		struct pack *pack;
		alloc_fail_nth((int64_t)nth);
		if (pack_open(&pack, states,
			      &(struct pack_options){.paths = &folder, .path_count = 1}) == 0) {
			if (pack_block(pack, id)->flags & BLOCK_POSTPONED) {
				postponed++;
			}
			assert_null(pack_block(pack, id)->problem);
			assert_int_equal(pack_sprite_mean(pack, pack_block(pack, id)->particle),
					 htobe32(RED));
			assert_non_null(pack_glyph(pack, 'a'));
			assert_int_equal(
				pack_biome_tint(pack, BIOME_PLAINS, TINT_GRASS, 0, 0) >> 24, 255);
			pack_release(pack);
		} else {
			refusals++;
		}
		alloc_fail_nth(0);
		made = nth ? made : alloc_count() - before;
	}
	assert_true(refusals > 0 && postponed > 0);
	states_destroy(states);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(later_packs_win_unless_broken),
		cmocka_unit_test(fault_zip_with_an_extra_top_folder),
		cmocka_unit_test(files_as_windows_saves_them),
		cmocka_unit_test(what_is_no_pack_is_refused_by_name),
		cmocka_unit_test(overlays_follow_the_jars_format),
		cmocka_unit_test(filters_hide_lower_files),
		cmocka_unit_test(paths_cannot_leave_the_pack),
		cmocka_unit_test(the_newest_release_jar_is_found),
		cmocka_unit_test(a_world_brings_its_pack_and_biomes),
		cmocka_unit_test(every_allocation_may_fail),
	};
	return test_main(tests);
}
