#include "client/director.h"

#include "base/util.h"
#include "client/values.h"
#include "world/demo.h"

#include <stdio.h>

constexpr int NOON_TICKS = 6000;

static double day_ticks(const struct director *director, const struct settings *settings,
			const struct tour_pose *pose, double world_s)
{
	if (director->time != SETTING_UNSET) {
		return director->time;
	}
	if (settings->time != SETTING_UNSET) {
		return settings->time;
	}
	if (pose->has_time) {
		return pose->day_ticks;
	}
	double days = settings->day_length_s ? world_s / settings->day_length_s : 0;
	return (settings->world ? NOON_TICKS : DEMO_TIME) + days * TICKS_PER_DAY;
}

void director_direct(const struct director *director, const struct settings *settings,
		     const struct source *source, struct moment moment, struct scene *scene)
{
	bool elsewhere = director->dimension[0];
	uint32_t fixed = elsewhere ? 0 : settings->cameras.count;
	scene->view_count = settings->split == SETTING_UNSET ? MAX(settings->cameras.count, 1U)
							     : (uint32_t)settings->split;
	for (uint32_t i = 0; i < fixed; i++) {
		scene->cameras[i] = settings->cameras.items[i];
		scene->cameras[i].fov = settings->fov;
	}

	struct tour_pose pose = {.dimension = director->dimension};
	scene->source.need = NEED_NO_CAMERA;
	if (director->tour && !elsewhere) {
		pose = tour_pose(director->tour, moment.tour_s);
		scene->cameras[0] = pose.camera;
	} else if (fixed == 0) {
		scene->source.need = director->flies ? NEED_FLIGHT : NEED_CAMERA;
		scene->cameras[0] = source_flight_camera(source, moment.tour_s);
		scene->cameras[0].fov = settings->fov;
	}
	scene->placed_count = MAX(fixed, 1U);
	scene_look_around(scene);

	snprintf(scene->source.dimension, sizeof(scene->source.dimension), "%s",
		 pose.dimension ? pose.dimension : "");
	scene->caption = pose.caption;
	scene->caption_alpha = pose.caption_alpha;
	scene->day_ticks = day_ticks(director, settings, &pose, moment.world_s);
	scene->seconds = scene->clock_s = moment.world_s;
	scene->animation_ticks = moment.world_s * TICKS_PER_S;
}
