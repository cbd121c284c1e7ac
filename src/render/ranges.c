#include "render/ranges.h"

#include "base/alloc.h"
#include "base/util.h"

#include <stdlib.h>

int ranges_grow(struct ranges *ranges, uint32_t size)
{
	int error =
		alloc_reserve(&ranges->taken, &ranges->word_capacity, size / 64, sizeof(uint64_t));
	if (!error) {
		ranges->size = size;
	}
	return error;
}

void ranges_finish(struct ranges *ranges)
{
	free(ranges->taken);
	*ranges = (struct ranges){};
}

/* The first unit from `at` that is taken, or that is free; `end` if there is none before it. */
static uint32_t find(const struct ranges *ranges, uint32_t at, uint32_t end, bool taken)
{
	for (; at < end; at = (at | 63) + 1) {
		uint64_t word =
			(taken ? ranges->taken[at / 64] : ~ranges->taken[at / 64]) >> at % 64;
		if (word) {
			return MIN(at + (uint32_t)__builtin_ctzll(word), end);
		}
	}
	return end;
}

static void flip(struct ranges *ranges, uint32_t first, uint32_t count)
{
	for (uint32_t at = first, end = first + count; at < end; at = (at | 63) + 1) {
		uint32_t bits = MIN(end - at, 64 - at % 64);
		ranges->taken[at / 64] ^= UINT64_MAX >> (64 - bits) << at % 64;
	}
}

static bool take_from(struct ranges *ranges, uint32_t at, uint32_t count, uint32_t *first)
{
	while (at = find(ranges, at, ranges->size, false), count <= ranges->size - at) {
		uint32_t end = find(ranges, at, at + count, true);
		if (end == at + count) {
			flip(ranges, at, count);
			*first = at;
			ranges->next = end;
			return true;
		}
		at = end;
	}
	return false;
}

bool ranges_take(struct ranges *ranges, uint32_t count, uint32_t *first)
{
	return take_from(ranges, ranges->next, count, first) || take_from(ranges, 0, count, first);
}

void ranges_give(struct ranges *ranges, uint32_t first, uint32_t count)
{
	flip(ranges, first, count);
}
