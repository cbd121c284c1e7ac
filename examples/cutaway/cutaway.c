/*
 * Hides everything above a height, or outside a box, to show caves and interiors.
 *
 *   cutaway.height=Y                  the highest layer that stays; 40 unless there is a box
 *   cutaway.box=X1,Y1,Z1,X2,Y2,Z2     two opposite corners of what stays
 *   cutaway.light=N                   the least light, 0 to 15; default 13
 */
#include <voxkiosk/mod.h>

/* The blocks that stay, as x, y, z, both inclusive. */
static int32_t low[3], high[3];
static uint8_t light;

static int32_t block_of(double coordinate)
{
	int32_t whole = (int32_t)coordinate;
	return whole - (whole > coordinate);
}

static int setup(struct vox_call *call)
{
	double box[6] = {-1e9, -1e9, -1e9, 1e9, 1e9, 1e9};
	double height = vox_setting_numbers(call, "box", box, 6) == VOX_ABSENT ? 40 : 1e9;
	double level = 13;
	vox_setting_numbers(call, "height", &height, 1);
	vox_setting_numbers(call, "light", &level, 1);
	if (level < 0 || level > 15) {
		return vox_panic(call, "the setting light must be from 0 to 15");
	}
	light = (uint8_t)level;
	for (int i = 0; i < 3; i++) {
		low[i] = block_of(box[i] < box[i + 3] ? box[i] : box[i + 3]);
		high[i] = block_of(box[i] < box[i + 3] ? box[i + 3] : box[i]);
	}
	if (height < high[1]) {
		high[1] = block_of(height);
	}
	return VOX_OK;
}

static int stays(int32_t x, int32_t y, int32_t z)
{
	return x >= low[0] && x <= high[0] && y >= low[1] && y <= high[1] && z >= low[2] &&
	       z <= high[2];
}

static void hide_layer(struct vox_call *call, const int32_t origin[3], uint8_t y)
{
	struct vox_cell_visibility hidden[16 * 16];
	uint32_t count = 0;
	for (uint8_t z = 0; z < 16; z++) {
		for (uint8_t x = 0; x < 16; x++) {
			if (!stays(origin[0] + x, origin[1] + y, origin[2] + z)) {
				hidden[count++] =
					(struct vox_cell_visibility){.x = x, .y = y, .z = z};
			}
		}
	}
	vox_set_cells(call, hidden, count);
}

static int decide(struct vox_call *call, const struct vox_section *section)
{
	const int32_t origin[3] = {section->x * 16, section->y * 16, section->z * 16};
	struct vox_section_visibility answer = {.min_sky_light = light, .min_block_light = light};
	int is_cut = 0;
	for (int i = 0; i < 3; i++) {
		if (origin[i] > high[i] || origin[i] + 15 < low[i]) {
			answer.tag = VOX_HIDE_TERRAIN;
		}
		is_cut |= origin[i] < low[i] || origin[i] + 15 > high[i];
	}
	vox_set_section(call, answer);
	for (uint8_t y = 0; y < 16 && is_cut && answer.tag == VOX_KEEP; y++) {
		hide_layer(call, origin, y);
	}
	return VOX_OK;
}

/* An eye inside a hidden block must not have that block drawn over its view. */
static int overlay(struct vox_call *call, const struct vox_frame *frame)
{
	if (!stays(block_of(frame->x), block_of(frame->y), block_of(frame->z))) {
		vox_cancel_overlay(call);
	}
	return VOX_OK;
}

VOX_MOD(.id = "cutaway", .setup = setup, .mesh_visibility = decide, .screen_overlay = overlay)
