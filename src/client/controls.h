/* Turns keys, a mouse and fingers into a camera, as the game's spectator mode and a map do. */
#pragma once

#include "base/pos.h"
#include "kms/input.h"

enum action {
	ACTION_NONE,
	ACTION_MOVE, /* the visitor takes the camera */
	ACTION_RESUME,
	ACTION_HELP,
	ACTION_FIGURES,
	ACTION_SCREENSHOT,
	ACTION_WAYPOINT,
	ACTION_QUIT
};

struct finger {
	bool down;
	double x, y;
};

/* A zeroed one is at rest. The caller sets the first three fields whenever it likes. */
struct controls {
	struct camera camera;
	double aspect;       /* the picture's width over its height */
	double focus_blocks; /* how far ahead the point is that a finger turns around */

	uint32_t held; /* a bit for each binding */
	double velocity[3];
	double wheel; /* notches, which scale the speed */
	struct finger fingers[INPUT_MAX_TOUCHES];
};

enum action controls_input(struct controls *controls, const struct input_event *event);
/* Flies on for that long. */
void controls_advance(struct controls *controls, double seconds);
bool controls_touched(const struct controls *controls);
/* A finger or a key that moves the camera is down. */
bool controls_busy(const struct controls *controls);
/* Keeps the camera within `radius` blocks of `centre`. */
void controls_confine(struct controls *controls, const struct camera *centre, double radius);
