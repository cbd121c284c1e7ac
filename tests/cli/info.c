#include "tests/support/saves.h"
#include "tests/support/test.h"

#include <jansson.h>

static json_t *parse(struct test_output output)
{
	json_t *result = json_loads(output.out, 0, nullptr);
	assert_non_null(result);
	return result;
}

static json_t *find_folder(json_t *result, const char *folder)
{
	size_t i;
	json_t *dimension;
	json_array_foreach(json_object_get(result, "dimensions"), i, dimension)
	{
		if (strcmp(json_string_value(json_object_get(dimension, "folder")), folder) == 0) {
			return dimension;
		}
	}
	fail_msg("%s is not listed", folder);
	return nullptr;
}

static void assert_member_equal(json_t *got, json_t *expected, const char *key)
{
	if (!json_equal(json_object_get(got, key), json_object_get(expected, key))) {
		fail_msg("%s: got %s, expected %s", key, json_dumps(got, 0),
			 json_dumps(expected, 0));
	}
}

/* Ten at a time. */
static void check_samples(const char *world, const char *id, json_t *samples)
{
	for (size_t first = 0; first < json_array_size(samples); first += 10) {
		const char *at[10];
		for (size_t i = 0; i < 10; i++) {
			int x, y, z;
			assert_int_equal(json_unpack(json_array_get(samples, first + i), "{sisisi}",
						     "x", &x, "y", &y, "z", &z),
					 0);
			at[i] = test_format("--at=%d,%d,%d", x, y, z);
		}
		json_t *result = parse(test_voxkiosk(
			"info", world, "--json", "--pack=builtin", "--dimension", id, at[0], at[1],
			at[2], at[3], at[4], at[5], at[6], at[7], at[8], at[9], nullptr));
		for (size_t i = 0; i < 10; i++) {
			json_t *got = json_array_get(json_object_get(result, "at"), i);
			json_t *expected = json_array_get(samples, first + i);
			assert_member_equal(got, expected, "state");
			assert_member_equal(got, expected, "sky");
			assert_member_equal(got, expected, "block_light");
			/* The reference readers gave no biome for the tall world of 1.17. */
			if (json_is_string(json_object_get(expected, "biome")) ||
			    json_object_get(expected, "biome_id")) {
				assert_member_equal(got, expected, "biome");
			}
		}
		json_decref(result);
	}
}

static void reproduces_expected(void **state)
{
	const char *world = test_fixture(*state);
	json_t *expected = json_load_file(test_format("%s/expected.json", world), 0, nullptr);
	struct test_output output =
		test_voxkiosk("info", world, "--json", "--blocks", "--pack=builtin", nullptr);
	json_t *result = parse(output);
	json_t *dimensions = json_object_get(expected, "dimensions");
	assert_int_equal(json_array_size(json_object_get(result, "dimensions")),
			 json_object_size(dimensions));
	const char *folder;
	json_t *wanted;
	json_object_foreach(dimensions, folder, wanted)
	{
		json_t *got = find_folder(result, folder);
		assert_member_equal(got, wanted, "chunks");
		assert_member_equal(got, wanted, "full_chunks");
		assert_int_equal(json_integer_value(json_object_get(got, "damaged_chunks")), 0);
		json_object_del(json_object_get(got, "blocks"), "minecraft:air");
		json_object_del(json_object_get(wanted, "blocks"), "minecraft:air");
		assert_member_equal(got, wanted, "blocks");
		check_samples(world, json_string_value(json_object_get(got, "id")),
			      json_object_get(wanted, "samples"));
		bool too_old = json_object_get(wanted, "pre_flattening");
		assert_int_equal(output.status, too_old);
		assert_int_equal(strstr(output.err, "Optimize World") != nullptr, too_old);
	}
	json_decref(result);
	json_decref(expected);
}

static const char *odd_names(void *, struct block_pos pos)
{
	static const char *const floor[] = {"minecraft:stone", "somemod:gizmo[on=true]",
					    "somemod:\x1b(0\xff"};
	return pos.y == 0 ? floor[pos.x & 1 ? 0 : 1 + (pos.z & 1)] : nullptr;
}

