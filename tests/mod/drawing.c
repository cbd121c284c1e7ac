/* What a mod's commands and translucent quads look like in the picture. */
#include "tests/support/booth.h"

#define DRAW VOX_HOOK_DRAW
#define RED VOX_RGBA(255, 0, 0, 0)

/* A red cube on the booth's line of sight, which meets the floor 11.7 blocks away. */
struct cube {
	float distance;
	struct vox_style style;
};

static void draw_cube(struct probes *probes, struct cube cube)
{
	float y = -0.342f * cube.distance;
	float z = 0.94f * cube.distance;
	struct vox_box box = {{-0.5f, y - 0.5f, z - 0.5f},
			      {0.5f, y + 0.5f, z + 0.5f},
			      0,
			      VOX_RGBA(255, 0, 0, 255)};
	probe_send(probes, DRAW, VOX_OP_SET_STYLE, &cube.style, sizeof(cube.style));
	probe_send(probes, DRAW, VOX_OP_DRAW_BOXES, &box, sizeof(box));
}

static uint32_t middle_color(struct booth *booth)
{
	struct image image = booth_picture(booth);
	uint32_t color = booth_color(&image, 0.495, 0.5);
	image_finish(&image);
	return color;
}

static void stages_lie_between_the_passes(void **state)
{
	struct probes *probes = *state;
	for (int stage = VOX_AFTER_OPAQUE; stage <= VOX_OVERLAY; stage++) {
		probes_clear(probes);
		probe_begin(probes, "a", nullptr);
		draw_cube(probes, (struct cube){6, {.stage = (uint8_t)stage}});
		struct booth *booth = booth_load(probes);
		assert_int_equal(middle_color(booth), RED);
		booth_write(booth, (struct block_pos){8, 7, 3}, "blue_stained_glass");
		assert_int_equal(middle_color(booth) == RED, stage >= VOX_AFTER_TRANSLUCENT);
		booth->scene->cameras[0].y = 2;
		assert_int_equal(middle_color(booth) == RED, stage == VOX_OVERLAY);
	}
}

constexpr int BURIED = 15;
#define FADES_WHERE_HIDDEN .reads_depth = 1, .gap = {-1, 0}, .gap_alpha = {0, 1}
#define MARKS_WHERE_HIDDEN                                                                         \
	.no_color = 1, .depth_test = VOX_LESS, .stencil_reference = 7,                             \
	.stencil_depth_fail = VOX_STENCIL_REPLACE
#define WHERE_MARKED .stencil_test = VOX_EQUAL, .stencil_reference = 7

static void style_decides_what_shows(void **state)
{
	static const struct {
		bool shows;
		struct cube cubes[2];
	} cases[] = {
		{true, {{.distance = BURIED}}},
		{false, {{BURIED, {.depth_test = VOX_LESS_EQUAL}}}},
		{true, {{BURIED, {.depth_test = VOX_GREATER}}}},
		{true, {{3, {.no_color = 1}}, {6, {.depth_test = VOX_LESS_EQUAL}}}},
		{false,
		 {{3, {.no_color = 1, .depth_write = 1}}, {6, {.depth_test = VOX_LESS_EQUAL}}}},
		{true, {{0.1f, {.sides = VOX_BACK_SIDE}}}},
		{false, {{0.1f, {.sides = VOX_FRONT_SIDE}}}},
		{true, {{BURIED, {MARKS_WHERE_HIDDEN}}, {6, {WHERE_MARKED}}}},
		{false, {{3, {MARKS_WHERE_HIDDEN}}, {6, {WHERE_MARKED}}}},
		{true, {{6, {FADES_WHERE_HIDDEN}}}},
		{false, {{BURIED, {FADES_WHERE_HIDDEN}}}},
		{false, {{BURIED, {VOX_AFTER_TRANSLUCENT, FADES_WHERE_HIDDEN}}}},
	};
	struct probes *probes = *state;
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		probes_clear(probes);
		probe_begin(probes, "a", nullptr)->target_needs = VOX_NEED_STENCIL;
		probe_send(probes, VOX_HOOK_TARGET, VOX_OP_SET_TARGET,
			   &(uint32_t){VOX_DEPTH_STENCIL}, sizeof(uint32_t));
		for (size_t j = 0; j < 2 && cases[i].cubes[j].distance > 0; j++) {
			draw_cube(probes, cases[i].cubes[j]);
		}
		uint32_t color = middle_color(booth_load(probes));
		assert_int_equal(test_log_count("mod a"), 0);
		/* The floor is grey. */
		if (cases[i].shows ? color != RED : color >> 16 < 50) {
			fail_msg("case %zu has the colour %06x", i, color);
		}
	}
}

