/* What the packs say of the sky, fog and light in a dimension and a biome. Any thread. */
#pragma once

#include "anvil/states.h"

#define CLOUDS_IMAGE "minecraft:environment/clouds"

struct pack;

/* The game's visual attributes, before the time of day. */
enum attribute {
	ATTRIBUTE_SKY_COLOR,
	ATTRIBUTE_FOG_COLOR,
	ATTRIBUTE_WATER_FOG_COLOR,
	ATTRIBUTE_CLOUD_COLOR,
	ATTRIBUTE_AMBIENT_LIGHT_COLOR,
	ATTRIBUTE_SKY_LIGHT_COLOR,
	ATTRIBUTE_BLOCK_LIGHT_TINT,
	ATTRIBUTE_SKY_LIGHT_FACTOR, /* the first that is a number */
	ATTRIBUTE_CLOUD_HEIGHT,
	ATTRIBUTE_FOG_START,
	ATTRIBUTE_FOG_END,
	ATTRIBUTE_WATER_FOG_START,
	ATTRIBUTE_WATER_FOG_END,
	ATTRIBUTE_COUNT
};

/* A colour is RGBA in gamma space; a number is the first of the four. */
struct attributes {
	float value[ATTRIBUTE_COUNT][4];
};

enum dimension_sky {
	DIMENSION_SKY_OVERWORLD,
	DIMENSION_SKY_NONE,
	DIMENSION_SKY_END
};

struct dimension_look {
	struct attributes attributes;
	enum dimension_sky sky;
	bool even_shade;     /* tops and bottoms are lit alike, as in the Nether */
	bool ignores_biomes; /* the End before 1.21.11, whose biomes name a fog that is not shown */
	int32_t fixed_time;  /* in ticks, or -1 where days pass */
};

/* Never nullptr; lives as long as the pack. `fallback` is the type to take if no pack has `type`.
 */
const struct dimension_look *pack_dimension_look(struct pack *pack, const char *type,
						 const char *fallback);
/* Changes a dimension's attributes as a biome does. */
void pack_biome_attributes(struct pack *pack, biome_id biome, struct attributes *attributes);
