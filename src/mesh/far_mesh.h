/* Makes ordinary meshes, in flat colours, of a reduced patch of far terrain. Any thread. */
#pragma once

#include "mesh/far_field.h"
#include "mesh/mesh.h"

struct far_section {
	struct section_pos pos; /* in units of 16 cells */
	struct mesh *mesh;
};

/* Zeroed, it is empty. */
struct far_meshes {
	struct far_section *sections;
	size_t count, capacity;
};

/* On failure `meshes` may hold some. */
int far_meshes_build(struct far_meshes *meshes, const struct far_field *field);
void far_meshes_finish(struct far_meshes *meshes);
