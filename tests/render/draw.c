#include "tests/support/test.h"

#include "base/alloc.h"
#include "tests/support/easel.h"

constexpr unsigned RED = 0xff0000ff;
constexpr unsigned GREEN = 0xff00ff00;
constexpr unsigned BLUE = 0xffff0000;
#define RGB(color) ((color) & 0xffffff)

static void add(struct easel *easel, struct draw_command command)
{
	assert_int_equal(draw_list_add(&easel->packet.draws, &command), 0);
}

static uint32_t count_pixels(const struct easel *easel, uint32_t color)
{
	uint32_t count = 0;
	for (uint32_t y = 0; y < easel->picture.height; y++) {
		for (uint32_t x = 0; x < easel->picture.width; x++) {
			count += easel_color(easel, (x + 0.5) / easel->picture.width,
					     (y + 0.5) / easel->picture.height) == RGB(color);
		}
	}
	return count;
}

/* Two blocks ahead of the eye, up and to the right of the middle. */
static void publish_square(struct easel *easel)
{
	easel_publish(easel, (struct section_pos){0, 0, 0}, LAYER_SOLID,
		      &(struct easel_square){8, 8, 12, BLUE}, 1);
}

static struct draw_command backdrop(float ahead, uint32_t color, struct draw_state state)
{
	return (struct draw_command){DRAW_BOX, state, color,
				     .box = {.low = {-9, -9, -ahead - 1}, .high = {9, 9, -ahead}}};
}

static void screen_shapes_cover_exactly_their_pixels(void **state)
{
	struct easel *easel = *state;
	const struct draw_state screen = {DRAW_OVERLAY, true, .faces = DRAW_FRONT_FACES};
	add(easel, (struct draw_command){DRAW_BOX, screen, RED, .box = {{2, 2}, .high = {12, 7}}});
	add(easel,
	    (struct draw_command){DRAW_LINE, screen, GREEN, .line = {{20, 30}, {40, 30}, 2}});
	add(easel, (struct draw_command){DRAW_BOX, screen, BLUE, .box = {{45, 5}, {55, 15}, 2}});
	easel_draw(easel);
	assert_int_equal(count_pixels(easel, RED), 10 * 5);
	assert_int_equal(easel_color(easel, 0.1, 0.1), RGB(RED));
	assert_int_equal(count_pixels(easel, GREEN), 22 * 2);
	assert_int_equal(count_pixels(easel, BLUE), 12 * 12 - 8 * 8);
}

static void a_line_from_behind_the_eye_keeps_its_width(void **state)
{
	struct easel *easel = *state;
	add(easel, (struct draw_command){DRAW_LINE, .color = RED,
					 .line = {{0, -1, 10}, {0, -1, -1000}, 4}});
	easel_draw(easel);
	assert_in_range(count_pixels(easel, RED), 4 * 24, 4 * 26);
	assert_int_equal(easel_color(easel, 0.5, 0.95), RGB(RED));
}

static void depth_tests_part_the_hidden_from_the_seen(void **state)
{
	struct easel *easel = *state;
	publish_square(easel);
	add(easel, backdrop(4, RED, (struct draw_state){.depth_test = DRAW_GREATER}));
	add(easel,
	    backdrop(4, GREEN,
		     (struct draw_state){.depth_test = DRAW_LESS, .faces = DRAW_FRONT_FACES}));
	easel_draw(easel);
	assert_int_equal(easel_color(easel, 0.6, 0.35), RGB(RED));
	assert_int_equal(easel_color(easel, 0.3, 0.7), RGB(GREEN));
}

static void the_scene_depth_is_read_in_blocks(void **state)
{
	struct easel *easel = *state;
	publish_square(easel);
	/* The square is 2 blocks in front of this face: half way up the ramp. */
	add(easel, backdrop(4, RED,
			    (struct draw_state){.faces = DRAW_FRONT_FACES,
						.reads_depth = true,
						.gap = {-4, 0},
						.gap_alpha = {0, 1}}));
	easel_draw(easel);
	assert_in_range(easel_color(easel, 0.6, 0.35) & 255, 124, 131);
	assert_int_equal(easel_color(easel, 0.3, 0.7), RGB(RED));
}

