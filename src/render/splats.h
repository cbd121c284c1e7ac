/*
 * Draws small opaque quads in compute shaders, for GPUs whose rasteriser is the slow part. The
 * terrain pass fills the list, and has bound the arena and its own uniforms and buffers.
 */
#pragma once

#include "render/sized.h"

/* Starts as zero. */
struct splats {
	uint32_t width, height;
	struct sized_buffer list, pixels;
	struct sized_texture depth, color, tiles;
};

void splats_finish(struct splats *splats);
/* Makes room for a target of that size, and binds the list for the terrain pass. */
bool splats_fit(struct splats *splats, struct gpu *gpu, uint32_t width, uint32_t height);

/* Draws what is in the list into pixels of its own. */
void splats_draw(struct splats *splats, struct gpu *gpu);
/* Puts the nearer of their depth and UNIT_SCENE_DEPTH's in its place, and empties the list. */
void splats_add_depth(struct splats *splats, struct gpu *gpu);
/*
 * Draws the pixels into the target, and empties them and the list. Their number of quads goes to
 * that word of the terrain pass's draws.
 */
void splats_show(struct splats *splats, struct gpu *gpu, uint32_t count_word);
