/* The first view of a save: several are tried, and judged by what rays from the eye hit. */
#pragma once

#include "client/survey.h"

struct viewpoint {
	struct camera camera;
	double subject_distance; /* across the ground to what it looks at */
};

struct viewpoint viewpoint_choose(struct survey *survey);
