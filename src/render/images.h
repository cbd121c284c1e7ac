/* An atlas of a pack's images, each uploaded when it is first drawn. Read it with texelFetch. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "pack/text.h"
#include "render/pass.h"

/* In texels, which stay where they are when the atlas grows. */
struct image_place {
	uint16_t x, y, width, height;
};

/* A zeroed atlas is empty. */
struct images {
	GLuint texture;
	uint32_t side, pack_generation;
	struct map places; /* by the image's address */
	struct arena arena;
	struct image_shelf *shelves;
	uint32_t shelves_bottom;
	bool full;
};

void images_finish(struct images *images);
/* Binds it to UNIT_PASS, after emptying it if it holds another pack's images. */
void images_bind(struct images *images, uint32_t pack_generation);
/*
 * While it is bound. Very large images are placed at a smaller size. nullptr, or an image that does
 * not fit, gets one white texel.
 */
struct image_place images_place(struct images *images, const struct image *image);
/* The same for a part of an image. */
struct image_place images_place_region(struct images *images, const struct image_region *region);
