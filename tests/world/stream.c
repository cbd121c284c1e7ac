#include "base/alloc.h"
#include "tests/support/world_rig.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define STONE "minecraft:stone"
#define MISSING "voxkiosk:missing"

static const struct column_pos origin = {0, 0};

static const char *floor_only(void *, struct block_pos pos)
{
	return pos.y == 0 ? STONE : nullptr;
}

static const struct test_chunk lit_floor = {
	.block = floor_only, .section_count = 1, .daylight = true};

static const char *square_save(const struct test_chunk *chunk, int32_t radius)
{
	return test_save(chunk, (struct column_pos){-radius, -radius},
			 (struct column_pos){radius, radius});
}

static size_t open_descriptors(void)
{
	size_t count = 0;
	DIR *listing = opendir("/proc/self/fd");
	while (readdir(listing)) {
		count++;
	}
	closedir(listing);
	return count;
}

static void loads_a_disc_and_its_ring_with_and_without_io_uring(void **)
{
	const char *save = square_save(&lit_floor, 6);
	for (uint32_t flags = 0; flags <= RIG_WITHOUT_RING; flags += RIG_WITHOUT_RING) {
		struct world_rig rig;
		world_rig_init(&rig, save, flags);
		world_follow(rig.world, &origin, 1, 2);
		assert_true(world_column_pending(rig.world, origin));
		world_rig_settle(&rig, origin, 2);
		assert_int_equal(world_progress(rig.world).loaded, 7 * 7 - 4);
		assert_int_equal(rig.column_changes, 7 * 7 - 4);
		assert_string_equal(world_rig_block(&rig, (struct block_pos){-48, 0, 5}), STONE);
		uint64_t lifetime = world_column(rig.world, origin)->lifetime;

		world_rig_settle(&rig, (struct column_pos){1, 0}, 2);
		assert_non_null(world_column(rig.world, (struct column_pos){-3, 0}));
		world_rig_settle(&rig, (struct column_pos){100, 0}, 2);
		assert_int_equal(world_progress(rig.world).loaded, 0);
		world_rig_settle(&rig, origin, 2);
		assert_true(world_column(rig.world, origin)->lifetime > lifetime);
		assert_int_equal(test_log_count(""), 0);
		world_rig_finish(&rig);
	}
}

static void the_nearest_come_first(void **)
{
	struct world_rig rig;
	world_rig_init(&rig, square_save(&lit_floor, 8), 0);
	struct column_pos centre = {3, -2};
	world_follow(rig.world, &centre, 1, 12);
	while (world_progress(rig.world).reads == 0) {
		loop_dispatch(rig.options.loop, 0);
	}
	uint64_t first_batch = world_progress(rig.world).reads;
	assert_in_range(first_batch, 2, 64);
	while (!world_progress(rig.world).loaded) {
		loop_dispatch(rig.options.loop, 0);
	}
	assert_true(column_in_range(rig.last_changed, centre, 5));
	world_rig_finish(&rig);
}

static void damaged_regions_warn_once_a_file_and_the_rest_loads(void **)
{
	const char *save = test_save(&lit_floor, origin, (struct column_pos){2, 2});
	const char *whole = test_format("%s/region/r.0.0.mca", save);
	test_patch(whole, 0, "\xff\xff\xff\x01\0\0\1\1", 8);
	test_age(whole);
	test_write_text(test_format("%s/region/r.-1.0.mca", save), "");
	test_age(test_write_text(test_format("%s/region/r.0.-1.mca", save),
				 test_format("%0100d", 1)));
	assert_int_equal(mkfifo(test_format("%s/region/r.-1.-1.mca", save), 0600), 0);
	struct world_rig rig;
	world_rig_init(&rig, save, 0);
	for (int visit = 0; visit < 2; visit++) {
		world_rig_settle(&rig, origin, 3);
		assert_int_equal(world_progress(rig.world).loaded, 7);
		assert_string_equal(world_rig_block(&rig, (struct block_pos){0, 0, 0}), MISSING);
		world_rig_settle(&rig, (struct column_pos){500, 0}, 3);
	}
	assert_int_equal(test_log_count("r.0.0.mca: skipping chunk 0,0: the header places it"), 1);
	assert_int_equal(test_log_count("r.0.-1.mca"), 1);
	assert_int_equal(test_log_count("r.-1.-1.mca"), 1);
	assert_int_equal(test_log_count(""), 3);
	world_rig_finish(&rig);
}

static const char *by_column(void *, struct block_pos pos)
{
	return pos.x < 16 * 4 ? "minecraft:dirt" : STONE;
}

