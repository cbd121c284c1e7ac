#include "world/demo_draft.h"

#include "base/util.h"

#include <stdio.h>

constexpr int TREE_SPACING = 5;
constexpr int TREE_REACH = 6; /* from the trunk, at most DEMO_MARGIN */

/* One tree, which each column that it reaches into grows again from the same seed. */
struct sapling {
	struct demo_draft *draft;
	struct block_pos foot;
	uint32_t seed;
	uint8_t log, leaves;
};

static int32_t roll(struct sapling *tree, uint32_t count)
{
	tree->seed = demo_hash(0, 0, tree->seed + 1);
	return (int32_t)(tree->seed % count);
}

static void add_trunk(const struct sapling *tree, int32_t x, int32_t z, int32_t low, int32_t high)
{
	for (int32_t y = low; y <= high; y++) {
		uint8_t *cell = demo_cell(tree->draft, tree->foot.x + x, tree->foot.y + y,
					  tree->foot.z + z);
		if (cell) {
			*cell = tree->log;
		}
	}
}

/* A ragged disc of leaves, relative to the foot. `size` is the square of its radius. */
static void add_disc(const struct sapling *tree, struct block_pos at, int32_t size)
{
	at = (struct block_pos){tree->foot.x + at.x, tree->foot.y + at.y, tree->foot.z + at.z};
	int32_t radius = size < 4 ? 1 : size < 9 ? 2 : size < 16 ? 3 : 4;
	for (int32_t z = MAX(-radius, -at.z); z <= MIN(radius, 15 - at.z); z++) {
		for (int32_t x = MAX(-radius, -at.x); x <= MIN(radius, 15 - at.x); x++) {
			int32_t spare = size - x * x - z * z;
			if (spare < 0 || (size > 3 && spare < radius - 1 &&
					  demo_hash(x + at.y * 16, z, tree->seed) % 3 == 0)) {
				continue;
			}
			uint8_t *cell = demo_cell(tree->draft, at.x + x, at.y, at.z + z);
			if (cell && *cell == DEMO_INK_AIR) {
				*cell = tree->leaves;
			}
		}
	}
}

/* `sizes` are those of its discs from the bottom, and end with -1. */
static void add_crown(const struct sapling *tree, struct block_pos at, const int8_t *sizes)
{
	for (; *sizes >= 0; sizes++, at.y++) {
		add_disc(tree, at, *sizes);
	}
}

/* Boughs to three or four sides, each with a crown. */
static void add_boughs(struct sapling *tree, int32_t fork, const int8_t *sizes)
{
	int32_t left_out = roll(tree, 5);
	for (int32_t side = 0; side < 4; side++) {
		const int8_t *step = face_step((enum face)(FACE_NORTH + side));
		int32_t sway = roll(tree, 3) - 1;
		struct block_pos end = {step[0] * 3 + step[2] * sway, fork + 1 + roll(tree, 3),
					step[2] * 3 + step[0] * sway};
		if (side != left_out) {
			add_trunk(tree, step[0], step[2], fork, fork);
			add_trunk(tree, step[0] * 2, step[2] * 2, fork + 1, end.y);
			add_crown(tree, end, sizes);
		}
	}
}

static const struct species {
	const char *log, *leaves[3];
	int8_t height, more_height; /* of the bare trunk */
	int8_t crown[14], bough_crown[5];
} species[TREE_COUNT] = {
	// clang-format off
	[TREE_OAK] = {"oak_log", {"oak_leaves"}, 2, 3, {5, 8, 6, 2, -1}, {-1}},
	[TREE_BIG_OAK] = {"oak_log", {"oak_leaves"}, 6, 3, {8, 13, 10, 4, -1}, {5, 8, 4, -1}},
	[TREE_BIRCH] = {"birch_log", {"birch_leaves"}, 3, 3, {2, 5, 5, 4, 2, 1, -1}, {-1}},
	[TREE_SPRUCE] = {"spruce_log", {"spruce_leaves"}, 1, 4,
		{10, 5, 8, 2, 5, 2, 4, 1, 1, 0, 0, -1}, {-1}},
	[TREE_CHERRY] = {"cherry_log", {"cherry_leaves"}, 6, 2, {13, 10, 4, -1}, {10, 9, 4, -1}},
	[TREE_MAPLE] = {"dark_oak_log",
		{"orange_poplar_leaves", "yellow_poplar_leaves", "red_poplar_leaves"}, 2, 3,
		{4, 8, 9, 6, 4, 1, -1}, {-1}},
	[TREE_ACACIA] = {"acacia_log", {"acacia_leaves"}, 6, 2, {10, 4, -1}, {9, 2, -1}},
	[TREE_CACTUS] = {"cactus", {"cactus_flower"}, 1, 3, {0, -1}, {-1}},
	// clang-format on
};

void demo_add_tree(struct demo_draft *draft, enum demo_tree tree, struct block_pos foot)
{
	const struct species *kind = &species[tree];
	struct sapling sapling = {draft, foot, demo_hash(draft->x + foot.x, draft->z + foot.z, 50),
				  demo_ink(draft, kind->log), 0};
	sapling.leaves = demo_ink(draft, kind->leaves[roll(&sapling, kind->leaves[1] ? 3 : 1)]);
	int32_t height = kind->height + roll(&sapling, (uint32_t)kind->more_height);
	int32_t layers = 0;
	while (kind->crown[layers] > 1) {
		layers++;
	}
	add_trunk(&sapling, 0, 0, 0, height + MAX(layers - 2, -1));
	add_crown(&sapling, (struct block_pos){0, height, 0}, kind->crown);
	if (kind->bough_crown[0] >= 0) {
		add_boughs(&sapling, height - 4, kind->bough_crown);
	}
}

