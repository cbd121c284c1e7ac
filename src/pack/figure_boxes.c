/* Figures from the rows of data/figures.tsv, which describes its own format. */
#include "pack/figure_draft.h"

#include "base/util.h"
#include "pack/pose.h"

#include <stdlib.h>
#include <string.h>

constexpr float BABY_SCALE = 0.5f;
constexpr float BABY_HEAD_SCALE = 1.6f;
constexpr int FRONT_FACE = 0;
/* So that rounding never reaches the next face's texels. */
constexpr float INSET_TEXELS = 1.0f / 512;

struct maker {
	struct figure_draft *draft;
	const struct table *table;
	struct figure_style style;
	const struct image *skin;
	float skin_width; /* 0: every face spans the whole skin */
	mat4s root;
};

struct box {
	float uv[2], low[3], size[3], grow;
	uint32_t color;
	bool mirror, front_only;
	bool hollow; /* its texture has holes, through which the inside shows */
};

/*
 * A face's corners from its top left in the texture, counter-clockwise: bits 0, 1 and 2 choose the
 * high side in x, y and z. Its place in the unfolded box is counted in widths and depths.
 * Opposite faces follow each other, to be paired.
 */
static const struct {
	uint8_t corners[4];
	uint8_t left_widths, left_depths;
	uint8_t across, down; /* the axes of its size */
} faces[] = {
	{{0, 2, 3, 1}, 0, 1, 0, 1}, {{5, 7, 6, 4}, 1, 2, 0, 1}, {{4, 6, 2, 0}, 0, 0, 2, 1},
	{{1, 3, 7, 5}, 1, 1, 2, 1}, {{4, 0, 1, 5}, 0, 1, 0, 2}, {{6, 2, 3, 7}, 1, 1, 0, 2},
};
constexpr int BOTTOM_FACE = 5; /* the one that the layout stores mirrored */

static void face_uv(const struct maker *maker, const struct box *box, size_t face, int corner,
		    float uv[2])
{
	uv[0] = corner >= 2;
	uv[1] = corner == 1 || corner == 2;
	if (maker->skin_width == 0 || maker->style.plain) {
		return;
	}
	const float *size = box->size;
	float left =
		(float)faces[face].left_widths * size[0] + (float)faces[face].left_depths * size[2];
	float top = faces[face].down == 1 ? size[2] : 0;
	const float corner_at[2] = {box->uv[0] + left, box->uv[1] + top};
	const float spans[2] = {size[faces[face].across], size[faces[face].down]};
	for (int axis = 0; axis < 2; axis++) {
		float along =
			uv[axis] > 0 ? MAX(spans[axis] - INSET_TEXELS, INSET_TEXELS) : INSET_TEXELS;
		uv[axis] = (corner_at[axis] + along) / maker->skin_width;
	}
}

static void add_box(const struct maker *maker, const struct box *box, mat4s pose)
{
	bool reflected = (glms_mat4_det(pose) < 0) != box->mirror;
	bool by_widths = maker->skin_width > 0 && !maker->style.plain;
	struct figure_face outside = {.color = box->color,
				      .mapping = by_widths ? MAPPING_SKIN_WIDTHS : MAPPING_SKIN,
				      .skin = maker->skin,
				      .pairs = !maker->style.inside_out};
	struct figure_face inside = outside;
	for (size_t face = 0; face < (box->front_only ? FRONT_FACE + 1 : ARRAY_LEN(faces));
	     face++) {
		for (int i = 0; i < 4; i++) {
			uint32_t sides = faces[face].corners[i] ^ (uint32_t)box->mirror;
			struct figure_corner corner;
			for (uint32_t axis = 0; axis < 3; axis++) {
				corner.position[axis] =
					box->low[axis] + (sides >> axis & 1
								  ? box->size[axis] + box->grow
								  : -box->grow);
			}
			glm_mat4_mulv3(pose.raw, corner.position, 1, corner.position);
			face_uv(maker, box, face, i, corner.uv);
			int place = reflected != (face == BOTTOM_FACE) ? 3 - i : i;
			outside.corners[place] = inside.corners[3 - place] = corner;
		}
		figure_add_face(maker->draft, &outside);
		if (box->hollow) {
			figure_add_face(maker->draft, &inside);
		}
	}
}

static float option_number(const char *options, const char *name, float fallback)
{
	const char *at = strstr(options, name);
	return at ? strtof(at + strlen(name), nullptr) : fallback;
}

