#include "tests/support/stage.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "client/offscreen.h"
#include "client/show.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

struct rig {
	struct settings settings;
	struct client *client;
	struct show show;
	int first_folder;
};

static void run_flips(struct rig *rig, uint64_t count)
{
	for (uint64_t until = rig->show.flips.flips + count; rig->show.flips.flips < until;) {
		assert_int_equal(show_step(&rig->show), 0);
	}
}

/* In an empty folder, where the keys leave their files. */
static int open_rig(void **state)
{
	struct rig *rig = *state = calloc(1, sizeof(*rig));
	rig->settings = stage_settings(stage_save("minecraft:stone"));
	rig->settings.time = 6000;
	rig->first_folder = open(".", O_PATH | O_CLOEXEC);
	assert_int_equal(chdir(test_folder()), 0);
	test_log_clear();
	assert_int_equal(client_create(&rig->client, &rig->settings, CLIENT_LIVE), 0);
	show_init(&rig->show, rig->client, &rig->settings, &(struct show_listener){});
	struct presenter *presenter = offscreen_create(
		client_parts(rig->client)->loop, rig->settings.size, TARGET_SDR, 5 * NS_PER_MS);
	assert_int_equal(client_start(rig->client, presenter), 0);
	assert_true(client_status(rig->client)->loading);
	run_flips(rig, 1);
	assert_false(client_status(rig->client)->loading);
	assert_int_equal(test_log_count("view complete"), 1);
	return 0;
}

static int close_rig(void **state)
{
	struct rig *rig = *state;
	show_finish(&rig->show);
	client_destroy(rig->client);
	int error = fchdir(rig->first_folder);
	close(rig->first_folder);
	free(rig);
	return error;
}

static void press(struct rig *rig, uint32_t key)
{
	show_input(&rig->show, &(struct input_event){INPUT_KEY, key, .pressed = true});
}

static struct image next_frame(struct rig *rig)
{
	struct image image;
	run_flips(rig, 1);
	while (client_picture(rig->client, &image) != 0) {
		assert_int_equal(client_work(rig->client, NEVER_NS, NS_PER_MS), 0);
	}
	return image;
}

static void keys_move_the_camera_write_files_and_quit(void **state)
{
	struct rig *rig = *state;
	struct image plain = next_frame(rig);
	press(rig, KEY_F2);
	while (rig->show.screenshot.done) {
		run_flips(rig, 1);
	}
	struct image saved = stage_read_png(rig->show.screenshot.path);
	assert_true(stage_same_pictures(&plain, &saved));
	image_finish(&plain);
	image_finish(&saved);

	press(rig, KEY_W);
	run_flips(rig, 5);
	double z = client_scene(rig->client)->cameras[0].z;
	assert_true(z > -6);
	press(rig, KEY_F4);
	struct tour *tour;
	assert_int_equal(tour_read(&tour, "voxkiosk.tour", 70), 0);
	assert_float_equal((float)tour_pose(tour, 0).camera.z, (float)z, 0.01F);
	tour_destroy(tour);
	press(rig, KEY_ESC);
	assert_true(rig->show.quit);
}

static void a_kiosk_neither_quits_nor_writes(void **state)
{
	struct rig *rig = *state;
	rig->settings.display.kiosk = true;
	static const uint32_t keys[] = {KEY_F2, KEY_F4, KEY_ESC, KEY_LEFTCTRL, KEY_C};
	for (size_t i = 0; i < ARRAY_LEN(keys); i++) {
		press(rig, keys[i]);
	}
	assert_null(rig->show.screenshot.done);
	run_flips(rig, 3);
	assert_false(rig->show.quit);
	assert_int_equal(stage_count_files("*"), 0);
}

static void overlays_come_and_go_and_allocate_nothing(void **state)
{
	struct rig *rig = *state;
	struct image plain = next_frame(rig);
	static const uint32_t keys[] = {KEY_F1, KEY_F3};
	for (size_t i = 0; i < ARRAY_LEN(keys) * 2; i++) {
		press(rig, keys[i / 2]);
		struct image image = next_frame(rig);
		assert_int_equal(stage_same_pictures(&image, &plain), i % 2);
		image_finish(&image);
		uint64_t allocations = alloc_count();
		run_flips(rig, 10);
		assert_int_equal(alloc_count(), allocations);
	}
	image_finish(&plain);
}

static void the_screen_follows_its_schedule(void **state)
{
	struct rig *rig = *state;
	assert_true(daily_span_holds((struct daily_span){1320, 390}, 0));
	assert_true(daily_span_holds((struct daily_span){1320, 390}, 1320));
	assert_false(daily_span_holds((struct daily_span){1320, 390}, 390));
	assert_false(daily_span_holds((struct daily_span){60, 120}, 121));

	time_t now = time(nullptr);
	struct tm local;
	uint32_t hour = (uint32_t)localtime_r(&now, &local)->tm_hour;
	rig->settings.screen_off = (struct daily_span){hour * 60, (hour + 2) % 24 * 60};
	while (rig->show.screen_on) {
		assert_int_equal(show_step(&rig->show), 0);
	}
	uint64_t sequence = client_status(rig->client)->sequence;
	rig->settings.screen_off = (struct daily_span){};
	uint32_t steps = 0;
	for (; !rig->show.screen_on; steps++) {
		assert_int_equal(client_status(rig->client)->sequence, sequence);
		assert_int_equal(show_step(&rig->show), 0);
	}
	assert_in_range(steps, 1, 20);
	run_flips(rig, 2);
}

static void without_a_distance_it_shrinks_to_the_memory_budget(void **state)
{
	struct rig *rig = *state;
	rig->settings.distance = SETTING_UNSET;
	show_set_settings(&rig->show, &rig->settings);
	rig->show.governor.budget_bytes = 1;
	const struct scene *scene = client_scene(rig->client);
	assert_int_equal(scene->distance, DISTANCE_DEFAULT);
	bool glided = false;
	while (scene->distance == DISTANCE_DEFAULT) {
		run_flips(rig, 1);
		glided |= scene->fog_inset > 0 && scene->fog_inset < 1;
	}
	assert_true(glided && scene->distance < DISTANCE_DEFAULT);
}

#define ON_SHOW(test) cmocka_unit_test_setup_teardown(test, open_rig, close_rig)

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_SHOW(keys_move_the_camera_write_files_and_quit),
		ON_SHOW(a_kiosk_neither_quits_nor_writes),
		ON_SHOW(overlays_come_and_go_and_allocate_nothing),
		ON_SHOW(the_screen_follows_its_schedule),
		ON_SHOW(without_a_distance_it_shrinks_to_the_memory_budget),
	};
	return test_main(tests);
}
