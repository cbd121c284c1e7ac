/* One chunk column as a value: immutable, counted, shared between threads. */
#pragma once

#include "anvil/section.h"
#include "base/pos.h"

/* The payload of an NBT list of compounds, kept as stored for whoever draws them. */
struct column_records {
	const uint8_t *nbt;
	uint32_t size, count;
};

struct column {
	_Atomic uint32_t references;
	struct column_pos pos;
	int32_t data_version;
	bool lit;          /* false when light has yet to be computed */
	uint8_t sky_above; /* the sky light over the top section; below the lowest it is 0 */
	struct column_records block_entities, entities;
	int32_t min_section;
	uint32_t section_count;
	const struct section *sections[]; /* from the bottom; none is nullptr */
};

/* For a maker to fill in, with one reference. It takes over the references to its sections. */
struct column *column_create(struct column_pos pos, int32_t min_section, uint32_t section_count);
/* Copies `records` into the column that is being made. */
int column_set_records(struct column_records *field, struct column_records records);
/* Another column with the same contents, for a maker to change. */
struct column *column_copy(const struct column *column);
/* The same over another range of sections, with air in those that are new. */
struct column *column_extend(const struct column *column, int32_t min_section,
			     uint32_t section_count);
/* Both accept nullptr. */
const struct column *column_retain(const struct column *column);
void column_release(const struct column *column);

/* Only the lowest four bits of x and z count. */
state_id column_state(const struct column *column, struct block_pos pos);

/* nullptr outside the column's height, which is air. */
static inline const struct section *column_section(const struct column *column, int32_t y)
{
	uint32_t index = (uint32_t)(y - column->min_section);
	return index < column->section_count ? column->sections[index] : nullptr;
}
