/*
 * Turns the broad-leaved trees red and gold, dries the grass, and puts fallen leaves in the place
 * of flowers.
 */
#include <voxkiosk/mod.h>

constexpr int PATCH_SHIFT = 3; /* neighbouring leaves share a colour, in patches of 8 blocks */

static const uint32_t leaf_colors[] = {
	VOX_RGBA(255, 122, 32, 255), VOX_RGBA(236, 72, 40, 255),  VOX_RGBA(255, 190, 44, 255),
	VOX_RGBA(255, 150, 36, 255), VOX_RGBA(206, 186, 60, 255),
};

static int32_t leaves;

static void lay_fallen_leaves(struct vox_call *call)
{
	const float y = 1.0f / 16;
	struct vox_recipe recipe = {
		.states = vox_state_set(call, "dandelion poppy *_tulip azure_bluet oxeye_daisy "
					      "cornflower lily_of_the_valley allium !potted_*"),
		.action = VOX_REPLACE,
	};
	struct vox_quad litter = {
		.corner = {{0, y, 0, 0, 0}, {0, y, 1, 0, 1}, {1, y, 1, 1, 1}, {1, y, 0, 1, 0}},
		.normal = {0, 1, 0},
		.color = {1, 0.5f, 0.15f, 1},
		.texture = vox_texture(call, "minecraft:block/oak_leaves"),
		.material = VOX_CUTOUT,
		.attachment = VOX_ATTACH_CELL,
	};
	vox_recipe_quads(call, vox_add_recipe(call, &recipe), &litter, 1);
}

static int setup(struct vox_call *call)
{
	leaves = vox_state_set(call, "*oak_leaves birch_leaves acacia_leaves jungle_leaves vine");
	vox_add_recipe(call, &(struct vox_recipe){.states = leaves,
						  .action = VOX_TINT,
						  .callback = 1,
						  .color = leaf_colors[3]});

	int32_t grass = vox_state_set(call, "grass_block short_grass tall_grass fern large_fern");
	vox_add_recipe(call, &(struct vox_recipe){.states = grass,
						  .action = VOX_TINT,
						  .color = VOX_RGBA(196, 180, 88, 255)});
	lay_fallen_leaves(call);
	return VOX_OK;
}

static uint32_t color_at(int32_t x, int32_t z)
{
	uint32_t hash = (uint32_t)(x >> PATCH_SHIFT) * 0x9e3779b1U ^
			(uint32_t)(z >> PATCH_SHIFT) * 0x85ebca6bU;
	return leaf_colors[((hash ^ hash >> 15) * 0x2c1b3c6dU >> 16) % VOX_COUNT(leaf_colors)];
}

/* On a worker, for each section that has leaves. */
static int tint_leaves(struct vox_call *call, const struct vox_section *section)
{
	uint8_t is_leaf[VOX_CELLS];
	vox_match_cells(call, leaves, is_leaf);
	for (uint8_t y = 0; y < 16; y++) {
		struct vox_cell_tint tints[16 * 16];
		uint32_t count = 0;
		for (uint8_t z = 0; z < 16; z++) {
			for (uint8_t x = 0; x < 16; x++) {
				if (is_leaf[VOX_CELL(x, y, z)]) {
					uint32_t color =
						color_at(section->x * 16 + x, section->z * 16 + z);
					tints[count++] = (struct vox_cell_tint){x, y, z, 0, color};
				}
			}
		}
		vox_tint_cells(call, tints, count);
	}
	return VOX_OK;
}

VOX_MOD(.id = "autumn", .setup = setup, .recipe = tint_leaves)
