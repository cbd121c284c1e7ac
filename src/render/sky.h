/* The sky, the clouds and the screen overlay. The draws follow the rules of pass.h. */
#pragma once

#include "render/gpu.h"

struct sky_pass;
struct frame_packet;

/* nullptr when out of memory. */
struct sky_pass *sky_pass_create(struct gpu *gpu);
void sky_pass_destroy(struct sky_pass *pass);

/* After everything opaque, on a target that was cleared to the fog colour and depth 1. */
void sky_pass_draw(struct sky_pass *pass, const struct frame_packet *packet);
/* After translucent terrain. Blended; tests and writes depth. */
void sky_pass_draw_clouds(struct sky_pass *pass, const struct frame_packet *packet);
/* After everything in the world. False if there is none, or a mod cancelled it. */
bool sky_pass_draw_overlay(struct sky_pass *pass, const struct frame_packet *packet);
