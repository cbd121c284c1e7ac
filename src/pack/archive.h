/* The files of one jar, zip or folder. One thread at a time. Nothing here logs. */
#pragma once

#include "base/arena.h"

#include <stdint.h>

constexpr int ARCHIVE_MAX_FILES = 500000;
constexpr int ARCHIVE_MAX_DEPTH = 32;

struct archive_file {
	const char *name;        /* in lower case, with forward slashes */
	const char *stored_name; /* in a folder */
	uint64_t index;          /* in a zip */
};

struct archive {
	const char *path;
	struct archive_file *files;
	size_t count, capacity;
	size_t outside_links; /* links left out of a folder: they lead out of it, or to no file */
	struct zip *zip;
	int folder;
	struct arena names;
	char cause[128]; /* of the last failure */
};

/* With `bytes`, which outlive it, `path` is only a name. Finish it after a failure too. */
int archive_init(struct archive *archive, const char *path, const void *bytes, size_t size);
void archive_finish(struct archive *archive);

/* Into memory that the caller frees. */
int archive_read(struct archive *archive, const struct archive_file *file, size_t limit_bytes,
		 char **data, size_t *size);
