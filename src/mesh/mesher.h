/* Frozen input in, a mesh out. A mesher is scratch memory for one thread at a time. */
#pragma once

#include "base/util.h"
#include "mesh/mesh.h"
#include "mesh/plan.h"

constexpr size_t MESH_BYTES_LIMIT = 32 * MIB;

struct mesher;

struct mesh_input {
	struct pack *pack;
	const struct neighbourhood *around;
	bool merge;
	/* Both are nullptr without mods. */
	struct plan *plan;
	/* One for each of around->sections; a nullptr entry shows everything. */
	const struct visibility *const *visibility;
	uint32_t worker; /* for the plan's `emit` */
};

struct mesher *mesher_create(void);
void mesher_destroy(struct mesher *mesher);

/*
 * Meshes into the scratch memory, and gives the size that the mesh will have: 0 for a section with
 * no quads that hides nothing, which needs no mesh. -E2BIG past MESH_BYTES_LIMIT.
 */
int mesher_run(struct mesher *mesher, const struct mesh_input *input, size_t *bytes);
/* Allocates the mesh of the last run, whose size was not 0. nullptr when out of memory. */
struct mesh *mesher_take(struct mesher *mesher);

/* Both steps. `*mesh` is nullptr for a section that needs none. */
int mesher_build(struct mesher *mesher, const struct mesh_input *input, struct mesh **mesh);
