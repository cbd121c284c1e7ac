/* Modes, hotplug, rotation and HDR, on the fake machine. */
#include "kms/edid.h"
#include "kms/mode.h"
#include "tests/support/kms_rig.h"

#include <drm_fourcc.h>
#include <errno.h>
#include <string.h>

static void mode_is_configured_then_current_then_preferred(void **)
{
	static const struct {
		const char *configured;
		int current, expected;
	} cases[] = {
		{nullptr, -1, 1},   {nullptr, 1, 1},       {nullptr, 2, 2},   {"3840x2160", 2, 0},
		{"1280x720", 1, 3}, {"1280x720@50", 1, 2}, {"640x480", 2, 2},
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		struct fake_port *port = rig_plug(0, 0);
		port->modes[0] = fake_kms_mode(3840, 2160, 30, false);
		port->modes[1] = fake_kms_mode(1920, 1080, 60, true);
		port->modes[2] = fake_kms_mode(1280, 720, 50, false);
		port->modes[3] = fake_kms_mode(1280, 720, 60, false);
		port->mode_count = 4;
		port->active = cases[i].current >= 0;
		port->mode = port->modes[MAX(cases[i].current, 0)];
		rig.options.mode = cases[i].configured;
		rig_start();
		rig_show(0, 2);
		assert_true(mode_same_timing(&port->mode, &port->modes[cases[i].expected]));
		rig_stop();
	}
	assert_int_equal(test_log_count("it has 3840x2160@30 1920x1080@60 1280x720@50 1280x720@60"),
			 1);
}

static void modes_are_read_as_people_type_them(void **)
{
	static const char *const good[] = {"1920x1080@60", "1920X1080@60.0",
					   " 1920 x 1080 @ 60 Hz "};
	static const char *const bad[] = {"",          "1920",        "1920x",     "x1080",
					  "-1x5",      "0x480",       "99999x480", "640x480@",
					  "640x480@0", "640x480@nan", "640x480p"};
	struct mode_request request;
	for (size_t i = 0; i < ARRAY_LEN(good); i++) {
		assert_true(mode_parse(good[i], &request));
		assert_true(request.width == 1920 && request.height == 1080 && request.hz == 60);
	}
	for (size_t i = 0; i < ARRAY_LEN(bad); i++) {
		assert_false(mode_parse(bad[i], &request));
	}
}

static void monitor_returns_with_other_modes(void **)
{
	struct fake_port *port = rig_plug(0, 0);
	rig_start();
	rig_show(0, 2);
	fake.faults.hold_flips = true;
	uint32_t flips = port->flips;
	RIG_UNTIL(port->flips > flips);
	port->connected = false;
	fake_kms_hotplug();
	RIG_UNTIL(test_log_count("waiting for a monitor"));

	fake.faults.hold_flips = false;
	port->connected = true;
	port->modes[0] = fake_kms_mode(1024, 768, 60, false);
	port->modes[1] = fake_kms_mode(2560, 1440, 60, true);
	fake_kms_hotplug();
	rig_show(0, 3);
	assert_int_equal(port->scanout.width, 2560);
	assert_int_equal(rig.cards_added, 1);
}

static void mode_change_keeps_the_old_frame_until_the_new(void **)
{
	struct fake_port *port = rig_plug(0, 0);
	rig_start();
	for (uint16_t i = 0; i < 20; i++) {
		rig_show(0, 1 + i % 3);
		port->modes[0] = fake_kms_mode((uint16_t)(800 + i), 600, 60, true);
		fake_kms_hotplug();
		RIG_UNTIL(port->scanout.width == 800U + i);
	}
	rig_show(0, 3);
	assert_int_equal(port->blinks, 0);
	assert_in_range(fake.framebuffers, 1, 3);
}

static void idle_hotplug_event_changes_nothing(void **)
{
	struct fake_port *port = rig_plug(0, 0);
	rig_start();
	rig_show(0, 2);
	fake_kms_hotplug();
	rig_show(0, 3);
	assert_int_equal(port->modesets, 1);
	assert_int_equal(rig.screens[0].configures, 1);
}

static void bad_link_is_trained_again(void **)
{
	struct fake_port *port = rig_plug(0, 0);
	rig_start();
	rig_show(0, 2);
	port->link_bad = true;
	fake_kms_hotplug();
	RIG_UNTIL(!port->link_bad);
	assert_int_equal(port->modesets, 2);

	/* The link has fallen back to a rate that cannot carry the first mode. */
	port->link_bad = true;
	port->modes[0] = port->modes[--port->mode_count];
	fake_kms_hotplug();
	RIG_UNTIL(!port->link_bad);
	assert_int_equal(port->mode.hdisplay, 1280);
}

static void panel_orientation_is_followed_unless_overridden(void **)
{
	rig_plug(0, 0)->orientation = FAKE_RIGHT_SIDE_UP;
	rig_start();
	rig_show(0, 1);
	assert_int_equal(rig.screens[0].output->quarter_turns, 1);
	rig_stop();
	rig.options.quarter_turns = 0;
	rig_start();
	rig_show(0, 1);
	assert_int_equal(rig.screens[0].output->quarter_turns, 0);
}

static void output_picks_connectors_by_name(void **)
{
	struct fake_port *first = rig_plug(0, 0);
	first->active = true;
	rig.options.outputs = "HDMI-A-1, dp-2";
	rig_start();
	RIG_UNTIL(test_log_count("connected: DP-1"));
	struct fake_port *second = rig_plug(0, 1);
	fake_kms_hotplug();
	rig_show(0, 2);
	assert_true(second->active && !first->active);
}

