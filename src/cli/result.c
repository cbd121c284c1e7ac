#include "cli/commands.h"

#include "base/log.h"

#include <stdio.h>
#include <string.h>

#define JSON_FLAGS (JSON_REAL_PRECISION(6) | JSON_ENSURE_ASCII)

static void print_text(const char *text)
{
	char safe[LOG_LINE_BYTES];
	fputs(log_escape(safe, sizeof(safe), text), stdout);
}

static void print_members(const json_t *parent, int indent);

/* Prints what follows a key or a list's dash. */
static void print_value(const json_t *value, int indent)
{
	if (json_object_size(value) || json_array_size(value)) {
		putchar('\n');
		print_members(value, indent + 2);
		return;
	}
	putchar(' ');
	if (json_is_string(value)) {
		print_text(json_string_value(value));
	} else if (json_is_number(value) || json_is_boolean(value)) {
		json_dumpf(value, stdout, JSON_FLAGS | JSON_ENCODE_ANY);
	} else {
		fputs("none", stdout);
	}
	putchar('\n');
}

static void print_members(const json_t *parent, int indent)
{
	for (size_t i = 0; i < json_array_size(parent); i++) {
		printf("%*s-", indent, "");
		print_value(json_array_get(parent, i), indent);
	}
	const char *key;
	json_t *value;
	json_object_foreach((json_t *)parent, key, value)
	{
		printf("%*s", indent, "");
		print_text(key);
		putchar(':');
		print_value(value, indent);
	}
}

int result_print(const struct options *options, const json_t *result)
{
	if (!result) {
		log_error("out of memory");
		return -ENOMEM;
	}
	if (options->json) {
		json_dumpf(result, stdout, JSON_FLAGS);
		putchar('\n');
	} else {
		print_members(result, 0);
	}
	if (fflush(stdout) != 0 || ferror(stdout)) {
		log_error("cannot write the result: %s", strerror(errno));
		return -EIO;
	}
	return 0;
}

int result_add(json_t *result, json_t *figures)
{
	if (json_object_update_new(result, figures) < 0) {
		log_error("out of memory");
		return -ENOMEM;
	}
	return 0;
}
