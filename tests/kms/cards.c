/* Choosing a card, waiting for one and losing one, on the fake machine. */
#include "kms/survey.h"
#include "tests/support/kms_rig.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

static void card_with_a_monitor_is_preferred(void **)
{
	fake.cards[1].present = true;
	rig_plug(2, 1);
	rig_start();
	rig_show(0, 3);
	assert_true(fake.cards[2].ports[1].active);
	assert_false(fake.cards[1].open);
	assert_int_equal(test_log_count("using /fake/card2"), 1);
}

static void device_overrides_the_choice(void **)
{
	rig_plug(0, 0);
	rig_plug(1, 0);
	rig.options.device = "/fake/card1";
	rig_start();
	rig_show(0, 1);
	assert_false(fake.cards[0].ports[0].active);
	assert_true(fake.cards[1].ports[0].active);
}

static void render_only_card_is_passed_over(void **)
{
	fake.cards[0] =
		(struct fake_card){.present = true, .render_only = true, .other_master = true};
	rig_plug(1, 0);
	rig_start();
	rig_show(0, 3);
	assert_true(fake.cards[1].ports[0].active);
}

static void render_only_device_is_refused_by_name(void **)
{
	fake.cards[0] = (struct fake_card){.present = true, .render_only = true};
	rig.options.device = "/fake/card0";
	rig_start();
	RIG_UNTIL(rig.failure);
	assert_int_equal(test_log_count("/fake/card0 cannot drive a display"), 1);
}

static void waits_idle_for_a_monitor(void **)
{
	fake.cards[0].present = true;
	rig_start();
	RIG_UNTIL(test_log_count("waiting for a monitor"));
	fake_kms_hotplug();
	rig_idle(100);
	assert_in_range(rig.wakeups, 1, 20);
	assert_int_equal(test_log_count("waiting"), 1);

	/* The console has lit it first, at a size that fits its own buffer. */
	struct fake_port *port = rig_plug(0, 0);
	port->active = true;
	port->mode = port->modes[1];
	fake_kms_hotplug();
	rig_show(0, 3);
	assert_int_equal(port->mode.hdisplay, 1920);
}

static void real_driver_replaces_simpledrm(void **)
{
	rig_start();
	RIG_UNTIL(test_log_count("waiting for a graphics card"));
	assert_false(fake.seat_taken);

	rig_plug(0, 0);
	fake.cards[0].driver = "simpledrm";
	fake_kms_hotplug();
	rig_show(0, 3);

	fake.cards[0].present = false;
	rig_plug(1, 0);
	RIG_UNTIL(fake.cards[1].ports[0].flips >= 3);
	assert_int_equal(rig.cards_added, 2);
	assert_int_equal(test_log_count("/fake/card0 has gone"), 1);
}

static void real_driver_beats_a_lingering_simpledrm(void **)
{
	rig_plug(0, 0);
	fake.cards[0].driver = "simpledrm";
	rig_start();
	rig_show(0, 3);
	rig_plug(1, 0);
	fake_kms_hotplug();
	RIG_UNTIL(fake.cards[1].ports[0].flips >= 3);
	assert_false(fake.cards[0].open);
}

static void follows_the_monitor_to_another_card(void **)
{
	struct fake_port *first = rig_plug(0, 0);
	fake.cards[1].present = true;
	rig_start();
	rig_show(0, 3);
	first->connected = false;
	rig_plug(1, 1);
	fake_kms_hotplug();
	RIG_UNTIL(fake.cards[1].ports[1].flips >= 3);
}

static void display_in_use_is_said_once(void **)
{
	rig_plug(0, 0);
	fake.cards[0].other_master = true;
	fake.cards[1].present = true;
	rig_start();
	RIG_UNTIL(rig.failure);
	assert_int_equal(rig.failure, -EBUSY);
	assert_int_equal(test_log_count(""), 1);
	assert_int_equal(test_log_count("is in use"), 1);
	assert_false(fake.seat_taken);
	assert_int_equal(fake.commits, 0);
}

static void last_program_is_given_time_to_exit(void **)
{
	rig_plug(0, 0);
	fake.cards[0].other_master = true;
	rig_start();
	rig_idle(10);
	fake.cards[0].other_master = false;
	rig_show(0, 1);
	assert_int_equal(rig.failure, 0);
}

static void missing_seat_names_the_remedy(void **)
{
	rig_plug(0, 0);
	fake.faults.no_seat = true;
	rig_start();
	RIG_UNTIL(rig.failure);
	assert_int_equal(test_log_count("start seatd"), 1);
}

static void survives_a_lost_seat_and_a_gpu_reset(void **)
{
	rig_plug(0, 0);
	rig_start();
	rig_show(0, 3);
	fake_kms_lose_seat();
	RIG_UNTIL(rig.cards_added == 2);
	rig_show(0, 3);
	kms_reset(rig.kms);
	assert_null(kms_acquire(rig.kms));
	RIG_UNTIL(rig.cards_added == 3);
	rig_show(0, 3);
}

static void survey_counts_free_outputs(void **)
{
	rig_plug(0, 0);
	fake.cards[0].other_master = true;
	fake.cards[1] = (struct fake_card){.present = true, .render_only = true};
	rig_plug(2, 1);
	json_t *survey = kms_survey(&fake_kms_ops, nullptr);
	int free_outputs, in_use, connected;
	const char *error, *name, *mode;
	assert_int_equal(json_unpack(survey, "{si s[{sb} {ss} {s[{sb} {ss ss}]}]}", "free_outputs",
				     &free_outputs, "cards", "in_use", &in_use, "error", &error,
				     "connectors", "connected", &connected, "name", &name,
				     "preferred", &mode),
			 0);
	assert_int_equal(free_outputs, 1);
	assert_true(in_use && !connected);
	assert_string_equal(name, "DP-2");
	assert_string_equal(mode, "1920x1080@60");
	json_decref(survey);
	assert_false(fake.seat_taken);
}

/* Mesa's steps, on a descriptor that no longer answers as a card. */
static void lost_card_still_maps_a_buffer(void **)
{
	int fd = memfd_create("card", MFD_CLOEXEC);
	struct drm_mode_map_dumb map = {.handle = 1};
	assert_int_equal(drmIoctl(fd, DRM_IOCTL_VERSION, &(struct drm_version){}), -1);
	assert_int_equal(drmIoctl(fd, DRM_IOCTL_MODE_MAP_DUMB, &map), 0);
	uint8_t *pixels =
		mmap(nullptr, MIB, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)map.offset);
	assert_true(pixels != MAP_FAILED);
	assert_int_equal(++pixels[MIB - 1], 1);
	munmap(pixels, MIB);
	close(fd);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RIG_TEST(card_with_a_monitor_is_preferred),
		RIG_TEST(device_overrides_the_choice),
		RIG_TEST(render_only_card_is_passed_over),
		RIG_TEST(render_only_device_is_refused_by_name),
		RIG_TEST(waits_idle_for_a_monitor),
		RIG_TEST(real_driver_replaces_simpledrm),
		RIG_TEST(real_driver_beats_a_lingering_simpledrm),
		RIG_TEST(follows_the_monitor_to_another_card),
		RIG_TEST(display_in_use_is_said_once),
		RIG_TEST(last_program_is_given_time_to_exit),
		RIG_TEST(missing_seat_names_the_remedy),
		RIG_TEST(survives_a_lost_seat_and_a_gpu_reset),
		cmocka_unit_test(lost_card_still_maps_a_buffer),
		RIG_TEST(survey_counts_free_outputs),
	};
	return test_main(tests);
}
