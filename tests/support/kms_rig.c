#include "tests/support/kms_rig.h"

#include <drm_fourcc.h>
#include <errno.h>
#include <sys/eventfd.h>

struct rig rig;

static int on_card_added(void *, void *gbm_device)
{
	assert_non_null(gbm_device);
	assert_int_equal(rig.cards_added++, rig.cards_removed);
	return 0;
}

static void on_card_removed(void *)
{
	for (size_t i = 0; i < KMS_MAX_OUTPUTS; i++) {
		assert_null(rig.screens[i].output);
	}
	rig.cards_removed++;
}

static void drop_surface(struct rig_screen *screen)
{
	if (screen->surface) {
		kms_surface_destroy(screen->output, screen->surface);
		screen->surface = nullptr;
	}
}

static int on_output_configure(void *, struct kms_output *output)
{
	/* The plane lacks the first. */
	static const uint64_t modifiers[] = {I915_FORMAT_MOD_Y_TILED, DRM_FORMAT_MOD_INVALID,
					     I915_FORMAT_MOD_X_TILED, DRM_FORMAT_MOD_LINEAR};
	struct rig_screen *screen = &rig.screens[output->index];
	screen->output = output;
	screen->configures++;
	if (rig.mod_refuses) {
		rig.mod_refuses = false;
		return -ECANCELED;
	}
	uint32_t fourcc = output->hdr ? DRM_FORMAT_XRGB2101010 : DRM_FORMAT_XRGB8888;
	void *surface = kms_surface_create(output, fourcc, modifiers, ARRAY_LEN(modifiers), 0);
	if (!surface) {
		return -ENOMEM;
	}
	drop_surface(screen);
	screen->surface = surface;
	return 0;
}

static void on_output_removed(void *, struct kms_output *output)
{
	drop_surface(&rig.screens[output->index]);
	rig.screens[output->index].output = nullptr;
}

static void on_shown(void *, struct kms_output *output, int64_t time_ns)
{
	assert_in_range(time_ns, 1, clock_now_ns());
	rig.screens[output->index].shown++;
}

static void on_failed(void *, int error)
{
	assert_int_equal(rig.failure, 0);
	rig.failure = error;
}

int rig_set_up(void **)
{
	fake_kms_reset();
	rig = (struct rig){.loop = loop_create(true), .options.quarter_turns = -1};
	test_log_clear();
	return rig.loop ? 0 : -1;
}

int rig_tear_down(void **)
{
	rig_stop();
	loop_destroy(rig.loop);
	return 0;
}

struct fake_port *rig_plug(size_t card, size_t port)
{
	struct fake_port *plugged = &fake.cards[card].ports[port];
	fake.cards[card].present = true;
	plugged->connected = true;
	plugged->modes[0] = fake_kms_mode(1920, 1080, 60, true);
	plugged->modes[1] = fake_kms_mode(1280, 720, 60, false);
	plugged->mode_count = 2;
	return plugged;
}

void rig_start(void)
{
	const struct kms_listener listener = {
		.card_added = on_card_added,
		.card_removed = on_card_removed,
		.output_configure = on_output_configure,
		.output_removed = on_output_removed,
		.shown = on_shown,
		.failed = on_failed,
	};
	assert_int_equal(kms_create(&rig.kms, rig.loop, &fake_kms_ops, &rig.options, &listener), 0);
}

void rig_stop(void)
{
	kms_destroy(rig.kms);
	rig.kms = nullptr;
	assert_int_equal(rig.cards_added, rig.cards_removed);
	assert_int_equal(fake.framebuffers + fake.blobs, 0);
	assert_false(fake.seat_taken);
	for (size_t i = 0; i < FAKE_CARDS; i++) {
		assert_false(fake.cards[i].open);
	}
}

static void turn(int64_t until_ns)
{
	struct kms_output *output = kms_acquire(rig.kms);
	if (output) {
		kms_present(output, rig.screens[output->index].surface,
			    rig.fences ? eventfd(1, EFD_CLOEXEC) : -1);
	}
	assert_int_equal(loop_dispatch(rig.loop, output ? 0 : until_ns), 0);
	rig.wakeups++;
}

void rig_step(int64_t deadline_ns)
{
	turn(deadline_ns);
	assert_true(clock_now_ns() < deadline_ns);
}

void rig_idle(int64_t duration_ms)
{
	for (int64_t end_ns = clock_now_ns() + duration_ms * NS_PER_MS; clock_now_ns() < end_ns;) {
		turn(end_ns);
	}
}

void rig_show(size_t screen, uint32_t count)
{
	uint32_t goal = rig.screens[screen].shown + count;
	RIG_UNTIL(rig.screens[screen].shown >= goal);
}
