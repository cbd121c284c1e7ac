/* Level state, through the whole client. */
#include "tests/support/booth.h"

#include "base/alloc.h"
#include "base/clock.h"

#include <errno.h>
#include <string.h>

#define DRAW VOX_HOOK_DRAW

/* The mod "a" carries that word of the frame to drawing, where it logs it. */
static struct booth *load_carrier(struct probes *probes, struct probe_word value)
{
	probe_begin(probes, "a", nullptr);
	struct probe_word key = probe_key(probes, "value", nullptr, 0);
	probe_put(probes, key, value);
	probe_get(probes, DRAW, key);
	return booth_load(probes);
}

static void row_L3_each_view_draws_its_own(void **state)
{
	struct probes *probes = *state;
	probe_begin(probes, "a", nullptr);
	struct probe_word key = probe_key(probes, "value", nullptr, 0);
	for (uint32_t view = 0; view < 2; view++) {
		struct probe_step put = {VOX_HOOK_EXTRACT, VOX_OP_PUT, .argument_from = key,
					 .only_if = INPUT_WORD(vox_frame, view), .equals = view};
		probe_add(probes, put, &(uint32_t){VOX_RGBA(view ? 5 : 3, 0, 0, 255)}, 4);
	}
	probe_add(probes,
		  (struct probe_step){DRAW, VOX_OP_GET, .argument_from = key, .out_size = 4},
		  nullptr, 0);
	probe_send(probes, DRAW, VOX_OP_SET_STYLE,
		   &(struct vox_style){.stage = VOX_OVERLAY, .screen = 1},
		   sizeof(struct vox_style));
	struct probe_step fill = {DRAW, VOX_OP_DRAW_BOXES, .patch = REPLY_WORD(0),
				  .patch_offset = offsetof(struct vox_box, color)};
	probe_add(probes, fill, &(struct vox_box){.high = {999, 999}}, sizeof(struct vox_box));
	struct booth *booth = booth_load(probes);
	booth->scene->view_count = 2;
	booth->scene->cameras[1] = booth->scene->cameras[0];
	struct image image = booth_picture(booth);
	assert_int_equal(booth_color(&image, 0.1, 0.1), 3);
	assert_int_equal(booth_color(&image, 0.9, 0.9), 5);
	image_finish(&image);
}

static struct image picture_from_inside(struct probes *probes)
{
	struct booth *booth = booth_load(probes);
	booth->scene->cameras[0] = (struct camera){8.5, 2.5, 8.5, 0, -80, 70};
	return booth_picture(booth);
}

static void row_L5_overlay_cancelled_before_the_hook(void **state)
{
	struct probes *probes = *state;
	struct image covered = picture_from_inside(probes);
	probe_begin(probes, "reader", nullptr);
	probe_report(probes, VOX_HOOK_EXTRACT, INPUT_WORD(vox_frame, overlay_cancelled));
	probe_begin(probes, "canceller", nullptr);
	probe_send(probes, VOX_HOOK_OVERLAY, VOX_OP_CANCEL_OVERLAY, nullptr, 0);
	struct image open = picture_from_inside(probes);
	assert_int_equal(probe_saw("reader", 1), 1);
	/* The floor's top is seen from behind, so the sky shows. */
	assert_true(booth_color(&covered, 0.5, 0.5) >> 16 < 60);
	assert_true(booth_color(&open, 0.5, 0.5) >> 16 > 150);
	image_finish(&open);

	probe_send(probes, VOX_HOOK_OVERLAY, PROBE_PANIC, nullptr, 0);
	assert_true(booth_same_pictures(picture_from_inside(probes), covered));
}

static int submit(struct booth *booth, const struct frame_packet *packet)
{
	assert_int_equal(
		renderer_begin(booth->parts->renderer, offscreen_target(booth->parts->presenter)),
		0);
	int error = renderer_draw(booth->parts->renderer, packet);
	renderer_end(booth->parts->renderer);
	return error;
}

static void row_L8_packet_of_old_resources_is_refused(void **state)
{
	struct booth *booth = load_carrier(*state, INPUT_WORD(vox_frame, width));
	const struct frame_packet *old = booth_hold_frame(booth);
	assert_int_equal(submit(booth, old), 0);
	assert_int_equal(reopen_packs(booth->client), 0);
	assert_int_equal(submit(booth, old), -ESTALE);
	packet_release(old);
}

static void row_L9_resize(void **state)
{
	probe_begin(*state, "b", nullptr);
	probe_report(*state, DRAW, INPUT_WORD(vox_frame, height));
	struct booth *booth = load_carrier(*state, INPUT_WORD(vox_frame, width));
	assert_int_equal(offscreen_resize(booth->parts->presenter, (struct extent){800, 600}), 0);
	const struct frame_packet *old = booth_hold_frame(booth);
	assert_int_equal(offscreen_resize(booth->parts->presenter, (struct extent){1024, 768}), 0);
	assert_int_equal(submit(booth, old), -ESTALE);
	packet_release(old);
	assert_int_equal(client_frame(booth->client), 0);
	assert_true(probe_saw("a", 800) == 1 && probe_saw("a", 1024) == 1);
	assert_true(probe_saw("b", 600) == 1 && probe_saw("b", 768) == 1);
}

