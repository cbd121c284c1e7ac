/* Noise makes the land everywhere; a few landmarks compose the valley that the flight begins in. */
#include "world/demo_draft.h"

#include "base/util.h"

#include <math.h>

constexpr float HOME_RADIUS = 330.0F;

enum biome {
	PLAINS,
	MEADOW,
	FOREST,
	BIRCH_FOREST,
	AUTUMN_FOREST,
	CHERRY_GROVE,
	TAIGA,
	SAVANNA,
	DESERT,
	SNOWY_SLOPES,
	LAKE,
};

// clang-format off
static const struct demo_biome biomes[] = {
	[PLAINS] = {"minecraft:plains", "grass_block", "dirt",
		{TREE_OAK, TREE_BIG_OAK, TREE_BIG_OAK, TREE_BIRCH}, 2, 14, 10, "short_grass", "cow"},
	[MEADOW] = {"minecraft:flower_forest", "grass_block", "dirt",
		{TREE_OAK, TREE_BIRCH, TREE_BIG_OAK, TREE_CHERRY}, 8, 14, 26, "short_grass", "sheep"},
	[FOREST] = {"minecraft:forest", "grass_block", "dirt",
		{TREE_OAK, TREE_OAK, TREE_BIG_OAK, TREE_BIRCH}, 55, 6, 3, "short_grass", "pig"},
	[BIRCH_FOREST] = {"minecraft:birch_forest", "grass_block", "dirt",
		{TREE_BIRCH, TREE_BIRCH, TREE_BIRCH, TREE_OAK}, 50, 6, 5, "short_grass", "chicken"},
	[AUTUMN_FOREST] = {"minecraft:plains", "grass_block", "dirt",
		{TREE_MAPLE, TREE_MAPLE, TREE_MAPLE, TREE_SPRUCE}, 64, 6, 0, "fern", nullptr},
	[CHERRY_GROVE] = {"minecraft:cherry_grove", "grass_block", "dirt",
		{TREE_CHERRY, TREE_CHERRY, TREE_CHERRY, TREE_BIRCH}, 22, 12, 0, "pink_petals[flower_amount=3]", "sheep"},
	[TAIGA] = {"minecraft:taiga", "grass_block", "dirt",
		{TREE_SPRUCE, TREE_SPRUCE, TREE_SPRUCE, TREE_SPRUCE}, 70, 6, 0, "fern", nullptr},
	[SAVANNA] = {"minecraft:savanna", "grass_block", "dirt",
		{TREE_ACACIA, TREE_ACACIA, TREE_ACACIA, TREE_OAK}, 7, 16, 0, "short_grass", "cow"},
	[DESERT] = {"minecraft:desert", "sand", "sandstone",
		{TREE_CACTUS, TREE_CACTUS, TREE_CACTUS, TREE_CACTUS}, 8, 1, 0, "dead_bush", nullptr},
	[SNOWY_SLOPES] = {"minecraft:snowy_slopes", "snow_block", "snow_block",
		{TREE_SPRUCE}, 0, 0, 0, nullptr, nullptr},
	[LAKE] = {"minecraft:lukewarm_ocean", "sand", "sand", {TREE_OAK}, 0, 0, 0, nullptr, nullptr},
};
// clang-format on

/* Within its radius the land tends to a height, or a peak of that height is added. */
struct landmark {
	float x, z, radius, height;
};

// clang-format off
static const struct landmark peaks[] = {
	{-122, -70, 92, 100}, {-50, -132, 80, 84}, {-158, -4, 66, 70}, {34, -176, 90, 66},
};
static const struct landmark levels[] = {
	{-36, 4, 46, 56}, {-18, 24, 26, 58}, {-52, 44, 44, 58}, {-96, 66, 60, 58}, {-22, -30, 26, 59},
	{-46, 2, 13, 66}, {4, 2, 26, 66.5F}, {12, 20, 22, 66.5F},
};
/* Here `height` is the wetness, which chooses the biome. */
static const struct landmark groves[] = {
	{-60, -40, 60, 0.15F}, {8, 10, 50, -0.1F}, {10, -50, 40, 0.75F}, {-100, 24, 56, 0.5F},
};
static const struct landmark clearings[] = {
	{3, 0, 21, 0}, {10, 22, 24, 0}, {-46, 2, 12, 0},
};
// clang-format on

static float smooth(float low, float high, float value)
{
	float t = CLAMP((value - low) / (high - low), 0.0F, 1.0F);
	return t * t * (3 - 2 * t);
}

