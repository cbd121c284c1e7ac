/* The demo world: endless, and the same on every run. Any thread. */
#pragma once

#include "anvil/column.h"

constexpr int DEMO_MIN_Y = 0;
constexpr int DEMO_HEIGHT = 192;
constexpr int DEMO_TIME = 2200; /* of day, in ticks */

/* For world_options.generate. The column is not lit. nullptr when out of memory. */
const struct column *demo_generate(struct states *states, struct column_pos pos);

/* The flight: smooth, endless and clear of the ground. It begins with the best view. */
struct camera demo_camera(double seconds);
