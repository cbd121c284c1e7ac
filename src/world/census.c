#include "world/census.h"

#include "anvil/store.h"
#include "base/util.h"
#include "world/entity_kinds.h"

#include <errno.h>
#include <stdlib.h>

struct survey {
	const struct dimension *dimension;
	struct entity_kinds *kinds;
	bool count_all_cells;
	struct region_pos *regions;
	size_t region_count;
	_Atomic size_t next_region;
	uint32_t running;
};

/* One worker's share. It takes regions until none is left. */
struct counter {
	struct job job;
	struct survey *survey;
	struct store *store;
	struct census *census;
	int error;
};

static bool has_new_state(const struct census *census, const struct section *section)
{
	for (uint32_t i = 0; i < section->palette_count; i++) {
		if (!census->cells[section->palette[i]]) {
			return true;
		}
	}
	return false;
}

static void count_cells(struct census *census, const struct section *section)
{
	uint32_t bits = section->bits;
	if (!bits) {
		census->cells[section->palette[0]] += SECTION_CELLS;
		return;
	}
	/* Neighbours are mostly alike, so one table would make each addition wait for the last. */
	uint16_t tallies[4][SECTION_CELLS];
	uint32_t values = 1U << bits;
	for (size_t i = 0; i < 4; i++) {
		memset(tallies[i], 0, values * sizeof(uint16_t));
	}
	const uint64_t *words = section->indices;
	for (uint32_t left = SECTION_CELLS, per_word = 64 / bits; left > 0; words++) {
		uint32_t count = MIN(per_word, left);
		uint64_t word = *words;
		left -= count;
		if (((word ^ word >> bits) & UINT64_MAX >> (64 - (per_word - 1) * bits)) == 0) {
			tallies[0][word & (values - 1)] += (uint16_t)count;
			continue;
		}
		for (uint32_t i = 0; i < count; i++, word >>= bits) {
			tallies[i & 3][word & (values - 1)]++;
		}
	}
	for (uint32_t i = 0; i < values; i++) {
		census->cells[section->palette[i < section->palette_count ? i : 0]] +=
			(uint64_t)tallies[0][i] + tallies[1][i] + tallies[2][i] + tallies[3][i];
	}
}

static int add_kind(struct census *census, const char *id, uint64_t count)
{
	uint64_t key = map_text_key(id);
	struct census_kind *kind = map_get(&census->undrawn_entities, key);
	if (!kind && census->undrawn_entities.count < CENSUS_KIND_LIMIT) {
		kind = calloc(1, sizeof(*kind) + strlen(id) + 1);
		if (!kind || map_put(&census->undrawn_entities, key, kind) < 0) {
			free(kind);
			return -ENOMEM;
		}
		memcpy(kind->id, id, strlen(id) + 1);
	}
	if (kind) {
		kind->count += count;
	}
	return 0;
}

static void count_entity(void *user, const char *id, bool drawn)
{
	struct counter *counter = user;
	counter->census->entities++;
	if (!drawn && add_kind(counter->census, id, 1) < 0) {
		counter->error = -ENOMEM;
	}
}

static void count_column(struct counter *counter, const struct column *column)
{
	struct census *census = counter->census;
	census->unlit_chunks += !column->lit;
	for (uint32_t i = 0; i < column->section_count; i++) {
		if (counter->survey->count_all_cells ||
		    has_new_state(census, column->sections[i])) {
			count_cells(census, column->sections[i]);
		}
	}
	entity_kinds_visit(counter->survey->kinds, column, count_entity, counter);
}

