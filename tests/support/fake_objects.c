/* The fake cards' connectors, CRTCs and planes, as libdrm describes them. */
#include "tests/support/fake_kms_parts.h"
#include "tests/support/test.h"

#include <drm_fourcc.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const names[NAME_END] = {"",
					    "CRTC_ID",
					    "EDID",
					    "link-status",
					    "panel orientation",
					    "HDR_OUTPUT_METADATA",
					    "Colorspace",
					    "max bpc",
					    "ACTIVE",
					    "MODE_ID",
					    "type",
					    "FB_ID",
					    "IN_FENCE_FD",
					    "IN_FORMATS",
					    "CRTC_W",
					    "CRTC_H"};

/* libdrm's own functions free what the getters return. */
static void *copy(const void *data, size_t size)
{
	void *made = malloc(MAX(size, 1));
	assert_non_null(made);
	return memcpy(made, data, size);
}
#define NEW(type, ...) ((type *)copy(&(type){__VA_ARGS__}, sizeof(type)))

drmModeRes *fake_get_resources(int fd)
{
	const struct fake_card *card = fake_card_of(fd);
	if (!card->present || card->render_only) {
		errno = card->present ? EOPNOTSUPP : ENODEV;
		return nullptr;
	}
	const uint32_t crtcs[] = {ID(CRTC, 0), ID(CRTC, 1)};
	const uint32_t connectors[] = {ID(CONNECTOR, 0), ID(CONNECTOR, 1)};
	return NEW(drmModeRes, .count_crtcs = FAKE_PORTS, .crtcs = copy(crtcs, sizeof(crtcs)),
		   .count_connectors = FAKE_PORTS,
		   .connectors = copy(connectors, sizeof(connectors)));
}

drmModePlaneRes *fake_get_planes([[maybe_unused]] int fd)
{
	const uint32_t planes[] = {ID(CURSOR, 0), ID(PRIMARY, 0), ID(CURSOR, 1), ID(PRIMARY, 1)};
	return NEW(drmModePlaneRes, ARRAY_LEN(planes), copy(planes, sizeof(planes)));
}

drmModePlane *fake_get_plane(int fd, uint32_t id)
{
	const uint32_t formats[] = {DRM_FORMAT_XRGB8888, DRM_FORMAT_XRGB2101010};
	bool astray = id / 10 == PRIMARY && fake_card_of(fd)->ports[id % 10].plane_astray;
	return NEW(drmModePlane, .count_formats = fake_card_of(fd)->hdr ? 2 : 1,
		   .formats = copy(formats, sizeof(formats)), .possible_crtcs = 1U << id % 10,
		   .crtc_id = astray ? ID(CRTC, 1 - id % 10) : 0);
}

drmModeConnector *fake_get_connector(int fd, uint32_t id)
{
	const struct fake_port *port = &fake_card_of(fd)->ports[id % 10];
	return NEW(drmModeConnector, .connector_id = id,
		   .connector_type = DRM_MODE_CONNECTOR_DisplayPort,
		   .connector_type_id = id % 10 + 1,
		   .connection = port->connected ? DRM_MODE_CONNECTED : DRM_MODE_DISCONNECTED,
		   .count_modes = port->connected ? port->mode_count : 0,
		   .modes = copy(port->modes, sizeof(port->modes)));
}

uint32_t fake_get_possible_crtcs([[maybe_unused]] int fd, const drmModeConnector *connector)
{
	return 1U << connector->connector_id % 10;
}

drmModeObjectProperties *fake_get_properties(int fd, uint32_t id, uint32_t type)
{
	static const uint32_t connector[] = {ON_CRTC, EDID,       LINK,   ORIENTATION,
					     HDR,     COLORSPACE, MAX_BPC};
	static const uint32_t crtc[] = {ACTIVE, MODE};
	static const uint32_t plane[] = {ON_CRTC, TYPE, FB, FENCE, FORMATS, WIDTH, HEIGHT};
	const struct fake_card *card = fake_card_of(fd);
	const struct fake_port *port = &card->ports[id % 10];
	const uint64_t all[NAME_END] = {
		[ON_CRTC] = port->active ? ID(CRTC, id % 10) : 0,
		[EDID] = port->edid ? BLOB_EDID + id % 10 : 0,
		[LINK] = port->link_bad,
		[ORIENTATION] = port->orientation,
		[MODE] = port->active ? BLOB_MODE + id % 10 : 0,
		[TYPE] = id / 10 == PRIMARY ? DRM_PLANE_TYPE_PRIMARY : DRM_PLANE_TYPE_CURSOR,
		[FORMATS] = BLOB_FORMATS,
	};
	const uint32_t *list = plane;
	uint32_t count = ARRAY_LEN(plane);
	if (type == DRM_MODE_OBJECT_CONNECTOR) {
		list = connector;
		count = card->hdr ? ARRAY_LEN(connector) : ARRAY_LEN(connector) - 3;
	} else if (type == DRM_MODE_OBJECT_CRTC) {
		list = crtc;
		count = ARRAY_LEN(crtc);
	}
	uint64_t values[NAME_END];
	for (uint32_t i = 0; i < count; i++) {
		values[i] = all[list[i]];
	}
	return NEW(drmModeObjectProperties, count, copy(list, count * sizeof(*list)),
		   copy(values, count * sizeof(*values)));
}

drmModePropertyRes *fake_get_property([[maybe_unused]] int fd, uint32_t id)
{
	static const struct drm_mode_property_enum enums[] = {
		{0, "Normal"},
		{1, "Upside Down"},
		{2, "Left Side Up"},
		{FAKE_RIGHT_SIDE_UP, "Right Side Up"},
		{FAKE_BT2020_RGB, "BT2020_RGB"},
	};
	const uint64_t range[] = {8, 12};
	drmModePropertyRes *property =
		NEW(drmModePropertyRes, .count_values = 2, .values = copy(range, sizeof(range)),
		    .count_enums = ARRAY_LEN(enums), .enums = copy(enums, sizeof(enums)));
	snprintf(property->name, sizeof(property->name), "%s", names[id]);
	return property;
}

drmModePropertyBlobRes *fake_get_blob(int fd, uint32_t id)
{
	static const struct formats {
		struct drm_format_modifier_blob head;
		uint32_t formats[2];
		struct drm_format_modifier modifiers[2];
	} formats = {
		{1, 0, 2, offsetof(struct formats, formats), 2,
		 offsetof(struct formats, modifiers)},
		{DRM_FORMAT_XRGB8888, DRM_FORMAT_XRGB2101010},
		{{3, 0, 0, I915_FORMAT_MOD_X_TILED}, {3, 0, 0, DRM_FORMAT_MOD_LINEAR}},
	};
	const struct fake_port *port = &fake_card_of(fd)->ports[id % 10];
	if (id == BLOB_FORMATS) {
		return NEW(drmModePropertyBlobRes, id, sizeof(formats),
			   copy(&formats, sizeof(formats)));
	}
	if (id >= BLOB_MODE) {
		return NEW(drmModePropertyBlobRes, id, sizeof(port->mode),
			   copy(&port->mode, sizeof(port->mode)));
	}
	return NEW(drmModePropertyBlobRes, id, 256, copy(port->edid, 256));
}
