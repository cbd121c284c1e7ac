/* The pack's block sprites as the layers of one texture, each with mipmaps of its own. */
#pragma once

#include "pack/blocks.h"
#include "render/pass.h"

/* Starts as zero. */
struct sprite_array {
	GLuint texture;
	uint32_t side, capacity;
	uint32_t count; /* uploaded so far */
	uint32_t wanted_side;
	int64_t tick;
	uint32_t phases[SPRITE_LIMIT];
	uint8_t *mipmaps;
};

/* Leaves it as zero. */
void sprite_array_finish(struct sprite_array *array);
/* Uploads the sprites that are new, or whose animation has moved on, and binds UNIT_SPRITES. */
int sprite_array_update(struct sprite_array *array, const struct pack *pack, int64_t tick);
