#include "tests/support/test.h"

#include "base/alloc.h"
#include "cull/sight.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

constexpr int SIDE = 48; /* cells; the terrain lies from -SIDE / 2 on each axis */

struct range {
	struct grid *grid;
	struct sight *sight;
	struct camera eye;
	bool walls[SIDE][SIDE][SIDE];
};

static int range_open(void **state)
{
	struct range *range = *state = calloc(1, sizeof(*range));
	range->grid = grid_create();
	range->sight = sight_create();
	range->eye = (struct camera){0.5, 0.5, 0.5, .fov = 70};
	return 0;
}

static int range_close(void **state)
{
	struct range *range = *state;
	sight_destroy(range->sight);
	grid_destroy(range->grid);
	free(range);
	return 0;
}

static bool is_wall(const struct range *range, int32_t x, int32_t y, int32_t z)
{
	x += SIDE / 2, y += SIDE / 2, z += SIDE / 2;
	return MIN(x, MIN(y, z)) >= 0 && MAX(x, MAX(y, z)) < SIDE && range->walls[x][y][z];
}

/* Sets a box of cells, both corners included, and publishes every section again. */
static void fill(struct range *range, struct block_pos low, struct block_pos high, bool wall)
{
	for (int32_t x = low.x; x <= high.x; x++) {
		for (int32_t y = low.y; y <= high.y; y++) {
			memset(&range->walls[x + SIDE / 2][y + SIDE / 2][low.z + SIDE / 2], wall,
			       (size_t)(high.z - low.z) + 1);
		}
	}
	for (int32_t i = 0; i < 64; i++) {
		struct section_pos pos = {i % 4 - 2, i / 4 % 4 - 2, i / 16 - 2};
		struct mesh mesh = {};
		for (int32_t cell = 0; cell < 4096; cell++) {
			if (is_wall(range, pos.x * 16 + (cell & 15), pos.y * 16 + (cell >> 8),
				    pos.z * 16 + (cell >> 4 & 15))) {
				mesh.occluders[cell >> 4] |= (uint16_t)(1 << (cell & 15));
			}
		}
		assert_int_equal(grid_publish(range->grid, pos, &mesh, 0), 0);
	}
}

static void set_screen(struct range *range, bool there)
{
	fill(range, (struct block_pos){-4, -4, 3}, (struct block_pos){4, 4, 3}, there);
}

/* Of a one-block thing that far to the south. */
static bool culls(struct range *range, uint64_t id, float distance)
{
	return sight_culls(range->sight, id, (float[]){-0.5f, -0.5f, distance - 0.5f},
			   (float[]){0.5f, 0.5f, distance + 0.5f});
}

static bool frame_culls(struct range *range, float distance)
{
	sight_begin(range->sight, range->grid, &range->eye, false);
	return culls(range, (uint64_t)(distance * 100), distance);
}

static int first_culled_frame(struct range *range, float distance)
{
	set_screen(range, true);
	int frame = 1;
	while (frame < 100 && !frame_culls(range, distance)) {
		frame++;
	}
	assert_true(frame_culls(range, distance));
	return frame;
}

static void row_E1_near_is_culled_on_frame_4(void **state)
{
	assert_int_equal(first_culled_frame(*state, 10), 4);
}

static void row_E2_middle_is_culled_on_frame_8(void **state)
{
	assert_int_equal(first_culled_frame(*state, 50), 8);
}

static void row_E3_far_is_culled_on_frame_12(void **state)
{
	assert_int_equal(first_culled_frame(*state, 100), 12);
}

static void row_E4_limits_belong_to_the_nearer_band(void **state)
{
	assert_int_equal(first_culled_frame(*state, 32), 4);
	assert_int_equal(first_culled_frame(*state, 32.1f), 8);
	assert_int_equal(first_culled_frame(*state, 64), 8);
	assert_int_equal(first_culled_frame(*state, 64.1f), 12);
}

