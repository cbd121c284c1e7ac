/* Hands out runs of numbered units, such as pages of a GPU buffer. A zeroed one has none. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct ranges {
	uint64_t *taken; /* a bit a unit */
	size_t word_capacity;
	uint32_t size;
	uint32_t next; /* where the next search starts */
};

/* `size` is a multiple of 64, and no less than before. */
int ranges_grow(struct ranges *ranges, uint32_t size);
void ranges_finish(struct ranges *ranges);

/* False when there is no free run that long. */
bool ranges_take(struct ranges *ranges, uint32_t count, uint32_t *first);
void ranges_give(struct ranges *ranges, uint32_t first, uint32_t count);
