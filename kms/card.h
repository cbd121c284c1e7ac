/* A card's connectors, CRTCs and planes, as last read from the kernel. */
#pragma once

#include "kms/edid.h"
#include "kms/ops.h"

constexpr int CARD_MAX_CONNECTORS = 64;
constexpr int CARD_MAX_CRTCS = 32;
constexpr int CARD_MAX_PLANES = 128;

enum property {
	PROP_CRTC_ID,
	PROP_EDID,
	PROP_LINK_STATUS,
	PROP_NON_DESKTOP,
	PROP_PANEL_ORIENTATION,
	PROP_HDR_METADATA,
	PROP_COLORSPACE,
	PROP_MAX_BPC,
	PROP_ACTIVE,
	PROP_MODE_ID,
	PROP_GAMMA_LUT,
	PROP_DEGAMMA_LUT,
	PROP_CTM,
	PROP_TYPE,
	PROP_FB_ID,
	PROP_IN_FENCE_FD,
	PROP_IN_FORMATS,
	PROP_ROTATION,
	PROP_SRC_X,
	PROP_SRC_Y,
	PROP_SRC_W,
	PROP_SRC_H,
	PROP_CRTC_X,
	PROP_CRTC_Y,
	PROP_CRTC_W,
	PROP_CRTC_H,
	PROP_COUNT
};

/* A connector, CRTC or plane. */
struct object {
	uint32_t id;
	uint32_t possible_crtcs;         /* a bit for each of the card's, by index */
	uint32_t properties[PROP_COUNT]; /* their ids; 0 for one that it lacks */
	uint64_t values[PROP_COUNT];
};

struct connector {
	struct object object;
	char name[32];
	bool connected; /* a monitor is plugged in, and has a mode */
	drmModeConnector *info;
	struct edid edid;
};

struct card {
	const struct kms_ops *ops;
	int fd; /* borrowed */
	char path[KMS_PATH_BYTES];
	char driver[32];
	bool modifiers; /* framebuffers can state theirs */
	struct object crtcs[CARD_MAX_CRTCS];
	struct object planes[CARD_MAX_PLANES];
	struct connector connectors[CARD_MAX_CONNECTORS];
	size_t crtc_count, plane_count, connector_count;
};

/* -ENOTSUP if it cannot drive a display, or not by atomic commits. */
int card_create(struct card **card, const struct kms_ops *ops, const char *path, int fd);
void card_destroy(struct card *card);
/* Asks the connectors again. Pointers to the old ones become invalid. -ENODEV: the card is gone. */
int card_probe(struct card *card);
/* Another program drives this card's displays. */
bool card_in_use(const struct kms_ops *ops, int fd);

/* Returns 0 or a negative errno. */
int card_ioctl(const struct card *card, unsigned long request, void *argument);
const struct connector *card_connector(const struct card *card, uint32_t id);
/* Looks up an enum's value by name. False if there is no such property or name. */
bool card_enum(const struct card *card, const struct object *object, enum property property,
	       const char *name, uint64_t *value);
/* The top of a range; 0 if there is no such property. */
uint64_t card_range_max(const struct card *card, const struct object *object,
			enum property property);
/* The mode that the connector is lit with, which is one of its own; or nullptr. */
const drmModeModeInfo *card_current_mode(const struct card *card,
					 const struct connector *connector);
/* Clockwise, from an upright picture to the panel as it is mounted. */
uint32_t card_panel_turns(const struct card *card, const struct connector *connector);
/* Why the connector cannot be sent HDR, or nullptr if it can. */
const char *card_hdr_obstacle(const struct card *card, const struct connector *connector);
/* The id of the CRTC that the plane is on now, or 0. */
uint32_t card_plane_crtc(const struct card *card, const struct object *plane);
bool card_plane_has_format(const struct card *card, const struct object *plane, uint32_t fourcc);
bool card_plane_has_modifier(const struct card *card, const struct object *plane, uint32_t fourcc,
			     uint64_t modifier);
