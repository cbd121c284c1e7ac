#include "anvil/states.h"

#include "base/map.h"
#include "base/table.h"
#include "base/util.h"

#include <ctype.h>
#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define VANILLA "minecraft:"

enum rename_field {
	RENAME_BLOCKS,
	RENAME_WHEN,
	RENAME_NAME,
	RENAME_PROPERTIES,
	RENAME_UNTIL
};

struct state_entry {
	struct block_state state;
	state_id id;
};

struct biome_entry {
	const char *stored_name, *name;
	biome_id id;
};

struct states {
	/* Fixed once created. */
	struct table renames, legacy_biomes;
	struct map defaults; /* by name without the namespace, to "a=1,b=2" */

	pthread_mutex_t lock; /* guards the arena, the maps and additions */
	struct arena arena;
	struct map states_by_text, biomes_by_name;
	_Atomic uint32_t state_count;
	_Atomic uint32_t biome_count;
	const struct state_entry *states[STATE_LIMIT];
	const struct biome_entry *biomes[BIOME_LIMIT];
};

/* A state being put together. What does not fit sets `overflowed`. */
struct draft {
	const char *name;
	struct state_property properties[STATE_MAX_PROPERTIES];
	uint32_t count;
	bool overflowed;
	size_t used;
	char strings[4 * STATE_MAX_TEXT_BYTES];
};

PRINTF_LIKE(2) static char *draft_print(struct draft *draft, const char *format, ...)
{
	char *text = draft->strings + draft->used;
	size_t room = sizeof(draft->strings) - draft->used;
	va_list arguments;
	va_start(arguments, format);
	size_t length = (size_t)vsnprintf(text, room, format, arguments);
	va_end(arguments);
	if (length + 1 >= room) {
		draft->overflowed = true;
		text[0] = '\0';
	} else {
		draft->used += length + 1;
	}
	return text;
}

static const char *find_property(const struct state_property *properties, uint32_t count,
				 const char *key)
{
	for (uint32_t i = 0; i < count; i++) {
		if (strcmp(properties[i].key, key) == 0) {
			return properties[i].value;
		}
	}
	return nullptr;
}

/* Keeps the properties sorted. An empty value removes the key. */
static void draft_set(struct draft *draft, struct state_property property)
{
	uint32_t at = 0;
	while (at < draft->count && strcmp(draft->properties[at].key, property.key) < 0) {
		at++;
	}
	struct state_property *place = &draft->properties[at];
	if (at < draft->count && strcmp(place->key, property.key) == 0) {
		draft->count--;
		memmove(place, place + 1, (draft->count - at) * sizeof(*place));
	}
	if (draft->count == STATE_MAX_PROPERTIES) {
		draft->overflowed = true;
	} else if (property.value[0]) {
		memmove(place + 1, place, (draft->count - at) * sizeof(*place));
		*place = property;
		draft->count++;
	}
}

/* Cuts the next "key=value" off a list with commas. Without the "=", the value is empty. */
static bool next_property(char **list, struct state_property *property)
{
	if (!*list || !**list) {
		return false;
	}
	char *value = strsep(list, ",");
	property->key = strsep(&value, "=");
	property->value = value ? value : "";
	return true;
}

static const char *vanilla_path(const char *name)
{
	return strncmp(name, VANILLA, strlen(VANILLA)) == 0 ? name + strlen(VANILLA) : nullptr;
}

static void fill_defaults(const struct states *states, struct draft *draft)
{
	const char *path = vanilla_path(draft->name);
	const char *defaults = path ? map_get(&states->defaults, map_text_key(path)) : nullptr;
	char *list = defaults ? draft_print(draft, "%s", defaults) : nullptr;
	for (struct state_property property; next_property(&list, &property);) {
		if (!find_property(draft->properties, draft->count, property.key)) {
			draft_set(draft, property);
		}
	}
}

static bool name_matches(const char *pattern, const char *path)
{
	if (pattern[0] != '*') {
		return strcmp(pattern, path) == 0;
	}
	size_t length = strlen(path);
	size_t suffix = strlen(pattern + 1);
	return length >= suffix && strcmp(path + length - suffix, pattern + 1) == 0;
}

static bool rename_is_over(const struct table_row *row, int32_t data_version)
{
	const char *until = row->field[RENAME_UNTIL];
	return until[0] && (data_version == 0 || data_version >= strtol(until, nullptr, 10));
}

static bool properties_hold(struct draft *draft, const char *wanted)
{
	char *list = draft_print(draft, "%s", wanted);
	for (struct state_property property; next_property(&list, &property);) {
		const char *value = find_property(draft->properties, draft->count, property.key);
		if (!value || strcmp(value, property.value) != 0) {
			return false;
		}
	}
	return true;
}

