#include "render/attachments.h"

#include "base/log.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

constexpr unsigned FOURCC_XRGB8888 = 0x34325258U;
constexpr unsigned FOURCC_XRGB2101010 = 0x30335258U;
constexpr unsigned FOURCC_XBGR2101010 = 0x30334258U;
constexpr int MAX_CONFIGS = 512;

struct target {
	struct gpu *gpu;
	struct target_window window; /* `create` is nullptr offscreen */
	struct attachments *current; /* nullptr while suspended */
};

static const struct program_source resolve_programs[] = {
	[TARGET_FLOAT] = {.file = "shaders/resolve.glsl"},
	[TARGET_HDR] = {.file = "shaders/resolve.glsl", .defines = "#define HDR\n"},
};

static void destroy_surface(struct target *target, struct attachments *attachments)
{
	struct gpu *gpu = target->gpu;
	if (attachments->surface != EGL_NO_SURFACE) {
		/* EGL keeps a current surface alive, and it must not outlive its window. */
		if (gpu->surface == attachments->surface) {
			gpu_bind_surface(gpu, EGL_NO_SURFACE);
			gpu->surface = EGL_NO_SURFACE;
		}
		eglDestroySurface(gpu->display, attachments->surface);
	}
	if (attachments->native) {
		target->window.destroy(target->window.user, attachments->native);
	}
	attachments->surface = EGL_NO_SURFACE;
	attachments->native = nullptr;
}

static void destroy_attachments(struct target *target, struct attachments *attachments)
{
	if (!attachments) {
		return;
	}
	GLuint framebuffers[] = {attachments->scene, attachments->shown, attachments->copy};
	GLuint textures[] = {attachments->scene_color, attachments->scene_depth,
			     attachments->shown_color, attachments->copy_depth};
	glDeleteFramebuffers(ARRAY_LEN(framebuffers), framebuffers);
	glDeleteTextures(ARRAY_LEN(textures), textures);
	destroy_surface(target, attachments);
	free(attachments);
}

struct target *target_create(struct gpu *gpu, const struct target_window *window)
{
	struct target *target = malloc(sizeof(*target));
	if (target) {
		*target =
			(struct target){gpu, window ? *window : (struct target_window){}, nullptr};
	}
	return target;
}

void target_destroy(struct target *target)
{
	if (target) {
		destroy_attachments(target, target->current);
		free(target);
	}
}

static uint32_t config_value(EGLDisplay display, EGLConfig config, EGLint attribute)
{
	EGLint value = 0;
	eglGetConfigAttrib(display, config, attribute, &value);
	return (uint32_t)value;
}

/*
 * eglChooseConfig sorts deeper colour first and ignores the visual, so the match is made here.
 * Some GPUs have 24-bit depth only together with stencil; the descriptor then says so.
 */
static EGLConfig choose_config(EGLDisplay display, const struct target_descriptor *wanted)
{
	EGLint attributes[] = {EGL_SURFACE_TYPE,
			       EGL_WINDOW_BIT,
			       EGL_RENDERABLE_TYPE,
			       EGL_OPENGL_ES3_BIT,
			       EGL_DEPTH_SIZE,
			       24,
			       EGL_STENCIL_SIZE,
			       (EGLint)wanted->stencil_bits,
			       EGL_NONE};
	EGLConfig configs[MAX_CONFIGS];
	EGLint count = 0;
	eglChooseConfig(display, attributes, configs, MAX_CONFIGS, &count);
	for (EGLint i = 0; i < count; i++) {
		if (config_value(display, configs[i], EGL_NATIVE_VISUAL_ID) == wanted->fourcc &&
		    config_value(display, configs[i], EGL_DEPTH_SIZE) == 24 &&
		    config_value(display, configs[i], EGL_SAMPLES) == 0) {
			return configs[i];
		}
	}
	return nullptr;
}

static bool allocate_surface(struct target *target, struct attachments *made)
{
	EGLDisplay display = target->gpu->display;
	struct target_descriptor *descriptor = &made->descriptor;
	EGLConfig config = choose_config(display, descriptor);
	for (uint32_t attempt = 0; config; attempt++) {
		made->native = target->window.create(target->window.user, descriptor->request.width,
						     descriptor->request.height, descriptor->fourcc,
						     attempt);
		if (!made->native) {
			break;
		}
		made->surface =
			eglCreatePlatformWindowSurface(display, config, made->native, nullptr);
		if (made->surface != EGL_NO_SURFACE &&
		    !gpu_bind_surface(target->gpu, made->surface)) {
			descriptor->stencil_bits = config_value(display, config, EGL_STENCIL_SIZE);
			return true;
		}
		destroy_surface(target, made);
	}
	return false;
}

/* Planes that scan out ten bits differ in which order of channels they take. */
static bool allocate_window(struct target *target, struct attachments *made)
{
	if (allocate_surface(target, made)) {
		return true;
	}
	made->descriptor.fourcc = FOURCC_XBGR2101010;
	return made->descriptor.request.color == TARGET_HDR && allocate_surface(target, made);
}

