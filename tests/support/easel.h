/* The renderer by itself, on real GL: flat-coloured meshes in, pixels out. */
#pragma once

#include "render/packet.h"
#include "render/renderer.h"

struct easel {
	struct states *states;
	struct pack *pack;
	struct gpu *gpu;
	struct target *target;
	struct renderer *renderer;
	struct readback *readback;
	/* Full light, no fog and no sky; it looks north from (8, 8, 15) until a test moves it. */
	struct frame_packet packet;
	struct camera camera;
	struct image picture; /* of the last easel_draw() */
};

/* A south-facing square that fills the side of a cell. */
struct easel_square {
	uint32_t x, y, z;
	uint32_t color; /* RGBA, red in the lowest byte */
};

/* cmocka's set-up and teardown; the state is the easel, with a 64x48 target. */
int easel_open(void **state);
int easel_close(void **state);
#define ON_EASEL(test) cmocka_unit_test_setup_teardown(test, easel_open, easel_close)

void easel_publish(struct easel *easel, struct section_pos pos, enum layer layer,
		   const struct easel_square *squares, uint32_t count);
/* Draws one frame of one view over the whole target, and reads it back. */
void easel_draw(struct easel *easel);
/* RGB, red in the lowest byte, at a fraction of the picture's width and height. */
uint32_t easel_color(const struct easel *easel, double x, double y);
