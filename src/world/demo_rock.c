#include "world/demo_draft.h"

#include "base/util.h"

#include <math.h>
#include <string.h>

constexpr int SOIL_DEPTH = 3;
constexpr int DEEPSLATE_TOP = 15;
constexpr int LAVA_LEVEL = 9;

static void fill_upwards(struct demo_draft *draft, int32_t x, int32_t z, int32_t low, int32_t high,
			 uint8_t ink)
{
	for (int32_t y = low; y <= high; y++) {
		draft->cells[y][z][x] = ink;
	}
}

static void lay_strata(struct demo_draft *draft)
{
	int32_t lowest = DEMO_HEIGHT;
	draft->top = DEMO_SEA_LEVEL;
	for (size_t i = 0; i < 256; i++) {
		lowest = MIN(lowest, draft->ground[i / 16][i % 16].y);
		draft->top = MAX(draft->top, draft->ground[i / 16][i % 16].y);
	}
	uint8_t stone = demo_ink(draft, "stone");
	uint8_t water = demo_ink(draft, "water");
	memset(draft->cells, stone, (size_t)lowest * sizeof(draft->cells[0]));
	memset(draft->cells, demo_ink(draft, "deepslate"),
	       (DEEPSLATE_TOP + 1) * sizeof(draft->cells[0]));
	memset(draft->cells, demo_ink(draft, "bedrock"), sizeof(draft->cells[0]));
	for (int32_t z = 0; z < 16; z++) {
		for (int32_t x = 0; x < 16; x++) {
			const struct demo_ground *ground = &draft->ground[z][x];
			int32_t y = ground->y;
			fill_upwards(draft, x, z, lowest, y, stone);
			fill_upwards(draft, x, z, y - SOIL_DEPTH, y, demo_ink(draft, ground->soil));
			draft->cells[y][z][x] = demo_ink(draft, ground->top);
			fill_upwards(draft, x, z, y + 1, DEMO_SEA_LEVEL, water);
		}
	}
}

static void add_ores(struct demo_draft *draft)
{
	static const struct {
		const char *block;
		uint8_t veins, size, low, high;
	} ores[] = {
		{"coal_ore", 7, 9, 30, 150},
		{"iron_ore", 5, 6, 17, 110},
		{"copper_ore", 3, 8, 30, 70},
		{"gold_ore", 1, 5, 17, 32},
		{"lapis_ore", 1, 5, 17, 36},
		{"deepslate_redstone_ore", 2, 5, 3, 14},
		{"deepslate_diamond_ore", 1, 4, 3, 14},
		{"andesite", 5, 40, 40, 170},
	};
	uint8_t stone = demo_ink(draft, "stone");
	uint8_t deepslate = demo_ink(draft, "deepslate");
	for (uint32_t kind = 0; kind < ARRAY_LEN(ores); kind++) {
		uint8_t ink = demo_ink(draft, ores[kind].block);
		uint32_t spread = ores[kind].size > 16 ? 3 : 1;
		for (uint32_t vein = 0; vein < ores[kind].veins; vein++) {
			uint32_t place = demo_hash(draft->x, draft->z, 100 + kind * 16 + vein);
			uint32_t y =
				ores[kind].low + (place >> 16) % (ores[kind].high - ores[kind].low);
			for (int32_t i = 0; i < ores[kind].size; i++) {
				uint32_t offset = demo_hash(i, 0, place);
				uint8_t *cell =
					&draft->cells[y + (offset & spread)]
						     [(place & 255) % 13 + (offset >> 2 & spread)]
						     [(place >> 8 & 255) % 13 +
						      (offset >> 4 & spread)];
				*cell = *cell == stone || *cell == deepslate ? ink : *cell;
			}
		}
	}
}

/* Winding passages follow the zeros of a noise; halls open where another is high. */
struct cave_knot {
	float winding, hall, middle;
};

static struct cave_knot cave_knot_at(double x, double z, uint32_t storey)
{
	static const float middles[] = {14, 34, 58};
	uint32_t salt = 30 + storey * 3;
	return (struct cave_knot){demo_noise(x / 52 + 0.4, z / 52 + 0.4, salt),
				  demo_noise(x / 37, z / 37, salt + 1) - (float)storey * 0.12F,
				  middles[storey] + demo_noise(x / 61, z / 61, salt + 2) *
							    (float)(6 + storey * 9)};
}

static struct cave_knot cave_between(const struct cave_knot *from, const struct cave_knot *to,
				     int32_t quarters)
{
	float t = (float)quarters / 4;
	return (struct cave_knot){from->winding + (to->winding - from->winding) * t,
				  from->hall + (to->hall - from->hall) * t,
				  from->middle + (to->middle - from->middle) * t};
}

static void carve(struct demo_draft *draft, int32_t x, int32_t z, struct cave_knot cave)
{
	float room = MAX(7 - cave.winding * cave.winding * 1100, (cave.hall - 0.36F) * 110);
	if (room < 1) {
		return;
	}
	const struct demo_ground *ground = &draft->ground[z][x];
	bool may_surface = ground->slope > 1.4F && ground->y > DEMO_SEA_LEVEL + 6;
	float half_height = sqrtf(room);
	int32_t low = MAX(2, (int32_t)(cave.middle - half_height * 0.8F));
	int32_t high = MIN((int32_t)(cave.middle + half_height), ground->y - (may_surface ? 0 : 6));
	fill_upwards(draft, x, z, low, high, DEMO_INK_AIR);
	if (low <= LAVA_LEVEL) {
		fill_upwards(draft, x, z, low, MIN(high, LAVA_LEVEL), demo_ink(draft, "lava"));
	}
}

static void add_caves(struct demo_draft *draft, uint32_t storey)
{
	struct cave_knot knots[5][5];
	for (int32_t i = 0; i < 25; i++) {
		int32_t row = i / 5;
		knots[row][i % 5] = cave_knot_at(draft->x + i % 5 * 4, draft->z + row * 4, storey);
	}
	for (int32_t z = 0; z < 16; z++) {
		struct cave_knot row[5];
		for (int32_t i = 0; i < 5; i++) {
			row[i] = cave_between(&knots[z / 4][i], &knots[z / 4 + 1][i], z % 4);
		}
		for (int32_t x = 0; x < 16; x++) {
			carve(draft, x, z, cave_between(&row[x / 4], &row[x / 4 + 1], x % 4));
		}
	}
}

void demo_lay_ground(struct demo_draft *draft)
{
	lay_strata(draft);
	add_ores(draft);
	for (uint32_t storey = 0; storey < 3; storey++) {
		add_caves(draft, storey);
	}
}
