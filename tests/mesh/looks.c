/* What follows from a block's position, and from a plan. */
#include "tests/support/mesh_scene.h"

#include <string.h>

static const struct block_pos middle = {5, 5, 5};

static uint32_t blend_plainly(struct mesh_scene *scene, int x, int y, int z)
{
	uint32_t sums[3] = {};
	for (int i = 0; i < 25; i++) {
		int at_x = x + i % 5 - 2;
		int at_z = z + i / 5 - 2;
		biome_id biome = mesh_scene_at(scene, at_x & ~3, y & ~3, at_z & ~3)->biome;
		uint32_t color =
			pack_biome_tint(scene->pack, biome, TINT_GRASS, scene->pos.x * 16 + at_x,
					scene->pos.z * 16 + at_z);
		for (int c = 0; c < 3; c++) {
			sums[c] += color >> c * 8 & 255;
		}
	}
	return 0xff000000 | sums[2] / 25 << 16 | sums[1] / 25 << 8 | sums[0] / 25;
}

static void tints_are_the_mean_of_five_by_five_columns(void **state)
{
	struct mesh_scene *scene = *state;
	static const char *const names[] = {"minecraft:desert", "minecraft:swamp",
					    "minecraft:taiga"};
	uint64_t seed = 4;
	scene->pos = (struct section_pos){-7, 4, 31};
	for (int i = 0; i < 12 * 12; i++) {
		const char *name = names[test_random(&seed, ARRAY_LEN(names))];
		mesh_scene_at(scene, i % 12 * 4 - 16, 4, i / 12 * 4 - 16)->biome =
			(biome_id)states_biome(pack_states(scene->pack), name);
	}
	for (int y = 2; y <= 5; y += 3) {
		mesh_scene_fill(scene, (struct block_pos){0, y, 0}, (struct block_pos){15, y, 15},
				"grass_block");
	}
	mesh_scene_build(scene);
	for (int i = 0; i < 512; i++) {
		struct block_pos pos = {i & 15, i < 256 ? 2 : 5, i >> 4 & 15};
		assert_int_equal(mesh_scene_face(scene, pos, FACE_UP)->paint.tint,
				 blend_plainly(scene, pos.x, pos.y, pos.z));
		assert_int_equal(mesh_scene_face(scene, pos, FACE_DOWN)->paint.tint, UINT32_MAX);
	}
}

static void variants_follow_their_weights_and_the_position(void **state)
{
	struct mesh_scene *scene = *state;
	const char *folder = test_folder();
	test_pack_json(folder, "assets/test/blockstates/mix.json",
		       "{'variants': {'': [{'model': 'block/stone', 'weight': 4},"
		       "{'model': 'block/dirt'}]}}");
	mesh_scene_reset(scene, folder);
	mesh_scene_fill(scene, (struct block_pos){0, 0, 0}, (struct block_pos){15, 0, 15},
			"test:mix");
	uint16_t dirt = pack_sprite(scene->pack, "minecraft:block/dirt");
	uint32_t count = 0;
	for (scene->pos.x = -2; scene->pos.x < 2; scene->pos.x++) {
		mesh_scene_build(scene);
		for (int i = 0; i < 256; i++) {
			struct block_pos pos = {i & 15, 0, i >> 4};
			uint16_t top = mesh_scene_face(scene, pos, FACE_UP)->shape->sprite;
			assert_int_equal(mesh_scene_face(scene, pos, FACE_DOWN)->shape->sprite,
					 top);
			count += top == dirt;
		}
	}
	assert_in_range(count, 1024 / 5 - 40, 1024 / 5 + 40);
}

static void plants_are_shifted_by_their_column(void **state)
{
	struct mesh_scene *scene = *state;
	mesh_scene_fill(scene, (struct block_pos){0, 0, 0}, (struct block_pos){15, 1, 15},
			"short_grass");
	mesh_scene_build(scene);
	int8_t offsets[256][3] = {{}};
	for (uint32_t i = 0; i < scene->face_count; i++) {
		memcpy(offsets[scene->faces[i].cell & 255], scene->faces[i].paint.offset, 3);
	}
	for (uint32_t i = 0; i < scene->face_count; i++) {
		assert_memory_equal(offsets[scene->faces[i].cell & 255],
				    scene->faces[i].paint.offset, 3);
	}
	/* The seed of the origin is 0. That of the second position overflows both products. */
	assert_memory_equal(offsets[0], ((int8_t[]){-64, -51, -64}), 3);
	assert_int_equal(position_seed((struct block_pos){-1000, -5, 77}),
			 INT64_C(-51672246687762));
}

