#include "world/things/looks.h"

#include "base/util.h"
#include "pack/figures.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define GAME_NAMESPACE "minecraft:"

static uint64_t word_key(const char *list, const char *key)
{
	return map_text_key(list) * 31 + map_text_key(key);
}

static int load_words(struct looks *looks)
{
	struct table table;
	int error = table_load(&table, &looks->arena, "data/look-words.tsv");
	for (size_t row = 0; error == 0 && row < table.count; row++) {
		const char *const *field = table.rows[row].field;
		char word[LOOK_TEXT_BYTES];
		const char *words = field[1];
		for (uint32_t place = 0; error == 0 && look_next_word(&words, word); place++) {
			char number[16];
			snprintf(number, sizeof(number), "%u", place);
			char *value = word;
			const char *key = strchr(word, '=') ? strsep(&value, "=") : number;
			for (char *comma = value; (comma = strchr(comma, ','));) {
				*comma = ' ';
			}
			value = arena_copy(&looks->arena, value, strlen(value));
			error = value ? map_put(&looks->words, word_key(field[0], key), value)
				      : -ENOMEM;
		}
	}
	return error;
}

int looks_init(struct looks *looks)
{
	*looks = (struct looks){};
	if (table_load(&looks->entities, &looks->arena, "data/entity-looks.tsv") < 0 ||
	    table_load(&looks->blocks, &looks->arena, "data/block-looks.tsv") < 0) {
		return -ENOMEM;
	}
	return load_words(looks);
}

void looks_finish(struct looks *looks)
{
	map_finish(&looks->words);
	arena_finish(&looks->arena);
}

const char *look_short_name(const char *id)
{
	size_t length = strlen(GAME_NAMESPACE);
	return strncmp(id, GAME_NAMESPACE, length) == 0 ? id + length : id;
}

const char *look_key(char *out, const char *before, const char *between, const char *id,
		     const char *after)
{
	const char *colon = strchr(id, ':');
	const char *space = colon ? id : GAME_NAMESPACE;
	snprintf(out, LOOK_KEY_BYTES, "%s%.*s%s%s%s", before, (int)strcspn(space, ":"), space,
		 between, colon ? colon + 1 : id, after);
	return out;
}

static void copy_text(char *out, const char *text, size_t length)
{
	length = MIN(length, LOOK_TEXT_BYTES - 1);
	memcpy(out, text, length);
	out[length] = '\0';
}

bool look_next_word(const char **words, char *out)
{
	size_t length = strcspn(*words, " ");
	copy_text(out, *words, length);
	*words += length + ((*words)[length] == ' ');
	return length > 0;
}

static bool matches(const char *pattern, struct look *look)
{
	const char *star = strchr(pattern, '*');
	if (!star) {
		return strcmp(pattern, look->name) == 0;
	}
	size_t before = (size_t)(star - pattern);
	size_t after = strlen(star + 1);
	size_t length = strlen(look->name);
	if (length < before + after || strncmp(look->name, pattern, before) != 0 ||
	    strcmp(look->name + length - after, star + 1) != 0) {
		return false;
	}
	copy_text(look->matched, look->name + before, length - before - after);
	return true;
}

bool looks_find(const struct table *table, const char *id, struct look *look)
{
	*look = (struct look){};
	id = look_short_name(id);
	copy_text(look->name, id, strlen(id));
	/* A mod's "oak_sign" need not be anything like the game's. */
	if (strchr(id, ':') || strcmp(id, "+") == 0) {
		return false;
	}
	for (size_t row = 0; row < table->count && !look->rows; row++) {
		char pattern[LOOK_TEXT_BYTES];
		for (const char *kinds = table->rows[row].field[LOOK_KINDS];
		     !look->rows && look_next_word(&kinds, pattern);) {
			look->rows = matches(pattern, look) ? &table->rows[row] : nullptr;
		}
	}
	if (!look->rows) {
		return false;
	}
	do {
		look->row_count++;
	} while (look->rows + look->row_count < table->rows + table->count &&
		 look->rows[look->row_count].field[LOOK_KINDS][0] == '+');
	return true;
}

