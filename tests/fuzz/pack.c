/*
 * The input is a zip, or else the files of one pack in the order below, with form feeds between
 * them. The last may hold form feeds; without it, the texture is a fixed one.
 */
#include "tests/fuzz/fuzz.h"

#include "base/log.h"
#include "pack/environment.h"
#include "pack/font.h"
#include "pack/pack.h"

#include <assert.h>
#include <libdeflate.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *const paths[] = {
	"assets/minecraft/blockstates/b.json",  "assets/minecraft/models/m.json",
	"assets/minecraft/models/p.json",       "assets/minecraft/textures/t.png.mcmeta",
	"assets/minecraft/atlases/blocks.json", "pack.mcmeta",
	"assets/minecraft/font/default.json",   "data/minecraft/worldgen/biome/plains.json",
	"data/minecraft/dimension_type/d.json", "assets/minecraft/textures/t.png",
};

constexpr int LOCAL_HEADER = 0x04034b50;
constexpr int CENTRAL_HEADER = 0x02014b50;
constexpr int END_OF_ZIP = 0x06054b50;

struct part {
	const uint8_t *data;
	size_t size;
};

static void put(FILE *zip, uint64_t value, size_t bytes)
{
	fwrite(&value, bytes, 1, zip);
}

/* What the two headers of a stored entry share. */
static void put_entry(FILE *zip, const char *path, struct part part)
{
	put(zip, 10, 6);
	put(zip, 0, 4);
	put(zip, libdeflate_crc32(0, part.data, part.size), 4);
	put(zip, part.size, 4);
	put(zip, part.size, 4);
	put(zip, strlen(path), 4);
}

/* By hand and in memory: a folder, or libzip, would take longer than the code under test. */
static void put_zip(FILE *zip, const struct part *parts)
{
	uint64_t offsets[ARRAY_LEN(paths)];
	uint64_t count = 0;
	for (size_t i = 0; i < ARRAY_LEN(paths); i++) {
		offsets[i] = (uint64_t)ftell(zip);
		if (parts[i].size) {
			put(zip, LOCAL_HEADER, 4);
			put_entry(zip, paths[i], parts[i]);
			fputs(paths[i], zip);
			fwrite(parts[i].data, 1, parts[i].size, zip);
		}
	}
	uint64_t directory = (uint64_t)ftell(zip);
	for (size_t i = 0; i < ARRAY_LEN(paths); i++) {
		if (parts[i].size) {
			put(zip, CENTRAL_HEADER, 6);
			put_entry(zip, paths[i], parts[i]);
			put(zip, 0, 6);
			put(zip, offsets[i] << 32, 8);
			fputs(paths[i], zip);
			count++;
		}
	}
	uint64_t end = (uint64_t)ftell(zip);
	put(zip, END_OF_ZIP, 8);
	put(zip, count << 16 | count, 4);
	put(zip, end - directory, 4);
	put(zip, directory, 6);
}

static void write_pack(FILE *zip, const uint8_t *data, size_t size, struct part texture)
{
	struct part parts[ARRAY_LEN(paths)];
	size_t at = 0;
	for (size_t i = 0; i + 1 < ARRAY_LEN(paths); i++) {
		const uint8_t *end = at < size ? memchr(data + at, '\f', size - at) : nullptr;
		parts[i] = (struct part){data + at, end ? (size_t)(end - data) - at : size - at};
		at += parts[i].size + (end != nullptr);
	}
	parts[ARRAY_LEN(paths) - 1] = at < size ? (struct part){data + at, size - at} : texture;
	fseek(zip, 0, SEEK_SET);
	if (size >= 2 && memcmp(data, "PK", 2) == 0) {
		fwrite(data, 1, size, zip);
	} else {
		put_zip(zip, parts);
	}
	if (fflush(zip) != 0 || ftruncate(fileno(zip), ftell(zip)) < 0) {
		abort();
	}
}

static void use(struct pack *pack, state_id state)
{
	const struct block *block = pack_block(pack, state);
	assert(!block->problem == !(block->flags & BLOCK_PLACEHOLDER));
	for (uint32_t i = 0; i < pack_shape_count(pack); i++) {
		const struct quad_shape *shape = pack_shape(pack, i);
		assert(shape->sprite < pack_sprite_count(pack) && shape->light_face < FACE_COUNT);
		for (size_t c = 0; c < 4; c++) {
			assert(fmaxf(fabsf(shape->corner[c].x), fabsf(shape->corner[c].y)) < 127);
			assert(fabsf(shape->corner[c].z) < 127 &&
			       isfinite(shape->corner[c].u + shape->v[c]));
		}
	}
	uint8_t mipmaps[(16 + 4 + 1) * 4];
	for (uint32_t sprite = 0; sprite < pack_sprite_count(pack); sprite++) {
		pack_sprite_mipmaps(pack, (uint16_t)sprite, 7, 4, mipmaps);
	}
	const struct glyph *glyph = pack_glyph(pack, 'a');
	assert(!glyph->image || glyph->x + glyph->width <= glyph->image->width);
	struct attributes attributes = pack_dimension_look(pack, "d", "d")->attributes;
	pack_biome_attributes(pack, BIOME_PLAINS, &attributes);
	pack_biome_tint(pack, BIOME_PLAINS, TINT_GRASS, 1, 2);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct states *states;
	static struct part texture;
	static FILE *zip;
	static char path[32];
	if (!states) {
		uint8_t pixels[4 * 6 * 4] = {1, 2, 3};
		void *png;
		zip = fdopen(memfd_create("pack", MFD_CLOEXEC), "w");
		states = states_create();
		if (!zip || !states ||
		    image_encode_png(&(struct image){4, 6, pixels}, &png, &texture.size) < 0) {
			abort();
		}
		texture.data = png;
		snprintf(path, sizeof(path), "/proc/self/fd/%d", fileno(zip));
		setenv("TZ", ":/etc/localtime", 0); /* as main() does, for libzip's sake */
		log_set_level(LOG_LEVEL_ERROR);
	}
	write_pack(zip, data, size, texture);
	struct pack *pack;
	int error = pack_open(&pack, states, &(struct pack_options){.base_path = path});
	assert(!error || (size >= 2 && memcmp(data, "PK", 2) == 0));
	if (!error) {
		use(pack, (state_id)states_parse(states, "b[a=1,b=x]"));
		pack_release(pack);
	}
	return 0;
}
