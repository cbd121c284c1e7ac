#include "render/gpu_state.h"

#include "base/util.h"

#include <stdlib.h>

static const struct program_source probe_program = {.file = "shaders/probe.glsl"};

/* Marks the left of two pixels in the stencil buffer, at depth 0.25, and copies the depth. */
static void mark_and_copy(struct gpu *gpu, GLuint scene, GLuint copy)
{
	glBindFramebuffer(GL_FRAMEBUFFER, scene);
	glClearColor(0, 0, 0, 0);
	glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
	glViewport(0, 0, 1, 1);
	glStencilFunc(GL_ALWAYS, 1, 0xff);
	glStencilOp(GL_KEEP, GL_KEEP, GL_REPLACE);
	gpu_draw_screen_triangle(gpu);
	glBindFramebuffer(GL_DRAW_FRAMEBUFFER, copy);
	glBlitFramebuffer(0, 0, 2, 1, 0, 0, 2, 1, GL_DEPTH_BUFFER_BIT, GL_NEAREST);
	glBindFramebuffer(GL_FRAMEBUFFER, scene);
}

/* Paints the copied depth wherever the mark is. */
static bool mark_shows_depth(struct gpu *gpu, GLuint depth_copy)
{
	gl_texture_bind(UNIT_SCENE_DEPTH, GL_TEXTURE_2D, depth_copy);
	glViewport(0, 0, 2, 1);
	glStencilFunc(GL_EQUAL, 1, 0xff);
	gpu_draw_screen_triangle(gpu);
	uint8_t pixels[2][4] = {{}};
	glReadPixels(0, 0, 2, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
	return abs(pixels[0][0] - 64) <= 1 && pixels[1][3] == 0;
}

bool gpu_probe_stencil(struct gpu *gpu)
{
	GLuint textures[] = {
		gl_texture_create(GL_RGBA8, 2, 1),
		gl_texture_create(GL_DEPTH24_STENCIL8, 2, 1),
		gl_texture_create(GL_DEPTH24_STENCIL8, 2, 1),
	};
	GLuint framebuffers[] = {
		gl_framebuffer_create(textures[0], textures[1], true),
		gl_framebuffer_create(0, textures[2], true),
	};
	bool works = framebuffers[0] && framebuffers[1] && gpu_use_program(gpu, &probe_program);
	if (works) {
		glEnable(GL_DEPTH_TEST);
		glEnable(GL_STENCIL_TEST);
		glDepthFunc(GL_ALWAYS);
		mark_and_copy(gpu, framebuffers[0], framebuffers[1]);
		works = mark_shows_depth(gpu, textures[2]);
		glStencilFunc(GL_ALWAYS, 0, 0xff);
		glStencilOp(GL_KEEP, GL_KEEP, GL_KEEP);
		glDisable(GL_STENCIL_TEST);
	}
	glDeleteFramebuffers(ARRAY_LEN(framebuffers), framebuffers);
	glDeleteTextures(ARRAY_LEN(textures), textures);
	return !gl_failed() && works;
}
