#include "world/route.h"

#include <math.h>

struct camera route_camera(const struct camera *stops, size_t count, double progress)
{
	double whole = floor(progress);
	double t = progress - whole;
	size_t index = (size_t)(whole - floor(whole / (double)count) * (double)count) % count;
	/* Catmull-Rom. */
	const double weights[4] = {t * (t * (2 - t) - 1) / 2, (t * t * (3 * t - 5) + 2) / 2,
				   t * (t * (4 - 3 * t) + 1) / 2, t * t * (t - 1) / 2};
	struct camera camera = {.fov = stops[index].fov};
	double yaw = stops[index].yaw;
	for (size_t i = 0; i < 4; i++) {
		const struct camera *stop = &stops[(index + count + i - 1) % count];
		yaw += remainder(stop->yaw - yaw, 360);
		camera.x += weights[i] * stop->x;
		camera.y += weights[i] * stop->y;
		camera.z += weights[i] * stop->z;
		camera.yaw += weights[i] * yaw;
		camera.pitch += weights[i] * stop->pitch;
	}
	return camera;
}
