/* The few columns of a save that placing the camera looks at, read on demand and kept. */
#pragma once

#include "anvil/store.h"
#include "base/map.h"
#include "client/flight.h"

#define SURVEY_NO_GROUND INT32_MIN

struct survey {
	const struct flight_site *site;
	struct store *store;
	struct map columns;
	size_t columns_kept; /* past a limit, the rest count as absent */
	bool failed;         /* sticky: memory ran out */
};

void survey_init(struct survey *survey, const struct flight_site *site);
/* Returns -ENOMEM if the survey has failed. */
int survey_finish(struct survey *survey);

/* nullptr where there is no finished chunk. */
const struct column *survey_column(struct survey *survey, struct column_pos pos);
/* How varied the top of a column is; 0 if nothing in it is visible. Does not keep the column. */
uint32_t survey_probe(struct survey *survey, struct column_pos pos);
/* The y of the highest visible block, or SURVEY_NO_GROUND. */
int32_t survey_ground(struct survey *survey, int32_t x, int32_t z);
bool survey_is_visible(const struct survey *survey, state_id state);
/* Whether no block is visible in the cell of the camera or next to it. */
bool survey_has_room(struct survey *survey, const struct camera *camera);
