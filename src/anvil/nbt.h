/*
 * NBT, read in place. Nothing is allocated, and any bytes are safe to pass.
 *
 * There are two ways in. Skimming walks a reader through the tags once, and is for hot paths.
 * Values look a tag up by name each time, and give an absent value for anything that is missing,
 * of another type or damaged, so that lookups can be chained.
 */
#pragma once

#include "base/reader.h"

constexpr int NBT_MAX_DEPTH = 512; /* the game's own limit */

enum nbt_type {
	NBT_END,
	NBT_BYTE,
	NBT_SHORT,
	NBT_INT,
	NBT_LONG,
	NBT_FLOAT,
	NBT_DOUBLE,
	NBT_BYTE_ARRAY,
	NBT_STRING,
	NBT_LIST,
	NBT_COMPOUND,
	NBT_INT_ARRAY,
	NBT_LONG_ARRAY
};

/* Borrowed, in Java's modified UTF-8, with no NUL after it. */
struct nbt_string {
	const uint8_t *bytes;
	size_t length;
};

struct nbt_tag {
	enum nbt_type type;
	struct nbt_string name;
};

/* The items of a list or an array that are still to be read. */
struct nbt_list {
	enum nbt_type type;
	uint32_t count;
};

static inline struct nbt_string nbt_read_string(struct reader *r)
{
	size_t length = reader_be16(r);
	const uint8_t *bytes = reader_take(r, length);
	return (struct nbt_string){bytes, bytes ? length : 0};
}

/* The next tag of a compound, whose payload the caller reads or skips. False at the end. */
static inline bool nbt_read_tag(struct reader *r, struct nbt_tag *tag)
{
	tag->type = (enum nbt_type)reader_u8(r);
	if (tag->type == NBT_END) {
		return false;
	}
	tag->name = nbt_read_string(r);
	return !r->failed;
}

static inline bool nbt_string_is(struct nbt_string string, const char *text)
{
	return string.length == strlen(text) &&
	       (!string.length || memcmp(string.bytes, text, strlen(text)) == 0);
}

static inline bool nbt_tag_is(const struct nbt_tag *tag, enum nbt_type type, const char *name)
{
	return tag->type == type && nbt_string_is(tag->name, name);
}

/* The head of a list or an array. Its count is no more than the bytes that are left. */
struct nbt_list nbt_read_list(struct reader *r, enum nbt_type type);
void nbt_skip(struct reader *r, enum nbt_type type);

/* A payload that has not been read. Zeroed, it is absent. */
struct nbt {
	enum nbt_type type; /* NBT_END when absent */
	struct reader payload;
};

/* After a failure: whether NBT_MAX_DEPTH was the cause. */
bool nbt_is_too_deep(struct nbt value);
/* The root compound of a file or a chunk. */
struct nbt nbt_root(const void *data, size_t size);
/* The payload at the reader, which moves past it. */
struct nbt nbt_take(struct reader *r, enum nbt_type type);
struct nbt nbt_get(struct nbt compound, const char *name);

struct nbt_items {
	struct nbt_list list;
	struct reader reader;
};

/* Over a list or an array; empty for anything else. */
struct nbt_items nbt_items(struct nbt list);
/* Over `count` compounds in a row, as in struct column_records. */
struct nbt_items nbt_compounds(const uint8_t *bytes, size_t size, uint32_t count);
/* False after the last. The {"": value} around an item of a mixed list is taken off. */
bool nbt_next(struct nbt_items *items, struct nbt *item);
/* Walks the list from its start. */
struct nbt nbt_at(struct nbt list, uint32_t index);

/* Any whole number. */
int64_t nbt_integer(struct nbt value, int64_t fallback);
/* Any number, if it is finite. */
double nbt_number(struct nbt value, double fallback);
/* Empty unless it is a string. */
struct nbt_string nbt_string(struct nbt value);
/* Copies a string as UTF-8 with a NUL after it, cut to fit. Returns `out`. */
const char *nbt_string_copy(struct nbt_string string, char *out, size_t size);
/* The same for a value; "" unless it is a string. */
const char *nbt_text(struct nbt value, char *out, size_t size);
