/* Flies the same path with a stage on and off, and compares every frame. */
#include "tests/support/test.h"

#include "base/file.h"
#include "client/client.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

constexpr int FRAMES = 14;
constexpr int WIDTH = 320;
constexpr int HEIGHT = 180;
/* Far enough that the first frame, and those after a leap, are drawn in slices. */
constexpr int SLICED_DISTANCE = 14;

struct flight {
	struct image frames[FRAMES];
	uint64_t quads_drawn[FRAMES], quads;
};

/* A slow pan; then a leap into the air, one into the rock, and one back. */
static struct camera camera_at(struct camera start, int frame)
{
	start.x += frame * 0.7;
	start.yaw += frame * 2.5;
	if (frame >= 5 && frame < 8) {
		return (struct camera){start.x + 20,    start.y + 40, start.z,
				       start.yaw + 140, 50,           start.fov};
	}
	start.y = frame == 8 || frame == 9 ? 10 : start.y;
	return start;
}

static void fly_at(struct flight *flight, const char *world, uint32_t without, int32_t distance)
{
	struct settings settings = settings_default();
	const char *pack = world ? test_fixture("client.jar") : "builtin";
	settings.world = world;
	settings.packs = (struct text_list){&pack, 1};
	settings.size = (struct extent){WIDTH, HEIGHT};
	settings.distance = distance;
	settings.time = 6000;
	settings.without = without;
	struct client *client;
	assert_int_equal(client_create_offscreen(&client, &settings), 0);
	struct camera *camera = &client_scene(client)->cameras[0];
	struct camera start = *camera;
	for (int i = 0; i < FRAMES; i++) {
		*camera = camera_at(start, i);
		assert_int_equal(client_settle(client), 0);
		assert_int_equal(client_picture(client, &flight->frames[i]), 0);
		struct renderer_stats stats = renderer_stats(client_parts(client)->renderer);
		flight->quads_drawn[i] = stats.quads_drawn;
		flight->quads = stats.quads;
	}
	client_destroy(client);
}

static void fly(struct flight *flight, const char *world, uint32_t without)
{
	fly_at(flight, world, without, 4);
}

/* In the worst frame: the pixels with a channel that differs by more than `tolerance`. */
static int compare_and_free(struct flight *a, struct flight *b, int tolerance)
{
	int worst = 0;
	for (int i = 0; i < FRAMES; i++) {
		int count = 0;
		for (size_t at = 0; at < (size_t)WIDTH * HEIGHT * 4; at += 4) {
			int most = 0;
			for (size_t k = at; k < at + 3; k++) {
				most = MAX(most,
					   abs(a->frames[i].pixels[k] - b->frames[i].pixels[k]));
			}
			count += most > tolerance;
		}
		worst = MAX(worst, count);
		image_finish(&a->frames[i]);
		image_finish(&b->frames[i]);
	}
	print_message("%d pixels differ\n", worst);
	return worst;
}

static void check_culling(const char *world)
{
	struct flight culled;
	struct flight plain;
	fly(&culled, world, 0);
	fly(&plain, world, STAGE_OCCLUSION | STAGE_CONNECTIVITY);
	assert_true(culled.quads_drawn[FRAMES - 1] * 2 < plain.quads_drawn[FRAMES - 1]);
	/* Where two quads meet at the very same depth, the two phases may order them the other way.
	 */
	assert_in_range(compare_and_free(&culled, &plain, 0), 0, 3);
}

static void culling_removes_no_pixel_of_the_demo(void **)
{
	check_culling(nullptr);
}

static void culling_removes_no_pixel_of_a_forest(void **)
{
	check_culling(test_fixture("forest-1.19"));
}

