#include "anvil/nbt.h"

#include <math.h>

/* The size of a payload, or 0 where it varies. */
static size_t fixed_bytes(enum nbt_type type)
{
	static const uint8_t sizes[] = {0, 1, 2, 4, 8, 4, 8};
	return type <= NBT_DOUBLE ? sizes[type] : 0;
}

struct nbt_list nbt_read_list(struct reader *r, enum nbt_type type)
{
	struct nbt_list list;
	if (type == NBT_LIST) {
		list.type = (enum nbt_type)reader_u8(r);
	} else {
		list.type = type == NBT_BYTE_ARRAY  ? NBT_BYTE
			    : type == NBT_INT_ARRAY ? NBT_INT
						    : NBT_LONG;
	}
	list.count = reader_be32(r);
	if (list.count > reader_left(r) || (list.count && list.type == NBT_END)) {
		reader_fail(r);
		list.count = 0;
	}
	return list;
}

static void skip_nested(struct reader *r, enum nbt_type type, uint32_t depth);

static inline void skip(struct reader *r, enum nbt_type type, uint32_t depth)
{
	if (type == NBT_STRING) {
		nbt_read_string(r);
	} else if (fixed_bytes(type)) {
		reader_take(r, fixed_bytes(type));
	} else {
		skip_nested(r, type, depth + 1);
	}
}

/* Palettes are compounds of strings, and most of the time goes here: the copy stays in registers.
 */
static void skip_compound(struct reader *r, uint32_t depth)
{
	struct reader copy = *r;
	for (struct nbt_tag tag; nbt_read_tag(&copy, &tag);) {
		if (tag.type == NBT_STRING) {
			nbt_read_string(&copy);
		} else {
			*r = copy;
			skip(r, tag.type, depth);
			copy = *r;
		}
	}
	*r = copy;
}

static void skip_nested(struct reader *r, enum nbt_type type, uint32_t depth)
{
	if (depth > NBT_MAX_DEPTH) {
		/* No other failure moves the end, which is how nbt_is_too_deep() tells. */
		r->end = r->at;
		reader_fail(r);
	} else if (type == NBT_END || type > NBT_LONG_ARRAY) {
		reader_fail(r);
	} else if (type == NBT_COMPOUND) {
		skip_compound(r, depth);
	} else {
		struct nbt_list list = nbt_read_list(r, type);
		size_t item_bytes = fixed_bytes(list.type);
		if (item_bytes && list.count > reader_left(r) / item_bytes) {
			reader_fail(r);
		}
		reader_take(r, list.count * item_bytes);
		for (uint32_t i = 0; !item_bytes && i < list.count && !r->failed; i++) {
			skip(r, list.type, depth);
		}
	}
}

void nbt_skip(struct reader *r, enum nbt_type type)
{
	skip(r, type, 0);
}

bool nbt_is_too_deep(struct nbt value)
{
	const uint8_t *end = value.payload.end;
	nbt_skip(&value.payload, value.type);
	return value.payload.end != end;
}

struct nbt nbt_root(const void *data, size_t size)
{
	struct reader r = reader_over(data, size);
	struct nbt_tag tag;
	if (!nbt_read_tag(&r, &tag) || tag.type != NBT_COMPOUND) {
		return (struct nbt){};
	}
	return (struct nbt){NBT_COMPOUND, r};
}

struct nbt nbt_take(struct reader *r, enum nbt_type type)
{
	struct nbt value = {type, *r};
	nbt_skip(r, type);
	value.payload.end = r->at;
	return r->failed ? (struct nbt){} : value;
}

struct nbt nbt_get(struct nbt compound, const char *name)
{
	struct nbt_tag tag;
	while (compound.type == NBT_COMPOUND && nbt_read_tag(&compound.payload, &tag)) {
		if (nbt_string_is(tag.name, name)) {
			return (struct nbt){tag.type, compound.payload};
		}
		nbt_skip(&compound.payload, tag.type);
	}
	return (struct nbt){};
}

struct nbt_items nbt_items(struct nbt list)
{
	struct nbt_items items = {.reader = list.payload};
	if (list.type == NBT_LIST || list.type == NBT_BYTE_ARRAY || list.type == NBT_INT_ARRAY ||
	    list.type == NBT_LONG_ARRAY) {
		items.list = nbt_read_list(&items.reader, list.type);
	}
	return items;
}

