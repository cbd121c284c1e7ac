/*
 * The flight is the first view carried round a circle, rising and falling with the land. Circles
 * are tried from the widest down, and the first that stays over chunks and clear of blocks is
 * flown.
 */
#include "client/flight.h"

#include "base/util.h"
#include "client/viewpoint.h"
#include "world/route.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

constexpr double WIDEST_RADIUS = 320.0;
constexpr double STOP_SPACING = 8.0; /* in blocks */
constexpr int MIN_STOPS = 16;
constexpr int MAX_STOPS = 256;
constexpr double BLOCKS_PER_SECOND = 4.0;
constexpr double SHORTEST_LAP_S = 90.0;
constexpr double STEEPEST_SLOPE = 0.4;
constexpr double CRUISING_HEIGHT = 12.0; /* over the highest block near by */

struct flight {
	double lap_s;
	size_t count;
	struct camera stops[MAX_STOPS];
};

struct circle {
	double radius;
	double bearing; /* of the centre, in degrees to the right of the first view */
};

/* The camera after `share` of a lap, at the height that it began with. */
static struct camera carry(const struct camera *start, struct circle circle, double share)
{
	double turn = (circle.bearing < 0 ? -360 : 360) * share;
	double from = radians(start->yaw + circle.bearing);
	double to = from + radians(turn);
	struct camera camera = *start;
	camera.x += (sin(to) - sin(from)) * circle.radius;
	camera.z -= (cos(to) - cos(from)) * circle.radius;
	camera.yaw += turn;
	return camera;
}

static bool is_over_chunk(struct survey *survey, const struct camera *camera)
{
	return survey_column(survey, camera_column(camera)) != nullptr;
}

/* A quick look at a few places: is there ground some way ahead of the camera, all the way round? */
static bool has_scenery(struct survey *survey, const struct camera *start, struct circle circle)
{
	double ahead = fmin(circle.radius, 48);
	for (int i = 1; i < 12; i++) {
		struct camera camera = carry(start, circle, i * 5 % 12 / 12.0);
		struct block_pos eye = camera_block(&camera);
		struct column_pos seen = {
			(eye.x - (int32_t)(sin(radians(camera.yaw)) * ahead)) >> 4,
			(eye.z + (int32_t)(cos(radians(camera.yaw)) * ahead)) >> 4};
		if (!survey_probe(survey, seen)) {
			return false;
		}
	}
	return true;
}

static double height_wanted(struct survey *survey, const struct camera *camera)
{
	struct block_pos eye = camera_block(camera);
	int32_t highest = SURVEY_NO_GROUND;
	for (int32_t i = 0; i < 11 * 11; i++) {
		int32_t ground = survey_ground(survey, eye.x + i % 11 - 5, eye.z + i / 11 - 5);
		highest = MAX(highest, ground);
	}
	return highest == SURVEY_NO_GROUND ? camera->y : highest + CRUISING_HEIGHT;
}

/* Sets the heights of the stops, and keeps that of the first. */
static void follow_land(struct flight *flight, struct survey *survey, double spacing)
{
	size_t count = flight->count;
	double start_y = flight->stops[0].y;
	double heights[MAX_STOPS] = {};
	for (size_t i = 0; i < count; i++) {
		heights[i] = height_wanted(survey, &flight->stops[i]);
	}
	/* Climb early enough for what is coming, and come down as gently. */
	for (size_t i = 0; i < count * 2; i++) {
		double *forward = &heights[(i + 1) % count];
		double *backward = &heights[(count * 2 - i - 1) % count];
		*forward = fmax(*forward, heights[i % count] - spacing * STEEPEST_SLOPE);
		*backward = fmax(*backward,
				 heights[(count * 2 - i) % count] - spacing * STEEPEST_SLOPE);
	}
	for (size_t i = 0; i < count; i++) {
		double sum = 0;
		for (int near = -3; near <= 3; near++) {
			sum += heights[(i + count + (size_t)near) % count] * (4 - abs(near));
		}
		flight->stops[i].y = sum / 16;
	}
	double offset = start_y - flight->stops[0].y;
	double easing = fmin((double)count / 2, 4 + fabs(offset) / STEEPEST_SLOPE / spacing);
	for (size_t i = 0; i < count; i++) {
		double away = fmin(1, (double)MIN(i, count - i) / easing);
		flight->stops[i].y += offset * (1 + cos(away * PI)) / 2;
	}
}

