/* A column of the demo while it is being made, and the stages that make it. */
#pragma once

#include "anvil/nbt_write.h"
#include "world/demo.h"

constexpr int DEMO_SEA_LEVEL = 63; /* the highest water block */
constexpr int DEMO_MARGIN = 8;     /* how far beyond its column a draft knows the land */
constexpr int DEMO_KNOTS = (16 + 2 * DEMO_MARGIN) / 4 + 1;
constexpr int DEMO_INK_LIMIT = 256;
constexpr int DEMO_INK_AIR = 0;

enum demo_tree {
	TREE_OAK,
	TREE_BIG_OAK,
	TREE_BIRCH,
	TREE_SPRUCE,
	TREE_CHERRY,
	TREE_MAPLE,
	TREE_ACACIA,
	TREE_CACTUS,
	TREE_COUNT
};

struct demo_biome {
	const char *name, *top, *soil;
	enum demo_tree trees[4];
	uint8_t tree_percent, grass_percent, flower_percent;
	const char *grass;
	const char *animal; /* or nullptr */
};

/* The land is worked out at every fourth block, and blended between. */
struct demo_knot {
	float height, warmth, wetness;
};

/* The surface at one place. */
struct demo_ground {
	int32_t y; /* of the top block */
	float slope;
	const struct demo_biome *biome;
	const char *top, *soil;
	bool fertile;
};

/* Coordinates are relative to the column, except y. */
struct demo_draft {
	struct states *states;
	int32_t x, z; /* of the north-west block */
	struct demo_knot knots[DEMO_KNOTS][DEMO_KNOTS];
	struct demo_ground ground[16][16]; /* by z, then x */
	/* Cells hold inks, which are indices into `palette`. */
	uint8_t cells[DEMO_HEIGHT][16][16];
	int32_t top; /* only air is over this y */
	state_id palette[DEMO_INK_LIMIT];
	uint32_t ink_count;
	struct {
		const char *text;
		uint8_t ink;
	} recent[128];
	struct bytes block_entities, entities;
	uint32_t block_entity_count, entity_count;
	bool failed;
};

/* The ink of a state, remembered by the address of `text`, which must outlive the draft's use. */
uint8_t demo_ink(struct demo_draft *draft, const char *text);

/* nullptr outside the column. */
static inline uint8_t *demo_cell(struct demo_draft *draft, int32_t x, int32_t y, int32_t z)
{
	if ((uint32_t)(x | z) > 15 || (uint32_t)y >= DEMO_HEIGHT) {
		return nullptr;
	}
	draft->top = y > draft->top ? y : draft->top;
	return &draft->cells[y][z][x];
}

static inline uint32_t demo_hash(int32_t x, int32_t z, uint32_t salt)
{
	uint32_t hash = (uint32_t)x * 0x9e3779b1U + (uint32_t)z * 0x85ebca77U + salt * 0xc2b2ae3dU;
	hash = (hash ^ hash >> 15) * 0x2c1b3c6dU;
	hash = (hash ^ hash >> 13) * 0x297a2d39U;
	return hash ^ hash >> 16;
}

/* Smooth, about -1 to 1, with a bump about every unit. */
float demo_noise(double x, double z, uint32_t salt);

/* demo_land.c: the shape of the land and its biomes. */
void demo_survey(struct demo_draft *draft);
/* Within DEMO_MARGIN of the column. */
struct demo_ground demo_ground_at(const struct demo_draft *draft, int32_t x, int32_t z);
/* Whether wild trees keep away from this place, in world coordinates. */
bool demo_is_clearing(int32_t x, int32_t z);

/* demo_rock.c: ground, water, caves and ores. */
void demo_lay_ground(struct demo_draft *draft);

/* demo_life.c: plants and animals. */
void demo_add_life(struct demo_draft *draft);
/* `foot` is the lowest block of the trunk, and may be outside the column. */
void demo_add_tree(struct demo_draft *draft, enum demo_tree tree, struct block_pos foot);
void demo_add_animal(struct demo_draft *draft, const char *id, struct block_pos feet);

/* demo_home.c: what data/demo-home.tsv places by hand. */
void demo_add_home(struct demo_draft *draft);
