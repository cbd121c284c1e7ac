#include "pack/blockstate.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

struct span {
	const char *text;
	size_t length;
};

/* Takes from `rest` what comes before the separator, without the spaces around it. */
static struct span split(struct span *rest, char separator)
{
	const char *end = memchr(rest->text, separator, rest->length);
	struct span first = {rest->text, end ? (size_t)(end - rest->text) : rest->length};
	size_t taken = first.length + (end != nullptr);
	*rest = (struct span){rest->text + taken, rest->length - taken};
	while (first.length && first.text[0] == ' ') {
		first = (struct span){first.text + 1, first.length - 1};
	}
	while (first.length && first.text[first.length - 1] == ' ') {
		first.length--;
	}
	return first;
}

static struct span span_of(const char *text)
{
	return (struct span){text, strlen(text)};
}

static bool span_is(struct span span, const char *text)
{
	return strncasecmp(span.text, text, span.length) == 0 && !text[span.length];
}

/* `values` is "a|b", and each may be negated with "!". */
static bool property_is(const struct block_state *state, struct span key, struct span values)
{
	for (uint32_t i = 0; i < state->property_count; i++) {
		if (!span_is(key, state->properties[i].key)) {
			continue;
		}
		bool negated = values.length && values.text[0] == '!';
		values = (struct span){values.text + negated, values.length - negated};
		bool found = false;
		while (values.length && !found) {
			found = span_is(split(&values, '|'), state->properties[i].value);
		}
		return found != negated;
	}
	return false;
}

bool blockstate_matches(const struct block_state *state, const char *properties)
{
	for (struct span rest = span_of(properties); rest.length;) {
		struct span pair = split(&rest, ',');
		struct span key = split(&pair, '=');
		if (key.length && !property_is(state, key, pair)) {
			return false;
		}
	}
	return true;
}

static bool term_holds(const struct block_state *state, const char *key, const json_t *value)
{
	char number[32];
	const char *text = json_string_value(value);
	if (json_is_boolean(value)) {
		text = json_is_true(value) ? "true" : "false";
	} else if (!text) {
		snprintf(number, sizeof(number), "%g", json_number_value(value));
		text = number;
	}
	return property_is(state, span_of(key), span_of(text));
}

/* 1, 0 or -E2BIG. */
static int condition_holds(const struct block_state *state, json_t *condition, uint32_t depth)
{
	if (depth > BLOCKSTATE_MAX_NESTING) {
		return -E2BIG;
	}
	const char *key;
	json_t *value;
	json_object_foreach(condition, key, value)
	{
		int holds;
		if (json_is_array(value)) {
			int settles = strcasecmp(key, "OR") == 0;
			holds = !settles;
			for (size_t i = 0; i < json_array_size(value) && holds == !settles; i++) {
				holds = condition_holds(state, json_array_get(value, i), depth + 1);
			}
		} else {
			holds = term_holds(state, key, value);
		}
		if (holds != 1) {
			return holds;
		}
	}
	return 1;
}

static int select_parts(const json_t *multipart, const struct block_state *state,
			struct blockstate_parts *parts)
{
	for (size_t i = 0; i < json_array_size(multipart); i++) {
		const json_t *part = json_array_get(multipart, i);
		int holds = condition_holds(state, json_object_get(part, "when"), 0);
		if (holds < 0 || (holds && parts->count == BLOCKSTATE_MAX_PARTS)) {
			return -E2BIG;
		}
		if (holds) {
			parts->parts[parts->count++] = json_object_get(part, "apply");
		}
	}
	return json_is_array(multipart) ? 0 : -ENOENT;
}

int blockstate_select(const json_t *file, const struct block_state *state,
		      struct blockstate_parts *parts)
{
	parts->count = 0;
	parts->multipart = false;
	json_t *variants = json_object_get(file, "variants");
	const char *key;
	json_t *value;
	json_object_foreach(variants, key, value)
	{
		if (blockstate_matches(state, key)) {
			parts->parts[parts->count++] = value;
			return 0;
		}
	}
	parts->multipart = true;
	return select_parts(json_object_get(file, "multipart"), state, parts);
}
