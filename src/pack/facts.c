#include "pack/facts.h"

#include "base/util.h"
#include "pack/blockstate.h"

#include <assert.h>
#include <errno.h>
#include <string.h>

constexpr int MAX_ROWS_A_BLOCK = 64;

enum column {
	COLUMN_FACT,
	COLUMN_VALUE,
	COLUMN_WHEN,
	COLUMN_BLOCKS
};

static const char *const fact_names[FACT_COUNT] = {
	"drawn", "fluid", "emission", "glow",      "opacity",  "shapes_light", "shades",
	"solid", "kin",   "tint",     "offset_xz", "offset_y", "seed_from",
};

/* A pattern is a name, or "*" and the end of one. "+" for "*" takes in the blocks of mods too. */
static bool pattern_matches(const char *pattern, size_t length, const char *path, bool vanilla)
{
	size_t path_length = strlen(path);
	if (pattern[0] != '+' && !vanilla) {
		return false;
	}
	if (pattern[0] == '*' || pattern[0] == '+') {
		return path_length >= length - 1 &&
		       memcmp(path + path_length - (length - 1), pattern + 1, length - 1) == 0;
	}
	return path_length == length && memcmp(path, pattern, length) == 0;
}

int block_facts_init(struct block_facts *facts, struct arena *arena, const struct table *table,
		     const char *name)
{
	const struct table_row *rows[MAX_ROWS_A_BLOCK];
	const char *colon = strchr(name, ':');
	bool vanilla = strncmp(name, "minecraft:", strlen("minecraft:")) == 0;
	facts->count = 0;
	for (size_t i = 0; i < table->count; i++) {
		for (const char *at = table->rows[i].field[COLUMN_BLOCKS]; *at;) {
			size_t length = strcspn(at, " ");
			if (pattern_matches(at, length, colon ? colon + 1 : name, vanilla)) {
				assert(facts->count < ARRAY_LEN(rows));
				rows[facts->count++] = &table->rows[i];
				break;
			}
			at += length + (at[length] == ' ');
		}
	}
	facts->rows = arena_copy(arena, rows, facts->count * sizeof(*rows));
	return facts->rows ? 0 : -ENOMEM;
}

void block_facts_read(const struct block_facts *facts, const struct block_state *state,
		      const char *values[FACT_COUNT])
{
	memset(values, 0, FACT_COUNT * sizeof(*values));
	for (size_t i = 0; i < facts->count; i++) {
		const char *const *field = facts->rows[i]->field;
		if (strcmp(field[COLUMN_WHEN], "-") != 0 &&
		    !blockstate_matches(state, field[COLUMN_WHEN])) {
			continue;
		}
		size_t fact = 0;
		while (strcmp(fact_names[fact], field[COLUMN_FACT]) != 0) {
			fact++;
			assert(fact < FACT_COUNT);
		}
		const char *value = field[COLUMN_VALUE];
		values[fact] = value[0] == '$' ? state_property(state, value + 1) : value;
	}
}
