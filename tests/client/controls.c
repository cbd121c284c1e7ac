#include "tests/support/test.h"

#include "client/visit.h"

#include <math.h>

#define assert_near(a, b) assert_true(fabs((a) - (b)) < 1e-3)

static const struct camera start = {.y = 64, .pitch = 30, .fov = 70};

static enum action key(struct controls *controls, uint32_t code, bool pressed)
{
	return controls_input(controls, &(struct input_event){INPUT_KEY, code, .pressed = pressed});
}

static void touch(struct controls *controls, enum input_type type, uint32_t finger, double x,
		  double y)
{
	controls_input(controls, &(struct input_event){type, finger, .x = x, .y = y});
}

static struct camera focus_of(const struct controls *controls)
{
	double way[3];
	const struct camera *eye = &controls->camera;
	camera_forward(eye, way);
	return (struct camera){.x = eye->x + way[0] * controls->focus_blocks,
			       .y = eye->y + way[1] * controls->focus_blocks,
			       .z = eye->z + way[2] * controls->focus_blocks};
}

static void keys_fly_level_and_alike_at_any_frame_rate(void **)
{
	/* Looking south, the right hand is to the west. */
	static const int rows[][4] = {{KEY_W, 0, 0, 1},     {KEY_S, 0, 0, -1},
				      {KEY_A, 1, 0, 0},     {KEY_D, -1, 0, 0},
				      {KEY_SPACE, 0, 1, 0}, {KEY_LEFTSHIFT, 0, -1, 0}};
	for (size_t i = 0; i < ARRAY_LEN(rows) * 2; i++) {
		const int *row = rows[i / 2];
		int fps = i % 2 ? 4 : 144;
		struct controls controls = {.camera = start};
		for (int frame = 0; frame < 4 * fps; frame++) {
			key(&controls, (uint32_t)row[0], frame < fps);
			controls_advance(&controls, 1.0 / fps);
		}
		assert_near(controls.camera.x, row[1] * 10.9);
		assert_near(controls.camera.y, 64 + row[2] * 10.9);
		assert_near(controls.camera.z, row[3] * 10.9);
	}
}

static void the_mouse_looks_and_a_release_stops_all(void **)
{
	struct controls controls = {.camera = start};
	controls_input(&controls, &(struct input_event){INPUT_MOTION, .x = 100, .y = 10000});
	assert_near(controls.camera.yaw, 15);
	assert_near(controls.camera.pitch, 90);
	assert_int_equal(key(&controls, KEY_C, true), ACTION_NONE);
	key(&controls, KEY_LEFTCTRL, true);
	assert_int_equal(key(&controls, KEY_C, true), ACTION_QUIT);
	key(&controls, KEY_W, true);
	controls_advance(&controls, 1);
	struct camera left_at = controls.camera;
	controls_input(&controls, &(struct input_event){.type = INPUT_RELEASE_ALL});
	controls_advance(&controls, 1);
	assert_near(camera_distance(&left_at, &controls.camera), 0);
}

static void fingers_orbit_pan_and_pinch(void **)
{
	struct controls controls = {start, .aspect = 2, .focus_blocks = 20};
	struct camera focus = focus_of(&controls);
	touch(&controls, INPUT_TOUCH_DOWN, 0, 0.25, 0.4);
	touch(&controls, INPUT_TOUCH_MOVE, 0, 0.5, 0.4);
	struct camera turned = focus_of(&controls);
	assert_near(controls.camera.yaw, 60);
	assert_near(camera_distance(&focus, &turned), 0);

	touch(&controls, INPUT_TOUCH_DOWN, 3, 0.5, 0.6);
	touch(&controls, INPUT_TOUCH_MOVE, 0, 0.5, 0.3);
	touch(&controls, INPUT_TOUCH_MOVE, 3, 0.5, 0.7);
	assert_near(controls.focus_blocks, 10);
	assert_near(controls.camera.yaw, 60);

	/* The ground goes right with the fingers, so a camera that looks south goes east. */
	controls.camera = start;
	for (int step = 1; step <= 100; step++) {
		touch(&controls, INPUT_TOUCH_MOVE, 0, 0.5 + step * 0.001, 0.3);
		touch(&controls, INPUT_TOUCH_MOVE, 3, 0.5 + step * 0.001, 0.7);
	}
	assert_near(controls.camera.x, 0.2 * 2 * 10 * tan(radians(35)));
	touch(&controls, INPUT_TOUCH_UP, 0, 0, 0);
	touch(&controls, INPUT_TOUCH_UP, 3, 0, 0);
	assert_false(controls_busy(&controls));
}

static void a_visitor_stays_in_bounds_and_the_tour_resumes(void **)
{
	struct settings settings = settings_default();
	settings.display.kiosk = true;
	settings.bounds = 30;
	struct visit visit = {};
	struct input_event event = {INPUT_KEY, KEY_F3, .pressed = true};
	visit_input(&visit, &event, &start, &start);
	assert_false(visit_has_camera(&visit));

	event.code = KEY_W;
	visit_input(&visit, &event, &start, &start);
	assert_near(visit_advance(&visit, &settings, &start, 20).z, 30);
	event.pressed = false;
	visit_input(&visit, &event, &start, &start);
	assert_near(visit_advance(&visit, &settings, &start, 59).z, 30);
	assert_true(visit.active);
	visit_advance(&visit, &settings, &start, 1);
	assert_near(visit_advance(&visit, &settings, &start, 1).z, 15);
	assert_near(visit_advance(&visit, &settings, &start, 1).z, 0);
	assert_false(visit_has_camera(&visit));

	event.pressed = true;
	visit_input(&visit, &event, &start, &start);
	visit_advance(&visit, &settings, &start, 240);
	assert_false(visit.active);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(keys_fly_level_and_alike_at_any_frame_rate),
		cmocka_unit_test(the_mouse_looks_and_a_release_stops_all),
		cmocka_unit_test(fingers_orbit_pan_and_pinch),
		cmocka_unit_test(a_visitor_stays_in_bounds_and_the_tour_resumes),
	};
	return test_main(tests);
}
