/* Open-addressed table from 64-bit keys to pointers. A zeroed map is empty. Not thread-safe. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct map_entry {
	uint64_t key;
	void *value; /* nullptr in a free entry */
};

/* Iterate over `entries` up to `capacity`. Removing moves later entries into the gap. */
struct map {
	struct map_entry *entries;
	size_t capacity, count;
};

void *map_get(const struct map *map, uint64_t key);
/* Adds or replaces. `value` is not nullptr, and stays the caller's. */
int map_put(struct map *map, uint64_t key, void *value);
/* Returns the value that was there, or nullptr. */
void *map_remove(struct map *map, uint64_t key);
void map_finish(struct map *map);

/* A key for a name: a 64-bit hash, wide enough to stand for it. */
uint64_t map_text_key(const char *text);
