#include "render/gpu_state.h"

#include "base/log.h"
#include "render/quirks.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

constexpr int MAX_DEVICES = 16;
constexpr int MAX_MODIFIERS = 128;

#ifdef __SANITIZE_ADDRESS__
#include <dlfcn.h>

/* Unloading a driver would make all that its globals point to look leaked. */
int dlclose(void *)
{
	return 0;
}
#endif

static bool has_word(const char *list, const char *word)
{
	size_t length = strlen(word);
	for (const char *at = list; at && (at = strstr(at, word)); at += length) {
		if (at[length] == ' ' || at[length] == '\0') {
			return true;
		}
	}
	return false;
}

static bool has_egl(EGLDisplay display, const char *extension)
{
	return has_word(eglQueryString(display, EGL_EXTENSIONS), extension);
}

static bool has_gl(const char *extension)
{
	return has_word((const char *)glGetString(GL_EXTENSIONS), extension);
}

/* GLES 3.2 before 3.1, and one that reports a GPU reset before one that does not. */
static EGLContext create_context(EGLDisplay display)
{
	for (int attempt = 0; attempt < 4; attempt++) {
		EGLint attributes[] = {
			EGL_CONTEXT_MAJOR_VERSION,
			3,
			EGL_CONTEXT_MINOR_VERSION,
			attempt < 2 ? 2 : 1,
			attempt % 2 ? EGL_NONE : EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT,
			EGL_LOSE_CONTEXT_ON_RESET_EXT,
			EGL_NONE,
		};
		EGLContext context =
			eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
		if (context != EGL_NO_CONTEXT) {
			return context;
		}
	}
	return EGL_NO_CONTEXT;
}

