/* GL storage that grows on demand. Each starts as zero; false means that the driver refused. */
#pragma once

#include "render/pass.h"

struct sized_buffer {
	GLuint name;
	size_t bytes;
};

struct sized_texture {
	GLuint name;
	uint32_t width, height;
};

/* Keeps the contents. */
bool sized_buffer_fit(struct sized_buffer *buffer, size_t bytes);
/* Does not keep the contents. */
bool sized_texture_fit(struct sized_texture *texture, GLenum format, uint32_t width,
		       uint32_t height);
