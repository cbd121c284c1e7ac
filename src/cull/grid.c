#include "cull/grid.h"

#include "base/map.h"
#include "base/util.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define OCCLUDER_BYTES sizeof(((struct mesh *)nullptr)->occluders)
/* Columns grow by this many sections, since theirs are published in any order. */
constexpr int GROWTH_STEP = 8;

struct grid {
	struct map columns;
	uint64_t revision;
	int32_t low, high;
	uint16_t all_occlude[256]; /* shared by the many sections of solid rock */
};

static const struct grid_section open_section = {.connectivity = CONNECTIVITY_OPEN};

struct grid *grid_create(void)
{
	struct grid *grid = calloc(1, sizeof(*grid));
	if (grid) {
		memset(grid->all_occlude, 0xff, sizeof(grid->all_occlude));
		grid_clear(grid);
	}
	return grid;
}

static void open_up(struct grid *grid, struct grid_section *section)
{
	if (section->occluders != grid->all_occlude) {
		free((void *)section->occluders);
	}
	*section = open_section;
}

static void destroy_column(struct grid *grid, struct grid_column *column)
{
	for (uint32_t i = 0; i < column->section_count; i++) {
		open_up(grid, &column->sections[i]);
	}
	free(column);
}

void grid_clear(struct grid *grid)
{
	for (size_t i = 0; i < grid->columns.capacity; i++) {
		if (grid->columns.entries[i].value) {
			destroy_column(grid, grid->columns.entries[i].value);
		}
	}
	map_finish(&grid->columns);
	grid->low = INT32_MAX;
	grid->high = INT32_MIN;
	grid->revision++;
}

void grid_destroy(struct grid *grid)
{
	if (grid) {
		grid_clear(grid);
		free(grid);
	}
}

static struct grid_section *section_in(const struct grid_column *column, int32_t y)
{
	uint32_t index = column ? (uint32_t)(y - column->min_section) : 0;
	return column && index < column->section_count ? &column->sections[index] : nullptr;
}

static uint64_t key_of(struct section_pos pos)
{
	return column_key((struct column_pos){pos.x, pos.z});
}

/* The column that has room for the section. */
static struct grid_column *reach(struct grid *grid, struct section_pos pos)
{
	struct grid_column *old = map_get(&grid->columns, key_of(pos));
	if (section_in(old, pos.y)) {
		return old;
	}
	int32_t low = pos.y & -GROWTH_STEP;
	int32_t end = low + GROWTH_STEP;
	if (old) {
		low = MIN(low, old->min_section);
		end = MAX(end, old->min_section + (int32_t)old->section_count);
	}
	uint32_t count = (uint32_t)(end - low);
	struct grid_column *column = malloc(
		sizeof(*column) + count * (sizeof(*column->slots) + sizeof(*column->sections)));
	if (!column || map_put(&grid->columns, key_of(pos), column) < 0) {
		free(column);
		return nullptr;
	}
	*column = (struct grid_column){low, count, old ? old->published : 0,
				       old ? old->since : grid->revision + 1,
				       (struct grid_section *)(void *)(column->slots + count)};
	for (int32_t y = low; y < end; y++) {
		const struct grid_section *kept = section_in(old, y);
		*section_in(column, y) = kept ? *kept : open_section;
		column->slots[y - low] = kept ? old->slots[y - old->min_section] : 0;
	}
	free(old);
	return column;
}

int grid_publish(struct grid *grid, struct section_pos pos, const struct mesh *mesh, uint32_t slot)
{
	static const uint16_t none_occlude[256];
	uint16_t *copy = nullptr;
	bool solid = memcmp(mesh->occluders, grid->all_occlude, OCCLUDER_BYTES) == 0;
	if (!solid && memcmp(mesh->occluders, none_occlude, OCCLUDER_BYTES) != 0) {
		copy = malloc(OCCLUDER_BYTES);
		if (!copy) {
			return -ENOMEM;
		}
		memcpy(copy, mesh->occluders, OCCLUDER_BYTES);
	}
	struct grid_column *column = reach(grid, pos);
	if (!column) {
		free(copy);
		return -ENOMEM;
	}
	struct grid_section *section = section_in(column, pos.y);
	column->published += !section->published;
	open_up(grid, section);
	*section = (struct grid_section){.published = true,
					 .connectivity = mesh->connectivity,
					 .occluders = solid ? grid->all_occlude : copy};
	column->slots[pos.y - column->min_section] = slot;
	grid->low = MIN(grid->low, pos.y);
	grid->high = MAX(grid->high, pos.y);
	grid->revision++;
	return 0;
}

void grid_retract(struct grid *grid, struct section_pos pos)
{
	struct grid_column *column = map_get(&grid->columns, key_of(pos));
	struct grid_section *section = section_in(column, pos.y);
	if (!section || !section->published) {
		return;
	}
	open_up(grid, section);
	column->slots[pos.y - column->min_section] = 0;
	grid->revision++;
	if (--column->published == 0) {
		destroy_column(grid, map_remove(&grid->columns, key_of(pos)));
	}
}

bool grid_height(const struct grid *grid, int32_t *low, int32_t *high)
{
	*low = grid->low;
	*high = grid->high;
	return grid->columns.count != 0;
}

uint64_t grid_revision(const struct grid *grid)
{
	return grid->revision;
}

const struct grid_column *grid_column(const struct grid *grid, struct column_pos pos)
{
	return map_get(&grid->columns, column_key(pos));
}

const struct grid_section *grid_section(const struct grid *grid, struct section_pos pos)
{
	return section_in(map_get(&grid->columns, key_of(pos)), pos.y);
}

uint32_t grid_slot(const struct grid *grid, struct section_pos pos)
{
	const struct grid_column *column = map_get(&grid->columns, key_of(pos));
	return section_in(column, pos.y) ? column->slots[pos.y - column->min_section] : 0;
}
