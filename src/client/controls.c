#include "client/controls.h"

#include "base/util.h"
#include "client/values.h"
#include "cull/view.h"

#include <math.h>
#include <string.h>

constexpr double FLY_BLOCKS_PER_S = 10.9;
constexpr double SPRINT_FACTOR = 2.0;
constexpr double EASE_S = 0.15;
constexpr double WHEEL_FACTOR = 1.2;
constexpr double WHEEL_NOTCHES = 16.0;
constexpr double MOUSE_DEGREES = 0.15;  /* for each pixel */
constexpr double TURN_DEGREES = 90.0;   /* for each second */
constexpr double ORBIT_DEGREES = 120.0; /* for a drag as long as the picture is high */
constexpr double ORBIT_PITCH_LIMIT = 89.0;
constexpr double NEAREST_FOCUS = 2.0;
constexpr double FARTHEST_FOCUS = 512.0;
constexpr double SMALLEST_PINCH = 0.02;

enum axis {
	AXIS_NONE,
	AXIS_AHEAD,
	AXIS_RIGHT,
	AXIS_UP,
	AXIS_YAW,
	AXIS_PITCH,
	AXIS_SPRINT
};

static const struct binding {
	uint32_t key;
	enum action action;
	enum axis axis;
	int sign;
} bindings[] = {
	{KEY_W, ACTION_MOVE, AXIS_AHEAD, 1},
	{KEY_S, ACTION_MOVE, AXIS_AHEAD, -1},
	{KEY_D, ACTION_MOVE, AXIS_RIGHT, 1},
	{KEY_A, ACTION_MOVE, AXIS_RIGHT, -1},
	{KEY_SPACE, ACTION_MOVE, AXIS_UP, 1},
	{KEY_LEFTSHIFT, ACTION_MOVE, AXIS_UP, -1},
	{KEY_RIGHT, ACTION_MOVE, AXIS_YAW, 1},
	{KEY_LEFT, ACTION_MOVE, AXIS_YAW, -1},
	{KEY_DOWN, ACTION_MOVE, AXIS_PITCH, 1},
	{KEY_UP, ACTION_MOVE, AXIS_PITCH, -1},
	{KEY_LEFTCTRL, ACTION_NONE, AXIS_SPRINT, 1},
	{KEY_ENTER, .action = ACTION_RESUME},
	{KEY_F1, .action = ACTION_HELP},
	{KEY_H, .action = ACTION_HELP},
	{KEY_F2, .action = ACTION_SCREENSHOT},
	{KEY_F3, .action = ACTION_FIGURES},
	{KEY_F4, .action = ACTION_WAYPOINT},
	{KEY_ESC, .action = ACTION_QUIT},
};

static int axis_value(const struct controls *controls, enum axis axis)
{
	int value = 0;
	for (size_t i = 0; i < ARRAY_LEN(bindings); i++) {
		if (bindings[i].axis == axis && (controls->held >> i & 1)) {
			value += bindings[i].sign;
		}
	}
	return value;
}

static enum action take_key(struct controls *controls, const struct input_event *event)
{
	/* The console's keyboard is off, so Ctrl+C sends no signal. */
	if (event->code == KEY_C && event->pressed && axis_value(controls, AXIS_SPRINT)) {
		return ACTION_QUIT;
	}
	for (size_t i = 0; i < ARRAY_LEN(bindings); i++) {
		if (bindings[i].key == event->code) {
			controls->held = (controls->held & ~(1U << i)) | (uint32_t)event->pressed
										 << i;
			return event->pressed ? bindings[i].action : ACTION_NONE;
		}
	}
	return ACTION_NONE;
}

static void turn(struct camera *camera, double yaw, double pitch, double pitch_limit)
{
	camera->yaw = remainder(camera->yaw + yaw, 360);
	camera->pitch = CLAMP(camera->pitch + pitch, -pitch_limit, pitch_limit);
}

static void move(struct camera *camera, double yaw, double pitch, double blocks)
{
	double way[3];
	camera_forward(&(struct camera){.yaw = yaw, .pitch = pitch}, way);
	camera->x += way[0] * blocks;
	camera->y += way[1] * blocks;
	camera->z += way[2] * blocks;
}

/* Drags are in heights of the picture. The ground follows the finger. */
static void orbit(struct controls *controls, double right, double down)
{
	struct camera *camera = &controls->camera;
	move(camera, camera->yaw, camera->pitch, controls->focus_blocks);
	turn(camera, right * ORBIT_DEGREES, down * ORBIT_DEGREES, ORBIT_PITCH_LIMIT);
	move(camera, camera->yaw, camera->pitch, -controls->focus_blocks);
}

static void pan_and_pinch(struct controls *controls, double right, double down, double spread)
{
	struct camera *camera = &controls->camera;
	double blocks = 2 * controls->focus_blocks * tan(radians(camera->fov) / 2);
	move(camera, camera->yaw + 90, 0, -right * blocks);
	move(camera, camera->yaw, camera->pitch - 90, down * blocks);
	double focus = CLAMP(controls->focus_blocks / spread, NEAREST_FOCUS, FARTHEST_FOCUS);
	move(camera, camera->yaw, camera->pitch, controls->focus_blocks - focus);
	controls->focus_blocks = focus;
}