const char *looks_word(const struct looks *looks, const char *list, const char *key)
{
	return map_get(&looks->words, word_key(list, key));
}

/* "" where there is none. */
static const char *value_at(const struct look *look, char *path, char *out)
{
	if (strcmp(path, "*") == 0) {
		return look->matched;
	}
	if (strcmp(path, "id") == 0) {
		return look->name;
	}
	const char *property = look->state ? state_property(look->state, path) : nullptr;
	if (property) {
		return property;
	}
	char *byte = path;
	path = strsep(&byte, "@");
	struct nbt value = look->nbt;
	while (path) {
		value = nbt_get(value, strsep(&path, "."));
	}
	int64_t number = nbt_integer(value, INT64_MIN);
	if (number == INT64_MIN) {
		return look_short_name(nbt_text(value, out, LOOK_TEXT_BYTES));
	}
	snprintf(out, LOOK_TEXT_BYTES, "%" PRId64,
		 byte ? number >> 8 * (byte[0] - '0') & 255 : number);
	return out;
}

/* Of "path,path:list|fallback", which it cuts up. */
static const char *placeholder_value(const struct looks *looks, const struct look *look,
				     char *placeholder, char *out)
{
	char *list = strsep(&placeholder, "|");
	char *paths = strsep(&list, ":");
	while (paths) {
		const char *value = value_at(look, strsep(&paths, ","), out);
		if (value[0]) {
			const char *word = list ? looks_word(looks, list, value) : nullptr;
			return word ? word : value;
		}
	}
	return placeholder ? placeholder : "";
}

const char *looks_expand(const struct looks *looks, const struct look *look, const char *text,
			 char *out)
{
	size_t used = 0;
	while (*text && used < LOOK_TEXT_BYTES - 1) {
		if (*text != '{') {
			out[used++] = *text++;
			continue;
		}
		char placeholder[LOOK_TEXT_BYTES];
		char buffer[LOOK_TEXT_BYTES];
		size_t length = strcspn(text, "}");
		copy_text(placeholder, text + 1, length - 1);
		text += length + 1;
		const char *value = placeholder_value(looks, look, placeholder, buffer);
		length = strnlen(value, LOOK_TEXT_BYTES - 1 - used);
		memcpy(out + used, value, length);
		used += length;
	}
	out[used] = '\0';
	return out;
}

bool looks_condition_holds(const struct looks *looks, const struct look *look, const char *when)
{
	char test[LOOK_TEXT_BYTES];
	while (look_next_word(&when, test)) {
		char *equals = strrchr(test, '=');
		bool negated = equals[-1] == '!';
		equals[-negated] = '\0';
		char value[LOOK_TEXT_BYTES];
		if ((strcmp(looks_expand(looks, look, test, value), equals + 1) == 0) == negated) {
			return false;
		}
	}
	return true;
}

uint32_t looks_color(const struct looks *looks, const char *name)
{
	const char *word = looks_word(looks, "color", name);
	const char *digits = word ? word : name;
	if (strlen(digits) == 6 && strspn(digits, "0123456789abcdef") == 6) {
		return color_of_rgb((uint32_t)strtoul(digits, nullptr, 16));
	}
	return color_of_rgb(0x404040 + ((uint32_t)map_text_key(name) & 0x7f7f7f));
}

const char *look_option(const struct table_row *row, const char *name, char *out)
{
	size_t length = strlen(name);
	for (const char *options = row->field[LOOK_OPTIONS]; look_next_word(&options, out);) {
		if (strncmp(out, name, length) == 0 && (out[length] == '=' || !out[length])) {
			return out + length + (out[length] == '=');
		}
	}
	return nullptr;
}
