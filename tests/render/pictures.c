/*
 * Whole pictures from `voxkiosk shot` with the built-in pack: the references in tests/pictures, and
 * faults that other viewers have had. After a change that is meant to show, renew the references
 * with `RENEW_PICTURES=1 build/tests/render/pictures`, and look at them before committing.
 */
#include "client/picture.h"
#include "tests/support/packs.h"
#include "tests/support/saves.h"
#include "tests/support/stage.h"

#include "client/client.h"

#include <stdlib.h>
#include <string.h>

constexpr int TOLERATED_ERROR = 12;      /* in a channel, of 255 */
constexpr double TOLERATED_SHARE = 0.01; /* of pixels beyond that: drivers differ at edges */

struct box {
	struct block_pos low, high;
	const char *state; /* nullptr ends a scene */
};

/* Later boxes go over earlier ones. */
struct layout {
	const struct box *boxes;
	int32_t x, z; /* of its origin */
};

static const char *scene_block(void *user, struct block_pos pos)
{
	const struct layout *layout = user;
	const char *state = nullptr;
	pos = (struct block_pos){pos.x - layout->x, pos.y - 64, pos.z - layout->z};
	for (const struct box *box = layout->boxes; box->state; box++) {
		if (pos.x >= box->low.x && pos.x <= box->high.x && pos.y >= box->low.y &&
		    pos.y <= box->high.y && pos.z >= box->low.z && pos.z <= box->high.z) {
			state = box->state;
		}
	}
	return state;
}

/* Two chunks each way, with the scene's y = 0 at 64. They store no light. */
static const char *save_scene(const struct box *boxes, int32_t x, int32_t z)
{
	struct layout layout = {boxes, x, z};
	struct test_chunk chunk = {scene_block, &layout, .min_section = 3, .section_count = 3};
	return test_save(&chunk, (struct column_pos){x >> 4, z >> 4},
			 (struct column_pos){(x >> 4) + 1, (z >> 4) + 1});
}

struct shot {
	const char *world; /* nullptr is the demo */
	const char *camera, *time, *pack;
};

static struct image take(struct shot shot)
{
	const char *path = test_format("%s/shot.png", test_folder());
	struct test_output output = test_voxkiosk(
		"shot", "-o", path, "--size=256x144", "--distance=6", "--pack=builtin", "--pack",
		shot.pack ? shot.pack : "builtin", "--time", shot.time ? shot.time : "6000",
		"--camera", shot.camera, shot.world, nullptr);
	if (output.status != 0) {
		fail_msg("%s", output.err);
	}
	return stage_read_png(path);
}

static double share_differing(const struct image *first, const struct image *second, int error)
{
	assert_true(first->width == second->width && first->height == second->height);
	size_t count = (size_t)first->width * first->height;
	size_t differing = 0;
	for (size_t i = 0; i < count; i++) {
		const uint8_t *a = first->pixels + i * 4;
		const uint8_t *b = second->pixels + i * 4;
		differing += MAX(MAX(abs(a[0] - b[0]), abs(a[1] - b[1])), abs(a[2] - b[2])) > error;
	}
	return (double)differing / (double)count;
}

static void check_reference(const char *name, struct shot shot)
{
	const char *path = test_source(test_format("tests/pictures/%s.png", name));
	struct image picture = take(shot);
	if (getenv("RENEW_PICTURES")) {
		assert_int_equal(picture_save(&picture, &(struct target_request){}, path), 0);
	}
	struct image reference = stage_read_png(path);
	double share = share_differing(&picture, &reference, TOLERATED_ERROR);
	/* A slight change over much of the picture, such as in fog or shading, counts too. */
	double slight_share = share_differing(&picture, &reference, 3);
	const char *kept = test_built(test_format("picture-%s.png", name));
	bool differs = share > TOLERATED_SHARE || slight_share > TOLERATED_SHARE * 15;
	if (differs) {
		picture_save(&picture, &(struct target_request){}, kept);
	}
	image_finish(&picture);
	image_finish(&reference);
	if (differs) {
		fail_msg("%s differs from %s in %.1f%% of its pixels, and slightly in %.1f%%", kept,
			 path, share * 100, slight_share * 100);
	}
}

