#include "cli/help.h"

#include <stdio.h>

constexpr int HELP_COLUMN = 31;

static void print_help(int column, const char *help)
{
	printf("%*s%s\n", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "", help);
}

void help_print_commands(const struct command *commands, size_t count)
{
	puts("voxkiosk shows a Minecraft Java world on a screen, with no desktop underneath.\n"
	     "WORLD is a save or a server's folder; without one, the demo is shown.\n\nCommands:");
	for (size_t i = 0; i < count; i++) {
		print_help(printf("  %s %s", commands[i].name, commands[i].operands),
			   commands[i].help);
	}
	puts("\nThe default is run. \"voxkiosk COMMAND --help\" lists the options of a command.\n");
}

void help_print_options(const struct command *command)
{
	printf("Usage: voxkiosk %s %s%s[OPTION]...\n%s.\n\n", command->name, command->operands,
	       *command->operands ? " " : "", command->help);
	for (const struct option *option = option_table; option->name; option++) {
		if (!(option->commands & command->bit)) {
			continue;
		}
		int column = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
		column += printf("--%s %s", option->name, option->value ? option->value : "");
		print_help(column, option->help);
		if (option->choices) {
			printf("%*schoices: %s\n", HELP_COLUMN, "", option->choices);
		}
	}
	puts("\nThe manual is voxkiosk(1).");
}
