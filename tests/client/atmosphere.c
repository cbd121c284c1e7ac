/* The sky, fog and light, from the clock and the eye's place to pixels. */
#include "tests/support/easel.h"
#include "tests/support/packs.h"

#include "base/alloc.h"
#include "client/atmosphere.h"

#include <string.h>

constexpr int NOON = 6000;
constexpr int DUSK = 12600;
constexpr int MIDNIGHT = 18000;

static uint32_t channel(uint32_t color, int index)
{
	return color >> index * 8 & 0xff;
}

static struct atmosphere_input overworld(struct pack *pack, double time)
{
	return (struct atmosphere_input){.pack = pack,
					 .has_sky = true,
					 .time = time,
					 .camera = {.y = 70, .fov = 70},
					 .distance_blocks = 256};
}

static void draw(struct easel *easel, struct atmosphere_input input, double yaw, double pitch)
{
	input.camera.yaw = yaw;
	input.camera.pitch = pitch;
	easel->camera = input.camera;
	atmosphere_fill(&easel->packet.atmosphere, &input);
	easel->packet.atmosphere.cloud_color[3] = 0;
	easel_draw(easel);
}

static void sun_and_moon_cross_the_sky(void **state)
{
	struct easel *easel = *state;
	draw(easel, overworld(easel->pack, NOON), 0, -90);
	assert_true(channel(easel_color(easel, 0.5, 0.5), 0) > 240);
	assert_in_range(channel(easel_color(easel, 0.05, 0.5), 0), 0x78, 0x84);
	draw(easel, overworld(easel->pack, MIDNIGHT), 0, -90);
	assert_true(channel(easel_color(easel, 0.5, 0.5), 0) > 128);
	assert_true(channel(easel_color(easel, 0.05, 0.5), 2) < 140);
	draw(easel, overworld(easel->pack, MIDNIGHT + 4 * 24000), 0, -90);
	assert_true(channel(easel_color(easel, 0.5, 0.5), 0) < 100);

	draw(easel, overworld(easel->pack, DUSK), 90, 0);
	uint32_t west = easel_color(easel, 0.15, 0.48);
	draw(easel, overworld(easel->pack, DUSK), -90, 0);
	uint32_t east = easel_color(easel, 0.15, 0.48);
	assert_true(channel(west, 0) > channel(west, 2) && channel(east, 0) < channel(east, 2));
}

static void clouds_are_blended_once_from_every_side(void **state)
{
	struct easel *easel = *state;
	struct atmosphere *atmosphere = &easel->packet.atmosphere;
	atmosphere->cloud_range = 768;
	memset(atmosphere->fog_color, 0, sizeof(atmosphere->fog_color));
	memcpy(atmosphere->cloud_color, (float[]){1, 1, 1, 0.5f}, sizeof(atmosphere->cloud_color));
	for (int side = -1; side <= 1; side++) {
		atmosphere->cloud_height = (float)easel->camera.y - 2 + 12 * (float)side;
		uint32_t brightest = 0;
		for (int turn = 0; turn < 4; turn++) {
			easel->camera.yaw = 20 + 90 * turn;
			easel->camera.x = 100 * turn;
			easel_draw(easel);
			for (size_t i = 0; i < (size_t)easel->picture.width * easel->picture.height;
			     i++) {
				brightest = MAX(brightest, easel->picture.pixels[i * 4]);
			}
		}
		assert_in_range(brightest, 85, 128);
	}
}

static void light_follows_time_and_dimension(void **)
{
	struct pack *pack = test_pack_open(nullptr);
	struct atmosphere look;
	struct atmosphere_input input = overworld(pack, NOON);
	atmosphere_fill(&look, &input);
	assert_memory_equal(look.lightmap[15][0], "\xff\xff\xff\xff", 4);
	assert_int_equal(look.lightmap[0][0][0], 24);
	assert_true(look.lightmap[0][8][0] > look.lightmap[0][8][2] + 30);
	input.time = MIDNIGHT;
	uint64_t before = alloc_count();
	atmosphere_fill(&look, &input);
	assert_int_equal(alloc_count(), before);
	assert_in_range(look.lightmap[15][0][2], 100, 150);
	assert_true(look.lightmap[15][0][0] < 90 && look.star_brightness == 0.5f);

	input.dimension_type = "minecraft:the_nether";
	atmosphere_fill(&look, &input);
	assert_true(look.skybox == SKYBOX_NONE && look.haze_end == 96 && look.cloud_color[3] == 0);
	assert_true(look.face_shade[FACE_DOWN] == 0.9f && look.lightmap[0][0][0] > 80);
	input.dimension_type = "mod:unknown";
	input.effects = "minecraft:the_end";
	atmosphere_fill(&look, &input);
	assert_int_equal(look.skybox, SKYBOX_END);
	test_pack_close(pack);
}

