#include "cli/commands.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/log.h"
#include "cli/samples.h"
#include "client/client.h"
#include "client/terrain.h"
#include "client/values.h"

#include <math.h>

constexpr double LAP_RADIUS = 24.0;
constexpr double USUAL_HEIGHT = 25.0;
constexpr int WARM_UP_FRAMES = 12;
constexpr int LAP_FRAMES = 600;
constexpr int FLYING_FRAMES = 3000;
constexpr int FEWEST_FRAMES = 3;
constexpr int64_t LONGEST_WARM_UP_NS = NS_PER_S;
constexpr int64_t LONGEST_NS = 6 * NS_PER_S; /* where --frames does not say */
constexpr double GROUND_EASE = 0.1;
constexpr unsigned HOLE_RADIUS = 16U;
constexpr int64_t SLICE_NS = NS_PER_MS;

struct frame_bench {
	const struct options *options;
	struct client *client;
	struct camera base;
	double ground; /* eased */
	struct samples frame, cpu, quads;
	uint64_t allocations, holes;
};

/* The top of the highest block, or NAN where there is none. */
static double ground_under(const struct world *world, const struct camera *camera)
{
	struct block_pos pos = camera_block(camera);
	const struct world_column *loaded = world_column(world, column_of(pos));
	if (!loaded) {
		return NAN;
	}
	int32_t bottom = loaded->column->min_section * 16;
	for (pos.y = bottom + (int32_t)loaded->column->section_count * 16 - 1; pos.y >= bottom;
	     pos.y--) {
		if (world_block(world, pos) != STATE_AIR) {
			return pos.y + 1;
		}
	}
	return NAN;
}

/* Without --height, a camera that was given keeps its own, as does one under a roof. */
static void place(struct frame_bench *bench, struct camera camera, double seconds)
{
	const struct options *options = bench->options;
	const struct client_parts *parts = client_parts(bench->client);
	bool given = options->settings.cameras.count || parts->source.dimension->has_ceiling;
	double ground = ground_under(parts->world, &camera);
	if (!isnan(ground)) {
		bench->ground = isnan(bench->ground) ? ground : bench->ground;
		bench->ground = MAX(bench->ground + (ground - bench->ground) * GROUND_EASE, ground);
	}
	if ((options->height >= 0 || !given) && !isnan(bench->ground)) {
		double height = options->height >= 0 ? options->height : USUAL_HEIGHT;
		camera.y = bench->ground + height;
		camera.pitch = given ? camera.pitch : MIN(height * 0.4, 30.0);
	}
	struct scene *scene = client_scene(bench->client);
	scene->cameras[0] = camera;
	scene_look_around(scene);
	scene->seconds = scene->clock_s = seconds;
	scene->animation_ticks = seconds * TICKS_PER_S;
}

/* A frame and a slice of streaming, until the GPU has finished. */
static int time_frame(struct frame_bench *bench)
{
	int64_t start_ns = clock_now_ns();
	const struct client_parts *parts = client_parts(bench->client);
	uint64_t allocations = alloc_count();
	int64_t cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
	int error = client_frame(bench->client);
	error = error ? error : client_work(bench->client, 0, SLICE_NS);
	cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
	gpu_finish(parts->gpu);
	int64_t frame_ns = clock_now_ns() - start_ns;
	bench->allocations += alloc_count() - allocations;
	log_debug("frame %zu took %.3f ms", bench->frame.count, (double)frame_ns / NS_PER_MS);
	error = error ? error : samples_add(&bench->frame, frame_ns);
	error = error ? error : samples_add(&bench->cpu, cpu_ns);
	int64_t quads = (int64_t)renderer_stats(parts->renderer).quads_drawn;
	return error ? error : samples_add(&bench->quads, quads);
}

/* Once around a small circle, looking along it. What that streams in is not timed. */
static int fly_lap(struct frame_bench *bench, int32_t frames, int64_t deadline_ns)
{
	int error = 0;
	for (int32_t i = 0; i < frames && !error && (i < 2 || clock_now_ns() < deadline_ns); i++) {
		struct camera camera = bench->base;
		camera.yaw += 360.0 * i / frames;
		camera.x += LAP_RADIUS * (cos(radians(camera.yaw)) - cos(radians(bench->base.yaw)));
		camera.z += LAP_RADIUS * (sin(radians(camera.yaw)) - sin(radians(bench->base.yaw)));
		place(bench, camera, (double)i / bench->options->fps);
		error = client_settle(bench->client);
		gpu_finish(client_parts(bench->client)->gpu);
		error = error ? error : time_frame(bench);
	}
	return error;
}

