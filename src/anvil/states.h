/*
 * Block states and biomes, interned to small ids as they are first met. The table only grows and
 * its entries never change, so any thread may use it. Ids differ from run to run.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef uint16_t state_id;
typedef uint16_t biome_id;

#define STATE_AIR 0     /* minecraft:air */
#define STATE_MISSING 1 /* a cell of a column that is not loaded; never stored in a section */
#define STATE_LIMIT 65536
#define BIOME_PLAINS 0
#define BIOME_LIMIT 4096

struct state_property {
	const char *key, *value;
};

struct block_state {
	/* As stored: "minecraft:grass", and with sorted, defaulted properties "ns:name[a=1,b=2]".
	 */
	const char *stored_name, *stored_text;
	/* As today's assets know it, after renames; properties are sorted and defaulted. */
	const char *name, *text;
	const struct state_property *properties;
	uint32_t property_count;
};

struct states;

struct states *states_create(void);
void states_destroy(struct states *states);

/* The id of "oak_log" or "minecraft:oak_log[axis=x]", or a negative errno. */
int32_t states_parse(struct states *states, const char *text);
uint32_t states_count(const struct states *states);
const struct block_state *states_get(const struct states *states, state_id id);
/* NULL if the state has no such property. */
const char *state_property(const struct block_state *state, const char *key);

/* The id of "minecraft:forest", or a negative errno. */
int32_t states_biome(struct states *states, const char *name);
/* Today's name for the biome. */
const char *states_biome_name(const struct states *states, biome_id id);
