#include "mesh/far_field.h"

#include "base/alloc.h"
#include "base/util.h"
#include "mesh/far_visibility.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

constexpr int MAX_CELLS_ACROSS = 8; /* of one column */
/* Blocks with open air above them are the ones seen, so they count this many times in a colour. */
constexpr int SURFACE_WEIGHT = 16;
/* A dark gap is filled in if it is no taller than this, or than what lies over it. */
constexpr int SMALL_GAP_BLOCKS = 8;

/* Sums over the blocks of one cell. */
struct tally {
	color_sum side, top, water;
	uint32_t solid_count, top_count, water_count;
	uint32_t sky, block;         /* over those that are not solid */
	uint32_t top_sky, top_block; /* over those above a top face */
};

/* What lies on a block. */
struct overhead {
	color_sum color;
	uint8_t cover;
	uint8_t sky, block;
	bool solid;
};

/* One column being reduced, from the top down. */
struct reduction {
	struct far_field *field;
	uint32_t shift;  /* from blocks to cells */
	uint32_t across; /* cells along a side */
	size_t first;
	uint32_t layers;
	uint64_t roofed; /* a bit for each stack that has had a solid cell */
	struct overhead overhead[SECTION_LAYER_CELLS];
	state_id states[SECTION_CELLS];
	uint8_t sky[SECTION_CELLS], block[SECTION_CELLS];
};

int far_field_begin(struct far_field *field, const struct far_style *style, struct far_patch patch)
{
	if (!field->paints || field->style.revision != style->revision) {
		/* Anew, so that only the pages of states in use are ever touched. */
		free(field->paints);
		field->paints = calloc(STATE_LIMIT, sizeof(*field->paints));
		if (!field->paints) {
			return -ENOMEM;
		}
		for (size_t i = 0; i < style->restyling_count; i++) {
			struct far_paint *paint = &field->paints[style->restylings[i].state];
			paint->look = style->restylings[i].look;
			paint->hidden = paint->look.kind == FAR_AIR;
			far_paint_mix(paint, style->pack, BIOME_PLAINS);
		}
	}
	field->style = *style;
	field->patch = patch;
	field->cell_count = 0;
	for (size_t z = 0; z < FAR_PATCH_CELLS + 2; z++) {
		for (size_t x = 0; x < FAR_PATCH_CELLS + 2; x++) {
			field->stacks[z][x] =
				(struct far_stack){.sky_above = style->has_sky ? 240 : 0};
		}
	}
	return 0;
}

void far_field_finish(struct far_field *field)
{
	free(field->cells);
	free(field->paints);
}

static void unpack_light(struct section_light light, uint8_t *restrict levels)
{
	const uint8_t *restrict nibbles = light.nibbles;
	if (!nibbles) {
		memset(levels, light.uniform, SECTION_CELLS);
		return;
	}
	for (size_t i = 0; i < SECTION_LIGHT_BYTES; i++) {
		levels[2 * i] = nibbles[i] & 15;
		levels[2 * i + 1] = nibbles[i] >> 4;
	}
}

static void unpack(struct reduction *reduction, const struct section *section,
		   const struct visibility *visibility)
{
	struct far_paint *paints = reduction->field->paints;
	struct pack *pack = reduction->field->style.pack;
	for (uint32_t i = 0; i < section->palette_count; i++) {
		far_paint_learn(&paints[section->palette[i]], pack, section->palette[i]);
	}
	section_unpack(section, reduction->states);
	unpack_light(section->sky, reduction->sky);
	unpack_light(section->block_light, reduction->block);
	if (!visibility) {
		return;
	}
	far_hide_blocks(visibility, pack, paints, reduction->states);
	for (uint32_t cell = 0; cell < SECTION_CELLS; cell++) {
		reduction->sky[cell] = MAX(reduction->sky[cell], visibility->min_sky);
		reduction->block[cell] = MAX(reduction->block[cell], visibility->min_block);
	}
}

static color_sum covered(color_sum ground, const struct overhead *overhead)
{
	color_sum mixed = ground * (256U - overhead->cover) + overhead->color * overhead->cover;
	return mixed >> 8 & color_sum_of(0xffffff);
}

static void tally_layer(struct reduction *reduction, const struct section *section, uint32_t first,
			struct tally *tallies)
{
	struct far_paint *paints = reduction->field->paints;
	uint32_t shift = reduction->shift;
	for (uint32_t z = 0; z < 16; z++) {
		struct tally *row = tallies + (z >> shift) * reduction->across;
		for (uint32_t x = 0; x < 16; x++) {
			uint32_t cell = first + z * 16 + x;
			struct tally *tally = &row[x >> shift];
			struct overhead *overhead = &reduction->overhead[z * 16 + x];
			struct far_paint *paint = &paints[reduction->states[cell]];
			if (paint->look.tint != TINT_FIXED &&
			    paint->biome != section_biome(section, cell)) {
				far_paint_mix(paint, reduction->field->style.pack,
					      section_biome(section, cell));
			}
			if (paint->look.kind != FAR_SOLID) {
				*overhead = (struct overhead){paint->top, paint->look.cover,
							      reduction->sky[cell],
							      reduction->block[cell], false};
				tally->sky += overhead->sky;
				tally->block += overhead->block;
				if (paint->look.kind == FAR_WATER) {
					tally->water += paint->top;
					tally->water_count++;
				}
				continue;
			}
			tally->side += paint->side;
			tally->solid_count++;
			if (!overhead->solid) {
				overhead->solid = true;
				tally->side += paint->side * (SURFACE_WEIGHT - 1);
				tally->top += covered(paint->top, overhead);
				tally->top_sky += overhead->sky;
				tally->top_block += MAX(overhead->block, reduction->block[cell]);
				tally->top_count++;
			}
		}
	}
}

