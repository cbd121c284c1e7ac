#include "tests/support/test.h"

#include "cull/sweep.h"

#include <stdlib.h>

constexpr int RADIUS = 5;
constexpr int SIDE = 2 * RADIUS + 1;
constexpr int HEIGHT = 6;

struct maze {
	struct grid *grid;
	uint64_t connectivity[SIDE * SIDE * HEIGHT + 1];
};

/* 0 outside the maze. */
static uint32_t slot_of(const int32_t at[3])
{
	if (abs(at[0]) > RADIUS || abs(at[2]) > RADIUS || at[1] < 0 || at[1] >= HEIGHT) {
		return 0;
	}
	return (uint32_t)(((at[0] + RADIUS) * SIDE + at[2] + RADIUS) * HEIGHT + at[1] + 1);
}

static void build_maze(struct maze *maze, uint64_t *seed, uint32_t percent_open)
{
	maze->grid = grid_create();
	maze->connectivity[0] = CONNECTIVITY_OPEN;
	for (int32_t i = 0; i < SIDE * SIDE * HEIGHT; i++) {
		int32_t at[3] = {i / HEIGHT / SIDE - RADIUS, i % HEIGHT,
				 i / HEIGHT % SIDE - RADIUS};
		struct mesh mesh = {};
		for (int bit = 0; bit < 36; bit++) {
			mesh.connectivity |= (uint64_t)(test_random(seed, 100) < percent_open)
					     << bit;
		}
		maze->connectivity[slot_of(at)] = mesh.connectivity;
		assert_int_equal(grid_publish(maze->grid, (struct section_pos){at[0], at[1], at[2]},
					      &mesh, slot_of(at)),
				 0);
	}
}

/* Every section that the ray gets to must be listed, each after the one before. */
static void follow_ray(const struct maze *maze, const struct camera *eye, const double direction[3],
		       const size_t *rank)
{
	static const enum face negative_faces[3] = {FACE_WEST, FACE_DOWN, FACE_NORTH};
	double from[3] = {eye->x / 16, eye->y / 16, eye->z / 16};
	int32_t at[3] = {(int32_t)floor(from[0]), (int32_t)floor(from[1]), (int32_t)floor(from[2])};
	size_t last_rank = 0;
	for (uint32_t entered = FACE_NONE, step = 0; step < 40; step++) {
		uint32_t slot = slot_of(at);
		if (slot) {
			assert_true(rank[slot] > last_rank);
			last_rank = rank[slot];
		}
		int axis = 0;
		double times[3];
		for (int i = 0; i < 3; i++) {
			times[i] = (at[i] + (direction[i] > 0) - from[i]) / direction[i];
			axis = times[i] < times[axis] ? i : axis;
		}
		uint32_t left = negative_faces[axis] + (direction[axis] > 0);
		if (entered != FACE_NONE &&
		    !(maze->connectivity[slot] >> (entered * 6 + left) & 1)) {
			return;
		}
		at[axis] += direction[axis] > 0 ? 1 : -1;
		entered = left ^ 1;
	}
}

static double between(uint64_t *seed, double low, double high)
{
	return low + (high - low) * (test_random(seed, 100000) + 0.5) / 100000;
}

static void every_line_of_sight_is_listed_in_order(void **)
{
	uint64_t seed = 11;
	static struct maze maze;
	build_maze(&maze, &seed, 70);
	struct sweep sweep = {};
	assert_int_equal(sweep_reserve(&sweep, ARRAY_LEN(maze.connectivity)), 0);
	for (int trial = 0; trial < 300; trial++) {
		struct camera eye = {between(&seed, -30, 30), between(&seed, -60, 160),
				     between(&seed, -30, 30), between(&seed, 0, 360),
				     between(&seed, -90, 90), 70};
		struct view view;
		view_init(&view, &eye, (struct rect){0, 0, 16, 9}, 12, 0);
		sweep.count = 0;
		assert_int_equal(sweep_connected(&sweep, maze.grid, &view), 0);
		size_t rank[ARRAY_LEN(maze.connectivity)] = {};
		for (size_t i = 0; i < sweep.count; i++) {
			rank[sweep.slots[i]] = i + 1;
		}
		for (int ray = 0; ray < 200; ray++) {
			double x = between(&seed, -1, 1) * view.tan_half_width;
			double y = between(&seed, -1, 1) * view.tan_half_height;
			double direction[3];
			for (int i = 0; i < 3; i++) {
				direction[i] = view.forward[i] + x * view.right[i] + y * view.up[i];
			}
			follow_ray(&maze, &eye, direction, rank);
		}
	}
	sweep_finish(&sweep);
	grid_destroy(maze.grid);
}

static void closed_sections_hide_all_but_the_eyes_neighbours(void **)
{
	uint64_t seed = 1;
	static struct maze maze;
	build_maze(&maze, &seed, 0);
	struct view view;
	view_init(&view, &(struct camera){8, 40, 8, .fov = 70}, (struct rect){0, 0, 16, 9}, 12, 0);
	struct sweep sweep = {};
	assert_int_equal(sweep_reserve(&sweep, ARRAY_LEN(maze.connectivity)), 0);
	assert_int_equal(sweep_connected(&sweep, maze.grid, &view), 0);
	assert_in_range(sweep.count, 2, 6);
	sweep.count = 0;
	sweep_all(&sweep, maze.grid, &view, 0);
	assert_in_range(sweep.count, SIDE * SIDE * HEIGHT / 2, SIDE * SIDE * HEIGHT - 1);
	sweep_finish(&sweep);
	grid_destroy(maze.grid);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_line_of_sight_is_listed_in_order),
		cmocka_unit_test(closed_sections_hide_all_but_the_eyes_neighbours),
	};
	return test_main(tests);
}
