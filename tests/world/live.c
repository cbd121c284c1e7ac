#include "base/clock.h"
#include "base/file.h"
#include "client/client.h"
#include "client/offscreen.h"
#include "tests/support/json_nbt.h"
#include "tests/support/world_rig.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define STONE "minecraft:stone"
#define GOLD "minecraft:gold_block"
#define MISSING "voxkiosk:missing"
/* Longer than a burst of writes and every retry after it. */
constexpr int QUIET_MS = 900;

static const struct column_pos origin = {0, 0};
static const struct block_pos ground = {0, 0, 0};

static const char *floor_of(void *user, struct block_pos pos)
{
	return pos.y == 0 ? user : nullptr;
}

static struct test_chunk floor_chunk(const char *block)
{
	return (struct test_chunk){
		.block = floor_of, .user = (void *)block, .section_count = 1, .daylight = true};
}

static const char *floor_save(const char *block)
{
	struct test_chunk chunk = floor_chunk(block);
	return test_save(&chunk, (struct column_pos){-1, -1}, (struct column_pos){1, 1});
}

static int open_rig(void **state)
{
	struct world_rig *rig = *state = malloc(sizeof(*rig));
	world_rig_init(rig, floor_save(STONE), RIG_FOLLOWS);
	world_rig_settle(rig, origin, 2);
	rig->column_changes = 0;
	return 0;
}

static int close_rig(void **state)
{
	world_rig_finish(*state);
	free(*state);
	return 0;
}

static struct test_place save_floor(const struct world_rig *rig, struct column_pos pos,
				    const char *block)
{
	struct test_chunk chunk = floor_chunk(block);
	return test_chunk_put(rig->options.region_folder, &chunk, pos);
}

static void only_the_saved_column_is_read(void **state)
{
	struct world_rig *rig = *state;
	uint64_t reads = world_progress(rig->world).reads;
	save_floor(rig, origin, GOLD);
	print_message("seen after %d ms\n", (int)world_rig_await(rig, ground, GOLD));
	world_rig_run(rig, QUIET_MS);
	assert_int_equal(world_progress(rig->world).reads, reads + 1);
	assert_int_equal(rig->column_changes, 1);

	save_floor(rig, origin, GOLD);
	world_rig_run(rig, 300);
	assert_int_equal(rig->column_changes, 1);
}

static void columns_and_files_come_and_go(void **state)
{
	struct world_rig *rig = *state;
	struct block_pos fresh = {32, 0, 0};
	struct test_place place = save_floor(rig, (struct column_pos){2, 0}, GOLD);
	world_rig_await(rig, fresh, GOLD);
	test_patch(place.path, 2 * sizeof(uint32_t), "\0\0\0", 4);
	world_rig_await(rig, fresh, MISSING);
	assert_int_equal(unlink(place.path), 0);
	world_rig_await(rig, ground, MISSING);
	save_floor(rig, origin, GOLD);
	world_rig_await(rig, ground, GOLD);
	assert_int_equal(test_log_count(""), 0);
}

static void a_torn_write_keeps_the_last_good_column(void **state)
{
	struct world_rig *rig = *state;
	struct test_place place = save_floor(rig, origin, GOLD);
	char *file;
	size_t size;
	assert_int_equal(file_read(AT_FDCWD, place.path, MIB, &file, &size), 0);
	const off_t cuts[] = {(off_t)(place.span.offset + place.span.size / 2), 100};
	for (size_t i = 0; i < ARRAY_LEN(cuts); i++) {
		assert_int_equal(truncate(place.path, cuts[i]), 0);
		world_rig_run(rig, QUIET_MS);
		world_rig_settle(rig, origin, 2);
		assert_string_equal(world_rig_block(rig, ground), STONE);
		assert_int_equal(rig->column_changes, 0);
	}
	uint64_t reads = world_progress(rig->world).reads;
	world_rig_run(rig, QUIET_MS);
	assert_int_equal(world_progress(rig->world).reads, reads);
	assert_int_equal(test_log_count(""), 1);

	test_patch(place.path, 0, file, size);
	world_rig_await(rig, ground, GOLD);
	free(file);
}

