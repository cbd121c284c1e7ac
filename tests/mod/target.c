#include "tests/support/booth.h"

#include "base/clock.h"

#define HOOK VOX_HOOK_TARGET
#define DRAW VOX_HOOK_DRAW
#define RED VOX_RGBA(255, 0, 0, 0)

static void set_depth(struct probes *probes, uint32_t depth)
{
	probe_send(probes, HOOK, VOX_OP_SET_TARGET, &depth, sizeof(depth));
}

/* The mod "a" asks for stencil, and logs the width of each candidate. */
static void ask_for_stencil(struct probes *probes)
{
	probe_begin(probes, "a", nullptr)->target_needs = VOX_NEED_STENCIL;
	set_depth(probes, VOX_DEPTH_STENCIL);
	probe_report(probes, HOOK, INPUT_WORD(vox_target, width));
}

/* A red rectangle on the screen, from its left edge. */
static void fill(struct probes *probes, struct vox_style style, float width)
{
	struct vox_box box = {.high = {width, 9999}, .color = VOX_RGBA(255, 0, 0, 255)};
	style.stage = VOX_OVERLAY;
	style.screen = 1;
	probe_send(probes, DRAW, VOX_OP_SET_STYLE, &style, sizeof(style));
	probe_send(probes, DRAW, VOX_OP_DRAW_BOXES, &box, sizeof(box));
}

/* Leaves the left 40 pixels as they are, and turns the rest red, if stencil starts as 0. */
static struct booth *load_stencil_mask(struct probes *probes)
{
	ask_for_stencil(probes);
	fill(probes, (struct vox_style){.no_color = 1, .stencil_pass = VOX_STENCIL_INCREMENT}, 40);
	fill(probes,
	     (struct vox_style){.stencil_test = VOX_EQUAL, .stencil_pass = VOX_STENCIL_INVERT},
	     9999);
	return booth_load(probes);
}

static void assert_masked(struct booth *booth)
{
	assert_int_equal(booth_target(booth)->stencil_bits, 8);
	struct image image = booth_picture(booth);
	assert_int_not_equal(booth_color(&image, 0.01, 0.5), RED);
	assert_int_equal(booth_color(&image, 0.5, 0.5), RED);
	assert_int_equal(booth_color(&image, 0.99, 0.99), RED);
	image_finish(&image);
}

static void row_T2_stencil_is_cleared_and_changes_the_picture(void **state)
{
	struct booth *booth = load_stencil_mask(*state);
	assert_masked(booth);
	assert_masked(booth);
}

static void row_T2_depth_reads_the_same_with_stencil(void **state)
{
	struct probes *probes = *state;
	probe_begin(probes, "reader", nullptr);
	fill(probes, (struct vox_style){.reads_depth = 1, .gap = {4, 12}, .gap_alpha = {0, 1}},
	     9999);
	struct booth *booth = booth_load(probes);
	assert_int_equal(booth_target(booth)->stencil_bits, 0);
	struct image plain = booth_picture(booth);
	assert_int_equal(booth_color(&plain, 0.5, 0.05), RED);
	assert_true(booth_color(&plain, 0.5, 0.95) >> 16 > 50);

	ask_for_stencil(probes);
	assert_int_equal(booth_target(booth_load(probes))->stencil_bits, 8);
	assert_true(booth_same_pictures(booth_picture(booth), plain));
}

static void row_T3_resize_is_one_decision(void **state)
{
	struct booth *booth = load_stencil_mask(*state);
	assert_int_equal(offscreen_resize(booth->parts->presenter, (struct extent){1920, 1080}), 0);
	assert_masked(booth);
	assert_int_equal(probe_saw("a", 1920), 1);
	const struct frame_packet *packet = booth_hold_frame(booth);
	assert_true(packet->view.rect.width == 1920 && packet->view.rect.height == 1080);
	packet_release(packet);
}

