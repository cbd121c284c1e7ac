/* Turns packed sections into rows of bits, without unpacking them. */
#include "world/light_field.h"

#include "base/alloc.h"
#include "base/util.h"

#include <stdlib.h>
#include <string.h>

/* A row of a section is one word, with 16 bits for each of these facts about its cells. */
enum lane {
	LANE_OPEN = 0,
	LANE_CLEAR = 16, /* daylight falls through it undimmed */
	LANE_GLOWS = 32,
	LANE_SHAPED = 48
};
constexpr uint64_t EVERY_LANE = 0x0001000100010001;
constexpr int SECTION_ROWS = 256;
constexpr int MAX_PAIRED_BITS = 5;
constexpr int MIXED_EMISSION = LIGHT_MAX + 1;

/* One of the nine sections at one height. */
struct part {
	const struct section *section;
	uint32_t first_layer, first_row, first_bit;
	uint64_t any_facts;
	uint32_t emission; /* of all its blocks that glow, or MIXED_EMISSION */
	uint64_t rows[SECTION_ROWS];
};

static uint64_t facts_of(const struct block *block)
{
	bool shaped = block->flags & BLOCK_SHAPES_LIGHT && light_enters(block);
	return (uint64_t)light_enters(block) << LANE_OPEN |
	       (uint64_t)(block->opacity == 0) << LANE_CLEAR |
	       (uint64_t)(block->emission > 0) << LANE_GLOWS | (uint64_t)shaped << LANE_SHAPED;
}

/* `table` gives the facts of `step` cells at once. Inlined, so that the shifts are constants. */
ALWAYS_INLINE uint64_t word_facts(uint64_t word, uint32_t bits, uint32_t step,
				  const uint64_t *table)
{
	uint32_t per_word = 64 / bits;
	uint64_t facts = 0;
#pragma GCC unroll 8
	for (uint32_t i = 0; i < per_word; i += step) {
		facts |= table[word >> i * bits & ((1U << bits * step) - 1)] << i;
	}
	return facts;
}

ALWAYS_INLINE void gather_rows(const uint64_t *words, uint32_t bits, uint32_t step,
			       const uint64_t *table, uint64_t *rows)
{
	uint32_t per_word = 64 / bits;
	uint64_t row = 0;
	uint32_t filled = 0;
	for (const uint64_t *end = rows + SECTION_ROWS; rows < end;) {
		uint64_t facts = word_facts(*words++, bits, step, table);
		uint64_t fitting = facts & ((EVERY_LANE << (16 - filled)) - EVERY_LANE);
		row |= fitting << filled;
		if (filled + per_word >= 16) {
			*rows++ = row;
			row = (facts ^ fitting) >> (16 - filled);
		}
		filled = (filled + per_word) % 16;
	}
}

VECTOR_CLONES static void gather_section(const struct section *section, const uint64_t *facts,
					 uint64_t *rows)
{
	uint32_t bits = section->bits;
	if (bits > MAX_PAIRED_BITS) {
		gather_rows(section->indices, bits, 1, facts, rows);
		return;
	}
	uint64_t pairs[1 << 2 * MAX_PAIRED_BITS];
	for (uint32_t second = 0; second < 1U << bits; second++) {
		for (uint32_t first = 0; first < 1U << bits; first += 4) {
			*(field_rows *)&pairs[second << bits | first] =
				*(const field_rows *)&facts[first] | facts[second] << 1;
		}
	}
	if (bits == MAX_PAIRED_BITS) {
		gather_rows(section->indices, MAX_PAIRED_BITS, 2, pairs, rows);
		return;
	}
	for (uint32_t i = 0; i < SECTION_ROWS; i++) {
		rows[i] = word_facts(section->indices[i], 4, 2, pairs);
	}
}

/* With no facts the rows are never read. */
static void fill_rows(struct part *part, uint64_t facts)
{
	for (uint32_t i = 0; facts && i < SECTION_ROWS; i++) {
		part->rows[i] = facts * 0xffff;
	}
}

static void read_part(struct part *part, struct pack *pack)
{
	const struct section *section = part->section;
	uint64_t facts[SECTION_CELLS];
	uint64_t common = EVERY_LANE;
	for (uint32_t i = 0; i < section->palette_count; i++) {
		const struct block *block = pack_block(pack, section->palette[i]);
		facts[i] = facts_of(block);
		common &= facts[i];
		part->any_facts |= facts[i];
		if (block->emission && block->emission != part->emission) {
			part->emission = part->emission ? MIXED_EMISSION : block->emission;
		}
	}
	if (common == part->any_facts || !section->bits) {
		fill_rows(part, common);
		return;
	}
	for (uint32_t i = section->palette_count; i < 1U << section->bits; i++) {
		facts[i] = facts[0];
	}
	gather_section(section, facts, part->rows);
}