static bool allocate(struct target *target, struct attachments *made)
{
	const struct target_request *request = &made->descriptor.request;
	bool window = target->window.create != nullptr;
	if (window && !allocate_window(target, made)) {
		return false;
	}
	bool floating = request->color != TARGET_SDR;
	bool stencil = made->descriptor.stencil_bits != 0;
	GLenum depth_format = stencil ? GL_DEPTH24_STENCIL8 : GL_DEPTH_COMPONENT24;
	uint32_t width = request->width;
	uint32_t height = request->height;

	made->copy_depth = gl_texture_create(depth_format, width, height);
	made->copy = gl_framebuffer_create(0, made->copy_depth, stencil);
	bool complete = made->copy != 0;
	if (floating || !window) {
		made->scene_color =
			gl_texture_create(floating ? GL_RGBA16F : GL_RGBA8, width, height);
		made->scene_depth = gl_texture_create(depth_format, width, height);
		made->scene = gl_framebuffer_create(made->scene_color, made->scene_depth, stencil);
		complete &= made->scene_color && made->scene_depth && made->scene;
	}
	if (floating && !window) {
		GLenum format = request->color == TARGET_HDR ? GL_RGB10_A2 : GL_RGBA8;
		made->shown_color = gl_texture_create(format, width, height);
		made->shown = gl_framebuffer_create(made->shown_color, 0, false);
		complete &= made->shown != 0;
	}
	if (floating) {
		target->gpu->float_scene = true;
		complete &= gpu_use_program(target->gpu, &resolve_programs[request->color]);
	}
	return complete;
}

static struct target_descriptor describe(const struct target_request *request, bool stencil)
{
	static _Atomic uint32_t generations;
	bool sideways = request->quarter_turns % 2;
	return (struct target_descriptor){
		.request = *request,
		.generation = ++generations,
		.upright_width = sideways ? request->height : request->width,
		.upright_height = sideways ? request->width : request->height,
		.color_attachments = 1,
		.samples = 1,
		.mips = 1,
		.layers = 1,
		.depth_bits = 24,
		.stencil_bits = stencil ? 8 : 0,
		.fourcc = request->color == TARGET_HDR ? FOURCC_XRGB2101010 : FOURCC_XRGB8888,
	};
}

static int validate(const struct gpu_caps *caps, const struct target_request *request, bool stencil)
{
	if (stencil && !caps->stencil) {
		log_error("%s has no working stencil buffer", caps->renderer);
		return -ENOTSUP;
	}
	if (request->color != TARGET_SDR && !caps->float_color) {
		log_error("%s cannot draw float frames; use --color sdr", caps->renderer);
		return -ENOTSUP;
	}
	return 0;
}

int target_recreate(struct target *target, const struct target_request *request,
		    const struct target_hook *hook)
{
	const struct gpu_caps *caps = &target->gpu->caps;
	if (!request->width || !request->height ||
	    MAX(request->width, request->height) > caps->max_extent) {
		destroy_attachments(target, target->current);
		target->current = nullptr;
		return 0;
	}
	bool stencil = false;
	int error = hook && hook->configure ? hook->configure(hook->user, request, &stencil) : 0;
	if (error || (error = validate(caps, request, stencil))) {
		return error;
	}
	struct attachments *made = calloc(1, sizeof(*made));
	if (made) {
		made->descriptor = describe(request, stencil);
	}
	if (!made || !allocate(target, made)) {
		log_error("cannot allocate a %ux%u picture on %s", request->width, request->height,
			  caps->renderer);
		destroy_attachments(target, made);
		return -ENOMEM;
	}
	destroy_attachments(target, target->current);
	target->current = made;
	return 0;
}

const struct target_descriptor *target_descriptor(const struct target *target)
{
	return target->current ? &target->current->descriptor : nullptr;
}

void *target_surface(const struct target *target)
{
	return target->current ? target->current->native : nullptr;
}

const struct attachments *target_bind(struct target *target)
{
	const struct attachments *current = target->current;
	if (!current || gpu_bind_surface(target->gpu, current->surface) < 0) {
		return nullptr;
	}
	target->gpu->float_scene = current->descriptor.request.color != TARGET_SDR;
	glBindFramebuffer(GL_FRAMEBUFFER, current->scene);
	return current;
}

int target_swap(struct target *target)
{
	const struct attachments *current = target_bind(target);
	if (!current) {
		return -EIO;
	}
	if (current->surface != EGL_NO_SURFACE &&
	    !eglSwapBuffers(target->gpu->display, current->surface)) {
		target->gpu->lost |= eglGetError() == EGL_CONTEXT_LOST;
		return -EIO;
	}
	return 0;
}

GLuint attachments_copy_depth(const struct attachments *attachments)
{
	GLint width = (GLint)attachments->descriptor.request.width;
	GLint height = (GLint)attachments->descriptor.request.height;
	glBindFramebuffer(GL_DRAW_FRAMEBUFFER, attachments->copy);
	glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_DEPTH_BUFFER_BIT,
			  GL_NEAREST);
	glBindFramebuffer(GL_DRAW_FRAMEBUFFER, attachments->scene);
	return attachments->copy_depth;
}

GLuint attachments_depth(const struct attachments *attachments)
{
	return attachments->scene_depth ? attachments->scene_depth
					: attachments_copy_depth(attachments);
}

GLuint attachments_shown(const struct attachments *attachments)
{
	return attachments->descriptor.request.color == TARGET_SDR ? attachments->scene
								   : attachments->shown;
}

void attachments_resolve(const struct attachments *attachments, struct gpu *gpu)
{
	const struct target_request *request = &attachments->descriptor.request;
	if (request->color != TARGET_SDR &&
	    gpu_use_program(gpu, &resolve_programs[request->color])) {
		glBindFramebuffer(GL_FRAMEBUFFER, attachments->shown);
		glViewport(0, 0, (GLsizei)request->width, (GLsizei)request->height);
		glDisable(GL_DEPTH_TEST);
		gl_texture_bind(UNIT_PASS, GL_TEXTURE_2D, attachments->scene_color);
		gpu_draw_screen_triangle(gpu);
		gl_texture_bind(UNIT_PASS, GL_TEXTURE_2D, 0);
	}
}
