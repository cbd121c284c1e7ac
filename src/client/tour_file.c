#include "client/waypoint.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/log.h"
#include "client/keyfile.h"
#include "client/source.h"
#include "client/values.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr double SHORTEST_S = 0.001;

enum key {
	KEY_WAYPOINT,
	KEY_HOLD,
	KEY_TRAVEL,
	KEY_TIME,
	KEY_FOV,
	KEY_DIMENSION,
	KEY_CAPTION
};
#define KEYS "waypoint hold travel time fov dimension caption"

struct tour_parser {
	struct tour *tour;
	double fov;
	uint32_t seen; /* the keys of the last waypoint */
};

static int add_waypoint(struct tour_parser *parser, const struct keyfile_entry *entry)
{
	struct tour *tour = parser->tour;
	struct camera at = {.fov = parser->fov};
	if (!value_camera(entry->value, false, &at)) {
		return keyfile_refuse(entry, "\"%s\": expected " CAMERA_EXPECTED, entry->value);
	}
	if (tour->count == TOUR_MAX_WAYPOINTS) {
		return keyfile_refuse(entry, "over the limit of %d waypoints", TOUR_MAX_WAYPOINTS);
	}
	if (alloc_reserve(&tour->points, &tour->capacity, tour->count + 1, sizeof(*tour->points))) {
		return -ENOMEM;
	}
	tour->points[tour->count] = (struct waypoint){
		.value = {at.x, at.y, at.z, at.yaw, at.pitch, at.fov},
		.travel_s = WAYPOINT_UNSET,
		.day_ticks = WAYPOINT_UNSET,
		.dimension = tour->count ? tour->points[tour->count - 1].dimension : nullptr,
		.line = entry->line,
	};
	tour->count++;
	parser->seen = 0;
	return 0;
}

static int take_seconds(const struct keyfile_entry *entry, double *seconds)
{
	char *unit;
	*seconds = strtod(entry->value, &unit);
	bool is_number = unit > entry->value && *seconds >= 0 && *seconds <= TOUR_MAX_SECONDS;
	unit += strspn(unit, " ");
	if (!is_number || (*unit && value_choice(unit, strlen(unit), "s sec second seconds") < 0)) {
		return keyfile_refuse(entry, "\"%s\": expected seconds from 0 to %d, such as 2.5",
				      entry->value, TOUR_MAX_SECONDS);
	}
	*seconds = *seconds < SHORTEST_S ? 0 : *seconds;
	return 0;
}

static int take_caption(struct tour *tour, const struct keyfile_entry *entry, const char **caption)
{
	char text[TOUR_MAX_CAPTION_BYTES + 1];
	if (strlen(entry->text) > TOUR_MAX_CAPTION_BYTES) {
		return keyfile_refuse(entry, "the caption is over the limit of %d bytes",
				      TOUR_MAX_CAPTION_BYTES);
	}
	if (strcmp(log_escape(text, sizeof(text), entry->text), entry->text) != 0) {
		return keyfile_refuse(entry,
				      "the caption is not plain text; save the file as UTF-8");
	}
	size_t length = 0;
	for (const char *at = entry->text; *at; at++) {
		bool line_break = at[0] == '\\' && at[1] == 'n';
		text[length++] = line_break ? '\n' : *at;
		at += line_break;
	}
	*caption = length ? arena_copy(&tour->arena, text, length) : nullptr;
	return length && !*caption ? -ENOMEM : 0;
}

/* In one spelling, so that "nether" after "minecraft:the_nether" is no cut. */
static int take_dimension(struct tour *tour, const struct keyfile_entry *entry, const char **id)
{
	static const char *const vanilla[] = {"minecraft:overworld", "minecraft:the_nether",
					      "minecraft:the_end"};
	size_t length = strlen(entry->value);
	if (length == 0 || length >= DIMENSION_ID_BYTES) {
		return keyfile_refuse(entry, "expected a dimension, such as minecraft:the_nether");
	}
	int known = value_choice(entry->value, length,
				 "overworld nether end minecraft:overworld minecraft:the_nether "
				 "minecraft:the_end overworld the_nether the_end");
	*id = known >= 0 ? vanilla[known % 3] : arena_copy(&tour->arena, entry->value, length);
	return *id ? 0 : -ENOMEM;
}

static int take_detail(struct tour_parser *parser, const struct keyfile_entry *entry, enum key key)
{
	struct waypoint *point = &parser->tour->points[parser->tour->count - 1];
	int32_t ticks;
	switch (key) {
	case KEY_HOLD:
		return take_seconds(entry, &point->hold_s);
	case KEY_TRAVEL:
		return take_seconds(entry, &point->travel_s);
	case KEY_TIME:
		if (!value_time(entry->value, &ticks)) {
			return keyfile_refuse(entry, "\"%s\": expected " TIME_EXPECTED,
					      entry->value);
		}
		point->day_ticks = ticks;
		return 0;
	case KEY_FOV:
		if (!value_number(entry->value, FOV_LOW, FOV_HIGH, &parser->fov)) {
			return keyfile_refuse(entry, "\"%s\": expected degrees from %d to %d",
					      entry->value, FOV_LOW, FOV_HIGH);
		}
		point->value[CHANNEL_FOV] = parser->fov;
		return 0;
	case KEY_DIMENSION:
		return take_dimension(parser->tour, entry, &point->dimension);
	default:
		return take_caption(parser->tour, entry, &point->caption);
	}
}