static void row_T4_zero_size_calls_nobody(void **state)
{
	struct booth *booth = load_stencil_mask(*state);
	uint64_t calls = mod_host_call_count(booth->parts->mods);
	assert_int_equal(offscreen_resize(booth->parts->presenter, (struct extent){0, 0}), 0);
	assert_null(booth_target(booth));
	assert_int_equal(mod_host_call_count(booth->parts->mods), calls);
	assert_int_equal(offscreen_resize(booth->parts->presenter, (struct extent){99, 99}), 0);
	assert_int_equal(mod_host_call_count(booth->parts->mods), calls + 1);
	assert_masked(booth);
}

static void row_T6_other_capabilities_are_refused(void **state)
{
	static const char *const names[] = {
		"extra colour", "MSAA",         "no depth",      "custom size",  "custom usage",
		"raw GPU",      "clear colour", "colour policy", "alpha policy", "an unknown need"};
	struct probes *probes = *state;
	for (uint32_t i = 0; i < ARRAY_LEN(names); i++) {
		probe_begin(probes, test_format("m%u", i), nullptr)->target_needs =
			VOX_NEED_STENCIL | 2U << i;
		probe_report(probes, HOOK, INPUT_WORD(vox_target, width));
	}
	struct booth *booth = booth_load(probes);
	for (uint32_t i = 0; i < ARRAY_LEN(names); i++) {
		const char *refusal =
			test_format("mod m%u: UnsupportedMainTargetCapability: %s", i, names[i]);
		assert_int_equal(test_log_count(refusal), 1);
	}
	assert_int_equal(test_log_count("saw"), 0);
	assert_null(mod_host_target_hook(booth->parts->mods));
}

static void row_T7_device_without_stencil(void **state)
{
	struct probes *probes = *state;
	probes_add_path(probes, probes_built(probes, "examples/spotlight"));
	struct booth *booth = booth_load(probes);
	struct gpu_caps without = *gpu_caps(booth->parts->gpu);
	without.stencil = false;
	for (int i = 0; i < 2; i++) {
		mod_host_set_caps(booth->parts->mods, &without);
		assert_int_equal(client_reconfigure(booth->client), 0);
	}
	assert_int_equal(booth_target(booth)->stencil_bits, 0);
	assert_int_equal(client_frame(booth->client), 0);
	assert_int_equal(test_log_count("mod spotlight: UnsupportedMainTargetCapability: stencil"),
			 1);
	assert_int_equal(test_log_count("mod spotlight"), 1);

	/* At registration too. */
	assert_int_equal(client_reload_mods(booth->client), 0);
	assert_int_equal(test_log_count("UnsupportedMainTargetCapability: stencil"), 2);
	assert_int_equal(booth_target(booth)->stencil_bits, 0);

	mod_host_set_caps(booth->parts->mods, gpu_caps(booth->parts->gpu));
	assert_int_equal(client_reconfigure(booth->client), 0);
	assert_int_equal(booth_target(booth)->stencil_bits, 8);
}

static void row_T8_bad_listener_refuses_the_candidate(void **state)
{
	static const struct {
		uint32_t op, words[2], size;
	} cases[] = {
		{VOX_OP_SET_TARGET, {2}, 4},
		{VOX_OP_SET_TARGET, {0, 0}, 8},
		{VOX_OP_SET_TARGET, {VOX_DEPTH_STENCIL}, 4}, /* without declaring the need */
		{PROBE_PANIC, {}, 0},
		{PROBE_TRAP, {}, 0},
	};
	struct probes *probes = *state;
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		probes_clear(probes);
		ask_for_stencil(probes);
		probe_add(probes,
			  (struct probe_step){HOOK, VOX_OP_REFRESH, .argument = VOX_REFRESH_TINTS},
			  nullptr, 4);
		probe_begin(probes, "bad", nullptr);
		struct probe_step bad = {HOOK, cases[i].op,
					 .only_if = INPUT_WORD(vox_target, width), .equals = 99};
		probe_add(probes, bad, cases[i].words, cases[i].size);
		struct booth *booth = booth_load(probes);
		uint32_t generation = booth_target(booth)->generation;
		uint64_t epochs = terrain_epochs(booth->parts->terrain);

		assert_true(offscreen_resize(booth->parts->presenter, (struct extent){99, 99}) < 0);
		assert_int_equal(booth_target(booth)->generation, generation);
		assert_int_equal(terrain_epochs(booth->parts->terrain), epochs);
		assert_int_equal(test_log_count("mod bad: configure_main_render_target"), 1);
		assert_int_equal(client_frame(booth->client), 0);

		assert_int_equal(offscreen_resize(booth->parts->presenter, (struct extent){99, 99}),
				 0);
		assert_true(terrain_epochs(booth->parts->terrain) > epochs);
	}
}

