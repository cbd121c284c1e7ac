/* The pass that draws a draw list. See render/pass.h for the state that it expects. */
#pragma once

#include "base/draw_list.h"
#include "pack/pack.h"
#include "render/gpu.h"

struct draw_pass;

/* nullptr when out of memory. */
struct draw_pass *draw_pass_create(struct gpu *gpu);
void draw_pass_destroy(struct draw_pass *pass);

/*
 * Draws the commands of one stage, with the font and images of `pack`. Where
 * draw_list_reads_depth() says so, the scene's depth is bound at UNIT_SCENE_DEPTH.
 */
void draw_pass_draw(struct draw_pass *pass, struct pack *pack, const struct draw_list *list,
		    enum draw_stage stage);
