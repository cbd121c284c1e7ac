#include "world/things/lettering.h"

#include "base/util.h"
#include "world/things/component.h"

#include <stdio.h>

constexpr float LABEL_SCALE = 0.025f; /* blocks a font pixel */
constexpr int LABEL_LINE_HEIGHT = 10;
constexpr int LABEL_BACKGROUND = 0x40000000;
constexpr float ITALIC_SLANT = 0.25f;
constexpr int SIGN_LINES = 4;
constexpr float SIGN_DIMMING = 0.4f;
constexpr int BLACK_INK_OUTLINE = 0xf0ebcc;

enum lift {
	LIFT_BACKGROUND = 1,
	LIFT_SHADOW,
	LIFT_LETTERS
};

/* Writes in font pixels, with y pointing down. */
struct ink {
	struct builder *builder;
	mat4s pose;
	struct paint paint; /* a colour here overrides the letters' own */
	bool shadow;
	uint8_t alpha;
	const struct figure *card;
};

static struct ink ink_for(struct builder *builder, mat4s pose, float scale)
{
	return (struct ink){
		builder,
		pose_stretch(pose, scale, -scale, scale),
		{.effect = THING_FLAT, .lift = LIFT_LETTERS},
		.alpha = 255,
		.card = figures_named(builder->kit->figures, "card", (struct figure_style){})};
}

static struct text read_text(struct builder *builder, struct nbt component, uint32_t color)
{
	struct component_text into = {builder->looks, builder->column->data_version,
				      builder->letters, TEXT_MAX_LETTERS};
	return component_read(&into, component, color);
}

static mat4s rectangle(const struct ink *ink, float x, float y, float width, float height)
{
	return pose_stretch(pose_move(ink->pose, x, y + height, 0), width, -height, 1);
}

static void write_letter(const struct ink *ink, const struct letter *letter, float x, float y)
{
	struct builder *builder = ink->builder;
	const struct glyph *glyph = pack_glyph(builder->kit->pack, letter->code_point);
	struct paint paint = ink->paint;
	uint32_t color = paint.color ? paint.color : letter->color;
	color = ink->shadow ? text_shadow_color(color) : color;
	paint.color = (color & 0xffffff) | (uint32_t)ink->alpha << 24;
	float advance = text_advance(builder->kit->pack, letter);
	if (letter->style & TEXT_UNDERLINED) {
		builder_add(builder, ink->card, rectangle(ink, x - 1, y + 8, advance + 1, 1),
			    paint);
	}
	if (letter->style & TEXT_STRUCK) {
		builder_add(builder, ink->card, rectangle(ink, x - 1, y + 3.5f, advance + 1, 1),
			    paint);
	}
	if (!glyph->image) {
		return;
	}
	paint.skin = figures_glyph_skin(builder->kit->figures, glyph);
	float width = (float)glyph->width * glyph->scale;
	float height = (float)glyph->height * glyph->scale;
	float lean = letter->style & TEXT_ITALIC ? ITALIC_SLANT * height : 0;
	for (int stroke = 0; stroke < (letter->style & TEXT_BOLD ? 2 : 1); stroke++) {
		mat4s pose = rectangle(ink, x + (float)stroke - lean / 2,
				       y + FONT_ASCENT - glyph->ascent, width, height);
		pose.col[1] = glms_vec4_muladds(ink->pose.col[0], lean, pose.col[1]);
		builder_add(builder, ink->card, pose, paint);
	}
}

static void write_line(const struct ink *ink, struct text line, float x, float y)
{
	for (size_t i = 0; i < line.count; i++) {
		write_letter(ink, &line.letters[i], x, y);
		x += text_advance(ink->builder->kit->pack, &line.letters[i]);
	}
}

static void write_outline(struct ink ink, struct text line, float x, float y, uint32_t color)
{
	ink.paint.color = color;
	ink.paint.lift = LIFT_SHADOW;
	for (int i = 0; i < 9; i++) {
		int right = i % 3 - 1;
		int down = i / 3 - 1;
		if (right || down) {
			write_line(&ink, line, x + (float)right, y + (float)down);
		}
	}
}

/* Where a kind of sign has its text, in the order of the list `sign-layout`. */
struct sign_layout {
	float height, board_z, half_depth; /* blocks */
	float scale, line_height, max_width;
};

struct sign_side {
	struct nbt lines[SIGN_LINES];
	struct nbt color, glowing;
};

static void write_sign_side(struct builder *builder, const struct sign_layout *layout,
			    const struct sign_side *side, mat4s pose)
{
	char dye[LOOK_TEXT_BYTES];
	const char *digits =
		looks_word(builder->looks, "ink", nbt_text(side->color, dye, sizeof(dye)));
	uint32_t color = looks_color(builder->looks, digits ? digits : "000000");
	uint32_t dim = color_darkened(color, SIGN_DIMMING);
	struct ink ink = ink_for(builder, pose_move(pose, 0, 0, layout->half_depth), layout->scale);
	ink.paint.glows = nbt_integer(side->glowing, 0);
	for (int i = 0; i < SIGN_LINES; i++) {
		struct text text =
			read_text(builder, side->lines[i], ink.paint.glows ? color : dim);
		float width;
		struct text line =
			text_take_line(builder->kit->pack, &text, layout->max_width, &width);
		float x = -floorf(width / 2);
		float y = ((float)i - SIGN_LINES / 2.0f) * layout->line_height;
		if (ink.paint.glows) {
			write_outline(ink, line, x, y,
				      color << 8 ? dim : color_of_rgb(BLACK_INK_OUTLINE));
		}
		write_line(&ink, line, x, y);
	}
}