static void row_T9_each_colour_is_a_decision(void **state)
{
	static const enum target_color colors[] = {TARGET_HDR, TARGET_FLOAT, TARGET_SDR};
	struct booth *booth = load_stencil_mask(*state);
	for (size_t i = 0; i < ARRAY_LEN(colors); i++) {
		uint32_t generation = booth_target(booth)->generation;
		booth->settings.color = colors[i];
		assert_int_equal(client_reconfigure(booth->client), 0);
		assert_int_not_equal(booth_target(booth)->generation, generation);
		assert_int_equal(probe_saw("a", BOOTH_WIDTH), 2 + i);
		struct image image = booth_picture(booth);
		assert_int_not_equal(booth_color(&image, 0.01, 0.5), booth_color(&image, 0.5, 0.5));
		assert_int_equal(booth_color(&image, 0.9, 0.1), booth_color(&image, 0.5, 0.9));
		image_finish(&image);
	}
}

static void row_T10_resource_reload_and_device_recovery(void **state)
{
	struct booth *booth = load_stencil_mask(*state);
	struct image before = booth_picture(booth);
	assert_int_equal(reopen_packs(booth->client), 0);
	assert_masked(booth);
	assert_int_equal(probe_saw("a", BOOTH_WIDTH), 2);

	uint32_t device = gpu_caps(booth->parts->gpu)->generation;
	booth->parts->presenter->ops->recover(booth->parts->presenter);
	while (!booth->parts->renderer) {
		assert_int_equal(client_work(booth->client, NEVER_NS, NS_PER_MS), 0);
	}
	assert_int_not_equal(gpu_caps(booth->parts->gpu)->generation, device);
	assert_int_equal(probe_saw("a", BOOTH_WIDTH), 3);
	assert_true(booth_same_pictures(booth_picture(booth), before));
}

/* Each kind is held to the same outcome. */
static void row_T12_last_valid_write_wins_in_dependency_order(void **state)
{
	struct probes *probes = *state;
	for (uint32_t last = VOX_DEPTH; last <= VOX_DEPTH_STENCIL; last++) {
		probes_clear(probes);
		probe_begin(probes, "last", "first")->target_needs = VOX_NEED_STENCIL;
		probe_report(probes, HOOK, INPUT_WORD(vox_target, depth));
		set_depth(probes, last);
		probe_begin(probes, "first", nullptr)->target_needs = VOX_NEED_STENCIL;
		probe_report(probes, HOOK, INPUT_WORD(vox_target, depth));
		set_depth(probes, !last);
		const struct target_descriptor *target = booth_target(booth_load(probes));
		assert_true(probe_saw("first", VOX_DEPTH) == 1 && probe_saw("last", !last) == 1);
		assert_int_equal(target->stencil_bits, last ? 8 : 0);
		assert_true(target->color_attachments == 1 && target->depth_bits == 24 &&
			    target->samples == 1 && target->mips == 1 && target->layers == 1);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_BOTH(row_T2_stencil_is_cleared_and_changes_the_picture),
		ON_BOTH(row_T2_depth_reads_the_same_with_stencil),
		ON_BOTH(row_T3_resize_is_one_decision),
		ON_BOTH(row_T4_zero_size_calls_nobody),
		ON_BOTH(row_T6_other_capabilities_are_refused),
		ON_BOTH(row_T7_device_without_stencil),
		ON_BOTH(row_T8_bad_listener_refuses_the_candidate),
		ON_BOTH(row_T9_each_colour_is_a_decision),
		ON_BOTH(row_T10_resource_reload_and_device_recovery),
		ON_BOTH(row_T12_last_valid_write_wins_in_dependency_order),
	};
	int status = test_main(tests);
	booth_close();
	return status;
}
