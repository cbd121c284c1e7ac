#include "render/attachments.h"

#include <errno.h>
#include <stdlib.h>

struct readback {
	uint32_t width, height;
	GLenum format;
	GLuint texture, framebuffer; /* the frame, turned so that its top row comes first */
	GLuint buffer;
	GLsync fence;
	uint8_t *mapped;
};

struct readback *readback_create(void)
{
	return calloc(1, sizeof(struct readback));
}

static void release(struct readback *readback)
{
	if (readback->buffer) {
		glDeleteSync(readback->fence);
		glDeleteBuffers(1, &readback->buffer);
		glDeleteFramebuffers(1, &readback->framebuffer);
		glDeleteTextures(1, &readback->texture);
	}
	*readback = (struct readback){};
}

void readback_destroy(struct readback *readback)
{
	if (readback) {
		release(readback);
		free(readback);
	}
}

static GLsizeiptr byte_count(const struct readback *readback)
{
	return (GLsizeiptr)readback->width * readback->height * 4;
}

static int fit(struct readback *readback, const struct target_request *request)
{
	GLenum format = request->color == TARGET_HDR ? GL_RGB10_A2 : GL_RGBA8;
	if (readback->width == request->width && readback->height == request->height &&
	    readback->format == format) {
		return 0;
	}
	release(readback);
	*readback = (struct readback){request->width, request->height, format, .texture = 0};
	readback->texture = gl_texture_create(format, request->width, request->height);
	readback->framebuffer = gl_framebuffer_create(readback->texture, 0, false);
	glGenBuffers(1, &readback->buffer);
	glBindBuffer(GL_PIXEL_PACK_BUFFER, readback->buffer);
	glBufferData(GL_PIXEL_PACK_BUFFER, byte_count(readback), nullptr, GL_STREAM_READ);
	glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
	if (gl_failed() || !readback->framebuffer) {
		release(readback);
		return -ENOMEM;
	}
	return 0;
}

int readback_start(struct readback *readback, struct target *target)
{
	const struct attachments *attachments = target_bind(target);
	int error = attachments ? fit(readback, &attachments->descriptor.request) : -ENODEV;
	if (error) {
		return error;
	}
	GLint width = (GLint)readback->width;
	GLint height = (GLint)readback->height;
	glBindFramebuffer(GL_READ_FRAMEBUFFER, attachments_shown(attachments));
	glBindFramebuffer(GL_DRAW_FRAMEBUFFER, readback->framebuffer);
	glBlitFramebuffer(0, 0, width, height, 0, height, width, 0, GL_COLOR_BUFFER_BIT,
			  GL_NEAREST);

	glBindFramebuffer(GL_READ_FRAMEBUFFER, readback->framebuffer);
	glBindBuffer(GL_PIXEL_PACK_BUFFER, readback->buffer);
	if (readback->mapped) {
		glUnmapBuffer(GL_PIXEL_PACK_BUFFER);
		readback->mapped = nullptr;
	}
	GLenum type =
		readback->format == GL_RGBA8 ? GL_UNSIGNED_BYTE : GL_UNSIGNED_INT_2_10_10_10_REV;
	glReadPixels(0, 0, width, height, GL_RGBA, type, nullptr);
	glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
	glDeleteSync(readback->fence);
	readback->fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
	glFlush();
	return 0;
}

bool readback_ready(struct readback *readback)
{
	return glClientWaitSync(readback->fence, 0, 0) != GL_TIMEOUT_EXPIRED;
}

int readback_pixels(struct readback *readback, struct image *borrowed)
{
	if (!readback->mapped) {
		glBindBuffer(GL_PIXEL_PACK_BUFFER, readback->buffer);
		readback->mapped = glMapBufferRange(GL_PIXEL_PACK_BUFFER, 0, byte_count(readback),
						    GL_MAP_READ_BIT);
		glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
	}
	*borrowed = (struct image){readback->width, readback->height, readback->mapped};
	return readback->mapped ? 0 : -EIO;
}
