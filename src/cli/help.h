/* --help, made from the command and option tables. */
#pragma once

#include "cli/options.h"

struct command {
	const char *name;
	enum command_bit bit;
	const char *operands;
	const char *help;
	int (*run)(const struct options *options);
};

void help_print_commands(const struct command *commands, size_t count);
void help_print_options(const struct command *command);
