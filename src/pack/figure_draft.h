/* The makers of figures, for figures.c. */
#pragma once

#include "base/table.h"
#include "pack/figures.h"

struct figure_draft {
	struct figure_vertex vertices[4 * FIGURE_MAX_QUADS];
	uint32_t quad_count;
	bool translucent;
};

/* Works out its normal. A quad with no area, or past the limit, is left out. */
void figure_add_quad(struct figure_draft *draft, const struct figure_vertex corners[4]);

void figure_from_boxes(struct figure_draft *draft, const struct table *table, const char *name,
		       struct figure_style style);
void figure_from_model(struct figure_draft *draft, struct pack *pack, const struct model *model,
		       uint32_t tint);
void figure_from_block(struct figure_draft *draft, struct pack *pack, state_id state);
void figure_from_outline(struct figure_draft *draft, const struct image *image);
