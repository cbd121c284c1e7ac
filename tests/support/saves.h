/* Writes region files and whole saves for tests. Every failure is an assertion. */
#pragma once

#include "anvil/inflate.h"
#include "anvil/nbt_write.h"
#include "anvil/region.h"

/* The state at a position, as "minecraft:oak_log[axis=y]", or nullptr for air. */
typedef const char *block_function(void *user, struct block_pos pos);

/* A finished chunk in the form of 1.21. It has no light unless `daylight` is set. */
struct test_chunk {
	block_function *block;
	void *user;
	int32_t min_section;
	uint32_t section_count; /* 0 is 8 */
	const char *biome;      /* nullptr is plains */
	const char *status;     /* nullptr is full */
	bool daylight;          /* stores a sky light of 15 everywhere */
	/* Adds tags, such as "block_entities", to the chunk's root. May be nullptr. */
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