static void apply_renames(const struct states *states, struct draft *draft, int32_t data_version)
{
	const char *path = vanilla_path(draft->name);
	for (size_t i = 0; path && i < states->renames.count; i++) {
		const struct table_row *row = &states->renames.rows[i];
		if (!name_matches(row->field[RENAME_BLOCKS], path) ||
		    rename_is_over(row, data_version) ||
		    !properties_hold(draft, row->field[RENAME_WHEN])) {
			continue;
		}
		if (row->field[RENAME_NAME][0]) {
			draft->name = draft_print(draft, VANILLA "%s", row->field[RENAME_NAME]);
		}
		char *list = draft_print(draft, "%s", row->field[RENAME_PROPERTIES]);
		for (struct state_property property; next_property(&list, &property);) {
			draft_set(draft, property);
		}
	}
}

static void draft_text(struct draft *draft, char text[STATE_MAX_TEXT_BYTES])
{
	size_t length = (size_t)snprintf(text, STATE_MAX_TEXT_BYTES, "%s", draft->name);
	for (uint32_t i = 0; i < draft->count && length < STATE_MAX_TEXT_BYTES; i++) {
		length += (size_t)snprintf(text + length, STATE_MAX_TEXT_BYTES - length,
					   "%c%s=%s%s", i ? ',' : '[', draft->properties[i].key,
					   draft->properties[i].value,
					   i + 1 == draft->count ? "]" : "");
	}
	draft->overflowed |= length >= STATE_MAX_TEXT_BYTES;
}

static const char *keep(struct states *states, const char *text, bool *failed)
{
	const char *copy = arena_copy(&states->arena, text, strlen(text));
	*failed |= !copy;
	return copy;
}

/* Under the lock. Copies all that `state` points to. */
static int32_t add_state(struct states *states, uint64_t key, const struct block_state *state)
{
	uint32_t id = states->state_count;
	if (id == STATE_LIMIT) {
		return -ENOSPC;
	}
	struct state_entry *entry =
		arena_alloc(&states->arena,
			    sizeof(*entry) + state->property_count * sizeof(*state->properties));
	if (!entry) {
		return -ENOMEM;
	}
	bool failed = false;
	struct state_property *properties = (struct state_property *)(entry + 1);
	for (uint32_t i = 0; i < state->property_count; i++) {
		properties[i].key = keep(states, state->properties[i].key, &failed);
		properties[i].value = keep(states, state->properties[i].value, &failed);
	}
	entry->state.stored_name = keep(states, state->stored_name, &failed);
	entry->state.stored_text = keep(states, state->stored_text, &failed);
	entry->state.name = keep(states, state->name, &failed);
	entry->state.text = keep(states, state->text, &failed);
	entry->state.properties = properties;
	entry->state.property_count = state->property_count;
	entry->id = (state_id)id;
	if (failed || map_put(&states->states_by_text, key, entry) < 0) {
		return -ENOMEM;
	}
	states->states[id] = entry;
	states->state_count = id + 1;
	return (int32_t)id;
}

int32_t states_intern(struct states *states, const struct stored_state *stored)
{
	struct draft draft;
	draft.count = 0;
	draft.used = 0;
	draft.overflowed = false;
	draft.name =
		draft_print(&draft, "%s%s", strchr(stored->name, ':') ? "" : VANILLA, stored->name);
	for (uint32_t i = 0; i < stored->property_count; i++) {
		draft_set(&draft, stored->properties[i]);
	}
	if (stored->omits_defaults) {
		fill_defaults(states, &draft);
	}
	char stored_text[STATE_MAX_TEXT_BYTES];
	char text[STATE_MAX_TEXT_BYTES];
	struct block_state state = {
		.stored_name = draft.name, .stored_text = stored_text, .text = text};
	draft_text(&draft, stored_text);
	apply_renames(states, &draft, stored->data_version);
	fill_defaults(states, &draft);
	draft_text(&draft, text);
	if (draft.overflowed || !stored->name[0]) {
		return -EINVAL;
	}
	state.name = draft.name;
	state.properties = draft.properties;
	state.property_count = draft.count;

	uint64_t key = map_text_key(stored_text) * 3 + map_text_key(text) * 2;
	pthread_mutex_lock(&states->lock);
	const struct state_entry *known = map_get(&states->states_by_text, key);
	int32_t id = known ? known->id : add_state(states, key, &state);
	pthread_mutex_unlock(&states->lock);
	return id;
}

uint32_t states_era(const struct states *states, int32_t data_version)
{
	uint32_t era = 0;
	for (size_t i = 0; i < states->renames.count; i++) {
		era += rename_is_over(&states->renames.rows[i], data_version);
	}
	return era;
}

int32_t states_parse(struct states *states, const char *text)
{
	char copy[STATE_MAX_TEXT_BYTES];
	if (strlen(text) >= sizeof(copy)) {
		return -EINVAL;
	}
	/* The game's names have neither spaces nor capitals, but people type both. */
	size_t length = 0;
	for (; *text; text++) {
		copy[length] = (char)tolower((unsigned char)*text);
		length += !isspace((unsigned char)*text);
	}
	copy[length] = '\0';
	char *list = copy;
	struct stored_state stored = {.name = strsep(&list, "["), .omits_defaults = true};
	if (list) {
		if (copy[length - 1] != ']') {
			return -EINVAL;
		}
		copy[length - 1] = '\0';
	}
	for (struct state_property property; next_property(&list, &property);) {
		if (!property.key[0] || !property.value[0] ||
		    stored.property_count == STATE_MAX_PROPERTIES) {
			return -EINVAL;
		}
		stored.properties[stored.property_count++] = property;
	}
	return states_intern(states, &stored);
}

