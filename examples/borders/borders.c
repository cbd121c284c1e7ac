/*
 * Shows chunk borders as translucent bands, through the air and the ground alike.
 *
 *   borders.color=R,G,B,A     each 0 to 255; default 255,214,64,110
 *   borders.heights=Y1,Y2     between which they stand; default all
 */
#include <voxkiosk/mod.h>

constexpr float BAND = 0.1875f; /* in blocks */
constexpr float GAP = 0.01f;    /* keeps a band off the faces of the blocks beside it */

/* Written only by setup, so workers may read them. */
static float color[4];
static double heights[2] = {-1e9, 1e9};

static int setup(struct vox_call *call)
{
	double parts[4] = {255, 214, 64, 110};
	vox_setting_numbers(call, "color", parts, 4);
	vox_setting_numbers(call, "heights", heights, 2);
	for (int i = 0; i < 4; i++) {
		if (parts[i] < 0 || parts[i] > 255) {
			return vox_panic(call,
					 "each part of the setting color must be from 0 to 255");
		}
		color[i] = (float)(parts[i] / 255);
	}
	return VOX_OK;
}

/* A rectangle on the section's north or west side, seen from both sides. `s` runs along it. */
static struct vox_quad *band(struct vox_quad *quads, int west, const float s[2], const float y[2])
{
	for (int side = 0; side < 2; side++) {
		struct vox_quad *quad = &quads[side];
		*quad = (struct vox_quad){.color = {color[0], color[1], color[2], color[3]},
					  .material = VOX_TRANSLUCENT,
					  .emission = 15};
		for (int i = 0; i < 4; i++) {
			int corner = side ? 3 - i : i;
			float along = s[corner == 1 || corner == 2];
			quad->corner[i] = (struct vox_vertex){.x = west ? GAP : along,
							      .y = y[corner / 2],
							      .z = west ? along : GAP};
		}
	}
	return quads + 2;
}

static int add_borders(struct vox_call *call, const struct vox_section *section)
{
	if (section->y * 16 + 15 < heights[0] || section->y * 16 > heights[1]) {
		return VOX_OK;
	}
	struct vox_quad quads[8];
	struct vox_quad *next = quads;
	for (int west = 0; west < 2; west++) {
		next = band(next, west, (float[]){0, BAND}, (float[]){0, 16});
		next = band(next, west, (float[]){BAND, 16}, (float[]){16 - BAND, 16});
	}
	vox_add_quads(call, quads, (uint32_t)(next - quads));
	return VOX_OK;
}

VOX_MOD(.id = "borders", .flags = VOX_WORKER_SAFE, .setup = setup,
	.add_section_geometry = add_borders)
