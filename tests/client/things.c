/* Entities and block entities through the whole client, on real GL. */
#include "tests/support/test.h"

#include "base/alloc.h"
#include "client/client.h"
#include "cull/sightlines.h"
#include "tests/support/json_nbt.h"
#include "tests/support/reopen.h"
#include "tests/support/saves.h"
#include "world/things/column_things.h"

#include <math.h>
#include <stdlib.h>

constexpr int GRACE_FRAMES = 12;

/* Both corners are included, and later fills go over earlier ones. A nullptr state ends the list.
 */
struct fill {
	struct block_pos low, high;
	const char *state;
};

struct stage_set {
	struct settings settings;
	struct client *client;
};

static const char *filled_block(void *user, struct block_pos pos)
{
	const char *state = nullptr;
	for (const struct fill *fill = user; fill->state; fill++) {
		if (pos.x >= fill->low.x && pos.y >= fill->low.y && pos.z >= fill->low.z &&
		    pos.x <= fill->high.x && pos.y <= fill->high.y && pos.z <= fill->high.z) {
			state = fill->state;
		}
	}
	return state;
}

/* Three chunks square. The entities are a JSON list, all in the middle chunk. */
static const char *save_of(const struct fill *fills, const char *entities)
{
	struct test_chunk chunk = {filled_block, (void *)fills, .section_count = 2,
				   .daylight = true};
	const char *save =
		test_save(&chunk, (struct column_pos){-1, -1}, (struct column_pos){1, 1});
	struct bytes nbt = {};
	put_json(&nbt, "", test_format("{'DataVersion':3953,'Entities':%s}", entities));
	test_region_put(test_format("%s/entities", save), (struct column_pos){0, 0}, &nbt,
			COMPRESSION_ZLIB);
	bytes_finish(&nbt);
	return save;
}

static struct stage_set *set_open(const char *world, struct camera camera, int32_t distance)
{
	static const char *packs[] = {"builtin"};
	struct stage_set *set = calloc(1, sizeof(*set));
	set->settings = settings_default();
	set->settings.world = world;
	set->settings.packs = (struct text_list){packs, 1};
	set->settings.cameras = (struct camera_list){{camera}, 1};
	set->settings.size = (struct extent){256, 144};
	set->settings.distance = distance;
	set->settings.time = 6000;
	assert_int_equal(client_create_offscreen(&set->client, &set->settings), 0);
	assert_int_equal(client_settle(set->client), 0);
	return set;
}

static void set_close(struct stage_set *set)
{
	client_destroy(set->client);
	free(set);
}

static const struct client_status *draw(struct stage_set *set, struct image *kept)
{
	struct image image;
	assert_int_equal(client_settle(set->client), 0);
	assert_int_equal(client_picture(set->client, kept ? kept : &image), 0);
	if (!kept) {
		image_finish(&image);
	}
	return client_status(set->client);
}

static size_t pixels_that_differ(struct image *a, struct image *b)
{
	size_t count = 0;
	for (size_t i = 0; i < (size_t)a->width * a->height; i++) {
		count += memcmp(a->pixels + 4 * i, b->pixels + 4 * i, 3) != 0;
	}
	image_finish(a);
	image_finish(b);
	return count;
}

/* With no grace, which is the harder case. Returns how many things were culled. */
static uint32_t check_same_without_culling(struct stage_set *set, struct camera camera)
{
	struct image culled;
	struct image whole;
	client_scene(set->client)->cameras[0] = camera;
	client_scene(set->client)->still = true;
	/* Terrain is drawn in an order that follows the last frame, which can show in a seam. */
	draw(set, nullptr);
	uint32_t count = draw(set, &culled)->things_culled;
	set->settings.without = STAGE_ENTITY_CULLING;
	assert_int_equal(draw(set, &whole)->things_culled, 0);
	set->settings.without = 0;
	assert_int_equal(pixels_that_differ(&culled, &whole), 0);
	return count;
}

