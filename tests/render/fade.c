/* Moves the eye by a hair into the next chunk, so that nothing changes but the levels of detail. */
#include "tests/support/test.h"

#include "base/alloc.h"
#include "client/client.h"
#include "render/fade.h"

#include <stdlib.h>

constexpr int WIDTH = 256;
constexpr int HEIGHT = 144;
constexpr double STEP_S = 0.5 / FADE_STEPS;
constexpr double HAIR = 1e-9;
/* In the demo, where patches of level 2 come near enough to split. */
constexpr double BORDER_X = 0;
/* Where two quads meet at the very same depth, a fade may draw them in the other order. */
constexpr int TIES = 3;

struct rig {
	struct settings settings;
	struct client *client;
	struct scene *scene;
};

/* The frame before a change, and one for each step of its fade. */
struct film {
	struct image frames[FADE_STEPS + 1];
};

static struct image next_frame(struct rig *rig)
{
	struct image image;
	rig->scene->clock_s += STEP_S;
	assert_int_equal(client_settle(rig->client), 0);
	assert_int_equal(client_picture(rig->client, &image), 0);
	return image;
}

/* The same scene with every fade ended. */
static struct image still_frame(struct rig *rig)
{
	rig->scene->clock_s = -STEP_S;
	return next_frame(rig);
}

static void place_eye(struct rig *rig, double x)
{
	/* Too high to see the animals, which do not fade. */
	rig->scene->cameras[0] = (struct camera){x, 150, 26, -90, 35, 60};
	struct image image = still_frame(rig);
	image_finish(&image);
}

static void open_rig(struct rig *rig, uint32_t without)
{
	static const char *pack = "builtin";
	rig->settings = settings_default();
	rig->settings.packs = (struct text_list){&pack, 1};
	rig->settings.size = (struct extent){WIDTH, HEIGHT};
	rig->settings.distance = 4;
	rig->settings.far_distance = 24;
	rig->settings.time = 6000;
	rig->settings.without = without;
	assert_int_equal(client_create_offscreen(&rig->client, &rig->settings), 0);
	rig->scene = client_scene(rig->client);
	place_eye(rig, BORDER_X - HAIR);
}

static void shoot(struct film *film, struct rig *rig, double x)
{
	film->frames[0] = next_frame(rig);
	rig->scene->cameras[0].x = x;
	for (int i = 1; i <= FADE_STEPS; i++) {
		film->frames[i] = next_frame(rig);
	}
}

static void finish_film(struct film *film)
{
	for (int i = 0; i <= FADE_STEPS; i++) {
		image_finish(&film->frames[i]);
	}
}

static bool differs(const struct image *a, const struct image *b, int pixel, int tolerance)
{
	bool any = false;
	for (int at = pixel * 4; at < pixel * 4 + 3; at++) {
		any |= abs(a->pixels[at] - b->pixels[at]) > tolerance;
	}
	return any;
}

static int count_changed(const struct image *a, const struct image *b, int tolerance)
{
	int count = 0;
	for (int pixel = 0; pixel < WIDTH * HEIGHT; pixel++) {
		count += differs(a, b, pixel, tolerance);
	}
	return count;
}

/* The squares of 4x4 pixels in which more than one changes. */
static int count_pops(const struct image *a, const struct image *b, int tolerance)
{
	int changed[HEIGHT / 4][WIDTH / 4] = {};
	int pops = 0;
	for (int pixel = 0; pixel < WIDTH * HEIGHT; pixel++) {
		if (differs(a, b, pixel, tolerance)) {
			pops += ++changed[pixel / WIDTH / 4][pixel % WIDTH / 4] == 2;
		}
	}
	return pops;
}

/* `faults` is the number of wrong pixels or squares that a frame may have. */
static void check_film(const struct film *film, int tolerance, int faults)
{
	const struct image *before = &film->frames[0];
	const struct image *after = &film->frames[FADE_STEPS];
	int largest = 0;
	for (const struct image *frame = before + 1; frame <= after; frame++) {
		largest = MAX(largest, count_changed(frame - 1, frame, tolerance));
		assert_in_range(count_pops(frame - 1, frame, tolerance), 0, faults);
		/* A gap, or both levels at once, would be a colour that neither picture has. */
		int strays = 0;
		for (int pixel = 0; pixel < WIDTH * HEIGHT; pixel++) {
			strays += differs(frame, before, pixel, tolerance) &&
				  differs(frame, after, pixel, tolerance);
		}
		assert_in_range(strays, 0, faults);
	}
	int total = count_changed(before, after, tolerance);
	print_message("%d pixels change, at most %d in a frame\n", total, largest);
	assert_in_range(largest, 1, total / 6);
}

