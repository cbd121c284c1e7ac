#include "base/arena.h"

#include "base/util.h"

#include <stdlib.h>
#include <string.h>

constexpr size_t BLOCK_BYTES = 64 * KIB;

struct arena_block {
	struct arena_block *next;
	size_t used, size;
	alignas(16) char bytes[];
};

void *arena_alloc(struct arena *arena, size_t bytes)
{
	if (bytes > SIZE_MAX / 2) {
		return nullptr;
	}
	bytes = (bytes + 15) & ~(size_t)15;
	struct arena_block **link = arena->current ? &arena->current : &arena->first;
	while (*link && (*link)->size - (*link)->used < bytes) {
		link = &(*link)->next;
	}
	if (!*link) {
		size_t size = MAX(bytes, BLOCK_BYTES);
		*link = malloc(sizeof(**link) + size);
		if (!*link) {
			return nullptr;
		}
		**link = (struct arena_block){.size = size};
	}
	struct arena_block *block = arena->current = *link;
	block->used += bytes;
	return memset(block->bytes + block->used - bytes, 0, bytes);
}

void *arena_copy(struct arena *arena, const void *data, size_t bytes)
{
	void *copy = arena_alloc(arena, bytes + 1);
	return copy && bytes ? memcpy(copy, data, bytes) : copy;
}

void arena_reset(struct arena *arena)
{
	for (struct arena_block *block = arena->first; block; block = block->next) {
		block->used = 0;
	}
	arena->current = arena->first;
}

void arena_finish(struct arena *arena)
{
	while (arena->first) {
		struct arena_block *next = arena->first->next;
		free(arena->first);
		arena->first = next;
	}
	arena->current = nullptr;
}
