/* Sky, fog and light of one frame. Colours are in the game's gamma space. */
#pragma once

#include "base/pos.h"

struct atmosphere {
	int64_t animation_tick;
	float fog_color[3];
	/* In blocks. Fog is the greater of the two: by cylindrical and by straight distance. */
	float edge_fog_start, edge_fog_end;
	float haze_start, haze_end;
	float face_shade[FACE_COUNT];
	uint8_t lightmap[16][16][4]; /* RGBA, by sky level and then block level */
};
