#include "tests/support/booth.h"

#include <string.h>

static struct booth shared;

static void put_floor(struct booth *booth)
{
	state_id cells[SECTION_CELLS] = {STATE_AIR};
	for (size_t i = 0; i < 4 * 256; i++) {
		cells[i] = (state_id)states_parse(booth->parts->source.states, "stone");
	}
	struct column *column = column_create((struct column_pos){0, 0}, 0, 1);
	assert_non_null(column);
	column->lit = true;
	column->sky_above = 15;
	column->sections[0] = section_create(cells, nullptr, (struct section_light){.uniform = 15},
					     (struct section_light){});
	assert_int_equal(world_put_column(booth->parts->world, column), 0);
}

static void create(struct booth *booth)
{
	static const char *builtin = "builtin";
	booth->settings = settings_default();
	booth->settings.blank = true;
	booth->settings.packs = (struct text_list){&builtin, 1};
	booth->settings.size = (struct extent){BOOTH_WIDTH, BOOTH_HEIGHT};
	booth->settings.cameras = (struct camera_list){{{8, 8, 1, 0, 20, 70}}, 1};
	booth->settings.distance = 2;
	booth->settings.far_distance = 0;
	booth->settings.time = 6000;
	assert_int_equal(client_create_offscreen(&booth->client, &booth->settings), 0);
	booth->parts = client_parts(booth->client);
	booth->scene = client_scene(booth->client);
}

struct booth *booth_load(struct probes *probes)
{
	struct booth *booth = &shared;
	probes_save(probes);
	if (!booth->client) {
		create(booth);
	}
	booth->scene->view_count = 1;
	booth->scene->cameras[0] = booth->settings.cameras.items[0];
	booth->settings.color = TARGET_SDR;
	booth->settings.mods.count = booth->settings.mod_settings.count = 0;
	assert_int_equal(client_reload_mods(booth->client), 0);
	assert_int_equal(offscreen_resize(booth->parts->presenter, booth->settings.size), 0);
	put_floor(booth);

	test_log_clear();
	booth->settings.mods = (struct text_list){probes->paths, probes->count};
	booth->settings.mod_settings = (struct text_list){probes->settings, probes->setting_count};
	assert_int_equal(client_reload_mods(booth->client), 0);
	assert_int_equal(client_settle(booth->client), 0);
	return booth;
}

void booth_close(void)
{
	client_destroy(shared.client);
	shared = (struct booth){};
}

void booth_write(struct booth *booth, struct block_pos pos, const char *state)
{
	int32_t id = states_parse(booth->parts->source.states, state);
	assert_true(id >= 0);
	assert_int_equal(world_set_block(booth->parts->world, pos, (state_id)id), 0);
}

struct image booth_picture(struct booth *booth)
{
	struct image image;
	assert_int_equal(client_settle(booth->client), 0);
	assert_int_equal(client_picture(booth->client, &image), 0);
	return image;
}

struct holder {
	struct frame_sink sink;
	const struct frame_packet *packet;
};

static int hold(struct frame_sink *sink, struct target *, const struct frame_packet *packet)
{
	CONTAINER_OF(sink, struct holder, sink)->packet = packet_lease(packet);
	return 0;
}

const struct frame_packet *booth_hold_frame(struct booth *booth)
{
	struct holder holder = {{hold}, nullptr};
	client_tap(booth->client, &holder.sink);
	assert_int_equal(client_frame(booth->client), 0);
	return holder.packet;
}

const struct target_descriptor *booth_target(const struct booth *booth)
{
	return target_descriptor(offscreen_target(booth->parts->presenter));
}

uint32_t booth_color(const struct image *image, double x, double y)
{
	const uint8_t *pixel =
		image_pixel(image, (uint32_t)(x * image->width), (uint32_t)(y * image->height));
	return VOX_RGBA(pixel[0], pixel[1], pixel[2], 0);
}

bool booth_same_pictures(struct image a, struct image b)
{
	bool same = a.width == b.width && a.height == b.height &&
		    memcmp(a.pixels, b.pixels, (size_t)a.width * a.height * 4) == 0;
	image_finish(&a);
	image_finish(&b);
	return same;
}
