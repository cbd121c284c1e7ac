#include "pack/fields.h"

#include "base/util.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr double NUMBER_LIMIT = 1e9;
constexpr int PATTERN_MAX_BYTES = 256;
constexpr int PATTERN_MAX_REPEATS = 8;

static void finish_key(struct key *key, int length)
{
	if (length < 0 || length >= KEY_BYTES) {
		key->text[0] = '\0';
	}
	for (char *at = key->text; *at; at++) {
		*at = (char)tolower((unsigned char)*at);
	}
}

struct key key_join(const char *first, const char *second, const char *third)
{
	struct key key;
	finish_key(&key, snprintf(key.text, KEY_BYTES, "%s%s%s", first, second, third));
	return key;
}

struct key key_full(const char *name)
{
	return key_join(strchr(name, ':') ? "" : "minecraft:", name, "");
}

struct key key_path(const char *root, const char *folder, const char *name, const char *suffix)
{
	struct key key;
	const char *colon = strchr(name, ':');
	const char *space = colon ? name : "minecraft:";
	finish_key(&key,
		   snprintf(key.text, KEY_BYTES, "%s/%.*s/%s%s%s", root, (int)strcspn(space, ":"),
			    space, folder, colon ? colon + 1 : name, suffix));
	return key;
}

const char *field_text(const json_t *object, const char *name, const char *fallback)
{
	const char *text = json_string_value(json_object_get(object, name));
	return text ? text : fallback;
}

bool field_flag(const json_t *object, const char *name, bool fallback)
{
	const json_t *value = json_object_get(object, name);
	if (json_is_string(value)) {
		return strcasecmp(json_string_value(value), "true") == 0;
	}
	return json_is_boolean(value) ? json_is_true(value) : fallback;
}

static bool read_number(const json_t *value, double *number)
{
	*number = json_number_value(value);
	if (json_is_string(value)) {
		char *end;
		*number = strtod(json_string_value(value), &end);
		if (*end || end == json_string_value(value)) {
			return false;
		}
	} else if (!json_is_number(value)) {
		return false;
	}
	return fabs(*number) <= NUMBER_LIMIT;
}

float field_number(const json_t *object, const char *name, float fallback)
{
	double number;
	return read_number(json_object_get(object, name), &number) ? (float)number : fallback;
}

int32_t field_int(const json_t *object, const char *name, int32_t fallback)
{
	double number;
	return read_number(json_object_get(object, name), &number) ? (int32_t)number : fallback;
}

uint8_t field_turns(const json_t *object, const char *name)
{
	return (uint8_t)(field_int(object, name, 0) / 90 & 3);
}

static bool read_numbers(const json_t *list, float *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		double number;
		if (json_array_size(list) != count ||
		    !read_number(json_array_get(list, i), &number)) {
			return false;
		}
		numbers[i] = (float)number;
	}
	return true;
}

bool field_numbers(const json_t *object, const char *name, float *numbers, size_t count)
{
	return read_numbers(json_object_get(object, name), numbers, count);
}

const char *face_name(enum face face)
{
	static const char *const names[] = {"down", "up", "north", "south", "west", "east", ""};
	return names[face];
}

enum face face_named(const char *text)
{
	enum face face = text ? 0 : FACE_NONE;
	while (face < FACE_NONE && strcasecmp(text, face_name(face)) != 0) {
		face++;
	}
	return face;
}

enum face field_face(const json_t *object, const char *name)
{
	return face_named(field_text(object, name, nullptr));
}

const char *field_type(const json_t *object, const char *name)
{
	static const char prefix[] = "minecraft:";
	const char *text = field_text(object, name, "");
	return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : text;
}

bool value_color(const json_t *value, uint32_t *argb)
{
	const char *text = json_string_value(value);
	float parts[4] = {0, 0, 0, 1};
	if (json_is_integer(value)) {
		*argb = (uint32_t)json_integer_value(value);
	} else if (text && text[0] == '#' && (strlen(text) == 7 || strlen(text) == 9)) {
		*argb = (uint32_t)strtoul(text + 1, nullptr, 16) | (text[7] ? 0 : 0xff000000);
	} else if (read_numbers(value, parts, json_array_size(value) == 4 ? 4 : 3)) {
		for (size_t i = 0; i < 4; i++) {
			float part = CLAMP(parts[(i + 3) % 4], 0.0f, 1.0f);
			*argb = *argb << 8 | (uint32_t)lrintf(part * 255);
		}
	} else {
		return false;
	}
	return true;
}

/*
 * From Java's syntax to POSIX's. Counted repeats, back references and piles of repeats are refused:
 * regcomp() and regexec() take exponential time on them.
 */
static int compile(regex_t *regex, const char *java)
{
	char posix[PATTERN_MAX_BYTES * 3];
	char *out = posix;
	uint32_t repeats = 0;
	if (strlen(java) >= PATTERN_MAX_BYTES) {
		return -EINVAL;
	}
	for (const char *at = java; *at; at++) {
		repeats += *at == '+' || *at == '*' || *at == '?';
		if (*at == '{' || (*at == '\\' && isdigit((unsigned char)at[1])) ||
		    repeats > PATTERN_MAX_REPEATS) {
			return -EINVAL;
		}
		if (strncmp(at, "\\d", 2) == 0) {
			out = stpcpy(out, "[0-9]");
			at++;
		} else {
			*out++ = *at;
			at += strncmp(at, "(?:", 3) == 0 ? 2 : 0;
		}
	}
	*out = '\0';
	return regcomp(regex, posix, REG_EXTENDED | REG_NOSUB) ? -EINVAL : 0;
}

int key_pattern_init(struct key_pattern *pattern, const json_t *object)
{
	static const char *const names[] = {"namespace", "path"};
	*pattern = (struct key_pattern){};
	for (size_t i = 0; i < ARRAY_LEN(names); i++) {
		const char *text = field_text(object, names[i], nullptr);
		if (text && compile(&pattern->parts[i], text) < 0) {
			key_pattern_finish(pattern);
			return -EINVAL;
		}
		pattern->present[i] = text != nullptr;
	}
	return 0;
}

void key_pattern_finish(struct key_pattern *pattern)
{
	for (size_t i = 0; i < ARRAY_LEN(pattern->parts); i++) {
		if (pattern->present[i]) {
			regfree(&pattern->parts[i]);
		}
	}
}

bool key_pattern_matches(const struct key_pattern *pattern, const char *name, char separator)
{
	const char *end = strchr(name, separator);
	if (!end) {
		return false;
	}
	char space[KEY_BYTES];
	snprintf(space, sizeof(space), "%.*s", (int)(end - name), name);
	return (!pattern->present[0] || regexec(&pattern->parts[0], space, 0, nullptr, 0) == 0) &&
	       (!pattern->present[1] || regexec(&pattern->parts[1], end + 1, 0, nullptr, 0) == 0);
}
