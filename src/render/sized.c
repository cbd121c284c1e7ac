#include "render/sized.h"

#include "base/util.h"

bool sized_buffer_fit(struct sized_buffer *buffer, size_t bytes)
{
	if (bytes <= buffer->bytes) {
		return true;
	}
	struct sized_buffer larger = {.bytes = MAX(bytes, buffer->bytes * 2)};
	gl_failed();
	glGenBuffers(1, &larger.name);
	glBindBuffer(GL_COPY_WRITE_BUFFER, larger.name);
	glBufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)larger.bytes, nullptr, GL_DYNAMIC_COPY);
	if (gl_failed()) {
		glDeleteBuffers(1, &larger.name);
		return false;
	}
	if (buffer->name) {
		glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
		glBindBuffer(GL_COPY_READ_BUFFER, buffer->name);
		glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0,
				    (GLsizeiptr)buffer->bytes);
		glDeleteBuffers(1, &buffer->name);
	}
	*buffer = larger;
	return true;
}

bool sized_texture_fit(struct sized_texture *texture, GLenum format, uint32_t width,
		       uint32_t height)
{
	if (!texture->name || width > texture->width || height > texture->height) {
		glDeleteTextures(1, &texture->name);
		texture->width = MAX(width, texture->width);
		texture->height = MAX(height, texture->height);
		texture->name = gl_texture_create(format, texture->width, texture->height);
	}
	return texture->name != 0;
}