static void count_region(struct counter *counter, struct region_pos region)
{
	struct census *census = counter->census;
	const char *folder = counter->survey->dimension->region_folder;
	const struct region_file *file = store_region(counter->store, region);
	census->unreadable_files += file->error != 0;
	bool reported[2] = {false, false}; /* about the file of blocks, and that of entities */
	for (uint32_t slot = 0; slot < REGION_SLOTS && !counter->error; slot++) {
		struct column_pos pos = region_column(region, slot);
		const struct column *column;
		int error = store_read_whole(counter->store, pos, &column);
		census->chunks += file->header.locations[slot] != 0;
		census->full_chunks += column || error == -ENOTSUP;
		census->old_chunks += error == -ENOTSUP;
		census->damaged_chunks += !column && error == -EBADMSG && !file->error;
		if (error == -EBADMSG && !reported[column != nullptr]) {
			char entities[PATH_MAX];
			reported[column != nullptr] = true;
			region_warn(column ? region_entity_folder(entities, folder) : folder, pos,
				    store_problem(counter->store));
		}
		if (error == -ENOMEM) {
			counter->error = error;
		}
		if (column) {
			count_column(counter, column);
			column_release(column);
		}
	}
}

static void run_counter(struct job *job, [[maybe_unused]] uint32_t worker)
{
	struct counter *counter = CONTAINER_OF(job, struct counter, job);
	struct survey *survey = counter->survey;
	for (size_t i; !counter->error && (i = survey->next_region++) < survey->region_count;) {
		count_region(counter, survey->regions[i]);
	}
}

static void counter_done(struct job *job)
{
	CONTAINER_OF(job, struct counter, job)->survey->running--;
}

static int add_census(struct census *total, const struct census *part, uint32_t state_count)
{
	total->chunks += part->chunks;
	total->full_chunks += part->full_chunks;
	total->damaged_chunks += part->damaged_chunks;
	total->old_chunks += part->old_chunks;
	total->unlit_chunks += part->unlit_chunks;
	total->unreadable_files += part->unreadable_files;
	total->entities += part->entities;
	for (uint32_t i = 0; i < state_count; i++) {
		total->cells[i] += part->cells[i];
	}
	for (size_t i = 0; i < part->undrawn_entities.capacity; i++) {
		const struct census_kind *kind = part->undrawn_entities.entries[i].value;
		if (kind && add_kind(total, kind->id, kind->count) < 0) {
			return -ENOMEM;
		}
	}
	return 0;
}

static int run_survey(struct survey *survey, struct pool *pool, struct states *states,
		      struct census *total)
{
	struct counter counters[POOL_MAX_WORKERS];
	size_t count = MIN(pool_size(pool), survey->region_count);
	for (size_t i = 0; i < count; i++) {
		struct counter *counter = &counters[i];
		*counter = (struct counter){.job = {.run = run_counter, .done = counter_done},
					    .survey = survey,
					    .store = store_create(states, survey->dimension),
					    .census = calloc(1, sizeof(*total))};
		if (counter->store && counter->census && pool_submit(pool, &counter->job) == 0) {
			survey->running++;
		} else {
			counter->error = -ENOMEM;
		}
	}
	while (survey->running) {
		pool_wait(pool);
	}
	int error = 0;
	for (size_t i = 0; i < count; i++) {
		error = error ? error : counters[i].error;
		error = error ? error : add_census(total, counters[i].census, states_count(states));
		store_destroy(counters[i].store);
		census_destroy(counters[i].census);
	}
	return error;
}

int census_take(struct census **census, struct pool *pool, struct states *states,
		const struct dimension *dimension, bool count_all_cells)
{
	struct survey survey = {.dimension = dimension,
				.kinds = entity_kinds_create(),
				.count_all_cells = count_all_cells};
	*census = calloc(1, sizeof(**census));
	int error = *census && survey.kinds ? region_list(dimension->region_folder, &survey.regions,
							  &survey.region_count)
					    : -ENOMEM;
	error = error ? error : run_survey(&survey, pool, states, *census);
	free(survey.regions);
	entity_kinds_destroy(survey.kinds);
	if (error) {
		census_destroy(*census);
		*census = nullptr;
	}
	return error;
}

void census_destroy(struct census *census)
{
	if (!census) {
		return;
	}
	for (size_t i = 0; i < census->undrawn_entities.capacity; i++) {
		free(census->undrawn_entities.entries[i].value);
	}
	map_finish(&census->undrawn_entities);
	free(census);
}
