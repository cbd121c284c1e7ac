/* Draws frame packets. It holds the published meshes, and cannot reach the world. Owner only. */
#pragma once

#include "cull/grid.h"
#include "cull/view.h"
#include "pack/pack.h"
#include "render/target.h"

struct renderer;
struct frame_packet;

struct renderer_options {
	bool connectivity; /* cull by the sections' connectivity */
	bool occlusion;    /* cull by depth on the GPU, where that is the faster way */
};

struct renderer_stats {
	uint64_t faces, quads, mesh_bytes; /* of all published meshes */
	uint64_t quads_drawn;              /* in the last frame, over its views */
};

int renderer_create(struct renderer **out, struct gpu *gpu, struct pack *pack,
		    const struct renderer_options *options);
void renderer_destroy(struct renderer *renderer);
/* A resource reload. Every mesh is retracted: theirs were the old pack's shapes. */
void renderer_set_pack(struct renderer *renderer, struct pack *pack);

/* The first view of the next frame, for which meshes are then made ready as they arrive. */
void renderer_expect(struct renderer *renderer, const struct view *view);
/*
 * Uploads a section's mesh in place of its last one, and enters it in the grid. `level` 0 is full
 * detail. Level n is far terrain with cells of 2^n blocks, and `pos` in units of its own size.
 * Where a view has far terrain, a change of level reaches its picture gradually (render/fade.h).
 */
int renderer_publish(struct renderer *renderer, struct section_pos pos, uint32_t level,
		     const struct mesh *mesh);
void renderer_retract(struct renderer *renderer, struct section_pos pos, uint32_t level);
const struct grid *renderer_grid(const struct renderer *renderer);

/*
 * A frame: begin, one draw for each view, end. A packet of another target or resource generation
 * is refused with -ESTALE. Then swap the target, or read it back.
 */
int renderer_begin(struct renderer *renderer, struct target *target);
int renderer_draw(struct renderer *renderer, const struct frame_packet *packet);
/* Screen-space commands over the whole upright picture: captions, figures, the loading screen. */
struct draw_list;
void renderer_draw_screen(struct renderer *renderer, const struct draw_list *list);
void renderer_end(struct renderer *renderer);

/* Waits for the GPU, so it is not for every frame. */
struct renderer_stats renderer_stats(struct renderer *renderer);
/* The published meshes' share of it, which waits for nothing. */
uint64_t renderer_mesh_bytes(const struct renderer *renderer);