static bool is_flyable(const struct flight *flight, struct survey *survey, bool over_chunks)
{
	size_t samples = flight->count * (size_t)STOP_SPACING * 2;
	for (size_t i = 0; i < samples; i++) {
		struct camera camera =
			flight_camera(flight, flight->lap_s * (double)i / (double)samples);
		if ((over_chunks && !is_over_chunk(survey, &camera)) ||
		    !survey_has_room(survey, &camera)) {
			return false;
		}
	}
	return true;
}

static void lay_circle(struct flight *flight, const struct camera *start, struct circle circle)
{
	double length = 2 * PI * circle.radius;
	flight->lap_s = fmax(SHORTEST_LAP_S, length / BLOCKS_PER_SECOND);
	flight->count = (size_t)CLAMP(length / STOP_SPACING, MIN_STOPS, MAX_STOPS);
	for (size_t i = 0; i < flight->count; i++) {
		flight->stops[i] = carry(start, circle, (double)i / (double)flight->count);
	}
}

static bool try_circle(struct flight *flight, struct survey *survey, const struct camera *start,
		       struct circle circle)
{
	/* A world so small that it is best seen from beside it is circled from there. */
	bool over_chunks = is_over_chunk(survey, start);
	lay_circle(flight, start, circle);
	for (size_t i = 0; over_chunks && i < flight->count; i++) {
		if (!is_over_chunk(survey, &flight->stops[i])) {
			return false;
		}
	}
	struct block_pos eye = camera_block(start);
	if (survey_ground(survey, eye.x, eye.z) < eye.y) {
		follow_land(flight, survey, 2 * PI * circle.radius / (double)flight->count);
	}
	return is_flyable(flight, survey, over_chunks);
}

static bool try_radius(struct flight *flight, struct survey *survey, const struct camera *start,
		       double radius)
{
	static const double bearings[] = {60, -60, 30, -30, 90, -90, 0};
	for (size_t i = 0; i < ARRAY_LEN(bearings); i++) {
		struct circle circle = {radius, bearings[i]};
		if (has_scenery(survey, start, circle) &&
		    try_circle(flight, survey, start, circle)) {
			return true;
		}
	}
	return false;
}

static void plan(struct flight *flight, struct survey *survey)
{
	struct viewpoint view = viewpoint_choose(survey);
	bool orbit_tried = false;
	for (int i = 0; i < 16; i++) {
		double radius = WIDEST_RADIUS * pow(0.72, i);
		if (!orbit_tried && radius < view.subject_distance * 1.5) {
			orbit_tried = true;
			if (try_circle(flight, survey, &view.camera,
				       (struct circle){view.subject_distance, 0})) {
				return;
			}
		}
		if (is_over_chunk(survey, &view.camera) &&
		    try_radius(flight, survey, &view.camera, radius)) {
			return;
		}
	}
	lay_circle(flight, &view.camera, (struct circle){0, 0});
}

int flight_default_camera(const struct flight_site *site, struct camera *camera)
{
	struct survey survey;
	survey_init(&survey, site);
	*camera = viewpoint_choose(&survey).camera;
	return survey_finish(&survey);
}

int flight_create(struct flight **flight, const struct flight_site *site)
{
	struct flight *planned = malloc(sizeof(*planned));
	if (!planned) {
		return -ENOMEM;
	}
	struct survey survey;
	survey_init(&survey, site);
	plan(planned, &survey);
	if (survey_finish(&survey) < 0) {
		free(planned);
		return -ENOMEM;
	}
	*flight = planned;
	return 0;
}

void flight_destroy(struct flight *flight)
{
	free(flight);
}

struct camera flight_camera(const struct flight *flight, double seconds)
{
	return route_camera(flight->stops, flight->count,
			    seconds / flight->lap_s * (double)flight->count);
}
