/*
 * Outlines a region through walls, and dims the rest of the picture, by way of the stencil buffer.
 *
 *   spotlight.box=X1,Y1,Z1,X2,Y2,Z2     two opposite corner blocks of the region
 *
 * With no box, the region is the first section, 24 blocks or more along the line of sight, that
 * reaches the ground.
 */
#include <voxkiosk/mod.h>

constexpr int NEAREST = 24;
constexpr int FURTHEST = 96;
#define OUTLINE VOX_RGBA(255, 200, 48, 255)

/* Relative to the eye. */
struct region {
	float low[3], high[3];
};

static const struct vox_field schema[] = {
	VOX_FIELD(struct region, low, VOX_POSITION),
	VOX_FIELD(struct region, high, VOX_POSITION),
};

static double corners[6];
static int has_box;
static int32_t key;

static int setup(struct vox_call *call)
{
	has_box = vox_setting_numbers(call, "box", corners, 6) == 0;
	key = vox_add_key(call, "region", schema, VOX_COUNT(schema));
	return VOX_OK;
}

static int ask_for_stencil(struct vox_call *call, const struct vox_target *)
{
	vox_set_target(call, VOX_DEPTH_STENCIL);
	return VOX_OK;
}

/* Leaves `corners` at the last section that it tried if the line never meets the ground. */
static void look_ahead(struct vox_call *call, const struct vox_frame *frame, const double eye[3])
{
	for (int distance = NEAREST; distance <= FURTHEST; distance += 2) {
		int32_t block[3];
		for (int i = 0; i < 3; i++) {
			double along = eye[i] + (double)frame->forward[i] * distance;
			block[i] = (int32_t)along - (along < 0);
			corners[i] = block[i] & -16;
			corners[i + 3] = corners[i] + 15;
		}
		int32_t ground;
		if (vox_surface(call, block[0], block[2], &ground) == 0 && block[1] < ground) {
			return;
		}
	}
}

static int extract(struct vox_call *call, const struct vox_frame *frame)
{
	const double eye[3] = {frame->x, frame->y, frame->z};
	if (!has_box) {
		look_ahead(call, frame, eye);
	}
	struct region region;
	for (int i = 0; i < 3; i++) {
		int swap = corners[i] > corners[i + 3];
		double low = corners[swap ? i + 3 : i] - eye[i];
		double high = corners[swap ? i : i + 3] + 1 - eye[i];
		if (low < -1e6 || high > 1e6) {
			return VOX_OK;
		}
		region.low[i] = (float)low;
		region.high[i] = (float)high;
	}
	vox_put(call, key, &region, sizeof(region));
	return VOX_OK;
}

static void draw_region(struct vox_call *call, const struct region *region, float edge_width,
			uint32_t color)
{
	const float *low = region->low;
	const float *high = region->high;
	struct vox_box box = {
		{low[0], low[1], low[2]}, {high[0], high[1], high[2]}, edge_width, color};
	vox_draw_boxes(call, &box, 1);
}

static int draw(struct vox_call *call, const struct vox_frame *frame)
{
	struct region region;
	if (vox_get(call, key, &region, sizeof(region)) < 0) {
		return VOX_OK;
	}
	float pixel = 1 + (float)frame->height / 480;
	if (frame->has_stencil) {
		/* Mark the region's silhouette, whatever is in front of it. */
		vox_set_style(call, (struct vox_style){.stage = VOX_OVERLAY,
						       .no_color = 1,
						       .stencil_reference = 1,
						       .stencil_pass = VOX_STENCIL_REPLACE});
		draw_region(call, &region, 0, OUTLINE);

		/* Outside it, dim the picture, and keep the outer half of thick edges. */
		struct vox_style outside = {.stage = VOX_OVERLAY,
					    .screen = 1,
					    .stencil_test = VOX_NOT_EQUAL,
					    .stencil_reference = 1};
		struct region screen = {{0, 0, 0}, {(float)frame->width, (float)frame->height, 0}};
		vox_set_style(call, outside);
		draw_region(call, &screen, 0, VOX_RGBA(0, 0, 16, 130));
		outside.screen = 0;
		vox_set_style(call, outside);
		draw_region(call, &region, 4 * pixel, OUTLINE);
	}
	vox_set_style(call, (struct vox_style){.stage = VOX_OVERLAY,
					       .reads_depth = 1,
					       .gap = {-0.5f, 0},
					       .gap_alpha = {0.35f, 1}});
	draw_region(call, &region, pixel, OUTLINE);
	return VOX_OK;
}

VOX_MOD(.id = "spotlight", .target_needs = VOX_NEED_STENCIL, .setup = setup,
	.configure_main_render_target = ask_for_stencil, .extract_level_render_state = extract,
	.draw = draw)