static struct sign_side read_side(struct nbt text)
{
	struct sign_side side = {.color = nbt_get(text, "color"),
				 .glowing = nbt_get(text, "has_glowing_text")};
	for (uint32_t i = 0; i < SIGN_LINES; i++) {
		side.lines[i] = nbt_at(nbt_get(text, "messages"), i);
	}
	return side;
}

static struct sign_side read_side_before_1_20(struct nbt sign)
{
	return (struct sign_side){{nbt_get(sign, "Text1"), nbt_get(sign, "Text2"),
				   nbt_get(sign, "Text3"), nbt_get(sign, "Text4")},
				  nbt_get(sign, "Color"),
				  nbt_get(sign, "GlowingText")};
}

void lettering_add_sign(struct builder *builder, const struct look *look, mat4s pose)
{
	char option[LOOK_TEXT_BYTES];
	float numbers[6] = {};
	pose_read_numbers(
		looks_word(builder->looks, "sign-layout", look_option(look->rows, "text", option)),
		numbers, ARRAY_LEN(numbers));
	struct sign_layout layout = {numbers[0], numbers[1], numbers[2],
				     numbers[3], numbers[4], numbers[5]};
	pose = pose_move(pose, 0, layout.height, layout.board_z);
	struct nbt front = nbt_get(look->nbt, "front_text");
	struct sign_side side = front.type ? read_side(front) : read_side_before_1_20(look->nbt);
	write_sign_side(builder, &layout, &side, pose);
	side = read_side(nbt_get(look->nbt, "back_text"));
	write_sign_side(builder, &layout, &side, pose_yaw(pose, 180));
}

struct label {
	struct text text;
	float max_width;
	float alignment; /* 0 left, 1 right */
	uint32_t background;
	bool shadow;
};

/* Centred over the ink's origin. */
static void write_label(const struct ink *ink, struct label label)
{
	struct pack *pack = ink->builder->kit->pack;
	uint32_t line_count;
	float widest = text_measure(pack, label.text, label.max_width, &line_count);
	float height = (float)line_count * LABEL_LINE_HEIGHT;
	float left = 1 - widest / 2;
	if (label.background >> 24 && line_count > 0) {
		struct paint paint = {SKIN_PLAIN, label.background, THING_FLAT,
				      label.background >> 24 == 255 ? THINGS_SOLID : THINGS_BLENDED,
				      .lift = LIFT_BACKGROUND};
		builder_add(ink->builder, ink->card,
			    rectangle(ink, left - 1, -height, widest + 1, height), paint);
	}
	struct ink shadow = *ink;
	shadow.shadow = true;
	shadow.paint.lift = LIFT_SHADOW;
	for (uint32_t i = 0; i < line_count; i++) {
		float width;
		struct text line = text_take_line(pack, &label.text, label.max_width, &width);
		float x = left + (widest - width) * label.alignment;
		float y = 1 - height + (float)i * LABEL_LINE_HEIGHT;
		if (label.shadow) {
			write_line(&shadow, line, x + 1, y + 1);
		}
		write_line(ink, line, x, y);
	}
}

void lettering_add_display(struct builder *builder, struct nbt entity, mat4s pose)
{
	struct ink ink = ink_for(builder, pose, LABEL_SCALE);
	/* The game takes an opacity near 0 to mean that none was given. */
	uint8_t opacity = (uint8_t)nbt_integer(nbt_get(entity, "text_opacity"), 255);
	ink.alpha = opacity < 4 ? 255 : opacity;
	ink.paint.layer = ink.alpha == 255 ? THINGS_SOLID : THINGS_BLENDED;

	struct nbt_string alignment = nbt_string(nbt_get(entity, "alignment"));
	uint32_t argb = (uint32_t)nbt_integer(nbt_get(entity, "background"), LABEL_BACKGROUND);
	if (nbt_integer(nbt_get(entity, "default_background"), 0)) {
		argb = LABEL_BACKGROUND;
	}
	write_label(&ink, (struct label){
				  read_text(builder, nbt_get(entity, "text"), COLOR_WHITE),
				  (float)nbt_integer(nbt_get(entity, "line_width"), 200),
				  nbt_string_is(alignment, "left")    ? 0
				  : nbt_string_is(alignment, "right") ? 1
								      : 0.5f,
				  (argb & 0xff000000) | (color_of_rgb(argb) & 0xffffff),
				  nbt_integer(nbt_get(entity, "shadow"), 0),
			  });
}

void lettering_build_name_tag(struct builder *builder, struct nbt name, const float origin[3],
			      float range)
{
	builder_begin(builder, origin, range,
		      THING_FOLLOWS_YAW | THING_FOLLOWS_PITCH | THING_ATTACHED);
	struct ink ink = ink_for(builder, pose_identity(), LABEL_SCALE);
	write_label(&ink, (struct label){read_text(builder, name, COLOR_WHITE), INFINITY, 0.5f,
					 LABEL_BACKGROUND, false});
	builder_end(builder);
}
