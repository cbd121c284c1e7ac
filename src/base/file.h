/* Whole files. Nothing here logs: the caller knows what the file is for. */
#pragma once

#include <stddef.h>

/*
 * Reads a regular file into memory that the caller frees, with a NUL after it. `folder` is a
 * descriptor or AT_FDCWD. -EFBIG past `limit_bytes`.
 */
int file_read(int folder, const char *path, size_t limit_bytes, char **data, size_t *size);

/* Writes all of `data`, through short writes and signals. */
int file_write_all(int fd, const void *data, size_t size);

/* Replaces `path` whole or not at all. Links, devices and pipes are written in place. */
int file_replace(const char *path, const void *data, size_t size);
