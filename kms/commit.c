#include "kms/commit.h"

#include "base/util.h"

#include <assert.h>
#include <errno.h>

constexpr int MAX_OBJECTS = CARD_MAX_CONNECTORS + CARD_MAX_CRTCS + CARD_MAX_PLANES + 1;
#define MAX_VALUES (3 * MAX_OBJECTS + PROP_COUNT)

/* From CTA-861: the PQ transfer, and chromaticities in units of 0.00002. */
constexpr int INFOFRAME_EOTF_PQ = 2;
#define CHROMATICITY(x, y) {(uint16_t)((x) * 50000 + 0.5), (uint16_t)((y) * 50000 + 0.5)}
constexpr int HDR_PEAK_NITS = 1000;
constexpr int HDR_WHITE_NITS = 203;
constexpr int HDR_BITS = 10;

/* The kernel's own layout, on the stack: libdrm's request allocates at every commit. */
struct request {
	uint32_t objects[MAX_OBJECTS], counts[MAX_OBJECTS];
	uint32_t properties[MAX_VALUES];
	uint64_t values[MAX_VALUES];
	uint32_t object_count, value_count;
};

static void request_init(struct request *request)
{
	request->object_count = 0;
	request->value_count = 0;
}

/* Does nothing if the object lacks the property. One object's values are set together. */
static void set(struct request *request, const struct object *object, enum property property,
		uint64_t value)
{
	if (!object->properties[property]) {
		return;
	}
	if (request->object_count == 0 ||
	    request->objects[request->object_count - 1] != object->id) {
		assert(request->object_count < MAX_OBJECTS);
		request->objects[request->object_count] = object->id;
		request->counts[request->object_count++] = 0;
	}
	assert(request->value_count < MAX_VALUES);
	request->counts[request->object_count - 1]++;
	request->properties[request->value_count] = object->properties[property];
	request->values[request->value_count++] = value;
}

static int submit(const struct card *card, const struct request *request, uint32_t flags,
		  uint64_t serial)
{
	struct drm_mode_atomic atomic = {
		.flags = flags,
		.count_objs = request->object_count,
		.objs_ptr = (uintptr_t)request->objects,
		.count_props_ptr = (uintptr_t)request->counts,
		.props_ptr = (uintptr_t)request->properties,
		.prop_values_ptr = (uintptr_t)request->values,
		.user_data = serial,
	};
	return card_ioctl(card, DRM_IOCTL_MODE_ATOMIC, &atomic);
}

static bool is_kept(const struct outputs *all, const struct output *lighting, uint32_t id)
{
	for (size_t i = 0; i < KMS_MAX_OUTPUTS; i++) {
		const struct output *output = all->slots[i];
		if (output && (output->on_pipe || output == lighting) &&
		    (output->connector.id == id || output->crtc->id == id ||
		     output->plane->id == id)) {
			return true;
		}
	}
	return false;
}

/* The console or another session may have left any routing, and a cursor, behind. */
static void set_rest_off(struct request *request, const struct outputs *all,
			 const struct output *lighting)
{
	const struct card *card = all->card;
	for (size_t i = 0; i < card->connector_count; i++) {
		const struct object *connector = &card->connectors[i].object;
		if (!is_kept(all, lighting, connector->id)) {
			set(request, connector, PROP_CRTC_ID, 0);
			set(request, connector, PROP_HDR_METADATA, 0);
			set(request, connector, PROP_COLORSPACE, 0);
		}
	}
	for (size_t i = 0; i < card->crtc_count; i++) {
		if (!is_kept(all, lighting, card->crtcs[i].id)) {
			set(request, &card->crtcs[i], PROP_ACTIVE, 0);
			set(request, &card->crtcs[i], PROP_MODE_ID, 0);
		}
	}
	for (size_t i = 0; i < card->plane_count; i++) {
		if (!is_kept(all, lighting, card->planes[i].id)) {
			set(request, &card->planes[i], PROP_FB_ID, 0);
			set(request, &card->planes[i], PROP_CRTC_ID, 0);
		}
	}
}

static void set_connector(struct request *request, const struct output *output, uint32_t hdr_blob)
{
	const struct card *card = output->all->card;
	const struct object *connector = &output->connector;
	uint64_t colorspace = 0;
	if (hdr_blob) {
		card_enum(card, connector, PROP_COLORSPACE, "BT2020_RGB", &colorspace);
		uint64_t most_bits = card_range_max(card, connector, PROP_MAX_BPC);
		set(request, connector, PROP_MAX_BPC, MIN(most_bits, HDR_BITS));
	}
	set(request, connector, PROP_CRTC_ID, output->crtc->id);
	set(request, connector, PROP_LINK_STATUS, DRM_MODE_LINK_STATUS_GOOD);
	set(request, connector, PROP_HDR_METADATA, hdr_blob);
	set(request, connector, PROP_COLORSPACE, colorspace);
}

static void set_crtc(struct request *request, const struct object *crtc, uint32_t mode_blob)
{
	set(request, crtc, PROP_ACTIVE, 1);
	set(request, crtc, PROP_MODE_ID, mode_blob);
	set(request, crtc, PROP_GAMMA_LUT, 0);
	set(request, crtc, PROP_DEGAMMA_LUT, 0);
	set(request, crtc, PROP_CTM, 0);
}