static void smaller_mode_is_tried_when_allocation_fails(void **)
{
	struct fake_port *port = rig_plug(0, 0);
	fake.faults.max_pixels = 1280 * 720;
	rig_start();
	rig_show(0, 2);
	assert_int_equal(port->mode.hdisplay, 1280);
	assert_int_equal(test_log_count("does not work at 1920x1080@60; trying a smaller mode"), 1);
	rig_stop();

	fake.faults.max_pixels = 1;
	rig_start();
	RIG_UNTIL(rig.failure);
	assert_int_equal(test_log_count("works in none of its modes"), 1);
}

static void refusal_by_a_mod_tries_no_other_mode(void **)
{
	rig_plug(0, 0);
	rig.mod_refuses = true;
	rig_start();
	RIG_UNTIL(rig.failure);
	assert_int_equal(rig.screens[0].configures, 1);
}

/* A base block named "Kiosk", and a CTA block with colorimetry and HDR static metadata. */
static const uint8_t *make_edid(uint8_t colorimetry, uint8_t transfers)
{
	static uint8_t edid[256];
	const uint8_t cta[] = {2, 3, 12, 0, 0xe3, 5, colorimetry, 0, 0xe3, 6, transfers, 1};
	memset(edid, 0, sizeof(edid));
	memset(edid + 1, 0xff, 6);
	memcpy(edid + 72, (uint8_t[]){0, 0, 0, 0xfc, 0, 'K', 'i', 'o', 's', 'k', '\n'}, 11);
	memcpy(edid + 128, cta, sizeof(cta));
	for (size_t i = 0; i < sizeof(cta); i++) {
		edid[255] -= cta[i];
	}
	return edid;
}

static void damaged_edid_offers_nothing(void **)
{
	uint8_t bytes[256];
	memcpy(bytes, make_edid(0x80, 0x05), sizeof(bytes));
	struct edid edid = edid_parse(bytes, sizeof(bytes));
	assert_true(edid.pq && edid.bt2020);
	assert_string_equal(edid.name, "Kiosk");
	assert_false(edid_parse(bytes, 255).pq);
	bytes[200] ^= 1;
	assert_false(edid_parse(bytes, sizeof(bytes)).pq);
}

static void hdr_is_committed_and_taken_back(void **)
{
	struct fake_port *port = rig_plug(0, 0);
	port->edid = make_edid(0x80, 0x05);
	fake.cards[0].hdr = true;
	rig.options.hdr = true;
	rig_start();
	rig_show(0, 3);
	assert_int_equal(port->scanout.pixel_format, DRM_FORMAT_XRGB2101010);
	assert_int_equal(port->colorspace, FAKE_BT2020_RGB);
	assert_int_equal(port->max_bpc, 10);
	assert_int_equal(port->hdr.hdmi_metadata_type1.eotf, 2);
	assert_int_equal(port->hdr.hdmi_metadata_type1.display_primaries[0].x, 35400);
	assert_int_equal(port->hdr.hdmi_metadata_type1.white_point.y, 16450);

	kms_set_hdr(rig.kms, false);
	RIG_UNTIL(port->scanout.pixel_format == DRM_FORMAT_XRGB8888);
	assert_int_equal(port->colorspace + port->hdr.hdmi_metadata_type1.eotf, 0);
	kms_set_hdr(rig.kms, true);
	RIG_UNTIL(port->colorspace == FAKE_BT2020_RGB);
	rig_stop();
	assert_int_equal(port->colorspace + port->hdr.hdmi_metadata_type1.eotf, 0);
}

static void hdr_says_why_it_stays_sdr(void **)
{
	static const struct {
		bool driver;
		uint8_t colorimetry, transfers;
		const char *reason;
	} cases[] = {
		{false, 0x80, 0x05, "stays SDR: the driver has no HDR_OUTPUT_METADATA"},
		{true, 0x80, 0x01, "stays SDR: the monitor's EDID does not offer PQ"},
		{true, 0x40, 0x05, "stays SDR: the monitor's EDID does not offer BT.2020"},
	};
	struct fake_port *port = rig_plug(0, 0);
	rig.options.hdr = true;
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		fake.cards[0].hdr = cases[i].driver;
		port->edid = make_edid(cases[i].colorimetry, cases[i].transfers);
		rig_start();
		rig_show(0, 2);
		assert_int_equal(test_log_count(cases[i].reason), 1);
		assert_int_equal(port->scanout.pixel_format, DRM_FORMAT_XRGB8888);
		assert_int_equal(port->colorspace + port->hdr.hdmi_metadata_type1.eotf, 0);
		rig_stop();
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RIG_TEST(mode_is_configured_then_current_then_preferred),
		cmocka_unit_test(modes_are_read_as_people_type_them),
		RIG_TEST(monitor_returns_with_other_modes),
		RIG_TEST(mode_change_keeps_the_old_frame_until_the_new),
		RIG_TEST(idle_hotplug_event_changes_nothing),
		RIG_TEST(bad_link_is_trained_again),
		RIG_TEST(panel_orientation_is_followed_unless_overridden),
		RIG_TEST(output_picks_connectors_by_name),
		RIG_TEST(smaller_mode_is_tried_when_allocation_fails),
		RIG_TEST(refusal_by_a_mod_tries_no_other_mode),
		cmocka_unit_test(damaged_edid_offers_nothing),
		RIG_TEST(hdr_is_committed_and_taken_back),
		RIG_TEST(hdr_says_why_it_stays_sdr),
	};
	return test_main(tests);
}