static void a_data_pack_describes_its_dimension(void **)
{
	const char *folder = test_folder();
	test_pack_json(folder, "data/test/dimension_type/old.json",
		       "{'fixed_time':18000,'ambient_light':1}");
	test_pack_json(
		folder, "data/test/dimension_type/new.json",
		"{'attributes':{'visual/sky_color':'#ff0000','minecraft:visual/cloud_height':"
		"{'modifier':'multiply','argument':0}}}");
	struct pack *pack = test_pack_open(folder, nullptr);
	struct atmosphere look;
	struct atmosphere_input input = overworld(pack, NOON);
	input.dimension_type = "test:old";
	atmosphere_fill(&look, &input);
	assert_true(look.star_brightness > 0 && look.lightmap[0][0][0] == 255 &&
		    look.cloud_color[3] > 0);
	input.dimension_type = "test:new";
	atmosphere_fill(&look, &input);
	assert_true(look.sky_color[0] == 1 && look.sky_color[2] == 0 && look.cloud_height == 0);
	test_pack_close(pack);
}

/* One section: stone at y = 0, lava at 1, water at 2 and 3; a red sky from x = 8. */
static void put_layers(struct world *world, struct states *states)
{
	static const char *const layers[] = {"stone", "lava", "water", "water"};
	state_id cells[SECTION_CELLS] = {};
	biome_id biomes[SECTION_BIOME_CELLS];
	for (size_t i = 0; i < ARRAY_LEN(layers) * SECTION_LAYER_CELLS; i++) {
		cells[i] = (state_id)states_parse(states, layers[i / SECTION_LAYER_CELLS]);
	}
	for (size_t i = 0; i < SECTION_BIOME_CELLS; i++) {
		biomes[i] = (biome_id)states_biome(states, i & 2 ? "test:red" : "plains");
	}
	struct column *column = column_create((struct column_pos){0, 0}, 0, 1);
	column->lit = true;
	column->sections[0] = section_create(cells, biomes, (struct section_light){.uniform = 15},
					     (struct section_light){});
	assert_int_equal(world_put_column(world, column), 0);
}

static void the_eye_sees_what_it_is_in(void **state)
{
	struct easel *easel = *state;
	const char *folder = test_folder();
	test_pack_json(folder, "data/test/worldgen/biome/red.json",
		       "{'effects':{'sky_color':16711680}}");
	struct pack *pack = test_pack_open(folder, nullptr);
	struct loop *loop = loop_create(false);
	struct pool *pool = pool_create(loop, 1, false);
	struct atmosphere_input input = overworld(pack, NOON);
	struct world *world = world_create(&(struct world_options){.loop = loop,
								   .pool = pool,
								   .states = pack_states(pack),
								   .pack = pack,
								   .has_sky = true,
								   .height = 16});
	put_layers(world, pack_states(pack));
	input.world = world;
	static const struct {
		double y;
		enum overlay_kind overlay;
		bool murky;
	} cases[] = {{1.5, OVERLAY_LAVA, true},
		     {2.95, OVERLAY_WATER, true},
		     {3.8, OVERLAY_WATER, true},
		     {3.95, OVERLAY_NONE, false},
		     {0.5, OVERLAY_BLOCK, false}};
	struct atmosphere look;
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		input.camera = (struct camera){.x = 4, .y = cases[i].y, .z = 4, .fov = 70};
		atmosphere_fill(&look, &input);
		assert_int_equal(look.overlay.kind, cases[i].overlay);
		assert_int_equal(look.haze_end < 100, cases[i].murky);
	}
	assert_float_equal(look.sky_color[2], 0.5f, 0.001f);

	easel->packet.atmosphere.overlay = look.overlay;
	easel->packet.atmosphere.overlay.sprite = SPRITE_WHITE;
	easel_draw(easel);
	assert_in_range(channel(easel_color(easel, 0.98, 0.98), 1), 25, 26);
	easel->packet.atmosphere.overlay.cancelled = true;
	easel_draw(easel);
	assert_not_in_range(channel(easel_color(easel, 0.98, 0.98), 1), 25, 26);
	world_destroy(world);
	pool_destroy(pool);
	loop_destroy(loop);
	test_pack_close(pack);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_EASEL(sun_and_moon_cross_the_sky),
		ON_EASEL(clouds_are_blended_once_from_every_side),
		cmocka_unit_test(light_follows_time_and_dimension),
		cmocka_unit_test(a_data_pack_describes_its_dimension),
		ON_EASEL(the_eye_sees_what_it_is_in),
	};
	return test_main(tests);
}
