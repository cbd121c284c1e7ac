#include "pack/attributes.h"
#include "pack/internal.h"

#include <string.h>

constexpr int SWAMP_GRASS = 0x6a7039;
constexpr int SWAMP_PATCH = 0x4c763c;
constexpr int DARK_FOREST_GRASS = 0x28340a;

struct biome {
	uint32_t tints[TINT_COUNT];
	bool swamp;
	struct attribute_changes changes;
};

static const struct {
	const char *effect, *colormap;
	uint32_t plains;
} tint_sources[TINT_COUNT] = {
	[TINT_FIXED] = {"", nullptr, 0xffffff},
	[TINT_GRASS] = {"grass_color", "colormap/grass", 0x91bd59},
	[TINT_FOLIAGE] = {"foliage_color", "colormap/foliage", 0x77ab2f},
	[TINT_DRY_FOLIAGE] = {"dry_foliage_color", "colormap/dry_foliage", 0xa37546},
	[TINT_WATER] = {"water_color", nullptr, 0x3f76e4},
};

/* As 0xRRGGBB. */
static uint32_t read_tint(struct pack *pack, const json_t *json, enum tint tint)
{
	uint32_t color = tint_sources[tint].plains;
	const json_t *effects = json_object_get(json, "effects");
	if (value_color(json_object_get(effects, tint_sources[tint].effect), &color) ||
	    !tint_sources[tint].colormap) {
		return color;
	}
	const struct image *colormap = pack_load_image(pack, tint_sources[tint].colormap);
	if (!colormap) {
		return color;
	}
	double temperature = field_number(json, "temperature", 0.8f);
	double downfall = field_number(json, "downfall", 0.4f);
	temperature = CLAMP(temperature, 0.0, 1.0);
	downfall = CLAMP(downfall, 0.0, 1.0) * temperature;
	const uint8_t *texel =
		image_pixel(colormap, (uint32_t)((1 - temperature) * (colormap->width - 1)),
			    (uint32_t)((1 - downfall) * (colormap->height - 1)));
	return (uint32_t)(texel[0] << 16 | texel[1] << 8 | texel[2]);
}

static const struct biome *load_biome(struct pack *pack, const char *name)
{
	static const struct biome untinted = {
		.tints = {UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX}};
	struct biome *biome = arena_alloc(&pack->arena, sizeof(*biome));
	if (!biome) {
		stack_warn(&pack->stack, "biome %s is drawn without its colours: %s", name,
			   pack_no_memory(pack));
		return &untinted;
	}
	json_t *json =
		stack_json(&pack->stack, key_path("data", "worldgen/biome/", name, ".json").text);
	if (!json) {
		stack_warn(&pack->stack, "biome %s takes the colours of plains: no pack has it",
			   name);
	}
	const char *modifier =
		field_text(json_object_get(json, "effects"), "grass_color_modifier", "");
	for (enum tint tint = 0; tint < TINT_COUNT; tint++) {
		uint32_t color = read_tint(pack, json, tint);
		if (tint == TINT_GRASS && strcmp(modifier, "dark_forest") == 0) {
			color = ((color & 0xfefefe) + DARK_FOREST_GRASS) >> 1;
		}
		biome->tints[tint] = rgba_of_rgb(color);
	}
	biome->swamp = strcmp(modifier, "swamp") == 0;
	attribute_changes_read(&biome->changes, json);
	json_decref(json);
	return biome;
}

static const struct biome *biome_of(struct pack *pack, biome_id id)
{
	const struct biome *biome = atomic_load_explicit(&pack->biomes[id], memory_order_acquire);
	if (!biome) {
		pthread_mutex_lock(&pack->lock);
		uint32_t shortages = pack->stack.shortages;
		biome = pack->biomes[id];
		biome = biome ? biome : load_biome(pack, states_biome_name(pack->states, id));
		if (shortages == pack->stack.shortages) {
			pack->biomes[id] = biome;
		}
		pthread_mutex_unlock(&pack->lock);
	}
	return biome;
}

bool pack_biome_tint_varies(struct pack *pack, biome_id biome, enum tint tint)
{
	return tint == TINT_GRASS && biome_of(pack, biome)->swamp;
}

uint32_t pack_biome_tint(struct pack *pack, biome_id biome, enum tint tint, int32_t x, int32_t z)
{
	if (pack_biome_tint_varies(pack, biome, tint)) {
		return rgba_of_rgb(swamp_is_patch(&pack->swamp, x, z) ? SWAMP_PATCH : SWAMP_GRASS);
	}
	return biome_of(pack, biome)->tints[tint];
}

void pack_biome_attributes(struct pack *pack, biome_id biome, struct attributes *attributes)
{
	attribute_changes_apply(&biome_of(pack, biome)->changes, attributes);
}