/* Rounded up, so that a cell is dark only if all of it is. */
static uint8_t mean_light(uint32_t sum, uint32_t count)
{
	return (uint8_t)(sum ? (sum * 16 + count - 1) / count : 0);
}

/*
 * As many blocks as one row of it make a cell solid. That keeps thin walls, and favours the high
 * ground and the treetops, which is what a low angle shows.
 */
static struct far_cell cell_of_tally(const struct tally *tally, uint32_t width, bool has_sky)
{
	uint32_t open = width * width - tally->solid_count;
	struct far_cell cell = {.sky = mean_light(tally->sky, open),
				.block = mean_light(tally->block, open)};
	if (tally->solid_count >= width) {
		cell.kind = FAR_SOLID;
		cell.side = color_sum_mean(
			tally->side, tally->solid_count + tally->top_count * (SURFACE_WEIGHT - 1));
		cell.sealed = open == 0 || (has_sky && !tally->sky && !tally->water_count);
	} else if (tally->water_count >= width) {
		cell.kind = FAR_WATER;
		cell.side = color_sum_mean(tally->water, tally->water_count);
	}
	if (tally->top_count) {
		cell.top = color_sum_mean(tally->top, tally->top_count);
		cell.top_count = (uint16_t)tally->top_count;
		cell.top_sky = mean_light(tally->top_sky, tally->top_count);
		cell.top_block = mean_light(tally->top_block, tally->top_count);
	}
	return cell;
}

/* Room for `count` more layers. */
static struct far_cell *add_layers(struct reduction *reduction, uint32_t count)
{
	struct far_field *field = reduction->field;
	size_t added = (size_t)count * reduction->across * reduction->across;
	if (alloc_reserve(&field->cells, &field->cell_capacity, field->cell_count + added,
			  sizeof(*field->cells)) < 0) {
		return nullptr;
	}
	field->cell_count += added;
	reduction->layers += count;
	return field->cells + field->cell_count - added;
}

/* `index` counts the cells of layer `y`. */
static void mask_cell(const struct reduction *reduction, const struct visibility *visibility,
		      uint32_t y, uint32_t index, struct far_cell *cell)
{
	uint32_t corner = (index / reduction->across * 16 + index % reduction->across)
			  << reduction->shift;
	struct far_square square = {y * SECTION_LAYER_CELLS + corner, 1U << reduction->shift,
				    cell->kind};
	cell->masked =
		far_masked_faces(visibility, reduction->field->paints, reduction->states, square) &
		SHOW_FACES;
	/* The faces that it lays open take their light from it, though none of it may be open. */
	cell->sky = MAX(cell->sky, (uint8_t)(visibility->min_sky * 16));
	cell->block = MAX(cell->block, (uint8_t)(visibility->min_block * 16));
}

static int reduce_section(struct reduction *reduction, const struct section *section,
			  const struct visibility *visibility)
{
	unpack(reduction, section, visibility);
	struct far_cell *out = add_layers(reduction, 16);
	if (!out) {
		return -ENOMEM;
	}
	uint32_t count = reduction->across * reduction->across;
	struct tally tallies[MAX_CELLS_ACROSS * MAX_CELLS_ACROSS];
	for (uint32_t y = 16; y-- > 0;) {
		memset(tallies, 0, count * sizeof(*tallies));
		tally_layer(reduction, section, y * SECTION_LAYER_CELLS, tallies);
		for (uint32_t i = 0; i < count; i++, out++) {
			*out = cell_of_tally(&tallies[i], 1U << reduction->shift,
					     reduction->field->style.has_sky);
			if (visibility && visibility->by_cell && out->kind != FAR_AIR) {
				mask_cell(reduction, visibility, y, i, out);
			}
			reduction->roofed |= (uint64_t)(out->kind == FAR_SOLID) << i;
		}
	}
	return 0;
}

/* The first section that daylight reaches, or that is empty. Those under it are rock and caves. */
static uint32_t lowest_open_section(const struct column *column)
{
	uint32_t index = 0;
	for (; index < column->section_count; index++) {
		const struct section *section = column->sections[index];
		if (section->all_air || section->sky.nibbles || section->sky.uniform) {
			break;
		}
	}
	return index;
}