static double gap(const struct finger *a, const struct finger *b)
{
	return MAX(hypot(a->x - b->x, a->y - b->y), SMALLEST_PINCH);
}

static enum action take_finger(struct controls *controls, const struct input_event *event)
{
	if (event->code >= INPUT_MAX_TOUCHES) {
		return ACTION_NONE;
	}
	struct finger *finger = &controls->fingers[event->code];
	struct finger was = *finger;
	bool down =
		event->type == INPUT_TOUCH_DOWN || (event->type == INPUT_TOUCH_MOVE && was.down);
	*finger = (struct finger){down, event->x * controls->aspect, event->y};
	const struct finger *other = nullptr;
	size_t others = 0;
	for (size_t i = 0; i < INPUT_MAX_TOUCHES; i++) {
		if (i != event->code && controls->fingers[i].down) {
			other = &controls->fingers[i];
			others++;
		}
	}
	if (event->type == INPUT_TOUCH_MOVE && down && others == 0) {
		orbit(controls, finger->x - was.x, finger->y - was.y);
	} else if (event->type == INPUT_TOUCH_MOVE && down && others == 1) {
		pan_and_pinch(controls, (finger->x - was.x) / 2, (finger->y - was.y) / 2,
			      gap(finger, other) / gap(&was, other));
	}
	return down ? ACTION_MOVE : ACTION_NONE;
}

enum action controls_input(struct controls *controls, const struct input_event *event)
{
	switch (event->type) {
	case INPUT_KEY:
		return take_key(controls, event);
	case INPUT_MOTION:
		turn(&controls->camera, event->x * MOUSE_DEGREES, event->y * MOUSE_DEGREES, 90);
		return ACTION_MOVE;
	case INPUT_WHEEL:
		controls->wheel = CLAMP(controls->wheel + event->y, -WHEEL_NOTCHES, WHEEL_NOTCHES);
		return ACTION_MOVE;
	case INPUT_BUTTON:
		return event->pressed ? ACTION_MOVE : ACTION_NONE;
	case INPUT_RELEASE_ALL:
		controls->held = 0;
		memset(controls->fingers, 0, sizeof(controls->fingers));
		memset(controls->velocity, 0, sizeof(controls->velocity));
		return ACTION_NONE;
	default:
		return take_finger(controls, event);
	}
}

void controls_advance(struct controls *controls, double seconds)
{
	struct camera *camera = &controls->camera;
	turn(camera, axis_value(controls, AXIS_YAW) * TURN_DEGREES * seconds,
	     axis_value(controls, AXIS_PITCH) * TURN_DEGREES * seconds, 90);

	double speed = FLY_BLOCKS_PER_S * pow(WHEEL_FACTOR, controls->wheel) *
		       (axis_value(controls, AXIS_SPRINT) ? SPRINT_FACTOR : 1);
	int ahead = axis_value(controls, AXIS_AHEAD);
	int right = axis_value(controls, AXIS_RIGHT);
	double level_speed = speed / MAX(hypot(ahead, right), 1);
	struct camera wish = {.y = axis_value(controls, AXIS_UP) * speed};
	move(&wish, camera->yaw, 0, ahead * level_speed);
	move(&wish, camera->yaw + 90, 0, right * level_speed);

	/* The exact integral of the easing, so that the way flown is the same at any frame rate. */
	double remaining = exp(-seconds / EASE_S);
	double wanted[3] = {wish.x, wish.y, wish.z};
	double *position[3] = {&camera->x, &camera->y, &camera->z};
	for (size_t i = 0; i < 3; i++) {
		double lag = controls->velocity[i] - wanted[i];
		double next = *position[i] + wanted[i] * seconds + lag * EASE_S * (1 - remaining);
		*position[i] = CLAMP(next, -COORDINATE_LIMIT, COORDINATE_LIMIT);
		controls->velocity[i] = wanted[i] + lag * remaining;
	}
}

bool controls_touched(const struct controls *controls)
{
	bool touched = false;
	for (size_t i = 0; i < INPUT_MAX_TOUCHES; i++) {
		touched |= controls->fingers[i].down;
	}
	return touched;
}

bool controls_busy(const struct controls *controls)
{
	bool busy = controls_touched(controls);
	for (size_t i = 0; i < ARRAY_LEN(bindings); i++) {
		busy |= bindings[i].action == ACTION_MOVE && (controls->held >> i & 1);
	}
	return busy;
}

void controls_confine(struct controls *controls, const struct camera *centre, double radius)
{
	struct camera *camera = &controls->camera;
	double away = camera_distance(camera, centre);
	if (away > radius) {
		camera->x = centre->x + (camera->x - centre->x) * radius / away;
		camera->y = centre->y + (camera->y - centre->y) * radius / away;
		camera->z = centre->z + (camera->z - centre->z) * radius / away;
	}
}