/* The first row from `row` on with a cell in that lane, or SECTION_ROWS. */
static uint32_t next_row(const struct part *part, uint32_t row, enum lane lane)
{
	const uint64_t *rows = part->rows;
	uint64_t cells = UINT64_C(0xffff) << lane;
	while (row + 4 <= SECTION_ROWS &&
	       !((rows[row] | rows[row + 1] | rows[row + 2] | rows[row + 3]) & cells)) {
		row += 4;
	}
	while (row < SECTION_ROWS && !(rows[row] & cells)) {
		row++;
	}
	return row;
}

static int add_glow(struct light_field *field, struct field_glow glow, uint32_t level)
{
	int error = alloc_reserve(&field->glows, &field->glow_capacity, field->glow_count + 1,
				  sizeof(glow));
	if (error == 0) {
		glow.next = field->first_glow[level];
		field->glows[field->glow_count++] = glow;
		field->first_glow[level] = field->glow_count;
	}
	return error;
}

static int add_glows(struct light_field *field, const struct part *part, struct pack *pack)
{
	int error = 0;
	for (uint32_t i = next_row(part, 0, LANE_GLOWS); i < SECTION_ROWS;
	     i = next_row(part, i + 1, LANE_GLOWS)) {
		uint32_t cells = (uint16_t)(part->rows[i] >> LANE_GLOWS);
		while (cells && error == 0) {
			uint32_t level = part->emission;
			uint32_t alike = cells;
			if (level == MIXED_EMISSION) {
				uint32_t x = (uint32_t)__builtin_ctz(cells);
				state_id state = section_state(part->section, i << 4 | x);
				level = pack_block(pack, state)->emission;
				alike = 1U << x;
			}
			struct field_glow glow = {.cells = (uint64_t)alike << part->first_bit,
						  .layer = part->first_layer + (i >> 4),
						  .row = part->first_row + (i & 15)};
			error = add_glow(field, glow, level);
			cells ^= alike;
		}
	}
	return error;
}

/* `at` is in the field's own coordinates. */
static const struct block *block_at(const struct light_field *field, const struct light_area *area,
				    struct block_pos at)
{
	bool inside = MIN(at.x, at.z) >= 0 && MAX(at.x, at.z) < FIELD_ROWS;
	const struct column *column = inside ? area->columns[at.z / 16 * 3 + at.x / 16] : nullptr;
	at.y += field->min_section * 16;
	return pack_block(area->pack, column ? column_state(column, at) : STATE_AIR);
}

static void add_wall(struct light_field *field, struct block_pos at, enum face face)
{
	const int8_t *step = face_step(face);
	struct block_pos upper = {at.x + (step[0] > 0), at.y + (step[1] > 0), at.z + (step[2] > 0)};
	struct field_layer *layer = &field->layers[upper.y];
	if (!layer->has_walls) {
		layer->has_walls = true;
		memset(&layer->walls, 0, sizeof(layer->walls));
	}
	uint64_t *rows = step[0] ? layer->walls.x : step[1] ? layer->walls.y : layer->walls.z;
	rows[upper.z] |= UINT64_C(1) << upper.x;
}

/* Of two sides that close a way between them, one is at least half covered. */
static uint32_t half_covered_faces(const struct block *block)
{
	uint32_t faces = block->full_faces;
	for (enum face face = 0; face < FACE_COUNT; face++) {
		int covered = 0;
		for (int row = 0; block->cover[face] && row < 16; row++) {
			covered += __builtin_popcount(block->cover[face]->rows[row]);
		}
		faces |= (uint32_t)(covered >= 128) << face;
	}
	return faces;
}

static void add_cell_walls(struct light_field *field, const struct light_area *area,
			   struct block_pos at, const struct block *block, uint32_t faces)
{
	for (; faces; faces &= faces - 1) {
		enum face face = (enum face)__builtin_ctz(faces);
		if (block->full_faces >> face & 1 ||
		    light_walled_off(block, block_at(field, area, light_step(at, face)), face)) {
			add_wall(field, at, face);
		}
	}
}

