/*
 * Draws the published meshes. Compute passes pick the quads, so a layer is one indirect draw. With
 * occlusion there are two phases: what was seen last frame, then whatever else its depth lets
 * through.
 */
#pragma once

#include "render/attachments.h"
#include "render/meshes.h"

struct terrain_pass;

/* `meshes` outlives the pass. nullptr when out of memory. */
struct terrain_pass *terrain_pass_create(struct gpu *gpu, struct meshes *meshes,
					 const struct renderer_options *options);
void terrain_pass_destroy(struct terrain_pass *pass);

/*
 * Solid and cutout quads. It also picks the translucent ones, for the call below. `clock_s` is as
 * for fade_advance().
 */
int terrain_pass_draw_opaque(struct terrain_pass *pass, const struct attachments *target,
			     const struct view *view, uint32_t view_index, double clock_s);
void terrain_pass_draw_translucent(struct terrain_pass *pass, uint32_t view_index);
/* Ends the fades of all views but these, a bit for each, and frees what no fade shows. */
void terrain_pass_keep_fades(struct terrain_pass *pass, uint32_t views);

/* In the view's last frame. Waits for the GPU. */
uint64_t terrain_pass_quads_drawn(struct terrain_pass *pass, uint32_t view_index);
