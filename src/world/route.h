/* A closed, smooth path through cameras that are passed at equal intervals. */
#pragma once

#include "base/pos.h"

#include <stddef.h>

/* Stop i is at `progress` i, and again every `count` after it. Yaw turns the short way. */
struct camera route_camera(const struct camera *stops, size_t count, double progress);