static void write_block(struct stage_set *set, struct block_pos pos, const char *state)
{
	struct client_parts *parts = client_parts(set->client);
	state_id id = (state_id)states_parse(parts->source.states, state);
	assert_int_equal(world_set_block(parts->world, pos, id), 0);
}

static const char *const cow = "[{'id':'minecraft:cow','Pos':[8.5,8.0,12.5]}]";
static const struct camera before_the_wall = {8.5, 9, 2.5, .fov = 70};

static void row_E8_only_opaque_terrain_occludes(void **)
{
	const char *walls[] = {"stone", "glass", "oak_leaves", "water", "oak_fence", "oak_slab"};
	struct stage_set *set =
		set_open(save_of((struct fill[]){{.state = nullptr}}, cow), before_the_wall, 2);
	for (size_t i = 0; i < ARRAY_LEN(walls); i++) {
		for (int32_t cell = 0; cell < 64; cell++) {
			write_block(set, (struct block_pos){4 + cell % 8, 5 + cell / 8, 8},
				    walls[i]);
		}
		assert_int_equal(check_same_without_culling(set, before_the_wall), i == 0);
	}
	set_close(set);
}

static void row_E8_a_missing_column_does_not_occlude(void **)
{
	const struct fill fills[] = {{{0, 0, -8}, {15, 20, -8}, "stone"}, {.state = nullptr}};
	const struct camera camera = {8.5, 9, -20, .fov = 70};
	struct stage_set *set = set_open(save_of(fills, cow), camera, 3);
	assert_int_equal(check_same_without_culling(set, camera), 1);
	world_drop_column(client_parts(set->client)->world, (struct column_pos){0, -1});
	assert_int_equal(draw(set, nullptr)->things_drawn, 1);
	set_close(set);
}

static void row_E9_a_sweep_past_a_gap_at_a_shallow_angle(void **)
{
	const struct fill fills[] = {{{-16, 0, 8}, {31, 20, 8}, "stone"},
				     {{8, 8, 8}, {8, 8, 8}, "air"},
				     {.state = nullptr}};
	const char *things = "[{'id':'item_frame','Facing':4,'Pos':[11.97,8.5,10.5]},"
			     "{'id':'item_frame','Facing':2,'Pos':[10.5,8.5,10.97]},"
			     "{'id':'chicken','Pos':[12.3,8.0,12.2]}]";
	struct stage_set *set = set_open(save_of(fills, things), before_the_wall, 2);
	uint32_t culled = 0;
	for (int step = 0; step < 60; step++) {
		struct camera camera = {-2 + step * 0.15, 8.5, 1.5, .fov = 12};
		camera.yaw = -atan2(8.5 - camera.x, 7) * 180 / PI;
		culled += check_same_without_culling(set, camera);
	}
	assert_in_range(culled, 30, 150);
	set_close(set);
}

static void row_E9_a_beam_above_a_wall(void **)
{
	const struct fill fills[] = {{{0, 0, 8}, {15, 10, 8}, "stone"},
				     {{7, 4, 11}, {9, 4, 13}, "iron_block"},
				     {{8, 5, 12}, {8, 5, 12}, "beacon"},
				     {.state = nullptr}};
	struct stage_set *set = set_open(save_of(fills, "[]"), before_the_wall, 2);
	assert_int_equal(check_same_without_culling(set, before_the_wall), 0);
	struct image lit;
	struct image dark;
	draw(set, &lit);
	write_block(set, (struct block_pos){8, 4, 12}, "stone");
	assert_int_equal(draw(set, &dark)->things_drawn, 0);
	assert_true(pixels_that_differ(&lit, &dark) > 20);
	set_close(set);
}