uint32_t states_count(const struct states *states)
{
	return states->state_count;
}

const struct block_state *states_get(const struct states *states, state_id id)
{
	return &states->states[id]->state;
}

const char *state_property(const struct block_state *state, const char *key)
{
	return find_property(state->properties, state->property_count, key);
}

/* Under the lock. */
static int32_t add_biome(struct states *states, const char *stored_name, const char *name)
{
	if (states->biome_count == BIOME_LIMIT) {
		return -ENOSPC;
	}
	struct biome_entry *entry = arena_alloc(&states->arena, sizeof(*entry));
	if (!entry) {
		return -ENOMEM;
	}
	bool failed = false;
	entry->stored_name = keep(states, stored_name, &failed);
	entry->name = keep(states, name, &failed);
	entry->id = (biome_id)states->biome_count;
	if (failed || map_put(&states->biomes_by_name, map_text_key(stored_name), entry) < 0) {
		return -ENOMEM;
	}
	states->biomes[entry->id] = entry;
	states->biome_count++;
	return entry->id;
}

static int32_t intern_biome(struct states *states, const char *stored_name, const char *name)
{
	pthread_mutex_lock(&states->lock);
	const struct biome_entry *known =
		map_get(&states->biomes_by_name, map_text_key(stored_name));
	int32_t id = known ? known->id : add_biome(states, stored_name, name);
	pthread_mutex_unlock(&states->lock);
	return id;
}

int32_t states_biome(struct states *states, const char *name)
{
	char stored_name[STATE_MAX_TEXT_BYTES];
	int length = snprintf(stored_name, sizeof(stored_name), "%s%s",
			      strchr(name, ':') ? "" : VANILLA, name);
	if (!name[0] || length >= STATE_MAX_TEXT_BYTES) {
		return -EINVAL;
	}
	const char *path = vanilla_path(stored_name);
	for (size_t i = 0; path && i < states->legacy_biomes.count; i++) {
		const struct table_row *row = &states->legacy_biomes.rows[i];
		if (row->field[2][0] && strcmp(row->field[1], path) == 0) {
			char today[128];
			snprintf(today, sizeof(today), VANILLA "%s", row->field[2]);
			return intern_biome(states, stored_name, today);
		}
	}
	return intern_biome(states, stored_name, stored_name);
}

int32_t states_numbered_biome(struct states *states, int32_t number)
{
	for (size_t i = 0; i < states->legacy_biomes.count; i++) {
		const struct table_row *row = &states->legacy_biomes.rows[i];
		if (strtol(row->field[0], nullptr, 10) == number) {
			return states_biome(states, row->field[1]);
		}
	}
	char stored_name[32];
	snprintf(stored_name, sizeof(stored_name), BIOME_UNNAMED "%d", number);
	return intern_biome(states, stored_name, VANILLA "plains");
}

uint32_t states_biome_count(const struct states *states)
{
	return states->biome_count;
}

const char *states_biome_stored_name(const struct states *states, biome_id id)
{
	return states->biomes[id]->stored_name;
}

const char *states_biome_name(const struct states *states, biome_id id)
{
	return states->biomes[id]->name;
}

static int load_tables(struct states *states)
{
	struct table defaults;
	if (table_load(&defaults, &states->arena, "data/default-states.tsv") < 0 ||
	    table_load(&states->renames, &states->arena, "data/renames.tsv") < 0 ||
	    table_load(&states->legacy_biomes, &states->arena, "data/legacy-biomes.tsv") < 0) {
		return -ENOMEM;
	}
	for (size_t i = 0; i < defaults.count; i++) {
		const struct table_row *row = &defaults.rows[i];
		if (row->field[1][0] && map_put(&states->defaults, map_text_key(row->field[0]),
						(void *)row->field[1]) < 0) {
			return -ENOMEM;
		}
	}
	return 0;
}

struct states *states_create(void)
{
	/* Its key is one that no text has, so no file can name it. */
	static const struct block_state missing = {.stored_name = "voxkiosk:missing",
						   .stored_text = "voxkiosk:missing",
						   .name = "voxkiosk:missing",
						   .text = "voxkiosk:missing"};
	struct states *states = calloc(1, sizeof(*states));
	if (!states) {
		return nullptr;
	}
	pthread_mutex_init(&states->lock, nullptr);
	if (load_tables(states) < 0 || states_parse(states, "air") != STATE_AIR ||
	    add_state(states, 0, &missing) != STATE_MISSING ||
	    states_biome(states, "plains") != BIOME_PLAINS) {
		states_destroy(states);
		return nullptr;
	}
	return states;
}

void states_destroy(struct states *states)
{
	if (!states) {
		return;
	}
	map_finish(&states->defaults);
	map_finish(&states->states_by_text);
	map_finish(&states->biomes_by_name);
	arena_finish(&states->arena);
	pthread_mutex_destroy(&states->lock);
	free(states);
}
