/*
 * The files of all packs under one set of paths, overlays and filters applied. Only paths that a
 * pack lists can be read, so none can lead out of it. Called with `lock` held, which is let go
 * while a file is parsed or decoded.
 */
#pragma once

#include "base/image.h"
#include "base/map.h"
#include "base/util.h"
#include "pack/archive.h"
#include "pack/fields.h"
#include "pack/pack.h"

#include <pthread.h>

constexpr int STACK_MAX_PACKS = 1024;
constexpr int STACK_MAX_FILTERS = 256;
constexpr int STACK_MAX_OVERLAYS = 256;
constexpr size_t STACK_MAX_JSON_BYTES = 16 * MIB;
/* Commas and opening brackets: what parsing allocates for. */
constexpr int STACK_MAX_JSON_MARKS = 1'000'000;
constexpr size_t STACK_MAX_PNG_BYTES = 64 * MIB;
constexpr size_t STACK_MAX_IMAGE_BYTES = 2048 * MIB; /* decoded, all together */

struct stack_pack {
	struct archive archive;
	const char *root; /* "", or its one top folder with the slash */
	bool client_jar;
	bool data_only; /* a world's data pack */
};

struct stack_file {
	struct stack_pack *pack;
	const struct archive_file *entry;
	const char *path;         /* "assets/minecraft/..." */
	uint32_t level;           /* of its pack; the built-in one is 0 */
	bool broken;              /* and reported */
	uint8_t shortages;        /* times that reading it has run out of memory */
	struct stack_file *lower; /* the one of the same path that it covers */
};

struct stack_filter {
	struct key_pattern pattern;
	uint32_t level;
};

struct stack {
	pthread_mutex_t *lock;
	struct stack_pack *packs[STACK_MAX_PACKS];
	uint32_t pack_count;
	struct stack_filter filters[STACK_MAX_FILTERS];
	uint32_t filter_count;
	struct map files;
	struct arena arena;
	size_t image_bytes;
	uint32_t warnings;
	uint32_t shortages; /* times that memory has run out */
};

/* On a stack that is zeroed but for its lock. Logs a failure; finish it even then. */
int stack_open(struct stack *stack, const struct pack_options *options);
void stack_finish(struct stack *stack);

/* Enters the files of the packs. `formats` are the game's: for resources, then for data. */
int stack_index(struct stack *stack, const int64_t formats[2]);
/* A format number with its minor part, in a form that can be compared. */
#define PACK_FORMAT(major, minor) ((int64_t)(major) * (INT64_C(1) << 32) + (minor))

/* The topmost file of a path, and the next one down. nullptr when there is none. */
struct stack_file *stack_find(const struct stack *stack, const char *path);
struct stack_file *stack_lower(const struct stack *stack, const struct stack_file *file);

/* The file's JSON object, the caller's to drop; or nullptr, with one warning. */
json_t *stack_parse(struct stack *stack, struct stack_file *file);
/* The same for the topmost file of a path that can be parsed. */
json_t *stack_json(struct stack *stack, const char *path);
/* The same for a file outside assets/ and data/, such as pack.mcmeta. */
json_t *stack_pack_json(struct stack *stack, struct stack_pack *pack, const char *name);
const struct archive_file *stack_pack_file(const struct stack_pack *pack, const char *name);
/*
 * Decodes the topmost readable texture of that name, or returns false. Unless `meta` is nullptr, it
 * becomes the texture's .mcmeta, the caller's to drop, or nullptr.
 */
bool stack_texture(struct stack *stack, const char *name, struct image *image, json_t **meta);

/* A fault that drawing goes on without. After the first few they are logged at debug level. */
PRINTF_LIKE(2) void stack_warn(struct stack *stack, const char *format, ...);