static void a_live_view_gives_grace_and_allocates_nothing(void **)
{
	const struct fill fills[] = {{{4, 5, 8}, {12, 12, 8}, "stone"}, {.state = nullptr}};
	struct stage_set *set = set_open(save_of(fills, cow), before_the_wall, 2);
	client_scene(set->client)->still = false;
	uint64_t allocations = 0;
	for (int frame = 1; frame <= GRACE_FRAMES; frame++) {
		allocations = frame == 4 ? alloc_count() : allocations;
		assert_int_equal(client_frame(set->client), 0);
		assert_int_equal(client_status(set->client)->things_culled, frame >= 4);
	}
	client_scene(set->client)->cameras[0].z = 9.5;
	assert_int_equal(client_frame(set->client), 0);
	assert_int_equal(client_status(set->client)->things_drawn, 1);
	assert_int_equal(alloc_count(), allocations);
	set_close(set);
}

static void things_follow_writes_reloads_and_unloading(void **)
{
	struct stage_set *set =
		set_open(save_of((struct fill[]){{.state = nullptr}}, cow), before_the_wall, 2);
	struct image pictures[2];
	assert_int_equal(draw(set, &pictures[0])->things_drawn, 1);
	write_block(set, (struct block_pos){7, 8, 6}, "chest");
	assert_int_equal(draw(set, &pictures[1])->things_drawn, 2);
	assert_true(pixels_that_differ(&pictures[0], &pictures[1]) > 300);

	draw(set, &pictures[0]);
	assert_int_equal(reopen_packs(set->client), 0);
	draw(set, &pictures[1]);
	assert_int_equal(pixels_that_differ(&pictures[0], &pictures[1]), 0);

	write_block(set, (struct block_pos){7, 8, 6}, "air");
	assert_int_equal(draw(set, nullptr)->things_drawn, 1);
	world_drop_column(client_parts(set->client)->world, (struct column_pos){0, 0});
	assert_int_equal(client_frame(set->client), 0);
	assert_int_equal(client_status(set->client)->things_drawn, 0);
	set_close(set);
}

static struct camera looking_at(struct camera target, double yaw, double pitch, double distance)
{
	double forward[3];
	target.yaw = yaw;
	target.pitch = pitch;
	camera_forward(&target, forward);
	target.x -= distance * forward[0];
	target.y -= distance * forward[1];
	target.z -= distance * forward[2];
	return target;
}

static size_t dark_pixels(struct image *image)
{
	size_t count = 0;
	for (size_t i = 0; i < (size_t)image->width * image->height; i++) {
		count += image->pixels[4 * i + 2] < 48;
	}
	image_finish(image);
	return count;
}

/* A pair of faces chooses its side in the figure's own space, which a shear must not upset. */
static void a_sheared_box_covers_what_a_sheared_block_does(void **)
{
	/* A conduit is 6/16 of a block wide. */
	const char *forms[] = {
		"'conduit'},'transformation':[4.0,4.0,0.0,0.0, 0.0,4.0,0.0,0.0, 8.0,0.0,4.0,0.0]",
		"'stone'},'transformation':[1.5,1.5,0.0,0.0, 0.0,1.5,0.0,0.0, 3.0,0.0,1.5,0.0]"};
	struct image pictures[2][8];
	for (size_t i = 0; i < 2; i++) {
		const char *things = test_format("[{'id':'item_display','Pos':[8.0,16.0,8.0],"
						 "'brightness':{'sky':0},'item':{'id':%s}]",
						 forms[i]);
		struct stage_set *set = set_open(
			save_of((struct fill[]){{.state = nullptr}}, things), before_the_wall, 2);
		for (int step = 0; step < 8; step++) {
			client_scene(set->client)->cameras[0] =
				looking_at((struct camera){8, 16, 8, .fov = 70}, step * 45 + 10,
					   step % 2 * -30, 6);
			draw(set, &pictures[i][step]);
		}
		set_close(set);
	}
	for (int step = 0; step < 8; step++) {
		size_t dark[2] = {dark_pixels(&pictures[0][step]), dark_pixels(&pictures[1][step])};
		assert_true(dark[1] > 300);
		assert_in_range(dark[0], dark[1] - 10, dark[1] + 10);
	}
}

