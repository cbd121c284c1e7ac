/* Three sections cubed as plain arrays, and the mesh of the middle one, face by face. */
#pragma once

#include "mesh/mesher.h"
#include "tests/support/packs.h"

constexpr int SCENE_SIDE = 48;

struct scene_cell {
	state_id state;
	biome_id biome; /* that of the lowest corner stands for its 4x4x4 cells */
	uint8_t sky, block_light;
};

/* One cell's share of a quad. */
struct scene_face {
	uint32_t cell;
	const struct quad_shape *shape;
	uint32_t occlusion; /* the nine bits of struct quad */
	uint64_t light;     /* the 48 bits of its corners */
	struct quad_paint paint;
	bool translucent;
};

struct mesh_scene {
	struct pack *pack;
	struct mesher *mesher;
	struct mesh_input input; /* merges; its plan and visibility may be set */
	struct section_pos pos;
	uint32_t missing_columns; /* a bit for each of AROUND_COLUMNS */
	struct scene_cell cells[SCENE_SIDE][SCENE_SIDE][SCENE_SIDE];

	/* Of the last build. */
	state_id states[SNAPSHOT_CELLS];
	biome_id biomes[SNAPSHOT_CELLS];
	struct mesh *mesh;
	struct scene_face *faces;
	uint32_t face_count;
};

/* For cmocka: a scene of air in daylight, with the built-in pack. */
int mesh_scene_setup(void **state);
int mesh_scene_teardown(void **state);
#define SCENE_TEST(name)                                                                           \
	cmocka_unit_test_setup_teardown(name, mesh_scene_setup, mesh_scene_teardown)

/* Starts again, with a pack on top of the built-in one unless `path` is nullptr. */
void mesh_scene_reset(struct mesh_scene *scene, const char *path);
/* Coordinates are local to the middle section, from -16 to 31. */
struct scene_cell *mesh_scene_at(struct mesh_scene *scene, int x, int y, int z);
state_id mesh_scene_state(struct mesh_scene *scene, const char *state);
void mesh_scene_set(struct mesh_scene *scene, int x, int y, int z, const char *state);
/* Both corners are included. */
void mesh_scene_fill(struct mesh_scene *scene, struct block_pos low, struct block_pos high,
		     const char *state);

/* Meshes it, checks what must hold of every mesh, and returns the number of faces. */
uint32_t mesh_scene_build(struct mesh_scene *scene);
/* The faces of a cell that are lit as `face`: how many, and the first of them. */
uint32_t mesh_scene_count(const struct mesh_scene *scene, struct block_pos pos, enum face face);
const struct scene_face *mesh_scene_face(const struct mesh_scene *scene, struct block_pos pos,
					 enum face face);

/* Byte for byte. Either may be nullptr. */
void assert_meshes_equal(const struct mesh *a, const struct mesh *b);
