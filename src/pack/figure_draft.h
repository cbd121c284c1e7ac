/* A figure in the making, and its makers, for figures.c. */
#pragma once

#include "base/table.h"
#include "pack/figures.h"

struct figure_draft {
	struct figure_vertex vertices[4 * FIGURE_MAX_QUADS];
	uint32_t quad_count;
	bool translucent;
	enum figure_needs needs;
	float low[3], high[3];
	bool last_is_paired;
};

struct figure_corner {
	float position[3], uv[2];
};

struct figure_face {
	struct figure_corner corners[4]; /* counter-clockwise from the front */
	uint32_t color;
	enum figure_mapping mapping;
	uint16_t sprite;
	const struct image *skin; /* if it is known */
	bool pairs;               /* it may share a quad with the face before it */
};

void figure_begin(struct figure_draft *draft);
/* A face with no area, with nothing on its part of the skin, or past the limit is left out. */
void figure_add_face(struct figure_draft *draft, const struct figure_face *face);

void figure_from_boxes(struct figure_draft *draft, const struct table *table, const char *name,
		       struct figure_style style, const struct image *skin);
void figure_from_model(struct figure_draft *draft, struct pack *pack, const struct model *model,
		       uint32_t tint);
void figure_from_block(struct figure_draft *draft, struct pack *pack, state_id state);
void figure_from_outline(struct figure_draft *draft, const struct image *image);
