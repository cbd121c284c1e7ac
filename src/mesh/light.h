/* The game's smooth light and ambient occlusion at the corners of faces, eight faces at a time. */
#pragma once

#include "mesh/cells.h"
#include "mesh/draft.h"

struct side_light {
	uint64_t corners;   /* as in union quad_shade */
	uint32_t occlusion; /* the nine bits of struct quad */
};

/* A face in each lane. */
struct light_lanes {
	/* In: words of the cell that it looks into and those beside that, by [t + 1][s + 1]. */
	words8 around[3][3];
	words8 middle; /* the light to take for the middle one */

	words8 rows[2];   /* out: the 24 bits of the corners at t = 0, and at t = 1 */
	words8 occlusion; /* the nine bits of struct quad */
	words8 merges;    /* MERGES_S and MERGES_T, as far as the light allows */
};

static inline uint64_t light_flat(uint32_t light)
{
	return shade_flat(light >> 2 & 0x3c, (light & 15) << 2);
}

/* From a cell's word to that of its neighbour in the plane of `face`. */
static inline int light_step(enum face face, int s, int t)
{
	return s * (face >= FACE_WEST ? SNAPSHOT_SIDE : 1) +
	       t * (face <= FACE_UP ? SNAPSHOT_SIDE : SNAPSHOT_LAYER);
}

/*
 * Samples are spread out so that they can be summed: six bits of sky light, six of block light and
 * two that count the shading blocks.
 */
ALWAYS_INLINE void light_sample(const struct light_lanes *lanes, int s, int t, words8 *sample)
{
	words8 words = lanes->around[t + 1][s + 1];
	words8 light = words & CELL_LIGHT;
	/* Blocks that hold no light take the middle's, so that they darken only by shading. */
	light |= (words8)(light == 0) & lanes->middle;
	*sample = light >> 4 | (light & 15) << 6 | (words & CELL_SHADES) << 4;
}

ALWAYS_INLINE void light_smooth(struct light_lanes *lanes)
{
	words8 middle = lanes->middle >> 4 | (lanes->middle & 15) << 6;
	words8 sums[4];
	lanes->occlusion = lanes->around[1][1] & CELL_SHADES;
#pragma GCC unroll 4
	for (int corner = 0; corner < 4; corner++) {
		int s = corner & 1 ? 1 : -1;
		int t = corner & 2 ? 1 : -1;
		words8 along_s, along_t, across;
		light_sample(lanes, s, 0, &along_s);
		light_sample(lanes, 0, t, &along_t);
		light_sample(lanes, s, t, &across);
		/* A corner cannot see between two opaque blocks. */
		words8 open = (words8)((lanes->around[1][s + 1] & lanes->around[t + 1][1] &
					CELL_OPAQUE) == 0);
		sums[corner] = middle + along_s + along_t + ((across & open) | (along_s & ~open));
		lanes->occlusion |= sums[corner] >> 12 << corner * 2;
	}
	lanes->rows[0] = (sums[0] & 0xfff) | (sums[1] & 0xfff) << 12;
	lanes->rows[1] = (sums[2] & 0xfff) | (sums[3] & 0xfff) << 12;
	lanes->merges = ((words8)((sums[0] == sums[1]) & (sums[2] == sums[3])) & MERGES_S) |
			((words8)((sums[0] == sums[2]) & (sums[1] == sums[3])) & MERGES_T);
}

ALWAYS_INLINE struct side_light light_of_lane(const struct light_lanes *lanes, uint32_t lane)
{
	return (struct side_light){lanes->rows[0][lane] | (uint64_t)lanes->rows[1][lane] << 24,
				   lanes->occlusion[lane]};
}
