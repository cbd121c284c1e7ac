/* What reaches a real kernel's virtio-gpu, as root with neither a seat manager nor udev. */
#include "tests/support/kiosk.h"

#include <string.h>

static void boot(void)
{
	vm_boot("scanout", "--size 480x360");
}

static void forest_on_the_screen_matches_shot(void **)
{
	const char *scene = test_format("%s --pack %s --camera -120,88,-125,95,30 --distance 3 "
					"--far 0 --time 6000",
					test_fixture("forest-1.19"), test_fixture("client.jar"));
	boot();
	kiosk_start("forest", scene);
	kiosk_expect("view complete");
	kiosk_expect_shot(0, test_format("%s --size 480x360", scene));
	assert_int_equal(kiosk_end("INT"), 0);
}

static const char *spotlight_scene(void)
{
	return kiosk_scene(test_format("--mod %s", vm_built("examples/spotlight.so")));
}

static void expect_spotlight(uint32_t head, const char *size)
{
	struct image plain = kiosk_shot(kiosk_scene(test_format("--size %s", size)));
	struct image lit = kiosk_shot(test_format("%s --size %s", spotlight_scene(), size));
	assert_true(kiosk_difference(&plain, &lit) > 0.01);
	kiosk_expect_screen(head, &lit);
	image_finish(&plain);
	image_finish(&lit);
}

/* The tests below share one process, which must live through all that they do to it. */
static void show_spotlight(void)
{
	static bool started;
	boot();
	if (started) {
		return;
	}
	started = true;
	vm_plug(0, 0, 0);
	vm_shell("until_status 1 disconnected");
	kiosk_start("spotlight", spotlight_scene());
	kiosk_expect("waiting for a monitor");
	vm_plug(0, 96, 200);
	kiosk_expect("view complete");
}

static void lights_up_when_a_monitor_arrives(void **)
{
	show_spotlight();
	assert_int_equal(kiosk_log_count("waiting for"), 1);
	expect_spotlight(0, "96x200");
}

static void second_instance_says_the_display_is_in_use(void **)
{
	show_spotlight();
	const char *said = vm_shell("voxkiosk run --socket /tmp/second --pack builtin; echo =$?");
	const char *message = strstr(said, "is in use");
	assert_non_null(message);
	assert_null(strstr(message + 1, "is in use"));
	assert_non_null(strstr(said, "=1\n"));
	assert_non_null(strstr(vm_shell("voxkiosk outputs --json"), "\"free_outputs\": 0"));
}

static void follows_a_mode_change(void **)
{
	show_spotlight();
	vm_plug(0, 128, 208);
	expect_spotlight(0, "128x208");
}

static void monitor_returns_at_another_size(void **)
{
	show_spotlight();
	vm_plug(0, 0, 0);
	kiosk_expect("Virtual-1 is unplugged");
	vm_plug(0, 112, 216);
	expect_spotlight(0, "112x216");
}

static void two_outputs_both_show_the_world(void **)
{
	show_spotlight();
	vm_plug(0, 96, 200);
	expect_spotlight(0, "96x200");
	vm_plug(1, 80, 200);
	expect_spotlight(1, "80x200");
	expect_spotlight(0, "96x200");
	vm_plug(1, 0, 0);
	kiosk_expect("Virtual-2 is unplugged");
}

static void returns_after_the_driver_is_bound_again(void **)
{
	show_spotlight();
	vm_shell("gpu_driver unbind");
	kiosk_expect("has gone");
	kiosk_expect("waiting for a graphics card");
	/* The old picture cannot pass for the new one. */
	vm_plug(0, 104, 224);
	vm_shell("gpu_driver bind");
	kiosk_expect("using /dev/dri/card");
	expect_spotlight(0, "104x224");
	assert_int_equal(kiosk_end("TERM"), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(forest_on_the_screen_matches_shot),
		cmocka_unit_test(lights_up_when_a_monitor_arrives),
		cmocka_unit_test(second_instance_says_the_display_is_in_use),
		cmocka_unit_test(follows_a_mode_change),
		cmocka_unit_test(monitor_returns_at_another_size),
		cmocka_unit_test(two_outputs_both_show_the_world),
		cmocka_unit_test(returns_after_the_driver_is_bound_again),
	};
	int status = test_main(tests);
	vm_shut_down();
	return status;
}
