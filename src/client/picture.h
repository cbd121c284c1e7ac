/* A frame that was read back, as a PNG file's bytes. Any thread. */
#pragma once

#include "render/target.h"

/*
 * Upright, in memory that the caller frees. An HDR frame becomes a 16-bit PNG that is marked as
 * BT.2020 PQ.
 */
int picture_encode(const struct image *frame, const struct target_request *request, void **png,
		   size_t *size);
/* To a file, whole or not at all; "-" is stdout. Logs a failure. */
int picture_save(const struct image *frame, const struct target_request *request, const char *path);
/* The same for bytes of any kind; `what` completes "cannot write the". */
int output_write(const char *path, const char *what, const void *data, size_t size);
