#include "anvil/column.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct column *column_create(struct column_pos pos, int32_t min_section, uint32_t section_count)
{
	struct column *column =
		calloc(1, sizeof(*column) + section_count * sizeof(column->sections[0]));
	if (column) {
		atomic_init(&column->references, 1);
		column->pos = pos;
		column->min_section = min_section;
		column->section_count = section_count;
	}
	return column;
}

int column_set_records(struct column_records *field, struct column_records records)
{
	uint8_t *copy = nullptr;
	if (records.count > 0) {
		copy = malloc(records.size);
		if (!copy) {
			return -ENOMEM;
		}
		memcpy(copy, records.nbt, records.size);
	}
	free((void *)field->nbt);
	*field = (struct column_records){copy, copy ? records.size : 0, records.count};
	return 0;
}

/* Fills a place beyond the column's height with what readers take to be there. */
static const struct section *air_beyond(const struct column *column, int32_t y)
{
	static const state_id air[SECTION_CELLS] = {STATE_AIR};
	bool above = y >= column->min_section;
	const biome_id *biomes = nullptr;
	if (column->section_count > 0) {
		biomes = column->sections[above ? column->section_count - 1 : 0]->biomes;
	}
	struct section_light sky = {.uniform = above ? column->sky_above : 0};
	return section_create(air, biomes, sky, (struct section_light){});
}

struct column *column_extend(const struct column *column, int32_t min_section,
			     uint32_t section_count)
{
	struct column *copy = column_create(column->pos, min_section, section_count);
	if (!copy) {
		return nullptr;
	}
	copy->data_version = column->data_version;
	copy->lit = column->lit;
	copy->sky_above = column->sky_above;
	bool failed = column_set_records(&copy->block_entities, column->block_entities) < 0 ||
		      column_set_records(&copy->entities, column->entities) < 0;
	for (uint32_t i = 0; i < section_count && !failed; i++) {
		int32_t y = min_section + (int32_t)i;
		const struct section *section = column_section(column, y);
		copy->sections[i] = section ? section_retain(section) : air_beyond(column, y);
		failed = !copy->sections[i];
	}
	if (failed) {
		column_release(copy);
		return nullptr;
	}
	return copy;
}

struct column *column_copy(const struct column *column)
{
	return column_extend(column, column->min_section, column->section_count);
}

const struct column *column_retain(const struct column *column)
{
	if (column) {
		atomic_fetch_add_explicit(&((struct column *)column)->references, 1,
					  memory_order_relaxed);
	}
	return column;
}

void column_release(const struct column *column)
{
	struct column *owned = (struct column *)column;
	if (!owned || atomic_fetch_sub_explicit(&owned->references, 1, memory_order_acq_rel) > 1) {
		return;
	}
	for (uint32_t i = 0; i < owned->section_count; i++) {
		section_release(owned->sections[i]);
	}
	free((void *)owned->block_entities.nbt);
	free((void *)owned->entities.nbt);
	free(owned);
}

state_id column_state(const struct column *column, struct block_pos pos)
{
	const struct section *section = column_section(column, pos.y >> 4);
	return section ? section_state(section, cell_of(pos)) : STATE_AIR;
}
