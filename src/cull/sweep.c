#include "cull/sweep.h"

#include "base/alloc.h"
#include "base/util.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

constexpr unsigned ALL_FACES = 63U;
/* Models may reach a block beyond their cell. */
constexpr float OVERHANG = 1.0F;
/* How far the camera may turn before a list from sweep_all() has to be made again. */
constexpr double TURN_DEGREES = 6.0;
constexpr int RUN_COLUMNS = 32;

struct walk {
	struct sweep *sweep;
	const struct grid *grid;
	const struct view *view;
	float side, margin; /* of a section, and around it, in blocks */
	int32_t radius;
	struct section_pos eye; /* y is clamped to the layers */
	/* The published layers, and an open one below and above them. */
	int32_t low, high;
};

void sweep_finish(struct sweep *sweep)
{
	free(sweep->slots);
	free(sweep->exits);
	*sweep = (struct sweep){};
}

int sweep_reserve(struct sweep *sweep, size_t slots)
{
	/* One more, which take_whole_column() writes and takes back. */
	return alloc_scratch(&sweep->slots, &sweep->capacity, slots + 1, sizeof(*sweep->slots));
}

/* Indexed by y less walk->low. */
static uint8_t *exits_of(const struct walk *walk, int32_t dx, int32_t dz)
{
	int64_t column = (int64_t)(dx + walk->radius) * (2 * walk->radius + 1) + dz + walk->radius;
	return walk->sweep->exits + column * (walk->high - walk->low + 1);
}

static bool in_frustum(const struct walk *walk, int32_t dx, int32_t dz, int32_t from, int32_t to)
{
	const struct camera *eye = &walk->view->camera;
	double side = walk->side;
	float low[3] = {(float)((walk->eye.x + dx) * side - eye->x) - walk->margin,
			(float)(from * side - eye->y) - walk->margin,
			(float)((walk->eye.z + dz) * side - eye->z) - walk->margin};
	float size = walk->side + 2 * walk->margin;
	float high[3] = {low[0] + size, low[1] + size + walk->side * (float)(to - from),
			 low[2] + size};
	return view_sees_box(walk->view, low, high);
}

/* The face by which sight enters from the neighbour nearer the eye along one axis, if it does. */
static uint32_t entry_from(uint32_t neighbour_exits, int32_t offset, enum face negative_face)
{
	uint32_t left_by = negative_face + (offset > 0);
	return offset ? (neighbour_exits >> left_by & 1U) << (left_by ^ 1) : 0;
}

static int32_t inwards(int32_t offset)
{
	return offset - (offset > 0) + (offset < 0);
}

/* Whether sight reaches the section; notes where it leaves. */
static bool enter(const struct walk *walk, int32_t dx, int32_t y, int32_t dz, uint64_t connectivity)
{
	int32_t dy = y - walk->eye.y;
	int32_t layer = y - walk->low;
	uint8_t *exits = exits_of(walk, dx, dz);
	/* An eye in or beyond an outermost layer can look into it anywhere. */
	if (!dy && ((!dx && !dz) || y == walk->low || y == walk->high)) {
		exits[layer] = ALL_FACES;
		return true;
	}
	uint32_t entries = entry_from(exits[layer - dy + inwards(dy)], dy, FACE_DOWN) |
			   entry_from(exits_of(walk, dx, inwards(dz))[layer], dz, FACE_NORTH) |
			   entry_from(exits_of(walk, inwards(dx), dz)[layer], dx, FACE_WEST);
	if (!entries || !in_frustum(walk, dx, dz, y, y)) {
		return false;
	}
	for (; entries; entries &= entries - 1) {
		exits[layer] |= (uint8_t)(connectivity >> __builtin_ctz(entries) * 6 & ALL_FACES);
	}
	return true;
}

static void visit_section(const struct walk *walk, const struct grid_column *column, bool hides,
			  int32_t dx, int32_t y, int32_t dz)
{
	uint32_t index = column ? (uint32_t)(y - column->min_section) : 0;
	bool stored = column && index < column->section_count;
	if (enter(walk, dx, y, dz,
		  stored && hides ? column->sections[index].connectivity : CONNECTIVITY_OPEN) &&
	    stored && column->slots[index]) {
		walk->sweep->slots[walk->sweep->count++] = column->slots[index];
	}
}

static void take_whole_column(struct sweep *sweep, const struct grid_column *column, int32_t eye_y)
{
	uint32_t count = column->section_count;
	uint32_t above = (uint32_t)CLAMP(eye_y + 1 - column->min_section, 0, (int32_t)count);
	uint32_t *out = sweep->slots + sweep->count;
	for (uint32_t i = 0; i < count; i++) {
		uint32_t slot = column->slots[i < above ? above - 1 - i : i];
		*out = slot;
		out += slot != 0;
	}
	sweep->count = (size_t)(out - sweep->slots);
}

/* 0, 1, -1, 2, -2 and so on. */
static int32_t outwards(int32_t step)
{
	return step % 2 ? (step + 1) / 2 : -step / 2;
}

static bool column_in_frustum(const struct walk *walk, int32_t dx, int32_t dz)
{
	return (!dx && !dz) || in_frustum(walk, dx, dz, walk->low, walk->high);
}

static const struct grid_column *column_at(const struct walk *walk, int32_t dx, int32_t dz)
{
	struct column_pos centre = {walk->eye.x, walk->eye.z};
	struct column_pos pos = {centre.x + dx, centre.z + dz};
	return column_in_range(pos, centre, (uint32_t)walk->radius) ? grid_column(walk->grid, pos)
								    : nullptr;
}