static void set_buffer(struct request *request, const struct output *output, uint32_t fb_id,
		       int fence_fd)
{
	set(request, output->plane, PROP_FB_ID, fb_id);
	set(request, output->plane, PROP_CRTC_ID, output->crtc->id);
	if (fence_fd >= 0) {
		set(request, output->plane, PROP_IN_FENCE_FD, (uint64_t)fence_fd);
	}
}

static void set_geometry(struct request *request, const struct output *output)
{
	const struct object *plane = output->plane;
	set(request, plane, PROP_SRC_X, 0);
	set(request, plane, PROP_SRC_Y, 0);
	set(request, plane, PROP_SRC_W, (uint64_t)output->mode.hdisplay << 16);
	set(request, plane, PROP_SRC_H, (uint64_t)output->mode.vdisplay << 16);
	set(request, plane, PROP_CRTC_X, 0);
	set(request, plane, PROP_CRTC_Y, 0);
	set(request, plane, PROP_CRTC_W, output->mode.hdisplay);
	set(request, plane, PROP_CRTC_H, output->mode.vdisplay);
	/* The picture is drawn already turned; the console may have turned the plane. */
	set(request, plane, PROP_ROTATION, DRM_MODE_ROTATE_0);
}

static int create_blob(const struct card *card, const void *data, size_t size, uint32_t *id)
{
	struct drm_mode_create_blob blob = {.data = (uintptr_t)data, .length = (uint32_t)size};
	int error = card_ioctl(card, DRM_IOCTL_MODE_CREATEPROPBLOB, &blob);
	*id = blob.blob_id;
	return error;
}

/* A committed state keeps its own reference. */
static void destroy_blob(const struct card *card, uint32_t id)
{
	if (id) {
		card_ioctl(card, DRM_IOCTL_MODE_DESTROYPROPBLOB,
			   &(struct drm_mode_destroy_blob){id});
	}
}

static int create_hdr_blob(const struct card *card, uint32_t *id)
{
	/* Static, so that its padding is zero: the kernel compares these blobs by their bytes. */
	static const struct hdr_output_metadata metadata = {
		.hdmi_metadata_type1 = {
			.eotf = INFOFRAME_EOTF_PQ,
			.display_primaries = {CHROMATICITY(0.708, 0.292),
					      CHROMATICITY(0.170, 0.797),
					      CHROMATICITY(0.131, 0.046)},
			.white_point = CHROMATICITY(0.3127, 0.3290),
			.max_display_mastering_luminance = HDR_PEAK_NITS,
			.min_display_mastering_luminance = 1,
			.max_cll = HDR_PEAK_NITS,
			.max_fall = HDR_WHITE_NITS,
		}};
	return create_blob(card, &metadata, sizeof(metadata), id);
}

/*
 * The kernel moves no plane from one CRTC to another in a single commit, and where planes serve
 * several CRTCs, the console or another session may have left ours on any of them.
 */
static int free_plane(const struct output *output)
{
	uint32_t crtc_id = card_plane_crtc(output->all->card, output->plane);
	return crtc_id && crtc_id != output->crtc->id ? commit_sweep(output->all) : 0;
}

static int modeset(const struct output *output, uint32_t fb_id, int fence_fd, uint32_t flags)
{
	const struct card *card = output->all->card;
	uint32_t mode_blob = 0;
	uint32_t hdr_blob = 0;
	int error = free_plane(output);
	if (!error) {
		error = create_blob(card, &output->mode, sizeof(output->mode), &mode_blob);
	}
	if (!error && output->public.hdr) {
		error = create_hdr_blob(card, &hdr_blob);
	}
	if (!error) {
		struct request request;
		request_init(&request);
		set_rest_off(&request, output->all, output);
		set_connector(&request, output, hdr_blob);
		set_crtc(&request, output->crtc, mode_blob);
		set_buffer(&request, output, fb_id, fence_fd);
		set_geometry(&request, output);
		error = submit(card, &request, flags | DRM_MODE_ATOMIC_ALLOW_MODESET, 0);
	}
	destroy_blob(card, mode_blob);
	destroy_blob(card, hdr_blob);
	return error;
}

int commit_test(const struct output *output, uint32_t fb_id)
{
	return modeset(output, fb_id, -1, DRM_MODE_ATOMIC_TEST_ONLY);
}

int commit_modeset(const struct output *output, uint32_t fb_id, int fence_fd)
{
	/* No event: the kernel refuses to send one for the CRTCs that are off and stay off. */
	return modeset(output, fb_id, fence_fd, 0);
}

int commit_flip(const struct output *output, uint32_t fb_id, int fence_fd, uint64_t serial)
{
	struct request request;
	request_init(&request);
	set_buffer(&request, output, fb_id, fence_fd);
	return submit(output->all->card, &request,
		      DRM_MODE_ATOMIC_NONBLOCK | DRM_MODE_PAGE_FLIP_EVENT, serial);
}

int commit_sweep(const struct outputs *all)
{
	struct request request;
	request_init(&request);
	set_rest_off(&request, all, nullptr);
	return submit(all->card, &request, DRM_MODE_ATOMIC_ALLOW_MODESET, 0);
}
