#include "render/images.h"

#include "base/log.h"

#include <stdlib.h>
#include <string.h>

constexpr int FIRST_SIDE = 512;
constexpr int LAST_SIDE = 8192;
constexpr int IMAGE_MAX_SIDE = 1024;

/* A row of images of about one height. It gets longer when the atlas grows. */
struct image_shelf {
	uint32_t y, height, used;
	struct image_shelf *next;
};

struct placed_image {
	const struct image *image;
	struct image_place place;
};

static const struct image_place white = {0, 0, 1, 1};

void images_finish(struct images *images)
{
	glDeleteTextures(1, &images->texture);
	map_finish(&images->places);
	arena_finish(&images->arena);
	*images = (struct images){};
}

static void upload(const struct placed_image *placed)
{
	const struct image *image = placed->image;
	struct image_place place = placed->place;
	if (place.width == image->width && place.height == image->height) {
		glTexSubImage2D(GL_TEXTURE_2D, 0, place.x, place.y, place.width, place.height,
				GL_RGBA, GL_UNSIGNED_BYTE, image->pixels);
		return;
	}
	uint8_t row[IMAGE_MAX_SIDE][4];
	for (uint32_t y = 0; y < place.height; y++) {
		uint32_t from_y = (uint32_t)((uint64_t)y * image->height / place.height);
		for (uint32_t x = 0; x < place.width; x++) {
			uint32_t from_x = (uint32_t)((uint64_t)x * image->width / place.width);
			memcpy(row[x], image_pixel(image, from_x, from_y), 4);
		}
		glTexSubImage2D(GL_TEXTURE_2D, 0, place.x, place.y + (GLint)y, place.width, 1,
				GL_RGBA, GL_UNSIGNED_BYTE, row);
	}
}

/* The pack still has every image, so a larger texture is filled from there. */
static void set_side(struct images *images, uint32_t side)
{
	glDeleteTextures(1, &images->texture);
	images->texture = gl_texture_create(GL_RGBA8, side, side);
	images->side = side;
	uint8_t texel[4] = {255, 255, 255, 255};
	upload(&(struct placed_image){&(struct image){1, 1, texel}, white});
	for (size_t i = 0; i < images->places.capacity; i++) {
		if (images->places.entries[i].value) {
			upload(images->places.entries[i].value);
		}
	}
}

void images_bind(struct images *images, uint32_t pack_generation)
{
	glActiveTexture(GL_TEXTURE0 + UNIT_PASS);
	if (!images->texture || images->pack_generation != pack_generation) {
		images_finish(images);
		images->pack_generation = pack_generation;
		images->shelves_bottom = white.height;
		set_side(images, FIRST_SIDE);
	}
	glBindTexture(GL_TEXTURE_2D, images->texture);
}

static bool find_room(struct images *images, struct image_place *place)
{
	struct image_shelf *shelf = images->shelves;
	while (shelf && (shelf->height < place->height || shelf->height >= 2u * place->height ||
			 shelf->used + place->width > images->side)) {
		shelf = shelf->next;
	}
	if (!shelf) {
		if (place->width > images->side ||
		    images->shelves_bottom + place->height > images->side) {
			return false;
		}
		shelf = arena_alloc(&images->arena, sizeof(*shelf));
		if (!shelf) {
			return false;
		}
		*shelf = (struct image_shelf){images->shelves_bottom, place->height, 0,
					      images->shelves};
		images->shelves = shelf;
		images->shelves_bottom += place->height;
	}
	place->x = (uint16_t)shelf->used;
	place->y = (uint16_t)shelf->y;
	shelf->used += place->width;
	return true;
}

static bool make_room(struct images *images, struct image_place *place)
{
	while (!find_room(images, place)) {
		GLint limit = 0;
		glGetIntegerv(GL_MAX_TEXTURE_SIZE, &limit);
		if (images->side * 2 > (uint32_t)MIN(limit, LAST_SIDE)) {
			if (!images->full) {
				log_warn("the pack's entity and font textures do not fit this GPU; "
					 "some are drawn white: use a pack of lower resolution");
			}
			images->full = true;
			return false;
		}
		set_side(images, images->side * 2);
	}
	return true;
}

struct image_place images_place(struct images *images, const struct image *image)
{
	if (!image) {
		return white;
	}
	struct placed_image *placed = map_get(&images->places, (uintptr_t)image);
	if (placed) {
		return placed->place;
	}
	uint32_t shrink = (MAX(image->width, image->height) - 1) / IMAGE_MAX_SIDE + 1;
	struct image_place place = {0, 0, (uint16_t)MAX(1, image->width / shrink),
				    (uint16_t)MAX(1, image->height / shrink)};
	if (!make_room(images, &place)) {
		return white;
	}
	placed = arena_alloc(&images->arena, sizeof(*placed));
	if (!placed) {
		return white;
	}
	*placed = (struct placed_image){image, place};
	if (map_put(&images->places, (uintptr_t)image, placed) < 0) {
		return white;
	}
	upload(placed);
	return place;
}

struct image_place images_place_region(struct images *images, const struct image_region *region)
{
	const struct image *image = region->image;
	struct image_place whole = images_place(images, image);
	if (!image) {
		return whole;
	}
	uint64_t width = whole.width;
	uint64_t height = whole.height;
	return (struct image_place){(uint16_t)(whole.x + region->x * width / image->width),
				    (uint16_t)(whole.y + region->y * height / image->height),
				    (uint16_t)MAX(1, region->width * width / image->width),
				    (uint16_t)MAX(1, region->height * height / image->height)};
}
