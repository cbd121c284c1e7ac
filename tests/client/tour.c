#include "tests/support/test.h"

#include "base/file.h"
#include "client/controls.h"
#include "client/tour.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define assert_near(a, b) assert_true(fabs((a) - (b)) < 1e-6)

static struct tour *tour_of(const char *text)
{
	struct tour *tour;
	assert_int_equal(tour_parse(&tour, "t", text, strlen(text), 70), 0);
	return tour;
}

static void it_rests_travels_and_returns(void **)
{
	struct tour *tour = tour_of("waypoint = 0, 64, 0, 350, 10\n hold = 2\n travel = 4 s\n"
				    "Waypoint = 80 70 0 10 20\r\n fov = 50 # close\r\n");
	assert_near(tour_seconds(tour), 2 + 4 + hypot(80, 6) / 8);
	assert_near(tour_pose(tour, 1.9).camera.x, 0);
	struct camera middle = tour_pose(tour, 4).camera;
	assert_near(middle.x, 40);
	assert_near(remainder(middle.yaw, 360), 0);
	assert_near(middle.fov, 60);
	assert_near(tour_pose(tour, 6).camera.y, 70);
	assert_near(tour_pose(tour, tour_seconds(tour) * 1000 + 4).camera.x, 40);
	assert_false(tour_pose(tour, 0).has_time);
	tour_destroy(tour);
}

static void the_curve_is_smooth_and_stays_between_its_waypoints(void **)
{
	uint64_t seed = 5;
	for (int round = 0; round < 50; round++) {
		const char *text = "";
		double heights[6];
		double arrivals[7] = {};
		for (size_t i = 0; i < 6; i++) {
			heights[i] = test_random(&seed, 100);
			uint32_t travel_s = 1 + test_random(&seed, 9);
			arrivals[i + 1] = arrivals[i] + travel_s;
			text = test_format("%swaypoint = %u,%g,%zu,0,0\ntravel = %u\n", text,
					   test_random(&seed, 100), heights[i], i * 10, travel_s);
		}
		struct tour *tour = tour_of(text);
		for (size_t i = 0; i < 6; i++) {
			double step = 1e-5;
			double at = arrivals[i + 1];
			struct camera before = tour_pose(tour, at - step).camera;
			struct camera here = tour_pose(tour, at).camera;
			struct camera after = tour_pose(tour, at + step).camera;
			assert_near(here.y, heights[(i + 1) % 6]);
			assert_true(fabs((after.x - here.x) - (here.x - before.x)) / step < 0.05);
			assert_true(fabs((after.y - here.y) - (here.y - before.y)) / step < 0.05);
			for (int part = 0; part < 20; part++) {
				double seconds = arrivals[i] + (at - arrivals[i]) * part / 20;
				double y = tour_pose(tour, seconds).camera.y;
				assert_true(y >= MIN(heights[i], here.y) - 1e-6);
				assert_true(y <= MAX(heights[i], here.y) + 1e-6);
			}
		}
		/* It does not stop at a waypoint that it passes in a straight line. */
		assert_true(tour_pose(tour, arrivals[2] + 0.01).camera.z > 20.005);
		tour_destroy(tour);
	}
}

static void another_dimension_is_a_cut(void **)
{
	struct tour *tour = tour_of("waypoint = 0,0,0,0,0\ndimension = overworld\ntravel = 9\n"
				    "waypoint = 50,0,0,0,0\ndimension = Nether\ntravel = 2\n"
				    "waypoint = 60,0,0,0,0\ndimension = minecraft:the_nether\n");
	assert_near(tour_seconds(tour), 5 + 2);
	assert_near(tour_pose(tour, 4.99).camera.x, 0);
	assert_string_equal(tour_pose(tour, 4.99).dimension, "minecraft:overworld");
	assert_near(tour_pose(tour, 5).camera.x, 50);
	assert_string_equal(tour_pose(tour, 5).dimension, "minecraft:the_nether");
	tour_destroy(tour);
}

static void the_day_runs_forwards_and_captions_fade(void **)
{
	struct tour *tour = tour_of("waypoint = 0,0,0,0,0\ntravel = 2\ntime = midnight\n"
				    "waypoint = 1,0,0,0,0\ntravel = 2\ncaption = No. #1; a\\nb\n"
				    "waypoint = 2,0,0,0,0\ntravel = 2\ntime = 12:00\n"
				    "caption = \"No. #1; a\\nb\"\n"
				    "waypoint = 3,0,0,0,0\ntravel = 2\n");
	assert_near(tour_pose(tour, 0).day_ticks, 18000);
	assert_near(tour_pose(tour, 3).day_ticks, 27000);
	assert_near(tour_pose(tour, 6).day_ticks, 12000);
	assert_null(tour_pose(tour, 1.9).caption);
	assert_string_equal(tour_pose(tour, 2.25).caption, "No. #1; a\nb");
	assert_near(tour_pose(tour, 2.25).caption_alpha, 0.5);
	assert_near(tour_pose(tour, 4).caption_alpha, 1);
	assert_near(tour_pose(tour, 5.75).caption_alpha, 0.5);
	tour_destroy(tour);
}