/* The halves of a door agree, and a multipart block chooses alike however many parts it shows. */
static void variants_follow_the_games_seeds(void **state)
{
	struct mesh_scene *scene = *state;
	const char *folder = test_folder();
	const char *choice = "[{'model':'test:0'},{'model':'test:1'}]";
	for (int i = 0; i < 2; i++) {
		test_pack_json(folder, test_format("assets/test/models/%d.json", i),
			       test_format("{'textures':{'t':'test:t'},'elements':[{'from':[0,0,0],"
					   "'to':[1,%d,1],'faces':{'up':{'texture':'t'}}}]}",
					   i + 1));
	}
	test_pack_plain(folder, "t", UINT32_MAX);
	test_pack_json(folder, "assets/test/blockstates/a_door.json",
		       test_format("{'variants':{'':%s}}", choice));
	test_pack_json(
		folder, "assets/test/blockstates/stalk.json",
		test_format("{'multipart':[{'apply':%s},{'when':{'leafy':true},'apply':%s}]}",
			    choice, choice));
	mesh_scene_reset(scene, folder);
	const char *const pairs[][2] = {{"test:a_door[half=lower]", "test:a_door[half=upper]"},
					{"test:stalk[leafy=false]", "test:stalk[leafy=true]"}};
	for (int pair = 0; pair < 2; pair++) {
		float heights[2][16];
		for (int i = 0; i < 2; i++) {
			int y = pair == 0 ? i : 0;
			mesh_scene_fill(scene, (struct block_pos){0, y, 0},
					(struct block_pos){15, y, 0}, pairs[pair][i]);
			mesh_scene_build(scene);
			for (int x = 0; x < 16; x++) {
				heights[i][x] =
					mesh_scene_face(scene, (struct block_pos){x, y, 0}, FACE_UP)
						->shape->corner[0]
						.y;
			}
		}
		assert_memory_equal(heights[0], heights[1], sizeof(heights[0]));
		assert_memory_not_equal(heights[0], heights[0] + 1, sizeof(float[15]));
	}
}

static void a_plan_changes_one_run_only(void **state)
{
	struct mesh_scene *scene = *state;
	mesh_scene_set(scene, 5, 5, 5, "stone");
	mesh_scene_set(scene, 6, 5, 5, "dirt");
	const struct block *poppy = test_pack_state(scene->pack, "poppy");
	struct recipe recipe = {};
	const struct recipe *recipes[16] = {};
	recipes[mesh_scene_state(scene, "dirt")] = &recipe;
	struct plan plan = {.recipes = recipes, .recipe_count = ARRAY_LEN(recipes)};
	const struct {
		struct recipe recipe;
		uint32_t faces;
	} cases[] = {{{.hidden = true}, 6},
		     {{.replacement = poppy}, 6 + 4},
		     {{.appended = poppy->parts->models}, 10 + 4},
		     {{.replaced_by_batch = true}, 11},
		     {{.tinted = true, .tint = 0xff0000ff}, 10}};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		scene->input.plan = nullptr;
		assert_int_equal(mesh_scene_build(scene), 10);
		recipe = cases[i].recipe;
		scene->input.plan = &plan;
		assert_int_equal(mesh_scene_build(scene), cases[i].faces);
	}
	assert_int_equal(mesh_scene_face(scene, (struct block_pos){6, 5, 5}, FACE_UP)->paint.tint,
			 0xff0000ff);
	assert_int_equal(mesh_scene_face(scene, middle, FACE_UP)->paint.tint, UINT32_MAX);
}