/* Flies a circle that passes through whatever is in its way, looking at the middle. */
static uint32_t check_tour(const char *fixture, struct camera middle)
{
	middle.fov = 70;
	struct stage_set *set = set_open(test_fixture(fixture), middle, 3);
	uint32_t culled = 0;
	for (int step = 0; step < 16; step++) {
		culled += check_same_without_culling(
			set, looking_at(middle, step * 22.5, step % 4 * 20 - 20, 14));
	}
	set_close(set);
	return culled;
}

static void tours_of_real_worlds_are_the_same_without_culling(void **)
{
	assert_true(check_tour("blocks-1.20", (struct camera){30, -58, .z = 120}) > 0);
	/* Its islets are too small to hide much, and its labels reach round them. */
	check_tour("arena-1.21", (struct camera){5000, 216, .z = 0});
	assert_true(check_tour("modded-1.16", (struct camera){-216, 74, .z = -60}) > 0);
}

struct cave_count {
	struct sightlines lines;
	uint32_t things, hidden;
};

/* Of the things that no daylight reaches. */
static void count_cave_things(struct cave_count *count, struct thing_kit *kit,
			      const struct column *column)
{
	struct column_things things;
	const double corner[3] = {column->pos.x * 16, 0, column->pos.z * 16};
	assert_int_equal(column_things_init(&things, kit, column), 0);
	for (size_t i = 0; i < things.count; i++) {
		const struct thing *thing = &things.things[i];
		float low[3];
		float high[3];
		for (int axis = 0; axis < 3; axis++) {
			low[axis] =
				(float)(corner[axis] + thing->low[axis] - count->lines.eye[axis]);
			high[axis] =
				(float)(corner[axis] + thing->high[axis] - count->lines.eye[axis]);
		}
		if (things.instances[thing->first].sky == 0) {
			count->things++;
			count->hidden += sightlines_blocked(&count->lines, low, high);
		}
	}
	column_things_finish(&things);
}

static void cave_mobs_are_hidden_from_above_ground(void **)
{
	struct camera camera = {-216, 95, .z = -40};
	struct stage_set *set = set_open(test_fixture("modded-1.16"), camera, 7);
	struct client_parts *parts = client_parts(set->client);
	struct thing_kit *kit = thing_kit_create(parts->source.pack, nullptr);
	struct cave_count *count = calloc(1, sizeof(*count));
	sightlines_aim(&count->lines, renderer_grid(parts->renderer), &camera);
	for (int32_t i = 0; i < 9 * 9; i++) {
		const struct world_column *loaded =
			world_column(parts->world, (struct column_pos){-18 + i % 9, -7 + i / 9});
		if (loaded) {
			count_cave_things(count, kit, loaded->column);
		}
	}
	print_message("%u of %u are hidden\n", count->hidden, count->things);
	assert_true(count->things >= 40);
	assert_true(count->hidden * 10 >= count->things * 9);
	free(count);
	thing_kit_release(kit);
	set_close(set);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(row_E8_only_opaque_terrain_occludes),
		cmocka_unit_test(row_E8_a_missing_column_does_not_occlude),
		cmocka_unit_test(row_E9_a_sweep_past_a_gap_at_a_shallow_angle),
		cmocka_unit_test(row_E9_a_beam_above_a_wall),
		cmocka_unit_test(a_live_view_gives_grace_and_allocates_nothing),
		cmocka_unit_test(things_follow_writes_reloads_and_unloading),
		cmocka_unit_test(a_sheared_box_covers_what_a_sheared_block_does),
		cmocka_unit_test(tours_of_real_worlds_are_the_same_without_culling),
		cmocka_unit_test(cave_mobs_are_hidden_from_above_ground),
	};
	return test_main(tests);
}
