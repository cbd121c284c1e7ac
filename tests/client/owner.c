#include "tests/support/stage.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/memory.h"
#include "client/client.h"
#include "client/offscreen.h"
#include "tests/support/packs.h"
#include "tests/support/reopen.h"

#include <errno.h>
#include <string.h>

/* A client whose sink is a deferred consumer: it holds each packet until the test lets go. */
struct rig {
	struct settings settings;
	struct client *client;
	struct client_parts *parts;
	struct scene *scene;
	struct frame_sink sink;
	const struct frame_packet *held[8];
	size_t held_count;
};

static int hold(struct frame_sink *sink, struct target *, const struct frame_packet *packet)
{
	struct rig *rig = CONTAINER_OF(sink, struct rig, sink);
	rig->held[rig->held_count++] = packet ? packet_lease(packet) : nullptr;
	return 0;
}

static void open_rig(struct rig *rig, struct settings settings, bool holds)
{
	*rig = (struct rig){settings, .sink = {hold}};
	assert_int_equal(client_create_offscreen(&rig->client, &rig->settings), 0);
	rig->parts = client_parts(rig->client);
	rig->scene = client_scene(rig->client);
	offscreen_set_sink(rig->parts->presenter, holds ? &rig->sink : nullptr);
	assert_int_equal(client_settle(rig->client), 0);
}

static void close_rig(struct rig *rig)
{
	while (rig->held_count) {
		packet_release(rig->held[--rig->held_count]);
	}
	client_destroy(rig->client);
}

static struct image picture(struct rig *rig)
{
	struct image image;
	assert_int_equal(client_settle(rig->client), 0);
	assert_int_equal(client_picture(rig->client, &image), 0);
	return image;
}

static bool shows(struct rig *rig, const struct image *expected)
{
	struct image image = picture(rig);
	bool same = stage_same_pictures(&image, expected);
	image_finish(&image);
	return same;
}

static void row_L9_resize_retires_old_packets(void **state)
{
	struct rig rig;
	struct settings settings = stage_settings(*state);
	settings.size = (struct extent){800, 600};
	open_rig(&rig, settings, true);
	assert_int_equal(client_frame(rig.client), 0);
	assert_int_equal(offscreen_resize(rig.parts->presenter, (struct extent){1024, 768}), 0);
	assert_int_equal(client_frame(rig.client), 0);
	assert_int_equal(rig.held[0]->view.rect.width, 800);
	assert_int_equal(rig.held[1]->view.rect.width, 1024);
	assert_int_equal(rig.held[1]->view.rect.height, 768);

	struct renderer *renderer = rig.parts->renderer;
	assert_int_equal(renderer_begin(renderer, offscreen_target(rig.parts->presenter)), 0);
	assert_int_equal(renderer_draw(renderer, rig.held[0]), -ESTALE);
	assert_int_equal(renderer_draw(renderer, rig.held[1]), 0);
	renderer_end(renderer);
	close_rig(&rig);
}

static void row_L10_zero_size_extracts_nothing(void **state)
{
	struct rig rig;
	open_rig(&rig, stage_settings(*state), true);
	assert_int_equal(offscreen_resize(rig.parts->presenter, (struct extent){0, 0}), 0);
	uint64_t allocations = alloc_count();
	assert_int_equal(client_frame(rig.client), -EAGAIN);
	assert_int_equal(alloc_count(), allocations);
	assert_int_equal(rig.held_count, 0);
	assert_int_equal(client_status(rig.client)->sequence, 0);
	assert_int_equal(offscreen_resize(rig.parts->presenter, (struct extent){32, 32}), 0);
	assert_int_equal(client_frame(rig.client), 0);
	close_rig(&rig);
}

static void row_L10_no_world_makes_no_packet(void **)
{
	struct rig rig = {stage_settings(test_format("%s/absent", test_folder())), .sink = {hold}};
	assert_int_equal(client_create(&rig.client, &rig.settings, CLIENT_LIVE), 0);
	rig.parts = client_parts(rig.client);
	struct presenter *presenter =
		offscreen_create(rig.parts->loop, (struct extent){320, 180}, TARGET_SDR, 0);
	assert_int_equal(client_start(rig.client, presenter), 0);
	while (!rig.parts->renderer) {
		assert_int_equal(client_work(rig.client, NEVER_NS, NS_PER_MS), 0);
	}
	offscreen_set_sink(presenter, &rig.sink);
	struct image loading;
	struct image message;
	assert_int_equal(client_picture(rig.client, &loading), 0);
	client_scene(rig.client)->message = "No such world";
	assert_int_equal(client_picture(rig.client, &message), 0);
	assert_false(stage_same_pictures(&loading, &message));
	assert_int_equal(rig.held_count, 2);
	assert_true(!rig.held[0] && !rig.held[1]);
	assert_int_equal(packet_ring_live(&rig.parts->packets), 0);
	image_finish(&loading);
	image_finish(&message);
	close_rig(&rig);
}

