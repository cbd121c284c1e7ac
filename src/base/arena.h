/* Memory that is freed all at once. A zeroed arena is empty. One thread at a time. */
#pragma once

#include <stddef.h>

struct arena {
	struct arena_block *first;
	struct arena_block *current;
};

/* Zeroed and aligned to 16 bytes; nullptr when out of memory. Never moves. */
void *arena_alloc(struct arena *arena, size_t bytes);
/* A copy with a NUL after it. */
void *arena_copy(struct arena *arena, const void *data, size_t bytes);
/* Forgets every allocation and keeps the blocks, so that the same use again allocates nothing. */
void arena_reset(struct arena *arena);
void arena_finish(struct arena *arena);
