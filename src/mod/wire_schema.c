/* Turns the schema of a level state key into a Wire description. */
#include "mod/wire.h"

#include "base/util.h"

#include <float.h>

#define INVALID "InvalidLevelStateSchema: "

static const struct wire_field kinds[] = {
	[VOX_U8] = {.kind = WIRE_BITS, .unit = 1},
	[VOX_U16] = {.kind = WIRE_BITS, .unit = 2},
	[VOX_U32] = {.kind = WIRE_BITS, .unit = 4},
	[VOX_U64] = {.kind = WIRE_BITS, .unit = 8},
	[VOX_I8] = {.kind = WIRE_BITS, .unit = 1},
	[VOX_I16] = {.kind = WIRE_BITS, .unit = 2},
	[VOX_I32] = {.kind = WIRE_BITS, .unit = 4},
	[VOX_I64] = {.kind = WIRE_BITS, .unit = 8},
	[VOX_F32] = {.kind = WIRE_FLOAT, .unit = 4, .low = -FLT_MAX, .high = FLT_MAX},
	[VOX_F64] = {.kind = WIRE_FLOAT, .unit = 8, .low = -DBL_MAX, .high = DBL_MAX},
	[VOX_BOOL] = {.kind = WIRE_UINT, .unit = 1, .high = 1},
	[VOX_POSITION] = {.kind = WIRE_FLOAT,
			  .unit = 4,
			  .low = -WIRE_POSITION_LIMIT,
			  .high = WIRE_POSITION_LIMIT},
	[VOX_ALPHA] = {.kind = WIRE_FLOAT, .unit = 4, .high = 1},
	[VOX_FACE] = {.kind = WIRE_UINT, .unit = 1, .high = VOX_EAST},
	[VOX_STATE] = {.kind = WIRE_STATE, .unit = 2},
	[VOX_TEXTURE] = {.kind = WIRE_TEXTURE, .unit = 4},
	[VOX_TEXT] = {.kind = WIRE_TEXT, .unit = 1},
	[VOX_KIND_RECORD] = {.kind = WIRE_RECORD, .unit = 1},
	[VOX_KIND_SEQUENCE] = {.kind = WIRE_SEQUENCE, .unit = 4},
};

struct schema {
	const struct vox_key *key;
	struct wire_field *fields;
	uint32_t next;
};

static const char *take_field(struct schema *schema, uint32_t depth, uint64_t *end);

static const char *take_members(struct schema *schema, const struct vox_field *record,
				uint32_t depth)
{
	uint64_t end = 0;
	for (uint32_t i = 0; i < record->count; i++) {
		const char *refusal = take_field(schema, depth, &end);
		if (refusal) {
			return refusal;
		}
	}
	return record->count && end <= record->size ? nullptr
						    : INVALID "a record is empty or too small";
}

static const char *take_items(struct schema *schema, const struct vox_field *sequence,
			      uint32_t depth, uint64_t *end)
{
	if (sequence->size != sizeof(uint32_t) || sequence->count < 1 ||
	    sequence->count > VOX_MAX_SEQUENCE) {
		return INVALID "a sequence needs a uint32_t counter and 1 to 4096 items";
	}
	const char *refusal = take_field(schema, depth, end);
	if (refusal) {
		return refusal;
	}
	const struct vox_field *item = sequence + 1;
	*end += (uint64_t)(sequence->count - 1) * item->size;
	return item->kind == VOX_KIND_SEQUENCE ? INVALID "a sequence in a sequence needs a record"
					       : nullptr;
}

/* `end` is where the field before it ends. Fields cannot overlap, so checking a value is linear. */
static const char *take_field(struct schema *schema, uint32_t depth, uint64_t *end)
{
	if (schema->next == schema->key->field_count) {
		return INVALID "a record or sequence lacks its fields";
	}
	if (depth > VOX_MAX_DEPTH) {
		return INVALID "it nests more than 8 deep";
	}
	uint32_t index = schema->next++;
	const struct vox_field *given = &schema->key->fields[index];
	if (given->kind >= ARRAY_LEN(kinds)) {
		return "UnsupportedLevelStateCapability: a field is not of a kind in vox_kind";
	}
	struct wire_field *field = &schema->fields[index];
	*field = kinds[given->kind];
	field->offset = given->offset;
	field->size = given->size;
	if (!given->size || given->size % field->unit) {
		return INVALID "a field's size does not fit its kind";
	}
	if (given->offset < *end) {
		return INVALID "fields overlap, or are out of order";
	}
	*end = (uint64_t)given->offset + given->size;

	const char *refusal = nullptr;
	if (field->kind == WIRE_RECORD) {
		refusal = take_members(schema, given, depth + 1);
	} else if (field->kind == WIRE_SEQUENCE) {
		field->high = given->count;
		refusal = take_items(schema, given, depth + 1, end);
	} else if (given->count) {
		refusal = INVALID "only records and sequences have a count";
	}
	field->span = schema->next - index - 1;
	return !refusal && *end > VOX_MAX_VALUE_BYTES ? INVALID "it is larger than 64 KiB"
						      : refusal;
}

const char *wire_from_schema(struct wire_type *type, struct wire_field *fields,
			     const struct vox_key *key)
{
	if (!key->name[0] || key->field_count < 1 || key->field_count > VOX_MAX_FIELDS) {
		return INVALID "it needs a name and 1 to 64 fields";
	}
	struct schema schema = {key, fields, 0};
	uint64_t end = 0;
	while (schema.next < key->field_count) {
		const char *refusal = take_field(&schema, 1, &end);
		if (refusal) {
			return refusal;
		}
	}
	/* The mod's struct may have padding after its last member. */
	uint32_t size = ((uint32_t)end + 7) & ~7U;
	*type = (struct wire_type){"the value", size, 1, fields, key->field_count};
	return nullptr;
}