static void row_L11_a_fourth_packet_waits(void **state)
{
	struct rig rig;
	open_rig(&rig, stage_settings(*state), true);
	for (int i = 0; i < 3; i++) {
		assert_int_equal(client_frame(rig.client), 0);
	}
	assert_int_equal(client_frame(rig.client), -EAGAIN);
	assert_int_equal(packet_ring_live(&rig.parts->packets), 3);
	assert_int_equal(client_status(rig.client)->sequence, 3);
	packet_release(rig.held[--rig.held_count]);
	assert_int_equal(client_frame(rig.client), 0);
	assert_int_equal(rig.held[2]->identity.sequence, 4);
	close_rig(&rig);
}

static void row_L12_a_held_packet_is_not_reused(void **state)
{
	struct rig rig;
	open_rig(&rig, stage_settings(*state), true);
	rig.scene->cameras[0].x = 7;
	assert_int_equal(client_frame(rig.client), 0);
	const struct frame_packet *held = rig.held[0];
	uint32_t generation = held->identity.resource_generation;
	rig.scene->cameras[0].x = 9;
	assert_int_equal(reopen_packs(rig.client), 0);
	for (int i = 0; i < 10; i++) {
		assert_int_equal(client_frame(rig.client), 0);
		assert_ptr_not_equal(rig.held[1], held);
		assert_int_not_equal(rig.held[1]->identity.resource_generation, generation);
		packet_release(rig.held[--rig.held_count]);
	}
	assert_true(held->view.camera.x == 7);
	assert_int_equal(pack_generation(held->pack), generation);
	packet_release(rig.held[--rig.held_count]);
	assert_int_equal(client_frame(rig.client), 0);
	assert_ptr_equal(rig.held[0], held);
	close_rig(&rig);
}

static void a_steady_frame_allocates_nothing(void **)
{
	struct rig rig;
	struct settings demo = stage_settings(nullptr);
	demo.cameras.count = 0;
	demo.split = 2;
	demo.far_distance = 8;
	open_rig(&rig, demo, false);
	uint64_t allocations = 0;
	for (int frame = 0; frame < 40; frame++) {
		allocations = frame == 20 ? alloc_count() : allocations;
		rig.scene->cameras[0].yaw += 18;
		rig.scene->day_ticks += 1200;
		rig.scene->animation_ticks += 7;
		rig.scene->caption = "A caption";
		assert_int_equal(client_work(rig.client, 0, NS_PER_MS), 0);
		assert_int_equal(client_frame(rig.client), 0);
	}
	assert_int_equal(alloc_count(), allocations);
	close_rig(&rig);
}

static void each_split_view_is_what_its_camera_alone_shows(void **state)
{
	struct rig rig;
	struct settings settings = stage_settings(*state);
	for (uint32_t i = 1; i < 4; i++) {
		settings.cameras.items[i] = (struct camera){i * 5, 9 + i, 8, i * 100, 40, 0};
	}
	settings.cameras.count = 4;
	open_rig(&rig, settings, false);
	struct image split = picture(&rig);
	assert_int_equal(offscreen_resize(rig.parts->presenter, (struct extent){48, 32}), 0);
	rig.scene->view_count = 1;
	for (uint32_t i = 0; i < 4; i++) {
		rig.scene->cameras[0] = rig.scene->cameras[i];
		struct image alone = picture(&rig);
		uint32_t different = 0;
		for (uint32_t at = 0; at < 48 * 32; at++) {
			const uint8_t *a = image_pixel(&alone, at % 48, at / 48);
			const uint8_t *b =
				image_pixel(&split, i % 2 * 48 + at % 48, i / 2 * 32 + at / 48);
			different += MAX(a[1], b[1]) - MIN(a[1], b[1]) > 2;
		}
		assert_in_range(different, 0, 8);
		image_finish(&alone);
	}
	image_finish(&split);
	close_rig(&rig);
}

