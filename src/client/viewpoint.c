#include "client/viewpoint.h"

#include "base/util.h"
#include "client/values.h"
#include "cull/view.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

constexpr int FOV = 70;
constexpr double EYE_HEIGHT = 1.62;
/* Chunks tried in order of distance, and as many from the rest. */
constexpr int NEAREST_PROBES = 2000;
constexpr int WIDE_RADIUS = 48; /* of a subject, in blocks */
constexpr int CLOSE_RADIUS = 15;
constexpr int SEARCH_SIDE = 13; /* of the grid of chunks that is searched for a better subject */
constexpr int SEARCH_STEP = 3;
constexpr int FAIR_SCORE = 700; /* a view as good as this ends the search */
constexpr int SIGHT = 96;
constexpr int RAYS_ACROSS = 12;
constexpr int RAYS_DOWN = 7;
constexpr int KINDS = 64;

/* The middle of the visible ground in some area, and how far that is spread. */
struct subject {
	double x, y, z, spread;
};

struct contest {
	struct survey *survey;
	struct viewpoint best;
	double best_score;
};

/* nullptr unless the place is known, in this dimension and within the world. */
static const struct save_place *usable(const struct flight_site *site,
				       const struct save_place *place)
{
	bool here = place->known && strcmp(place->dimension, site->dimension->id) == 0;
	return here && fabs(place->x) + fabs(place->y) < COORDINATE_LIMIT &&
			       fabs(place->z) < COORDINATE_LIMIT
		       ? place
		       : nullptr;
}

static int compare_distances(const void *first, const void *second, void *origin)
{
	const struct column_pos *pair[] = {first, second};
	const struct column_pos *from = origin;
	double distances[2];
	for (size_t i = 0; i < 2; i++) {
		double x = (double)pair[i]->x - from->x;
		double z = (double)pair[i]->z - from->z;
		distances[i] = x * x + z * z;
	}
	if (distances[0] != distances[1]) {
		return distances[0] < distances[1] ? -1 : 1;
	}
	return column_key(*pair[0]) < column_key(*pair[1]) ? -1 : 1;
}

/* Puts the nearest position and those around it first, in order. A huge world has millions. */
static void sort_nearest(struct column_pos *all, size_t count, struct column_pos origin)
{
	struct column_pos nearest = all[0];
	for (size_t i = 1; i < count; i++) {
		nearest = compare_distances(&all[i], &nearest, &origin) < 0 ? all[i] : nearest;
	}
	size_t sorted = 0;
	for (size_t i = 0; i < count; i++) {
		struct column_pos pos = all[i];
		if (abs(pos.x - nearest.x) < 64 && abs(pos.z - nearest.z) < 64) {
			all[i] = all[sorted];
			all[sorted++] = pos;
		}
	}
	qsort_r(all, sorted, sizeof(*all), compare_distances, &origin);
}

/* Moves `pos` to a near column that has something to see. */
static bool find_terrain(struct survey *survey, struct column_pos *pos)
{
	if (survey_probe(survey, *pos)) {
		return true;
	}
	struct column_pos *all = nullptr;
	size_t count = 0;
	survey->failed = survey->failed || store_list(survey->store, &all, &count) == -ENOMEM;
	if (count > 0) {
		sort_nearest(all, count, *pos);
	}
	size_t at = 0;
	while (at < count && !survey_probe(survey, all[at])) {
		at += at < NEAREST_PROBES ? 1 : count / NEAREST_PROBES;
	}
	if (at < count) {
		*pos = all[at];
	}
	free(all);
	return at < count;
}

/* False, with `subject` as it was, if no ground is met at that step. */
static bool weigh_ground(struct survey *survey, struct subject *subject, int32_t radius,
			 int32_t step)
{
	struct subject sum = {};
	double count = 0;
	for (int32_t z = -radius; z <= radius; z += step) {
		for (int32_t x = -radius; x <= radius; x += step) {
			int32_t y = survey_ground(survey, (int32_t)floor(subject->x) + x,
						  (int32_t)floor(subject->z) + z);
			if (y != SURVEY_NO_GROUND) {
				sum = (struct subject){sum.x + x, sum.y + y, sum.z + z,
						       sum.spread + x * x + z * z};
				count++;
			}
		}
	}
	if (count == 0) {
		return false;
	}
	double x = sum.x / count;
	double z = sum.z / count;
	*subject = (struct subject){floor(subject->x) + x + 0.5, sum.y / count + 1,
				    floor(subject->z) + z + 0.5,
				    sqrt(fmax(0, sum.spread / count - x * x - z * z))};
	return true;
}

/* Drifts from the column towards the middle of the terrain around it, away from any edge. */
static struct subject find_subject(struct survey *survey, struct column_pos pos, int32_t radius)
{
	struct subject subject = {pos.x * 16.0 + 8, 64, pos.z * 16.0 + 8, 0};
	weigh_ground(survey, &subject, 8, 1);
	for (int round = 0; round < 3; round++) {
		/* An odd step does not miss blocks that stand in a grid. */
		weigh_ground(survey, &subject, radius, 3);
	}
	return subject;
}

