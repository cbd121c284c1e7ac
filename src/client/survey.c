#include "client/survey.h"

#include "base/util.h"

#include <errno.h>
#include <stdlib.h>

constexpr int MAX_COLUMNS_KEPT = 1500;
#define UNMEASURED INT32_MAX

struct entry {
	const struct column *column;
	int32_t ground[16][16];
};

void survey_init(struct survey *survey, const struct flight_site *site)
{
	*survey = (struct survey){.site = site,
				  .store = store_create(pack_states(site->pack), site->dimension)};
	survey->failed = !survey->store;
}

int survey_finish(struct survey *survey)
{
	for (size_t i = 0; i < survey->columns.capacity; i++) {
		struct entry *entry = survey->columns.entries[i].value;
		if (entry) {
			column_release(entry->column);
			free(entry);
		}
	}
	map_finish(&survey->columns);
	store_destroy(survey->store);
	return survey->failed ? -ENOMEM : 0;
}

static const struct column *read_column(struct survey *survey, struct column_pos pos)
{
	const struct column *column = nullptr;
	int error = survey->failed ? -ENOMEM : store_read(survey->store, pos, &column);
	survey->failed = error == -ENOMEM;
	return error == 0 ? column : nullptr;
}

/* nullptr where there is no column. */
static struct entry *entry_of(struct survey *survey, struct column_pos pos)
{
	struct entry *entry = map_get(&survey->columns, column_key(pos));
	if (!entry && !survey->failed && survey->columns_kept < MAX_COLUMNS_KEPT) {
		entry = malloc(sizeof(*entry));
		if (!entry || map_put(&survey->columns, column_key(pos), entry) < 0) {
			free(entry);
			survey->failed = true;
			return nullptr;
		}
		entry->column = read_column(survey, pos);
		survey->columns_kept += entry->column != nullptr;
		for (size_t i = 0; i < 256; i++) {
			entry->ground[i / 16][i % 16] = UNMEASURED;
		}
	}
	return entry && entry->column ? entry : nullptr;
}

const struct column *survey_column(struct survey *survey, struct column_pos pos)
{
	const struct entry *entry = entry_of(survey, pos);
	return entry ? entry->column : nullptr;
}

bool survey_is_visible(const struct survey *survey, state_id state)
{
	if (state == STATE_AIR) {
		return false;
	}
	const struct block *block = pack_block(survey->site->pack, state);
	return block->part_count > 0 || block->fluid || block->flags & BLOCK_ENTITY_DRAWN;
}

static uint32_t weigh_top_section(const struct survey *survey, const struct column *column)
{
	uint32_t count = 0;
	for (uint32_t i = column ? column->section_count : 0; count == 0 && i-- > 0;) {
		const struct section *section = column->sections[i];
		for (uint32_t j = 0; !section->all_air && j < section->palette_count; j++) {
			state_id state = section->palette[j];
			/* What is under water counts for little. */
			if (survey_is_visible(survey, state)) {
				count += pack_block(survey->site->pack, state)->fluid ? 1 : 4;
			}
		}
	}
	return count;
}

uint32_t survey_probe(struct survey *survey, struct column_pos pos)
{
	const struct entry *entry = map_get(&survey->columns, column_key(pos));
	const struct column *column =
		entry ? column_retain(entry->column) : read_column(survey, pos);
	uint32_t richness = weigh_top_section(survey, column);
	column_release(column);
	return richness;
}

static int32_t measure_ground(const struct survey *survey, const struct column *column,
			      uint32_t place)
{
	for (uint32_t i = column->section_count; i-- > 0;) {
		const struct section *section = column->sections[i];
		for (uint32_t y = 16; !section->all_air && y-- > 0;) {
			if (survey_is_visible(survey, section_state(section, y << 8 | place))) {
				return (column->min_section + (int32_t)i) * 16 + (int32_t)y;
			}
		}
	}
	return SURVEY_NO_GROUND;
}

int32_t survey_ground(struct survey *survey, int32_t x, int32_t z)
{
	struct entry *entry = entry_of(survey, (struct column_pos){x >> 4, z >> 4});
	if (!entry) {
		return SURVEY_NO_GROUND;
	}
	int32_t *ground = &entry->ground[z & 15][x & 15];
	if (*ground == UNMEASURED) {
		*ground =
			measure_ground(survey, entry->column, cell_of((struct block_pos){x, 0, z}));
	}
	return *ground;
}

bool survey_has_room(struct survey *survey, const struct camera *camera)
{
	struct block_pos eye = camera_block(camera);
	for (int32_t i = 0; i < 27; i++) {
		struct block_pos pos = {eye.x + i % 3 - 1, eye.y + i / 9 - 1,
					eye.z + i / 3 % 3 - 1};
		const struct column *column = survey_column(survey, column_of(pos));
		if (column && survey_is_visible(survey, column_state(column, pos))) {
			return false;
		}
	}
	return true;
}
