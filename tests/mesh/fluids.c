#include "tests/support/mesh_scene.h"

constexpr float SOURCE = 8.0F / 9;

static const struct block_pos middle = {5, 5, 5};

/* A pool of 5x3x3 from 3,4,4, in stone that is open at the top. */
static void dig_pool(struct mesh_scene *scene, const char *fluid)
{
	mesh_scene_fill(scene, (struct block_pos){-16, -16, -16}, (struct block_pos){31, 6, 31},
			"stone");
	mesh_scene_fill(scene, (struct block_pos){3, 4, 4}, (struct block_pos){7, 6, 6}, fluid);
}

static uint32_t count_translucent(const struct mesh_scene *scene)
{
	uint32_t count = 0;
	for (uint32_t i = 0; i < scene->face_count; i++) {
		count += scene->faces[i].translucent;
	}
	return count;
}

static float top_height(const struct mesh_scene *scene, struct block_pos pos, int x, int z)
{
	const struct quad_shape *shape = mesh_scene_face(scene, pos, FACE_UP)->shape;
	int c = 0;
	while ((int)shape->corner[c].x != x || (int)shape->corner[c].z != z) {
		c++;
	}
	return shape->corner[c].y;
}

static void plants_and_waterlogged_blocks_leave_no_air_pockets(void **state)
{
	struct mesh_scene *scene = *state;
	dig_pool(scene, "water");
	mesh_scene_set(scene, 4, 5, 5, "seagrass");
	mesh_scene_set(scene, 5, 5, 5, "kelp");
	mesh_scene_set(scene, 6, 5, 5, "oak_slab[waterlogged=true]");
	mesh_scene_build(scene);
	assert_int_equal(count_translucent(scene), 15 * 2); /* the surface, from above and below */

	mesh_scene_set(scene, 6, 5, 5, "oak_slab");
	mesh_scene_build(scene);
	assert_int_equal(count_translucent(scene), 15 * 2 + 4 * 2 + 1);
}

static void level_water_is_merged_and_needs_no_sorting(void **state)
{
	struct mesh_scene *scene = *state;
	dig_pool(scene, "water");
	mesh_scene_set(scene, 12, 2, 12, "water"); /* under a ceiling, where it leaves a gap */
	mesh_scene_build(scene);
	const struct mesh *mesh = scene->mesh;
	assert_false(mesh->needs_sorting);
	assert_int_equal(mesh->shape_count, 0);
	assert_int_equal(mesh->translucent_count, 4);
	/* Fronts from the bottom up, then backs from the top down: the far one first in both. */
	static const float heights[] = {2, 6, 6, 2};
	for (int i = 0; i < 4; i++) {
		assert_float_equal(mesh->centres[i][1], heights[i] + SOURCE, 0.002);
	}
	assert_float_equal(mesh->centres[1][0], 5.5, 1e-4);

	mesh_scene_set(scene, 5, 9, 5, "red_stained_glass");
	mesh_scene_build(scene);
	assert_true(scene->mesh->needs_sorting);
	assert_int_equal(scene->mesh->translucent_count, 16 * 2 + 6);
}

static void flowing_water_slopes_and_turns_downstream(void **state)
{
	struct mesh_scene *scene = *state;
	mesh_scene_fill(scene, (struct block_pos){0, 4, 4}, (struct block_pos){15, 5, 6}, "stone");
	for (int level = 0; level < 8; level++) {
		mesh_scene_set(scene, 3 + level, 5, 5, test_format("water[level=%d]", level));
	}
	mesh_scene_set(scene, 11, 5, 5, "air");
	mesh_scene_build(scene);
	assert_float_equal(top_height(scene, middle, 0, 0), 6.5 / 9, 0.002);
	assert_float_equal(top_height(scene, middle, 1, 1), 5.5 / 9, 0.002);
	/* A source counts tenfold, and air as nothing. */
	assert_float_equal(top_height(scene, (struct block_pos){3, 5, 5}, 1, 0), 87.0 / 11 / 9,
			   0.002);
	assert_float_equal(top_height(scene, (struct block_pos){10, 5, 5}, 1, 0), 0.5 / 9, 0.002);

	const struct quad_shape *top = mesh_scene_face(scene, middle, FACE_UP)->shape;
	assert_int_equal(top->sprite, pack_sprite(scene->pack, "minecraft:block/water_flow"));
	for (int c = 0; c < 4; c++) {
		assert_float_equal(top->v[c], 0.25F + top->corner[c].x / 2, 1e-5);
	}
}

