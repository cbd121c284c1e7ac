#include "render/draw.h"

#include "base/util.h"
#include "pack/text.h"
#include "render/attributes.h"
#include "render/images.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

constexpr int BATCH_VERTICES = 6 * 1024;
constexpr int TEXT_MARGIN = 2; /* of a background, in font pixels */

/* What the shader makes of a vertex's `extra`. */
enum placing {
	PLACING_PLAIN,  /* a sprite */
	PLACING_LINE,   /* the other end, and half the width to one side */
	PLACING_FACING, /* blocks to the right and down, as seen from the eye */
	PLACING_PINNED, /* pixels to the right and down */
};

struct vertex {
	float position[3];
	float extra[4];
	float texel[2];
	struct image_place bounds;
	uint32_t color;
};

struct draw_pass {
	struct gpu *gpu;
	GLuint array, buffer;
	struct images images;
	/* The batch being gathered. */
	struct draw_state state;
	enum placing placing;
	struct vertex vertices[BATCH_VERTICES];
	uint32_t vertex_count;
	struct letter letters[DRAW_MAX_TEXT_BYTES];
};

static const struct program_source program = {.file = "shaders/draw.glsl"};

struct draw_pass *draw_pass_create(struct gpu *gpu)
{
	static const struct vertex_attribute attributes[] = {
		{3, GL_FLOAT, ATTRIBUTE_FLOAT, offsetof(struct vertex, position)},
		{4, GL_FLOAT, ATTRIBUTE_FLOAT, offsetof(struct vertex, extra)},
		{2, GL_FLOAT, ATTRIBUTE_FLOAT, offsetof(struct vertex, texel)},
		{4, GL_UNSIGNED_SHORT, ATTRIBUTE_FLOAT, offsetof(struct vertex, bounds)},
		{4, GL_UNSIGNED_BYTE, ATTRIBUTE_FRACTION, offsetof(struct vertex, color)},
	};
	struct draw_pass *pass = calloc(1, sizeof(*pass));
	if (!pass) {
		return nullptr;
	}
	pass->gpu = gpu;
	gpu_prepare_program(gpu, &program, USED_SOMETIMES);
	glGenBuffers(1, &pass->buffer);
	glGenVertexArrays(1, &pass->array);
	glBindVertexArray(pass->array);
	attributes_enable(attributes, ARRAY_LEN(attributes), 0, 0);
	glBindVertexArray(0);
	return pass;
}

void draw_pass_destroy(struct draw_pass *pass)
{
	if (!pass) {
		return;
	}
	images_finish(&pass->images);
	glDeleteVertexArrays(1, &pass->array);
	glDeleteBuffers(1, &pass->buffer);
	free(pass);
}

static void set_enabled(GLenum capability, bool enabled)
{
	(enabled ? glEnable : glDisable)(capability);
}

static void apply_state(const struct draw_state *state)
{
	static const GLenum compares[] = {GL_ALWAYS, GL_NEVER,    GL_LESS,   GL_LEQUAL,
					  GL_EQUAL,  GL_NOTEQUAL, GL_GEQUAL, GL_GREATER};
	static const GLenum operations[] = {GL_KEEP,      GL_ZERO,      GL_REPLACE,
					    GL_INCR_WRAP, GL_DECR_WRAP, GL_INVERT};
	GLboolean color = !state->no_color;
	glColorMask(color, color, color, color);
	glDepthFunc(compares[state->depth_test]);
	glDepthMask(state->depth_write);
	set_enabled(GL_CULL_FACE, state->faces != DRAW_BOTH_FACES);
	glCullFace(state->faces == DRAW_BACK_FACES ? GL_FRONT : GL_BACK);
	set_enabled(GL_STENCIL_TEST,
		    state->stencil_test || state->stencil_pass || state->stencil_depth_fail);
	glStencilFunc(compares[state->stencil_test], state->stencil_reference, 0xff);
	glStencilOp(GL_KEEP, operations[state->stencil_depth_fail],
		    operations[state->stencil_pass]);
}

static void flush(struct draw_pass *pass)
{
	if (pass->vertex_count == 0) {
		return;
	}
	const struct draw_state *state = &pass->state;
	apply_state(state);
	glUniform4i(0, state->screen, state->fog && !state->screen, state->reads_depth,
		    (GLint)pass->placing);
	glUniform4f(1, state->gap[0], state->gap[1], state->gap_alpha[0], state->gap_alpha[1]);
	glUniform1f(2, 1 + state->boost);
	glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(pass->vertex_count * sizeof(struct vertex)),
		     pass->vertices, GL_STREAM_DRAW);
	glBindVertexBuffer(0, pass->buffer, 0, sizeof(struct vertex));
	glDrawArrays(GL_TRIANGLES, 0, (GLsizei)pass->vertex_count);
	pass->vertex_count = 0;
}

