/* What culling knows of the published sections. Owner thread only. */
#pragma once

#include "mesh/mesh.h"

struct grid;

struct grid_section {
	uint64_t connectivity;     /* as in struct mesh */
	const uint16_t *occluders; /* 256 rows as in struct mesh; nullptr if no cell occludes */
	bool published;
};

/* Sections outside this range, and those with no mesh, are open. */
struct grid_column {
	int32_t min_section;
	uint32_t section_count;
	uint32_t published;
	uint64_t since; /* the first revision of the grid that had it */
	struct grid_section *sections;
	uint32_t slots[]; /* the renderer's name for each section's quads; 0 if it has none */
};

struct grid *grid_create(void);
void grid_destroy(struct grid *grid);

/* Copies what it needs of `mesh`. */
int grid_publish(struct grid *grid, struct section_pos pos, const struct mesh *mesh, uint32_t slot);
void grid_retract(struct grid *grid, struct section_pos pos);
/* The sections that have ever been published lie from `low` up to `high`; false if none is now. */
bool grid_height(const struct grid *grid, int32_t *low, int32_t *high);
/* Retracts everything. */
void grid_clear(struct grid *grid);
/* Rises with every change. */
uint64_t grid_revision(const struct grid *grid);

/* Borrowed until the grid next changes. nullptr where nothing is published. */
const struct grid_column *grid_column(const struct grid *grid, struct column_pos pos);
const struct grid_section *grid_section(const struct grid *grid, struct section_pos pos);
uint32_t grid_slot(const struct grid *grid, struct section_pos pos);
