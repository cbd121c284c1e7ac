/*
 * Leaves only ores, in full light.
 *
 *   xray.show=PATTERNS     what stays, between commas; default "*_ore, ancient_debris"
 */
#include <voxkiosk/mod.h>

static int32_t hidden;

static int setup(struct vox_call *call)
{
	char show[1024] = "*_ore, ancient_debris";
	if (vox_setting(call, "show", show, sizeof(show)) >= (int32_t)sizeof(show)) {
		return vox_panic(call, "the setting show is too long");
	}
	/* Everything, less each of those patterns. */
	char patterns[3 * sizeof(show)] = "*";
	size_t used = 1;
	int in_brackets = 0;
	int between = 1;
	for (const char *at = show; *at; at++) {
		in_brackets = *at == '[' || (in_brackets && *at != ']');
		if (!in_brackets && (*at == ',' || *at == ' ')) {
			between = 1;
			continue;
		}
		if (between) {
			patterns[used++] = ' ';
			patterns[used++] = '!';
		}
		between = 0;
		patterns[used++] = *at;
	}
	hidden = vox_state_set(call, patterns);
	vox_add_recipe(call, &(struct vox_recipe){.states = hidden, .action = VOX_HIDE});
	return VOX_OK;
}

static int light_up(struct vox_call *call, const struct vox_section *)
{
	vox_set_section(
		call, (struct vox_section_visibility){.min_sky_light = 15, .min_block_light = 15});
	return VOX_OK;
}

static int overlay(struct vox_call *call, const struct vox_frame *frame)
{
	if (vox_set_has(call, hidden, frame->overlay_state) == 1) {
		vox_cancel_overlay(call);
	}
	return VOX_OK;
}

VOX_MOD(.id = "xray", .setup = setup, .mesh_visibility = light_up, .screen_overlay = overlay)
