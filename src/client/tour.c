#include "client/waypoint.h"

#include "base/util.h"
#include "client/values.h"

#include <math.h>

constexpr double BLOCKS_PER_S = 8.0;
constexpr double DEGREES_PER_S = 20.0;
constexpr double SHORTEST_TRAVEL_S = 2.0;
constexpr double STILL_S = 5.0;
constexpr double CAPTION_FADE_S = 0.5;

static struct waypoint *following(const struct tour *tour, const struct waypoint *point)
{
	return &tour->points[(size_t)(point - tour->points + 1) % tour->count];
}

static struct waypoint *preceding(const struct tour *tour, const struct waypoint *point)
{
	return &tour->points[((size_t)(point - tour->points) + tour->count - 1) % tour->count];
}

/* The camera turns the short way round. */
static double change(const struct waypoint *from, const struct waypoint *to, size_t channel)
{
	double difference = to->value[channel] - from->value[channel];
	return channel == CHANNEL_YAW ? remainder(difference, 360) : difference;
}

static double usual_travel_s(const struct waypoint *from, const struct waypoint *to)
{
	double length = hypot(hypot(change(from, to, CHANNEL_X), change(from, to, CHANNEL_Y)),
			      change(from, to, CHANNEL_Z));
	double turn = hypot(change(from, to, CHANNEL_YAW), change(from, to, CHANNEL_PITCH));
	return MAX(MAX(length / BLOCKS_PER_S, turn / DEGREES_PER_S), SHORTEST_TRAVEL_S);
}

static void plan_travel(struct tour *tour)
{
	for (struct waypoint *point = tour->points; point < tour->points + tour->count; point++) {
		const struct waypoint *next = following(tour, point);
		if (next == point || !same_text(point->dimension, next->dimension)) {
			point->travel_s = 0;
		} else if (point->travel_s == WAYPOINT_UNSET) {
			point->travel_s = usual_travel_s(point, next);
		}
	}
	for (struct waypoint *point = tour->points; point < tour->points + tour->count; point++) {
		/* Between two cuts it would never be seen. */
		if (point->hold_s + point->travel_s + preceding(tour, point)->travel_s == 0) {
			point->hold_s = STILL_S;
		}
		point->arrive_s = tour->seconds;
		tour->seconds += point->hold_s + point->travel_s;
	}
}

/*
 * A cubic Hermite curve with Steffen's velocities, which never overshoot: between two waypoints
 * above the ground the camera does not dip below the lower one.
 */
static void plan_velocity(const struct tour *tour, struct waypoint *point)
{
	const struct waypoint *before = preceding(tour, point);
	if (point->hold_s > 0 || point->travel_s == 0 || before->travel_s == 0) {
		return;
	}
	for (size_t c = 0; c < CHANNEL_COUNT; c++) {
		double in = change(before, point, c) / before->travel_s;
		double out = change(point, following(tour, point), c) / point->travel_s;
		double parabola = (in * point->travel_s + out * before->travel_s) /
				  (before->travel_s + point->travel_s);
		double limit = in * out > 0 ? 2 * MIN(fabs(in), fabs(out)) : 0;
		point->velocity[c] = CLAMP(parabola, -limit, limit);
	}
}

/* From each waypoint that has a time, the day runs evenly forwards to the next that has one. */
static void plan_day(struct tour *tour)
{
	struct waypoint *first = tour->points;
	while (first < tour->points + tour->count && first->day_ticks == WAYPOINT_UNSET) {
		first++;
	}
	if (first == tour->points + tour->count) {
		return;
	}
	struct waypoint *from = first;
	do {
		struct waypoint *to = from;
		double seconds = 0;
		bool cut = false;
		do {
			seconds += to->hold_s + to->travel_s;
			cut |= to->travel_s == 0;
			to = following(tour, to);
		} while (to->day_ticks == WAYPOINT_UNSET);
		double ahead = fmod(to->day_ticks - from->day_ticks, TICKS_PER_DAY);
		double rate = cut ? 0 : (ahead < 0 ? ahead + TICKS_PER_DAY : ahead) / seconds;
		double ticks = from->day_ticks;
		do {
			from->day_ticks = ticks;
			from->day_ticks_per_s = rate;
			ticks += rate * (from->hold_s + from->travel_s);
			from = following(tour, from);
		} while (from != to);
	} while (from != first);
}

/* Neighbours with the same caption show it without a break. */
static void plan_captions(struct tour *tour)
{
	for (size_t first = 0, end = 0; first < tour->count; first = end) {
		while (end < tour->count &&
		       same_text(tour->points[first].caption, tour->points[end].caption)) {
			end++;
		}
		for (size_t i = first; i < end; i++) {
			tour->points[i].caption_from_s =
				first ? tour->points[first].arrive_s : -CAPTION_FADE_S;
			tour->points[i].caption_to_s = end < tour->count
							       ? tour->points[end].arrive_s
							       : tour->seconds + CAPTION_FADE_S;
		}
	}
}

void tour_plan(struct tour *tour)
{
	plan_travel(tour);
	for (size_t i = 0; i < tour->count; i++) {
		plan_velocity(tour, &tour->points[i]);
	}
	plan_day(tour);
	plan_captions(tour);
}

const char *tour_path(const struct tour *tour)
{
	return tour->path;
}

double tour_seconds(const struct tour *tour)
{
	return tour->seconds;
}

static const struct waypoint *last_reached(const struct tour *tour, double seconds)
{
	size_t low = 0;
	for (size_t high = tour->count; high - low > 1;) {
		size_t middle = (low + high) / 2;
		*(tour->points[middle].arrive_s <= seconds ? &low : &high) = middle;
	}
	return &tour->points[low];
}

struct tour_pose tour_pose(const struct tour *tour, double seconds)
{
	seconds = fmod(seconds, tour->seconds);
	const struct waypoint *from = last_reached(tour, seconds);
	const struct waypoint *to = following(tour, from);
	double since_s = seconds - from->arrive_s;
	double t = from->travel_s > 0 ? MAX(since_s - from->hold_s, 0) / from->travel_s : 0;
	double at[CHANNEL_COUNT];
	for (size_t c = 0; c < CHANNEL_COUNT; c++) {
		double bend = from->velocity[c] * (1 - t) - to->velocity[c] * t;
		at[c] = from->value[c] + change(from, to, c) * t * t * (3 - 2 * t) +
			bend * from->travel_s * t * (1 - t);
	}
	double edge_s = MIN(seconds - from->caption_from_s, from->caption_to_s - seconds);
	return (struct tour_pose){
		.camera = {at[CHANNEL_X], at[CHANNEL_Y], at[CHANNEL_Z], at[CHANNEL_YAW],
			   at[CHANNEL_PITCH], at[CHANNEL_FOV]},
		.dimension = from->dimension,
		.has_time = from->day_ticks != WAYPOINT_UNSET,
		.day_ticks = from->day_ticks + from->day_ticks_per_s * since_s,
		.caption = from->caption,
		.caption_alpha = MIN(edge_s / CAPTION_FADE_S, 1),
	};
}