static void a_save_that_leaves_the_header_alone_is_seen(void **state)
{
	struct world_rig *rig = *state;
	static const uint32_t kinds[] = {COMPRESSION_NONE, COMPRESSION_EXTERNAL + COMPRESSION_NONE};
	for (size_t i = 0; i < ARRAY_LEN(kinds); i++) {
		struct test_chunk chunk = floor_chunk("minecraft:sand");
		struct bytes nbt = test_chunk_nbt(&chunk, origin);
		struct test_place place =
			test_region_put(rig->options.region_folder, origin, &nbt, kinds[i]);
		world_rig_await(rig, ground, "minecraft:sand");
		uint64_t at =
			(uint64_t)((uint8_t *)memmem(nbt.data, nbt.size, "sand", 4) - nbt.data);
		test_patch(i ? test_format("%s/c.0.0.mcc", rig->options.region_folder) : place.path,
			   i ? at : place.span.offset + 5 + at, "clay", 4);
		world_rig_await(rig, ground, "minecraft:clay");
		bytes_finish(&nbt);
	}
}

static void a_restored_backup_is_followed(void **state)
{
	struct world_rig *rig = *state;
	const char *save =
		test_format("%.*s", (int)(strlen(rig->options.region_folder) - strlen("/region")),
			    rig->options.region_folder);
	assert_int_equal(renameat2(AT_FDCWD, floor_save(GOLD), AT_FDCWD, save, RENAME_EXCHANGE), 0);
	world_rig_await(rig, ground, GOLD);
	save_floor(rig, origin, STONE);
	world_rig_await(rig, ground, STONE);
}

static void entities_are_followed_into_a_new_folder(void **state)
{
	struct world_rig *rig = *state;
	char folder[PATH_MAX];
	struct bytes nbt = {};
	put_json(&nbt, "", "{'Entities': [{'id': 'minecraft:cow'}]}");
	test_region_put(region_entity_folder(folder, rig->options.region_folder), origin, &nbt, 2);
	bytes_finish(&nbt);
	for (int i = 0; i < 600 && !rig->column_changes; i++) {
		world_rig_run(rig, 50);
	}
	assert_int_equal(world_column(rig->world, origin)->column->entities.count, 1);
}

/* Unlit pillars and roofs, which differ with the seed at `user`. */
static const char *pillars(void *user, struct block_pos pos)
{
	static const char *const kinds[] = {STONE, GOLD, "minecraft:water[level=0]",
					    "minecraft:glowstone"};
	uint64_t seed = *(uint32_t *)user * 7919U + (uint32_t)(pos.x / 5 * 131 + pos.z / 5);
	uint32_t height = test_random(&seed, 14);
	bool roof = height > 10;
	bool filled = pos.y == 0 || (roof ? pos.y == (int32_t)height : pos.y < (int32_t)height);
	return filled ? kinds[test_random(&seed, pos.y ? 4 : 2)] : nullptr;
}

static void work_for(struct client *client, int64_t ms)
{
	for (int64_t end_ns = clock_now_ns() + ms * NS_PER_MS; clock_now_ns() < end_ns;) {
		assert_int_equal(client_work(client, end_ns, NS_PER_MS), 0);
	}
}

/* A save, whole or torn in one of three ways. It is whole in the end. */
static void save_roughly(struct client *client, const char *regions, struct column_pos pos,
			 const struct test_chunk *chunk, uint32_t way)
{
	struct test_place place = test_chunk_put(regions, chunk, pos);
	char *file;
	size_t size;
	assert_int_equal(file_read(AT_FDCWD, place.path, 16 * MIB, &file, &size), 0);
	if (way == 1) {
		test_patch(place.path, place.span.offset + place.span.size / 2, "not yet", 7);
	} else if (way == 2) {
		assert_int_equal(truncate(place.path, (off_t)(size / 2)), 0);
	} else if (way == 3) {
		assert_int_equal(truncate(place.path, 0), 0);
	}
	work_for(client, 120);
	if (way % 2) {
		test_patch(place.path, 0, file, size);
	} else if (way) {
		assert_int_equal(file_replace(place.path, file, size), 0);
	}
	free(file);
}

