#include "client/show.h"

#include "base/clock.h"

#include <stdarg.h>
#include <stdio.h>

constexpr int64_t REMARK_NS = 4 * NS_PER_S;
#define DEFAULT_TOUR "voxkiosk.tour"
constexpr int FOCUS_NEAREST = 4;
constexpr int FOCUS_FARTHEST = 160;
constexpr int FOCUS_IN_SKY = 32;

PRINTF_LIKE(2) static void remark(struct show *show, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(show->remark, sizeof(show->remark), format, arguments);
	va_end(arguments);
	show->remark_until_ns = clock_now_ns() + REMARK_NS;
}

/* How far ahead the block in the middle of the picture is. */
static double find_focus(const struct world *world, const struct camera *eye)
{
	double way[3];
	camera_forward(eye, way);
	for (int blocks = FOCUS_NEAREST; world && blocks < FOCUS_FARTHEST; blocks++) {
		struct camera ahead = {.x = eye->x + way[0] * blocks,
				       .y = eye->y + way[1] * blocks,
				       .z = eye->z + way[2] * blocks};
		state_id state = world_block(world, camera_block(&ahead));
		if (state != STATE_AIR && state != STATE_MISSING) {
			return blocks;
		}
	}
	return FOCUS_IN_SKY;
}

static void screenshot_saved(void *user, int error, void *, [[maybe_unused]] size_t size)
{
	struct show *show = user;
	remark(show, "%s %s", error ? "Could not save" : "Saved", show->screenshot.path);
	log_info("%s", show->remark);
}

static void add_waypoint(struct show *show)
{
	const struct dimension *dimension = client_parts(show->client)->source.dimension;
	const char *path = show->settings->tour ? show->settings->tour : DEFAULT_TOUR;
	if (dimension) {
		int error =
			tour_append(path, &client_scene(show->client)->cameras[0], dimension->id);
		remark(show, "%s this view to %s", error ? "Could not add" : "Added", path);
	}
}

static void act(struct show *show, enum action action)
{
	bool locked = show->settings->display.kiosk;
	if (action == ACTION_HELP) {
		show->help = !show->help;
	} else if (action == ACTION_FIGURES) {
		show->figures = !show->figures;
	} else if (action == ACTION_SCREENSHOT && !locked) {
		screenshot_take(&show->screenshot, show->client, true, screenshot_saved, show);
	} else if (action == ACTION_WAYPOINT && !locked) {
		add_waypoint(show);
	} else if (action == ACTION_QUIT && !locked) {
		show->quit = true;
	}
}

void show_input(struct show *show, const struct input_event *event)
{
	struct controls *controls = &show->visit.controls;
	const struct camera *eye = &client_scene(show->client)->cameras[0];
	const struct world *world = client_parts(show->client)->world;
	struct extent size = client_status(show->client)->size;
	controls->aspect = (double)size.width / size.height;
	if (event->type == INPUT_TOUCH_DOWN && !controls_touched(controls)) {
		controls->focus_blocks = find_focus(world, eye);
	}
	show->input_ns = clock_now_ns();
	bool was_active = show->visit.active;
	enum action action = visit_input(&show->visit, event, eye, &show->toured);
	if (!world) {
		/* There is no camera to take yet. */
		show_restart_tour(show);
	} else if (show->visit.active && !was_active) {
		remark(show, "%s",
		       controls_touched(controls) ? "Drag to orbit; two fingers pan and zoom"
						  : "F1 shows the keys");
	}
	act(show, action);
}
