/* The published meshes: where each lies in the arena, and the grids that find them. */
#pragma once

#include "cull/grid.h"
#include "cull/view.h"
#include "render/mesh_arena.h"
#include "render/renderer.h"

constexpr int LEVEL_COUNT = 8;

/* What it takes to sort a mesh's translucent quads, and each view's last result. */
struct sorting {
	struct {
		struct pages pages; /* a 32-bit quad index for each */
		float eye[3];
	} order[VIEW_LIMIT];
	float centres[][3];
};

struct published {
	/* What every list reads comes first, and spans two cache lines at most. */
	struct sorting *sorting; /* nullptr if the stored order always serves */
	uint32_t cluster_address;
	uint32_t first_mask; /* one for each cluster, in every view's buffer of masks */
	uint32_t clusters[LAYER_COUNT], quads[LAYER_COUNT];
	uint32_t listed_in[VIEW_LIMIT]; /* the last list of each view that held it, or 0 */
	struct pages pages;             /* the mesh's texels, then one for each cluster */
	struct section_pos pos;
	uint32_t level;
	uint32_t order_page[VIEW_LIMIT]; /* as in `sorting`, which a list then need not touch */
	uint32_t face_count;
	uint32_t next_free;
	/* Revisions: of the meshes for far terrain, and at level 0 `since` of its grid's column. */
	uint64_t since;
};

/* Far terrain that has left its grid, and that some pixels still show. */
struct retired {
	uint32_t slot;
	uint64_t until; /* the first revision without it */
};

struct meshes {
	struct mesh_arena arena;
	struct grid *grids[LEVEL_COUNT];
	struct published *slots; /* slot 0 is never used */
	size_t slot_capacity;
	uint32_t slot_count, first_free;
	struct ranges masks;
	uint64_t revision;       /* rises with every publication and retraction */
	uint64_t drawn_revision; /* of the last frame that may be faded from, or 0 */
	/* By place, so that the order of retraction does not show in the picture. */
	struct retired *retired;
	size_t retired_count, retired_capacity;
	struct renderer_stats totals;
	struct view expected; /* for which new meshes are sorted; or zero */

	struct pages shapes; /* the pack's, from index 0 */
	uint32_t shape_count;

	void *scratch;
	size_t scratch_bytes;
};

int meshes_init(struct meshes *meshes, struct gpu *gpu);
void meshes_finish(struct meshes *meshes);
/* Forgets every mesh, and the pack's shapes. */
void meshes_clear(struct meshes *meshes);

int meshes_publish(struct meshes *meshes, struct section_pos pos, uint32_t level,
		   const struct mesh *mesh);
void meshes_retract(struct meshes *meshes, struct section_pos pos, uint32_t level);
/* Frees the retired meshes that were gone by that revision. */
void meshes_release_retired(struct meshes *meshes, uint64_t revision);

/* Stages the shapes that the pack has gained. */
int meshes_update_shapes(struct meshes *meshes, const struct pack *pack);
/* Stages a new order of the mesh's translucent quads for a view, if its eye has moved enough. */
int meshes_sort(struct meshes *meshes, struct published *mesh, uint32_t view,
		const struct camera *camera, uint32_t tier);
