#include "mod/wire.h"

#include "base/util.h"

#include <stdio.h>
#include <string.h>

/* `count` items, `stride` apart. A field is checked in all of them before the next field is. */
struct items {
	const uint8_t *data;
	size_t size, stride, count;
};

struct check {
	const struct wire_ids *ids;
	const struct wire_field *field;
	const char *cause;
	double value;
	bool has_value;
};

static bool refuse(struct check *check, const struct wire_field *field, const char *cause)
{
	check->field = field;
	check->cause = cause;
	return false;
}

static bool refuse_value(struct check *check, const struct wire_field *field, double value)
{
	check->value = value;
	check->has_value = true;
	bool is_id = field->kind == WIRE_STATE || field->kind == WIRE_TEXTURE;
	return refuse(check, field, is_id ? "is unknown or stale" : "is out of range");
}

static inline uint32_t load_uint(const uint8_t *at, uint32_t unit)
{
	if (unit == 1) {
		return *at;
	}
	if (unit == 2) {
		uint16_t half;
		memcpy(&half, at, sizeof(half));
		return half;
	}
	uint32_t word;
	memcpy(&word, at, sizeof(word));
	return word;
}

static inline double load_float(const uint8_t *at, uint32_t unit)
{
	if (unit == sizeof(float)) {
		float single;
		memcpy(&single, at, sizeof(single));
		return single;
	}
	double value;
	memcpy(&value, at, sizeof(value));
	return value;
}

static bool texture_is_known(const struct wire_ids *ids, uint32_t key)
{
	uint32_t index = key & ((1U << WIRE_TEXTURE_INDEX_BITS) - 1);
	uint32_t stamp = key >> WIRE_TEXTURE_INDEX_BITS;
	return key == 0 || (index >= 1 && index <= ids->texture_count &&
			    (stamp == ids->lasting_stamp || stamp == ids->resource_stamp));
}

/* One element of a scalar field, in every item. */
static bool check_element(struct check *check, const struct wire_field *field, const uint8_t *at,
			  struct items items)
{
	uint32_t unit = field->unit;
	if (field->kind == WIRE_FLOAT) {
		for (size_t i = 0; i < items.count; i++, at += items.stride) {
			double value = load_float(at, unit);
			if (!(value >= field->low && value <= field->high)) {
				return refuse_value(check, field, value);
			}
		}
	} else if (field->kind == WIRE_TEXTURE) {
		for (size_t i = 0; i < items.count; i++, at += items.stride) {
			if (!texture_is_known(check->ids, load_uint(at, unit))) {
				return refuse_value(check, field, load_uint(at, unit));
			}
		}
	} else {
		uint32_t high = field->kind == WIRE_STATE ? check->ids->state_count - 1
							  : (uint32_t)field->high;
		for (size_t i = 0; i < items.count; i++, at += items.stride) {
			if (load_uint(at, unit) > high) {
				return refuse_value(check, field, load_uint(at, unit));
			}
		}
	}
	return true;
}

static bool check_fields(struct check *check, const struct wire_field *fields, uint32_t count,
			 struct items items);

static bool check_sequence(struct check *check, const struct wire_field *field, struct items items)
{
	for (size_t i = 0; i < items.count; i++) {
		size_t start = i * items.stride;
		uint32_t length = load_uint(items.data + start + field->offset, field->unit);
		struct items inner = {items.data + start, items.size - start, field[1].size,
				      length};
		if (length && !check_fields(check, field + 1, field->span, inner)) {
			return false;
		}
	}
	return true;
}

static bool check_field(struct check *check, const struct wire_field *field, struct items items)
{
	/* A record may end early, after the last item of a sequence in it. */
	size_t needed = field->offset + (field->kind == WIRE_RECORD ? 0 : field->size);
	if ((items.count - 1) * items.stride + needed > items.size) {
		return refuse(check, field, "lies past the end of the value");
	}
	const uint8_t *first = items.data + field->offset;
	switch (field->kind) {
	case WIRE_BITS:
		return true;
	case WIRE_RECORD:
		items.data = first;
		items.size -= field->offset;
		return check_fields(check, field + 1, field->span, items);
	case WIRE_TEXT:
		for (size_t i = 0; i < items.count; i++) {
			if (!memchr(first + i * items.stride, 0, field->size)) {
				return refuse(check, field, "is too long");
			}
		}
		return true;
	default:
		for (uint32_t at = 0; at < field->size; at += field->unit) {
			if (!check_element(check, field, first + at, items)) {
				return false;
			}
		}
		return field->kind != WIRE_SEQUENCE || check_sequence(check, field, items);
	}
}

static bool check_fields(struct check *check, const struct wire_field *fields, uint32_t count,
			 struct items items)
{
	for (uint32_t i = 0; i < count; i += 1 + fields[i].span) {
		if (!check_field(check, &fields[i], items)) {
			return false;
		}
	}
	return true;
}

bool wire_check(const struct wire_type *type, const void *data, size_t size, uint32_t count,
		const struct wire_ids *ids, char why[WIRE_WHY_BYTES])
{
	/* Few enough items at a time to stay in the cache from one field to the next. */
	const size_t step = 256;
	struct check check = {.ids = ids};
	for (size_t done = 0; done < count && !check.field; done += step) {
		size_t start = MIN(done * type->size, size);
		struct items items = {(const uint8_t *)data + start, size - start, type->size,
				      MIN(step, count - done)};
		check_fields(&check, type->fields, type->field_count, items);
	}
	if (!check.field) {
		return true;
	}
	char name[32];
	char value[40] = "";
	snprintf(name, sizeof(name), "field %td", check.field - type->fields);
	if (check.has_value) {
		snprintf(value, sizeof(value), " (%.8g)", check.value);
	}
	snprintf(why, WIRE_WHY_BYTES, "%s of %s %s%s", check.field->name ? check.field->name : name,
		 type->name, check.cause, value);
	return false;
}