static void close_display(struct gpu *gpu)
{
	eglMakeCurrent(gpu->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
	if (gpu->context != EGL_NO_CONTEXT) {
		eglDestroyContext(gpu->display, gpu->context);
	}
	eglTerminate(gpu->display);
	gpu->context = EGL_NO_CONTEXT;
}

static bool open_display(struct gpu *gpu, EGLenum platform, void *native)
{
	gpu->display = eglGetPlatformDisplay(platform, native, nullptr);
	if (!eglInitialize(gpu->display, nullptr, nullptr)) {
		return false;
	}
	eglBindAPI(EGL_OPENGL_ES_API);
	gpu->context = create_context(gpu->display);
	if (gpu->context == EGL_NO_CONTEXT ||
	    !eglMakeCurrent(gpu->display, EGL_NO_SURFACE, EGL_NO_SURFACE, gpu->context)) {
		close_display(gpu);
		return false;
	}
	return true;
}

static bool open_hardware_device(struct gpu *gpu)
{
	if (!has_egl(EGL_NO_DISPLAY, "EGL_EXT_platform_device") ||
	    getenv("LIBGL_ALWAYS_SOFTWARE")) {
		return false;
	}
	PFNEGLQUERYDEVICESEXTPROC list =
		(PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
	PFNEGLQUERYDEVICESTRINGEXTPROC describe =
		(PFNEGLQUERYDEVICESTRINGEXTPROC)eglGetProcAddress("eglQueryDeviceStringEXT");
	EGLDeviceEXT devices[MAX_DEVICES];
	EGLint count = 0;
	list(MAX_DEVICES, devices, &count);
	for (EGLint i = 0; i < count; i++) {
		if (!has_word(describe(devices[i], EGL_EXTENSIONS), "EGL_MESA_device_software") &&
		    open_display(gpu, EGL_PLATFORM_DEVICE_EXT, devices[i])) {
			return true;
		}
	}
	return false;
}

static void find_caps(struct gpu *gpu)
{
	static _Atomic uint32_t generations;
	GLint texture = 0;
	GLint viewport[2] = {};
	glGetIntegerv(GL_MAX_TEXTURE_SIZE, &texture);
	glGetIntegerv(GL_MAX_VIEWPORT_DIMS, viewport);
	const char *renderer = (const char *)glGetString(GL_RENDERER);
	gpu->caps = (struct gpu_caps){
		.renderer = renderer,
		.generation = ++generations,
		.max_extent = (uint32_t)MIN(texture, MIN(viewport[0], viewport[1])),
		.software = quirk_is_software(renderer),
		.gains_by_occlusion = quirk_gains_by_occlusion(renderer),
		.slow_rasteriser = quirk_has_slow_rasteriser(renderer),
		.stencil = gpu_probe_stencil(gpu),
		.float_color = has_gl("GL_EXT_color_buffer_float") ||
			       has_gl("GL_EXT_color_buffer_half_float"),
		.native_fence = has_egl(gpu->display, "EGL_ANDROID_native_fence_sync"),
	};
	/* Each thread costs tens of megabytes, and more than two gain little. */
	if (has_gl("GL_KHR_parallel_shader_compile")) {
		((void (*)(GLuint))eglGetProcAddress("glMaxShaderCompilerThreadsKHR"))(2);
	}
	if (has_gl("GL_EXT_robustness")) {
		gpu->reset_status =
			(GLenum (*)(void))eglGetProcAddress("glGetGraphicsResetStatusEXT");
	}
}

int gpu_create(struct gpu **out, void *gbm_device)
{
	struct gpu *gpu = *out = calloc(1, sizeof(*gpu));
	if (!gpu) {
		log_error("cannot start OpenGL ES: out of memory");
		return -ENOMEM;
	}
	bool opened = gbm_device ? open_display(gpu, EGL_PLATFORM_GBM_KHR, gbm_device)
				 : open_hardware_device(gpu) ||
					   open_display(gpu, EGL_PLATFORM_SURFACELESS_MESA,
							EGL_DEFAULT_DISPLAY);
	if (!opened) {
		log_error("no EGL driver here offers OpenGL ES 3.1; install libegl-mesa0 and "
			  "libgl1-mesa-dri, or the GPU's own driver");
		free(gpu);
		*out = nullptr;
		return -ENODEV;
	}
	glActiveTexture(GL_TEXTURE0 + UNIT_PASS);
	glDisable(GL_DITHER);
	gpu->on_display = gbm_device != nullptr;
	glGenVertexArrays(1, &gpu->no_attributes);
	find_caps(gpu);
	log_debug("drawing with %s, %s", gpu->caps.renderer, glGetString(GL_VERSION));
	return 0;
}

void gpu_destroy(struct gpu *gpu)
{
	if (gpu) {
		close_display(gpu);
		eglReleaseThread();
		free(gpu);
	}
}

const struct gpu_caps *gpu_caps(const struct gpu *gpu)
{
	return &gpu->caps;
}

void gpu_release_thread(struct gpu *gpu)
{
	eglMakeCurrent(gpu->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
	eglReleaseThread();
}

int gpu_adopt_thread(struct gpu *gpu)
{
	eglBindAPI(EGL_OPENGL_ES_API);
	return eglMakeCurrent(gpu->display, gpu->surface, gpu->surface, gpu->context) ? 0 : -EIO;
}

int gpu_bind_surface(struct gpu *gpu, EGLSurface surface)
{
	if (surface != gpu->surface &&
	    !eglMakeCurrent(gpu->display, surface, surface, gpu->context)) {
		gpu->lost |= eglGetError() == EGL_CONTEXT_LOST;
		return -EIO;
	}
	gpu->surface = surface;
	return 0;
}

size_t gpu_modifiers(const struct gpu *gpu, uint32_t fourcc, uint64_t *modifiers, size_t limit)
{
	if (!has_egl(gpu->display, "EGL_EXT_image_dma_buf_import_modifiers")) {
		return 0;
	}
	PFNEGLQUERYDMABUFMODIFIERSEXTPROC query =
		(PFNEGLQUERYDMABUFMODIFIERSEXTPROC)eglGetProcAddress("eglQueryDmaBufModifiersEXT");
	EGLuint64KHR all[MAX_MODIFIERS];
	EGLBoolean sample_only[MAX_MODIFIERS];
	EGLint count = 0;
	query(gpu->display, (EGLint)fourcc, MAX_MODIFIERS, all, sample_only, &count);
	size_t written = 0;
	for (EGLint i = 0; i < count && written < limit; i++) {
		if (!sample_only[i]) {
			modifiers[written++] = all[i];
		}
	}
	return written;
}

int gpu_fence_fd(struct gpu *gpu)
{
	EGLSync sync = gpu->caps.native_fence
			       ? eglCreateSync(gpu->display, EGL_SYNC_NATIVE_FENCE_ANDROID, nullptr)
			       : EGL_NO_SYNC;
	if (sync == EGL_NO_SYNC) {
		return -1;
	}
	/* The fence has no descriptor until it has been flushed. */
	glFlush();
	PFNEGLDUPNATIVEFENCEFDANDROIDPROC duplicate =
		(PFNEGLDUPNATIVEFENCEFDANDROIDPROC)eglGetProcAddress("eglDupNativeFenceFDANDROID");
	int fd = duplicate(gpu->display, sync);
	eglDestroySync(gpu->display, sync);
	return fd;
}

void gpu_finish(struct gpu *)
{
	glFinish();
}

bool gpu_lost(struct gpu *gpu)
{
	gpu->lost |= gpu->reset_status && gpu->reset_status() != GL_NO_ERROR;
	return gpu->lost;
}
