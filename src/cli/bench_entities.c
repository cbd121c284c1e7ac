/* Times sightline checks of mob-sized boxes that stand on the ground and in caves. */
#include "base/alloc.h"
#include "base/clock.h"
#include "base/log.h"
#include "cli/commands.h"
#include "client/client.h"
#include "cull/sightlines.h"

#include <stdlib.h>

constexpr int REACH = 128;
constexpr int BOX_COUNT = 4096;
constexpr int EYE_COUNT = 16;
constexpr int EYE_SPREAD = 16; /* blocks from the camera, of the eyes that stand on the ground */
constexpr int MAX_TRIES = 1000 * BOX_COUNT;
constexpr int64_t MIN_TIME_NS = NS_PER_S;
constexpr float MOB_HALF_WIDTH = 0.3f;
constexpr float MOB_HEIGHT = 1.8f;

struct course {
	const struct grid *grid;
	struct sightlines lines;
	struct camera eyes[EYE_COUNT];
	struct block_pos feet[BOX_COUNT];
	size_t count;
	uint16_t seed[3];
};

static bool occludes(const struct grid *grid, int32_t x, int32_t y, int32_t z)
{
	const struct grid_section *section =
		grid_section(grid, section_of((struct block_pos){x, y, z}));
	return section && section->occluders &&
	       section->occluders[(y & 15) << 4 | (z & 15)] >> (x & 15) & 1;
}

static int32_t random_within(struct course *course, int32_t reach)
{
	return (int32_t)(nrand48(course->seed) % (2 * reach + 1)) - reach;
}

static void place_boxes(struct course *course, struct block_pos centre)
{
	for (int tries = 0; tries < MAX_TRIES && course->count < BOX_COUNT; tries++) {
		int32_t x = random_within(course, REACH);
		int32_t y = random_within(course, REACH);
		int32_t z = random_within(course, REACH);
		struct block_pos at = {centre.x + x, centre.y + y, centre.z + z};
		if (x * x + y * y + z * z <= REACH * REACH &&
		    occludes(course->grid, at.x, at.y - 1, at.z) &&
		    !occludes(course->grid, at.x, at.y, at.z) &&
		    !occludes(course->grid, at.x, at.y + 1, at.z)) {
			course->feet[course->count++] = at;
		}
	}
}

/* Half are near the camera, and half on the ground below, where sightlines graze the hills. */
static void place_eyes(struct course *course, struct camera camera)
{
	for (size_t i = 0; i < EYE_COUNT; i++) {
		struct camera *eye = &course->eyes[i];
		*eye = camera;
		eye->x += random_within(course, EYE_SPREAD);
		eye->z += random_within(course, EYE_SPREAD);
		struct block_pos at = camera_block(eye);
		int32_t ground = at.y + REACH;
		while (ground > at.y - REACH && !occludes(course->grid, at.x, ground, at.z)) {
			ground--;
		}
		eye->y = i & 1 ? ground + 2.62 : MAX(eye->y, ground + 2.62);
	}
}

static size_t count_blocked(struct course *course)
{
	size_t blocked = 0;
	for (const struct camera *eye = course->eyes; eye < course->eyes + EYE_COUNT; eye++) {
		sightlines_aim(&course->lines, course->grid, eye);
		for (size_t i = 0; i < course->count; i++) {
			float x = (float)(course->feet[i].x + 0.5 - eye->x);
			float y = (float)(course->feet[i].y - eye->y);
			float z = (float)(course->feet[i].z + 0.5 - eye->z);
			blocked += sightlines_blocked(
				&course->lines,
				(float[]){x - MOB_HALF_WIDTH, y, z - MOB_HALF_WIDTH},
				(float[]){x + MOB_HALF_WIDTH, y + MOB_HEIGHT, z + MOB_HALF_WIDTH});
		}
	}
	return blocked;
}

static int measure(struct course *course, json_t *result)
{
	uint64_t allocations = alloc_count();
	size_t checks = 0;
	size_t blocked = 0;
	int64_t start_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
	int64_t taken_ns = 0;
	for (; taken_ns < MIN_TIME_NS;
	     taken_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns) {
		blocked += count_blocked(course);
		checks += EYE_COUNT * course->count;
	}
	allocations = alloc_count() - allocations;
	return result_add(result,
			  json_pack("{sfsIsIsf}", "checks_per_s",
				    (double)checks * NS_PER_S / (double)taken_ns, "allocations",
				    (json_int_t)allocations, "boxes", (json_int_t)course->count,
				    "share_blocked", (double)blocked / (double)checks));
}

static int run_course(struct client *client, json_t *result)
{
	struct course *course = calloc(1, sizeof(*course));
	if (!course) {
		log_error("out of memory");
		return -ENOMEM;
	}
	struct camera camera = client_scene(client)->cameras[0];
	course->grid = renderer_grid(client_parts(client)->renderer);
	place_boxes(course, camera_block(&camera));
	place_eyes(course, camera);
	int error = course->count > 0 ? measure(course, result) : -ENOENT;
	if (course->count == 0) {
		log_error(
			"there is no ground within %d blocks of the camera; move it with --camera",
			REACH);
	}
	free(course);
	return error;
}

int bench_entities(const struct options *options, json_t *result)
{
	struct settings settings = options->settings;
	settings.distance = (REACH + EYE_SPREAD) / 16;
	struct client *client;
	int error = client_create_offscreen(&client, &settings);
	error = error ? error : client_settle(client);
	error = error ? error : run_course(client, result);
	client_destroy(client);
	return error;
}
