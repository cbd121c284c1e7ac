#include "world/things/component.h"

#include "base/util.h"
#include "pack/figures.h"

#include <ctype.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

constexpr int FIRST_VERSION_WITH_NBT_TEXT = 4298;
constexpr int SECTION_SIGN = 0xa7;
constexpr int MAX_LIST_ITEMS = 4096;
/* Nodes and bytes gone through, as a translation can use one argument many times. */
constexpr int MAX_WORK = 65536;

struct reading {
	const struct component_text *into;
	size_t count;
	int64_t work_left;
};

static json_t *json_of_string(struct nbt_string string, bool parse)
{
	size_t size = 3 * string.length + 1;
	char *text = malloc(size);
	if (!text) {
		return nullptr;
	}
	nbt_string_copy(string, text, size);
	json_t *json = parse ? json_loads(text, JSON_DECODE_ANY, nullptr) : nullptr;
	if (!json_is_string(json) && !json_is_object(json) && !json_is_array(json) &&
	    !json_is_null(json)) {
		json_decref(json);
		json = json_string_nocheck(text);
	}
	free(text);
	return json;
}

static json_t *json_of_nbt(struct nbt value, uint32_t depth)
{
	if (value.type == NBT_STRING) {
		return json_of_string(nbt_string(value), false);
	}
	if (value.type != NBT_LIST && value.type != NBT_COMPOUND) {
		return value.type == NBT_END ? nullptr : json_integer(nbt_integer(value, 0));
	}
	if (depth == COMPONENT_MAX_DEPTH) {
		return nullptr;
	}
	json_t *json = value.type == NBT_LIST ? json_array() : json_object();
	struct nbt_items items = nbt_items(value);
	for (struct nbt item; json_array_size(json) < MAX_LIST_ITEMS && nbt_next(&items, &item);) {
		json_array_append_new(json, json_of_nbt(item, depth + 1));
	}
	for (struct nbt_tag tag;
	     value.type == NBT_COMPOUND && nbt_read_tag(&value.payload, &tag);) {
		char key[32];
		json_object_set_new_nocheck(
			json, nbt_string_copy(tag.name, key, sizeof(key)),
			json_of_nbt(nbt_take(&value.payload, tag.type), depth + 1));
	}
	return json;
}

static uint32_t named_color(const struct reading *reading, const char *name, uint32_t fallback)
{
	const char *digits =
		name[0] == '#' ? name + 1 : looks_word(reading->into->looks, "text-color", name);
	return digits ? color_of_rgb((uint32_t)strtoul(digits, nullptr, 16)) : fallback;
}

/* The old way to style text: a section sign and one character. */
static struct letter apply_code(const struct reading *reading, struct letter style,
				struct letter base, uint32_t code)
{
	static const char codes[] = "lonm"; /* in the order of enum text_style */
	char key[] = {(char)tolower(code < 128 ? (int)code : '?'), '\0'};
	const char *flag = strchr(codes, key[0]);
	const char *color = looks_word(reading->into->looks, "text-code", key);
	if (flag) {
		style.style |= (uint8_t)(1 << (flag - codes));
	} else if (color) {
		style = (struct letter){.color = named_color(reading, color, style.color)};
	}
	return key[0] == 'r' ? base : style;
}

static void add_letters(struct reading *reading, const char *text, size_t length,
			struct letter base)
{
	struct letter letter = base;
	reading->work_left -= (int64_t)length;
	for (const char *end = text + length;
	     text < end && reading->count < reading->into->limit;) {
		letter.code_point = text_decode(&text, end);
		if (letter.code_point != SECTION_SIGN) {
			reading->into->letters[reading->count++] = letter;
		} else if (text < end) {
			letter = apply_code(reading, letter, base, text_decode(&text, end));
		}
	}
}

static struct letter styled(const struct reading *reading, const json_t *node, struct letter style)
{
	static const char *const flags[] = {"bold", "italic", "underlined", "strikethrough"};
	const char *color = json_string_value(json_object_get(node, "color"));
	if (color) {
		style.color = named_color(reading, color, style.color);
	}
	for (uint32_t i = 0; i < ARRAY_LEN(flags); i++) {
		const json_t *flag = json_object_get(node, flags[i]);
		if (flag) {
			bool set = json_is_true(flag) || json_integer_value(flag) != 0;
			style.style = (uint8_t)((style.style & ~(1u << i)) | (uint32_t)set << i);
		}
	}
	return style;
}

static void add_node(struct reading *reading, const json_t *node, struct letter style,
		     uint32_t depth);

/* Puts the arguments in for %s and %2$s. */
static void add_translation(struct reading *reading, const char *format, const json_t *arguments,
			    struct letter style, uint32_t depth)
{
	for (size_t next = 0; *format && reading->work_left > 0; reading->work_left--) {
		size_t plain = strcspn(format, "%");
		add_letters(reading, format, plain, style);
		format += plain;
		if (!*format) {
			return;
		}
		char *end;
		size_t place = strtoul(++format, &end, 10);
		reading->work_left -= end - format;
		if (*format == 's' || strncmp(end, "$s", 2) == 0) {
			add_node(reading,
				 json_array_get(arguments, *format == 's' ? next++ : place - 1),
				 style, depth + 1);
			format = *format == 's' ? format + 1 : end + 2;
		} else {
			add_letters(reading, "%", 1, style);
			format += *format == '%';
		}
	}
}

static void add_node(struct reading *reading, const json_t *node, struct letter style,
		     uint32_t depth)
{
	if (!node || depth == COMPONENT_MAX_DEPTH || reading->work_left <= 0) {
		return;
	}
	reading->work_left--;
	if (json_is_string(node)) {
		add_letters(reading, json_string_value(node), json_string_length(node), style);
		return;
	}
	if (json_is_integer(node)) {
		char number[32];
		snprintf(number, sizeof(number), "%" JSON_INTEGER_FORMAT, json_integer_value(node));
		add_letters(reading, number, strlen(number), style);
		return;
	}
	/* The rest of a list take the style of its first, as `extra` does its parent's. */
	style = styled(reading, json_is_array(node) ? json_array_get(node, 0) : node, style);
	add_node(reading, json_object_get(node, "text"), style, depth + 1);
	const char *fallback = json_string_value(json_object_get(node, "fallback"));
	const char *key = json_string_value(json_object_get(node, "translate"));
	if (key) {
		add_translation(reading, fallback ? fallback : key, json_object_get(node, "with"),
				style, depth);
	}
	const json_t *children = json_is_array(node) ? node : json_object_get(node, "extra");
	for (size_t i = 0; i < json_array_size(children) && reading->work_left > 0; i++) {
		add_node(reading, json_array_get(children, i), style, depth + 1);
	}
}

struct text component_read(const struct component_text *into, struct nbt component, uint32_t color)
{
	bool is_json =
		component.type == NBT_STRING && into->data_version < FIRST_VERSION_WITH_NBT_TEXT;
	json_t *json =
		is_json ? json_of_string(nbt_string(component), true) : json_of_nbt(component, 0);
	struct reading reading = {into, 0, MAX_WORK};
	add_node(&reading, json, (struct letter){.color = color}, 0);
	json_decref(json);
	return (struct text){into->letters, reading.count};
}
