/* The bounded reader for outside bytes. Failure is sticky: read a record, then check `failed`. */
#pragma once

#include <endian.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct reader {
	const uint8_t *at;
	const uint8_t *end;
	bool failed;
};

static inline struct reader reader_over(const void *data, size_t size)
{
	return (struct reader){data, (const uint8_t *)data + size, false};
}

static inline size_t reader_left(const struct reader *r)
{
	return (size_t)(r->end - r->at);
}

static inline void reader_fail(struct reader *r)
{
	r->failed = true;
	r->at = r->end;
}

/* Borrows the next `size` bytes; nullptr when there are not that many. */
static inline const uint8_t *reader_take(struct reader *r, size_t size)
{
	if (__builtin_expect(size > reader_left(r), 0)) {
		reader_fail(r);
		return nullptr;
	}
	r->at += size;
	return r->at - size;
}

/* Leaves `out` as it was on failure. */
static inline void reader_copy(struct reader *r, void *out, size_t size)
{
	const uint8_t *bytes = reader_take(r, size);
	if (bytes) {
		memcpy(out, bytes, size);
	}
}

static inline uint8_t reader_u8(struct reader *r)
{
	uint8_t value = 0;
	reader_copy(r, &value, sizeof(value));
	return value;
}

static inline uint16_t reader_be16(struct reader *r)
{
	uint16_t value = 0;
	reader_copy(r, &value, sizeof(value));
	return be16toh(value);
}

static inline uint32_t reader_be32(struct reader *r)
{
	uint32_t value = 0;
	reader_copy(r, &value, sizeof(value));
	return be32toh(value);
}

static inline uint64_t reader_be64(struct reader *r)
{
	uint64_t value = 0;
	reader_copy(r, &value, sizeof(value));
	return be64toh(value);
}

static inline uint32_t reader_le32(struct reader *r)
{
	uint32_t value = 0;
	reader_copy(r, &value, sizeof(value));
	return le32toh(value);
}
