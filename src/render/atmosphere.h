/* Sky, fog and light of one frame: plain values. Colours are in the game's gamma space. */
#pragma once

#include "base/pos.h"

enum skybox {
	SKYBOX_NONE, /* the fog colour alone */
	SKYBOX_OVERWORLD,
	SKYBOX_END
};

enum overlay_kind {
	OVERLAY_NONE,
	OVERLAY_BLOCK, /* the eye is inside an opaque block */
	OVERLAY_WATER,
	OVERLAY_LAVA /* only its fog is seen */
};

struct screen_overlay {
	uint8_t kind;   /* enum overlay_kind */
	bool cancelled; /* by a mod: nothing is drawn */
	uint16_t sprite;
	float color[4];
};

struct atmosphere {
	int64_t animation_tick;
	float fog_color[3];
	/* In blocks. Fog is the greater of the two: by cylindrical and by straight distance. */
	float edge_fog_start, edge_fog_end;
	float haze_start, haze_end;
	float face_shade[FACE_COUNT];
	uint8_t lightmap[16][16][4]; /* RGBA, by sky level and then block level */

	uint8_t skybox;     /* enum skybox */
	uint8_t moon_phase; /* 0 is full, 4 new */
	float sky_color[3];
	float sky_fog_end;      /* the sky is a plane 16 blocks up, all fog at this distance */
	float sun_angle;        /* radians from the zenith towards the west */
	float sunrise_color[4]; /* alpha 0 when there is none */
	float star_brightness;

	float cloud_color[4]; /* alpha 0 when there are none */
	float cloud_height;   /* of their underside */
	float cloud_range;    /* they fade out towards this distance */
	double cloud_drift;   /* blocks that they have moved west */

	struct screen_overlay overlay;
};
