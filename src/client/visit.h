/* Who has the camera: the tour, or a visitor, from whom it glides back when they have left. */
#pragma once

#include "client/controls.h"
#include "client/settings.h"

/* A zeroed one leaves the camera to the tour. */
struct visit {
	struct controls controls;
	bool active;
	struct camera anchor; /* a kiosk's bounds are around it */
	double idle_s;
	double returning_s; /* left of the way back */
};

/* `shown` is the camera on the screen, and `toured` where the tour has it. */
enum action visit_input(struct visit *visit, const struct input_event *event,
			const struct camera *shown, const struct camera *toured);
/* The operator puts the camera there, and the bounds with it. */
void visit_begin(struct visit *visit, const struct camera *camera);
void visit_end(struct visit *visit);
/* The tour's clock stands while this is true. */
bool visit_has_camera(const struct visit *visit);
/* Moves on by `seconds`. Returns the camera to show. */
struct camera visit_advance(struct visit *visit, const struct settings *settings,
			    const struct camera *toured, double seconds);