struct nbt_items nbt_compounds(const uint8_t *bytes, size_t size, uint32_t count)
{
	if (count == 0) {
		return (struct nbt_items){};
	}
	return (struct nbt_items){{NBT_COMPOUND, count}, reader_over(bytes, size)};
}

bool nbt_next(struct nbt_items *items, struct nbt *item)
{
	if (items->list.count == 0) {
		return false;
	}
	items->list.count--;
	*item = nbt_take(&items->reader, items->list.type);
	struct reader inside = item->payload;
	struct nbt_tag tag;
	if (item->type == NBT_COMPOUND && nbt_read_tag(&inside, &tag) && tag.name.length == 0) {
		*item = nbt_take(&inside, tag.type);
	}
	return !items->reader.failed;
}

struct nbt nbt_at(struct nbt list, uint32_t index)
{
	struct nbt_items items = nbt_items(list);
	for (struct nbt item; nbt_next(&items, &item); index--) {
		if (index == 0) {
			return item;
		}
	}
	return (struct nbt){};
}

int64_t nbt_integer(struct nbt value, int64_t fallback)
{
	struct reader *r = &value.payload;
	if (reader_left(r) < fixed_bytes(value.type)) {
		return fallback;
	}
	switch (value.type) {
	case NBT_BYTE:
		return (int8_t)reader_u8(r);
	case NBT_SHORT:
		return (int16_t)reader_be16(r);
	case NBT_INT:
		return (int32_t)reader_be32(r);
	case NBT_LONG:
		return (int64_t)reader_be64(r);
	default:
		return fallback;
	}
}

double nbt_number(struct nbt value, double fallback)
{
	double number = NAN;
	if (value.type == NBT_FLOAT) {
		uint32_t bits = reader_be32(&value.payload);
		float single;
		memcpy(&single, &bits, sizeof(single));
		number = single;
	} else if (value.type == NBT_DOUBLE) {
		uint64_t bits = reader_be64(&value.payload);
		memcpy(&number, &bits, sizeof(number));
	} else if (fixed_bytes(value.type) &&
		   reader_left(&value.payload) >= fixed_bytes(value.type)) {
		number = (double)nbt_integer(value, 0);
	}
	return isfinite(number) && !value.payload.failed ? number : fallback;
}

struct nbt_string nbt_string(struct nbt value)
{
	return value.type == NBT_STRING ? nbt_read_string(&value.payload) : (struct nbt_string){};
}

/* Java writes a character past U+FFFF as two surrogates of three bytes each. */
static bool join_surrogates(const uint8_t *in, size_t left, uint8_t out[4])
{
	if (left < 6 || in[0] != 0xed || in[1] >> 4 != 0xa || in[3] != 0xed || in[4] >> 4 != 0xb) {
		return false;
	}
	uint32_t code = 0x10000 + ((in[1] & 15U) << 16 | (in[2] & 63U) << 10 | (in[4] & 15U) << 6 |
				   (in[5] & 63U));
	out[0] = (uint8_t)(0xf0 | code >> 18);
	for (int i = 1; i < 4; i++) {
		out[i] = (uint8_t)(0x80 | (code >> (18 - 6 * i) & 63));
	}
	return true;
}

const char *nbt_string_copy(struct nbt_string string, char *out, size_t size)
{
	size_t used = 0;
	for (size_t at = 0; at < string.length;) {
		const uint8_t *character = string.bytes + at;
		size_t left = string.length - at;
		uint8_t joined[4];
		size_t length = 1;
		if (join_surrogates(character, left, joined)) {
			character = joined;
			length = sizeof(joined);
			at += 6;
		} else {
			while (length < left && length < 4 && character[length] >> 6 == 2) {
				length++;
			}
			at += length;
		}
		if (used + length >= size) {
			break;
		}
		memcpy(out + used, character, length);
		used += length;
	}
	out[used] = '\0';
	return out;
}

const char *nbt_text(struct nbt value, char *out, size_t size)
{
	return nbt_string_copy(nbt_string(value), out, size);
}