static void frames_with_no_past_are_culled_too(void **)
{
	constexpr int OUT_OF_ROCK = 10;
	struct flight culled;
	struct flight plain;
	fly_at(&culled, nullptr, 0, SLICED_DISTANCE);
	fly_at(&plain, nullptr, STAGE_OCCLUSION | STAGE_CONNECTIVITY, SLICED_DISTANCE);
	assert_true(culled.quads_drawn[0] * 4 < plain.quads_drawn[0]);
	assert_true(culled.quads_drawn[OUT_OF_ROCK] * 3 < plain.quads_drawn[OUT_OF_ROCK]);
	assert_in_range(compare_and_free(&culled, &plain, 0), 0, 8);
}

static void connectivity_removes_no_pixel(void **)
{
	struct flight culled;
	struct flight plain;
	fly(&culled, nullptr, STAGE_OCCLUSION);
	fly(&plain, nullptr, STAGE_OCCLUSION | STAGE_CONNECTIVITY);
	assert_true(culled.quads_drawn[FRAMES - 1] < plain.quads_drawn[FRAMES - 1]);
	assert_int_equal(compare_and_free(&culled, &plain, 0), 0);
}

/* A long quad rounds its texture and fog a little differently; a crack would show the sky or a
 * cave. */
static void merging_opens_no_cracks(void **)
{
	struct flight merged;
	struct flight plain;
	fly(&merged, nullptr, 0);
	fly(&plain, nullptr, STAGE_MERGE);
	assert_true(merged.quads < plain.quads);
	assert_in_range(compare_and_free(&merged, &plain, 48), 0, 6);
}

static void splats_draw_the_rasterisers_picture(void **)
{
	struct flight splatted;
	struct flight plain;
	setenv("VOXKIOSK_SPLATS", "1", 1);
	fly_at(&splatted, nullptr, 0, SLICED_DISTANCE);
	setenv("VOXKIOSK_SPLATS", "0", 1);
	fly_at(&plain, nullptr, 0, SLICED_DISTANCE);
	assert_true(splatted.quads_drawn[FRAMES - 1] * 10 > plain.quads_drawn[FRAMES - 1] * 9);
	assert_in_range(compare_and_free(&splatted, &plain, 24), 0, WIDTH * HEIGHT / 200);
}

static void gles_3_1_draws_the_same(void **)
{
	const char *paths[] = {test_format("%s/a.png", test_folder()),
			       test_format("%s/b.png", test_folder())};
	struct test_output runs[2];
	for (int i = 0; i < 2; i++) {
		setenv("MESA_GLES_VERSION_OVERRIDE", i ? "3.1" : "3.2", 1);
		runs[i] = test_voxkiosk("shot", "--pack", "builtin", "--size", "320x180",
					"--distance", "3", "--far", "8", "--verbose", "-o",
					paths[i], nullptr);
		assert_int_equal(runs[i].status, 0);
		assert_non_null(strstr(runs[i].err, i ? "OpenGL ES 3.1" : "OpenGL ES 3.2"));
	}
	unsetenv("MESA_GLES_VERSION_OVERRIDE");
	char *files[2];
	size_t sizes[2];
	for (int i = 0; i < 2; i++) {
		assert_int_equal(file_read(AT_FDCWD, paths[i], MIB, &files[i], &sizes[i]), 0);
	}
	assert_int_equal(sizes[0], sizes[1]);
	assert_memory_equal(files[0], files[1], sizes[0]);
	free(files[0]);
	free(files[1]);
}

int main(void)
{
	/* These are about llvmpipe's rules, whatever GPU the machine has. */
	setenv("LIBGL_ALWAYS_SOFTWARE", "1", 1);
	setenv("VOXKIOSK_OCCLUSION", "1", 1);
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(culling_removes_no_pixel_of_the_demo),
		cmocka_unit_test(culling_removes_no_pixel_of_a_forest),
		cmocka_unit_test(frames_with_no_past_are_culled_too),
		cmocka_unit_test(connectivity_removes_no_pixel),
		cmocka_unit_test(merging_opens_no_cracks),
		cmocka_unit_test(splats_draw_the_rasterisers_picture),
		cmocka_unit_test(gles_3_1_draws_the_same),
	};
	return test_main(tests);
}
