#include "render/sprite_array.h"

#include "base/util.h"
#include "pack/mipmap.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Past this, sprites are drawn at half their size, and so on. */
constexpr size_t MAX_BYTES = 512 * MIB;
constexpr unsigned MAX_SIDE = 1024U;
constexpr unsigned CAPACITY_STEP = 256U;

void sprite_array_finish(struct sprite_array *array)
{
	glDeleteTextures(1, &array->texture);
	free(array->mipmaps);
	memset(array, 0, sizeof(*array));
}

static int allocate(struct sprite_array *array, uint32_t side, uint32_t capacity)
{
	sprite_array_finish(array);
	gl_failed();
	glGenTextures(1, &array->texture);
	glBindTexture(GL_TEXTURE_2D_ARRAY, array->texture);
	glTexStorage3D(GL_TEXTURE_2D_ARRAY, __builtin_ctz(side) + 1, GL_RGBA8, (GLsizei)side,
		       (GLsizei)side, (GLsizei)capacity);
	glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_LINEAR);
	glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
	array->mipmaps = malloc(mipmap_bytes(side));
	if (gl_failed() || !array->mipmaps) {
		sprite_array_finish(array);
		return -ENOMEM;
	}
	array->side = side;
	array->capacity = capacity;
	return 0;
}

/* A larger or a further sprite may need a new texture, and then every layer is uploaded again. */
static int make_room(struct sprite_array *array, const struct pack *pack, uint32_t count)
{
	uint32_t wanted = MAX(array->wanted_side, 16U);
	for (uint32_t sprite = array->count; sprite < count; sprite++) {
		wanted = MAX(wanted, MIN(pack_sprite_side(pack, (uint16_t)sprite), MAX_SIDE));
	}
	uint32_t capacity = (count + CAPACITY_STEP - 1) / CAPACITY_STEP * CAPACITY_STEP;
	uint32_t side = wanted;
	while (mipmap_bytes(side) * capacity > MAX_BYTES) {
		side /= 2;
	}
	int error = side != array->side || capacity != array->capacity
			    ? allocate(array, side, capacity)
			    : 0;
	array->wanted_side = wanted;
	return error;
}

static void upload(struct sprite_array *array, const struct pack *pack, uint16_t sprite,
		   int64_t tick)
{
	pack_sprite_mipmaps(pack, sprite, tick, array->side, array->mipmaps);
	const uint8_t *pixels = array->mipmaps;
	for (GLsizei side = (GLsizei)array->side, level = 0; side; side /= 2, level++) {
		glTexSubImage3D(GL_TEXTURE_2D_ARRAY, level, 0, 0, sprite, side, side, 1, GL_RGBA,
				GL_UNSIGNED_BYTE, pixels);
		pixels += (size_t)side * (size_t)side * 4;
	}
}

int sprite_array_update(struct sprite_array *array, const struct pack *pack, int64_t tick)
{
	uint32_t count = pack_sprite_count(pack);
	if (count != array->count && make_room(array, pack, count) < 0) {
		return -ENOMEM;
	}
	glBindTexture(GL_TEXTURE_2D_ARRAY, array->texture);
	for (uint32_t sprite = tick == array->tick ? array->count : 0; sprite < count; sprite++) {
		uint32_t phase = pack_sprite_phase(pack, (uint16_t)sprite, tick);
		if (sprite >= array->count || phase != array->phases[sprite]) {
			upload(array, pack, (uint16_t)sprite, tick);
			array->phases[sprite] = phase;
		}
	}
	array->count = count;
	array->tick = tick;
	gl_texture_bind(UNIT_SPRITES, GL_TEXTURE_2D_ARRAY, array->texture);
	return 0;
}
