/* Figures from the pack's own block models and item textures. */
#include "pack/figure_draft.h"

#include "base/util.h"

constexpr int OUTLINE_MAX_SIDE = 32;
constexpr float OUTLINE_FRONT = 8.5f / 16;
constexpr float OUTLINE_BACK = 7.5f / 16;

static void add_shape(struct figure_draft *draft, const struct quad_shape *shape, uint16_t sprite,
		      uint32_t color)
{
	struct figure_face face = {.color = color, .mapping = MAPPING_SPRITE, .sprite = sprite};
	for (int i = 0; i < 4; i++) {
		face.corners[i] = (struct figure_corner){
			{shape->corner[i].x, shape->corner[i].y, shape->corner[i].z},
			{shape->corner[i].u, shape->v[i]}};
	}
	figure_add_face(draft, &face);
}

void figure_from_model(struct figure_draft *draft, struct pack *pack, const struct model *model,
		       uint32_t tint)
{
	for (uint32_t i = 0; model && i < model->quad_count; i++) {
		const struct model_quad *quad = &model->quads[i];
		const struct quad_shape *shape = pack_shape(pack, quad->shape);
		uint32_t color = quad->flags & QUAD_TINTED ? tint : shape->color;
		if (shape->overlay == SPRITE_NONE) {
			add_shape(draft, shape, shape->sprite, color);
		} else {
			add_shape(draft, shape, shape->sprite, shape->color);
			add_shape(draft, shape, shape->overlay, color);
		}
		draft->translucent |= quad->layer == LAYER_TRANSLUCENT;
	}
}

void figure_from_block(struct figure_draft *draft, struct pack *pack, state_id state)
{
	const struct block *block = pack_block(pack, state);
	uint32_t tint = block->tint == TINT_FIXED
				? block->tint_color
				: pack_biome_tint(pack, BIOME_PLAINS, block->tint, 0, 0);
	for (uint32_t i = 0; i < block->part_count; i++) {
		figure_from_model(draft, pack, block->parts[i].models, tint);
	}
}

struct outline {
	struct figure_draft *draft;
	const struct image *image;
	int32_t side; /* of the grid that the image is sampled on */
};

static bool is_filled(const struct outline *outline, const int32_t cell[2])
{
	if (MIN(cell[0], cell[1]) < 0 || MAX(cell[0], cell[1]) >= outline->side) {
		return false;
	}
	const struct image *image = outline->image;
	uint64_t side = (uint64_t)outline->side;
	uint64_t x = (2 * (uint64_t)cell[0] + 1) * image->width / (2 * side);
	uint64_t y = (2 * (uint64_t)cell[1] + 1) * image->height / (2 * side);
	return image_pixel(image, (uint32_t)x, (uint32_t)y)[3] > 0;
}

static struct figure_corner outline_corner(const float at[2], const float uv[2], float z)
{
	return (struct figure_corner){{at[0], 1 - at[1], z}, {uv[0], uv[1]}};
}

/* The rim of the cells from `from` to before `to` of one line, on the side that `step` is to. */
static void add_rim(const struct outline *outline, int axis, int32_t line, int32_t step,
		    int32_t from, int32_t to)
{
	float cell = 1.0f / (float)outline->side;
	struct figure_face rim = {.color = COLOR_WHITE};
	for (int i = 0; i < 4; i++) {
		float at[2];
		float uv[2];
		at[axis] = (float)(line + (step > 0)) * cell;
		uv[axis] = ((float)line + 0.5f) * cell;
		at[!axis] = uv[!axis] = (float)(i == 1 || i == 2 ? to : from) * cell;
		rim.corners[(step > 0) == (axis == 0) ? i : 3 - i] =
			outline_corner(at, uv, i < 2 ? OUTLINE_FRONT : OUTLINE_BACK);
	}
	figure_add_face(outline->draft, &rim);
}

/* One quad a line is enough: the texture's own holes cut it where the line is empty. */
static void add_rims(const struct outline *outline, int axis, int32_t step)
{
	for (int32_t line = 0; line < outline->side; line++) {
		int32_t from = outline->side;
		int32_t to = 0;
		for (int32_t along = 0; along < outline->side; along++) {
			int32_t cell[2];
			cell[axis] = line;
			cell[!axis] = along;
			bool filled = is_filled(outline, cell);
			cell[axis] += step;
			if (filled && !is_filled(outline, cell)) {
				from = MIN(from, along);
				to = along + 1;
			}
		}
		if (from < to) {
			add_rim(outline, axis, line, step, from, to);
		}
	}
}

void figure_from_outline(struct figure_draft *draft, const struct image *image)
{
	static const float square[4][2] = {{0, 0}, {0, 1}, {1, 1}, {1, 0}};
	if (!image) {
		return;
	}
	struct figure_face front = {.color = COLOR_WHITE};
	struct figure_face back = front;
	for (int i = 0; i < 4; i++) {
		front.corners[i] = outline_corner(square[i], square[i], OUTLINE_FRONT);
		back.corners[3 - i] = outline_corner(square[i], square[i], OUTLINE_BACK);
	}
	figure_add_face(draft, &front);
	figure_add_face(draft, &back);
	struct outline outline = {draft, image, (int32_t)MIN(image->width, OUTLINE_MAX_SIDE)};
	for (int axis = 0; axis < 2; axis++) {
		add_rims(&outline, axis, -1);
		add_rims(&outline, axis, 1);
	}
}
