/* A tour file: waypoints joined by a smooth curve. The format is in voxkiosk(5). */
#pragma once

#include "base/pos.h"

#include <stddef.h>

constexpr int TOUR_MAX_WAYPOINTS = 65536;
constexpr int TOUR_MAX_SECONDS = 86400;
constexpr int TOUR_MAX_CAPTION_BYTES = 1024;

struct tour;
struct source;

/* The strings live as long as the tour. */
struct tour_pose {
	struct camera camera;
	const char *dimension; /* nullptr where the tour does not say */
	bool has_time;
	double day_ticks;
	const char *caption; /* or nullptr */
	double caption_alpha;
};

/* `fov` holds until a waypoint gives another. Both log a failure with its line. */
int tour_read(struct tour **tour, const char *path, double fov);
int tour_parse(struct tour **out, const char *path, const char *text, size_t size, double fov);
void tour_destroy(struct tour *tour);

const char *tour_path(const struct tour *tour);
/* Of one round. */
double tour_seconds(const struct tour *tour);
/* It repeats. Allocates nothing. */
struct tour_pose tour_pose(const struct tour *tour, double seconds);
/* Logs the first waypoint whose dimension the source does not have. */
int tour_check(const struct tour *tour, const struct source *source);
/* Logs the first waypoint in that dimension, if there is one, as the cause of an error. */
void tour_blame(const struct tour *tour, const char *dimension);

/* Adds a waypoint to the file, whole or not at all, and makes it if need be. Logs a failure. */
int tour_append(const char *path, const struct camera *camera, const char *dimension);