static int take_entry(void *user, const struct keyfile_entry *entry)
{
	struct tour_parser *parser = user;
	int key = value_choice(entry->name, strlen(entry->name), KEYS);
	if (*entry->section) {
		return keyfile_refuse(entry, "a tour has no sections; remove [%s]", entry->section);
	}
	if (key < 0) {
		return keyfile_refuse(entry, "\"%s\" is unknown; a tour has: " KEYS, entry->key);
	}
	if (key == KEY_WAYPOINT) {
		return add_waypoint(parser, entry);
	}
	if (parser->tour->count == 0) {
		return keyfile_refuse(entry, "%s belongs below a waypoint line", entry->name);
	}
	if (parser->seen & 1U << key) {
		return keyfile_refuse(entry, "this waypoint already has its %s", entry->name);
	}
	parser->seen |= 1U << key;
	return take_detail(parser, entry, (enum key)key);
}

int tour_parse(struct tour **out, const char *path, const char *text, size_t size, double fov)
{
	*out = nullptr;
	struct tour *tour = calloc(1, sizeof(*tour));
	if (!tour || !(tour->path = arena_copy(&tour->arena, path, strlen(path)))) {
		log_error("%s: out of memory", path);
		tour_destroy(tour);
		return -ENOMEM;
	}
	struct tour_parser parser = {.tour = tour, .fov = fov};
	int error = keyfile_parse(path, text, size, take_entry, &parser);
	if (!error && tour->count == 0) {
		log_error("%s: the tour is empty; add a line \"waypoint = X,Y,Z,YAW,PITCH\"", path);
		error = -EBADMSG;
	}
	if (error) {
		tour_destroy(tour);
		return error;
	}
	tour_plan(tour);
	*out = tour;
	return 0;
}

int tour_read(struct tour **tour, const char *path, double fov)
{
	char *text;
	size_t size;
	int error = keyfile_load(path, &text, &size);
	if (!error) {
		error = tour_parse(tour, path, text, size, fov);
		free(text);
	}
	return error;
}

void tour_destroy(struct tour *tour)
{
	if (tour) {
		arena_finish(&tour->arena);
		free(tour->points);
		free(tour);
	}
}

void tour_blame(const struct tour *tour, const char *dimension)
{
	for (size_t i = 0; i < tour->count; i++) {
		if (same_text(tour->points[i].dimension, dimension)) {
			log_error("%s:%u: this waypoint is in %s, which the world lacks",
				  tour->path, tour->points[i].line, dimension);
			return;
		}
	}
}

int tour_check(const struct tour *tour, const struct source *source)
{
	for (size_t i = 0; i < tour->count; i++) {
		const char *dimension = tour->points[i].dimension;
		if (dimension && !source_dimension(source, dimension)) {
			tour_blame(tour, dimension);
			return -ENXIO;
		}
	}
	return 0;
}

static int append_text(const char *path, const char *addition)
{
	char *old = nullptr;
	size_t size = 0;
	int error = file_read(AT_FDCWD, path, KEYFILE_MAX_BYTES, &old, &size);
	if (error && error != -ENOENT) {
		return error;
	}
	char *text = realloc(old, size + LOG_LINE_BYTES);
	if (!text) {
		free(old);
		return -ENOMEM;
	}
	const char *lead = size == 0 ? "version = 1\n" : text[size - 1] == '\n' ? "" : "\n";
	size += (size_t)snprintf(text + size, LOG_LINE_BYTES, "%s\n%s", lead, addition);
	error = file_replace(path, text, size);
	free(text);
	return error;
}

int tour_append(const char *path, const struct camera *camera, const char *dimension)
{
	char id[DIMENSION_ID_BYTES];
	char lines[2 * DIMENSION_ID_BYTES];
	snprintf(lines, sizeof(lines), "waypoint = %.2f, %.2f, %.2f, %.1f, %.1f\n%s%s%s", camera->x,
		 camera->y, camera->z, remainder(camera->yaw, 360), camera->pitch,
		 dimension ? "\tdimension = " : "",
		 log_escape(id, sizeof(id), dimension ? dimension : ""), dimension ? "\n" : "");
	int error = append_text(path, lines);
	if (error) {
		log_error("%s: cannot add the waypoint: %s", path, strerror(-error));
	}
	return error;
}