static struct image fresh_shot(const char *save)
{
	const char *path = test_format("%s/fresh.png", test_folder());
	assert_int_equal(test_voxkiosk("shot", save, "-o", path, "--pack=builtin", "--size=240x160",
				       "--camera=0,50,-24,0,45", "--distance=2", "--far=6",
				       "--time=6000", nullptr)
				 .status,
			 0);
	char *png;
	size_t size;
	const char *cause;
	struct image image;
	assert_int_equal(file_read(AT_FDCWD, path, MIB, &png, &size), 0);
	assert_int_equal(image_decode_png(&image, png, size, &cause), 0);
	free(png);
	return image;
}

static bool shows(struct client *client, const struct image *expected)
{
	struct image picture;
	assert_int_equal(client_settle(client), 0);
	assert_int_equal(client_picture(client, &picture), 0);
	bool same = true;
	for (size_t i = 0; i < (size_t)picture.width * picture.height; i++) {
		same &= memcmp(picture.pixels + 4 * i, expected->pixels + 4 * i, 3) == 0;
	}
	image_finish(&picture);
	return same;
}

static void the_picture_ends_equal_to_a_fresh_shot(void **)
{
	uint32_t edition = 0;
	struct test_chunk chunk = {.block = pillars, .user = &edition, .section_count = 2};
	const char *save =
		test_save(&chunk, (struct column_pos){-3, -3}, (struct column_pos){3, 3});
	struct settings settings = settings_default();
	settings.world = save;
	settings.packs = (struct text_list){&(const char *){"builtin"}, 1};
	settings.size = (struct extent){240, 160};
	settings.cameras = (struct camera_list){{{0, 50, -24, 0, 45, 0}}, 1};
	settings.distance = 2;
	settings.far_distance = 6;
	settings.time = 6000;
	struct client *client;
	assert_int_equal(client_create(&client, &settings, CLIENT_LIVE), 0);
	assert_int_equal(client_start(client, offscreen_create(client_parts(client)->loop,
							       settings.size, settings.color, 0)),
			 0);
	while (!client_parts(client)->world) {
		work_for(client, 10);
	}
	client_direct(client, (struct moment){});
	struct image before = fresh_shot(save);
	assert_true(shows(client, &before));

	uint64_t seed = 3;
	for (edition = 1; edition <= 20; edition++) {
		struct column_pos pos = {(int32_t)test_random(&seed, 9) - 4,
					 (int32_t)test_random(&seed, 8) - 3};
		save_roughly(client, test_format("%s/region", save), pos, &chunk, edition % 4);
	}
	struct image after = fresh_shot(save);
	assert_memory_not_equal(before.pixels, after.pixels, (size_t)240 * 160 * 4);
	work_for(client, QUIET_MS);
	assert_true(shows(client, &after));
	image_finish(&before);
	image_finish(&after);
	client_destroy(client);
}

#define WITH_RIG(test) cmocka_unit_test_setup_teardown(test, open_rig, close_rig)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_RIG(only_the_saved_column_is_read),
		WITH_RIG(columns_and_files_come_and_go),
		WITH_RIG(a_torn_write_keeps_the_last_good_column),
		WITH_RIG(a_save_that_leaves_the_header_alone_is_seen),
		WITH_RIG(a_restored_backup_is_followed),
		WITH_RIG(entities_are_followed_into_a_new_folder),
		cmocka_unit_test(the_picture_ends_equal_to_a_fresh_shot),
	};
	return test_main(tests);
}