/* False if there is nothing to walk over. */
static bool begin(struct walk *walk, uint32_t level)
{
	if (!grid_height(walk->grid, &walk->low, &walk->high)) {
		return false;
	}
	walk->side = (float)(16U << level);
	walk->low--;
	walk->high++;
	struct section_pos eye = section_of(camera_block(&walk->view->camera));
	walk->eye = (struct section_pos){
		eye.x >> level, CLAMP(eye.y >> level, walk->low, walk->high), eye.z >> level};
	return true;
}

/* Columns are scattered in memory, so a run of them is fetched together. */
static void take_run(const struct walk *walk, int32_t dx, const int32_t *dz, size_t count)
{
	const struct grid_column *columns[RUN_COLUMNS];
	for (size_t i = 0; i < count; i++) {
		columns[i] = column_at(walk, dx, dz[i]);
		__builtin_prefetch(columns[i]);
		__builtin_prefetch((const void *)((uintptr_t)columns[i] + 64));
	}
	for (size_t i = 0; i < count; i++) {
		if (columns[i]) {
			take_whole_column(walk->sweep, columns[i], walk->eye.y);
		}
	}
}

void sweep_all(struct sweep *sweep, const struct grid *grid, const struct view *view,
	       uint32_t level)
{
	/* A square frustum around the cone that the turning one stays within. */
	double to_corner = (double)atanf(hypotf(view->tan_half_width, view->tan_half_height));
	struct camera camera = view->camera;
	camera.fov = 2 * (to_corner / radians(1) + TURN_DEGREES);
	bool all_around = camera.fov > 175;
	struct view wide;
	view_init(&wide, &camera, (struct rect){0, 0, 1, 1}, 0, 0);
	/* A coarse section counts while any part of it, seen from any part of the eye's, is in
	 * range. */
	uint32_t radius =
		level ? (view->far_distance >> level) + 3 : view->distance + sweep->edge_slack;
	struct walk walk = {sweep, grid, &wide, .margin = 16 + (float)(2U << level),
			    .radius = (int32_t)radius};
	if (!begin(&walk, level)) {
		return;
	}
	for (int32_t i = 0; i <= 2 * walk.radius; i++) {
		int32_t run[RUN_COLUMNS];
		size_t count = 0;
		for (int32_t k = 0; k <= 2 * walk.radius; k++) {
			run[count] = outwards(k);
			count += all_around || column_in_frustum(&walk, outwards(i), outwards(k));
			if (count == RUN_COLUMNS || k == 2 * walk.radius) {
				take_run(&walk, outwards(i), run, count);
				count = 0;
			}
		}
	}
}

bool sweep_still_holds(const struct view *swept, const struct view *now)
{
	float cosine = 0;
	for (int i = 0; i < 3; i++) {
		cosine += swept->forward[i] * now->forward[i];
	}
	return cosine > cos(radians(TURN_DEGREES)) &&
	       section_key(section_of(camera_block(&swept->camera))) ==
		       section_key(section_of(camera_block(&now->camera))) &&
	       now->tan_half_width <= swept->tan_half_width &&
	       now->tan_half_height <= swept->tan_half_height && now->distance == swept->distance &&
	       now->far_distance == swept->far_distance;
}

/* From within rock one sees through it, and so does a near plane that cuts into it. */
static bool eye_touches_rock(const struct grid *grid, const struct view *view)
{
	double reach = VIEW_NEAR * (1 + view->tan_half_width + view->tan_half_height);
	for (int corner = 0; corner < 8; corner++) {
		struct block_pos block = camera_block(
			&(struct camera){.x = view->camera.x + (corner & 1 ? reach : -reach),
					 .y = view->camera.y + (corner & 2 ? reach : -reach),
					 .z = view->camera.z + (corner & 4 ? reach : -reach)});
		const struct grid_section *section = grid_section(grid, section_of(block));
		uint32_t cell = cell_of(block);
		if (section && section->occluders &&
		    section->occluders[cell >> 4] >> (cell & 15) & 1) {
			return true;
		}
	}
	return false;
}

/* Sight may cross a column that is absent or out of range. */
static void visit_column(const struct walk *walk, int32_t dx, int32_t dz)
{
	const struct grid_column *column = column_at(walk, dx, dz);
	uint32_t slack = walk->sweep->edge_slack;
	bool hides = walk->view->distance >= slack &&
		     column_in_range((struct column_pos){dx, dz}, (struct column_pos){},
				     walk->view->distance - slack);
	for (int32_t y = walk->eye.y; y >= walk->low; y--) {
		visit_section(walk, column, hides, dx, y, dz);
	}
	for (int32_t y = walk->eye.y + 1; y <= walk->high; y++) {
		visit_section(walk, column, hides, dx, y, dz);
	}
}

int sweep_connected(struct sweep *sweep, const struct grid *grid, const struct view *view)
{
	struct walk walk = {sweep, grid, view, .margin = OVERHANG,
			    .radius = (int32_t)(view->distance + sweep->edge_slack)};
	if (!begin(&walk, 0) || eye_touches_rock(grid, view)) {
		sweep_all(sweep, grid, view, 0);
		return 0;
	}
	size_t side = 2 * (size_t)walk.radius + 1;
	size_t bytes = side * side * (size_t)(walk.high - walk.low + 1);
	if (alloc_scratch(&sweep->exits, &sweep->exit_capacity, bytes, 1) < 0) {
		return -ENOMEM;
	}
	memset(sweep->exits, 0, bytes);
	for (int32_t i = 0; i <= 2 * walk.radius; i++) {
		for (int32_t k = 0; k <= 2 * walk.radius; k++) {
			if (column_in_frustum(&walk, outwards(i), outwards(k))) {
				visit_column(&walk, outwards(i), outwards(k));
			}
		}
	}
	return 0;
}
