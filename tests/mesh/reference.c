/* The mesher against the same rules written plainly, one cell at a time, on random scenes. */
#include "tests/support/mesh_scene.h"

#include <stdlib.h>
#include <string.h>

constexpr int SCENES = 24;

struct point {
	int at[3];
};

static struct point moved(struct point point, enum face face)
{
	for (int axis = 0; axis < 3; axis++) {
		point.at[axis] += face_step(face)[axis];
	}
	return point;
}

static struct point point_of(uint32_t cell)
{
	return (struct point){{(int)(cell & 15), (int)(cell >> 8), (int)(cell >> 4 & 15)}};
}

static struct scene_cell cell_at(struct mesh_scene *scene, struct point p)
{
	int column = ((p.at[2] >> 4) + 1) * 3 + (p.at[0] >> 4) + 1;
	return scene->missing_columns >> column & 1
		       ? (struct scene_cell){.sky = 15}
		       : *mesh_scene_at(scene, p.at[0], p.at[1], p.at[2]);
}

static const struct block *block_at(struct mesh_scene *scene, struct point p)
{
	return pack_block(scene->pack, cell_at(scene, p).state);
}

static bool is_opaque(struct mesh_scene *scene, struct point p)
{
	return block_at(scene, p)->flags & BLOCK_OPAQUE;
}

static bool is_hidden(const struct block *own, const struct block *other, enum face face)
{
	enum face back = face ^ 1;
	if ((other->full_faces >> back & 1) ||
	    (own->kin && own->kin == other->kin && (own->kin_faces >> face & 1) &&
	     (other->kin_faces >> back & 1))) {
		return true;
	}
	if (!own->cover[face] || !other->cover[back]) {
		return false;
	}
	for (int v = 0; v < 16; v++) {
		if (own->cover[face]->rows[v] & ~other->cover[back]->rows[v]) {
			return false;
		}
	}
	return true;
}

static void light_corner(struct mesh_scene *scene, struct point base, struct scene_cell middle,
			 int corner, struct scene_face *face)
{
	enum face side = face->shape->light_face;
	enum face s = (side >= FACE_WEST ? FACE_NORTH : FACE_WEST) + (corner & 1);
	enum face t = (side <= FACE_UP ? FACE_NORTH : FACE_DOWN) + (unsigned)(corner >> 1);
	struct point beside[3] = {moved(base, s), moved(base, t), moved(moved(base, s), t)};
	if (is_opaque(scene, beside[0]) && is_opaque(scene, beside[1])) {
		beside[2] = beside[0];
	}
	uint64_t sky = middle.sky;
	uint64_t block = middle.block_light;
	for (int i = 0; i < 3; i++) {
		struct scene_cell cell = cell_at(scene, beside[i]);
		cell = cell.sky || cell.block_light ? cell : middle;
		sky += cell.sky;
		block += cell.block_light;
		face->occlusion +=
			block_at(scene, beside[i])->flags & BLOCK_SHADES ? 1U << corner * 2 : 0;
	}
	face->light |= (sky | block << 6) << corner * 12;
}

static struct scene_face expect_face(struct mesh_scene *scene, uint32_t cell,
				     const struct model *model, const struct model_quad *quad)
{
	struct scene_face face = {.cell = cell,
				  .shape = pack_shape(scene->pack, quad->shape),
				  .translucent = quad->layer == LAYER_TRANSLUCENT};
	struct point own = point_of(cell);
	struct point beyond = moved(own, quad->light_face);
	struct point base = quad->flags & QUAD_ON_BORDER ? beyond : own;
	uint8_t emission = block_at(scene, own)->emission;
	if (!model->ambient_occlusion || emission) {
		struct scene_cell from = cell_at(
			scene, quad->cull_face == FACE_NONE ? base : moved(own, quad->cull_face));
		face.light = shade_flat(from.sky * 4U, MAX(from.block_light, emission) * 4U);
		return face;
	}
	struct scene_cell middle = cell_at(scene, is_opaque(scene, beyond) ? base : beyond);
	face.occlusion = block_at(scene, base)->flags & BLOCK_SHADES ? 256 : 0;
	for (int corner = 0; corner < 4; corner++) {
		light_corner(scene, base, middle, corner, &face);
	}
	return face;
}

/* Variants and sprites are tested elsewhere, so a shape counts only for its side. */
static int compare_faces(const void *first, const void *second)
{
	const struct scene_face *faces[2] = {first, second};
	uint64_t keys[2][2];
	for (int i = 0; i < 2; i++) {
		keys[i][0] = (uint64_t)faces[i]->cell << 16 | faces[i]->occlusion << 4 |
			     (uint64_t)faces[i]->shape->light_face << 1 | faces[i]->translucent;
		keys[i][1] = faces[i]->light;
	}
	return memcmp(keys[0], keys[1], sizeof(keys[0]));
}