static void row_E5_a_sightline_draws_at_once(void **state)
{
	struct range *range = *state;
	first_culled_frame(range, 10);
	set_screen(range, false);
	assert_false(frame_culls(range, 10));
	assert_int_equal(sight_streak_count(range->sight), 0);
	assert_int_equal(first_culled_frame(range, 10), 4);
}

static void row_E6_flicker_is_never_culled(void **state)
{
	struct range *range = *state;
	set_screen(range, true);
	for (uint32_t frame = 0; frame < 100; frame++) {
		range->eye.x = frame & 1 ? 0.5 : 12;
		assert_false(frame_culls(range, 10));
		assert_int_equal(sight_streak_count(range->sight), frame & 1);
	}
}

static void row_E7_coming_and_going_allocates_nothing(void **state)
{
	struct range *range = *state;
	set_screen(range, true);
	uint64_t allocations = alloc_count();
	for (uint64_t frame = 0; frame < 1000; frame++) {
		range->eye.y += 1e-4;
		sight_begin(range->sight, range->grid, &range->eye, false);
		uint32_t culled = 0;
		for (uint64_t id = frame * 5; id < frame * 5 + 50; id++) {
			culled += culls(range, id, 10);
		}
		assert_int_equal(sight_streak_count(range->sight), 50);
		assert_int_equal(culled, frame < 3 ? 0 : 35);
	}
	assert_int_equal(alloc_count(), allocations);
}

static uint32_t culled_of_crowd(struct range *range, uint32_t count)
{
	uint32_t culled = 0;
	sight_begin(range->sight, range->grid, &range->eye, false);
	for (uint32_t id = 0; id < count; id++) {
		culled += culls(range, id, 10);
	}
	return culled;
}

static void a_crowd_is_tested_in_turns_and_drawn_until_then(void **state)
{
	struct range *range = *state;
	uint32_t culled = 0;
	set_screen(range, true);
	for (int frame = 0; frame < 100; frame++) {
		culled = culled_of_crowd(range, 5000);
		assert_true(frame > 0 || sight_streak_count(range->sight) < 1000);
	}
	assert_int_equal(culled, 5000);
	/* What was found from another place is no proof, and there is no time to test them all. */
	range->eye.x += 0.01;
	assert_in_range(culled_of_crowd(range, 5000), 1, 2000);
}

static bool blocked(struct range *range, const float low[3], const float high[3])
{
	sight_begin(range->sight, range->grid, &range->eye, true);
	return sight_culls(range->sight, 0, low, high);
}

static void an_eye_in_or_at_a_wall_sees_through_it(void **state)
{
	struct range *range = *state;
	fill(range, (struct block_pos){-4, -4, 3}, (struct block_pos){4, 4, 6}, true);
	for (int tenths = 20; tenths < 40; tenths += 3) {
		range->eye.z = tenths / 10.0;
		assert_int_equal(blocked(range, (float[]){0, 0, 9}, (float[]){1, 1, 10}),
				 tenths < 28);
	}
}

static float random_between(uint64_t *seed, float low, float high)
{
	return low + (high - low) * (float)test_random(seed, 4097) / 4096;
}

/* Exact: from cell to cell, in doubles. `to` is relative to the eye. */
static bool ray_is_clear(const struct range *range, const float to[3])
{
	const double from[3] = {range->eye.x, range->eye.y, range->eye.z};
	int32_t cell[3] = {(int32_t)floor(from[0]), (int32_t)floor(from[1]),
			   (int32_t)floor(from[2])};
	while (!is_wall(range, cell[0], cell[1], cell[2])) {
		double soonest = 1;
		int crossed = -1;
		for (int axis = 0; axis < 3; axis++) {
			double part = (cell[axis] + (to[axis] > 0) - from[axis]) / to[axis];
			if (to[axis] != 0 && part < soonest) {
				soonest = part;
				crossed = axis;
			}
		}
		if (crossed < 0) {
			return true;
		}
		cell[crossed] += to[crossed] > 0 ? 1 : -1;
	}
	return false;
}