static float mix(float from, float to, float amount)
{
	return from + (to - from) * amount;
}

static float slope_at(int32_t x, int32_t z, uint32_t salt, float u, float v)
{
	uint32_t hash = demo_hash(x, z, salt);
	return ((float)(int16_t)hash * u + (float)(int16_t)(hash >> 16) * v) / 18000;
}

float demo_noise(double x, double z, uint32_t salt)
{
	int32_t left = (int32_t)x - (x < 0);
	int32_t top = (int32_t)z - (z < 0);
	float u = (float)(x - left);
	float v = (float)(z - top);
	float across = u * u * (3 - 2 * u);
	float upper = mix(slope_at(left, top, salt, u, v), slope_at(left + 1, top, salt, u - 1, v),
			  across);
	float lower = mix(slope_at(left, top + 1, salt, u, v - 1),
			  slope_at(left + 1, top + 1, salt, u - 1, v - 1), across);
	return mix(upper, lower, v * v * (3 - 2 * v));
}

/* 0 at the landmark, 1 at its edge. */
static float how_far(const struct landmark *landmark, double x, double z)
{
	float east = (float)x - landmark->x;
	float south = (float)z - landmark->z;
	return sqrtf(east * east + south * south) / landmark->radius;
}

/* Crests and gullies, 0 to 1. */
static float ridges(double x, double z)
{
	float sum = 0;
	float weight = 0.5F;
	double scale = 1.0 / 130;
	for (uint32_t octave = 0; octave < 4; octave++) {
		float crest = 1 - fabsf(demo_noise(x * scale, z * scale, 10 + octave));
		sum += crest * crest * weight;
		weight *= 0.54F;
		scale *= 2.05;
	}
	return sum;
}

static void compose_home(struct demo_knot *knot, double x, double z, float crests)
{
	for (size_t i = 0; i < ARRAY_LEN(peaks); i++) {
		float near = MAX(0.0F, 1 - how_far(&peaks[i], x, z));
		knot->height +=
			peaks[i].height * near * (0.2F + near * 0.8F) * (0.4F + crests * 1.1F);
	}
	for (size_t i = 0; i < ARRAY_LEN(levels); i++) {
		knot->height = mix(levels[i].height, knot->height,
				   smooth(0.45F, 1, how_far(&levels[i], x, z)));
	}
	for (size_t i = 0; i < ARRAY_LEN(groves); i++) {
		knot->wetness = mix(groves[i].height, knot->wetness,
				    smooth(0.7F, 1, how_far(&groves[i], x, z)));
	}
}

static struct demo_knot knot_at(double x, double z)
{
	float wild = smooth(HOME_RADIUS / 2, HOME_RADIUS, (float)sqrt(x * x + z * z));
	double u = x + demo_noise(x / 47, z / 47, 1) * 9;
	double v = z + demo_noise(x / 47, z / 47, 2) * 9;
	float hills = demo_noise(u / 110, v / 110, 3) + demo_noise(x / 43, z / 43, 4) * 0.4F +
		      demo_noise(x / 17, z / 17, 5) * 0.1F;
	hills *= 0.45F + wild * 0.55F;
	float inland = demo_noise(u / 430 + 0.5, v / 430 + 0.5, 6) * wild;
	float range = smooth(0.08F, 0.62F, inland);
	float crests = range > 0 || wild < 1 ? ridges(u, v) : 0;
	float from_river = fabsf(demo_noise(u / 340 + 0.3, v / 340 + 0.7, 7));

	struct demo_knot knot = {
		.height = 69 + wild * 4 + hills * 11 + MIN(inland, 0.0F) * 30 +
			  range * crests * crests * 112,
		.warmth = demo_noise(u / 610, v / 610, 8) * wild,
		.wetness = demo_noise(u / 130, v / 130, 9) + 0.12F,
	};
	float valley = smooth(0, 0.12F + range * 0.5F, from_river + range * 0.05F);
	knot.height = MIN(knot.height, mix(58, knot.height, valley));
	if (wild < 1) {
		compose_home(&knot, mix((float)x, (float)u, 0.6F), mix((float)z, (float)v, 0.6F),
			     crests);
	}
	if (knot.height > 92) {
		knot.height += smooth(92, 125, knot.height) * demo_noise(x / 9, z / 9, 14) * 4;
	}
	if (knot.height > 160) {
		knot.height = 160 + 28 * (knot.height - 160) / (knot.height - 132);
	}
	return knot;
}

