#include "render/gpu_state.h"

/* A dispatch may have no more than 65535 groups along an axis. */
constexpr int GROUPS_ACROSS = 64;

bool gl_failed(void)
{
	bool failed = false;
	/* Bounded, since a lost context may report errors for ever. */
	for (int i = 0; i < 8 && glGetError() != GL_NO_ERROR; i++) {
		failed = true;
	}
	return failed;
}

GLuint gl_texture_create(GLenum format, uint32_t width, uint32_t height)
{
	GLuint texture;
	gl_failed();
	glGenTextures(1, &texture);
	glBindTexture(GL_TEXTURE_2D, texture);
	glTexStorage2D(GL_TEXTURE_2D, 1, format, (GLsizei)width, (GLsizei)height);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
	glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
	if (gl_failed()) {
		glDeleteTextures(1, &texture);
		return 0;
	}
	return texture;
}

void gl_texture_bind(uint32_t unit, GLenum kind, GLuint texture)
{
	glActiveTexture(GL_TEXTURE0 + unit);
	glBindTexture(kind, texture);
	/* So that making a texture never replaces one of the frame's own. */
	glActiveTexture(GL_TEXTURE0 + UNIT_PASS);
}

GLuint gl_framebuffer_create(GLuint color, GLuint depth, bool stencil)
{
	GLuint framebuffer;
	glGenFramebuffers(1, &framebuffer);
	glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
	glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, color, 0);
	glFramebufferTexture2D(GL_FRAMEBUFFER,
			       stencil ? GL_DEPTH_STENCIL_ATTACHMENT : GL_DEPTH_ATTACHMENT,
			       GL_TEXTURE_2D, depth, 0);
	if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
		glDeleteFramebuffers(1, &framebuffer);
		return 0;
	}
	return framebuffer;
}

void gpu_draw_screen_triangle(struct gpu *gpu)
{
	glBindVertexArray(gpu->no_attributes);
	glDrawArrays(GL_TRIANGLES, 0, 3);
}

void gl_dispatch(size_t count)
{
	glDispatchCompute(GROUPS_ACROSS, (GLuint)((count + GROUPS_ACROSS - 1) / GROUPS_ACROSS), 1);
}
