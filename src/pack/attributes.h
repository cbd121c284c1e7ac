/* How a biome or a dimension type changes the visual attributes. */
#pragma once

#include "pack/environment.h"
#include "pack/fields.h"

enum modifier {
	MODIFIER_NONE,
	MODIFIER_OVERRIDE,
	MODIFIER_ADD,
	MODIFIER_SUBTRACT,
	MODIFIER_MULTIPLY,
	MODIFIER_MINIMUM,
	MODIFIER_MAXIMUM,
	MODIFIER_ALPHA_BLEND,
	MODIFIER_COUNT
};

struct attribute_changes {
	struct attributes arguments;
	uint8_t modifiers[ATTRIBUTE_COUNT];
};

/* From a file's "attributes" or, as before 1.21.11, the colours in its "effects". */
void attribute_changes_read(struct attribute_changes *changes, const json_t *file);
void attribute_changes_apply(const struct attribute_changes *changes,
			     struct attributes *attributes);
void attribute_set_color(float value[4], uint32_t argb);