// clang-format off
static const struct box yard[] = {
	{{0, -3, 0}, {31, -1, 31}, "minecraft:dirt"},
	{{0, 0, 0}, {31, 0, 31}, "minecraft:grass_block"},
	/* A pool over a chunk border, with blocks that hold water, and lava beside it. */
	{{13, -2, 17}, {17, -2, 19}, "minecraft:sand"},
	{{13, -1, 17}, {17, 0, 19}, "minecraft:water"},
	{{14, -1, 18}, {14, -1, 18}, "minecraft:seagrass"},
	{{15, -1, 18}, {15, 0, 18}, "minecraft:kelp_plant"},
	{{16, 0, 18}, {16, 0, 18}, "minecraft:oak_slab[waterlogged=true]"},
	{{19, 0, 18}, {19, 0, 19}, "minecraft:lava"},
	{{20, 0, 18}, {20, 0, 19}, "minecraft:lava[level=4]"},
	/* A shelter, for shadow, corners and torchlight. */
	{{11, 1, 12}, {17, 3, 12}, "minecraft:stone_bricks"},
	{{11, 1, 12}, {11, 3, 15}, "minecraft:oak_planks"},
	{{11, 4, 12}, {17, 4, 14}, "minecraft:brick_slab"},
	{{11, 4, 15}, {17, 4, 15}, "minecraft:oak_stairs"},
	{{17, 1, 15}, {17, 3, 15}, "minecraft:oak_fence"},
	{{13, 2, 13}, {13, 2, 13}, "minecraft:wall_torch[facing=south]"},
	{{15, 2, 12}, {16, 2, 12}, "minecraft:glass"},
	{{15, 1, 14}, {15, 1, 14}, "minecraft:bookshelf"},
	{{12, 1, 17}, {12, 2, 17}, "minecraft:red_stained_glass"},
	{{11, 1, 19}, {11, 1, 19}, "minecraft:poppy"},
	{{18, 1, 16}, {19, 1, 16}, "minecraft:short_grass"},
	{{19, 3, 12}, {21, 5, 14}, "minecraft:oak_leaves"},
	{{20, 1, 13}, {20, 4, 13}, "minecraft:oak_log"},
	{{}, {}, nullptr},
};
// clang-format on

static void references_are_matched(void **)
{
	const char *world = save_scene(yard, 0, 0);
	check_reference("day", (struct shot){.world = world, .camera = "17.3,68.4,23.2,168,17"});
	check_reference(
		"night",
		(struct shot){.world = world, .camera = "17.3,68.4,23.2,168,17", .time = "18000"});
	check_reference("underwater",
			(struct shot){.world = world, .camera = "17.6,63.8,19.6,110,-10"});
	check_reference("sunset", (struct shot){.camera = "-30,80,40,95,-3", .time = "12300"});
	check_reference("demo", (struct shot){.camera = "13,75,26,133,1"});
}

/* Leaves out plants, which the game shifts by position. */
static void far_from_the_origin_looks_the_same(void **)
{
	struct box boxes[ARRAY_LEN(yard)];
	memcpy(boxes, yard, sizeof(yard));
	for (struct box *box = boxes; box->state; box++) {
		if (strstr("minecraft:poppy minecraft:short_grass minecraft:seagrass",
			   box->state)) {
			box->high.y = box->low.y - 1;
		}
	}
	/* Looking down, as the clouds differ from place to place. */
	struct image near = take((struct shot){.world = save_scene(boxes, 0, 0),
					       .camera = "17.37,70.41,22.13,168,40"});
	struct image far = take((struct shot){.world = save_scene(boxes, 29999008, -29999008),
					      .camera = "29999025.37,70.41,-29998985.87,168,40"});
	assert_true(share_differing(&near, &far, 0) < 0.001);
	image_finish(&near);
	image_finish(&far);
}

static const uint8_t *middle_of(const struct image *image)
{
	return image_pixel(image, image->width / 2, image->height / 2);
}

/* One client is moved about, so that an order which is not refreshed shows. */
static struct image look_from(struct client *client, double z, double yaw)
{
	client_scene(client)->cameras[0] = (struct camera){4.5, 68.5, z, yaw, 0, 70};
	struct image image;
	assert_int_equal(client_settle(client), 0);
	assert_int_equal(client_picture(client, &image), 0);
	return image;
}