static void check_faces(struct mesh_scene *scene)
{
	struct scene_face *expected = calloc(scene->face_count + 1, sizeof(*expected));
	uint32_t count = 0;
	for (uint32_t cell = 0; cell < SECTION_CELLS; cell++) {
		const struct block *block = block_at(scene, point_of(cell));
		for (uint32_t part = 0; part < block->part_count; part++) {
			const struct model *model = block->parts[part].models;
			for (uint32_t i = 0; i < model->quad_count; i++) {
				enum face cull = model->quads[i].cull_face;
				if (cull == FACE_NONE ||
				    !is_hidden(block, block_at(scene, moved(point_of(cell), cull)),
					       cull)) {
					assert_true(count < scene->face_count);
					expected[count++] =
						expect_face(scene, cell, model, &model->quads[i]);
				}
			}
		}
	}
	assert_int_equal(count, scene->face_count);
	qsort(expected, count, sizeof(*expected), compare_faces);
	qsort(scene->faces, count, sizeof(*expected), compare_faces);
	for (uint32_t i = 0; i < count; i++) {
		assert_int_equal(scene->faces[i].cell, expected[i].cell);
		assert_int_equal(scene->faces[i].occlusion, expected[i].occlusion);
		assert_int_equal(scene->faces[i].light, expected[i].light);
		assert_int_equal(compare_faces(&scene->faces[i], &expected[i]), 0);
	}
	free(expected);
}

static void check_snapshot(struct mesh_scene *scene)
{
	for (int i = 0; i < SNAPSHOT_CELLS; i++) {
		int x = i % SNAPSHOT_SIDE - 1;
		int z = i / SNAPSHOT_SIDE % SNAPSHOT_SIDE - 1;
		int y = i / SNAPSHOT_LAYER - 1;
		if (scene->missing_columns >> around_index(x >> 4, -1, z >> 4) & 1) {
			assert_int_equal(scene->states[i], STATE_MISSING);
		} else {
			assert_int_equal(scene->states[i], mesh_scene_at(scene, x, y, z)->state);
			assert_int_equal(scene->biomes[i],
					 mesh_scene_at(scene, x & ~3, y & ~3, z & ~3)->biome);
		}
	}
}

/* The sides that the open cells joined to `start` touch. */
static uint32_t flood(bool *closed, uint32_t start)
{
	uint32_t stack[SECTION_CELLS] = {start};
	uint32_t sides = 0;
	closed[start] = true;
	for (uint32_t count = 1; count > 0;) {
		struct point point = point_of(stack[--count]);
		for (enum face face = 0; face < FACE_COUNT; face++) {
			struct point next = moved(point, face);
			uint32_t cell =
				cell_of((struct block_pos){next.at[0], next.at[1], next.at[2]});
			if ((next.at[0] | next.at[1] | next.at[2]) & ~15) {
				sides |= 1U << face;
			} else if (!closed[cell]) {
				closed[cell] = true;
				stack[count++] = cell;
			}
		}
	}
	return sides;
}

static void check_sight(struct mesh_scene *scene)
{
	bool closed[SECTION_CELLS];
	for (uint32_t cell = 0; cell < SECTION_CELLS; cell++) {
		closed[cell] = is_opaque(scene, point_of(cell));
		assert_int_equal(scene->mesh->occluders[cell >> 4] >> (cell & 15) & 1,
				 closed[cell]);
	}
	uint64_t connectivity = 0;
	for (uint32_t cell = 0; cell < SECTION_CELLS; cell++) {
		uint32_t sides = closed[cell] ? 0 : flood(closed, cell);
		for (int pair = 0; pair < 36; pair++) {
			connectivity |= (uint64_t)(sides >> pair / 6 & sides >> pair % 6 & 1)
					<< pair;
		}
	}
	assert_int_equal(scene->mesh->connectivity, connectivity);
}

