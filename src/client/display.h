/* The presenter that shows frames on every connected output. Owner thread only. */
#pragma once

#include "base/loop.h"
#include "client/presenter.h"

constexpr int DISPLAY_ROTATE_AUTO = -1;

/* The strings may be nullptr, and are borrowed for the presenter's life. */
struct display_options {
	const char *device; /* a card's node, or a link to it */
	const char *output; /* connector names, with commas between; nullptr for all */
	const char *mode;   /* WxH or WxH@HZ */
	int rotate;         /* 0, 90, 180 or 270 clockwise; or as the panel is mounted */
	bool kiosk;         /* Ctrl+Alt+Fn does not switch VT */
};

/* `options` is copied. nullptr when out of memory. Nothing is opened before start(). */
struct presenter *display_create(struct loop *loop, const struct display_options *options,
				 enum target_color color);
