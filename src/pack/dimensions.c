#include "pack/attributes.h"
#include "pack/internal.h"

#include <math.h>
#include <string.h>

constexpr int NOON = 6000;

struct known_dimension {
	uint64_t key;
	struct dimension_look look;
	const struct known_dimension *next;
};

/* The three vanilla looks. Before 1.21.11 a type names one of them, and says no more. */
static const struct {
	uint32_t colors[ATTRIBUTE_SKY_LIGHT_FACTOR];
	float numbers[ATTRIBUTE_COUNT - ATTRIBUTE_SKY_LIGHT_FACTOR];
} presets[] = {
	[DIMENSION_SKY_OVERWORLD] = {{0x78a7ff, 0xc0d8ff, 0x050533, 0xccffffff, 0x0a0a0a, 0xffffff,
				      0xffd88c},
				     {1, 192.33f, 0, 1024, -8, 96}},
	[DIMENSION_SKY_NONE] = {{0, 0x330808, 0x050533, 0, 0x302821, 0x7a7aff, 0xffd88c},
				{0, 192.33f, 10, 96, -8, 96}},
	[DIMENSION_SKY_END] = {{0, 0x181318, 0x050533, 0, 0x3f473f, 0xac60cd, 0xffd88c},
			       {0, 192.33f, 0, 1024, -8, 96}},
};

static void set_preset(struct attributes *attributes, enum dimension_sky preset)
{
	for (enum attribute i = 0; i < ATTRIBUTE_COUNT; i++) {
		if (i < ATTRIBUTE_SKY_LIGHT_FACTOR) {
			attribute_set_color(attributes->value[i], presets[preset].colors[i]);
		} else {
			attributes->value[i][0] =
				presets[preset].numbers[i - ATTRIBUTE_SKY_LIGHT_FACTOR];
		}
	}
}

static enum dimension_sky sky_named(const char *name, enum dimension_sky fallback)
{
	if (strcmp(name, "the_end") == 0 || strcmp(name, "end") == 0) {
		return DIMENSION_SKY_END;
	}
	if (strcmp(name, "the_nether") == 0 || strcmp(name, "none") == 0) {
		return DIMENSION_SKY_NONE;
	}
	return fallback;
}

static void read_look(struct dimension_look *look, const json_t *json)
{
	enum dimension_sky preset = sky_named(field_type(json, "effects"), DIMENSION_SKY_OVERWORLD);
	look->sky = sky_named(field_type(json, "skybox"), preset);
	look->even_shade = preset == DIMENSION_SKY_NONE ||
			   strcmp(field_type(json, "cardinal_light"), "nether") == 0;
	bool timeless = field_flag(json, "has_fixed_time", look->sky != DIMENSION_SKY_OVERWORLD);
	look->fixed_time = timeless ? NOON : -1;
	if (look->sky == DIMENSION_SKY_OVERWORLD) {
		look->fixed_time = field_int(json, "fixed_time", look->fixed_time);
	}

	/* A type with attributes has the Nether's thick fog, or clouds, only if it says so. */
	bool has_attributes = json_object_get(json, "attributes") != nullptr;
	look->ignores_biomes = preset == DIMENSION_SKY_END;
	set_preset(&look->attributes, look->sky);
	if (has_attributes) {
		struct attributes plain;
		set_preset(&plain, DIMENSION_SKY_OVERWORLD);
		look->attributes.value[ATTRIBUTE_CLOUD_COLOR][3] = 0;
		for (enum attribute i = ATTRIBUTE_SKY_LIGHT_FACTOR; i < ATTRIBUTE_COUNT; i++) {
			look->attributes.value[i][0] = plain.value[i][0];
		}
	}
	float *ambient = look->attributes.value[ATTRIBUTE_AMBIENT_LIGHT_COLOR];
	for (int i = 0; i < 3; i++) {
		ambient[i] = fminf(fmaxf(ambient[i], field_number(json, "ambient_light", 0)), 1);
	}
	struct attribute_changes changes;
	attribute_changes_read(&changes, json);
	attribute_changes_apply(&changes, &look->attributes);
}

static const struct dimension_look *load_look(struct pack *pack, uint64_t key, const char *type,
					      const char *fallback)
{
	struct known_dimension *known = arena_alloc(&pack->arena, sizeof(*known));
	if (!known) {
		return &pack->plain_look;
	}
	json_t *json = nullptr;
	for (int i = 0; i < 2 && !json; i++) {
		struct key path = key_path("data", "dimension_type/", i ? fallback : type, ".json");
		json = stack_json(&pack->stack, path.text);
	}
	*known = (struct known_dimension){.key = key, .next = pack->dimensions};
	read_look(&known->look, json);
	json_decref(json);
	pack->dimensions = known;
	return &known->look;
}

void pack_dimensions_init(struct pack *pack)
{
	read_look(&pack->plain_look, nullptr);
}

const struct dimension_look *pack_dimension_look(struct pack *pack, const char *type,
						 const char *fallback)
{
	/* Every frame asks, and must not wait for a worker that is baking. */
	uint64_t key = map_text_key(type) * 31 + map_text_key(fallback);
	for (const struct known_dimension *known = pack->dimensions; known; known = known->next) {
		if (known->key == key) {
			return &known->look;
		}
	}
	pthread_mutex_lock(&pack->lock);
	const struct dimension_look *look = load_look(pack, key, type, fallback);
	pthread_mutex_unlock(&pack->lock);
	return look;
}