/* Every third scene has large, evenly lit boxes that merge; the others are noise. */
static void scatter(struct mesh_scene *scene, uint64_t *seed, int round)
{
	static const char *const names[] = {"dirt",
					    "glass",
					    "oak_leaves",
					    "grass_block",
					    "red_stained_glass",
					    "glowstone",
					    "oak_slab",
					    "oak_slab[type=top]",
					    "oak_stairs[facing=east]",
					    "torch",
					    "snow[layers=3]",
					    "oak_fence[north=true,east=true]",
					    "short_grass",
					    "glass_pane[west=true,east=true]",
					    "dirt_path",
					    "ice",
					    "cobblestone_wall[up=true]",
					    "white_carpet",
					    "nothing:known"};
	state_id states[ARRAY_LEN(names) + 90];
	uint32_t kinds = (uint32_t[]){3, 14, 19, 40, ARRAY_LEN(states)}[round % 5];
	for (uint32_t i = 0; i < kinds; i++) {
		states[i] = mesh_scene_state(
			scene, i < ARRAY_LEN(names) ? names[i] : test_format("more:b%u", i));
	}
	state_id stone = mesh_scene_state(scene, "stone");
	biome_id biomes[] = {BIOME_PLAINS,
			     (biome_id)states_biome(pack_states(scene->pack), "minecraft:desert")};
	uint32_t stone_share = test_random(seed, 90);
	bool boxes = round % 3 == 0;
	for (int i = 0; i < SCENE_SIDE * SCENE_SIDE * SCENE_SIDE; i++) {
		int x = i % SCENE_SIDE;
		int z = i / SCENE_SIDE % SCENE_SIDE;
		int y = i / SCENE_SIDE / SCENE_SIDE;
		struct scene_cell *cell = &scene->cells[y][z][x];
		if (boxes && (x % 5 || y % 5 || z % 5)) {
			*cell = scene->cells[y - y % 5][z - z % 5][x - x % 5];
			continue;
		}
		cell->state = test_random(seed, 100) < stone_share ? stone
			      : test_random(seed, 2) ? STATE_AIR
						     : states[test_random(seed, kinds)];
		cell->biome = boxes ? BIOME_PLAINS : biomes[test_random(seed, 2)];
		bool lit = cell->state != stone;
		cell->sky = (uint8_t)(lit && round % 4 ? test_random(seed, 16) : 0);
		cell->block_light =
			(uint8_t)(lit && test_random(seed, 2) ? test_random(seed, 16) : 0);
	}
	scene->missing_columns = round % 2 ? test_random(seed, 512) & ~16U : 0;
	scene->pos = (struct section_pos){(int32_t)test_random(seed, 200) - 100, round - 4, -round};
}

static void faces_light_and_sight_match_the_reference(void **state)
{
	struct mesh_scene *scene = *state;
	uint64_t seed = 2;
	uint32_t merged = 0;
	for (int round = 0; round < SCENES; round++) {
		scatter(scene, &seed, round);
		for (int merge = 0; merge < 2; merge++) {
			scene->input.merge = merge;
			assert_true(mesh_scene_build(scene) > 0);
			check_faces(scene);
			assert_true(merge || scene->mesh->quad_count == scene->face_count);
		}
		merged += scene->face_count - scene->mesh->quad_count;
		check_sight(scene);
		check_snapshot(scene);
	}
	assert_true(merged > 2000);
}

static void a_mesh_does_not_depend_on_what_came_before(void **state)
{
	struct mesh_scene *scene = *state;
	struct mesher *used = scene->mesher;
	uint64_t seed = 3;
	for (int round = 0; round < 6; round++) {
		scatter(scene, &seed, round);
		for (int i = 0; i < 40; i++) {
			mesh_scene_set(scene, i % 5, 3, i / 5,
				       test_format("water[level=%d]", i * i % 7));
		}
		mesh_scene_build(scene);
		struct mesh *first = scene->mesh;
		scene->mesh = nullptr;
		scene->mesher = mesher_create();
		mesh_scene_build(scene);
		assert_meshes_equal(first, scene->mesh);
		mesh_destroy(first);
		mesher_destroy(scene->mesher);
		scene->mesher = used;
	}
}

static void sections_that_show_nothing(void **state)
{
	struct mesh_scene *scene = *state;
	mesh_scene_fill(scene, (struct block_pos){0, 0, 0}, (struct block_pos){5, 5, 5},
			"cave_air");
	mesh_scene_build(scene);
	assert_null(scene->mesh);

	mesh_scene_fill(scene, (struct block_pos){-16, -16, -16}, (struct block_pos){31, 31, 31},
			"stone");
	assert_int_equal(mesh_scene_build(scene), 0);
	check_sight(scene);
	mesh_scene_set(scene, 20, 3, 3, "air");
	assert_int_equal(mesh_scene_build(scene), 0);
	check_sight(scene);
	for (enum face face = 0; face < FACE_COUNT; face++) {
		const int8_t *step = face_step(face);
		struct scene_cell *cell = mesh_scene_at(scene, step[0] ? step[0] > 0 ? 16 : -1 : 15,
							step[1] ? step[1] > 0 ? 16 : -1 : 15,
							step[2] ? step[2] > 0 ? 16 : -1 : 15);
		state_id stone = cell->state;
		cell->state = STATE_AIR;
		assert_int_equal(mesh_scene_build(scene), 1);
		cell->state = stone;
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCENE_TEST(faces_light_and_sight_match_the_reference),
		SCENE_TEST(a_mesh_does_not_depend_on_what_came_before),
		SCENE_TEST(sections_that_show_nothing),
	};
	return test_main(tests);
}
