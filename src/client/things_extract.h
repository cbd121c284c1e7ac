/* Turns the things of the loaded columns into one view's list. Owner thread only. */
#pragma once

#include "client/things.h"
#include "cull/sight.h"
#include "world/things/column_things.h"

constexpr int DISTANCE_RANKS = 512;

struct shown_column {
	struct column_pos pos;
	uint64_t first_id; /* its things are numbered from here, and no number is used twice */
	struct column_things things;
};

/* Zeroed at first. What it holds is kept from frame to frame. */
struct things_extractor {
	struct sight *sights[VIEW_LIMIT];
	struct seen_thing *seen;
	size_t seen_count, seen_capacity;
	/* The figures by key, so that the order of drawing is the same in every run. */
	const struct figure *order[FIGURE_LIMIT];
	uint32_t ordered_count;
	/* Counts of instances, and then where the next one goes. */
	uint32_t by_figure[FIGURE_LIMIT], by_distance[DISTANCE_RANKS];
};

/* For new figures. */
void things_extractor_reset(struct things_extractor *extractor);
void things_extractor_finish(struct things_extractor *extractor);

/* `list` is empty but for its figures. */
int things_extractor_run(struct things_extractor *extractor, const struct shown_column *columns,
			 size_t column_count, const struct things_request *request,
			 struct thing_list *list);
