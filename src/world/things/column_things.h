/* The entities and block entities of one column, ready to draw. Immutable. Any thread. */
#pragma once

#include "anvil/column.h"
#include "pack/figures.h"
#include "world/thing_list.h"

constexpr int COLUMN_MAX_INSTANCES = 131072;

enum thing_flag {
	THING_FOLLOWS_YAW = 1 << 0, /* turns with the camera, about its origin */
	THING_FOLLOWS_PITCH = 1 << 1,
	THING_BLENDS = 1 << 2,   /* it has instances in THINGS_BLENDED */
	THING_ATTACHED = 1 << 3, /* text or a beam that belongs to another thing: not counted */
};

/* Positions are from the column's north-west corner at y = 0. */
struct thing {
	float low[3], high[3]; /* of all that it draws */
	float origin[3];       /* what its instances are relative to */
	float range;           /* from farther away than this it is not drawn */
	float yaw;             /* of a thing that follows only the camera's pitch */
	uint32_t first, count; /* instances */
	uint32_t flags;        /* enum thing_flag */
};

struct column_things {
	struct thing *things;
	struct thing_instance *instances;
	size_t count, instance_count;
	uint32_t layer_counts[THINGS_LAYER_COUNT];
	float low[3], high[3], range; /* over all of them */
};

/* What things are built with: the tables, and the figures of one pack. */
struct thing_kit;

/* `save_folder` has the maps; it is copied, and may be nullptr. nullptr when out of memory. */
struct thing_kit *thing_kit_create(struct pack *pack, const char *save_folder);
/* Both accept nullptr. */
struct thing_kit *thing_kit_retain(struct thing_kit *kit);
void thing_kit_release(struct thing_kit *kit);
const char *thing_kit_save_folder(const struct thing_kit *kit);
struct figures *thing_kit_figures(const struct thing_kit *kit);

/* Quick, from the palettes: false only if the column has no things. */
bool column_may_have_things(struct thing_kit *kit, const struct column *column);
/* On an error `things` is left empty. */
int column_things_init(struct column_things *things, struct thing_kit *kit,
		       const struct column *column);
void column_things_finish(struct column_things *things);
