/*
 * A whole offscreen client for tests of mods, over one column with a stone floor below y 4. The
 * tests of a program share it, and each loads its own mods.
 */
#pragma once

#include "client/client.h"
#include "client/offscreen.h"
#include "tests/support/probes.h"
#include "tests/support/reopen.h"

constexpr int BOOTH_WIDTH = 160;
constexpr int BOOTH_HEIGHT = 120;

struct booth {
	struct settings settings;
	struct client *client;
	struct client_parts *parts;
	struct scene *scene; /* one view, from (8, 8, 1) to the south */
};

/* Reloads the mods as `probes` has them, and settles. The first call makes the client. */
struct booth *booth_load(struct probes *probes);
/* Ends the client, if there is one. */
void booth_close(void);

void booth_write(struct booth *booth, struct block_pos pos, const char *state);
/* Settles and draws. The caller finishes the image. */
struct image booth_picture(struct booth *booth);
/* Draws a frame, and leases its last packet. */
const struct frame_packet *booth_hold_frame(struct booth *booth);
const struct target_descriptor *booth_target(const struct booth *booth);

/* RGB, red in the lowest byte, at a fraction of the picture's width and height. */
uint32_t booth_color(const struct image *image, double x, double y);
/* Finishes both. */
bool booth_same_pictures(struct image a, struct image b);
