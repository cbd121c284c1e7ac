#include "base/log.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "cli/request.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The first is the default. */
static const struct command commands[] = {
	{"run", COMMAND_RUN, "[WORLD]", "Show it on the display", command_run},
	{"shot", COMMAND_SHOT, "[WORLD] -o FILE", "Draw one picture, without a display",
	 command_shot},
	{"record", COMMAND_RECORD, "[WORLD] -o OUT", "Draw a tour, as numbered PNGs or as Y4M",
	 command_record},
	{"info", COMMAND_INFO, "WORLD", "Say what is in it, and what cannot be drawn",
	 command_info},
	{"outputs", COMMAND_OUTPUTS, "", "List cards, connectors and modes", command_outputs},
	{"bench", COMMAND_BENCH, "STAGE [WORLD]", "Time one of: " BENCH_STAGES, command_bench},
	{"ctl", COMMAND_CTL, "COMMAND", "Control it: " REQUEST_COMMANDS, command_ctl},
};

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_LEN(commands); i++) {
		if (strcmp(commands[i].name, name) == 0) {
			return &commands[i];
		}
	}
	return nullptr;
}

static int run_command(const struct command *command, bool named, const struct options *options)
{
	if (options->version) {
		puts(PACKAGE_STRING);
		return 0;
	}
	if (options->help) {
		if (!named) {
			help_print_commands(commands, ARRAY_LEN(commands));
		}
		help_print_options(command);
		return 0;
	}
	options_set_log_level(options);
	return command->run(options);
}

int main(int argc, char **argv)
{
	memory_init();
	/* The same zone; but with TZ unset, glibc stats that file for each entry of a zip. */
	setenv("TZ", ":/etc/localtime", 0);
	/* A closed pipe and a file-size limit are errors to report, not reasons to die. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);

	const struct command *named = argc > 1 ? find_command(argv[1]) : nullptr;
	const struct command *command = named ? named : &commands[0];
	int skipped = named ? 2 : 1;
	struct options options;
	int error = options_parse(&options, command->bit, argc - skipped, argv + skipped);
	if (error == -EINVAL) {
		error = USAGE_ERROR;
	} else if (!error) {
		error = run_command(command, named != nullptr, &options);
	}
	options_finish(&options);
	if (error == USAGE_ERROR) {
		return EXIT_USAGE;
	}
	return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
