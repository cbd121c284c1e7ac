/* Buffers, pacing and refused commits, on the fake machine. */
#include "base/alloc.h"
#include "tests/support/kms_rig.h"

#include <drm_fourcc.h>
#include <errno.h>

static struct fake_port *light_one(void)
{
	struct fake_port *port = rig_plug(0, 0);
	rig_start();
	rig_show(0, 3);
	return port;
}

static void leave_a_flip_pending(const struct fake_port *port)
{
	fake.faults.hold_flips = true;
	uint32_t flips = port->flips;
	RIG_UNTIL(port->flips > flips);
	fake.faults.hold_flips = false;
}

static void refuse_commits(int error, uint32_t count)
{
	fake.faults.commit_error = error;
	fake.faults.commit_errors = count;
}

static void layouts_are_tried_explicit_implicit_linear(void **)
{
	static const struct {
		struct fake_faults faults;
		bool stated;
		uint64_t modifier;
	} cases[] = {
		{{}, true, I915_FORMAT_MOD_X_TILED},
		{{.no_implicit_surfaces = true}, true, I915_FORMAT_MOD_X_TILED},
		{{.no_explicit_surfaces = true}, false, 0},
		{{.addfb_refuses_modifiers = true}, false, 0},
		{{.plane_refuses_tiling = true}, false, 0},
		{{.plane_refuses_tiling = true, .no_implicit_surfaces = true}, true, 0},
		{{.addfb_refuses_modifiers = true, .no_implicit_surfaces = true}, false, 0},
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		fake.faults = cases[i].faults;
		struct fake_port *port = light_one();
		assert_int_equal(port->scanout.width, 1920);
		assert_int_equal(port->scanout.flags, cases[i].stated ? DRM_MODE_FB_MODIFIERS : 0);
		assert_int_equal(port->scanout.modifier[0], cases[i].modifier);
		rig_stop();
	}
}

static void steady_flips_allocate_nothing(void **)
{
	struct fake_port *port = light_one();
	uint64_t before = alloc_count();
	rig_show(0, 100);
	assert_int_equal(alloc_count(), before);
	assert_int_equal(port->modesets, 1);
	assert_int_equal(fake.framebuffers, 2);
}

static void instant_flips_are_paced_by_the_clock(void **)
{
	fake.faults.no_vblank = true;
	light_one();
	int64_t start_ns = clock_now_ns();
	rig.wakeups = 0;
	rig_show(0, 20);
	assert_true(clock_now_ns() - start_ns >= 18 * rig.screens[0].output->refresh_ns);
	assert_in_range(rig.wakeups, 20, 20 * 4);
}

static void stalled_output_does_not_hold_up_another(void **)
{
	struct fake_port *first = light_one();
	leave_a_flip_pending(first);
	uint32_t flips = first->flips;
	struct fake_port *second = rig_plug(0, 1);
	fake_kms_hotplug();
	rig_show(1, 5);
	assert_true(second->active && first->active);
	if (!test_log_count("never completed")) {
		assert_int_equal(first->flips, flips);
	}
	fake_kms_finish_flips();
	rig_show(0, 5);
}

static void busy_flip_is_tried_again(void **)
{
	struct fake_port *port = light_one();
	refuse_commits(EBUSY, 1);
	rig_show(0, 3);
	assert_int_equal(fake.faults.commit_errors, 0);
	assert_int_equal(port->modesets, 1);
	assert_int_equal(test_log_count("refuses"), 0);
}

static void lost_flip_event_times_out(void **)
{
	struct fake_port *port = light_one();
	leave_a_flip_pending(port);
	fake_kms_lose_flips();
	rig_show(0, 3);
	assert_int_equal(test_log_count("a flip never completed"), 1);
	assert_int_equal(port->modesets, 2);
}

static void vt_switch_with_a_flip_pending(void **)
{
	struct fake_port *port = light_one();
	for (uint32_t i = 0; i < 10; i++) {
		leave_a_flip_pending(port);
		fake_kms_switch_vt(false);
		uint32_t commits = fake.commits;
		rig_idle(5);
		assert_int_equal(fake.commits, commits);
		fake_kms_switch_vt(true);
		rig_show(0, 2);
		assert_int_equal(port->modesets, i + 2);
	}
	assert_int_equal(port->mode.hdisplay, 1920);
	assert_false(port->cursor);
	assert_int_equal(rig.screens[0].configures, 1);
}

static void plane_left_on_another_crtc_is_taken_back(void **)
{
	fake.cards[0].ports[0].plane_astray = true;
	struct fake_port *port = rig_plug(0, 0);
	rig_start();
	RIG_UNTIL(port->flips || rig.failure);
	assert_int_equal(rig.failure, 0);

	fake_kms_switch_vt(false);
	port->plane_astray = true;
	fake_kms_switch_vt(true);
	RIG_UNTIL(port->modesets == 2 || test_log_count("refuses"));
	assert_int_equal(test_log_count("refuses"), 0);
	assert_int_equal(port->scanout.width, 1920);
}

static void wake_is_retried_with_a_back_off(void **)
{
	struct fake_port *port = light_one();
	kms_set_power(rig.kms, false);
	RIG_UNTIL(!port->active);
	uint32_t commits = fake.commits;
	rig_idle(50);
	assert_int_equal(fake.commits, commits);

	refuse_commits(EINVAL, 6);
	int64_t start_ns = clock_now_ns();
	kms_set_power(rig.kms, true);
	rig_show(0, 3);
	assert_true(port->active);
	assert_true(clock_now_ns() - start_ns > 200 * NS_PER_MS);
	assert_int_equal(test_log_count("refuses frames"), 1);
}

static void screen_stays_off_across_a_vt_switch(void **)
{
	struct fake_port *port = light_one();
	kms_set_power(rig.kms, false);
	RIG_UNTIL(!port->active);
	fake_kms_switch_vt(false);
	port->active = true;
	fake_kms_switch_vt(true);
	RIG_UNTIL(!port->active);
}

static void fences_go_to_the_kernel_unless_refused(void **)
{
	rig.fences = true;
	struct fake_port *port = light_one();
	assert_int_equal(port->fenced, port->flips + port->modesets);
	fake.faults.refuse_fences = true;
	rig_show(0, 5);
	assert_int_equal(fake.commits, port->flips + port->modesets + 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RIG_TEST(layouts_are_tried_explicit_implicit_linear),
		RIG_TEST(steady_flips_allocate_nothing),
		RIG_TEST(instant_flips_are_paced_by_the_clock),
		RIG_TEST(stalled_output_does_not_hold_up_another),
		RIG_TEST(busy_flip_is_tried_again),
		RIG_TEST(lost_flip_event_times_out),
		RIG_TEST(vt_switch_with_a_flip_pending),
		RIG_TEST(plane_left_on_another_crtc_is_taken_back),
		RIG_TEST(wake_is_retried_with_a_back_off),
		RIG_TEST(screen_stays_off_across_a_vt_switch),
		RIG_TEST(fences_go_to_the_kernel_unless_refused),
	};
	return test_main(tests);
}
