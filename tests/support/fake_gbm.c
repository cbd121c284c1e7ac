#include "tests/support/fake_kms_parts.h"
#include "tests/support/test.h"

#include <drm_fourcc.h>
#include <stdlib.h>

constexpr int SURFACE_BUFFERS = 4;

struct gbm_device {
	uint32_t last_handle;
};

struct gbm_bo {
	struct drm_mode_fb_cmd2 description;
	bool locked;
	void *data;
	void (*destroyed)(struct gbm_bo *bo, void *data);
};

struct gbm_surface {
	struct gbm_bo *buffers[SURFACE_BUFFERS];
};

struct gbm_device *fake_gbm_create([[maybe_unused]] int fd)
{
	return calloc(1, sizeof(struct gbm_device));
}

void fake_gbm_destroy(struct gbm_device *device)
{
	free(device);
}

struct gbm_bo *fake_bo_create(struct gbm_device *device, const struct kms_allocation *allocation)
{
	const struct fake_faults *faults = &fake.faults;
	uint64_t modifier = DRM_FORMAT_MOD_INVALID;
	if (allocation->modifier_count > 0) {
		modifier = allocation->modifiers[0];
		assert_true(modifier != DRM_FORMAT_MOD_INVALID);
	} else if (allocation->usage & GBM_BO_USE_LINEAR) {
		modifier = DRM_FORMAT_MOD_LINEAR;
	}
	if ((allocation->modifier_count > 0 && faults->no_explicit_surfaces) ||
	    (modifier == DRM_FORMAT_MOD_INVALID && faults->no_implicit_surfaces) ||
	    (faults->max_pixels && allocation->width * allocation->height > faults->max_pixels)) {
		return nullptr;
	}
	struct gbm_bo *bo = calloc(1, sizeof(*bo));
	assert_non_null(bo);
	bo->description = (struct drm_mode_fb_cmd2){.width = allocation->width,
						    .height = allocation->height,
						    .pixel_format = allocation->fourcc,
						    .handles = {++device->last_handle},
						    .modifier = {modifier}};
	return bo;
}

void fake_bo_destroy(struct gbm_bo *bo)
{
	if (bo->destroyed) {
		bo->destroyed(bo, bo->data);
	}
	free(bo);
}

void fake_bo_describe(struct gbm_bo *bo, struct drm_mode_fb_cmd2 *description)
{
	*description = bo->description;
}

void fake_bo_set_user_data(struct gbm_bo *bo, void *data,
			   void (*destroyed)(struct gbm_bo *bo, void *data))
{
	bo->data = data;
	bo->destroyed = destroyed;
}

struct gbm_surface *fake_surface_create(struct gbm_device *device,
					const struct kms_allocation *allocation)
{
	struct gbm_surface *surface = calloc(1, sizeof(*surface));
	assert_non_null(surface);
	for (size_t i = 0; i < SURFACE_BUFFERS; i++) {
		surface->buffers[i] = fake_bo_create(device, allocation);
	}
	if (!surface->buffers[0]) {
		free(surface);
		return nullptr;
	}
	return surface;
}

void fake_surface_destroy(struct gbm_surface *surface)
{
	for (size_t i = 0; i < SURFACE_BUFFERS; i++) {
		fake_bo_destroy(surface->buffers[i]);
	}
	free(surface);
}

struct gbm_bo *fake_surface_lock(struct gbm_surface *surface)
{
	for (size_t i = 0; i < SURFACE_BUFFERS; i++) {
		struct gbm_bo *bo = surface->buffers[i];
		if (!bo->locked) {
			assert_false(fake_kms_is_on_screen(bo->description.handles[0]));
			bo->locked = true;
			return bo;
		}
	}
	fail_msg("every buffer of the surface is still locked");
	return nullptr;
}

void fake_surface_release(struct gbm_surface *, struct gbm_bo *bo)
{
	assert_true(bo->locked);
	bo->locked = false;
}
