/*
 * What the files of this folder share. Functions declared here are called with `lock` held, and
 * those that may read a file let it go meanwhile.
 */
#pragma once

#include "base/table.h"
#include "pack/atlas.h"
#include "pack/cache.h"
#include "pack/environment.h"
#include "pack/sprite.h"
#include "pack/swamp.h"

#include <pthread.h>
#include <stdatomic.h>

constexpr int SPRITE_MISSING = 1;

struct pack {
	atomic_uint references;
	uint32_t generation;
	struct states *states;

	/* Filled under the lock and read without it. */
	_Atomic(const struct block *) blocks[STATE_LIMIT];
	_Atomic(const struct biome *) biomes[BIOME_LIMIT];
	_Atomic(const struct font *) font;
	_Atomic(const struct known_dimension *) dimensions;
	atomic_uint shape_count, sprite_count;
	struct quad_shape *shapes;
	struct sprite *sprites;
	struct swamp_noise swamp;
	struct dimension_look plain_look;
	struct block placeholder, postponed;

	pthread_mutex_t lock;
	pthread_cond_t settled;
	struct claim *claims;
	struct arena arena;
	struct stack stack;
	struct atlas atlas;
	struct table facts;
	json_t *kept; /* a list of the documents that the caches point into */
	/* Caches, each by the hash of a name or a value. */
	struct map shape_indices, sprites_by_key, images, model_files, baked_models, block_kinds;
	struct map documents; /* by the address of the file */
	uint16_t kin_count;
};

/* From the game's 0xRRGGBB to opaque RGBA with red in the lowest byte. */
static inline uint32_t rgba_of_rgb(uint32_t rgb)
{
	return __builtin_bswap32(rgb << 8 | 0xff);
}

/* Notes that memory ran out, so that nothing made meanwhile is cached, and returns that as text. */
const char *pack_no_memory(struct pack *pack);
/* Text that lives as long as the pack. Never nullptr. */
PRINTF_LIKE(2) const char *pack_format(struct pack *pack, const char *format, ...);
/* Takes over a document and keeps it as long as the pack. nullptr for nullptr, or without memory.
 */
const json_t *pack_keep(struct pack *pack, json_t *json);
/* A file parsed once, and kept as long as the pack. nullptr if it cannot be parsed. */
const json_t *pack_document(struct pack *pack, struct stack_file *file);

int pack_textures_init(struct pack *pack);
void pack_textures_finish(struct pack *pack);
uint16_t pack_load_sprite(struct pack *pack, const char *name);
const struct image *pack_load_image(struct pack *pack, const char *name);

int32_t pack_intern_shape(struct pack *pack, const struct quad_shape *shape);
int pack_blocks_init(struct pack *pack);
void pack_dimensions_init(struct pack *pack);