static bool same_state(const struct draw_state *a, const struct draw_state *b)
{
	/* The one-byte fields, which come first, have no padding between them. */
	return memcmp(a, b, offsetof(struct draw_state, reads_depth) + 1) == 0 &&
	       a->boost == b->boost && a->gap[0] == b->gap[0] && a->gap[1] == b->gap[1] &&
	       a->gap_alpha[0] == b->gap_alpha[0] && a->gap_alpha[1] == b->gap_alpha[1];
}

static void begin_batch(struct draw_pass *pass, struct draw_state state, enum placing placing)
{
	if (placing != PLACING_PLAIN) {
		state.faces = DRAW_BOTH_FACES;
	}
	if (placing != pass->placing || !same_state(&state, &pass->state)) {
		flush(pass);
		pass->state = state;
		pass->placing = placing;
	}
}

static void add_quad(struct draw_pass *pass, const struct vertex corners[4])
{
	static const uint8_t order[] = {0, 1, 2, 0, 2, 3};
	if (pass->vertex_count == BATCH_VERTICES) {
		flush(pass);
	}
	for (size_t i = 0; i < ARRAY_LEN(order); i++) {
		pass->vertices[pass->vertex_count++] = corners[order[i]];
	}
}

static struct vertex plain_vertex(struct draw_pass *pass, const float position[3], uint32_t color)
{
	return (struct vertex){{position[0], position[1], position[2]},
			       .bounds = images_place(&pass->images, nullptr),
			       .color = color};
}

static void add_line(struct draw_pass *pass, const float from[3], const float to[3], float width,
		     uint32_t color)
{
	struct vertex corners[4];
	for (int i = 0; i < 4; i++) {
		corners[i] = plain_vertex(pass, i < 2 ? from : to, color);
		memcpy(corners[i].extra, i < 2 ? to : from, 3 * sizeof(float));
		corners[i].extra[3] = MAX(width, 1) * (i & 1 ? -0.5f : 0.5f);
	}
	add_quad(pass, corners);
}

/* Bits 0, 1 and 2 of `corner` choose the high side in x, y and z. */
static void box_corner(const struct draw_box *box, uint32_t corner, float position[3])
{
	for (uint32_t axis = 0; axis < 3; axis++) {
		position[axis] = corner >> axis & 1 ? box->high[axis] : box->low[axis];
	}
}

static void add_box_edges(struct draw_pass *pass, const struct draw_command *command)
{
	uint32_t corner_count = command->state.screen ? 4 : 8;
	for (uint32_t corner = 0; corner < corner_count; corner++) {
		for (uint32_t bit = 1; bit < corner_count; bit *= 2) {
			if (corner & bit) {
				continue;
			}
			float from[3];
			float to[3];
			box_corner(&command->box, corner, from);
			box_corner(&command->box, corner | bit, to);
			add_line(pass, from, to, command->box.edge_width, command->color);
		}
	}
}

static void add_box_faces(struct draw_pass *pass, const struct draw_command *command)
{
	/* The first is also the front of a rectangle on the screen, where y points down. */
	static const uint8_t faces[6][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4},
					    {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};
	for (size_t face = 0; face < (command->state.screen ? 1 : ARRAY_LEN(faces)); face++) {
		struct vertex corners[4];
		for (int i = 0; i < 4; i++) {
			float position[3];
			box_corner(&command->box, faces[face][i], position);
			corners[i] = plain_vertex(pass, position, command->color);
		}
		add_quad(pass, corners);
	}
}

static void add_image(struct draw_pass *pass, const struct draw_quad *quad, uint32_t color)
{
	struct image_place place = quad->sprite ? (struct image_place){0, 0, 1, 1}
						: images_place(&pass->images, quad->image);
	struct vertex corners[4];
	for (int i = 0; i < 4; i++) {
		corners[i] = plain_vertex(pass, quad->corner[i], color);
		corners[i].bounds = place;
		corners[i].extra[0] = quad->sprite;
		corners[i].texel[0] = place.x + quad->uv[i][0] * place.width;
		corners[i].texel[1] = place.y + quad->uv[i][1] * place.height;
	}
	add_quad(pass, corners);
}

/* Where text goes: font pixels times `scale`, from `origin`. */
struct pen {
	struct draw_pass *pass;
	struct pack *pack;
	float origin[3];
	float scale;
};

static void pen_rectangle(const struct pen *pen, const float low[2], const float size[2],
			  struct image_place place, uint32_t color)
{
	static const float sides[4][2] = {{0, 0}, {0, 1}, {1, 1}, {1, 0}};
	struct vertex corners[4];
	for (int i = 0; i < 4; i++) {
		struct vertex *corner = &corners[i];
		*corner = plain_vertex(pen->pass, pen->origin, color);
		corner->bounds = place;
		corner->texel[0] = place.x + sides[i][0] * place.width;
		corner->texel[1] = place.y + sides[i][1] * place.height;
		corner->extra[0] = (low[0] + sides[i][0] * size[0]) * pen->scale;
		corner->extra[1] = (low[1] + sides[i][1] * size[1]) * pen->scale;
	}
	add_quad(pen->pass, corners);
}