static void it_recovers_from_a_lost_gpu_and_changes_dimension(void **state)
{
	struct rig rig;
	open_rig(&rig, stage_settings(*state), false);
	struct image before = picture(&rig);
	uint32_t generation = gpu_caps(rig.parts->gpu)->generation;
	rig.parts->presenter->ops->recover(rig.parts->presenter);
	assert_int_equal(client_frame(rig.client), -EAGAIN);
	assert_true(shows(&rig, &before));
	assert_int_not_equal(gpu_caps(rig.parts->gpu)->generation, generation);

	assert_int_equal(reopen_dimension(rig.client, "moon"), -ENXIO);
	assert_true(shows(&rig, &before));
	assert_int_equal(reopen_dimension(rig.client, "nether"), 0);
	assert_false(shows(&rig, &before));
	assert_int_equal(reopen_dimension(rig.client, "overworld"), 0);
	assert_true(shows(&rig, &before));
	image_finish(&before);
	close_rig(&rig);
}

static void a_reload_shows_the_new_pack_or_keeps_the_old(void **state)
{
	struct rig rig;
	const char *pack = test_folder();
	test_pack_plain(pack, "minecraft:block/stone", 0xff0000ff);
	const char *paths[] = {"builtin", pack};
	struct settings settings = stage_settings(*state);
	settings.packs = (struct text_list){paths, 2};
	open_rig(&rig, settings, false);
	struct image red = picture(&rig);
	test_pack_plain(pack, "minecraft:block/stone", 0x0000ffff);
	assert_int_equal(reopen_packs(rig.client), 0);
	struct image blue = picture(&rig);
	assert_true(image_pixel(&red, 60, 32)[0] > 128 && image_pixel(&red, 60, 32)[2] < 100);
	assert_true(image_pixel(&blue, 60, 32)[2] > 128 && image_pixel(&blue, 60, 32)[0] < 100);
	paths[1] = test_format("%s/absent.zip", pack);
	assert_true(reopen_packs(rig.client) < 0);
	assert_true(shows(&rig, &blue));
	image_finish(&red);
	image_finish(&blue);
	close_rig(&rig);
}

static void a_slideshow_of_1000_rounds_levels_off(void **state)
{
	struct rig rig;
	struct settings settings = stage_settings(*state);
	settings.size = (struct extent){16, 16};
	settings.distance = 1;
	settings.tour = test_write_text(test_format("%s/tour", test_folder()),
					"waypoint = 8,20,8,0,90\nwaypoint = 8,20,4000,0,90\n");
	open_rig(&rig, settings, false);
	double round_s = tour_seconds(rig.parts->director.tour);
	uint64_t heap_bytes = 0;
	uint64_t mesh_bytes = 0;
	size_t descriptors = 0;
	for (int slide = 0; slide <= 2000; slide++) {
		client_direct(rig.client, (struct moment){.tour_s = slide * round_s / 2});
		assert_int_equal(client_settle(rig.client), 0);
		assert_int_equal(world_progress(rig.parts->world).loaded, slide % 2 ? 0 : 9);
		assert_int_equal(slide % 10 ? 0 : client_frame(rig.client), 0);
		if (slide == 200) {
			heap_bytes = memory_heap_bytes();
			mesh_bytes = renderer_mesh_bytes(rig.parts->renderer);
			descriptors = stage_count_files("/proc/self/fd/*");
		}
	}
	assert_in_range(memory_heap_bytes(), 0, heap_bytes + 512 * KIB);
	assert_int_equal(renderer_mesh_bytes(rig.parts->renderer), mesh_bytes);
	assert_in_range(stage_count_files("/proc/self/fd/*"), 0, descriptors);
	close_rig(&rig);
}

static int make_save(void **state)
{
	*state = (void *)stage_save("minecraft:stone");
	return 0;
}
#define ON_STAGE(test) cmocka_unit_test_setup(test, make_save)

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_STAGE(row_L9_resize_retires_old_packets),
		ON_STAGE(row_L10_zero_size_extracts_nothing),
		cmocka_unit_test(row_L10_no_world_makes_no_packet),
		ON_STAGE(row_L11_a_fourth_packet_waits),
		ON_STAGE(row_L12_a_held_packet_is_not_reused),
		cmocka_unit_test(a_steady_frame_allocates_nothing),
		ON_STAGE(each_split_view_is_what_its_camera_alone_shows),
		ON_STAGE(it_recovers_from_a_lost_gpu_and_changes_dimension),
		ON_STAGE(a_reload_shows_the_new_pack_or_keeps_the_old),
		ON_STAGE(a_slideshow_of_1000_rounds_levels_off),
	};
	return test_main(tests);
}
