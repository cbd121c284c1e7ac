/* What atlases/blocks.json makes of a sprite's name: another file, a part of one, a recolouring. */
#pragma once

#include "pack/stack.h"

constexpr int ATLAS_MAX_SOURCES = 16384;

struct atlas {
	json_t *sources; /* of all packs, the one that wins first; nullptr until first used */
};

void atlas_finish(struct atlas *atlas);

/*
 * Loads a sprite's picture, all frames of it; false if there is none. A name that no source makes
 * is taken as a texture's. `meta` becomes its .mcmeta, the caller's to drop, or nullptr.
 */
bool atlas_load(struct atlas *atlas, struct stack *stack, const char *key, struct image *image,
		json_t **meta);
/* Cuts a picture down to a rectangle that lies within it. */
void texture_crop(struct image *image, uint32_t x, uint32_t y, uint32_t width, uint32_t height);
