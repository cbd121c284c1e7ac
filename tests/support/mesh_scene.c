#include "tests/support/mesh_scene.h"

#include <stdlib.h>
#include <string.h>

struct scene_cell *mesh_scene_at(struct mesh_scene *scene, int x, int y, int z)
{
	return &scene->cells[y + 16][z + 16][x + 16];
}

state_id mesh_scene_state(struct mesh_scene *scene, const char *state)
{
	int32_t id = states_parse(pack_states(scene->pack), state);
	assert_true(id >= 0);
	return (state_id)id;
}

void mesh_scene_set(struct mesh_scene *scene, int x, int y, int z, const char *state)
{
	mesh_scene_at(scene, x, y, z)->state = mesh_scene_state(scene, state);
}

void mesh_scene_fill(struct mesh_scene *scene, struct block_pos low, struct block_pos high,
		     const char *state)
{
	state_id id = mesh_scene_state(scene, state);
	for (int y = low.y; y <= high.y; y++) {
		for (int z = low.z; z <= high.z; z++) {
			for (int x = low.x; x <= high.x; x++) {
				mesh_scene_at(scene, x, y, z)->state = id;
			}
		}
	}
}

void mesh_scene_reset(struct mesh_scene *scene, const char *path)
{
	if (scene->pack) {
		test_pack_close(scene->pack);
	}
	scene->pack = test_pack_open(path, nullptr);
	scene->input = (struct mesh_input){.pack = scene->pack, .merge = true};
	for (int i = 0; i < SCENE_SIDE * SCENE_SIDE * SCENE_SIDE; i++) {
		scene->cells[i / SCENE_SIDE / SCENE_SIDE][i / SCENE_SIDE % SCENE_SIDE]
			    [i % SCENE_SIDE] = (struct scene_cell){.sky = 15};
	}
}

int mesh_scene_setup(void **state)
{
	struct mesh_scene *scene = calloc(1, sizeof(*scene));
	assert_non_null(scene);
	assert_non_null(scene->mesher = mesher_create());
	mesh_scene_reset(scene, nullptr);
	*state = scene;
	return 0;
}

int mesh_scene_teardown(void **state)
{
	struct mesh_scene *scene = *state;
	mesher_destroy(scene->mesher);
	mesh_destroy(scene->mesh);
	test_pack_close(scene->pack);
	free(scene->faces);
	free(scene);
	return 0;
}

static const struct section *pack_section(struct mesh_scene *scene, int dx, int dy, int dz)
{
	state_id states[SECTION_CELLS];
	biome_id biomes[SECTION_BIOME_CELLS];
	uint8_t light[2][SECTION_LIGHT_BYTES] = {{}};
	for (int i = SECTION_CELLS - 1; i >= 0; i--) {
		int x = i & 15;
		int y = i >> 8;
		int z = i >> 4 & 15;
		const struct scene_cell *cell =
			mesh_scene_at(scene, dx * 16 + x, dy * 16 + y, dz * 16 + z);
		states[i] = cell->state;
		biomes[y / 4 << 4 | z / 4 << 2 | x / 4] = cell->biome;
		light[0][i / 2] |= (uint8_t)(cell->sky << i % 2 * 4);
		light[1][i / 2] |= (uint8_t)(cell->block_light << i % 2 * 4);
	}
	const struct section *section =
		section_create(states, biomes, (struct section_light){.nibbles = light[0]},
			       (struct section_light){.nibbles = light[1]});
	assert_non_null(section);
	return section;
}

static void check_cluster(const struct mesh_scene *scene, const struct cluster *cluster)
{
	assert_in_range(cluster->count, 1, CLUSTER_QUADS);
	assert_in_range(cluster->layer, LAYER_SOLID, LAYER_CUTOUT);
	for (uint32_t i = 0; i < cluster->count; i++) {
		float at[4][3];
		mesh_quad_corners(scene->mesh, scene->pack, scene->mesh->quads[cluster->first + i],
				  at);
		for (int n = 0; n < 12; n++) {
			float coordinate = at[n / 3][n % 3];
			assert_true(coordinate >= cluster->low[n % 3] &&
				    coordinate <= cluster->high[n % 3]);
		}
		/* Seen from where it faces, its corners run counter-clockwise. */
		float turn = 0;
		for (int axis = 0; axis < 3; axis++) {
			int u = (axis + 1) % 3;
			int v = (axis + 2) % 3;
			turn += (float)face_step(cluster->facing)[axis] *
				((at[2][u] - at[0][u]) * (at[3][v] - at[1][v]) -
				 (at[2][v] - at[0][v]) * (at[3][u] - at[1][u]));
		}
		assert_true(cluster->facing == FACE_NONE || turn > 0);
	}
}

