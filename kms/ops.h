/*
 * The calls by which kms/ reaches cards, the seat manager and GBM. Tests put a faulty machine
 * in place of the real one. Entries named after a library's function behave as it does.
 */
#pragma once

#include "base/loop.h"

#include <gbm.h>
#include <xf86drm.h>
#include <xf86drmMode.h>

constexpr int KMS_MAX_CARDS = 16;
constexpr int KMS_PATH_BYTES = 256;

struct kms_paths {
	char path[KMS_MAX_CARDS][KMS_PATH_BYTES];
	size_t count;
};

/* With no modifiers, the layout is the driver's choice within `usage`. */
struct kms_allocation {
	uint32_t width, height, fourcc, usage;
	const uint64_t *modifiers;
	uint32_t modifier_count;
};

struct seat;
struct seat_listener;
struct hotplug;

struct kms_ops {
	/* All cards, or the one that `device` names if that is not nullptr. */
	void (*list_cards)(const char *device, struct kms_paths *paths);
	/* Opens a card without the seat. Returns a descriptor or a negative errno. */
	int (*open_card)(const char *path);

	struct seat *(*seat_create)(struct loop *loop, const struct seat_listener *listener);
	void (*seat_destroy)(struct seat *seat);
	int (*seat_open)(struct seat *seat, const char *path);
	void (*seat_close)(struct seat *seat, int fd);
	struct hotplug *(*hotplug_create)(struct loop *loop, loop_callback *changed, void *user);
	void (*hotplug_destroy)(struct hotplug *hotplug);

	int (*ioctl)(int fd, unsigned long request, void *argument);
	int (*is_master)(int fd);
	drmModeRes *(*get_resources)(int fd);
	drmModePlaneRes *(*get_planes)(int fd);
	drmModePlane *(*get_plane)(int fd, uint32_t id);
	drmModeConnector *(*get_connector)(int fd, uint32_t id);
	uint32_t (*get_possible_crtcs)(int fd, const drmModeConnector *connector);
	drmModeObjectProperties *(*get_properties)(int fd, uint32_t id, uint32_t type);
	drmModePropertyRes *(*get_property)(int fd, uint32_t id);
	drmModePropertyBlobRes *(*get_blob)(int fd, uint32_t id);

	struct gbm_device *(*gbm_create)(int fd);
	void (*gbm_destroy)(struct gbm_device *device);
	struct gbm_surface *(*surface_create)(struct gbm_device *device,
					      const struct kms_allocation *allocation);
	void (*surface_destroy)(struct gbm_surface *surface);
	struct gbm_bo *(*surface_lock)(struct gbm_surface *surface);
	void (*surface_release)(struct gbm_surface *surface, struct gbm_bo *bo);
	struct gbm_bo *(*bo_create)(struct gbm_device *device,
				    const struct kms_allocation *allocation);
	void (*bo_destroy)(struct gbm_bo *bo);
	/* Fills in size, format, and each plane's handle, pitch, offset and modifier. */
	void (*bo_describe)(struct gbm_bo *bo, struct drm_mode_fb_cmd2 *description);
	void (*bo_set_user_data)(struct gbm_bo *bo, void *data,
				 void (*destroyed)(struct gbm_bo *bo, void *data));
};

extern const struct kms_ops kms_real_ops;