static void a_masked_cell_occludes_with_what_it_keeps(void **state)
{
	struct mesh_scene *scene = *state;
	static struct visibility east = {.by_cell = true};
	const struct visibility *visibility[AROUND_SECTIONS] = {};
	visibility[around_index(1, 0, 0)] = &east;
	scene->input.visibility = visibility;
	mesh_scene_set(scene, 15, 5, 5, "stone");
	mesh_scene_set(scene, 16, 5, 5, "stone");
	static const struct {
		uint8_t show;
		uint32_t faces;
	} cases[] = {{SHOW_ALL, 5},
		     {SHOW_ALL & ~(1 << FACE_UP), 5},
		     {SHOW_ALL & ~(1 << FACE_WEST), 6},
		     {SHOW_ALL & ~SHOW_MODEL, 6},
		     {0, 6}};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		east.cells[cell_of((struct block_pos){0, 5, 5})] = cases[i].show;
		assert_int_equal(mesh_scene_build(scene), cases[i].faces);
	}
}

/* Hiding cells and removing their blocks make the same mesh, where the light is even. */
static void hidden_cells_are_like_air(void **state)
{
	struct mesh_scene *scene = *state;
	static const char *const names[] = {"stone", "air", "water", "oak_slab", "glass"};
	static struct visibility decided[AROUND_SECTIONS];
	const struct visibility *visibility[AROUND_SECTIONS];
	uint64_t seed = 5;
	for (uint32_t i = 0; i < AROUND_SECTIONS; i++) {
		decided[i].by_cell = i % 4 != 0;
		decided[i].hide_terrain = i % 8 == 0;
		visibility[i] = i == 4 ? nullptr : &decided[i];
		for (uint32_t cell = 0; cell < SECTION_CELLS; cell++) {
			decided[i].cells[cell] = test_random(&seed, 3) ? SHOW_ALL : 0;
		}
	}
	for (int i = 0; i < SNAPSHOT_CELLS; i++) {
		mesh_scene_set(scene, i % 18 - 1, i / 324 - 1, i / 18 % 18 - 1,
			       names[test_random(&seed, ARRAY_LEN(names))]);
	}
	scene->input.visibility = visibility;
	mesh_scene_build(scene);
	struct mesh *hidden = scene->mesh;
	scene->mesh = nullptr;
	for (int i = 0; i < SNAPSHOT_CELLS; i++) {
		struct block_pos pos = {i % 18 - 1, i / 324 - 1, i / 18 % 18 - 1};
		const struct visibility *own =
			&decided[around_index(pos.x >> 4, pos.y >> 4, pos.z >> 4)];
		if (own->hide_terrain || (own->by_cell && !own->cells[cell_of(pos)])) {
			mesh_scene_set(scene, pos.x, pos.y, pos.z, "air");
		}
	}
	scene->input.visibility = nullptr;
	mesh_scene_build(scene);
	assert_meshes_equal(hidden, scene->mesh);
	mesh_destroy(hidden);
}

static void added_quads_stay_where_they_were_put(void **state)
{
	struct mesh_scene *scene = *state;
	struct added_quad quad = {.shape = {.corner = {{16, 0, 0, 0},
						       {16, 16, 0, 0},
						       {16, 16, 16, 0},
						       {16, 0, 16, 0}}},
				  .cell = QUAD_UNATTACHED,
				  .cull_face = FACE_EAST};
	struct plan plan = {.batches = &(struct batch){.quads = &quad, .quad_count = 1}};
	scene->input.plan = &plan;
	mesh_scene_fill(scene, (struct block_pos){16, 0, 0}, (struct block_pos){16, 15, 15},
			"stone");
	assert_int_equal(mesh_scene_build(scene), 1);
	float corners[4][3];
	mesh_quad_corners(scene->mesh, scene->pack, scene->mesh->quads[0], corners);
	for (int c = 0; c < 4; c++) {
		assert_memory_equal(corners[c], &quad.shape.corner[c], sizeof(corners[c]));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCENE_TEST(tints_are_the_mean_of_five_by_five_columns),
		SCENE_TEST(variants_follow_their_weights_and_the_position),
		SCENE_TEST(plants_are_shifted_by_their_column),
		SCENE_TEST(variants_follow_the_games_seeds),
		SCENE_TEST(a_plan_changes_one_run_only),
		SCENE_TEST(a_masked_cell_occludes_with_what_it_keeps),
		SCENE_TEST(hidden_cells_are_like_air),
		SCENE_TEST(added_quads_stay_where_they_were_put),
	};
	return test_main(tests);
}
