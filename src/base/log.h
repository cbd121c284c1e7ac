/*
 * Messages on stderr, one line each, from any thread. Control characters and invalid UTF-8 are
 * escaped, so text from worlds, packs and mods can be passed as it is.
 */
#pragma once

#include "base/util.h"

enum log_level {
	LOG_LEVEL_ERROR,
	LOG_LEVEL_WARN,
	LOG_LEVEL_INFO,
	LOG_LEVEL_DEBUG
};

constexpr int LOG_LINE_BYTES = 1024;

PRINTF_LIKE(2) void log_write(enum log_level level, const char *format, ...);
#define log_error(...) log_write(LOG_LEVEL_ERROR, __VA_ARGS__)
#define log_warn(...) log_write(LOG_LEVEL_WARN, __VA_ARGS__)
#define log_info(...) log_write(LOG_LEVEL_INFO, __VA_ARGS__)
#define log_debug(...) log_write(LOG_LEVEL_DEBUG, __VA_ARGS__)

/* The most detailed level shown; LOG_LEVEL_INFO at first. */
void log_set_level(enum log_level level);

/* Also hands every shown line to `listener` (nullptr for none), one call at a time. */
typedef void log_listener(void *user, enum log_level level, const char *line);
void log_set_listener(log_listener *listener, void *user);

/* Copies `text` as it is safe on a terminal and valid in JSON, cut to fit. Returns `out`. */
const char *log_escape(char *out, size_t size, const char *text);