static void add_walls(struct light_field *field, const struct part *part,
		      const struct light_area *area)
{
	state_id last = STATE_AIR;
	const struct block *block = pack_block(area->pack, last);
	uint32_t faces = 0;
	for (uint32_t i = next_row(part, 0, LANE_SHAPED); i < SECTION_ROWS;
	     i = next_row(part, i + 1, LANE_SHAPED)) {
		for (uint64_t cells = part->rows[i] >> LANE_SHAPED; cells; cells &= cells - 1) {
			uint32_t x = (uint32_t)__builtin_ctzll(cells);
			state_id state = section_state(part->section, i << 4 | x);
			if (state != last) {
				last = state;
				block = pack_block(area->pack, state);
				faces = half_covered_faces(block);
			}
			struct block_pos at = {(int32_t)(part->first_bit + x),
					       (int32_t)(part->first_layer + (i >> 4)),
					       (int32_t)(part->first_row + (i & 15))};
			add_cell_walls(field, area, at, block, faces);
		}
	}
}

/* Leaves the clear cells in `lit`. */
VECTOR_CLONES static void place_part(struct light_field *field, const struct part *part)
{
	uint32_t shift = part->first_bit;
	const field_rows *facts = (const field_rows *)part->rows;
	struct field_layer *layer = &field->layers[part->first_layer];
	size_t row = part->first_row;
	for (uint32_t y = 0; y < 16; y++, layer++) {
#pragma GCC unroll 4
		for (size_t z = row; z < row + 16; z += 4, facts++) {
			*(field_rows *)&layer->open[z] |= (*facts >> LANE_OPEN & 0xffff) << shift;
			*(field_rows *)&layer->lit[z] |= (*facts >> LANE_CLEAR & 0xffff) << shift;
		}
	}
}

static int read_section(struct light_field *field, const struct light_area *area, uint32_t index,
			uint32_t height)
{
	struct part part;
	part.section = column_section(area->columns[index], field->min_section + (int32_t)height);
	part.first_layer = height * 16;
	part.first_row = index / 3 * 16;
	part.first_bit = index % 3 * 16;
	part.any_facts = 0;
	part.emission = 0;
	if (part.section) {
		read_part(&part, area->pack);
	} else {
		part.any_facts = facts_of(pack_block(area->pack, STATE_AIR));
		fill_rows(&part, part.any_facts);
	}
	if (part.any_facts >> LANE_OPEN & 1) {
		place_part(field, &part);
	}
	if (part.any_facts >> LANE_SHAPED & 1) {
		add_walls(field, &part, area);
	}
	return part.emission ? add_glows(field, &part, area->pack) : 0;
}

/* Keeps, of the clear cells, those with only clear cells over them. */
static void let_daylight_fall(struct light_field *field)
{
	for (uint32_t y = field->layer_count - 1; y > 0; y--) {
		const struct field_layer *above = &field->layers[y];
		uint64_t *restrict lit = field->layers[y - 1].lit;
		for (uint32_t row = 0; row < FIELD_ROWS; row++) {
			lit[row] &= above->lit[row];
		}
		for (uint32_t row = 0; above->has_walls && row < FIELD_ROWS; row++) {
			lit[row] &= ~above->walls.y[row];
		}
	}
}

/* From the middle column's floor to one section over the highest block. */
static uint32_t sections_to_read(const struct light_area *area)
{
	int32_t floor = area->columns[LIGHT_AREA_MIDDLE]->min_section;
	int32_t top = floor;
	for (uint32_t i = 0; i < LIGHT_AREA_COLUMNS; i++) {
		const struct column *column = area->columns[i];
		uint32_t count = column ? column->section_count : 0;
		while (count > 0 && column->sections[count - 1]->all_air) {
			count--;
		}
		if (count > 0) {
			top = MAX(top, column->min_section + (int32_t)count);
		}
	}
	return (uint32_t)(top - floor) + 1;
}

int light_field_read(struct light_field *field, const struct light_area *area)
{
	uint32_t heights = sections_to_read(area);
	int error = alloc_reserve(&field->layers, &field->layer_capacity, (size_t)heights * 16,
				  sizeof(*field->layers));
	if (error < 0) {
		return error;
	}
	field->min_section = area->columns[LIGHT_AREA_MIDDLE]->min_section;
	field->layer_count = heights * 16;
	field->glow_count = 0;
	memset(field->first_glow, 0, sizeof(field->first_glow));
	for (uint32_t y = 0; y < field->layer_count; y++) {
		struct field_layer *layer = &field->layers[y];
		memset(layer->open, 0, sizeof(layer->open));
		memset(layer->lit, 0, sizeof(layer->lit));
		layer->has_walls = false;
	}
	for (uint32_t height = 0; height < heights; height++) {
		for (uint32_t i = 0; i < LIGHT_AREA_COLUMNS && error == 0; i++) {
			error = area->columns[i] ? read_section(field, area, i, height) : 0;
		}
	}
	let_daylight_fall(field);
	return error;
}

void light_field_finish(struct light_field *field)
{
	free(field->layers);
	free(field->glows);
}
