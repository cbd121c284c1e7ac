/* The demo world: endless, and the same on every run. Any thread. */
#pragma once

#include "anvil/column.h"

#define DEMO_MIN_Y 0
#define DEMO_HEIGHT 192
#define DEMO_TIME 2200 /* of day, in ticks */

/* For world_options.generate. The column is not lit. NULL when out of memory. */
const struct column *demo_generate(struct states *states, struct column_pos pos);

/* The flight: smooth, endless and clear of the ground. It begins with the best view. */
struct camera demo_camera(double seconds);
