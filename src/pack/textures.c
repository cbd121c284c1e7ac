/* The pack's sprites and whole images, each loaded when first asked for. */
#include "pack/internal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

constexpr int PLAIN_SIDE = 16;

/* Squares of two colours. */
static int add_plain_sprite(struct pack *pack, const uint8_t colors[2][4])
{
	struct image image;
	if (image_init(&image, PLAIN_SIDE, PLAIN_SIDE) < 0) {
		return -ENOMEM;
	}
	for (uint32_t y = 0; y < PLAIN_SIDE; y++) {
		for (uint32_t x = 0; x < PLAIN_SIDE; x++) {
			memcpy(image_pixel(&image, x, y), colors[(x ^ y) / (PLAIN_SIDE / 2)], 4);
		}
	}
	return sprite_init(&pack->sprites[pack->sprite_count++], "", &image, nullptr);
}

int pack_textures_init(struct pack *pack)
{
	static const uint8_t white[2][4] = {{255, 255, 255, 255}, {255, 255, 255, 255}};
	static const uint8_t missing[2][4] = {{176, 96, 176, 255}, {88, 80, 96, 255}};
	pack->sprites = calloc(SPRITE_LIMIT, sizeof(*pack->sprites));
	if (!pack->sprites || add_plain_sprite(pack, white) < 0) {
		return -ENOMEM;
	}
	return add_plain_sprite(pack, missing);
}

void pack_textures_finish(struct pack *pack)
{
	for (uint32_t i = 0; i < pack->sprite_count; i++) {
		sprite_finish(&pack->sprites[i]);
	}
	for (size_t i = 0; i < pack->images.capacity; i++) {
		if (pack->images.entries[i].value) {
			image_finish(pack->images.entries[i].value);
		}
	}
	free(pack->sprites);
	map_finish(&pack->images);
	map_finish(&pack->sprites_by_key);
	atlas_finish(&pack->atlas);
}

/* Returns why not, or nullptr. */
static const char *read_sprite(struct pack *pack, const char *key, struct sprite *sprite)
{
	struct image sheet;
	json_t *meta;
	if (!atlas_load(&pack->atlas, &pack->stack, key, &sheet, &meta)) {
		return "no pack has a readable one";
	}
	pthread_mutex_unlock(&pack->lock);
	int error = sprite_init(sprite, key, &sheet, meta);
	json_decref(meta);
	pthread_mutex_lock(&pack->lock);
	pack->stack.image_bytes += sprite->added_bytes;
	if (error) {
		return error == -E2BIG ? "over the limit of 65536 frames" : pack_no_memory(pack);
	}
	return nullptr;
}

static uint16_t add_sprite(struct pack *pack, struct claim *claim, const char *key)
{
	struct sprite sprite = {};
	const char *cause =
		pack->sprite_count < SPRITE_LIMIT ? read_sprite(pack, key, &sprite) : nullptr;
	if (pack->sprite_count == SPRITE_LIMIT) {
		cause = "over the limit of 2048 block textures in use";
	}
	uint16_t index = (uint16_t)(cause ? SPRITE_MISSING : pack->sprite_count);
	bool entered = cache_settle(pack, claim, &pack->sprites[index]);
	if (entered && !cause) {
		pack->sprites[index] = sprite;
		pack->sprite_count++;
		return index;
	}
	stack_warn(&pack->stack, "texture %s cannot be drawn: %s", key,
		   entered ? cause : "out of memory");
	sprite_finish(&sprite);
	return SPRITE_MISSING;
}

uint16_t pack_load_sprite(struct pack *pack, const char *name)
{
	struct key key = key_full(name);
	if (strcmp(key.text, "minecraft:missingno") == 0) {
		return SPRITE_MISSING;
	}
	struct claim claim;
	const struct sprite *sprite =
		cache_claim(pack, &claim, &pack->sprites_by_key, map_text_key(key.text));
	return sprite ? (uint16_t)(sprite - pack->sprites) : add_sprite(pack, &claim, key.text);
}

uint16_t pack_sprite(struct pack *pack, const char *key)
{
	pthread_mutex_lock(&pack->lock);
	uint16_t sprite = pack_load_sprite(pack, key);
	pthread_mutex_unlock(&pack->lock);
	return sprite;
}

uint32_t pack_sprite_count(const struct pack *pack)
{
	return pack->sprite_count;
}

enum layer pack_sprite_layer(const struct pack *pack, uint16_t sprite)
{
	return layer_of_kinds(pack->sprites[sprite].kinds);
}

uint32_t pack_sprite_mean(const struct pack *pack, uint16_t sprite)
{
	return pack->sprites[sprite].mean;
}

uint32_t pack_sprite_side(const struct pack *pack, uint16_t sprite)
{
	return pack->sprites[sprite].side;
}

uint32_t pack_sprite_phase(const struct pack *pack, uint16_t sprite, int64_t tick)
{
	return sprite_phase(&pack->sprites[sprite], tick);
}

void pack_sprite_mipmaps(const struct pack *pack, uint16_t sprite, int64_t tick, uint32_t side,
			 uint8_t *out)
{
	sprite_mipmaps(&pack->sprites[sprite], tick, side, out);
}

static struct image *add_image(struct pack *pack, struct claim *claim, const char *name)
{
	struct image *image = arena_alloc(&pack->arena, sizeof(*image));
	json_t *meta;
	if (!image) {
		pack_no_memory(pack);
	} else if (stack_texture(&pack->stack, name, image, &meta)) {
		uint32_t size[2];
		sprite_frame_size(image, meta, size);
		texture_crop(image, 0, 0, size[0], size[1]);
		json_decref(meta);
	}
	if (!cache_settle(pack, claim, image) && image) {
		image_finish(image);
	}
	return image;
}

const struct image *pack_load_image(struct pack *pack, const char *name)
{
	struct claim claim;
	const struct image *image =
		cache_claim(pack, &claim, &pack->images, map_text_key(key_full(name).text));
	image = image ? image : add_image(pack, &claim, name);
	return image && image->pixels ? image : nullptr;
}

const struct image *pack_image(struct pack *pack, const char *key)
{
	pthread_mutex_lock(&pack->lock);
	const struct image *image = pack_load_image(pack, key);
	pthread_mutex_unlock(&pack->lock);
	return image;
}

int32_t pack_image_level(struct pack *pack, const char *key)
{
	/* The index never changes, so this needs no lock. */
	const struct stack_file *file =
		stack_find(&pack->stack, key_path("assets", "textures/", key, ".png").text);
	return file ? (int32_t)file->level : -1;
}
