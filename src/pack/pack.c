#include "pack/internal.h"

#include "base/log.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <xxhash.h>

#define SHAPE_TABLE_BYTES (SHAPE_LIMIT * sizeof(struct quad_shape))

static int init_tables(struct pack *pack)
{
	/* Mapped whole so that it never moves; only the pages in use take memory. */
	void *shapes = mmap(nullptr, SHAPE_TABLE_BYTES, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	pack->shapes = shapes == MAP_FAILED ? nullptr : shapes;
	pack->kept = json_array();
	if (!pack->shapes || !pack->kept || pack_textures_init(pack) < 0) {
		return -ENOMEM;
	}
	swamp_noise_init(&pack->swamp);
	pack_dimensions_init(pack);
	return pack_blocks_init(pack);
}

int pack_open(struct pack **pack, struct states *states, const struct pack_options *options)
{
	static atomic_uint generations;
	*pack = nullptr;
	struct pack *made = calloc(1, sizeof(*made));
	if (!made) {
		log_error("cannot open the packs: %s", strerror(ENOMEM));
		return -ENOMEM;
	}
	made->references = 1;
	made->generation = atomic_fetch_add(&generations, 1) + 1;
	made->states = states;
	made->stack.lock = &made->lock;
	pthread_mutex_init(&made->lock, nullptr);
	pthread_cond_init(&made->settled, nullptr);

	pthread_mutex_lock(&made->lock);
	int error = init_tables(made);
	if (error) {
		log_error("cannot open the packs: %s", strerror(-error));
	} else {
		error = stack_open(&made->stack, options);
	}
	pthread_mutex_unlock(&made->lock);
	if (error) {
		pack_release(made);
		return error;
	}
	*pack = made;
	return 0;
}

struct pack *pack_retain(struct pack *pack)
{
	if (pack) {
		atomic_fetch_add(&pack->references, 1);
	}
	return pack;
}

void pack_release(struct pack *pack)
{
	if (!pack || atomic_fetch_sub(&pack->references, 1) > 1) {
		return;
	}
	pack_textures_finish(pack);
	map_finish(&pack->shape_indices);
	map_finish(&pack->model_files);
	map_finish(&pack->baked_models);
	map_finish(&pack->block_kinds);
	map_finish(&pack->documents);
	json_decref(pack->kept);
	stack_finish(&pack->stack);
	arena_finish(&pack->arena);
	pthread_cond_destroy(&pack->settled);
	pthread_mutex_destroy(&pack->lock);
	if (pack->shapes) {
		munmap(pack->shapes, SHAPE_TABLE_BYTES);
	}
	free(pack);
}

struct states *pack_states(const struct pack *pack)
{
	return pack->states;
}

uint32_t pack_generation(const struct pack *pack)
{
	return pack->generation;
}

const char *pack_path(const struct pack *pack, size_t index)
{
	const struct stack *stack = &pack->stack;
	return index < stack->pack_count - 1 ? stack->packs[index + 1]->archive.path : nullptr;
}

json_t *pack_json(struct pack *pack, const char *path)
{
	pthread_mutex_lock(&pack->lock);
	json_t *json = stack_json(&pack->stack, key_join(path, "", "").text);
	pthread_mutex_unlock(&pack->lock);
	return json;
}

const char *pack_no_memory(struct pack *pack)
{
	pack->stack.shortages++;
	return "out of memory";
}

const char *pack_format(struct pack *pack, const char *format, ...)
{
	char text[LOG_LINE_BYTES];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	const char *copy = arena_copy(&pack->arena, text, strlen(text));
	return copy ? copy : pack_no_memory(pack);
}

const json_t *pack_keep(struct pack *pack, json_t *json)
{
	if (json && json_array_append_new(pack->kept, json) < 0) {
		pack_no_memory(pack);
		return nullptr;
	}
	return json;
}

const json_t *pack_document(struct pack *pack, struct stack_file *file)
{
	struct claim claim;
	json_t *json = cache_claim(pack, &claim, &pack->documents, (uintptr_t)file);
	if (!json) {
		json = stack_parse(&pack->stack, file);
		json = pack_keep(pack, json) ? json : nullptr;
		cache_settle(pack, &claim, json);
	}
	return json;
}

int32_t pack_intern_shape(struct pack *pack, const struct quad_shape *shape)
{
	uint64_t key = XXH3_64bits(shape, sizeof(*shape));
	const struct quad_shape *known = map_get(&pack->shape_indices, key);
	if (known) {
		return (int32_t)(known - pack->shapes);
	}
	uint32_t index = pack->shape_count;
	if (index == SHAPE_LIMIT) {
		return -ENOSPC;
	}
	if (map_put(&pack->shape_indices, key, &pack->shapes[index]) < 0) {
		return -ENOMEM;
	}
	pack->shapes[index] = *shape;
	pack->shape_count = index + 1;
	return (int32_t)index;
}

int32_t pack_add_shape(struct pack *pack, const struct quad_shape *shape)
{
	pthread_mutex_lock(&pack->lock);
	int32_t index = pack_intern_shape(pack, shape);
	pthread_mutex_unlock(&pack->lock);
	return index;
}

const struct quad_shape *pack_shape(const struct pack *pack, uint32_t index)
{
	return &pack->shapes[index];
}

uint32_t pack_shape_count(const struct pack *pack)
{
	return pack->shape_count;
}
