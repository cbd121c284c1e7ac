/* The input is the JSON files of one pack, in the order below, with form feeds between them. */
#include "tests/fuzz/fuzz.h"

#include "base/file.h"
#include "base/log.h"
#include "pack/environment.h"
#include "pack/font.h"
#include "pack/pack.h"

#include <assert.h>
#include <fcntl.h>
#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const paths[] = {
	"assets/minecraft/blockstates/b.json",  "assets/minecraft/models/m.json",
	"assets/minecraft/models/p.json",       "assets/minecraft/textures/t.png.mcmeta",
	"assets/minecraft/atlases/blocks.json", "pack.mcmeta",
	"assets/minecraft/font/default.json",   "data/minecraft/worldgen/biome/plains.json",
	"data/minecraft/dimension_type/d.json",
};

static char folder[] = "/tmp/voxkiosk-fuzz-XXXXXX";

static void write_file(const char *name, const void *data, size_t size)
{
	char path[256];
	snprintf(path, sizeof(path), "%s/%s", folder, name);
	for (char *at = path + strlen(folder); (at = strchr(at + 1, '/'));) {
		*at = '\0';
		mkdir(path, 0700);
		*at = '/';
	}
	/* Truncating to nothing first would make some file systems flush. */
	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	if (fd < 0 || file_write_all(fd, data, size) < 0 || ftruncate(fd, (off_t)size) < 0) {
		abort();
	}
	close(fd);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status;
	(void)type;
	(void)walk;
	return remove(path);
}

static void remove_folder(void)
{
	nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static struct states *set_up(void)
{
	uint8_t pixels[4 * 6 * 4] = {1, 2, 3};
	void *png;
	size_t size;
	if (!mkdtemp(folder) || image_encode_png(&(struct image){4, 6, pixels}, &png, &size) < 0) {
		abort();
	}
	atexit(remove_folder);
	write_file("assets/minecraft/textures/t.png", png, size);
	free(png);
	log_set_level(LOG_LEVEL_ERROR);
	return states_create();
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
	states = states ? states : set_up();
	for (size_t i = 0, at = 0; i < ARRAY_LEN(paths); i++) {
		const uint8_t *end = at < size ? memchr(data + at, '\f', size - at) : NULL;
		size_t length = end ? (size_t)(end - data) - at : size - at;
		write_file(paths[i], length ? data + at : NULL, length);
		at += length + (end != NULL);
	}
	struct pack *pack;
	if (pack_open(&pack, states, &(struct pack_options){.base_path = folder}) == 0) {
		use(pack, (state_id)states_parse(states, "b[a=1,b=x]"));
		pack_release(pack);
	}
	return 0;
}