/* Columns near the eye that exist, or may, and are not on the screen. */
static uint64_t count_holes(struct client *client)
{
	const struct client_parts *parts = client_parts(client);
	const struct scene *scene = client_scene(client);
	struct column_pos centre = camera_column(&scene->cameras[0]);
	/* The rim of a short view is always on its way. */
	int32_t radius = (int32_t)MIN(HOLE_RADIUS, scene->distance / 2);
	uint64_t holes = 0;
	for (int32_t z = -radius; z <= radius; z++) {
		for (int32_t x = -radius; x <= radius; x++) {
			struct column_pos pos = {centre.x + x, centre.z + z};
			holes += column_in_range(pos, centre, (uint32_t)radius) &&
				 !terrain_column_shown(parts->terrain, pos) &&
				 (world_column(parts->world, pos) ||
				  world_column_pending(parts->world, pos));
		}
	}
	return holes;
}

/*
 * Straight ahead in real time, with the streaming inside the frames' times. They follow each other
 * at once, since a GPU that is mostly idle lowers its clock.
 */
static int fly_straight(struct frame_bench *bench, int32_t frames)
{
	place(bench, bench->base, 0);
	int error = client_settle(bench->client);
	int64_t start_ns = clock_now_ns();
	for (int32_t i = 0; i < frames && !error; i++) {
		double seconds = (double)(clock_now_ns() - start_ns) / NS_PER_S;
		struct camera camera = bench->base;
		camera.x -= sin(radians(camera.yaw)) * bench->options->speed * seconds;
		camera.z += cos(radians(camera.yaw)) * bench->options->speed * seconds;
		place(bench, camera, seconds);
		error = time_frame(bench);
		bench->holes += count_holes(bench->client);
	}
	return error;
}

static int report(struct frame_bench *bench, json_t *result)
{
	char renderer[LOG_LINE_BYTES];
	log_escape(renderer, sizeof(renderer),
		   gpu_caps(client_parts(bench->client)->gpu)->renderer);
	/* clang-format off */
	int error = result_add(result, json_pack("{ss si sf sf sf sI sI}",
		"renderer", renderer,
		"frames", (int)bench->frame.count,
		"frame_ms_p50", samples_percentile_ms(&bench->frame, 50),
		"frame_ms_p99", samples_percentile_ms(&bench->frame, 99),
		"cpu_ms_p50", samples_percentile_ms(&bench->cpu, 50),
		"quads_drawn", (json_int_t)samples_percentile(&bench->quads, 50),
		"allocations", (json_int_t)bench->allocations));
	/* clang-format on */
	if (!error && bench->options->speed > 0) {
		error = result_add(result, json_pack("{sI}", "holes", (json_int_t)bench->holes));
	}
	return error;
}

static int measure(struct frame_bench *bench, json_t *result)
{
	const struct options *options = bench->options;
	bench->base = client_scene(bench->client)->cameras[0];
	int error = client_settle(bench->client);
	error = error ? error : fly_lap(bench, WARM_UP_FRAMES, clock_now_ns() + LONGEST_WARM_UP_NS);
	if (error) {
		return error;
	}
	int64_t affordable = LONGEST_NS / MAX(samples_percentile(&bench->frame, 50), 1);
	int64_t most = options->speed > 0 ? FLYING_FRAMES : LAP_FRAMES;
	int32_t frames =
		options->frames ? options->frames : (int32_t)CLAMP(affordable, FEWEST_FRAMES, most);
	bench->frame.count = bench->cpu.count = bench->quads.count = 0;
	bench->allocations = 0;
	error = options->speed > 0 ? fly_straight(bench, frames) : fly_lap(bench, frames, NEVER_NS);
	return error ? error : report(bench, result);
}

int bench_frame(const struct options *options, json_t *result)
{
	struct frame_bench bench = {.options = options, .ground = NAN};
	int error = client_create_offscreen(&bench.client, &options->settings);
	error = error ? error : measure(&bench, result);
	client_destroy(bench.client);
	samples_finish(&bench.frame);
	samples_finish(&bench.cpu);
	samples_finish(&bench.quads);
	return error;
}
