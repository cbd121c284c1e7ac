/* Shaders and data tables that the build puts into the binary. */
#pragma once

#include <stddef.h>

struct embedded {
	const char *name; /* its path in the source tree */
	const char *data; /* followed by a NUL */
	size_t size;
};

/* Ends with a nullptr name. */
extern const struct embedded embedded_files[];

/* Asserts that the file is there. */
const struct embedded *embedded_find(const char *name);