/* What a server does between our read of the header and our read of the chunks. */
static void chunks_that_moved_are_found_again(void **)
{
	struct test_chunk chunk = {.block = by_column, .section_count = 1, .daylight = true};
	const char *save = test_save(&chunk, origin, origin);
	const char *regions = test_format("%s/region", save);
	struct column_pos pos[2] = {{3, 0}, {4, 0}};
	struct test_place places[2] = {test_chunk_put(regions, &chunk, pos[0]),
				       test_chunk_put(regions, &chunk, pos[1])};
	struct world_rig rig;
	world_rig_init(&rig, save, 0);
	world_rig_settle(&rig, origin, 1);

	for (size_t i = 0; i < 2; i++) {
		struct bytes nbt = test_chunk_nbt(&chunk, pos[i]);
		struct bytes record = {};
		bytes_add_number(&record, (int64_t)nbt.size + 1, 4);
		bytes_add_number(&record, COMPRESSION_NONE, 1);
		bytes_add(&record, nbt.data, nbt.size);
		uint64_t offset = places[!i].span.offset;
		test_patch(places[i].path, offset, record.data, record.size);
		uint32_t location = htobe32((uint32_t)(offset / REGION_SECTOR_BYTES) << 8 | 1);
		test_patch(places[i].path, region_slot(pos[i]) * 4, &location, 4);
		bytes_finish(&nbt);
		bytes_finish(&record);
	}
	world_rig_settle(&rig, pos[0], 1);
	assert_string_equal(world_rig_block(&rig, (struct block_pos){48, 0, 0}), "minecraft:dirt");
	assert_string_equal(world_rig_block(&rig, (struct block_pos){64, 0, 0}), STONE);
	assert_int_equal(test_log_count(""), 0);
	world_rig_finish(&rig);
}

/* A floor, a roof over column 0,0 and a torch under it, at the border with column 1,0. */
static const char *hall(void *, struct block_pos pos)
{
	if (pos.x == 15 && pos.y == 1 && pos.z == 8) {
		return "minecraft:torch";
	}
	bool roof = pos.y == 5 && pos.x >= -16 && pos.x < 16 && pos.z >= -16 && pos.z < 32;
	return pos.y == 0 || roof ? STONE : nullptr;
}

static uint32_t light_at(const struct world_rig *rig, struct block_pos pos, bool sky)
{
	const struct column *column =
		world_column(rig->world, (struct column_pos){pos.x >> 4, pos.z >> 4})->column;
	const struct section *section = column_section(column, pos.y >> 4);
	return section_light_at(sky ? &section->sky : &section->block_light, cell_of(pos));
}

static void unlit_chunks_beside_lit_ones_have_no_seam(void **)
{
	struct test_chunk unlit = {.block = hall, .section_count = 2};
	const char *save = square_save(&unlit, 2);
	test_chunk_put(test_format("%s/region", save), &lit_floor, (struct column_pos){1, 0});
	/* Coming from afar lights the columns first without their neighbours. */
	for (int32_t start = 0; start >= -6; start -= 6) {
		struct world_rig rig;
		world_rig_init(&rig, save, 0);
		for (int32_t x = start; x <= 0; x++) {
			world_rig_settle(&rig, (struct column_pos){x, 0}, 1);
		}
		for (int32_t x = 2; x < 28; x++) {
			struct block_pos pos = {x, 1, 8};
			assert_int_equal(light_at(&rig, pos, true), MIN(x - 1, 15));
			assert_int_equal(light_at(&rig, pos, false), 14 - abs(x - 15));
		}
		assert_int_equal(light_at(&rig, (struct block_pos){5, 6, 8}, true), 15);
		world_rig_finish(&rig);
	}
}

static void columns_load_without_a_pack_and_are_lit_with_one(void **)
{
	const char *save = square_save(&(struct test_chunk){.block = hall, .section_count = 2}, 2);
	struct world_rig rig;
	world_rig_init(&rig, save, 0);
	struct pack *pack = rig.options.pack;
	rig.options.pack = nullptr;
	world_rig_open(&rig);
	rig.options.pack = pack;
	world_follow(rig.world, &origin, 1, 1);
	while (world_progress(rig.world).reads < 9) {
		world_rig_run(&rig, 1);
	}
	world_rig_run(&rig, 50);
	assert_true(world_column_pending(rig.world, origin));

	world_set_pack(rig.world, pack);
	world_rig_settle(&rig, origin, 1);
	assert_int_equal(light_at(&rig, (struct block_pos){5, 6, 8}, true), 15);
	rig.column_changes = 0;
	world_announce(rig.world);
	assert_int_equal(rig.column_changes, world_progress(rig.world).loaded);
	world_rig_finish(&rig);
}

