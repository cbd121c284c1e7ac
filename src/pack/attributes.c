#include "pack/attributes.h"

#include <math.h>
#include <string.h>

static const char *const attribute_names[ATTRIBUTE_COUNT] = {
	"sky_color",
	"fog_color",
	"water_fog_color",
	"cloud_color",
	"ambient_light_color",
	"sky_light_color",
	"block_light_tint",
	"sky_light_factor",
	"cloud_height",
	"fog_start_distance",
	"fog_end_distance",
	"water_fog_start_distance",
	"water_fog_end_distance",
};

static const char *const modifier_names[MODIFIER_COUNT] = {
	"", "override", "add", "subtract", "multiply", "minimum", "maximum", "alpha_blend",
};

void attribute_set_color(float value[4], uint32_t argb)
{
	for (int i = 0; i < 4; i++) {
		value[i] = (float)(argb >> (i == 3 ? 24 : 16 - 8 * i) & 0xff) / 255;
	}
}

static bool read_argument(enum attribute attribute, const json_t *holder, const char *name,
			  float value[4])
{
	if (attribute >= ATTRIBUTE_SKY_LIGHT_FACTOR) {
		value[0] = field_number(holder, name, NAN);
		return !isnan(value[0]);
	}
	uint32_t argb = 0;
	bool read = value_color(json_object_get(holder, name), &argb);
	attribute_set_color(value, argb);
	return read;
}

void attribute_changes_read(struct attribute_changes *changes, const json_t *file)
{
	*changes = (struct attribute_changes){};
	for (enum attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
		const json_t *holder = json_object_get(file, "attributes");
		struct key key = key_join("minecraft:visual/", attribute_names[attribute], "");
		const char *name = key.text;
		if (!json_object_get(holder, name)) {
			name += strlen("minecraft:");
		}
		if (!json_object_get(holder, name)) {
			holder = json_object_get(file, "effects");
			name = attribute_names[attribute];
		}
		const char *modifier = "override";
		if (json_is_object(json_object_get(holder, name))) {
			holder = json_object_get(holder, name);
			name = "argument";
			modifier = field_text(holder, "modifier", modifier);
		}
		bool read =
			read_argument(attribute, holder, name, changes->arguments.value[attribute]);
		for (uint8_t i = 0; read && i < MODIFIER_COUNT; i++) {
			if (strcmp(modifier, modifier_names[i]) == 0) {
				changes->modifiers[attribute] = i;
			}
		}
	}
}

static float modify(enum modifier modifier, float value, float argument, float alpha)
{
	switch (modifier) {
	case MODIFIER_OVERRIDE:
		return argument;
	case MODIFIER_ADD:
		return value + argument;
	case MODIFIER_SUBTRACT:
		return value - argument;
	case MODIFIER_MULTIPLY:
		return value * argument;
	case MODIFIER_MINIMUM:
		return fminf(value, argument);
	case MODIFIER_MAXIMUM:
		return fmaxf(value, argument);
	case MODIFIER_ALPHA_BLEND:
		return value + (argument - value) * alpha;
	default:
		return value;
	}
}

void attribute_changes_apply(const struct attribute_changes *changes, struct attributes *attributes)
{
	for (enum attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
		const float *argument = changes->arguments.value[attribute];
		float *value = attributes->value[attribute];
		for (int i = 0; changes->modifiers[attribute] && i < 4; i++) {
			value[i] = modify(changes->modifiers[attribute], value[i], argument[i],
					  argument[3]);
			if (attribute < ATTRIBUTE_SKY_LIGHT_FACTOR) {
				value[i] = fminf(fmaxf(value[i], 0), 1);
			}
		}
	}
}
