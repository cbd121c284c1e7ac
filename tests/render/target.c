#include "tests/support/test.h"

#include "base/alloc.h"
#include "tests/support/easel.h"

#include <errno.h>
#include <math.h>
#include <string.h>

constexpr unsigned RED = 0x0000ffU;
constexpr unsigned OPAQUE = 0xff000000U;

static int count_call(void *user, const struct target_request *, bool *)
{
	++*(int *)user;
	return 0;
}

static int resize(struct easel *easel, uint32_t width, uint32_t height, int *calls)
{
	return target_recreate(easel->target, &(struct target_request){width, height, .color = 0},
			       calls ? &(struct target_hook){calls, count_call} : nullptr);
}

/* Fills the picture's upper right quarter. */
static void publish_red_square(struct easel *easel)
{
	easel_publish(easel, (struct section_pos){}, LAYER_SOLID,
		      &(struct easel_square){8, 8, 13, OPAQUE | RED}, 1);
}

static void row_T1_defaults_without_a_listener(void **state)
{
	struct easel *easel = *state;
	assert_int_equal(resize(easel, 1280, 720, nullptr), 0);
	const struct target_descriptor *target = target_descriptor(easel->target);
	assert_int_equal(target->color_attachments, 1);
	assert_int_equal(target->depth_bits, 24);
	assert_int_equal(target->stencil_bits, 0);
	assert_true(target->samples == 1 && target->mips == 1 && target->layers == 1);
	assert_memory_equal(&target->fourcc, "XR24", 4);

	/* The nearer square is drawn first, so only a depth buffer keeps it. */
	struct easel_square squares[] = {{8, 8, 13, OPAQUE | RED}, {8, 8, 12, OPAQUE | 0xff00}};
	easel_publish(easel, (struct section_pos){}, LAYER_SOLID, squares, 2);
	easel_draw(easel);
	assert_true(easel->picture.width == 1280 && easel->picture.height == 720);
	assert_int_equal(easel_color(easel, 0.55, 0.45), RED);
	assert_int_equal(easel_color(easel, 0.45, 0.55), 0);
}

static void row_T4_zero_size_suspends(void **state)
{
	struct easel *easel = *state;
	int calls = 0;
	uint64_t allocations = alloc_count();
	assert_int_equal(resize(easel, 0, 0, &calls), 0);
	assert_int_equal(resize(easel, gpu_caps(easel->gpu)->max_extent + 1, 8, &calls), 0);
	assert_int_equal(calls, 0);
	assert_int_equal(alloc_count(), allocations);
	assert_null(target_descriptor(easel->target));
	assert_int_equal(renderer_begin(easel->renderer, easel->target), -ENODEV);

	assert_int_equal(resize(easel, 32, 32, &calls), 0);
	assert_int_equal(calls, 1);
	easel_draw(easel);
}

static void row_T5_largest_extent(void **state)
{
	struct easel *easel = *state;
	uint32_t largest = gpu_caps(easel->gpu)->max_extent;
	easel->packet.atmosphere.fog_color[0] = 1;
	for (int tall = 0; tall < 2; tall++) {
		assert_int_equal(resize(easel, tall ? 16 : largest, tall ? largest : 16, nullptr),
				 0);
		easel_draw(easel);
		assert_int_equal(MAX(easel->picture.width, easel->picture.height), largest);
		assert_int_equal(easel_color(easel, 0.99999, 0.99999), RED);
	}
}

/* The light, with white at 1.0, that the middle pixel stands for. */
static double shown_light(const struct easel *easel, enum target_color color)
{
	uint32_t word;
	memcpy(&word, image_pixel(&easel->picture, 32, 24), sizeof(word));
	if (color == TARGET_HDR) {
		double code = pow((word & 1023) / 1023.0, 1 / 78.84375);
		return pow((code - 0.8359375) / (18.8515625 - 18.6875 * code),
			   1 / 0.1593017578125) *
		       10000 / 203;
	}
	return pow((word & 255) / 255.0, 2.2);
}

