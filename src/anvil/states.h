/*
 * Block states and biomes, interned to small ids as they are first met. The table only grows and
 * its entries never change, so any thread may use it. Ids differ from run to run.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef uint16_t state_id;
typedef uint16_t biome_id;

constexpr int STATE_AIR = 0; /* minecraft:air */
/* A cell of a column that is not loaded; never stored in a section. */
constexpr int STATE_MISSING = 1;
constexpr int STATE_LIMIT = 65536;
constexpr int BIOME_PLAINS = 0;
constexpr int BIOME_LIMIT = 4096;
#define BIOME_UNNAMED                                                                              \
	"unnamed:" /* and its number: the stored name of a mod's biome before 1.18                 \
		    */
constexpr int STATE_MAX_PROPERTIES = 64;
constexpr int STATE_MAX_TEXT_BYTES = 2048; /* of "ns:name[a=1,b=2]", and of a biome's name */

struct state_property {
	const char *key, *value;
};

struct block_state {
	/* As stored: "minecraft:grass", and with sorted properties "ns:name[a=1,b=2]". */
	const char *stored_name, *stored_text;
	/* As today's assets know it, after renames; properties are sorted and defaulted. */
	const char *name, *text;
	const struct state_property *properties;
	uint32_t property_count;
};

struct states;

struct states *states_create(void);
void states_destroy(struct states *states);

/* A palette entry. Its strings are borrowed. */
struct stored_state {
	const char *name;
	struct state_property properties[STATE_MAX_PROPERTIES];
	uint32_t property_count;
	bool omits_defaults;  /* the form from 26.3 on: `stored_text` gets the defaults too */
	int32_t data_version; /* 0 for today */
};

/* Its id; -EINVAL if it is malformed or too long, -ENOSPC past STATE_LIMIT, or -ENOMEM. */
int32_t states_intern(struct states *states, const struct stored_state *stored);
/* Data versions of one era turn the same stored state into the same id. */
uint32_t states_era(const struct states *states, int32_t data_version);
/* The id of "oak_log" or "minecraft:oak_log[axis=x]", or a negative errno. */
int32_t states_parse(struct states *states, const char *text);
uint32_t states_count(const struct states *states);
const struct block_state *states_get(const struct states *states, state_id id);
/* nullptr if the state has no such property. */
const char *state_property(const struct block_state *state, const char *key);

/* The id of "minecraft:forest", or a negative errno. */
int32_t states_biome(struct states *states, const char *name);
/* The id of a biome as numbered before 1.18. A mod's number counts as plains. */
int32_t states_numbered_biome(struct states *states, int32_t number);
uint32_t states_biome_count(const struct states *states);
const char *states_biome_stored_name(const struct states *states, biome_id id);
/* Today's name for the biome. */
const char *states_biome_name(const struct states *states, biome_id id);
