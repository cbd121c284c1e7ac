/* Counts what one dimension holds, on every worker, in memory that does not grow with the world. */
#pragma once

#include "anvil/save.h"
#include "anvil/states.h"
#include "base/map.h"
#include "base/pool.h"

/* Past this many kinds of entity that cannot be drawn, further kinds are not listed. */
constexpr int CENSUS_KIND_LIMIT = 4096;

struct census_kind {
	uint64_t count;
	char id[];
};

struct census {
	uint64_t chunks, full_chunks, damaged_chunks;
	uint64_t old_chunks; /* full ones from before 1.13 */
	uint64_t unlit_chunks;
	uint64_t unreadable_files;
	uint64_t entities;
	struct map undrawn_entities; /* of struct census_kind */
	/* Cells of each state in full chunks. Unless they were all counted, only zero is exact. */
	uint64_t cells[STATE_LIMIT];
};

/* Waits for the result. Logs the first fault of each file, and no failure of its own. */
int census_take(struct census **census, struct pool *pool, struct states *states,
		const struct dimension *dimension, bool count_all_cells);
void census_destroy(struct census *census);