static uint32_t plain_color(const struct maker *maker, const char *text)
{
	if (text[0] == '*') {
		return color_darkened(maker->style.color, text[1] ? strtof(text + 1, nullptr) : 1);
	}
	return color_of_rgb((uint32_t)strtoul(text, nullptr, 16));
}

static void add_box_row(const struct maker *maker, const char *const *field, mat4s part, float grow)
{
	const char *options = field[4];
	if (strcmp(field[maker->style.plain ? 3 : 1], "-") == 0) {
		return;
	}
	float numbers[6] = {};
	pose_read_numbers(field[2], numbers, ARRAY_LEN(numbers));
	struct box box = {.grow = grow + option_number(options, "grow=", 0),
			  .color = maker->style.plain ? plain_color(maker, field[3]) : COLOR_WHITE,
			  .mirror = strstr(options, "mirror"),
			  .front_only = strstr(options, "front")};
	pose_read_numbers(field[1], box.uv, 2);
	memcpy(box.low, numbers, sizeof(box.low));
	memcpy(box.size, numbers + 3, sizeof(box.size));
	bool flat = box.size[0] * box.size[1] * box.size[2] == 0 && !box.front_only;
	box.hollow = !maker->style.plain && (flat || strstr(options, "hollow"));

	int copies = (int)option_number(options, "ring=", 1);
	for (int i = 0; i < copies; i++) {
		mat4s turned = pose_yaw(maker->root, 360.0f * (float)i / (float)copies);
		add_box(maker, &box, glms_mat4_mul(turned, part));
	}
	if (strstr(options, "pair")) {
		add_box(maker, &box, glms_mat4_mul(pose_stretch(maker->root, -1, 1, 1), part));
	}
}

static mat4s jointed(mat4s parent, const char *pivot, const char *angles, const char *scale)
{
	float at[3] = {};
	float turn[3] = {};
	pose_read_numbers(pivot, at, 3);
	pose_read_numbers(angles, turn, 3);
	mat4s pose = pose_turn(pose_move(parent, at[0], at[1], at[2]), turn[0], turn[1], turn[2]);
	return scale[0] ? pose_scale(pose, strtof(scale, nullptr)) : pose;
}

static size_t find_figure(const struct table *table, const char *name)
{
	size_t row = 0;
	while (row < table->count && (strcmp(table->rows[row].field[0], "figure") != 0 ||
				      strcmp(table->rows[row].field[1], name) != 0)) {
		row++;
	}
	return row;
}

static void add_rows(const struct maker *maker, size_t heading, float grow)
{
	mat4s part = pose_identity();
	mat4s joint = part;
	for (size_t row = heading + 1; row < maker->table->count; row++) {
		const char *const *field = maker->table->rows[row].field;
		if (strcmp(field[0], "figure") == 0) {
			break;
		}
		if (strcmp(field[0], "box") == 0) {
			add_box_row(maker, field, joint, grow);
		} else if (strcmp(field[0], "use") == 0) {
			add_rows(maker, find_figure(maker->table, field[1]),
				 grow + option_number(field[2], "grow=", 0));
		} else if (strcmp(field[0], "joint") == 0) {
			joint = jointed(part, field[1], field[2], field[3]);
		} else {
			part = jointed(pose_identity(), field[1], field[2], field[3]);
			if (maker->style.baby && strcmp(field[0], "head") == 0) {
				part = pose_scale(part, BABY_HEAD_SCALE);
			}
			joint = part;
		}
	}
}

void figure_from_boxes(struct figure_draft *draft, const struct table *table, const char *name,
		       struct figure_style style, const struct image *skin)
{
	size_t heading = find_figure(table, name);
	if (heading == table->count) {
		return;
	}
	const char *const *field = table->rows[heading].field;
	mat4s blocks = pose_scale(pose_identity(), (style.baby ? BABY_SCALE : 1) / 16);
	struct maker maker = {draft,
			      table,
			      style,
			      skin,
			      strtof(field[2], nullptr),
			      jointed(blocks, field[3][0] ? field[3] : "0 24 0",
				      field[4][0] ? field[4] : "180 0 0", field[5])};
	maker.root = pose_stretch(maker.root, style.reflected ? -1 : 1, 1, 1);
	add_rows(&maker, heading, 0);
}
