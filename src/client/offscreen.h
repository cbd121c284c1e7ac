/* The presenter without a display. Owner thread only. */
#pragma once

#include "client/presenter.h"
#include "client/settings.h"

struct loop;

/*
 * With `refresh_ns` it wants frames at that pace, like a display; with 0 it always wants one.
 * nullptr when out of memory.
 */
struct presenter *offscreen_create(struct loop *loop, struct extent size, enum target_color color,
				   int64_t refresh_ns);
/* nullptr drops the frames. */
void offscreen_set_sink(struct presenter *presenter, struct frame_sink *sink);
/* Through the target's boundary: a zero size suspends it. */
int offscreen_resize(struct presenter *presenter, struct extent size);
/* nullptr while there is no gpu. */
struct target *offscreen_target(const struct presenter *presenter);
