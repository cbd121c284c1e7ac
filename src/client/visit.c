#include "client/visit.h"

#include "base/util.h"

#include <math.h>
#include <string.h>

constexpr double RETURN_S = 2.0;
constexpr double LONGEST_GLIDE = 128.0; /* blocks; from further away it is a cut */

enum action visit_input(struct visit *visit, const struct input_event *event,
			const struct camera *shown, const struct camera *toured)
{
	struct controls *controls = &visit->controls;
	struct camera left = controls->camera;
	if (!visit->active) {
		controls->camera = *shown;
	}
	enum action action = controls_input(controls, event);
	visit->idle_s = 0;
	if (action == ACTION_MOVE && !visit->active) {
		visit_begin(visit, &controls->camera);
		visit->anchor = *toured;
	} else if (!visit->active) {
		controls->camera = left;
	} else if (action == ACTION_RESUME) {
		visit_end(visit);
	}
	return action;
}

void visit_begin(struct visit *visit, const struct camera *camera)
{
	visit->anchor = *camera;
	visit->controls.camera = visit->anchor;
	memset(visit->controls.velocity, 0, sizeof(visit->controls.velocity));
	visit->active = true;
	visit->idle_s = visit->returning_s = 0;
}

void visit_end(struct visit *visit)
{
	visit->returning_s = visit->active ? RETURN_S : visit->returning_s;
	visit->active = false;
	visit->controls.wheel = 0;
}

bool visit_has_camera(const struct visit *visit)
{
	return visit->active || visit->returning_s > 0;
}

static struct camera blend(const struct camera *to, const struct camera *from, double left)
{
	double part = left * left * (3 - 2 * left);
	return (struct camera){
		to->x + (from->x - to->x) * part,
		to->y + (from->y - to->y) * part,
		to->z + (from->z - to->z) * part,
		to->yaw + remainder(from->yaw - to->yaw, 360) * part,
		to->pitch + (from->pitch - to->pitch) * part,
		to->fov + (from->fov - to->fov) * part,
	};
}

struct camera visit_advance(struct visit *visit, const struct settings *settings,
			    const struct camera *toured, double seconds)
{
	struct controls *controls = &visit->controls;
	if (!visit->active) {
		bool near = camera_distance(&controls->camera, toured) <= LONGEST_GLIDE;
		visit->returning_s = near ? MAX(visit->returning_s - seconds, 0) : 0;
		return blend(toured, &controls->camera, visit->returning_s / RETURN_S);
	}
	controls_advance(controls, seconds);
	if (settings->display.kiosk) {
		controls_confine(controls, &visit->anchor, settings->bounds);
	}
	/* A key that is stuck down must not keep the tour away for good. */
	visit->idle_s += controls_busy(controls) ? seconds / 4 : seconds;
	if (settings->idle_s && visit->idle_s >= settings->idle_s) {
		visit_end(visit);
	}
	return controls->camera;
}
