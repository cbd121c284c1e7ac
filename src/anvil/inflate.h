/* From a chunk's record in a region file, or a gzipped file, to NBT. One thread at a time. */
#pragma once

#include "base/pos.h"
#include "base/reader.h"
#include "base/util.h"

/* Of one chunk or level.dat, packed or not. */
constexpr size_t INFLATE_LIMIT_BYTES = 128 * MIB;

enum compression {
	COMPRESSION_GZIP = 1,
	COMPRESSION_ZLIB,
	COMPRESSION_NONE,
	COMPRESSION_LZ4,
	COMPRESSION_EXTERNAL = 128 /* added to the others: the data is in a .mcc file */
};

/* Zeroed, it is ready. */
struct inflater {
	struct libdeflate_decompressor *deflate;
	uint8_t *buffer;
	size_t capacity;
	char problem[160]; /* why the last call gave -EBADMSG */
};

void inflater_finish(struct inflater *inflater);

/* `nbt` is borrowed from `packed` or the inflater, until its next use. */
int inflate_bytes(struct inflater *inflater, uint32_t compression, struct reader packed,
		  struct reader *nbt);

/* Splits a record, which may have padding after it. False if it is cut short. */
bool record_split(struct reader record, uint32_t *compression, struct reader *packed);
/* `folder` and `pos` lead to an oversized chunk's own file. */
int inflate_record(struct inflater *inflater, const char *folder, struct column_pos pos,
		   struct reader record, struct reader *nbt);
