#include "kms/input.h"

#include "base/log.h"
#include "base/loop.h"
#include "kms/seat.h"

#include <libinput.h>
#include <libudev.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr double V120_PER_NOTCH = 120.0;
constexpr double SCROLL_PIXELS_PER_NOTCH = 15.0;
/* A tablet's whole width or height counts as this much mouse travel. */
constexpr int TABLET_PIXELS = 1000;

static const uint32_t modifier_keys[] = {KEY_LEFTCTRL, KEY_RIGHTCTRL, KEY_LEFTALT, KEY_RIGHTALT};
constexpr unsigned HELD_CTRL = 0x3U;
constexpr unsigned HELD_ALT = 0xcU;

struct input {
	struct loop *loop;
	struct seat *seat;
	struct input_host host;
	struct udev *udev;
	struct libinput *context;
	struct loop_watch *watch;
	uint32_t held; /* a bit for each of modifier_keys */
	bool tablet_seen;
	double tablet_x, tablet_y;
};

static int open_device(const char *path, [[maybe_unused]] int flags, void *user)
{
	return seat_open(((struct input *)user)->seat, path);
}

static void close_device(int fd, void *user)
{
	seat_close(((struct input *)user)->seat, fd);
}

[[gnu::format(printf, 3, 0)]] static void on_log(struct libinput *, enum libinput_log_priority,
						 const char *format, va_list arguments)
{
	char line[LOG_LINE_BYTES];
	vsnprintf(line, sizeof(line), format, arguments);
	log_debug("libinput: %.*s", (int)strcspn(line, "\n"), line);
}

static int vt_of_key(uint32_t code)
{
	if (code >= KEY_F1 && code <= KEY_F10) {
		return (int)code - KEY_F1 + 1;
	}
	return code == KEY_F11 || code == KEY_F12 ? (int)code - KEY_F11 + 11 : 0;
}

static bool read_key(struct input *input, struct libinput_event_keyboard *key,
		     struct input_event *event)
{
	event->type = INPUT_KEY;
	event->time_ns = (int64_t)libinput_event_keyboard_get_time_usec(key) * 1000;
	event->code = libinput_event_keyboard_get_key(key);
	event->pressed = libinput_event_keyboard_get_key_state(key) == LIBINPUT_KEY_STATE_PRESSED;
	for (uint32_t i = 0; i < ARRAY_LEN(modifier_keys); i++) {
		if (event->code == modifier_keys[i]) {
			input->held = (input->held & ~(1U << i)) | (uint32_t)event->pressed << i;
		}
	}
	int vt = vt_of_key(event->code);
	if (vt && event->pressed && (input->held & HELD_CTRL) && (input->held & HELD_ALT)) {
		if (input->host.switch_vt) {
			seat_switch_vt(input->seat, vt);
		}
		return false;
	}
	return true;
}

static bool read_tablet(struct input *input, struct libinput_event_pointer *pointer,
			struct input_event *event)
{
	double x = libinput_event_pointer_get_absolute_x_transformed(pointer, TABLET_PIXELS);
	double y = libinput_event_pointer_get_absolute_y_transformed(pointer, TABLET_PIXELS);
	bool moved = input->tablet_seen;
	event->type = INPUT_MOTION;
	event->x = x - input->tablet_x;
	event->y = y - input->tablet_y;
	input->tablet_seen = true;
	input->tablet_x = x;
	input->tablet_y = y;
	return moved;
}

static bool read_pointer(struct input *input, enum libinput_event_type type,
			 struct libinput_event_pointer *pointer, struct input_event *event)
{
	const enum libinput_pointer_axis vertical = LIBINPUT_POINTER_AXIS_SCROLL_VERTICAL;
	event->time_ns = (int64_t)libinput_event_pointer_get_time_usec(pointer) * 1000;
	switch (type) {
	case LIBINPUT_EVENT_POINTER_MOTION:
		event->type = INPUT_MOTION;
		event->x = libinput_event_pointer_get_dx(pointer);
		event->y = libinput_event_pointer_get_dy(pointer);
		return true;
	case LIBINPUT_EVENT_POINTER_MOTION_ABSOLUTE:
		return read_tablet(input, pointer, event);
	case LIBINPUT_EVENT_POINTER_BUTTON:
		event->type = INPUT_BUTTON;
		event->code = libinput_event_pointer_get_button(pointer);
		event->pressed = libinput_event_pointer_get_button_state(pointer) ==
				 LIBINPUT_BUTTON_STATE_PRESSED;
		return true;
	default:
		if (!libinput_event_pointer_has_axis(pointer, vertical)) {
			return false;
		}
		event->type = INPUT_WHEEL;
		event->y =
			type == LIBINPUT_EVENT_POINTER_SCROLL_WHEEL
				? libinput_event_pointer_get_scroll_value_v120(pointer, vertical) /
					  -V120_PER_NOTCH
				: libinput_event_pointer_get_scroll_value(pointer, vertical) /
					  -SCROLL_PIXELS_PER_NOTCH;
		return true;
	}
}