static void frustum_and_distances_are_captured(void **state)
{
	struct probes *probes = *state;
	probe_begin(probes, "a", nullptr);
	probe_report(probes, VOX_HOOK_EXTRACT, INPUT_WORD(vox_frame, tan_half_width));
	probe_report(probes, VOX_HOOK_EXTRACT, INPUT_WORD(vox_frame, tan_half_height));
	probe_report(probes, VOX_HOOK_EXTRACT, INPUT_WORD(vox_frame, distance));
	probe_report(probes, VOX_HOOK_EXTRACT, INPUT_WORD(vox_frame, far_distance));
	const struct frame_packet *packet = booth_hold_frame(booth_load(probes));
	struct view view = packet->view;
	packet_release(packet);
	int32_t width_bits, height_bits;
	memcpy(&width_bits, &view.tan_half_width, sizeof(width_bits));
	memcpy(&height_bits, &view.tan_half_height, sizeof(height_bits));
	assert_true(probe_saw("a", width_bits) == 1 && probe_saw("a", height_bits) == 1);
	assert_int_equal(probe_saw("a", (int32_t)view.distance), 1);
	assert_int_equal(probe_saw("a", (int32_t)view.far_distance), 1);
}

static size_t count_stores(const struct booth *booth)
{
	size_t count = 0;
	for (size_t i = 0; i < PACKET_LIMIT; i++) {
		count += booth->parts->packets.slots[i].state != nullptr;
	}
	return count;
}

static void row_L10_no_surface_and_no_world(void **state)
{
	struct probes *probes = *state;
	booth_close();
	struct booth *booth = load_carrier(probes, INPUT_WORD(vox_frame, width));
	uint64_t calls = mod_host_call_count(booth->parts->mods);
	assert_int_equal(offscreen_resize(booth->parts->presenter, (struct extent){0, 0}), 0);
	assert_int_equal(client_frame(booth->client), -EAGAIN);
	assert_int_equal(mod_host_call_count(booth->parts->mods), calls);
	assert_int_equal(count_stores(booth), 0);

	/* A live client outlives a world that cannot be opened, and shows the loading screen. */
	struct settings settings = booth->settings;
	struct client *live;
	booth_close();
	settings.blank = false;
	settings.world = test_folder();
	assert_int_equal(client_create(&live, &settings, CLIENT_LIVE), 0);
	struct client_parts *parts = client_parts(live);
	assert_int_equal(
		client_start(live, offscreen_create(parts->loop, settings.size, TARGET_SDR, 0)), 0);
	while (client_is_opening(live) || !parts->renderer) {
		assert_int_equal(client_work(live, clock_now_ns() + NS_PER_MS, NS_PER_MS), 0);
	}
	assert_int_equal(client_frame(live), 0);
	assert_true(client_status(live)->loading);
	assert_int_equal(test_log_count("saw"), 0);
	assert_int_equal(count_stores(&(struct booth){.parts = parts}), 0);
	client_destroy(live);
}

static void row_L11_fourth_packet_waits(void **state)
{
	struct booth *booth = load_carrier(*state, INPUT_WORD(vox_frame, width));
	const struct frame_packet *held[PACKET_LIMIT];
	for (size_t i = 0; i < PACKET_LIMIT; i++) {
		held[i] = booth_hold_frame(booth);
	}
	uint64_t calls = mod_host_call_count(booth->parts->mods);
	assert_int_equal(client_frame(booth->client), -EAGAIN);
	assert_int_equal(mod_host_call_count(booth->parts->mods), calls);
	assert_int_equal(count_stores(booth), 3);
	for (size_t i = 0; i < PACKET_LIMIT; i++) {
		packet_release(held[i]);
		assert_int_equal(client_frame(booth->client), 0);
	}
}

static void row_L12_held_packet_keeps_its_values(void **state)
{
	struct booth *booth = load_carrier(*state, INPUT_WORD(vox_frame, day_ticks));
	double time = booth->scene->day_ticks;
	booth->scene->day_ticks = 7;
	const struct frame_packet *held = booth_hold_frame(booth);
	booth->scene->day_ticks = time;
	for (int i = 0; i < 5; i++) {
		assert_int_equal(client_frame(booth->client), 0);
	}
	mod_host_draw(booth->parts->mods, held->state, &(struct draw_list){});
	assert_int_equal(probe_saw("a", 7), 2);
	assert_int_equal(probe_saw("a", (int32_t)time), 5);
	packet_release(held);
}