/* The place around `middle` with the most kinds of block at its surface and its neighbours'. */
static struct column_pos find_richest(struct survey *survey, struct column_pos middle)
{
	uint32_t richness[SEARCH_SIDE][SEARCH_SIDE];
	struct column_pos corner = {middle.x - SEARCH_SIDE / 2 * SEARCH_STEP,
				    middle.z - SEARCH_SIDE / 2 * SEARCH_STEP};
	struct column_pos richest = middle;
	uint32_t most = 0;
	for (int32_t z = 0; z < SEARCH_SIDE; z++) {
		for (int32_t x = 0; x < SEARCH_SIDE; x++) {
			struct column_pos pos = {corner.x + x * SEARCH_STEP,
						 corner.z + z * SEARCH_STEP};
			uint32_t sum = richness[z][x] = survey_probe(survey, pos);
			if (sum && x > 0 && z > 0) {
				sum += richness[z - 1][x] + richness[z][x - 1] +
				       richness[z - 1][x - 1];
			}
			if (sum > most) {
				most = sum;
				richest = pos;
			}
		}
	}
	return richest;
}

/* How good it is to see what this ray meets, from 0 to 1. Counts the kind of block. */
static double judge_ray(struct survey *survey, const struct camera *ray, uint32_t *kinds)
{
	double way[3];
	camera_forward(ray, way);
	double sight = fmin(SIGHT, survey->site->distance * 16.0);
	const struct column *column = nullptr;
	const struct column *last_column = nullptr;
	struct block_pos last = {INT32_MIN, 0, 0};
	for (int step = 1; step < sight; step++) {
		struct camera point = {.x = ray->x + way[0] * step,
				       .y = ray->y + way[1] * step,
				       .z = ray->z + way[2] * step};
		struct block_pos pos = camera_block(&point);
		if (pos.x >> 4 != last.x >> 4 || pos.z >> 4 != last.z >> 4) {
			column = survey_column(survey, column_of(pos));
		}
		state_id state = column ? column_state(column, pos) : STATE_AIR;
		if (!survey_is_visible(survey, state)) {
			last = pos;
			last_column = column;
			continue;
		}
		if (!last_column) {
			return 0; /* the cut edge of the world */
		}
		/* By name, since ids differ from run to run. */
		kinds[map_text_key(states_get(pack_states(survey->site->pack), state)->name) %
		      KINDS]++;
		const struct section *before = column_section(last_column, last.y >> 4);
		bool dark = before && last_column->lit &&
			    section_light_at(&before->sky, cell_of(last)) < 4 &&
			    section_light_at(&before->block_light, cell_of(last)) < 4;
		bool hides_sky = ray->pitch < -5 && !survey->site->dimension->has_ceiling;
		bool dull = dark || pack_block(survey->site->pack, state)->fluid == FLUID_WATER;
		return fmin(1, step * step / 900.0) * (dull || hides_sky ? 0.4 : 1);
	}
	bool more_land = column && survey_ground(survey, last.x, last.z) != SURVEY_NO_GROUND;
	return ray->pitch < 0 || more_land ? 0.7 : 0;
}

/* A view is good when it is filled with things at some distance, and of many kinds. */
static double judge(struct survey *survey, const struct camera *camera)
{
	uint32_t kinds[KINDS] = {};
	double sum = 0;
	for (int down = 0; down < RAYS_DOWN; down++) {
		for (int across = 0; across < RAYS_ACROSS; across++) {
			struct camera ray = *camera;
			ray.yaw += ((across + 0.5) / RAYS_ACROSS - 0.5) * FOV * 1.4;
			ray.pitch += ((down + 0.5) / RAYS_DOWN - 0.5) * FOV;
			sum += judge_ray(survey, &ray, kinds);
		}
	}
	double variety = 0;
	for (size_t i = 0; i < KINDS; i++) {
		variety += sqrt(kinds[i]);
	}
	return sum * variety;
}

static void enter(struct contest *contest, struct viewpoint view, double favour)
{
	struct block_pos eye = camera_block(&view.camera);
	/* Away from the edge of the world there is room to fly. */
	for (enum face face = FACE_NORTH; face <= FACE_NONE; face++) {
		struct column_pos pos = {(eye.x >> 4) + face_step(face)[0] * 2,
					 (eye.z >> 4) + face_step(face)[2] * 2};
		if (!survey_column(contest->survey, pos)) {
			favour *= face == FACE_NONE ? 0.7 : 0.85;
		}
	}
	view.camera.fov = FOV;
	if (survey_has_room(contest->survey, &view.camera)) {
		double score = judge(contest->survey, &view.camera) * favour;
		if (score > contest->best_score) {
			contest->best = view;
			contest->best_score = score;
		}
	}
}

