/* The one table of options behind the command line, the config file, --help and completion. */
#pragma once

#include "base/arena.h"
#include "client/settings.h"

constexpr int EXIT_USAGE = 2;
constexpr int OPTION_LIMIT = 64;

enum command_bit {
	COMMAND_RUN = 1 << 0,
	COMMAND_SHOT = 1 << 1,
	COMMAND_RECORD = 1 << 2,
	COMMAND_INFO = 1 << 3,
	COMMAND_OUTPUTS = 1 << 4,
	COMMAND_BENCH = 1 << 5,
	COMMAND_CTL = 1 << 6,
};

struct position_list {
	struct block_pos *items;
	size_t count;
};

struct options {
	struct settings settings;
	struct text_list words; /* the operands after the command's name, WORLD left out */
	const char *config;     /* the file that was read, or nullptr */
	uint32_t config_lines[OPTION_LIMIT]; /* where it last set each option, or 0 */
	const char *out;
	const char *stats;
	const char *socket;
	int32_t frames; /* 0 when not given */
	int32_t fps;
	double height, speed; /* of the benchmark's camera */
	struct position_list at;
	bool json, blocks, headless, verbose, quiet, help, version;

	/* What it was parsed from, so that a reload can parse it again. */
	enum command_bit command;
	int argc;
	char *const *argv;
	struct arena arena; /* owns every list and string above */
};

struct option_value {
	const struct option *option;
	const char *text;
	void *field;
	struct arena *arena;
};

/* How one kind of value is read into its field. */
struct option_kind {
	/* -EINVAL for a bad value, without a message. */
	int (*parse)(const struct option_value *in);
	const char *expected; /* completes "expected ..." */
	/* The size of a field that gathers repeats; the command line's replace the file's. */
	size_t list_bytes;
	bool path; /* a config file's is relative to that file */
	bool adds; /* it gathers repeats, from the file and then from the command line */
};

struct option {
	const char *name;
	const char *value; /* its name in the help; nullptr for a switch */
	const struct option_kind *kind;
	size_t offset;     /* in struct options */
	uint32_t commands; /* enum command_bit */
	const char *help;
	double low, high;    /* of a number */
	const char *choices; /* separated by spaces */
	char letter;
	bool command_line_only;
};

/* Ends with a nullptr name. */
extern const struct option option_table[];

/* nullptr if the first `length` bytes of `name` are no option's name. */
const struct option *option_find(const char *name, size_t length);
/* Reads `text` into the option's field. -EINVAL or -ENOMEM, without a message. */
int option_set(struct options *options, const struct option *option, const char *text);
/* What a bad value should have been. Returns `out`. */
const char *option_expected(const struct option *option, char *out, size_t size);

/*
 * Defaults, then the config file, then the arguments after the command's name. Logs a failure:
 * -EINVAL for a usage error. Call options_finish() either way.
 */
int options_parse(struct options *options, enum command_bit command, int argc, char *const *argv);
void options_finish(struct options *options);
void options_set_log_level(const struct options *options);
