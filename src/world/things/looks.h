/*
 * The tables that say how each kind of entity and block entity looks. data/entity-looks.tsv
 * describes their format. Immutable once loaded.
 */
#pragma once

#include "anvil/nbt.h"
#include "anvil/states.h"
#include "base/map.h"
#include "base/table.h"

constexpr int LOOK_TEXT_BYTES = 256;
constexpr int LOOK_KEY_BYTES = 512;

enum look_field {
	LOOK_KINDS,
	LOOK_WHEN,
	LOOK_FIGURE,
	LOOK_TEXTURES,
	LOOK_COLOR,
	LOOK_OPTIONS
};

struct looks {
	struct arena arena;
	struct table entities, blocks;
	struct map words;
};

/* One kind's rows, and what their {placeholders} are filled from: the state first, then the NBT. */
struct look {
	const struct table_row *rows;
	size_t row_count;
	char name[LOOK_TEXT_BYTES];    /* with no "minecraft:" */
	char matched[LOOK_TEXT_BYTES]; /* what * stood for */
	const struct block_state *state;
	struct nbt nbt;
};

int looks_init(struct looks *looks);
void looks_finish(struct looks *looks);

/* False if the table has no rows for that id. */
bool looks_find(const struct table *table, const char *id, struct look *look);
/* From data/look-words.tsv; nullptr if the list has no such word. */
const char *looks_word(const struct looks *looks, const char *list, const char *key);
/* Fills in placeholders. `out` holds LOOK_TEXT_BYTES, and is returned. */
const char *looks_expand(const struct looks *looks, const struct look *look, const char *text,
			 char *out);
bool looks_condition_holds(const struct looks *looks, const struct look *look, const char *when);
/* "rrggbb" or a name from the list `color`. Any other name gets a colour of its own. */
uint32_t looks_color(const struct looks *looks, const char *name);

/* The value of "name=value" among a row's options, "" for "name" alone, or nullptr. */
const char *look_option(const struct table_row *row, const char *name, char *out);
/* Takes the next of some words with spaces between. False after the last. */
bool look_next_word(const char **words, char *out);
const char *look_short_name(const char *id);
/*
 * Writes the namespace and the path of `id` among three texts: a key, or a path in the pack. `out`
 * holds LOOK_KEY_BYTES, and is returned.
 */
const char *look_key(char *out, const char *before, const char *between, const char *id,
		     const char *after);