/* From above the ground on every side, near and far. */
static void enter_aerial_views(struct contest *contest, const struct subject *subject,
			       double favour)
{
	double farthest = fmin(fmax(subject->spread * 1.4, 8), contest->survey->site->distance * 7);
	for (int i = 0; i < 36; i++) {
		/* Shares of the farthest distance, and the slopes down to the subject. */
		static const double rings[3][2] = {{1, 0.35}, {1, 0.65}, {0.55, 0.4}};
		double distance = farthest * rings[i / 12][0];
		double yaw = i % 12 * 30 + 15;
		struct camera camera = {.x = subject->x + sin(radians(yaw)) * distance,
					.y = subject->y + 3 + distance * rings[i / 12][1],
					.z = subject->z - cos(radians(yaw)) * distance,
					.yaw = yaw};
		struct block_pos eye = camera_block(&camera);
		for (int32_t near = 0; near < 25; near++) {
			int32_t ground = survey_ground(contest->survey, eye.x + near % 5 * 2 - 4,
						       eye.z + near / 5 * 2 - 4);
			camera.y = fmax(camera.y, ground + 9.0);
		}
		double down = atan2(camera.y - subject->y, distance) * (180 / PI);
		camera.pitch = fmax(down * 0.7, down - 20);
		enter(contest, (struct viewpoint){camera, distance}, favour);
	}
}

/* The height of the tallest gap under the topmost block, and a camera in it. */
static int32_t find_hall(struct survey *survey, struct camera *camera)
{
	struct block_pos pos = camera_block(camera);
	int32_t roof = survey_ground(survey, pos.x, pos.z);
	if (roof == SURVEY_NO_GROUND) {
		return 0;
	}
	const struct column *column = survey_column(survey, column_of(pos));
	int32_t tallest = 0;
	for (pos.y = roof; pos.y >= column->min_section * 16; pos.y--) {
		if (survey_is_visible(survey, column_state(column, pos))) {
			if (roof - pos.y > tallest) {
				tallest = roof - pos.y;
				camera->y = pos.y + fmin(tallest * 0.6, 22);
			}
			roof = pos.y;
		}
	}
	return tallest;
}

/* From the tallest hall in each of nine squares, in every direction. */
static void enter_roofed_views(struct contest *contest, const struct subject *subject)
{
	for (int square = 0; square < 9; square++) {
		struct camera best = {};
		int32_t tallest = 0;
		for (int i = 0; i < 36; i++) {
			int south = square / 3 * 36 + i / 6 * 6 - 51;
			struct camera camera = {.x = subject->x + square % 3 * 36 + i % 6 * 6 - 51,
						.z = subject->z + south,
						.pitch = 12};
			int32_t height = find_hall(contest->survey, &camera);
			if (height > tallest && survey_has_room(contest->survey, &camera)) {
				tallest = height;
				best = camera;
			}
		}
		for (int turn = 0; tallest > 0 && turn < 6; turn++) {
			best.yaw = turn * 60;
			enter(contest, (struct viewpoint){best, 16}, 1);
		}
	}
}

/* A map that is all indoors is best seen from where its maker put the spawn. */
static void enter_views_from(struct contest *contest, const struct save_place *place)
{
	for (int turn = 0; turn < 4; turn++) {
		struct camera camera = {place->x, place->y + EYE_HEIGHT + 1,
					place->z, place->yaw + turn * 90,
					5,        FOV};
		enter(contest, (struct viewpoint){camera, 4}, turn == 0 ? 0.8 : 0.7);
	}
	/* A lobby in the void fills little of any picture, but it is what the map is about. */
	struct subject lobby = {place->x, 0, place->z, 0};
	if (contest->best_score < FAIR_SCORE && !contest->survey->site->dimension->has_ceiling &&
	    weigh_ground(contest->survey, &lobby, 10, 1)) {
		lobby.spread *= 2;
		enter_aerial_views(contest, &lobby, 1.5);
	}
}

static void enter_views_of(struct contest *contest, struct column_pos pos)
{
	struct subject wide = find_subject(contest->survey, pos, WIDE_RADIUS);
	if (contest->survey->site->dimension->has_ceiling) {
		enter_roofed_views(contest, &wide);
		if (contest->best_score > 0) {
			return;
		}
	}
	enter_aerial_views(contest, &wide, 1);
	if (contest->best_score < FAIR_SCORE) {
		struct subject close = find_subject(contest->survey, pos, CLOSE_RADIUS);
		enter_aerial_views(contest, &close, 1);
	}
}

struct viewpoint viewpoint_choose(struct survey *survey)
{
	const struct flight_site *site = survey->site;
	struct contest contest = {survey, {{0, 100, 0, 0, 20, FOV}, 16}, -1};
	const struct save_place *place = usable(site, &site->save->spawn);
	place = place ? place : usable(site, &site->save->player);
	struct column_pos pos = {0, 0};
	if (place) {
		pos = (struct column_pos){(int32_t)floor(place->x / 16),
					  (int32_t)floor(place->z / 16)};
	}
	if (!find_terrain(survey, &pos)) {
		return contest.best;
	}
	enter_views_of(&contest, pos);
	if (place) {
		enter_views_from(&contest, place);
	}
	if (contest.best_score < FAIR_SCORE) {
		enter_views_of(&contest, find_richest(survey, pos));
	}
	return contest.best;
}
