/*
 * Spreads light one level at a time, brightest first: each step moves a front of bits one cell in
 * all six directions. Cells too far out to matter to the middle column at that level are left out.
 */
#include "world/light_field.h"

#include "base/util.h"

#include <endian.h>
#include <string.h>

#define ROWS(array, row) (*(const field_rows *)&(array)[row])

static const struct field_walls no_walls;
static const uint64_t no_front[FIELD_ROWS + 2];

static const uint64_t *front_of(const struct field_layer *layer, uint32_t level)
{
	return (layer && layer->has_front[level & 1] ? layer->front[level & 1] : no_front) + 1;
}

static const struct field_walls *walls_of(const struct field_layer *layer)
{
	return layer && layer->has_walls ? &layer->walls : &no_walls;
}

/* The bits, and likewise the rows, from which this level still reaches the middle column. */
static uint64_t reach_of(uint32_t level)
{
	return ((UINT64_C(1) << (14 + 2 * level)) - 1) << (17 - level);
}

/* Gives `level` to the dark cells that touch those of the level over it. */
ALWAYS_INLINE void advance_layer(struct field_layer *layer, const struct field_layer *below,
				 const struct field_layer *above, uint32_t level)
{
	const uint64_t *here = front_of(layer, level + 1);
	const uint64_t *under = front_of(below, level + 1);
	const uint64_t *over = front_of(above, level + 1);
	layer->has_front[level & 1] = false;
	if (here == under && here == over) {
		return;
	}
	const struct field_walls *walls = walls_of(layer);
	const uint64_t *ceiling = walls_of(above)->y;
	uint64_t *next = layer->front[level & 1] + 1;
	uint64_t reach = reach_of(level);
	field_rows any = {};
	for (int row = (int)(17 - level) & ~3; row < (int)(31 + level); row += 4) {
		field_rows open_x = ~ROWS(walls->x, row);
		field_rows reached = (ROWS(here, row) << 1 & open_x) |
				     (ROWS(here, row) & open_x) >> 1 |
				     (ROWS(here, row - 1) & ~ROWS(walls->z, row)) |
				     (ROWS(here, row + 1) & ~ROWS(walls->z, row + 1)) |
				     (ROWS(under, row) & ~ROWS(walls->y, row)) |
				     (ROWS(over, row) & ~ROWS(ceiling, row));
		reached &= ROWS(layer->open, row) & ~ROWS(layer->lit, row) & reach;
		*(field_rows *)&layer->lit[row] |= reached;
		*(field_rows *)&next[row] = reached;
		any |= reached;
	}
	layer->has_front[level & 1] = any[0] | any[1] | any[2] | any[3];
}

static void add_glows(struct light_field *field, uint32_t level)
{
	uint64_t reach = reach_of(level);
	for (uint32_t at = field->first_glow[level]; at; at = field->glows[at - 1].next) {
		const struct field_glow *glow = &field->glows[at - 1];
		struct field_layer *layer = &field->layers[glow->layer];
		uint64_t cells = glow->cells & reach & ~layer->lit[glow->row];
		if (!cells || !(reach >> glow->row & 1)) {
			continue;
		}
		if (!layer->has_front[level & 1]) {
			layer->has_front[level & 1] = true;
			memset(layer->front[level & 1], 0, sizeof(layer->front[0]));
		}
		layer->front[level & 1][glow->row + 1] |= cells;
		layer->lit[glow->row] |= cells;
	}
}

ALWAYS_INLINE void record_fronts(struct light_field *field, uint32_t level)
{
	uint64_t lanes = 0;
	for (uint32_t bit = 0; bit < 4; bit++) {
		lanes |= (uint64_t)(level >> bit & 1) * 0xffff << bit * 16;
	}
	for (uint32_t y = 0; y < field->layer_count; y++) {
		struct field_layer *layer = &field->layers[y];
		for (uint32_t z = 0; layer->has_front[level & 1] && z < 16; z += 4) {
			field_rows cells = ROWS(layer->front[level & 1], 17 + z) >> 16 & 0xffff;
			cells |= cells << 16;
			*(field_rows *)&layer->levels[z] |= (cells | cells << 32) & lanes;
		}
	}
}

VECTOR_CLONES static void spread(struct light_field *field, bool glowing)
{
	uint32_t count = field->layer_count;
	for (uint32_t level = LIGHT_MAX; level > 0; level--) {
		for (uint32_t y = 0; level < LIGHT_MAX && y < count; y++) {
			struct field_layer *layer = &field->layers[y];
			advance_layer(layer, y > 0 ? layer - 1 : nullptr,
				      y + 1 < count ? layer + 1 : nullptr, level);
		}
		if (glowing) {
			add_glows(field, level);
		}
		record_fronts(field, level);
	}
}

void light_field_spread_sky(struct light_field *field)
{
	for (uint32_t y = 0; y < field->layer_count; y++) {
		struct field_layer *layer = &field->layers[y];
		memset(layer->levels, 0, sizeof(layer->levels));
		layer->has_front[LIGHT_MAX & 1] = memcmp(layer->lit, no_front, sizeof(layer->lit));
		if (layer->has_front[LIGHT_MAX & 1]) {
			memcpy(layer->front[LIGHT_MAX & 1] + 1, layer->lit, sizeof(layer->lit));
		}
	}
	spread(field, false);
}

void light_field_spread_glow(struct light_field *field)
{
	for (uint32_t y = 0; y < field->layer_count; y++) {
		struct field_layer *layer = &field->layers[y];
		memset(layer->levels, 0, sizeof(layer->levels));
		memset(layer->lit, 0, sizeof(layer->lit));
		layer->has_front[LIGHT_MAX & 1] = false;
	}
	spread(field, true);
}

/* Transposes each row from four lanes of 16 bits to 16 nibbles, by four exchanges of bits. */
VECTOR_CLONES void light_field_nibbles(const struct field_layer *first, uint8_t *nibbles)
{
	static const struct {
		uint32_t distance;
		uint64_t lower;
	} exchanges[] = {{15, 0x0000aaaa0000aaaa},
			 {12, 0x0000f0f00000f0f0},
			 {30, 0x00000000cccccccc},
			 {24, 0x00000000ff00ff00}};
	for (uint32_t row = 0; row < 256; row += 4) {
		field_rows rows = ROWS(first[row >> 4].levels, row & 15);
#pragma GCC unroll 4
		for (size_t i = 0; i < ARRAY_LEN(exchanges); i++) {
			uint32_t distance = exchanges[i].distance;
			field_rows differing = (rows >> distance ^ rows) & exchanges[i].lower;
			rows ^= differing | differing << distance;
		}
		for (int i = 0; i < 4; i++) {
			rows[i] = htole64(rows[i]);
		}
		memcpy(nibbles + (size_t)row * 8, &rows, sizeof(rows));
	}
}
