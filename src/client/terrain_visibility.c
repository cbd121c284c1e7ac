/* Asks the hooks for each section's visibility, and keeps one copy of each distinct answer. */
#include "client/terrain_parts.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define HEADER_BYTES offsetof(struct visibility, cells)

struct decision *decision_retain(struct decision *decision)
{
	if (decision) {
		decision->references++;
	}
	return decision;
}

void decision_release(struct terrain *terrain, struct decision *decision)
{
	if (decision && --decision->references == 0) {
		map_remove(&terrain->decisions, decision->key);
		free(decision);
	}
}

/* Turns the spare decision, just filled in, into a reference. False when out of memory. */
static bool intern(struct terrain *terrain, struct decision **decision)
{
	struct decision *spare = terrain->spare_decision;
	struct visibility *answer = &spare->visibility;
	answer->by_cell &= !answer->hide_terrain;
	*decision = nullptr;
	if (!answer->hide_terrain && !answer->by_cell && !answer->min_sky && !answer->min_block) {
		return true;
	}
	spare->key = XXH3_64bits(answer, answer->by_cell ? sizeof(*answer) : HEADER_BYTES);
	*decision = decision_retain(map_get(&terrain->decisions, spare->key));
	if (!*decision && map_put(&terrain->decisions, spare->key, spare) == 0) {
		spare->references = 1;
		*decision = spare;
		terrain->spare_decision = nullptr;
	}
	return *decision;
}

/* False if the hook invalidated anything, when `column` may be gone. */
static bool ask(struct terrain *terrain, const struct terrain_column *column, int32_t y)
{
	const struct column *columns[AROUND_COLUMNS];
	terrain_borrow_columns(terrain->options.world, column->pos, columns);
	for (int i = 0; i < AROUND_COLUMNS; i++) {
		column_retain(columns[i]);
	}
	struct neighbourhood around;
	neighbourhood_init(&around, columns, y);
	uint64_t changes = terrain->changes;
	memset(&terrain->spare_decision->visibility, 0, HEADER_BYTES);
	terrain->hooks->decide(terrain->hooks, &around, &terrain->spare_decision->visibility);
	for (int i = 0; i < AROUND_COLUMNS; i++) {
		column_release(columns[i]);
	}
	return changes == terrain->changes;
}

bool terrain_decide(struct terrain *terrain, struct terrain_column *column, int32_t y,
		    struct terrain_slice *slice)
{
	struct terrain_section *section = terrain_section_at(column, y);
	if (!section || section->decided) {
		return true;
	}
	if (!terrain->spare_decision) {
		terrain->spare_decision = malloc(sizeof(*terrain->spare_decision));
	}
	if (!terrain->spare_decision || !terrain_slice_allows(slice)) {
		return false;
	}
	struct section_pos pos = {column->pos.x, y, column->pos.z};
	section->decided = true;
	bool undisturbed = ask(terrain, column, y);
	section = terrain_section_at(terrain_column_at(terrain, pos.x, pos.z), y);
	if (!section || !section->decided) {
		return false;
	}
	struct decision *decision;
	if (!intern(terrain, &decision)) {
		section->decided = false;
		return false;
	}
	if (section->ever_decided && decision != section->decision) {
		terrain_dirty_around(terrain, pos);
	}
	decision_release(terrain, section->decision);
	section->decision = decision;
	section->ever_decided = true;
	return undisturbed;
}