static int32_t first_plot(int32_t origin)
{
	int32_t low = origin - TREE_REACH;
	return low / TREE_SPACING - (low % TREE_SPACING < 0);
}

/* At most one to each square plot. */
static void add_trees(struct demo_draft *draft)
{
	int32_t across = (16 + 2 * TREE_REACH) / TREE_SPACING + 2;
	for (int32_t i = 0; i < across * across; i++) {
		int32_t plot_x = first_plot(draft->x) + i % across;
		int32_t plot_z = first_plot(draft->z) + i / across;
		uint32_t luck = demo_hash(plot_x, plot_z, 51);
		int32_t x = plot_x * TREE_SPACING + (int32_t)(luck & 3) - draft->x;
		int32_t z = plot_z * TREE_SPACING + (int32_t)(luck >> 2 & 3) - draft->z;
		if (MIN(x, z) < -TREE_REACH || MAX(x, z) > 15 + TREE_REACH) {
			continue;
		}
		struct demo_ground ground = demo_ground_at(draft, x, z);
		int32_t thinning = MAX(0, ground.y - 98) * 3;
		if (ground.fertile &&
		    (int32_t)((luck >> 8) % 100) < ground.biome->tree_percent - thinning &&
		    !demo_is_clearing(draft->x + x, draft->z + z)) {
			demo_add_tree(draft, ground.biome->trees[luck >> 4 & 3],
				      (struct block_pos){x, ground.y + 1, z});
		}
	}
}

/* Flowers grow in drifts, each mostly of one kind. */
static const char *flower_at(int32_t x, int32_t z, uint32_t luck)
{
	static const char *const flowers[] = {"poppy",  "dandelion", "cornflower",  "oxeye_daisy",
					      "allium", "red_tulip", "azure_bluet", "pink_tulip"};
	if (demo_noise(x / 9.0, z / 9.0, 52) < 0.05F) {
		return nullptr;
	}
	uint32_t drift = demo_hash((x + (int32_t)(luck & 3)) >> 3, z >> 3, 53);
	return flowers[(drift + (luck >> 2 & 3) / 3) % ARRAY_LEN(flowers)];
}

static void add_plant(struct demo_draft *draft, int32_t x, int32_t z)
{
	const struct demo_ground *ground = &draft->ground[z][x];
	uint32_t luck = demo_hash(draft->x + x, draft->z + z, 54);
	uint32_t percent = (luck >> 8) % 100;
	int32_t depth = DEMO_SEA_LEVEL - ground->y;
	int32_t y = ground->y + 1;
	const char *plant = nullptr;
	if (ground->fertile && percent < ground->biome->grass_percent) {
		plant = ground->biome->grass;
	} else if (ground->fertile && 99 - percent < ground->biome->flower_percent) {
		plant = flower_at(draft->x + x, draft->z + z, luck);
	} else if (depth > 2 && percent < 3) {
		plant = "seagrass";
	} else if (depth == 2 && percent < 2) {
		plant = "lily_pad";
		y = DEMO_SEA_LEVEL + 1;
	}
	uint8_t *cell = plant ? demo_cell(draft, x, y, z) : nullptr;
	if (cell && (*cell == DEMO_INK_AIR || y <= DEMO_SEA_LEVEL)) {
		*cell = demo_ink(draft, plant);
	}
}

void demo_add_animal(struct demo_draft *draft, const char *id, struct block_pos feet)
{
	struct bytes *out = &draft->entities;
	char name[64];
	snprintf(name, sizeof(name), "minecraft:%s", id);
	put_string(out, "id", name);
	put_list(out, NBT_LIST, "Pos", NBT_DOUBLE, 3);
	put_real(out, NBT_DOUBLE, nullptr, draft->x + feet.x + 0.5);
	put_real(out, NBT_DOUBLE, nullptr, feet.y);
	put_real(out, NBT_DOUBLE, nullptr, draft->z + feet.z + 0.5);
	put_list(out, NBT_LIST, "Rotation", NBT_FLOAT, 2);
	put_real(out, NBT_FLOAT, nullptr,
		 demo_hash(draft->x + feet.x, draft->z + feet.z, 55) % 360);
	put_real(out, NBT_FLOAT, nullptr, 0);
	put_end(out);
	draft->entity_count++;
}

static void add_herd(struct demo_draft *draft)
{
	uint32_t luck = demo_hash(draft->x, draft->z, 56);
	for (uint32_t i = 0; luck % 7 == 0 && i < 4; i++) {
		uint32_t place = luck >> (8 + i * 4);
		int32_t x = (int32_t)(2 + i % 2 * 6 + (place & 3));
		int32_t z = (int32_t)(2 + i / 2 * 6 + (place >> 2 & 3));
		const struct demo_ground *ground = &draft->ground[z][x];
		if (ground->fertile && ground->biome->animal && ground->slope < 0.3F &&
		    draft->cells[ground->y + 1][z][x] == DEMO_INK_AIR &&
		    !demo_is_clearing(draft->x + x, draft->z + z)) {
			demo_add_animal(draft, ground->biome->animal,
					(struct block_pos){x, ground->y + 1, z});
		}
	}
}

void demo_add_life(struct demo_draft *draft)
{
	add_trees(draft);
	for (int32_t i = 0; i < 256; i++) {
		add_plant(draft, i % 16, i / 16);
	}
	add_herd(draft);
}