static void a_write_changes_memory_and_light_but_no_file(void **)
{
	const char *save = square_save(&lit_floor, 1);
	struct world_rig rig;
	world_rig_init(&rig, save, 0);
	struct region_stamp stamp = region_stamp(rig.options.region_folder, region_of(origin));
	world_rig_settle(&rig, origin, 1);
	state_id torch = (state_id)states_parse(rig.states, "torch");
	const struct world_column *loaded = world_column(rig.world, origin);
	const struct column *frozen = column_retain(loaded->column);
	uint32_t revision = loaded->revisions[0];

	assert_int_equal(world_set_block(rig.world, (struct block_pos){15, 1, 8}, torch), 0);
	assert_int_equal(column_state(frozen, (struct block_pos){15, 1, 8}), STATE_AIR);
	assert_true(world_column(rig.world, origin)->revisions[0] > revision);
	assert_int_equal(light_at(&rig, (struct block_pos){17, 1, 8}, false), 12);
	assert_int_equal(rig.block_changes, 1);
	assert_true(rig.light_changes >= 2);

	assert_int_equal(world_set_block(rig.world, (struct block_pos){0, 255, 0}, torch), 0);
	assert_int_equal(world_block(rig.world, (struct block_pos){0, 255, 0}), torch);
	assert_int_equal(world_set_block(rig.world, (struct block_pos){0, 256, 0}, torch), -ERANGE);
	assert_int_equal(world_set_block(rig.world, (struct block_pos){99, 1, 0}, torch), -ENOENT);
	assert_int_equal(world_set_block(rig.world, (struct block_pos){}, STATE_MISSING), -EINVAL);
	assert_true(region_stamps_equal(
		stamp, region_stamp(rig.options.region_folder, region_of(origin))));
	column_release(frozen);
	world_rig_finish(&rig);
}

static void restless_cameras_leave_nothing_behind(void **)
{
	struct test_chunk unlit = {.block = hall, .section_count = 1};
	struct world_rig rig;
	world_rig_init(&rig, square_save(&unlit, 5), RIG_FOLLOWS);
	world_rig_settle(&rig, origin, 2);
	size_t descriptors = open_descriptors();
	uint32_t loaded = world_progress(rig.world).loaded;
	uint64_t seed = 5;
	for (int i = 0; i < 1000; i++) {
		struct column_pos centres[2];
		for (size_t c = 0; c < 2; c++) {
			int32_t spread = i % 7 ? 12 : 200;
			centres[c].x = (int32_t)test_random(&seed, (uint32_t)spread) - spread / 2;
			centres[c].z = (int32_t)test_random(&seed, (uint32_t)spread) - spread / 2;
		}
		world_follow(rig.world, centres, test_random(&seed, 3), test_random(&seed, 4));
		for (uint32_t turns = test_random(&seed, 4); turns > 0; turns--) {
			loop_dispatch(rig.options.loop, 0);
		}
	}
	world_rig_settle(&rig, (struct column_pos){-1874990, 1874990}, 2);
	world_rig_settle(&rig, origin, 2);
	world_rig_run(&rig, 50);
	assert_int_equal(world_progress(rig.world).loaded, loaded);
	assert_int_equal(open_descriptors(), descriptors);
	/* It may be destroyed with reads and jobs in flight. */
	world_follow(rig.world, &origin, 1, 8);
	world_rig_finish(&rig);
}

static void moving_allocates_nothing_on_the_owner(void **)
{
	struct world_rig rig;
	world_rig_init(
		&rig,
		test_save(&lit_floor, (struct column_pos){-5, -5}, (struct column_pos){40, 5}), 0);
	uint64_t before = 0;
	for (int32_t x = 0; x < 36; x++) {
		before = x == 8 ? alloc_count() : before;
		world_rig_settle(&rig, (struct column_pos){x, 0}, 4);
	}
	assert_int_equal(alloc_count(), before);
	world_rig_finish(&rig);
}

static void every_allocation_may_fail(void **)
{
	struct test_chunk unlit = {.block = hall, .section_count = 1};
	struct world_rig rig;
	world_rig_init(&rig, square_save(&unlit, 1), RIG_FOLLOWS);
	world_rig_settle(&rig, origin, 0);
	for (int64_t nth = 1; nth < 100; nth++) {
		world_rig_open(&rig);
		alloc_fail_nth(nth);
		world_rig_settle(&rig, origin, 0);
		alloc_fail_nth(0);
		assert_int_equal(world_progress(rig.world).loaded, 9);
	}
	world_rig_finish(&rig);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(loads_a_disc_and_its_ring_with_and_without_io_uring),
		cmocka_unit_test(the_nearest_come_first),
		cmocka_unit_test(damaged_regions_warn_once_a_file_and_the_rest_loads),
		cmocka_unit_test(chunks_that_moved_are_found_again),
		cmocka_unit_test(unlit_chunks_beside_lit_ones_have_no_seam),
		cmocka_unit_test(columns_load_without_a_pack_and_are_lit_with_one),
		cmocka_unit_test(a_write_changes_memory_and_light_but_no_file),
		cmocka_unit_test(restless_cameras_leave_nothing_behind),
		cmocka_unit_test(moving_allocates_nothing_on_the_owner),
		cmocka_unit_test(every_allocation_may_fail),
	};
	return test_main(tests);
}
