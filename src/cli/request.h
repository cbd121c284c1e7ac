/*
 * A control request: one line, "COMMAND ARGUMENTS", and for `tour` a tour file after it. `ctl`
 * checks it before sending, and the running instance again.
 */
#pragma once

#include "client/keyfile.h"
#include "client/source.h"

constexpr int REQUEST_MAX_LINE_BYTES = 4096;
constexpr size_t REQUEST_MAX_BYTES = REQUEST_MAX_LINE_BYTES + 1 + KEYFILE_MAX_BYTES;
#define REQUEST_COMMANDS "status goto tour time dimension reload screenshot set-block quit"
#define RELOAD_NAMES "config tour packs mods"

/* In the order of REQUEST_COMMANDS. */
enum request_kind {
	REQUEST_STATUS,
	REQUEST_GOTO,
	REQUEST_TOUR,
	REQUEST_TIME,
	REQUEST_DIMENSION,
	REQUEST_RELOAD,
	REQUEST_SCREENSHOT,
	REQUEST_SET_BLOCK,
	REQUEST_QUIT
};

/* In the order of RELOAD_NAMES. */
enum reload {
	RELOAD_CONFIG,
	RELOAD_TOUR,
	RELOAD_PACKS,
	RELOAD_MODS,
	RELOAD_COUNT
};
#define RELOAD_ALL ((1U << RELOAD_COUNT) - 1)

struct request {
	enum request_kind kind;
	struct camera camera; /* set it beforehand: `goto` may leave the angles */
	struct block_pos pos;
	int32_t time;     /* SETTING_UNSET for "auto" */
	uint32_t reloads; /* a bit for each enum reload */
	/* The tour's name, the dimension or the block state; "" if there is none. */
	char text[REQUEST_MAX_LINE_BYTES + 1];
	const char *body; /* within the parsed bytes */
	size_t body_size;
};

/* Returns nullptr, or a static text that says what was expected. */
const char *request_parse(struct request *request, const char *bytes, size_t size);
