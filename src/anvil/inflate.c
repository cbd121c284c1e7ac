#include "anvil/inflate.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <limits.h>
#include <lz4.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <xxhash.h>

/* Holds nearly every chunk. A larger buffer is given back, so that one chunk cannot pin it. */
constexpr size_t USUAL_BYTES = 512 * KIB;

/* lz4-java's block stream, which is not the LZ4 frame format. */
#define LZ4_BLOCK_MAGIC "LZ4Block"
constexpr int LZ4_BLOCK_STORED = 1;
constexpr int LZ4_BLOCK_PACKED = 2;
constexpr unsigned LZ4_BLOCK_SEED = 0x9747b28c;
constexpr int LZ4_BLOCK_CHECK_MASK = 0x0fffffff;

PRINTF_LIKE(2) static int refuse(struct inflater *inflater, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(inflater->problem, sizeof(inflater->problem), format, arguments);
	va_end(arguments);
	return -EBADMSG;
}

static int refuse_size(struct inflater *inflater)
{
	return refuse(inflater, "it unpacks to more than the limit of %zu MiB",
		      INFLATE_LIMIT_BYTES / MIB);
}

static int reserve(struct inflater *inflater, size_t bytes)
{
	if (bytes > INFLATE_LIMIT_BYTES) {
		return refuse_size(inflater);
	}
	size_t capacity = USUAL_BYTES;
	while (capacity < bytes) {
		capacity *= 4;
	}
	if (capacity > inflater->capacity) {
		uint8_t *buffer = realloc(inflater->buffer, capacity);
		if (!buffer) {
			return -ENOMEM;
		}
		inflater->buffer = buffer;
		inflater->capacity = capacity;
	}
	return 0;
}

static int inflate_deflate(struct inflater *inflater, bool gzip, struct reader packed, size_t *size)
{
	if (!inflater->deflate && !(inflater->deflate = libdeflate_alloc_decompressor())) {
		return -ENOMEM;
	}
	for (size_t wanted = 1;; wanted = inflater->capacity + 1) {
		int error = reserve(inflater, wanted);
		if (error) {
			return error;
		}
		enum libdeflate_result result =
			(gzip ? libdeflate_gzip_decompress : libdeflate_zlib_decompress)(
				inflater->deflate, packed.at, reader_left(&packed),
				inflater->buffer, inflater->capacity, size);
		if (result == LIBDEFLATE_SUCCESS) {
			return 0;
		}
		if (result != LIBDEFLATE_INSUFFICIENT_SPACE) {
			return refuse(inflater, "its %s data is damaged", gzip ? "gzip" : "zlib");
		}
	}
}

static bool unpack_lz4_block(uint32_t method, const uint8_t *packed, uint32_t packed_size,
			     uint8_t *out, uint32_t size)
{
	if (method == LZ4_BLOCK_STORED && packed_size == size) {
		memcpy(out, packed, size);
		return true;
	}
	return method == LZ4_BLOCK_PACKED &&
	       LZ4_decompress_safe((const char *)packed, (char *)out, (int)packed_size,
				   (int)size) == (int)size;
}

static int inflate_lz4(struct inflater *inflater, struct reader r, size_t *size)
{
	for (*size = 0;;) {
		const uint8_t *magic = reader_take(&r, strlen(LZ4_BLOCK_MAGIC));
		uint32_t method = reader_u8(&r) >> 4;
		uint32_t packed_size = reader_le32(&r);
		uint32_t block_size = reader_le32(&r);
		uint32_t check = reader_le32(&r);
		const uint8_t *packed = reader_take(&r, packed_size);
		if (r.failed || memcmp(magic, LZ4_BLOCK_MAGIC, strlen(LZ4_BLOCK_MAGIC)) != 0) {
			break;
		}
		int error = reserve(inflater, *size + MIN(block_size, INFLATE_LIMIT_BYTES + 1));
		if (error || block_size == 0) {
			return error;
		}
		uint8_t *out = inflater->buffer + *size;
		if (!unpack_lz4_block(method, packed, packed_size, out, block_size) ||
		    (XXH32(out, block_size, LZ4_BLOCK_SEED) & LZ4_BLOCK_CHECK_MASK) != check) {
			break;
		}
		*size += block_size;
	}
	return refuse(inflater, "its LZ4 data is damaged");
}

int inflate_bytes(struct inflater *inflater, uint32_t compression, struct reader packed,
		  struct reader *nbt)
{
	if (inflater->capacity > USUAL_BYTES) {
		inflater_finish(inflater);
	}
	size_t size = 0;
	int error;
	switch (compression) {
	case COMPRESSION_GZIP:
	case COMPRESSION_ZLIB:
		error = inflate_deflate(inflater, compression == COMPRESSION_GZIP, packed, &size);
		break;
	case COMPRESSION_LZ4:
		error = inflate_lz4(inflater, packed, &size);
		break;
	case COMPRESSION_NONE:
		*nbt = packed;
		return 0;
	default:
		return refuse(inflater, "compression type %u is unknown", compression);
	}
	if (!error) {
		*nbt = reader_over(inflater->buffer, size);
	}
	return error;
}

bool record_split(struct reader record, uint32_t *compression, struct reader *packed)
{
	uint32_t length = reader_be32(&record);
	*compression = reader_u8(&record);
	const uint8_t *bytes = reader_take(&record, (size_t)length - 1);
	if (record.failed) {
		return false;
	}
	*packed = reader_over(bytes, length - 1);
	return true;
}

static int inflate_external(struct inflater *inflater, const char *folder, struct column_pos pos,
			    uint32_t compression, struct reader *nbt)
{
	char path[PATH_MAX];
	char *data;
	size_t size;
	snprintf(path, sizeof(path), "%s/c.%d.%d.mcc", folder, pos.x, pos.z);
	int error = file_read(AT_FDCWD, path, INFLATE_LIMIT_BYTES, &data, &size);
	if (error == -EFBIG) {
		return refuse_size(inflater);
	}
	if (error) {
		return error == -ENOMEM ? error
					: refuse(inflater, "cannot read c.%d.%d.mcc: %s", pos.x,
						 pos.z, strerrordesc_np(-error));
	}
	error = inflate_bytes(inflater, compression, reader_over(data, size), nbt);
	if (!error && compression == COMPRESSION_NONE && !(error = reserve(inflater, size))) {
		*nbt = reader_over(memcpy(inflater->buffer, data, size), size);
	}
	free(data);
	return error;
}

int inflate_record(struct inflater *inflater, const char *folder, struct column_pos pos,
		   struct reader record, struct reader *nbt)
{
	uint32_t compression;
	struct reader packed;
	if (!record_split(record, &compression, &packed)) {
		return refuse(inflater, "its length does not fit its place in the file");
	}
	if (compression & COMPRESSION_EXTERNAL) {
		return inflate_external(inflater, folder, pos, compression - COMPRESSION_EXTERNAL,
					nbt);
	}
	return inflate_bytes(inflater, compression, packed, nbt);
}

void inflater_finish(struct inflater *inflater)
{
	libdeflate_free_decompressor(inflater->deflate);
	free(inflater->buffer);
	*inflater = (struct inflater){};
}