static void pen_line(const struct pen *pen, struct text line, float x, float y, uint32_t color)
{
	for (size_t i = 0; i < line.count; i++) {
		const struct glyph *glyph = pack_glyph(pen->pack, line.letters[i].code_point);
		if (glyph->image) {
			struct image_region region = text_glyph_region(glyph);
			pen_rectangle(pen, (float[]){x, y + FONT_ASCENT - glyph->ascent},
				      (float[]){(float)glyph->width * glyph->scale,
						(float)glyph->height * glyph->scale},
				      images_place_region(&pen->pass->images, &region), color);
		}
		x += glyph->advance;
	}
}

static struct text decode(struct draw_pass *pass, const char *utf8)
{
	size_t count = 0;
	for (const char *end = utf8 + strnlen(utf8, DRAW_MAX_TEXT_BYTES); utf8 < end;) {
		pass->letters[count++] = (struct letter){.code_point = text_decode(&utf8, end)};
	}
	return (struct text){pass->letters, count};
}

static void add_text(struct draw_pass *pass, struct pack *pack, const struct draw_text *command,
		     uint32_t color)
{
	struct pen pen = {pass, pack, .scale = command->size / FONT_LINE_HEIGHT};
	memcpy(pen.origin, command->at, sizeof(pen.origin));
	if (pass->placing == PLACING_PINNED) {
		pen.scale = MAX(1, roundf(pen.scale));
	}
	struct text text = decode(pass, command->text);
	float max_width = command->wrap_width > 0 ? command->wrap_width / pen.scale : INFINITY;
	uint32_t line_count;
	float width = text_measure(pack, text, max_width, &line_count);
	float height = (float)line_count * FONT_LINE_HEIGHT;
	float y = roundf(-height * command->anchor[1]);
	if (command->background >> 24 && line_count > 0) {
		float left = roundf(-width * command->anchor[0]);
		pen_rectangle(&pen, (float[]){left - TEXT_MARGIN, y - TEXT_MARGIN},
			      (float[]){width + 2 * TEXT_MARGIN - 1, height + 2 * TEXT_MARGIN - 1},
			      images_place(&pass->images, nullptr), command->background);
	}
	while (text.count > 0) {
		struct text line = text_take_line(pack, &text, max_width, &width);
		float x = roundf(-width * command->anchor[0]);
		if (command->shadow) {
			pen_line(&pen, line, x + 1, y + 1, text_shadow_color(color));
		}
		pen_line(&pen, line, x, y, color);
		y += FONT_LINE_HEIGHT;
	}
}

static void add_command(struct draw_pass *pass, struct pack *pack,
			const struct draw_command *command)
{
	const struct draw_line *line = &command->line;
	switch (command->kind) {
	case DRAW_LINE:
		begin_batch(pass, command->state, PLACING_LINE);
		add_line(pass, line->from, line->to, line->width, command->color);
		break;
	case DRAW_BOX:
		if (command->box.edge_width > 0) {
			begin_batch(pass, command->state, PLACING_LINE);
			add_box_edges(pass, command);
		} else {
			begin_batch(pass, command->state, PLACING_PLAIN);
			add_box_faces(pass, command);
		}
		break;
	case DRAW_QUAD:
		begin_batch(pass, command->state, PLACING_PLAIN);
		add_image(pass, &command->quad, command->color);
		break;
	case DRAW_TEXT:
		begin_batch(pass, command->state,
			    command->state.screen || command->text.in_pixels ? PLACING_PINNED
									     : PLACING_FACING);
		add_text(pass, pack, &command->text, command->color);
		break;
	}
}

void draw_pass_draw(struct draw_pass *pass, struct pack *pack, const struct draw_list *list,
		    enum draw_stage stage)
{
	size_t i = 0;
	while (i < list->count && list->commands[i].state.stage != stage) {
		i++;
	}
	if (i == list->count || !gpu_use_program(pass->gpu, &program)) {
		return;
	}
	images_bind(&pass->images, pack_generation(pack));
	glBindVertexArray(pass->array);
	glBindBuffer(GL_ARRAY_BUFFER, pass->buffer);
	glEnable(GL_BLEND);
	glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
	for (; i < list->count; i++) {
		if (list->commands[i].state.stage == stage) {
			add_command(pass, pack, &list->commands[i]);
		}
	}
	flush(pass);
	glDisable(GL_BLEND);
	apply_state(&(struct draw_state){
		.faces = DRAW_FRONT_FACES, .depth_test = DRAW_LESS_EQUAL, .depth_write = true});
}
