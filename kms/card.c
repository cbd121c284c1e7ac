#include "kms/card.h"

#include "base/util.h"
#include "kms/mode.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const property_names[PROP_COUNT] = {
	[PROP_CRTC_ID] = "CRTC_ID",
	[PROP_EDID] = "EDID",
	[PROP_LINK_STATUS] = "link-status",
	[PROP_NON_DESKTOP] = "non-desktop",
	[PROP_PANEL_ORIENTATION] = "panel orientation",
	[PROP_HDR_METADATA] = "HDR_OUTPUT_METADATA",
	[PROP_COLORSPACE] = "Colorspace",
	[PROP_MAX_BPC] = "max bpc",
	[PROP_ACTIVE] = "ACTIVE",
	[PROP_MODE_ID] = "MODE_ID",
	[PROP_GAMMA_LUT] = "GAMMA_LUT",
	[PROP_DEGAMMA_LUT] = "DEGAMMA_LUT",
	[PROP_CTM] = "CTM",
	[PROP_TYPE] = "type",
	[PROP_FB_ID] = "FB_ID",
	[PROP_IN_FENCE_FD] = "IN_FENCE_FD",
	[PROP_IN_FORMATS] = "IN_FORMATS",
	[PROP_ROTATION] = "rotation",
	[PROP_SRC_X] = "SRC_X",
	[PROP_SRC_Y] = "SRC_Y",
	[PROP_SRC_W] = "SRC_W",
	[PROP_SRC_H] = "SRC_H",
	[PROP_CRTC_X] = "CRTC_X",
	[PROP_CRTC_Y] = "CRTC_Y",
	[PROP_CRTC_W] = "CRTC_W",
	[PROP_CRTC_H] = "CRTC_H",
};

int card_ioctl(const struct card *card, unsigned long request, void *argument)
{
	return card->ops->ioctl(card->fd, request, argument) == 0 ? 0 : -errno;
}

static bool read_object(const struct card *card, struct object *object, uint32_t id, uint32_t type)
{
	*object = (struct object){.id = id};
	drmModeObjectProperties *list = card->ops->get_properties(card->fd, id, type);
	if (!list) {
		return false;
	}
	for (uint32_t i = 0; i < list->count_props; i++) {
		drmModePropertyRes *property = card->ops->get_property(card->fd, list->props[i]);
		for (size_t known = 0; property && known < PROP_COUNT; known++) {
			if (strcmp(property->name, property_names[known]) == 0) {
				object->properties[known] = list->props[i];
				object->values[known] = list->prop_values[i];
			}
		}
		drmModeFreeProperty(property);
	}
	drmModeFreeObjectProperties(list);
	return true;
}

static drmModePropertyBlobRes *read_blob(const struct card *card, const struct object *object,
					 enum property property)
{
	uint32_t id = (uint32_t)object->values[property];
	return id ? card->ops->get_blob(card->fd, id) : nullptr;
}

static bool read_connector(const struct card *card, struct connector *connector, uint32_t id)
{
	/* Only this call makes the kernel look at the port, so it comes before the properties. */
	drmModeConnector *info = card->ops->get_connector(card->fd, id);
	*connector = (struct connector){};
	if (!info || !read_object(card, &connector->object, id, DRM_MODE_OBJECT_CONNECTOR)) {
		drmModeFreeConnector(info);
		return false;
	}
	connector->info = info;
	connector->connected = info->connection == DRM_MODE_CONNECTED && info->count_modes > 0;
	connector->object.possible_crtcs = card->ops->get_possible_crtcs(card->fd, info);
	const char *type = drmModeGetConnectorTypeName(info->connector_type);
	snprintf(connector->name, sizeof(connector->name), "%s-%u", type ? type : "Unknown",
		 info->connector_type_id);
	drmModePropertyBlobRes *edid = read_blob(card, &connector->object, PROP_EDID);
	if (edid) {
		connector->edid = edid_parse(edid->data, edid->length);
		drmModeFreePropertyBlob(edid);
	}
	return true;
}

