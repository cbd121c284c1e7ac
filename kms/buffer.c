#include "kms/buffer.h"

#include "base/log.h"
#include "kms/commit.h"

#include <drm_fourcc.h>
#include <errno.h>
#include <string.h>

enum layout {
	LAYOUT_EXPLICIT,
	LAYOUT_IMPLICIT,
	LAYOUT_LINEAR,
	LAYOUT_COUNT
};

static int add_framebuffer(const struct card *card, struct gbm_bo *bo, uint32_t *id)
{
	struct drm_mode_fb_cmd2 description = {};
	card->ops->bo_describe(bo, &description);
	uint64_t modifier = description.modifier[0];
	bool stated = card->modifiers && modifier != DRM_FORMAT_MOD_INVALID;
	int error = -EINVAL;
	if (stated) {
		description.flags = DRM_MODE_FB_MODIFIERS;
		error = card_ioctl(card, DRM_IOCTL_MODE_ADDFB2, &description);
	}
	/* Only a linear layout can go unstated after a refusal; a tiled one would be scrambled. */
	if (!stated || (error == -EINVAL && modifier == DRM_FORMAT_MOD_LINEAR)) {
		description.flags = 0;
		memset(description.modifier, 0, sizeof(description.modifier));
		error = card_ioctl(card, DRM_IOCTL_MODE_ADDFB2, &description);
	}
	*id = error ? 0 : description.fb_id;
	return error;
}

/* Removing a framebuffer that is on the screen would switch the output off. */
static void remove_if_unused(struct buffer *buffer)
{
	if (buffer->fb_id && !buffer->held && !buffer->bo) {
		card_ioctl(buffer->card, DRM_IOCTL_MODE_RMFB, &buffer->fb_id);
		*buffer = (struct buffer){};
	}
}

static void on_bo_destroyed(struct gbm_bo *, void *data)
{
	struct buffer *buffer = data;
	buffer->bo = nullptr;
	remove_if_unused(buffer);
}

static int find_or_add(struct output *output, struct gbm_bo *bo, struct buffer **found)
{
	struct buffer *spare = nullptr;
	for (struct buffer *buffer = output->buffers; buffer < output->buffers + OUTPUT_MAX_BUFFERS;
	     buffer++) {
		if (buffer->bo == bo) {
			*found = buffer;
			return 0;
		}
		spare = buffer->fb_id ? spare : buffer;
	}
	const struct card *card = output->all->card;
	int error = spare ? add_framebuffer(card, bo, &spare->fb_id) : -ENOSPC;
	if (error) {
		return error;
	}
	spare->card = card;
	spare->bo = bo;
	card->ops->bo_set_user_data(bo, spare, on_bo_destroyed);
	*found = spare;
	return 0;
}

int buffer_lock(struct output *output, struct gbm_surface *surface, struct buffer **locked)
{
	const struct kms_ops *ops = output->all->card->ops;
	struct gbm_bo *bo = ops->surface_lock(surface);
	if (!bo) {
		return -ENOBUFS;
	}
	int error = find_or_add(output, bo, locked);
	if (error) {
		ops->surface_release(surface, bo);
		return error;
	}
	(*locked)->surface = surface;
	(*locked)->held = true;
	return 0;
}

void buffer_release(struct buffer *buffer)
{
	buffer->held = false;
	if (buffer->bo) {
		buffer->card->ops->surface_release(buffer->surface, buffer->bo);
	}
	remove_if_unused(buffer);
}

void buffer_release_others(struct output *output, const struct buffer *keep)
{
	for (size_t i = 0; i < OUTPUT_MAX_BUFFERS; i++) {
		if (output->buffers[i].held && &output->buffers[i] != keep) {
			buffer_release(&output->buffers[i]);
		}
	}
}

/* A surface has no buffer until it is drawn to, so the test is made with one just like them. */
static bool can_scan_out(struct output *output, const struct kms_allocation *allocation)
{
	const struct card *card = output->all->card;
	struct gbm_bo *bo = card->ops->bo_create(output->all->gbm, allocation);
	if (!bo) {
		return false;
	}
	uint32_t fb_id;
	int error = add_framebuffer(card, bo, &fb_id);
	if (!error) {
		error = commit_test(output, fb_id);
		card_ioctl(card, DRM_IOCTL_MODE_RMFB, &fb_id);
	}
	card->ops->bo_destroy(bo);
	/* While another VT has the display, no test can be made. */
	return error == 0 || error == -EACCES;
}

void *kms_surface_create(struct kms_output *handle, uint32_t fourcc, const uint64_t *modifiers,
			 size_t modifier_count, uint32_t attempt)
{
	static const char *const layout_names[] = {"explicit", "implicit", "linear"};
	struct output *output = CONTAINER_OF(handle, struct output, public);
	const struct card *card = output->all->card;
	if (!card_plane_has_format(card, output->plane, fourcc)) {
		return nullptr;
	}
	uint64_t shared[KMS_MAX_MODIFIERS];
	uint32_t shared_count = 0;
	for (size_t i = 0; card->modifiers && i < MIN(modifier_count, KMS_MAX_MODIFIERS); i++) {
		if (modifiers[i] != DRM_FORMAT_MOD_INVALID &&
		    card_plane_has_modifier(card, output->plane, fourcc, modifiers[i])) {
			shared[shared_count++] = modifiers[i];
		}
	}
	for (enum layout layout = shared_count ? LAYOUT_EXPLICIT : LAYOUT_IMPLICIT;
	     layout < LAYOUT_COUNT; layout++) {
		struct kms_allocation allocation = {
			.width = handle->width,
			.height = handle->height,
			.fourcc = fourcc,
			.usage = GBM_BO_USE_SCANOUT | GBM_BO_USE_RENDERING |
				 (layout == LAYOUT_LINEAR ? GBM_BO_USE_LINEAR : 0),
			.modifiers = shared,
			.modifier_count = layout == LAYOUT_EXPLICIT ? shared_count : 0,
		};
		struct gbm_surface *surface =
			card->ops->surface_create(output->all->gbm, &allocation);
		if (surface && can_scan_out(output, &allocation) && attempt-- == 0) {
			log_debug("%s: buffers have the %s layout", handle->name,
				  layout_names[layout]);
			return surface;
		}
		if (surface) {
			card->ops->surface_destroy(surface);
		}
	}
	return nullptr;
}

void kms_surface_destroy(struct kms_output *handle, void *gbm_surface)
{
	struct output *output = CONTAINER_OF(handle, struct output, public);
	const struct kms_ops *ops = output->all->card->ops;
	/* Mesa has destroyed the buffers with the EGL surface; other drivers do it below. */
	for (struct buffer *buffer = output->buffers; buffer < output->buffers + OUTPUT_MAX_BUFFERS;
	     buffer++) {
		if (buffer->bo && buffer->surface == gbm_surface) {
			ops->bo_set_user_data(buffer->bo, nullptr, nullptr);
			on_bo_destroyed(buffer->bo, buffer);
		}
	}
	ops->surface_destroy(gbm_surface);
}