static void falling_water_fills_its_cell(void **state)
{
	struct mesh_scene *scene = *state;
	mesh_scene_fill(scene, (struct block_pos){5, -16, 5}, (struct block_pos){5, 31, 5},
			"water[level=8]");
	assert_int_equal(mesh_scene_build(scene), 16 * 4 * 2);
	assert_int_equal(scene->mesh->shape_count, 0);
	assert_float_equal(mesh_scene_face(scene, middle, FACE_EAST)->shape->corner[0].y, 1, 0);

	/* Behind glass it is the overlay, which has no back. */
	mesh_scene_set(scene, 6, 5, 5, "glass");
	mesh_scene_build(scene);
	assert_int_equal(mesh_scene_count(scene, middle, FACE_EAST), 1);
	assert_int_equal(mesh_scene_face(scene, middle, FACE_EAST)->shape->sprite,
			 pack_sprite(scene->pack, "minecraft:block/water_overlay"));
}

static void a_slab_hides_only_the_fluid_that_it_covers(void **state)
{
	struct mesh_scene *scene = *state;
	mesh_scene_set(scene, 5, 5, 5, "water[level=6]");
	mesh_scene_set(scene, 6, 5, 5, "oak_slab");
	mesh_scene_set(scene, 4, 5, 5, "oak_slab[type=top]");
	mesh_scene_set(scene, 5, 4, 5, "oak_slab[type=top]");
	mesh_scene_build(scene);
	assert_int_equal(mesh_scene_count(scene, middle, FACE_EAST), 0);
	assert_int_equal(mesh_scene_count(scene, middle, FACE_WEST), 2);
	assert_int_equal(mesh_scene_count(scene, middle, FACE_DOWN), 0);
}

static void lava_is_solid_and_untinted(void **state)
{
	struct mesh_scene *scene = *state;
	dig_pool(scene, "lava");
	mesh_scene_build(scene);
	assert_int_equal(scene->mesh->translucent_count, 0);
	const struct scene_face *top = mesh_scene_face(scene, (struct block_pos){5, 6, 5}, FACE_UP);
	assert_int_equal(top->paint.tint, UINT32_MAX);
	assert_int_equal(top->shape->sprite,
			 pack_sprite(scene->pack, "minecraft:block/lava_still"));
}

static void missing_neither_matches_nor_lowers_water(void **state)
{
	struct mesh_scene *scene = *state;
	mesh_scene_fill(scene, (struct block_pos){-16, -16, -16}, (struct block_pos){31, 0, 31},
			"water");
	assert_int_equal(mesh_scene_build(scene), 256 * 2);
	scene->missing_columns = 1 << 5;
	assert_int_equal(mesh_scene_build(scene), (256 + 16) * 2);
	assert_float_equal(top_height(scene, (struct block_pos){15, 0, 3}, 1, 0), SOURCE, 0.002);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCENE_TEST(plants_and_waterlogged_blocks_leave_no_air_pockets),
		SCENE_TEST(level_water_is_merged_and_needs_no_sorting),
		SCENE_TEST(flowing_water_slopes_and_turns_downstream),
		SCENE_TEST(falling_water_fills_its_cell),
		SCENE_TEST(a_slab_hides_only_the_fluid_that_it_covers),
		SCENE_TEST(lava_is_solid_and_untinted),
		SCENE_TEST(missing_neither_matches_nor_lowers_water),
	};
	return test_main(tests);
}