static void free_connectors(struct card *card)
{
	while (card->connector_count > 0) {
		drmModeFreeConnector(card->connectors[--card->connector_count].info);
	}
}

int card_probe(struct card *card)
{
	drmModeRes *resources = card->ops->get_resources(card->fd);
	if (!resources) {
		return errno == EOPNOTSUPP || errno == EINVAL || errno == ENOTTY ? -ENOTSUP
										 : -ENODEV;
	}
	int error = 0;
	card->crtc_count = (size_t)MIN(resources->count_crtcs, CARD_MAX_CRTCS);
	for (size_t i = 0; i < card->crtc_count; i++) {
		if (!read_object(card, &card->crtcs[i], resources->crtcs[i],
				 DRM_MODE_OBJECT_CRTC)) {
			error = -ENODEV;
		}
	}
	free_connectors(card);
	for (int i = 0; i < MIN(resources->count_connectors, CARD_MAX_CONNECTORS); i++) {
		/* A DisplayPort hub's connectors can vanish between two calls. */
		card->connector_count += read_connector(
			card, &card->connectors[card->connector_count], resources->connectors[i]);
	}
	drmModeFreeResources(resources);
	return error;
}

static int read_planes(struct card *card)
{
	drmModePlaneRes *list = card->ops->get_planes(card->fd);
	if (!list) {
		return -ENODEV;
	}
	for (uint32_t i = 0; i < MIN(list->count_planes, CARD_MAX_PLANES); i++) {
		struct object *plane = &card->planes[card->plane_count];
		drmModePlane *info = card->ops->get_plane(card->fd, list->planes[i]);
		if (info && read_object(card, plane, list->planes[i], DRM_MODE_OBJECT_PLANE)) {
			plane->possible_crtcs = info->possible_crtcs;
			card->plane_count++;
		}
		drmModeFreePlane(info);
	}
	drmModeFreePlaneResources(list);
	return 0;
}

int card_create(struct card **card, const struct kms_ops *ops, const char *path, int fd)
{
	struct card *made = calloc(1, sizeof(*made));
	if (!made) {
		return -ENOMEM;
	}
	made->ops = ops;
	made->fd = fd;
	snprintf(made->path, sizeof(made->path), "%s", path);
	struct drm_version version = {.name = made->driver, .name_len = sizeof(made->driver) - 1};
	card_ioctl(made, DRM_IOCTL_VERSION, &version);
	struct drm_get_cap modifiers = {.capability = DRM_CAP_ADDFB2_MODIFIERS};
	made->modifiers = card_ioctl(made, DRM_IOCTL_GET_CAP, &modifiers) == 0 && modifiers.value;

	struct drm_set_client_cap atomic = {.capability = DRM_CLIENT_CAP_ATOMIC, .value = 1};
	int error =
		card_ioctl(made, DRM_IOCTL_SET_CLIENT_CAP, &atomic) ? -ENOTSUP : card_probe(made);
	if (!error) {
		error = made->crtc_count == 0 ? -ENOTSUP : read_planes(made);
	}
	if (error) {
		card_destroy(made);
		return error;
	}
	*card = made;
	return 0;
}

void card_destroy(struct card *card)
{
	if (card) {
		free_connectors(card);
		free(card);
	}
}

bool card_in_use(const struct kms_ops *ops, int fd)
{
	/* Whoever opens a card that has no master becomes its master. */
	drmModeRes *resources = ops->get_resources(fd);
	bool in_use = resources && resources->count_connectors > 0 && !ops->is_master(fd);
	drmModeFreeResources(resources);
	return in_use;
}

const struct connector *card_connector(const struct card *card, uint32_t id)
{
	for (size_t i = 0; i < card->connector_count; i++) {
		if (card->connectors[i].object.id == id) {
			return &card->connectors[i];
		}
	}
	return nullptr;
}

