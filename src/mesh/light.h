/* The game's smooth light and ambient occlusion at the four corners of a cell's side. */
#pragma once

#include "mesh/cells.h"
#include "mesh/draft.h"

/* Sums for all four corners are made at once, in the 16-bit lanes of one integer. */
#define LANES UINT64_C(0x0001000100010001)

struct side_light {
	uint64_t corners;   /* as in union quad_shade */
	uint32_t occlusion; /* the nine bits of struct quad */
};

static inline uint64_t light_flat(uint32_t light)
{
	return shade_flat(light >> 2 & 0x3c, (light & 15) << 2);
}

static inline uint64_t lanes_of(uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
	return (uint64_t)(uint16_t)a | (uint64_t)(uint16_t)b << 16 | (uint64_t)(uint16_t)c << 32 |
	       (uint64_t)d << 48;
}

/* Blocks that hold no light take the middle cell's, so that they darken only by shading. */
static inline uint64_t lanes_light_or(uint64_t lanes, uint32_t middle)
{
	uint64_t light = lanes & CELL_LIGHT * LANES;
	return light + (~(light + CELL_LIGHT * LANES) >> 8 & LANES) * middle;
}

/* `at` is the word of the cell that a face looks into, and `middle` the light to take for it. */
static ALWAYS_INLINE struct side_light light_smooth(const uint32_t *at, enum face face,
						    uint32_t middle)
{
	int s = face >= FACE_WEST ? SNAPSHOT_SIDE : 1;
	int t = face <= FACE_UP ? SNAPSHOT_SIDE : SNAPSHOT_LAYER;
	uint64_t along_s = lanes_of(at[-s], at[s], 0, 0) * UINT64_C(0x100000001);
	uint64_t along_t = lanes_of(at[-t], 0, at[t], 0) * 0x10001;
	uint64_t across = lanes_of(at[-s - t], at[s - t], at[t - s], at[s + t]);
	/* A corner cannot see between two opaque blocks. */
	uint64_t closed = ((along_s & along_t) / CELL_OPAQUE & LANES) * 0xffff;
	across ^= (across ^ along_s) & closed;

	uint64_t shading = (along_s / CELL_SHADES & LANES) + (along_t / CELL_SHADES & LANES) +
			   (across / CELL_SHADES & LANES);
	/* The product gathers the four two-bit counts in its top byte. */
	uint32_t occlusion = (uint32_t)(shading * UINT64_C(0x0100040010004000) >> 56);

	uint64_t a = lanes_light_or(along_s, middle);
	uint64_t b = lanes_light_or(along_t, middle);
	uint64_t c = lanes_light_or(across, middle);
	uint64_t d = middle * LANES;
	uint64_t low = 15 * LANES;
	uint64_t block = (a & low) + (b & low) + (c & low) + (d & low);
	uint64_t corners = (a + b + c + d - block) >> 4 | block << 6;
	/* From lanes of sixteen bits to lanes of twelve. */
	corners = (corners & UINT64_C(0x00000fff00000fff)) |
		  (corners >> 4 & UINT64_C(0x00fff00000fff000));
	corners = (corners & 0xffffff) | corners >> 32 << 24;
	return (struct side_light){corners, occlusion | (*at & CELL_SHADES)};
}

/* MERGES_S and MERGES_T, as far as the light allows. */
static inline uint32_t light_merges(struct side_light light)
{
	uint64_t corners = light.corners;
	uint32_t occlusion = light.occlusion;
	uint64_t along_s = ((corners ^ corners >> 12) & UINT64_C(0x000fff000fff)) |
			   ((occlusion ^ occlusion >> 2) & 0x33);
	uint64_t along_t =
		((corners ^ corners >> 24) & 0xffffff) | ((occlusion ^ occlusion >> 4) & 0x0f);
	return (along_s == 0) * MERGES_S | (along_t == 0) * MERGES_T;
}