static void lists_damage_and_what_cannot_be_drawn(void **)
{
	struct test_chunk chunk = {.block = odd_names, .section_count = 1};
	const char *world = test_save(&chunk, (struct column_pos){0, 0}, (struct column_pos){1, 0});
	const char *regions = test_format("%s/region", world);
	for (int32_t x = 2; x < 4; x++) {
		struct test_place place =
			test_chunk_put(regions, &chunk, (struct column_pos){x, 0});
		test_patch(place.path, place.span.offset + 20, "junk", 4);
	}
	test_write_text(test_format("%s/r.1.0.mca", regions), "short");

	struct test_output output =
		test_voxkiosk("info", world, "--json", "--pack=builtin", "--at=900,0,0", nullptr);
	assert_int_equal(output.status, 0);
	json_t *result = parse(output);
	json_t *expected = json_pack("{sisisisi}", "chunks", 4, "full_chunks", 2, "damaged_chunks",
				     2, "unreadable_files", 1);
	json_t *got = find_folder(result, "region");
	const char *key;
	json_t *value;
	json_object_foreach(expected, key, value)
	{
		assert_member_equal(got, expected, key);
	}
	json_t *unknown = json_object_get(got, "unknown_blocks");
	assert_int_equal(json_array_size(unknown), 2);
	assert_string_equal(json_string_value(json_array_get(unknown, 1)), "somemod:gizmo");
	assert_true(json_is_null(
		json_object_get(json_array_get(json_object_get(result, "at"), 0), "state")));
	const char *warning = strstr(output.err, "r.0.0.mca: skipping chunk 2,0");
	assert_non_null(warning);
	assert_null(strstr(warning + 1, "r.0.0.mca"));

	output = test_voxkiosk("info", world, "--blocks", "--pack=builtin", nullptr);
	assert_non_null(strstr(output.out, "minecraft:stone: 256"));
	assert_null(strpbrk(output.out, "\x1b\xff"));
	assert_null(strpbrk(output.err, "\x1b\xff"));
	json_decref(expected);
	json_decref(result);
}

/* An escape, a bell, a C1 control sequence, a new line, a quote and half a character. */
#define HOSTILE "m:\x1b(0;x\a\xc2\x9b\n\"\\\xe2"

static const char *hostile_block(void *, struct block_pos pos)
{
	return pos.y ? nullptr : "m:b[" HOSTILE "=" HOSTILE "]";
}

static void put_hostile_entity(void *, [[maybe_unused]] struct column_pos pos, struct bytes *out)
{
	put_list(out, NBT_LIST, "entities", NBT_COMPOUND, 1);
	put_string(out, "id", HOSTILE);
	put_end(out);
}

static void every_name_stays_text(void **)
{
	struct test_chunk chunk = {.block = hostile_block,
				   .section_count = 1,
				   .biome = HOSTILE,
				   .more = put_hostile_entity};
	const char *world = test_format("%s/" HOSTILE, test_folder());
	const char *regions = test_format("%s/dimensions/m/" HOSTILE "/region", world);
	test_chunk_put(regions, &chunk, (struct column_pos){0, 0});
	test_write_text(test_format("%s/r.1.0.mca", regions), "short");
	struct bytes nbt = {};
	put_compound(&nbt, "");
	put_compound(&nbt, "Data");
	put_string(&nbt, "LevelName", HOSTILE);
	put_compound(&nbt, "Version");
	put_string(&nbt, "Name", HOSTILE);
	bytes_add(&nbt, "\0\0\0", 3);
	test_write_nbt(test_format("%s/level.dat", world), &nbt);
	bytes_finish(&nbt);

	for (int json = 0; json <= 1; json++) {
		struct test_output output =
			test_voxkiosk("info", world, "--pack=builtin", "--at=0,0,0",
				      json ? "--json" : "--blocks", nullptr);
		assert_int_equal(output.status, 0);
		assert_non_null(strstr(output.err, "r.1.0.mca"));
		assert_null(strpbrk(test_format("%s%s", output.out, output.err), "\x1b\a\x9b\xe2"));
		size_t names = 0;
		for (const char *at = output.out; (at = strstr(at, "(0;x")); at++) {
			names++;
		}
		/* Name, version, two folders, dimension, entity, biome, and a key and its value. */
		assert_true(names >= 9);
		json_decref(json ? parse(output) : nullptr);
	}
}

static void bench_decode_needs_no_files(void **)
{
	json_t *result = parse(test_voxkiosk("bench", "decode", "--json", "--distance=1",
					     "--pack=builtin", nullptr));
	assert_int_equal(json_integer_value(json_object_get(result, "columns")), 9);
	assert_true(json_real_value(json_object_get(result, "cpu_us_per_column")) > 0);
	assert_true(json_real_value(json_object_get(result, "libdeflate_us_per_column")) > 0);
	json_decref(result);
}

#define WORLD(name) {"reproduces_" name, reproduces_expected, nullptr, nullptr, (void *)(name)}

int main(void)
{
	const struct CMUnitTest tests[] = {
		WORLD("arena-1.21"),
		WORLD("badlands-1.21"),
		WORLD("blocks-1.20"),
		WORLD("debug-1.18"),
		WORLD("forest-1.19"),
		WORLD("legacy-1.12"),
		WORLD("lobby-26.1"),
		WORLD("lz4-1.21"),
		WORLD("modded-1.16"),
		WORLD("natural-1.13"),
		WORLD("natural-1.14"),
		WORLD("natural-1.20"),
		WORLD("natural-26.1"),
		WORLD("nether-end-1.21"),
		WORLD("tall-1.17"),
		WORLD("containers"),
		WORLD("derived-26.3"),
		WORLD("derived-26.4"),
		cmocka_unit_test(lists_damage_and_what_cannot_be_drawn),
		cmocka_unit_test(every_name_stays_text),
		cmocka_unit_test(bench_decode_needs_no_files),
	};
	return test_main(tests);
}
