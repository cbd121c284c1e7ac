/* What the game keeps in code about its blocks, from data/block-facts.tsv. */
#pragma once

#include "base/table.h"
#include "pack/blocks.h"

enum fact {
	FACT_DRAWN,
	FACT_FLUID,
	FACT_EMISSION,
	FACT_GLOW,
	FACT_OPACITY,
	FACT_SHAPES_LIGHT,
	FACT_SHADES,
	FACT_SOLID,
	FACT_KIN,
	FACT_TINT,
	FACT_OFFSET_XZ,
	FACT_OFFSET_Y,
	FACT_SEED_FROM,
	FACT_COUNT
};

/* The table's rows that name one block. */
struct block_facts {
	const struct table_row **rows;
	size_t count;
};

int block_facts_init(struct block_facts *facts, struct arena *arena, const struct table *table,
		     const char *name);
/* Each fact's value for a state of that block; nullptr where the table has none. */
void block_facts_read(const struct block_facts *facts, const struct block_state *state,
		      const char *values[FACT_COUNT]);