static bool has_hidden_states(const struct far_field *field, const struct column *column)
{
	for (uint32_t i = 0; field->style.restyling_count && i < column->section_count; i++) {
		const struct section *section = column->sections[i];
		for (uint32_t entry = 0; entry < section->palette_count; entry++) {
			if (field->paints[section->palette[entry]].hidden) {
				return true;
			}
		}
	}
	return false;
}

static bool is_buried(const struct reduction *reduction)
{
	uint32_t count = reduction->across * reduction->across;
	const struct far_cell *last =
		reduction->field->cells + reduction->field->cell_count - count;
	for (uint32_t i = 0; i < count; i++) {
		/* Water that is dark only for its depth still has a floor to be found. */
		if (!(reduction->roofed >> i & 1) || (last[i].kind != FAR_SOLID && last[i].sky) ||
		    last[i].kind == FAR_WATER) {
			return false;
		}
	}
	return true;
}

/* One solid layer, which stands for all that is under it. */
static int add_bedding(struct reduction *reduction)
{
	struct far_cell *out = add_layers(reduction, 1);
	uint32_t count = reduction->across * reduction->across;
	for (uint32_t i = 0; out && i < count; i++) {
		const struct far_cell *solid = &out[i] - count;
		while (solid->kind != FAR_SOLID) {
			solid -= count;
		}
		out[i] = (struct far_cell){.side = solid->side, .kind = FAR_SOLID, .sealed = true};
	}
	return out ? 0 : -ENOMEM;
}

/* Caves cannot be seen from far away, and have more faces than the surface does. */
static void fill_caves(struct far_cell *cells, size_t stride, uint32_t layers)
{
	uint32_t surface = layers; /* the first solid layer */
	uint32_t ceiling = 0;
	bool dark = false;
	for (uint32_t layer = 0; layer < layers; layer++) {
		const struct far_cell *cell = &cells[layer * stride];
		if (cell->kind != FAR_SOLID) {
			dark &= cell->sky == 0;
			continue;
		}
		surface = MIN(surface, layer);
		if (dark && layer - ceiling - 1 <= MAX(ceiling - surface, SMALL_GAP_BLOCKS)) {
			for (uint32_t gap = ceiling + 1; gap < layer; gap++) {
				cells[gap * stride] = (struct far_cell){
					.side = cell->side, .kind = FAR_SOLID, .sealed = true};
			}
		}
		ceiling = layer;
		dark = true;
	}
}

static void place_stacks(struct reduction *reduction, int32_t x, int32_t z, struct far_stack stack,
			 bool keep_caves)
{
	int32_t across = (int32_t)reduction->across;
	for (int32_t i = 0; i < across * across; i++, stack.first++) {
		int32_t cell_x = x * across + i % across;
		int32_t cell_z = z * across + i / across;
		if (MIN(cell_x, cell_z) < -1 || MAX(cell_x, cell_z) > FAR_PATCH_CELLS) {
			continue;
		}
		reduction->field->stacks[cell_z + 1][cell_x + 1] = stack;
		if (!keep_caves) {
			fill_caves(reduction->field->cells + stack.first, stack.stride,
				   reduction->layers);
		}
	}
}

int far_field_add(struct far_field *field, int32_t x, int32_t z, const struct column *column,
		  const struct visibility *const *visibility)
{
	uint32_t top = column->section_count;
	while (top > 0 && column->sections[top - 1]->all_air) {
		top--;
	}
	if (top == 0) {
		return 0;
	}
	struct reduction reduction;
	memset(&reduction, 0, offsetof(struct reduction, overhead));
	reduction.field = field;
	reduction.shift = MIN(field->patch.level, 4U);
	reduction.across = 16 >> reduction.shift;
	reduction.first = field->cell_count;
	const struct section *over = top < column->section_count ? column->sections[top] : nullptr;
	for (uint32_t i = 0; i < SECTION_LAYER_CELLS; i++) {
		reduction.overhead[i] = (struct overhead){
			.sky = over ? section_light_at(&over->sky, i) : column->sky_above,
			.block = over ? section_light_at(&over->block_light, i) : 0};
	}
	/* Without daylight nothing tells a cave from the open, and what mods hide lays caves open.
	 */
	bool keep_caves = !field->style.has_sky || visibility || has_hidden_states(field, column);
	uint32_t lowest_open = keep_caves ? 0 : lowest_open_section(column);
	int error = 0;
	for (uint32_t index = top; index-- > 0 && !error;) {
		error = reduce_section(&reduction, column->sections[index],
				       visibility ? visibility[index] : nullptr);
		if (!error && index > 0 && index <= lowest_open && is_buried(&reduction)) {
			error = add_bedding(&reduction);
			break;
		}
	}
	if (error) {
		return error;
	}
	int32_t high = (column->min_section + (int32_t)top) * 16;
	struct far_stack stack = {.first = reduction.first,
				  .stride = reduction.across * reduction.across,
				  .bottom = column->min_section * 16,
				  .low = high - (int32_t)reduction.layers,
				  .high = high,
				  .sky_above = (uint8_t)(column->sky_above * 16)};
	place_stacks(&reduction, x, z, stack, keep_caves);
	return 0;
}