static drmModePropertyRes *describe(const struct card *card, const struct object *object,
				    enum property property)
{
	uint32_t id = object->properties[property];
	return id ? card->ops->get_property(card->fd, id) : nullptr;
}

bool card_enum(const struct card *card, const struct object *object, enum property property,
	       const char *name, uint64_t *value)
{
	drmModePropertyRes *description = describe(card, object, property);
	bool found = false;
	for (int i = 0; description && i < description->count_enums && !found; i++) {
		found = strcmp(description->enums[i].name, name) == 0;
		if (found) {
			*value = description->enums[i].value;
		}
	}
	drmModeFreeProperty(description);
	return found;
}

uint64_t card_range_max(const struct card *card, const struct object *object,
			enum property property)
{
	drmModePropertyRes *description = describe(card, object, property);
	uint64_t top = description && description->count_values == 2 ? description->values[1] : 0;
	drmModeFreeProperty(description);
	return top;
}

const drmModeModeInfo *card_current_mode(const struct card *card, const struct connector *connector)
{
	const drmModeModeInfo *mode = nullptr;
	for (size_t i = 0; i < card->crtc_count; i++) {
		if (card->crtcs[i].id != connector->object.values[PROP_CRTC_ID]) {
			continue;
		}
		drmModePropertyBlobRes *blob = read_blob(card, &card->crtcs[i], PROP_MODE_ID);
		if (blob && blob->length == sizeof(*mode)) {
			mode = mode_find(connector->info, blob->data);
		}
		drmModeFreePropertyBlob(blob);
	}
	return mode;
}

uint32_t card_panel_turns(const struct card *card, const struct connector *connector)
{
	static const char *const names[] = {"Normal", "Right Side Up", "Upside Down",
					    "Left Side Up"};
	for (uint32_t turns = 0; turns < ARRAY_LEN(names); turns++) {
		uint64_t value;
		if (card_enum(card, &connector->object, PROP_PANEL_ORIENTATION, names[turns],
			      &value) &&
		    value == connector->object.values[PROP_PANEL_ORIENTATION]) {
			return turns;
		}
	}
	return 0;
}

const char *card_hdr_obstacle(const struct card *card, const struct connector *connector)
{
	uint64_t value;
	if (!connector->object.properties[PROP_HDR_METADATA]) {
		return "the driver has no HDR_OUTPUT_METADATA on this connector";
	}
	if (!card_enum(card, &connector->object, PROP_COLORSPACE, "BT2020_RGB", &value)) {
		return "the driver has no BT2020_RGB Colorspace on this connector";
	}
	if (!connector->edid.pq) {
		return "the monitor's EDID does not offer PQ (SMPTE ST 2084)";
	}
	return connector->edid.bt2020 ? nullptr : "the monitor's EDID does not offer BT.2020 RGB";
}

uint32_t card_plane_crtc(const struct card *card, const struct object *plane)
{
	drmModePlane *info = card->ops->get_plane(card->fd, plane->id);
	uint32_t id = info ? info->crtc_id : 0;
	drmModeFreePlane(info);
	return id;
}

bool card_plane_has_format(const struct card *card, const struct object *plane, uint32_t fourcc)
{
	drmModePlane *info = card->ops->get_plane(card->fd, plane->id);
	bool found = false;
	for (uint32_t i = 0; info && i < info->count_formats; i++) {
		found |= info->formats[i] == fourcc;
	}
	drmModeFreePlane(info);
	return found;
}

bool card_plane_has_modifier(const struct card *card, const struct object *plane, uint32_t fourcc,
			     uint64_t modifier)
{
	drmModePropertyBlobRes *blob = read_blob(card, plane, PROP_IN_FORMATS);
	drmModeFormatModifierIterator pair = {};
	bool found = false;
	while (blob && !found && drmModeFormatModifierBlobIterNext(blob, &pair)) {
		found = pair.fmt == fourcc && pair.mod == modifier;
	}
	drmModeFreePropertyBlob(blob);
	return found;
}