static uint32_t text_pixels(struct easel *easel, struct draw_text text, bool screen)
{
	draw_list_reset(&easel->packet.draws);
	add(easel, (struct draw_command){DRAW_TEXT, {.screen = screen}, RED, .text = text});
	easel_draw(easel);
	return count_pixels(easel, RED);
}

static void text_is_whole_pixels_at_any_size_and_place(void **state)
{
	struct easel *easel = *state;
	uint32_t small = text_pixels(easel, (struct draw_text){"Hi", {1, 1}, .size = 9}, true);
	assert_true(small > 10);
	assert_int_equal(
		text_pixels(easel, (struct draw_text){"Hi", {3.4f, 2.5f}, .size = 29}, true),
		9 * small);
	assert_int_equal(
		text_pixels(easel, (struct draw_text){"Hi", {0.3f, 0, -40}, 18, .in_pixels = true},
			    false),
		4 * small);
	/* Unwrapped, the last words would be off the picture. */
	assert_int_equal(
		text_pixels(easel,
			    (struct draw_text){"Hi Hi Hi Hi Hi\nHi", {30, 1}, 9, .wrap_width = 30},
			    true),
		6 * small);
}

static void text_in_the_world_reads_from_left_to_right(void **state)
{
	struct easel *easel = *state;
	easel->camera.yaw = 90;
	text_pixels(easel, (struct draw_text){"  ", {-4, 0, 0}, 2, .background = GREEN}, false);
	assert_int_equal(easel_color(easel, 0.65, 0.7), RGB(GREEN));
	assert_int_not_equal(easel_color(easel, 0.35, 0.7), RGB(GREEN));
	assert_int_not_equal(easel_color(easel, 0.65, 0.3), RGB(GREEN));
}

static void images_stay_right_while_the_atlas_grows(void **state)
{
	struct easel *easel = *state;
	const uint32_t colors[] = {RED, GREEN, BLUE};
	const uint32_t sides[] = {16, 700, 3000};
	struct image images[3];
	for (size_t i = 0; i < 3; i++) {
		assert_int_equal(image_init(&images[i], sides[i], 200), 0);
		for (size_t byte = 0; byte < (size_t)sides[i] * 200 * 4; byte++) {
			images[i].pixels[byte] = (uint8_t)(colors[i] >> byte % 4 * 8);
		}
		float x = 20 * (float)i;
		add(easel,
		    (struct draw_command){DRAW_QUAD,
					  {.screen = true},
					  UINT32_MAX,
					  .quad = {{{x, 0}, {x, 10}, {x + 10, 10}, {x + 10, 0}},
						   {{0, 0}, {0, 1}, {1, 1}, {1, 0}},
						   .image = &images[i]}});
	}
	easel_draw(easel);
	uint64_t allocations = alloc_count();
	easel_draw(easel);
	assert_int_equal(alloc_count(), allocations);
	for (size_t i = 0; i < 3; i++) {
		assert_int_equal(count_pixels(easel, colors[i]), 100);
		image_finish(&images[i]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_EASEL(screen_shapes_cover_exactly_their_pixels),
		ON_EASEL(a_line_from_behind_the_eye_keeps_its_width),
		ON_EASEL(depth_tests_part_the_hidden_from_the_seen),
		ON_EASEL(the_scene_depth_is_read_in_blocks),
		ON_EASEL(text_is_whole_pixels_at_any_size_and_place),
		ON_EASEL(text_in_the_world_reads_from_left_to_right),
		ON_EASEL(images_stay_right_while_the_atlas_grows),
	};
	return test_main(tests);
}