static bool read_touch(struct input *input, struct libinput_event *source,
		       struct input_event *event)
{
	struct libinput_event_touch *touch = libinput_event_get_touch_event(source);
	enum libinput_event_type type = libinput_event_get_type(source);
	event->time_ns = (int64_t)libinput_event_touch_get_time_usec(touch) * 1000;
	event->code = (uint32_t)libinput_event_touch_get_seat_slot(touch);
	event->type = INPUT_TOUCH_UP;
	if (type == LIBINPUT_EVENT_TOUCH_DOWN || type == LIBINPUT_EVENT_TOUCH_MOTION) {
		event->type =
			type == LIBINPUT_EVENT_TOUCH_DOWN ? INPUT_TOUCH_DOWN : INPUT_TOUCH_MOVE;
		event->x = CLAMP(libinput_event_touch_get_x_transformed(touch, 1), 0.0, 1.0);
		event->y = CLAMP(libinput_event_touch_get_y_transformed(touch, 1), 0.0, 1.0);
		const char *output =
			libinput_device_get_output_name(libinput_event_get_device(source));
		for (uint32_t i = input->host.quarter_turns(input->host.user, output); i > 0; i--) {
			double x = event->x;
			event->x = event->y;
			event->y = 1.0 - x;
		}
	}
	return event->code < INPUT_MAX_TOUCHES;
}

/* False if it is of no use to the listener. */
static bool translate(struct input *input, struct libinput_event *source, struct input_event *event)
{
	enum libinput_event_type type = libinput_event_get_type(source);
	struct libinput_device *device = libinput_event_get_device(source);
	switch (type) {
	case LIBINPUT_EVENT_DEVICE_ADDED:
		log_debug("input device: %s", libinput_device_get_name(device));
		libinput_device_config_tap_set_enabled(device, LIBINPUT_CONFIG_TAP_ENABLED);
		/* Flying needs keys and the touchpad at the same time. */
		libinput_device_config_dwt_set_enabled(device, LIBINPUT_CONFIG_DWT_DISABLED);
		return false;
	case LIBINPUT_EVENT_KEYBOARD_KEY:
		return read_key(input, libinput_event_get_keyboard_event(source), event);
	case LIBINPUT_EVENT_POINTER_MOTION:
	case LIBINPUT_EVENT_POINTER_MOTION_ABSOLUTE:
	case LIBINPUT_EVENT_POINTER_BUTTON:
	case LIBINPUT_EVENT_POINTER_SCROLL_WHEEL:
	case LIBINPUT_EVENT_POINTER_SCROLL_FINGER:
	case LIBINPUT_EVENT_POINTER_SCROLL_CONTINUOUS:
		return read_pointer(input, type, libinput_event_get_pointer_event(source), event);
	case LIBINPUT_EVENT_TOUCH_DOWN:
	case LIBINPUT_EVENT_TOUCH_MOTION:
	case LIBINPUT_EVENT_TOUCH_UP:
	case LIBINPUT_EVENT_TOUCH_CANCEL:
		return read_touch(input, source, event);
	default:
		return false;
	}
}

static void dispatch(void *user)
{
	struct input *input = user;
	libinput_dispatch(input->context);
	struct libinput_event *source;
	while ((source = libinput_get_event(input->context))) {
		struct input_event event = {};
		if (translate(input, source, &event)) {
			input->host.event(input->host.user, &event);
		}
		libinput_event_destroy(source);
	}
}

struct input *input_create(struct loop *loop, struct seat *seat, const struct input_host *host)
{
	static const struct libinput_interface interface = {open_device, close_device};
	struct input *input = calloc(1, sizeof(*input));
	if (!input) {
		return nullptr;
	}
	*input = (struct input){.loop = loop, .seat = seat, .host = *host, .udev = udev_new()};
	input->context = libinput_udev_create_context(&interface, input, input->udev);
	if (input->context) {
		libinput_log_set_handler(input->context, on_log);
		if (libinput_udev_assign_seat(input->context, seat_name(seat)) == 0) {
			input->watch = loop_watch(loop, libinput_get_fd(input->context), POLLIN,
						  dispatch, input);
		}
	}
	if (!input->watch) {
		input_destroy(input);
		return nullptr;
	}
	/* The devices that are there already have been queued, and wake no poll. */
	dispatch(input);
	return input;
}

void input_destroy(struct input *input)
{
	if (!input) {
		return;
	}
	loop_unwatch(input->loop, input->watch);
	libinput_unref(input->context);
	udev_unref(input->udev);
	free(input);
}