static void textured_quad_is_drawn(void **state)
{
	struct probes *probes = *state;
	static const char *const names[] = {"minecraft:block/lime_wool", "test:missing"};
	uint32_t colors[2];
	for (size_t i = 0; i < 2; i++) {
		probes_clear(probes);
		probe_begin(probes, "a", nullptr);
		struct probe_step step = {
			DRAW, VOX_OP_DRAW_QUADS,
			.patch = probe_text(probes, VOX_HOOK_SETUP, VOX_OP_TEXTURE, names[i]),
			.patch_offset = offsetof(struct vox_draw_quad, texture)};
		struct vox_draw_quad quad = {
			{{-2, -2, 2, 0, 0}, {-2, 2, 2, 0, 1}, {2, 2, 2, 1, 1}, {2, -2, 2, 1, 0}},
			.color = UINT32_MAX};
		probe_add(probes, step, &quad, sizeof(quad));
		struct image image = booth_picture(booth_load(probes));
		colors[i] = booth_color(&image, 0.45, 0.4);
		image_finish(&image);
	}
	assert_true((colors[0] >> 8 & 255) > 2 * (colors[0] >> 16));
	assert_int_not_equal(colors[0], colors[1]);
}

/* Half transparent, and facing the booth's eye from that many blocks to its south. */
static struct vox_quad pane(float distance, float red, float blue)
{
	float z = 1 + distance;
	return (struct vox_quad){
		.corner = {{11, 5, z, 0, 0}, {5, 5, z, 0, 0}, {5, 11, z, 0, 0}, {11, 11, z, 0, 0}},
		.color = {red, 0, blue, 0.5f},
		.material = VOX_TRANSLUCENT,
	};
}

static void row_V10_farther_translucent_quad_is_drawn_first(void **state)
{
	struct probes *probes = *state;
	struct vox_quad quads[] = {pane(2, 1, 0), pane(5, 0, 1), pane(2, 1, 0)};
	struct booth *booth = booth_load(probes);
	int32_t floor_blue = (int32_t)(middle_color(booth) >> 16);
	uint64_t floor_faces = renderer_stats(booth->parts->renderer).faces;
	for (size_t first = 0; first < 2; first++) {
		probes_clear(probes);
		probe_begin(probes, "a", nullptr);
		probe_send(probes, VOX_HOOK_GEOMETRY, VOX_OP_ADD_QUADS, &quads[first],
			   2 * sizeof(quads[0]));
		/* Half of the nearer colour, over half of the farther one over the floor. */
		uint32_t blue = middle_color(booth_load(probes)) >> 16;
		assert_in_range(blue, (255 + floor_blue) / 4 - 8, (255 + floor_blue) / 4 + 8);
		assert_int_equal(renderer_stats(booth->parts->renderer).faces, floor_faces + 2);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_BOTH(row_V10_farther_translucent_quad_is_drawn_first),
		ON_BOTH(stages_lie_between_the_passes),
		ON_BOTH(style_decides_what_shows),
		ON_BOTH(textured_quad_is_drawn),
	};
	int status = test_main(tests);
	booth_close();
	return status;
}