static enum biome choose_biome(const struct demo_knot *knot)
{
	float cold = knot->height + knot->wetness * 10 - knot->warmth * 25;
	if (knot->height < DEMO_SEA_LEVEL + 1.5F) {
		return LAKE;
	}
	if (cold > 116) {
		return SNOWY_SLOPES;
	}
	if (cold > 82) {
		return TAIGA;
	}
	if (knot->warmth > 0.3F) {
		return knot->warmth > 0.48F ? DESERT : SAVANNA;
	}
	static const struct {
		float below;
		enum biome biome;
	} by_wetness[] = {{-0.2F, PLAINS},
			  {0.0F, MEADOW},
			  {0.3F, FOREST},
			  {0.42F, BIRCH_FOREST},
			  {0.58F, AUTUMN_FOREST}};
	for (size_t i = 0; i < ARRAY_LEN(by_wetness); i++) {
		if (knot->wetness < by_wetness[i].below) {
			return by_wetness[i].biome;
		}
	}
	return CHERRY_GROVE;
}

static void cover_ground(struct demo_ground *ground, float height, float luck)
{
	bool snowy = ground->biome == &biomes[SNOWY_SLOPES];
	if (ground->slope + luck * 0.2F > (snowy ? 2.6F : 1.5F) && height > DEMO_SEA_LEVEL) {
		static const char *const strata[] = {"stone", "andesite", "stone", "stone", "tuff"};
		ground->top = ground->soil =
			strata[(size_t)(height / 4 + luck / 2) % ARRAY_LEN(strata)];
	} else if (height < DEMO_SEA_LEVEL + 1.5F) {
		ground->top = ground->soil =
			height + luck * 0.3F < DEMO_SEA_LEVEL - 8 ? "gravel" : "sand";
	} else {
		/* Steep grass would show little but its earthy sides. */
		bool mossy = ground->slope + luck * 0.15F > 0.7F &&
			     ground->biome->trees[0] != TREE_CACTUS && !snowy;
		ground->top = mossy ? "moss_block" : ground->biome->top;
		ground->soil = mossy ? "stone" : ground->biome->soil;
		ground->fertile = !snowy;
	}
}

struct demo_ground demo_ground_at(const struct demo_draft *draft, int32_t x, int32_t z)
{
	uint32_t column = (uint32_t)(x + DEMO_MARGIN);
	uint32_t row = (uint32_t)(z + DEMO_MARGIN);
	const struct demo_knot *north = &draft->knots[row / 4][column / 4];
	const struct demo_knot *south = &draft->knots[row / 4 + 1][column / 4];
	float u = (float)(column % 4) / 4;
	float v = (float)(row % 4) / 4;
	float luck = (float)(int8_t)demo_hash(draft->x + x, draft->z + z, 20) / 128;
	float north_height = mix(north[0].height, north[1].height, u);
	float south_height = mix(south[0].height, south[1].height, u);
	float height = mix(north_height, south_height, v);
	struct demo_knot here = {height + luck * 2,
				 mix(mix(north[0].warmth, north[1].warmth, u),
				     mix(south[0].warmth, south[1].warmth, u), v),
				 mix(mix(north[0].wetness, north[1].wetness, u),
				     mix(south[0].wetness, south[1].wetness, u), v)};
	float eastward =
		mix(north[1].height - north[0].height, south[1].height - south[0].height, v);
	float southward = south_height - north_height;
	struct demo_ground ground = {.y = (int32_t)height,
				     .slope =
					     sqrtf(eastward * eastward + southward * southward) / 4,
				     .biome = &biomes[choose_biome(&here)]};
	cover_ground(&ground, height, luck);
	return ground;
}

void demo_survey(struct demo_draft *draft)
{
	for (int32_t z = 0; z < DEMO_KNOTS; z++) {
		for (int32_t x = 0; x < DEMO_KNOTS; x++) {
			draft->knots[z][x] = knot_at(draft->x + x * 4 - DEMO_MARGIN,
						     draft->z + z * 4 - DEMO_MARGIN);
		}
	}
	for (int32_t z = 0; z < 16; z++) {
		for (int32_t x = 0; x < 16; x++) {
			draft->ground[z][x] = demo_ground_at(draft, x, z);
		}
	}
}

bool demo_is_clearing(int32_t x, int32_t z)
{
	for (size_t i = 0; i < ARRAY_LEN(clearings); i++) {
		if (how_far(&clearings[i], x, z) < 1) {
			return true;
		}
	}
	return false;
}
