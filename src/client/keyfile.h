/* The "key = value" text of config and tour files. Owner thread only. */
#pragma once

#include "base/util.h"

constexpr int KEYFILE_VERSION = 1;
constexpr size_t KEYFILE_MAX_BYTES = 4 * MIB;
constexpr int KEYFILE_MAX_LINE_BYTES = 4096;

/* Borrowed for the call. */
struct keyfile_entry {
	const char *file;
	uint32_t line;
	const char *section; /* "" before the first */
	const char *key;     /* as typed */
	const char *name;    /* the key in lower case, with "-" for "_" */
	/* Without its quotes, or else without a comment after it. */
	const char *value;
	/* The same, but with an unquoted "#" or ";" kept: names and captions have them. */
	const char *text;
};

/* Returns 0, -ENOMEM, or the result of keyfile_refuse(). */
typedef int keyfile_handler(void *user, const struct keyfile_entry *entry);

/* Stops at the first error, which is logged with its line. It checks `version` itself. */
int keyfile_parse(const char *file, const char *text, size_t size, keyfile_handler *handler,
		  void *user);
/* Reads the file into memory that the caller frees. Logs a failure. */
int keyfile_load(const char *path, char **text, size_t *size);

/* Logs "FILE:LINE: message", and returns -EBADMSG. */
PRINTF_LIKE(2) int keyfile_refuse(const struct keyfile_entry *entry, const char *format, ...);
