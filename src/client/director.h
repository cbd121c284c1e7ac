/* Decides the scene at a moment: from the tour, the fixed cameras or the automatic flight. */
#pragma once

#include "client/scene.h"
#include "client/tour.h"

struct director {
	struct tour *tour; /* owned; nullptr without one */
	bool flies;        /* false where one camera is enough */
	/* From `ctl`, over the settings and the tour. Another dimension is flown through. */
	char dimension[DIMENSION_ID_BYTES];
	int32_t time;
};

/* The camera and the caption follow `tour_s`; the day and the animation follow `world_s`. */
struct moment {
	double tour_s, world_s;
};

/* Sets all but the distances, the message and the callbacks. `source` may be empty. */
void director_direct(const struct director *director, const struct settings *settings,
		     const struct source *source, struct moment moment, struct scene *scene);