/* Two panes of equal strength: the nearer must outweigh the farther, which must still show. */
static void check_order(const char *pack, int32_t red_z, int32_t blue_z, const char *blue)
{
	const struct box boxes[] = {
		{{0, 0, 2}, {9, 9, 2}, "minecraft:black_concrete"},
		{{0, 0, 29}, {9, 9, 29}, "minecraft:black_concrete"},
		{{3, 3, red_z}, {5, 5, red_z}, "test:red"},
		{{3, 3, blue_z}, {5, 5, blue_z}, blue},
		{{}, {}, nullptr},
	};
	struct settings settings = stage_settings(save_scene(boxes, 0, 0));
	settings.packs = (struct text_list){(const char *[]){"builtin", pack}, 2};
	struct client *client = nullptr;
	assert_int_equal(client_create_offscreen(&client, &settings), 0);
	struct image red_first = look_from(client, red_z - 3, 0);
	struct image blue_first = look_from(client, blue_z + 4, 180);
	client_destroy(client);
	const uint8_t *red = middle_of(&red_first);
	const uint8_t *other = middle_of(&blue_first);
	assert_true(red[0] > other[0] + 25 && other[2] > red[2] + 25);
	assert_true(red[2] > 35 && other[0] > 35);
	image_finish(&red_first);
	image_finish(&blue_first);
}

static void add_cube(const char *pack, const char *name)
{
	test_pack_block(
		pack, name,
		test_format("{'parent':'block/cube_all','textures':{'all':'test:%s'}}", name));
}

static void translucent_faces_blend_in_order_from_both_sides(void **)
{
	const char *pack = test_folder();
	test_pack_plain(pack, "red", 0xff000080);
	test_pack_plain(pack, "blue", 0x0000ff80);
	add_cube(pack, "red");
	add_cube(pack, "blue");
	check_order(pack, 8, 10, "test:blue");
	check_order(pack, 14, 16, "test:blue");
	check_order(pack, 8, 10, "minecraft:water");
	check_order(pack, 14, 16, "minecraft:water");
}

/* Walls of red, of blue, and of white lace with black holes, near and at the smallest mipmap. */
static void sprites_neither_bleed_nor_darken(void **)
{
	const char *pack = test_folder();
	uint32_t lace[256];
	for (size_t i = 0; i < ARRAY_LEN(lace); i++) {
		lace[i] = i % 4 ? 0xffffffff : 0;
	}
	test_pack_texture(pack, "lace", 16, 16, lace);
	test_pack_plain(pack, "white", 0xffffffff);
	test_pack_plain(pack, "blue", 0x0000ffff);
	test_pack_plain(pack, "red", 0xff0000ff);
	add_cube(pack, "lace");
	add_cube(pack, "white");
	add_cube(pack, "blue");
	test_pack_block(pack, "red",
			"{'textures':{'t':'test:red'},'elements':[{'from':[0,0,0],'to':[16,16,16],"
			"'faces':{'south':{'texture':'#t','uv':[-0.5,0.5,15.5,16.5]}}}]}");
	const struct box boxes[] = {
		{{0, 0, 2}, {9, 15, 2}, "test:red"},
		{{10, 0, 2}, {11, 15, 2}, "test:blue"},
		{{12, 0, 2}, {21, 15, 2}, "test:lace"},
		{{22, 0, 2}, {31, 15, 2}, "test:white"},
		{{}, {}, nullptr},
	};
	struct shot shot = {.world = save_scene(boxes, 0, 0), .pack = pack};
	for (int32_t distance = 4; distance <= 64; distance *= 4) {
		struct image views[3];
		for (int i = 0; i < 3; i++) {
			shot.camera = test_format("%d,72,%d,180,0", 5 + i * 11, 3 + distance);
			views[i] = take(shot);
		}
		const uint8_t *white = middle_of(&views[2]);
		for (ptrdiff_t x = -4; x <= 4; x++) {
			/* Fog adds nearly as much green as blue. */
			const uint8_t *red = middle_of(&views[0]) + x * 4;
			assert_true(red[0] > 150 && red[2] <= red[1] + 6);
			/* The sky shows through the holes. */
			const uint8_t *thread = middle_of(&views[1]) + x * 4;
			assert_true(thread[2] > 240 || abs(thread[0] - white[0]) <= 3);
		}
		for (int i = 0; i < 3; i++) {
			image_finish(&views[i]);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(references_are_matched),
		cmocka_unit_test(far_from_the_origin_looks_the_same),
		cmocka_unit_test(translucent_faces_blend_in_order_from_both_sides),
		cmocka_unit_test(sprites_neither_bleed_nor_darken),
	};
	return test_main(tests);
}