static void check_crossing(struct rig *rig, double x)
{
	struct renderer *renderer = client_parts(rig->client)->renderer;
	struct film film;
	shoot(&film, rig, x);
	check_film(&film, 0, TIES);
	uint64_t bytes = renderer_mesh_bytes(renderer);
	struct image still = still_frame(rig);
	assert_in_range(count_changed(&film.frames[FADE_STEPS], &still, 0), 0, TIES);
	assert_int_equal(renderer_mesh_bytes(renderer), bytes);
	image_finish(&still);
	finish_film(&film);
}

static void levels_change_gradually_both_ways_and_leave_no_trace(void **)
{
	struct rig rig;
	open_rig(&rig, 0);
	check_crossing(&rig, BORDER_X + HAIR);
	check_crossing(&rig, BORDER_X - HAIR);
	/* Patches merge two chunks further out than they split. */
	place_eye(&rig, BORDER_X - 32 + HAIR);
	check_crossing(&rig, BORDER_X - 32 - HAIR);
	client_destroy(rig.client);
}

static void shoot_crossing(struct film *film, uint32_t without)
{
	struct rig rig;
	open_rig(&rig, without);
	shoot(film, &rig, BORDER_X + HAIR);
	client_destroy(rig.client);
}

static void culling_removes_no_pixel_of_a_fade(void **)
{
	struct film plain;
	shoot_crossing(&plain, STAGE_OCCLUSION | STAGE_CONNECTIVITY);
	const uint32_t others[] = {STAGE_OCCLUSION, STAGE_CONNECTIVITY};
	for (size_t i = 0; i < ARRAY_LEN(others); i++) {
		struct film culled;
		shoot_crossing(&culled, others[i]);
		for (int frame = 0; frame <= FADE_STEPS; frame++) {
			assert_in_range(
				count_changed(&culled.frames[frame], &plain.frames[frame], 0), 0,
				TIES);
		}
		finish_film(&culled);
	}
	finish_film(&plain);
}

static void splats_fade_too(void **)
{
	struct film film;
	setenv("VOXKIOSK_SPLATS", "1", 1);
	shoot_crossing(&film, 0);
	setenv("VOXKIOSK_SPLATS", "0", 1);
	check_film(&film, 12, WIDTH * HEIGHT / 1000);
	finish_film(&film);
}

static void a_fade_allocates_nothing_and_a_leap_ends_it(void **)
{
	struct rig rig;
	open_rig(&rig, 0);
	struct renderer *renderer = client_parts(rig.client)->renderer;
	rig.scene->cameras[0].x += 2 * HAIR;
	struct image image = next_frame(&rig);
	image_finish(&image);
	uint64_t bytes = renderer_mesh_bytes(renderer);
	uint64_t allocations = alloc_count();
	for (int i = 0; i < FADE_STEPS; i++) {
		rig.scene->clock_s += STEP_S;
		assert_int_equal(client_frame(rig.client), 0);
	}
	assert_int_equal(alloc_count(), allocations);
	assert_true(renderer_mesh_bytes(renderer) < bytes);

	rig.scene->cameras[0].x += 200;
	image = next_frame(&rig);
	bytes = renderer_mesh_bytes(renderer);
	struct image still = still_frame(&rig);
	assert_in_range(count_changed(&image, &still, 0), 0, TIES);
	assert_int_equal(renderer_mesh_bytes(renderer), bytes);
	image_finish(&image);
	image_finish(&still);
	client_destroy(rig.client);
}

int main(void)
{
	setenv("LIBGL_ALWAYS_SOFTWARE", "1", 1);
	setenv("VOXKIOSK_OCCLUSION", "1", 1);
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(levels_change_gradually_both_ways_and_leave_no_trace),
		cmocka_unit_test(culling_removes_no_pixel_of_a_fade),
		cmocka_unit_test(splats_fade_too),
		cmocka_unit_test(a_fade_allocates_nothing_and_a_leap_ends_it),
	};
	return test_main(tests);
}