static void scatter_walls(struct range *range, uint64_t *seed, uint32_t percent)
{
	bool *cells = &range->walls[0][0][0];
	for (size_t i = 0; i < sizeof(range->walls); i++) {
		cells[i] = test_random(seed, 100) < percent;
	}
	fill(range, (struct block_pos){-1, -1, -1}, (struct block_pos){1, 1, 1}, false);
}

static void no_ray_reaches_what_is_called_blocked(void **state)
{
	struct range *range = *state;
	uint64_t seed = 1;
	uint32_t proofs = 0;
	for (uint32_t trial = 0; trial < 40000; trial++) {
		if (trial % 4000 == 0) {
			scatter_walls(range, &seed, 3 + trial / 1000);
		}
		range->eye =
			(struct camera){random_between(&seed, 0, 1), random_between(&seed, 0, 1),
					.z = random_between(&seed, 0, 1)};
		float low[3];
		float high[3];
		float reach = random_between(&seed, 3, 26);
		for (int axis = 0; axis < 3; axis++) {
			low[axis] = random_between(&seed, -reach, reach);
			high[axis] = low[axis] + random_between(&seed, 0, trial % 8 ? 2 : 7);
		}
		if (!blocked(range, low, high)) {
			continue;
		}
		proofs++;
		for (uint32_t ray = 0; ray < 200; ray++) {
			float to[3];
			for (uint32_t axis = 0; axis < 3; axis++) {
				to[axis] = ray >= 8 ? random_between(&seed, low[axis], high[axis])
					   : ray >> axis & 1 ? high[axis]
							     : low[axis];
			}
			assert_false(ray_is_clear(range, to));
		}
	}
	assert_true(proofs > 5000);
}

static void a_closed_cave_with_thin_walls_is_hidden_from_every_side(void **state)
{
	struct range *range = *state;
	uint64_t seed = 2;
	fill(range, (struct block_pos){-5, -1, -5}, (struct block_pos){5, 3, 5}, true);
	fill(range, (struct block_pos){-4, 0, -4}, (struct block_pos){4, 2, 4}, false);
	uint32_t hidden = 0;
	for (int trial = 0; trial < 2000; trial++) {
		struct camera *eye = &range->eye;
		*eye = (struct camera){random_between(&seed, -90, 90), random_between(&seed, 6, 40),
				       .z = random_between(&seed, -90, 90)};
		float low[3] = {random_between(&seed, -4, 4) - (float)eye->x, (float)-eye->y,
				random_between(&seed, -4, 4) - (float)eye->z};
		hidden += blocked(range, low, (float[]){low[0] + 1, low[1] + 2, low[2] + 1});
	}
	assert_in_range(hidden, 1980, 2000);
}

#define ON_RANGE(test) cmocka_unit_test_setup_teardown(test, range_open, range_close)

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_RANGE(row_E1_near_is_culled_on_frame_4),
		ON_RANGE(row_E2_middle_is_culled_on_frame_8),
		ON_RANGE(row_E3_far_is_culled_on_frame_12),
		ON_RANGE(row_E4_limits_belong_to_the_nearer_band),
		ON_RANGE(row_E5_a_sightline_draws_at_once),
		ON_RANGE(row_E6_flicker_is_never_culled),
		ON_RANGE(row_E7_coming_and_going_allocates_nothing),
		ON_RANGE(a_crowd_is_tested_in_turns_and_drawn_until_then),
		ON_RANGE(an_eye_in_or_at_a_wall_sees_through_it),
		ON_RANGE(no_ray_reaches_what_is_called_blocked),
		ON_RANGE(a_closed_cave_with_thin_walls_is_hidden_from_every_side),
	};
	return test_main(tests);
}