static void errors_name_their_line(void **)
{
	const char *const rows[][2] = {
		{"# nothing", "t: the tour is empty"},
		{"hold = 1", "t:1: hold belongs below a waypoint"},
		{"\nwaypoint = 1,2,3", "t:2: \"1,2,3\": expected X,Y,Z,YAW,PITCH"},
		{"waypoint = 1,2,3,4,5\nhold = 1,5", "t:2: \"1,5\": expected seconds"},
		{"waypoint = 1,2,3,4,5\nhold = 2 min", "t:2: \"2 min\": expected seconds"},
		{"waypoint = 1,2,3,4,5\ntravel = nan", "t:2: \"nan\": expected seconds"},
		{"waypoint = 1,2,3,4,5\nhold = 1\nhold = 2", "t:3: this waypoint already has"},
		{"waypoint = 1,2,3,4,5\nspeed = 1", "t:2: \"speed\" is unknown"},
		{"waypoint = 1,2,3,4,5\ntime = late", "t:2: \"late\": expected ticks"},
		{"waypoint = 1,2,3,4,5\ncaption = caf\xe9", "t:2: the caption is not plain text"},
		{test_format("waypoint = 1,2,3,4,5\ncaption = a%1024s", "b"),
		 "t:2: the caption is over"},
	};
	for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
		struct tour *tour;
		test_log_clear();
		assert_int_equal(tour_parse(&tour, "t", rows[i][0], strlen(rows[i][0]), 70),
				 -EBADMSG);
		assert_null(tour);
		assert_int_equal(test_log_count(""), 1);
		assert_int_equal(test_log_count(rows[i][1]), 1);
	}
}

static void the_limit_on_waypoints_is_reached_and_named(void **)
{
	static const char line[] = "waypoint=1,2,3,4,5\n";
	size_t length = sizeof(line) - 1;
	char *text = malloc(length * (TOUR_MAX_WAYPOINTS + 1));
	for (size_t i = 0; i <= TOUR_MAX_WAYPOINTS; i++) {
		memcpy(text + i * length, line, length);
	}
	struct tour *tour;
	assert_int_equal(tour_parse(&tour, "t", text, length * TOUR_MAX_WAYPOINTS, 70), 0);
	tour_destroy(tour);
	assert_int_equal(tour_parse(&tour, "t", text, length * (TOUR_MAX_WAYPOINTS + 1), 70),
			 -EBADMSG);
	assert_int_equal(test_log_count("t:65537: over the limit of 65536 waypoints"), 1);
	free(text);
}

static void appended_views_read_back(void **)
{
	const char *fresh = test_format("%s/new.tour", test_folder());
	const char *typed =
		test_write_text(test_format("%s/t", test_folder()), "waypoint=1,2,3,4,5");
	const struct camera view = {-29999000.25, 70.5, 3, 725, -90, 70};
	assert_int_equal(tour_append(fresh, &view, "mod:moon"), 0);
	assert_int_equal(tour_append(typed, &view, "mod:moon"), 0);
	const char *paths[] = {fresh, typed};
	for (size_t i = 0; i < ARRAY_LEN(paths); i++) {
		struct tour *tour;
		assert_int_equal(tour_read(&tour, paths[i], 70), 0);
		struct tour_pose last = tour_pose(tour, tour_seconds(tour) - 0.001);
		assert_near(camera_distance(&last.camera, &view), 0);
		assert_near(last.camera.yaw, 5);
		assert_string_equal(last.dimension, "mod:moon");
		tour_destroy(tour);
	}
}

static void the_manuals_example_is_a_tour(void **)
{
	char *page;
	size_t size;
	assert_int_equal(file_read(AT_FDCWD, test_source("man/voxkiosk.5.scd"), MIB, &page, &size),
			 0);
	char *example = strstr(strstr(page, "# TOUR FILE"), "```") + 3;
	*strstr(example, "```") = '\0';
	struct tour *tour = tour_of(example);
	assert_near(tour_seconds(tour), 3 + 12 + 6);
	tour_destroy(tour);
	free(page);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_rests_travels_and_returns),
		cmocka_unit_test(the_curve_is_smooth_and_stays_between_its_waypoints),
		cmocka_unit_test(another_dimension_is_a_cut),
		cmocka_unit_test(the_day_runs_forwards_and_captions_fade),
		cmocka_unit_test(errors_name_their_line),
		cmocka_unit_test(the_limit_on_waypoints_is_reached_and_named),
		cmocka_unit_test(appended_views_read_back),
		cmocka_unit_test(the_manuals_example_is_a_tour),
	};
	return test_main(tests);
}
