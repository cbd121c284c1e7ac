#include "tests/support/packs.h"
#include "tests/support/saves.h"

#include "base/alloc.h"
#include "client/survey.h"
#include "cull/view.h"

#include <errno.h>
#include <math.h>

struct visit {
	struct save *save;
	struct flight_site site;
	struct survey survey;
};

static void visit_begin(struct visit *visit, const char *folder, const char *dimension)
{
	assert_int_equal(save_open(&visit->save, folder), 0);
	visit->site = (struct flight_site){test_pack_open(nullptr), visit->save,
					   save_dimension(visit->save, dimension), 12};
	survey_init(&visit->survey, &visit->site);
}

static void visit_end(struct visit *visit)
{
	assert_int_equal(survey_finish(&visit->survey), 0);
	test_pack_close(visit->site.pack);
	save_destroy(visit->save);
}

static const struct column *column_under(struct visit *visit, const struct camera *camera)
{
	struct block_pos pos = camera_block(camera);
	return survey_column(&visit->survey, (struct column_pos){pos.x >> 4, pos.z >> 4});
}

static bool is_in_block(struct visit *visit, const struct camera *camera)
{
	const struct column *column = column_under(visit, camera);
	return column &&
	       survey_is_visible(&visit->survey, column_state(column, camera_block(camera)));
}

/* Of 400 rays through the picture, those that end on a block that is not in the eye's face. */
static int count_sights(struct visit *visit, const struct camera *camera)
{
	int count = 0;
	for (int i = 0; i < 400; i++) {
		struct camera ray = *camera;
		int row = i / 20;
		ray.yaw += (i % 20 - 9.5) * 4.5;
		ray.pitch += (row - 9.5) * 3.3;
		double way[3];
		camera_forward(&ray, way);
		int steps = 0;
		for (; steps < 256 && !is_in_block(visit, &ray); steps++) {
			ray.x += way[0] / 2;
			ray.y += way[1] / 2;
			ray.z += way[2] / 2;
		}
		count += steps > 6 && steps < 256;
	}
	return count;
}

/* Returns how far the flight goes from where it began. */
static double check_visit(struct visit *visit, int least_sights)
{
	struct camera first;
	assert_int_equal(flight_default_camera(&visit->site, &first), 0);
	assert_in_range(count_sights(visit, &first), least_sights, 400);
	struct flight *flight = nullptr;
	assert_int_equal(flight_create(&flight, &visit->site), 0);
	bool over_chunks = column_under(visit, &first);
	struct camera last = first;
	double last_climb = 0;
	double farthest = 0;
	for (int tenth = 0; tenth < 12000; tenth++) {
		struct camera camera = flight_camera(flight, tenth / 10.0);
		assert_false(is_in_block(visit, &camera));
		assert_true(!over_chunks || column_under(visit, &camera));
		assert_true(hypot(camera.x - last.x, camera.z - last.z) < (tenth ? 0.5 : 1e-6));
		assert_true(fabs(remainder(camera.yaw - last.yaw, 360)) < 0.5);
		assert_true(tenth < 2 || fabs(camera.y - last.y - last_climb) < 0.05);
		last_climb = camera.y - last.y;
		last = camera;
		farthest = fmax(farthest, hypot(camera.x - first.x, camera.z - first.z));
	}
	flight_destroy(flight);
	return farthest;
}

static const char *towers(void *, struct block_pos pos)
{
	bool tower = (pos.x & 63) < 6 && (pos.z & 63) < 6;
	return pos.y < (tower ? 60 : 10) ? "minecraft:stone" : nullptr;
}

static const char *one_block(void *user, struct block_pos pos)
{
	const struct block_pos *where = user;
	bool here = pos.x == where->x && pos.y == where->y && pos.z == where->z;
	return here ? "minecraft:stone" : pos.y == 0 ? "minecraft:barrier" : nullptr;
}

static void flight_climbs_over_towers_far_from_the_origin(void **)
{
	struct test_chunk chunk = {.block = towers, .section_count = 4};
	struct visit visit;
	visit_begin(&visit,
		    test_save(&chunk, (struct column_pos){1'800'000, -1800014},
			      (struct column_pos){1800014, -1'800'000}),
		    nullptr);
	assert_in_range(check_visit(&visit, 100), 60, 240);
	visit_end(&visit);
}

static void lone_block_in_the_void_is_found(void **)
{
	struct block_pos where = {117, 21, 90};
	struct test_chunk chunk = {.block = one_block, .user = &where, .section_count = 2};
	struct visit visit;
	visit_begin(&visit, test_save(&chunk, (struct column_pos){0, 0}, (struct column_pos){8, 8}),
		    nullptr);
	check_visit(&visit, 2);
	visit_end(&visit);
}

static void one_chunk_is_circled_and_none_is_no_error(void **)
{
	struct test_chunk chunk = {.block = towers, .section_count = 1};
	struct column_pos pos = {-3, 2};
	struct visit visit;
	visit_begin(&visit, test_save(&chunk, pos, pos), nullptr);
	assert_true(check_visit(&visit, 60) > 6);
	visit_end(&visit);
	chunk.status = "minecraft:biomes";
	visit_begin(&visit, test_save(&chunk, pos, pos), nullptr);
	check_visit(&visit, 0);
	visit_end(&visit);
}

static void lack_of_memory_is_reported(void **)
{
	struct test_chunk chunk = {.block = towers, .section_count = 1};
	struct column_pos pos = {1, 1};
	struct visit visit;
	visit_begin(&visit, test_save(&chunk, pos, pos), nullptr);
	check_visit(&visit, 1);
	int failures = 0;
	for (int nth = 1; nth < 150; nth++) {
		struct flight *flight = nullptr;
		alloc_fail_nth(nth);
		int error = flight_create(&flight, &visit.site);
		alloc_fail_nth(0);
		assert_true(error == 0 ? flight != nullptr : error == -ENOMEM && !flight);
		failures += error < 0;
		flight_destroy(flight);
	}
	assert_true(failures > 10);
	visit_end(&visit);
}

static void real_worlds_are_shown_and_flown(void **)
{
	static const struct {
		const char *world, *dimension;
		int least_sights;
	} cases[] = {
		{"arena-1.21", nullptr, 20},     {"badlands-1.21", nullptr, 100},
		{"blocks-1.20", nullptr, 100},   {"debug-1.18", nullptr, 100},
		{"forest-1.19", nullptr, 100},   {"lobby-26.1", nullptr, 5},
		{"modded-1.16", nullptr, 100},   {"natural-1.13", nullptr, 100},
		{"natural-1.14", nullptr, 100},  {"natural-1.20", nullptr, 100},
		{"natural-26.1", nullptr, 100},  {"nether-end-1.21", "nether", 250},
		{"nether-end-1.21", "end", 150}, {"tall-1.17", nullptr, 100},
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct visit visit;
		print_message("%s\n", cases[i].world);
		visit_begin(&visit, test_fixture(cases[i].world), cases[i].dimension);
		assert_true(check_visit(&visit, cases[i].least_sights) > 10);
		if (visit.site.dimension->has_ceiling) {
			struct camera camera;
			assert_int_equal(flight_default_camera(&visit.site, &camera), 0);
			assert_true(camera.y < 120);
		}
		visit_end(&visit);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(flight_climbs_over_towers_far_from_the_origin),
		cmocka_unit_test(lone_block_in_the_void_is_found),
		cmocka_unit_test(one_chunk_is_circled_and_none_is_no_error),
		cmocka_unit_test(lack_of_memory_is_reported),
		cmocka_unit_test(real_worlds_are_shown_and_flown),
	};
	return test_main(tests);
}
