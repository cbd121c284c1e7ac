#include "cli/options.h"

#include "base/log.h"
#include "cli/config.h"
#include "cli/option_kinds.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

const struct option *option_find(const char *name, size_t length)
{
	for (const struct option *option = option_table; option->name; option++) {
		if (strlen(option->name) == length && memcmp(option->name, name, length) == 0) {
			return option;
		}
	}
	return nullptr;
}

static const struct option *find_letter(char letter)
{
	for (const struct option *option = option_table; option->name; option++) {
		if (option->letter == letter) {
			return option;
		}
	}
	return nullptr;
}

int option_set(struct options *options, const struct option *option, const char *text)
{
	struct option_value value = {option, text, (char *)options + option->offset,
				     &options->arena};
	return option->kind->parse(&value);
}

const char *option_expected(const struct option *option, char *out, size_t size)
{
	const char *expected = option->kind->expected;
	if (option->choices) {
		snprintf(out, size, "%s: %s", expected, option->choices);
	} else if (option->high > option->low) {
		snprintf(out, size, "%s from %.0f to %.0f", expected, option->low, option->high);
	} else {
		snprintf(out, size, "%s", expected);
	}
	return out;
}

/* Reads the option at `*index`, and moves past its value. */
static int take_option(struct options *options, int *index, uint64_t *seen)
{
	const char *word = options->argv[*index];
	bool is_long = word[1] == '-';
	size_t length = is_long ? strcspn(word, "=") : 2;
	const struct option *option =
		is_long ? option_find(word + 2, length - 2) : find_letter(word[1]);
	if (!option || !(option->commands & options->command)) {
		log_error("%.*s is not an option%s; see --help", (int)length, word,
			  option ? " of this command" : "");
		return -EINVAL;
	}
	const char *text = word[length] ? word + length + (word[length] == '=') : nullptr;
	if (!text && option->value && *index + 1 == options->argc) {
		log_error("%s needs a value: %s", word, option->value);
		return -EINVAL;
	}
	if (!text) {
		text = option->value ? options->argv[++*index] : "yes";
	}
	uint64_t bit = UINT64_C(1) << (option - option_table);
	if (!(*seen & bit)) {
		memset((char *)options + option->offset, 0, option->kind->list_bytes);
		*seen |= bit;
	}
	int error = option_set(options, option, text);
	if (error == -EINVAL) {
		char expected[256];
		log_error("--%s \"%s\": expected %s", option->name, text,
			  option_expected(option, expected, sizeof(expected)));
	}
	return error;
}

/* "-" is stdout, and "-12,70,5" and "-.5,70,5" are positions. */
static bool is_option(const char *word)
{
	return word[0] == '-' && word[1] && word[1] != '.' && !isdigit((unsigned char)word[1]);
}

static int take_arguments(struct options *options)
{
	uint64_t seen = 0;
	bool only_operands = false;
	int error = 0;
	for (int i = 0; i < options->argc && !error; i++) {
		const char *word = options->argv[i];
		if (only_operands || !is_option(word)) {
			error = text_list_add(&options->words, word, &options->arena);
		} else if (strcmp(word, "--") == 0) {
			only_operands = true;
		} else {
			error = take_option(options, &i, &seen);
		}
	}
	if (error == -ENOMEM) {
		log_error("out of memory");
	}
	return error;
}

static int take_world(struct options *options)
{
	struct text_list *words = &options->words;
	size_t own = options->command == COMMAND_BENCH;
	size_t limit = own + (options->command != COMMAND_OUTPUTS);
	if (options->command == COMMAND_CTL) {
		return 0;
	}
	if (words->count > limit) {
		log_error("\"%s\" is one operand too many; put quotes around a path with spaces",
			  words->items[limit]);
		return -EINVAL;
	}
	if (words->count > own) {
		options->settings.world = words->items[--words->count];
	}
	return 0;
}

static void set_defaults(struct options *options)
{
	*options = (struct options){
		.settings = settings_default(),
		.fps = 60,
		.height = SETTING_UNSET,
		.command = options->command,
		.argc = options->argc,
		.argv = options->argv,
		.arena = options->arena,
	};
}

int options_parse(struct options *options, enum command_bit command, int argc, char *const *argv)
{
	*options = (struct options){.command = command, .argc = argc, .argv = argv};
	set_defaults(options);
	/* A first pass finds --config; the second lays the arguments over that file. */
	int error = take_arguments(options);
	const char *config = options->config;
	if (!error && config && !options->help) {
		set_defaults(options);
		error = config_read(options, config);
		error = error ? error : take_arguments(options);
	}
	const struct settings *settings = &options->settings;
	if (!error && settings->split != SETTING_UNSET &&
	    (uint32_t)settings->split < settings->cameras.count) {
		log_error("--split %d has no room for %u cameras", settings->split,
			  settings->cameras.count);
		error = -EINVAL;
	}
	return error ? error : take_world(options);
}

void options_finish(struct options *options)
{
	arena_finish(&options->arena);
}

void options_set_log_level(const struct options *options)
{
	enum log_level usual = options->quiet ? LOG_LEVEL_WARN : LOG_LEVEL_INFO;
	log_set_level(options->verbose ? LOG_LEVEL_DEBUG : usual);
}
