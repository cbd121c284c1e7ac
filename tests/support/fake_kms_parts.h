/* What the files of the fake machine share. */
#pragma once

#include "tests/support/fake_kms.h"

/* An object's id is its kind times ten, plus its port. */
enum kind {
	CONNECTOR = 1,
	CRTC,
	PRIMARY,
	CURSOR,
	KIND_END
};
#define ID(kind, port) ((uint32_t)(kind) * 10 + (uint32_t)(port))

enum name {
	ON_CRTC = 1,
	EDID,
	LINK,
	ORIENTATION,
	HDR,
	COLORSPACE,
	MAX_BPC,
	ACTIVE,
	MODE,
	TYPE,
	FB,
	FENCE,
	FORMATS,
	WIDTH,
	HEIGHT,
	NAME_END
};

/* Blobs that are made when asked for. */
enum {
	BLOB_FORMATS = 100,
	BLOB_EDID = 110,
	BLOB_MODE = 120
};

const struct fake_card *fake_card_of(int fd);
bool fake_kms_is_on_screen(uint32_t handle);

struct gbm_device *fake_gbm_create(int fd);
void fake_gbm_destroy(struct gbm_device *device);
struct gbm_surface *fake_surface_create(struct gbm_device *device,
					const struct kms_allocation *allocation);
void fake_surface_destroy(struct gbm_surface *surface);
struct gbm_bo *fake_surface_lock(struct gbm_surface *surface);
void fake_surface_release(struct gbm_surface *surface, struct gbm_bo *bo);
struct gbm_bo *fake_bo_create(struct gbm_device *device, const struct kms_allocation *allocation);
void fake_bo_destroy(struct gbm_bo *bo);
void fake_bo_describe(struct gbm_bo *bo, struct drm_mode_fb_cmd2 *description);
void fake_bo_set_user_data(struct gbm_bo *bo, void *data,
			   void (*destroyed)(struct gbm_bo *bo, void *data));

drmModeRes *fake_get_resources(int fd);
drmModePlaneRes *fake_get_planes(int fd);
drmModePlane *fake_get_plane(int fd, uint32_t id);
drmModeConnector *fake_get_connector(int fd, uint32_t id);
uint32_t fake_get_possible_crtcs(int fd, const drmModeConnector *connector);
drmModeObjectProperties *fake_get_properties(int fd, uint32_t id, uint32_t type);
drmModePropertyRes *fake_get_property(int fd, uint32_t id);
drmModePropertyBlobRes *fake_get_blob(int fd, uint32_t id);
