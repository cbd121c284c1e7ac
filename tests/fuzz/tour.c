#include "tests/fuzz/fuzz.h"

#include "client/tour.h"
#include "client/values.h"

#include <assert.h>
#include <math.h>

constexpr int POSES = 64;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct tour *tour;
	if (tour_parse(&tour, "tour", (const char *)data, size, 70) < 0) {
		return 0;
	}
	assert(tour_seconds(tour) > 0);
	for (int i = 0; i <= POSES; i++) {
		struct tour_pose pose = tour_pose(tour, tour_seconds(tour) * i / POSES);
		assert(fabs(pose.camera.x) < COORDINATE_LIMIT + 1 &&
		       fabs(pose.camera.pitch) < 90.01);
		assert(pose.camera.fov > FOV_LOW - 0.01 && pose.camera.fov < FOV_HIGH + 0.01);
		assert(isfinite(pose.camera.yaw) && (!pose.has_time || pose.day_ticks >= 0));
		assert(pose.caption_alpha >= 0 && pose.caption_alpha <= 1);
	}
	tour_destroy(tour);
	return 0;
}
