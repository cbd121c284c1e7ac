#include "base/map.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static size_t home_of(const struct map *map, uint64_t key)
{
	key = (key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15);
	return (size_t)(key >> (64 - __builtin_ctzll(map->capacity)));
}

static struct map_entry *probe(const struct map *map, uint64_t key)
{
	size_t at = home_of(map, key);
	while (map->entries[at].value && map->entries[at].key != key) {
		at = (at + 1) & (map->capacity - 1);
	}
	return &map->entries[at];
}

static int grow(struct map *map)
{
	struct map grown = {.capacity = map->capacity ? map->capacity * 2 : 16,
			    .count = map->count};
	grown.entries = calloc(grown.capacity, sizeof(*grown.entries));
	if (!grown.entries) {
		return -ENOMEM;
	}
	for (size_t i = 0; i < map->capacity; i++) {
		if (map->entries[i].value) {
			*probe(&grown, map->entries[i].key) = map->entries[i];
		}
	}
	free(map->entries);
	*map = grown;
	return 0;
}

void *map_get(const struct map *map, uint64_t key)
{
	return map->count ? probe(map, key)->value : nullptr;
}

int map_put(struct map *map, uint64_t key, void *value)
{
	if (!map_get(map, key)) {
		if (map->count * 2 >= map->capacity && grow(map) < 0) {
			return -ENOMEM;
		}
		map->count++;
	}
	*probe(map, key) = (struct map_entry){key, value};
	return 0;
}

void *map_remove(struct map *map, uint64_t key)
{
	void *value = map_get(map, key);
	if (!value) {
		return nullptr;
	}
	size_t mask = map->capacity - 1;
	size_t gap = (size_t)(probe(map, key) - map->entries);
	for (size_t at = (gap + 1) & mask; map->entries[at].value; at = (at + 1) & mask) {
		if (((at - home_of(map, map->entries[at].key)) & mask) >= ((at - gap) & mask)) {
			map->entries[gap] = map->entries[at];
			gap = at;
		}
	}
	map->entries[gap].value = nullptr;
	map->count--;
	return value;
}

void map_finish(struct map *map)
{
	free(map->entries);
	*map = (struct map){};
}

uint64_t map_text_key(const char *text)
{
	return XXH3_64bits(text, strlen(text));
}