static void reload_waits_for_packets(void **state)
{
	struct probes *probes = *state;
	probe_begin(probes, "b", nullptr);
	probe_add(probes, (struct probe_step){VOX_HOOK_SETUP, .op = VOX_OP_LOG}, "set up", 6);
	struct booth *booth = load_carrier(probes, INPUT_WORD(vox_frame, view));
	const struct frame_packet *held = booth_hold_frame(booth);
	assert_int_equal(client_reload_mods(booth->client), 0);
	assert_int_equal(client_work(booth->client, 0, NS_PER_MS), 0);
	client_frame(booth->client);
	assert_true(test_log_count("set up") == 1 && probe_saw("a", 0) == 1);
	packet_release(held);
	assert_int_equal(client_settle(booth->client), 0);
	assert_int_equal(client_frame(booth->client), 0);
	assert_true(test_log_count("set up") == 2 && probe_saw("a", 0) == 2);
}

static void assert_steady_frames_allocate_nothing(struct booth *booth)
{
	uint64_t allocations = 0;
	for (int i = -3; i < 100; i++) {
		allocations = i == 0 ? alloc_count() : allocations;
		booth->scene->cameras[0].yaw += 0.1;
		assert_int_equal(client_work(booth->client, 0, NS_PER_MS), 0);
		assert_int_equal(client_frame(booth->client), 0);
	}
	assert_int_equal(alloc_count(), allocations);
}

static void row_L14_no_subscriptions(void **state)
{
	struct probes *probes = *state;
	booth_close();
	probes_add_path(probes, probes_built(probes, "examples/borders"));
	struct booth *booth = booth_load(probes);
	uint64_t calls = mod_host_call_count(booth->parts->mods);
	assert_steady_frames_allocate_nothing(booth);
	assert_int_equal(mod_host_call_count(booth->parts->mods), calls);
	assert_int_equal(count_stores(booth), 0);
}

static void examples_allocate_nothing_in_a_steady_frame(void **state)
{
	struct probes *probes = *state;
	probes_add_path(probes, probes_built(probes, "examples/markers"));
	probes_add_path(probes, probes_built(probes, "examples/spotlight"));
	struct booth *booth = booth_load(probes);
	uint64_t calls = mod_host_call_count(booth->parts->mods);
	assert_steady_frames_allocate_nothing(booth);
	assert_int_equal(mod_host_call_count(booth->parts->mods), calls + 103 * 4);
}

static void row_V5_hidden_terrain_keeps_its_block_entities(void **state)
{
	struct probes *probes = *state;
	struct vox_quad quad = probe_quad(1, 6, 1);
	probe_begin(probes, "a", nullptr);
	probe_send(probes, VOX_HOOK_GEOMETRY, VOX_OP_ADD_QUADS, &quad, sizeof(quad));
	probe_send(probes, VOX_HOOK_VISIBILITY, VOX_OP_SET_SECTION,
		   &(struct vox_section_visibility){.tag = VOX_HIDE_TERRAIN},
		   sizeof(struct vox_section_visibility));
	struct booth *booth = booth_load(probes);
	booth_write(booth, (struct block_pos){3, 4, 8}, "water");
	struct image bare = booth_picture(booth);
	booth_write(booth, (struct block_pos){8, 2, 8}, "chest");
	assert_false(booth_same_pictures(booth_picture(booth), bare));
	assert_int_equal(renderer_stats(booth->parts->renderer).faces, 0);
	assert_int_equal(client_status(booth->client)->things_drawn, 1);
}

static void row_E8_terrain_that_a_mod_hid_does_not_occlude(void **state)
{
	struct probes *probes = *state;
	for (uint32_t hidden = 0; hidden < 2; hidden++) {
		if (hidden) {
			probes_add_path(probes, probes_built(probes, "examples/xray"));
		}
		struct booth *booth = booth_load(probes);
		booth->scene->still = true;
		booth_write(booth, (struct block_pos){8, 1, 8}, "chest");
		struct image image = booth_picture(booth);
		image_finish(&image);
		assert_int_equal(client_status(booth->client)->things_drawn, hidden);
		assert_int_equal(client_status(booth->client)->things_culled, !hidden);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_BOTH(row_L10_no_surface_and_no_world),
		ON_BOTH(row_L14_no_subscriptions),
		ON_BOTH(row_L3_each_view_draws_its_own),
		ON_BOTH(row_L5_overlay_cancelled_before_the_hook),
		ON_BOTH(row_L8_packet_of_old_resources_is_refused),
		ON_BOTH(row_L9_resize),
		ON_BOTH(row_L11_fourth_packet_waits),
		ON_BOTH(row_L12_held_packet_keeps_its_values),
		ON_BOTH(row_V5_hidden_terrain_keeps_its_block_entities),
		ON_BOTH(row_E8_terrain_that_a_mod_hid_does_not_occlude),
		ON_BOTH(frustum_and_distances_are_captured),
		ON_BOTH(reload_waits_for_packets),
		ON_BOTH(examples_allocate_nothing_in_a_steady_frame),
	};
	int status = test_main(tests);
	booth_close();
	return status;
}