static void check_clusters(const struct mesh_scene *scene)
{
	const struct mesh *mesh = scene->mesh;
	uint32_t next = 0;
	int last_order = 0;
	for (const struct cluster *cluster = mesh->clusters;
	     cluster < mesh->clusters + mesh->cluster_count; cluster++) {
		int order = cluster->layer * 8 + cluster->facing;
		assert_true(order >= last_order);
		assert_int_equal(cluster->first, next);
		check_cluster(scene, cluster);
		last_order = order;
		next += cluster->count;
	}
	assert_int_equal(next + mesh->translucent_count, mesh->quad_count);
}

static void list_faces(struct mesh_scene *scene, uint32_t index)
{
	const struct mesh *mesh = scene->mesh;
	struct quad quad = mesh->quads[index];
	assert_true(quad.look >> 16 < mesh->shade_count);
	struct scene_face face = {.shape = mesh_quad_shape(mesh, scene->pack, quad),
				  .occlusion = quad.place >> 20 & 511,
				  .light = mesh->shades[quad.look >> 16].light << 16 >> 16,
				  .paint = mesh_quad_paint(mesh, quad),
				  .translucent =
					  index >= mesh->quad_count - mesh->translucent_count};
	assert_false(face.translucent && mesh->needs_sorting && (quad.place >> 12 & 255));
	uint32_t step_s = face.shape->light_face >= FACE_WEST ? 16 : 1;
	uint32_t step_t = face.shape->light_face <= FACE_UP ? 16 : 256;
	for (uint32_t t = 0; t <= (quad.place >> 16 & 15); t++) {
		for (uint32_t s = 0; s <= (quad.place >> 12 & 15); s++) {
			face.cell = (quad.place & 0xfff) + s * step_s + t * step_t;
			assert_true(scene->face_count < mesh->face_count);
			scene->faces[scene->face_count++] = face;
		}
	}
}

uint32_t mesh_scene_build(struct mesh_scene *scene)
{
	const struct column *columns[AROUND_COLUMNS] = {};
	for (int i = 0; i < AROUND_COLUMNS; i++) {
		if (scene->missing_columns >> i & 1) {
			continue;
		}
		struct column *column = column_create(
			(struct column_pos){scene->pos.x + i % 3 - 1, scene->pos.z + i / 3 - 1},
			scene->pos.y - 1, 3);
		assert_non_null(columns[i] = column);
		column->sky_above = 15;
		for (int y = 0; y < 3; y++) {
			column->sections[y] = pack_section(scene, i % 3 - 1, y - 1, i / 3 - 1);
		}
	}
	struct neighbourhood around;
	neighbourhood_init(&around, columns, scene->pos.y);
	snapshot_states(&around, scene->states);
	snapshot_biomes(&around, scene->biomes);
	struct mesh_input input = scene->input;
	input.around = &around;
	mesh_destroy(scene->mesh);
	assert_int_equal(mesher_build(scene->mesher, &input, &scene->mesh), 0);
	for (int i = 0; i < AROUND_COLUMNS; i++) {
		column_release(columns[i]);
	}
	free(scene->faces);
	scene->faces = calloc(scene->mesh ? scene->mesh->face_count + 1 : 1, sizeof(*scene->faces));
	scene->face_count = 0;
	if (scene->mesh) {
		check_clusters(scene);
		for (uint32_t i = 0; i < scene->mesh->quad_count; i++) {
			list_faces(scene, i);
		}
		assert_int_equal(scene->face_count, scene->mesh->face_count);
	}
	return scene->face_count;
}

static bool is_at(const struct scene_face *found, struct block_pos pos, enum face face)
{
	return found->cell == cell_of(pos) && found->shape->light_face == face;
}

uint32_t mesh_scene_count(const struct mesh_scene *scene, struct block_pos pos, enum face face)
{
	uint32_t count = 0;
	for (uint32_t i = 0; i < scene->face_count; i++) {
		count += is_at(&scene->faces[i], pos, face);
	}
	return count;
}

const struct scene_face *mesh_scene_face(const struct mesh_scene *scene, struct block_pos pos,
					 enum face face)
{
	uint32_t i = 0;
	while (i < scene->face_count && !is_at(&scene->faces[i], pos, face)) {
		i++;
	}
	assert_true(i < scene->face_count);
	return &scene->faces[i];
}

void assert_meshes_equal(const struct mesh *a, const struct mesh *b)
{
	assert_int_equal(a ? a->bytes : 0, b ? b->bytes : 0);
	if (a && b) {
		assert_int_equal(a->face_count, b->face_count);
		assert_int_equal(a->connectivity, b->connectivity);
		assert_int_equal(a->needs_sorting, b->needs_sorting);
		assert_memory_equal(a->occluders, b->occluders, sizeof(a->occluders));
		size_t header_bytes = (size_t)((const char *)a->texels - (const char *)a);
		assert_true(memcmp(a->texels, b->texels, a->bytes - header_bytes) == 0);
	}
}
