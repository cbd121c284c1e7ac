#include "kms/ops.h"

#include "base/util.h"
#include "kms/hotplug.h"
#include "kms/seat.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void add_path(struct kms_paths *paths, const char *path)
{
	char resolved[PATH_MAX];
	if (paths->count < KMS_MAX_CARDS && realpath(path, resolved) &&
	    strlen(resolved) < KMS_PATH_BYTES) {
		memcpy(paths->path[paths->count++], resolved, strlen(resolved) + 1);
	}
}

static void list_cards(const char *device, struct kms_paths *paths)
{
	paths->count = 0;
	if (device) {
		char path[PATH_MAX];
		snprintf(path, sizeof(path), "%s%s", strchr(device, '/') ? "" : "/dev/dri/",
			 device);
		add_path(paths, path);
		return;
	}
	glob_t found;
	if (glob("/dev/dri/card[0-9]*", 0, nullptr, &found) == 0) {
		for (size_t i = 0; i < found.gl_pathc; i++) {
			add_path(paths, found.gl_pathv[i]);
		}
	}
	globfree(&found);
}

static int open_card(const char *path)
{
	int fd = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	return fd < 0 ? -errno : fd;
}

static struct gbm_surface *surface_create(struct gbm_device *device, const struct kms_allocation *a)
{
	if (a->modifier_count > 0) {
		return gbm_surface_create_with_modifiers2(device, a->width, a->height, a->fourcc,
							  a->modifiers, a->modifier_count,
							  a->usage);
	}
	return gbm_surface_create(device, a->width, a->height, a->fourcc, a->usage);
}

static struct gbm_bo *bo_create(struct gbm_device *device, const struct kms_allocation *a)
{
	if (a->modifier_count > 0) {
		return gbm_bo_create_with_modifiers2(device, a->width, a->height, a->fourcc,
						     a->modifiers, a->modifier_count, a->usage);
	}
	return gbm_bo_create(device, a->width, a->height, a->fourcc, a->usage);
}

static void bo_describe(struct gbm_bo *bo, struct drm_mode_fb_cmd2 *description)
{
	description->width = gbm_bo_get_width(bo);
	description->height = gbm_bo_get_height(bo);
	description->pixel_format = gbm_bo_get_format(bo);
	int planes = MIN(gbm_bo_get_plane_count(bo), (int)ARRAY_LEN(description->handles));
	for (int i = 0; i < planes; i++) {
		description->handles[i] = gbm_bo_get_handle_for_plane(bo, i).u32;
		description->pitches[i] = gbm_bo_get_stride_for_plane(bo, i);
		description->offsets[i] = gbm_bo_get_offset(bo, i);
		description->modifier[i] = gbm_bo_get_modifier(bo);
	}
}

const struct kms_ops kms_real_ops = {
	.list_cards = list_cards,
	.open_card = open_card,
	.seat_create = seat_create,
	.seat_destroy = seat_destroy,
	.seat_open = seat_open,
	.seat_close = seat_close,
	.hotplug_create = hotplug_create,
	.hotplug_destroy = hotplug_destroy,
	.ioctl = drmIoctl,
	.is_master = drmIsMaster,
	.get_resources = drmModeGetResources,
	.get_planes = drmModeGetPlaneResources,
	.get_plane = drmModeGetPlane,
	.get_connector = drmModeGetConnector,
	.get_possible_crtcs = drmModeConnectorGetPossibleCrtcs,
	.get_properties = drmModeObjectGetProperties,
	.get_property = drmModeGetProperty,
	.get_blob = drmModeGetPropertyBlob,
	.gbm_create = gbm_create_device,
	.gbm_destroy = gbm_device_destroy,
	.surface_create = surface_create,
	.surface_destroy = gbm_surface_destroy,
	.surface_lock = gbm_surface_lock_front_buffer,
	.surface_release = gbm_surface_release_buffer,
	.bo_create = bo_create,
	.bo_destroy = gbm_bo_destroy,
	.bo_describe = bo_describe,
	.bo_set_user_data = gbm_bo_set_user_data,
};