static double draw_light(struct easel *easel, enum target_color color, float light)
{
	draw_list_reset(&easel->packet.draws);
	struct draw_command box = {DRAW_BOX,
				   {.stage = DRAW_OVERLAY, .screen = true, .boost = light - 1},
				   UINT32_MAX,
				   .box = {.high = {64, 48}}};
	assert_int_equal(draw_list_add(&easel->packet.draws, &box), 0);
	easel_draw(easel);
	return shown_light(easel, color);
}

static void row_T9_each_colour_is_a_generation_and_keeps_light(void **state)
{
	struct easel *easel = *state;
	/* SDR clips; float rolls off from 0.8, to 0.8 + 0.2 * over / (over + 0.2); HDR keeps both.
	 */
	static const struct {
		enum target_color color;
		double white, twice;
	} cases[] = {{TARGET_SDR, 1, 1}, {TARGET_HDR, 1, 2}, {TARGET_FLOAT, 0.9, 0.8 + 0.24 / 1.4}};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		uint32_t before = target_descriptor(easel->target)->generation;
		struct target_request request = {64, 48, .color = cases[i].color};
		assert_int_equal(target_recreate(easel->target, &request, nullptr), 0);
		assert_true(target_descriptor(easel->target)->generation > before);
		assert_true(fabs(draw_light(easel, cases[i].color, 1) / cases[i].white - 1) < 0.01);
		assert_true(fabs(draw_light(easel, cases[i].color, 2) / cases[i].twice - 1) < 0.01);
	}
}

static void row_T11_failed_resize_keeps_the_old_generation(void **state)
{
	struct easel *easel = *state;
	publish_red_square(easel);
	uint32_t generation = target_descriptor(easel->target)->generation;
	test_log_clear();
	alloc_fail_nth(1);
	assert_int_equal(resize(easel, 800, 600, nullptr), -ENOMEM);
	assert_int_equal(test_log_count("cannot allocate a 800x600"), 1);
	assert_int_equal(target_descriptor(easel->target)->generation, generation);
	easel_draw(easel);
	assert_int_equal(easel->picture.width, 64);
	assert_int_equal(easel_color(easel, 0.6, 0.4), RED);
}

static void a_packet_of_an_old_target_is_refused(void **state)
{
	struct easel *easel = *state;
	easel_draw(easel);
	assert_int_equal(resize(easel, 32, 32, nullptr), 0);
	assert_int_equal(renderer_begin(easel->renderer, easel->target), 0);
	assert_int_equal(renderer_draw(easel->renderer, &easel->packet), -ESTALE);
	renderer_end(easel->renderer);
}

static void quarter_turns_go_clockwise(void **state)
{
	struct easel *easel = *state;
	publish_red_square(easel);
	static const double quarters[4][2] = {{0.6, 0.4}, {0.6, 0.6}, {0.4, 0.6}, {0.4, 0.4}};
	for (uint32_t turns = 0; turns < 4; turns++) {
		struct target_request request = {64, 48, turns, .color = TARGET_SDR};
		assert_int_equal(target_recreate(easel->target, &request, nullptr), 0);
		easel_draw(easel);
		for (uint32_t i = 0; i < 4; i++) {
			assert_int_equal(easel_color(easel, quarters[i][0], quarters[i][1]),
					 i == turns ? RED : 0);
		}
	}
}

static void stencil_passes_its_check_on_this_driver(void **state)
{
	struct easel *easel = *state;
	assert_true(gpu_caps(easel->gpu)->stencil);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_EASEL(row_T1_defaults_without_a_listener),
		ON_EASEL(row_T4_zero_size_suspends),
		ON_EASEL(row_T5_largest_extent),
		ON_EASEL(row_T9_each_colour_is_a_generation_and_keeps_light),
		ON_EASEL(row_T11_failed_resize_keeps_the_old_generation),
		ON_EASEL(a_packet_of_an_old_target_is_refused),
		ON_EASEL(quarter_turns_go_clockwise),
		ON_EASEL(stencil_passes_its_check_on_this_driver),
	};
	return test_main(tests);
}
