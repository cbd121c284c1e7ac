#include "tests/support/test.h"

#include "render/ranges.h"
#include "tests/support/easel.h"

#include <stdlib.h>

constexpr unsigned HALF_RED = 0x800000ffU;
constexpr unsigned HALF_BLUE = 0x80ff0000U;

/* Half of the nearer colour, over half of the farther one on black. */
static void assert_red_over_blue(const struct easel *easel)
{
	uint32_t color = easel_color(easel, 0.52, 0.48);
	assert_in_range(color & 255, 127, 129);
	assert_in_range(color >> 16, 63, 65);
}

static void row_V10_farther_translucent_quad_is_drawn_first(void **state)
{
	struct easel *easel = *state;
	struct easel_square at_2 = {8, 8, 12, HALF_RED};
	struct easel_square at_5 = {8, 8, 9, HALF_BLUE};
	struct easel_square stored[2][2] = {{at_2, at_5}, {at_5, at_2}};
	for (int i = 0; i < 2; i++) {
		easel_publish(easel, (struct section_pos){}, LAYER_TRANSLUCENT, stored[i], 2);
		easel_draw(easel);
		assert_int_equal(renderer_stats(easel->renderer).quads_drawn, 2);
		assert_red_over_blue(easel);
	}
}

static void translucent_sections_are_drawn_farthest_first(void **state)
{
	struct easel *easel = *state;
	easel->camera.z = 3;
	easel_publish(easel, (struct section_pos){}, LAYER_TRANSLUCENT,
		      &(struct easel_square){8, 8, 0, HALF_RED}, 1);
	easel_publish(easel, (struct section_pos){0, 0, -1}, LAYER_TRANSLUCENT,
		      &(struct easel_square){8, 8, 13, HALF_BLUE}, 1);
	easel_draw(easel);
	assert_red_over_blue(easel);
}

static void meshes_survive_the_arena_growing_and_give_their_pages_back(void **state)
{
	struct easel *easel = *state;
	static struct easel_square squares[4096];
	for (uint32_t i = 0; i < ARRAY_LEN(squares); i++) {
		squares[i] = (struct easel_square){i & 15, i >> 8, i >> 4 & 15, 0xff00ff00};
	}
	easel_publish(easel, (struct section_pos){}, LAYER_CUTOUT, squares, ARRAY_LEN(squares));
	easel_draw(easel);
	uint64_t one_mesh = renderer_mesh_bytes(easel->renderer);
	int32_t extra = (int32_t)(40 * MIB / one_mesh);
	for (int32_t i = 0; i < extra; i++) {
		easel_publish(easel, (struct section_pos){100 + i, 0, 0}, LAYER_SOLID, squares,
			      4096);
	}
	easel_draw(easel);
	assert_int_equal(easel_color(easel, 0.3, 0.3), 0x00ff00);
	for (int32_t i = 0; i < extra; i++) {
		renderer_retract(easel->renderer, (struct section_pos){100 + i, 0, 0}, 0);
	}
	assert_int_equal(renderer_mesh_bytes(easel->renderer), one_mesh);

	renderer_retract(easel->renderer, (struct section_pos){}, 0);
	easel_draw(easel);
	assert_int_equal(easel_color(easel, 0.3, 0.3), 0);
	assert_int_equal(renderer_stats(easel->renderer).faces, 0);
}

static void a_wall_hides_what_is_behind_it_until_it_goes(void **state)
{
	struct easel *easel = *state;
	struct easel_square wall[256];
	for (uint32_t i = 0; i < ARRAY_LEN(wall); i++) {
		wall[i] = (struct easel_square){i & 15, i >> 4, 9, 0xff0000ff};
	}
	easel_publish(easel, (struct section_pos){}, LAYER_SOLID, wall, ARRAY_LEN(wall));
	easel_draw(easel);
	easel_draw(easel);
	uint64_t wall_alone = renderer_stats(easel->renderer).quads_drawn;

	for (uint32_t i = 0; i < ARRAY_LEN(wall); i++) {
		wall[i].color = 0xffff0000;
	}
	easel_publish(easel, (struct section_pos){0, 0, -1}, LAYER_SOLID, wall, ARRAY_LEN(wall));
	easel_draw(easel);
	easel_draw(easel);
	assert_int_equal(renderer_stats(easel->renderer).quads_drawn, wall_alone);

	renderer_retract(easel->renderer, (struct section_pos){}, 0);
	easel_draw(easel);
	assert_int_equal(easel_color(easel, 0.5, 0.5), 0xff0000);
}

static void ranges_never_overlap_and_are_refused_only_when_none_fits(void **)
{
	enum {
		SIZE = 640
	};
	struct ranges ranges = {};
	assert_int_equal(ranges_grow(&ranges, SIZE), 0);
	bool taken[SIZE] = {};
	uint32_t held[16][2] = {{}};
	uint64_t seed = 5;
	for (int step = 0; step < 5000; step++) {
		uint32_t *run = held[test_random(&seed, ARRAY_LEN(held))];
		ranges_give(&ranges, run[0], run[1]);
		for (uint32_t i = 0; i < run[1]; i++) {
			taken[run[0] + i] = false;
		}
		run[1] = 1 + test_random(&seed, 140);
		bool fits = false;
		for (uint32_t i = 0, free_run = 0; i < SIZE; i++) {
			free_run = taken[i] ? 0 : free_run + 1;
			fits |= free_run >= run[1];
		}
		assert_int_equal(ranges_take(&ranges, run[1], &run[0]), fits);
		run[1] *= fits;
		for (uint32_t i = 0; i < run[1]; i++) {
			assert_false(taken[run[0] + i]);
			taken[run[0] + i] = true;
		}
	}
	ranges_finish(&ranges);
}

int main(void)
{
	setenv("VOXKIOSK_OCCLUSION", "1", 1);
	const struct CMUnitTest tests[] = {
		ON_EASEL(row_V10_farther_translucent_quad_is_drawn_first),
		ON_EASEL(translucent_sections_are_drawn_farthest_first),
		ON_EASEL(meshes_survive_the_arena_growing_and_give_their_pages_back),
		ON_EASEL(a_wall_hides_what_is_behind_it_until_it_goes),
		cmocka_unit_test(ranges_never_overlap_and_are_refused_only_when_none_fits),
	};
	return test_main(tests);
}
