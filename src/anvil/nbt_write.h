/* Writes NBT into memory, for the benchmark of the demo and for tests. No world is ever written. */
#pragma once

#include "anvil/nbt.h"

/* A growing buffer. Zeroed, it is empty. */
struct bytes {
	uint8_t *data;
	size_t size, capacity;
	bool failed; /* sticky: memory ran out */
};

/* Room for `size` more bytes, which the caller then counts in. nullptr on failure. */
uint8_t *bytes_room(struct bytes *out, size_t size);
void bytes_add(struct bytes *out, const void *data, size_t size);
/* Big-endian, in `size` bytes. */
void bytes_add_number(struct bytes *out, int64_t value, size_t size);
void bytes_finish(struct bytes *bytes);

/* Each writes a whole tag, or only its payload if `name` is nullptr, as an item of a list needs. */
void put_integer(struct bytes *out, enum nbt_type type, const char *name, int64_t value);
void put_real(struct bytes *out, enum nbt_type type, const char *name, double value);
void put_string(struct bytes *out, const char *name, const char *text);
/* Its items follow. For an array, `type` is that of the array and `item_type` is not used. */
void put_list(struct bytes *out, enum nbt_type type, const char *name, enum nbt_type item_type,
	      uint32_t count);
/* Its tags follow, and then put_end(). A root's name is "". */
void put_compound(struct bytes *out, const char *name);
void put_end(struct bytes *out);

/* The "block_states" of a section, from texts such as "minecraft:oak_log[axis=y]". */
void put_block_states(struct bytes *out, const char *const *palette, uint32_t count,
		      const uint64_t *words);
/* The "biomes" of a section that has only one. */
void put_biome(struct bytes *out, const char *name);
