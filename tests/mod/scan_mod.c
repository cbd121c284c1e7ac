/*
 * For `voxkiosk bench mods`: copies the whole snapshot and looks at every cell of it, but changes
 * nothing that is meshed.
 */
#include <voxkiosk/mod.h>

static int scan(struct vox_call *call, const struct vox_section *)
{
	uint16_t states[VOX_CELLS], biomes[VOX_CELLS];
	uint8_t light[VOX_CELLS];
	vox_read_cells(call, VOX_CELL_STATES, states, sizeof(states));
	vox_read_cells(call, VOX_CELL_LIGHT, light, sizeof(light));
	vox_read_cells(call, VOX_CELL_BIOMES, biomes, sizeof(biomes));
	uint32_t matches = 0;
	for (uint32_t i = 0; i < VOX_CELLS; i++) {
		matches +=
			(states[i] == VOX_STATE_AIR) & (light[i] == 0) & (biomes[i] == biomes[0]);
	}
	volatile uint32_t kept = matches;
	(void)kept;
	vox_set_section(call, (struct vox_section_visibility){.tag = VOX_KEEP});
	return VOX_OK;
}

VOX_MOD(.id = "scan", .mesh_visibility = scan)
