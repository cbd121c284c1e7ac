/* Writes NBT, region files and whole saves for tests. Every failure is an assertion. */
#pragma once

#include "anvil/inflate.h"
#include "anvil/nbt.h"
#include "anvil/region.h"

/* A growing buffer. Zeroed, it is empty. */
struct bytes {
	uint8_t *data;
	size_t size, capacity;
};

void bytes_add(struct bytes *out, const void *data, size_t size);
/* Big-endian, in `size` bytes. */
void bytes_add_number(struct bytes *out, int64_t value, size_t size);
void bytes_finish(struct bytes *bytes);

/* Each writes a whole tag, or only its payload if `name` is NULL, as an item of a list needs. */
void put_integer(struct bytes *out, enum nbt_type type, const char *name, int64_t value);
void put_real(struct bytes *out, enum nbt_type type, const char *name, double value);
void put_string(struct bytes *out, const char *name, const char *text);
/* Its items follow. For an array, `type` is that of the array and `item_type` is not used. */
void put_list(struct bytes *out, enum nbt_type type, const char *name, enum nbt_type item_type,
	      uint32_t count);
/* Its tags follow, and then put_end(). A root's name is "". */
void put_compound(struct bytes *out, const char *name);
void put_end(struct bytes *out);

/* The state at a position, as "minecraft:oak_log[axis=y]", or NULL for air. */
typedef const char *block_function(void *user, struct block_pos pos);

/* A finished chunk in the form of 1.21. It has no light unless `daylight` is set. */
struct test_chunk {
	block_function *block;
	void *user;
	int32_t min_section;
	uint32_t section_count; /* 0 is 8 */
	const char *biome;      /* NULL is plains */
	const char *status;     /* NULL is full */
	bool daylight;          /* stores a sky light of 15 everywhere */
	/* Adds tags, such as "block_entities", to the chunk's root. May be NULL. */
	void (*more)(void *user, struct column_pos pos, struct bytes *out);
};

struct bytes test_chunk_nbt(const struct test_chunk *chunk, struct column_pos pos);

/* The data of a record. An unknown compression leaves it as it is. */
struct bytes test_compress(const struct bytes *nbt, uint32_t compression);
/* Where test_region_put() wrote a record. */
struct test_place {
	const char *path;
	struct region_span span;
};
/*
 * Saves NBT as the game does: the record goes to the end of the region file in `folder`, and then
 * the header points to it with a later timestamp. Makes the folder and the file if need be.
 */
struct test_place test_region_put(const char *folder, struct column_pos pos,
				  const struct bytes *nbt, uint32_t compression);
/* The same for a chunk, with zlib. */
struct test_place test_chunk_put(const char *folder, const struct test_chunk *chunk,
				 struct column_pos pos);
/* Writes over part of a file. */
void test_patch(const char *path, uint64_t offset, const void *data, size_t size);
/* Dates a file an hour back, so that nothing takes it to be in the middle of a save. */
void test_age(const char *path);
/* Writes NBT as a gzipped file, as level.dat is. */
void test_write_nbt(const char *path, const struct bytes *nbt);

/* A new save with the square of chunks from `low` to `high` in its region/, and no level.dat. */
const char *test_save(const struct test_chunk *chunk, struct column_pos low,
		      struct column_pos high);
