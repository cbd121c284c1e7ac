/* The entities and block entities that one view draws, as plain values for a frame packet. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct figures;

enum thing_effect {
	THING_SHADED, /* by the direction of each face, as the game lights entities */
	THING_BLOCK,  /* by the nearest side, as terrain is */
	THING_FLAT,   /* not by direction */
	THING_PORTAL, /* unlit: the layered stars of the End */
	THING_BEAM,   /* unlit, with a texture that repeats and climbs */
};

enum thing_layer {
	THINGS_SOLID,   /* those of one figure lie together */
	THINGS_BLENDED, /* farthest first */
	THINGS_DRY,     /* only depth, which keeps water out of a boat */
	THINGS_LAYER_COUNT
};

/* One figure, placed. In the form that the shader reads. */
struct thing_instance {
	float transform[3][4]; /* rows, from the figure's space to blocks relative to the eye */
	uint32_t color;        /* RGBA multiplier, red in the lowest byte */
	uint16_t figure, skin; /* see pack/figures.h */
	uint8_t sky, block_light;
	uint8_t effect; /* enum thing_effect */
	uint8_t lift;   /* of surfaces in one plane, the highest is in front */
	uint32_t layer; /* enum thing_layer */
};

struct thing_instances {
	struct thing_instance *items;
	size_t count, capacity;
};

/* A zeroed list is empty. Its storage is reused by each extraction. */
struct thing_list {
	struct figures *figures; /* a reference, or nullptr */
	struct thing_instances layers[THINGS_LAYER_COUNT];
	int64_t tick;
	uint32_t drawn, culled; /* things; `culled` counts those hidden by terrain */
};

/* Empties it and drops its reference, keeping the storage. */
void thing_list_reset(struct thing_list *list);
void thing_list_finish(struct thing_list *list);
