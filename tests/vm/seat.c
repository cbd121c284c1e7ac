/* Input, VT switching and the console, as nobody under seatd. The console is 800x600. */
#include "tests/support/kiosk.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

#define RUN "--mode 96x200 --rotate 90 --idle 3600"

struct pose {
	double x, y, z, yaw, pitch;
};

static bool running;

static void boot(void)
{
	static bool ready;
	vm_boot("seat", "--uinput --udev --size 96x200 --append video=Virtual-1:800x600");
	if (!ready) {
		ready = true;
		vm_shell("add_touch_screen && use_seatd && exec 4</dev/tty1");
	}
}

/* Tests share the process for as long as none ends it. */
static void run(const char *name, const char *more)
{
	boot();
	if (!running) {
		kiosk_start(name, kiosk_scene(test_format(RUN " %s", more)));
		kiosk_expect("view complete");
		running = true;
	}
}

static struct pose pose(void)
{
	json_t *status = json_loads(vm_shell("ctl status"), 0, nullptr);
	struct pose now;
	assert_int_equal(json_unpack(status, "{s{sF sF sF sF sF}}", "camera", "x", &now.x, "y",
				     &now.y, "z", &now.z, "yaw", &now.yaw, "pitch", &now.pitch),
			 0);
	json_decref(status);
	return now;
}

static double turned_right(struct pose from)
{
	return remainder(pose().yaw - from.yaw, 360);
}

static double flown_ahead(struct pose from)
{
	struct pose now = pose();
	return (now.z - from.z) * cos(radians(from.yaw)) -
	       (now.x - from.x) * sin(radians(from.yaw));
}

static void move_mouse_right(int pixels)
{
	vm_qmp("input-send-event",
	       test_format(
		       "{\"events\":[{\"type\":\"rel\",\"data\":{\"axis\":\"x\",\"value\":%d}}]}",
		       pixels));
}

/* Returns once the program has taken all keys that were sent before. */
static void catch_up(void)
{
	struct pose before = pose();
	vm_key("right", true);
	VM_UNTIL(fabs(turned_right(before)) > 0.01);
	vm_key("right", false);
}

static void picture_is_turned(void **)
{
	run("input", "");
	struct image upright = kiosk_shot(kiosk_scene("--size 200x96"));
	struct image turned;
	assert_int_equal(image_init(&turned, 96, 200), 0);
	for (uint32_t i = 0; i < 96 * 200; i++) {
		memcpy(image_pixel(&turned, i % 96, i / 96),
		       image_pixel(&upright, i / 96, 95 - i % 96), 4);
	}
	kiosk_expect_screen(0, &turned);
	image_finish(&upright);
	image_finish(&turned);
}

static void mouse_turns_the_camera(void **)
{
	run("input", "");
	struct pose before = pose();
	move_mouse_right(100);
	VM_UNTIL(turned_right(before) > 1);
}

static void touch_orbits_and_follows_the_rotation(void **)
{
	run("input", "");
	struct pose before = pose();
	/* Down the panel is to the right in the turned picture. */
	vm_shell("touch_screen '0 500 300' '0 500 400' '0 500 500' 0");
	VM_UNTIL(turned_right(before) > 15);
	assert_true(fabs(pose().pitch - before.pitch) < 0.01);

	before = pose();
	vm_shell("touch_screen '0 500 400' '1 500 600' '0 500 300' '1 500 700' 0 1");
	VM_UNTIL(flown_ahead(before) > 0.5);
}

static bool console_is_red(void)
{
	struct image screen = vm_screen(0);
	const uint8_t *middle = image_pixel(&screen, screen.width / 2, screen.height / 2);
	bool red = screen.width == 800 && middle[0] > 150 && middle[1] == 0 && middle[2] == 0;
	image_finish(&screen);
	return red;
}

/* It has its own mode back, draws text, and takes keys: those typed now, and no earlier ones. */
static void expect_console(int vt)
{
	vm_shell("printf '\\033[41m\\033[2J' >/dev/tty%d", vt);
	VM_UNTIL(console_is_red());
	vm_shell("printf '\\033[0m\\033[2J' >/dev/tty%d", vt);
	VM_UNTIL(!console_is_red());
	if (vt == 1) {
		vm_chord("o k ret");
		assert_string_equal(vm_shell("read -r word <&4; echo $word"), "ok\n");
	}
}

static bool comes_to_rest(void)
{
	struct pose before = pose();
	catch_up();
	struct pose after = pose();
	return after.x == before.x && after.z == before.z;
}

static void key_flies_and_is_let_go_at_a_vt_switch(void **)
{
	run("input", "");
	struct pose before = pose();
	vm_key("w", true);
	VM_UNTIL(flown_ahead(before) > 0.5);
	vm_chord("ctrl alt f2");
	kiosk_expect("paused while another VT");
	vm_key("w", false);
	expect_console(2);

	vm_shell("chvt 1");
	kiosk_expect("mode set");
	struct image screen = vm_screen(0);
	assert_int_equal(screen.width, 96);
	image_finish(&screen);
	assert_true(comes_to_rest());
}

static void expect_exit(const char *signal_name, int status)
{
	running = false;
	assert_int_equal(kiosk_end(signal_name), status);
	expect_console(1);
}

static void quit_key_leaves_the_console_clean(void **)
{
	run("input", "");
	vm_chord("l");
	vm_chord("z");
	vm_chord("ret");
	vm_chord("esc");
	expect_exit(nullptr, 0);
}

static void kiosk_mode_locks_keys_and_sigterm_ends_it(void **)
{
	run("kiosk", "--kiosk");
	vm_chord("ctrl alt f2");
	vm_chord("esc");
	catch_up();
	assert_string_equal(vm_shell("cat /sys/class/tty/tty0/active"), "tty1\n");
	expect_exit("TERM", 0);
}

static void console_returns_after_sigkill(void **)
{
	boot();
	kiosk_start("killed", kiosk_scene(RUN));
	kiosk_expect("mode set");
	expect_exit("KILL", 128 + 9);
}

static void console_returns_after_a_failed_start(void **)
{
	boot();
	vm_shell("export __EGL_VENDOR_LIBRARY_FILENAMES=/none");
	kiosk_start("failed", kiosk_scene(RUN));
	vm_shell("unset __EGL_VENDOR_LIBRARY_FILENAMES");
	kiosk_expect("using /dev/dri/card0");
	expect_exit(nullptr, 1);
}

static void user_without_a_seat_is_told_how_to_get_one(void **)
{
	boot();
	vm_shell("export SEATD_SOCK=/none");
	kiosk_start("seatless", kiosk_scene(RUN));
	vm_shell("unset SEATD_SOCK");
	assert_int_equal(kiosk_end(nullptr), 1);
	assert_int_equal(kiosk_log_count("start seatd"), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(picture_is_turned),
		cmocka_unit_test(mouse_turns_the_camera),
		cmocka_unit_test(touch_orbits_and_follows_the_rotation),
		cmocka_unit_test(key_flies_and_is_let_go_at_a_vt_switch),
		cmocka_unit_test(quit_key_leaves_the_console_clean),
		cmocka_unit_test(kiosk_mode_locks_keys_and_sigterm_ends_it),
		cmocka_unit_test(console_returns_after_sigkill),
		cmocka_unit_test(console_returns_after_a_failed_start),
		cmocka_unit_test(user_without_a_seat_is_told_how_to_get_one),
	};
	int status = test_main(tests);
	vm_shut_down();
	return status;
}
