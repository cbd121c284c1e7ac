/*
 * The Wire validator. The first byte picks one of the API's types; past those, a count of fields
 * and that many fields of a mod's schema follow. The rest is the value.
 */
#include "tests/fuzz/fuzz.h"

#include "base/reader.h"
#include "base/util.h"
#include "mod/wire.h"

static const struct wire_type *const types[] = {
	&wire_manifest,
	&wire_state,
	&wire_depth,
	&wire_section_visibility,
	&wire_cell_visibility,
	&wire_quad,
	&wire_recipe,
	&wire_cell_tint,
	&wire_key,
	&wire_style,
	&wire_line,
	&wire_box,
	&wire_draw_quad,
	&wire_text,
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct wire_ids ids = {100, 10, 2, 3};
	char why[WIRE_WHY_BYTES];
	struct reader in = reader_over(data, size);
	uint8_t choice = reader_u8(&in);
	if (choice < ARRAY_LEN(types)) {
		/* One item more than there is room for. */
		size_t count = reader_left(&in) / types[choice]->size + 1;
		wire_check(types[choice], in.at, reader_left(&in), (uint32_t)count, &ids, why);
		return 0;
	}
	struct vox_key key = {.name = "key", .field_count = reader_u8(&in)};
	reader_copy(&in, key.fields, MIN(key.field_count, VOX_MAX_FIELDS) * sizeof(key.fields[0]));
	struct wire_field fields[VOX_MAX_FIELDS];
	struct wire_type type;
	if (!wire_from_schema(&type, fields, &key)) {
		wire_check(&type, in.at, reader_left(&in), 1, &ids, why);
	}
	return 0;
}
