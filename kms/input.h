/* Keyboards, mice and touch screens as plain events. Owner thread only. */
#pragma once

#include <linux/input-event-codes.h>
#include <stdint.h>

constexpr int INPUT_MAX_TOUCHES = 10;

enum input_type {
	INPUT_KEY,         /* `code` is KEY_W and the like, by position; keys do not repeat */
	INPUT_BUTTON,      /* `code` is BTN_LEFT and the like */
	INPUT_MOTION,      /* `x` and `y` are how far the mouse moved, in pixels, right and down */
	INPUT_WHEEL,       /* `y` is in notches, positive away from the user */
	INPUT_TOUCH_DOWN,  /* `code` is the finger, below INPUT_MAX_TOUCHES; `x` and `y` are 0..1 */
	INPUT_TOUCH_MOVE,  /* from the top left of the upright picture */
	INPUT_TOUCH_UP,    /* only `code` is set */
	INPUT_RELEASE_ALL, /* no key, button or finger is down any more */
};

struct input_event {
	enum input_type type;
	uint32_t code;
	bool pressed; /* of a key or button */
	double x, y;
	int64_t time_ns;
};

typedef void input_listener(void *user, const struct input_event *event);

struct input;
struct loop;
struct seat;

struct input_host {
	void *user;
	input_listener *event;
	/* Of the output that udev's WL_OUTPUT ties a touch screen to; of the first for nullptr. */
	uint32_t (*quarter_turns)(void *user, const char *output_name);
	bool switch_vt; /* on Ctrl+Alt+Fn, which the kernel leaves to the owner of the seat */
};

/* The seat is enabled, and outlives it. `host` is copied. */
struct input *input_create(struct loop *loop, struct seat *seat, const struct input_host *host);
/* Closes every device, and sends no event. */
void input_destroy(struct input *input);
