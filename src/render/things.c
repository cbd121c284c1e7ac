#include "render/things.h"

#include "base/util.h"
#include "pack/figures.h"
#include "render/attributes.h"
#include "render/images.h"

#include <stdlib.h>

constexpr int SKIN_COLUMNS = 128; /* of the table of skins, as in the shader */
#define UNIT_SKINS (UNIT_PASS + 1)
constexpr int ANIMATION_TICKS = 24000;

enum binding {
	BINDING_VERTICES,
	BINDING_INSTANCES
};

struct things_pass {
	struct gpu *gpu;
	GLuint array, indices, vertices, instances, skins;
	struct images images;
	/* What has been uploaded. */
	struct figures *figures;
	uint32_t figure_count, skin_count;
	size_t vertex_bytes, vertex_capacity;
	uint32_t offsets[FIGURE_LIMIT];
};

static const struct program_source programs[] = {
	[NEEDS_SOLID_SKIN] = {"shaders/things.glsl",
			      .defines = "#define SKIN_ONLY\n#define SOLID\n"},
	[NEEDS_CUT_SKIN] = {"shaders/things.glsl", .defines = "#define SKIN_ONLY\n"},
	[NEEDS_ANY] = {.file = "shaders/things.glsl"},
};

static void set_formats(void)
{
	static const struct vertex_attribute vertex[] = {
		{3, GL_FLOAT, ATTRIBUTE_FLOAT, offsetof(struct figure_vertex, position[0])},
		{3, GL_FLOAT, ATTRIBUTE_FLOAT, offsetof(struct figure_vertex, position[1])},
		{4, GL_FLOAT, ATTRIBUTE_FLOAT, offsetof(struct figure_vertex, uv)},
		{4, GL_FLOAT, ATTRIBUTE_FLOAT, offsetof(struct figure_vertex, plane)},
		{2, GL_UNSIGNED_INT, ATTRIBUTE_INTEGER, offsetof(struct figure_vertex, color)},
	};
	static const struct vertex_attribute instance[] = {
		{4, GL_FLOAT, ATTRIBUTE_FLOAT, offsetof(struct thing_instance, transform[0])},
		{4, GL_FLOAT, ATTRIBUTE_FLOAT, offsetof(struct thing_instance, transform[1])},
		{4, GL_FLOAT, ATTRIBUTE_FLOAT, offsetof(struct thing_instance, transform[2])},
		{3, GL_UNSIGNED_INT, ATTRIBUTE_INTEGER, offsetof(struct thing_instance, color)},
	};
	attributes_enable(vertex, ARRAY_LEN(vertex), 0, BINDING_VERTICES);
	attributes_enable(instance, ARRAY_LEN(instance), ARRAY_LEN(vertex), BINDING_INSTANCES);
	glVertexBindingDivisor(BINDING_INSTANCES, 1);
}

static void upload_indices(GLuint buffer)
{
	static const uint8_t order[] = {0, 1, 2, 0, 2, 3};
	uint16_t indices[6 * FIGURE_MAX_QUADS];
	for (size_t i = 0; i < ARRAY_LEN(indices); i++) {
		indices[i] = (uint16_t)(i / 6 * 4 + order[i % 6]);
	}
	glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffer);
	glBufferData(GL_ELEMENT_ARRAY_BUFFER, sizeof(indices), indices, GL_STATIC_DRAW);
}

struct things_pass *things_pass_create(struct gpu *gpu)
{
	struct things_pass *pass = calloc(1, sizeof(*pass));
	if (!pass) {
		return nullptr;
	}
	pass->gpu = gpu;
	for (size_t i = 0; i < ARRAY_LEN(programs); i++) {
		gpu_prepare_program(gpu, &programs[i], USED_SOMETIMES);
	}
	glGenBuffers(1, &pass->indices);
	glGenBuffers(1, &pass->vertices);
	glGenBuffers(1, &pass->instances);
	glGenVertexArrays(1, &pass->array);
	glBindVertexArray(pass->array);
	set_formats();
	upload_indices(pass->indices);
	glBindVertexArray(0);

	glActiveTexture(GL_TEXTURE0 + UNIT_SKINS);
	pass->skins = gl_texture_create(GL_RGBA16UI, SKIN_COLUMNS, SKIN_LIMIT / SKIN_COLUMNS);
	return pass;
}

void things_pass_destroy(struct things_pass *pass)
{
	if (!pass) {
		return;
	}
	figures_release(pass->figures);
	images_finish(&pass->images);
	glDeleteTextures(1, &pass->skins);
	glDeleteVertexArrays(1, &pass->array);
	glDeleteBuffers(3, (GLuint[]){pass->indices, pass->vertices, pass->instances});
	free(pass);
}

static size_t bytes_of(const struct figure *figure)
{
	return 4 * sizeof(struct figure_vertex) * figure->quad_count;
}

static void upload_figures(struct things_pass *pass)
{
	uint32_t count = figures_count(pass->figures);
	for (uint32_t i = pass->figure_count; i < count; i++) {
		pass->offsets[i] = (uint32_t)pass->vertex_bytes;
		pass->vertex_bytes += bytes_of(figures_get(pass->figures, i));
	}
	glBindBuffer(GL_ARRAY_BUFFER, pass->vertices);
	if (pass->vertex_bytes > pass->vertex_capacity) {
		pass->vertex_capacity = MAX(2 * pass->vertex_bytes, 256 * KIB);
		glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)pass->vertex_capacity, nullptr,
			     GL_STATIC_DRAW);
		pass->figure_count = 0;
	}
	for (; pass->figure_count < count; pass->figure_count++) {
		const struct figure *figure = figures_get(pass->figures, pass->figure_count);
		glBufferSubData(GL_ARRAY_BUFFER, pass->offsets[figure->number],
				(GLsizeiptr)bytes_of(figure), figure->vertices);
	}
}

static void upload_skins(struct things_pass *pass)
{
	gl_texture_bind(UNIT_SKINS, GL_TEXTURE_2D, pass->skins);
	images_bind(&pass->images, pack_generation(figures_pack(pass->figures)));
	for (uint32_t count = figures_skin_count(pass->figures); pass->skin_count < count;) {
		uint32_t skin = pass->skin_count++;
		struct image_place place =
			images_place_region(&pass->images, figures_get_skin(pass->figures, skin));
		glActiveTexture(GL_TEXTURE0 + UNIT_SKINS);
		glTexSubImage2D(GL_TEXTURE_2D, 0, (GLint)(skin % SKIN_COLUMNS),
				(GLint)(skin / SKIN_COLUMNS), 1, 1, GL_RGBA_INTEGER,
				GL_UNSIGNED_SHORT, &place);
		glActiveTexture(GL_TEXTURE0 + UNIT_PASS);
	}
}

/* One draw for each run of one figure. */
static void draw_instances(struct things_pass *pass, const struct thing_list *list,
			   enum thing_layer layer)
{
	const struct thing_instances *instances = &list->layers[layer];
	const struct program_source *bound = nullptr;
	const struct thing_instance *items = instances->items;
	if (instances->count == 0) {
		return;
	}
	glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(instances->count * sizeof(*items)), items,
		     GL_STREAM_DRAW);
	for (size_t first = 0, end = 0; first < instances->count; first = end) {
		const struct figure *figure = figures_get(pass->figures, items[first].figure);
		enum figure_needs needs = figure->needs;
		for (; end < instances->count && items[end].figure == figure->number; end++) {
			needs = items[end].effect < THING_PORTAL ? needs : NEEDS_ANY;
		}
		const struct program_source *program = &programs[needs];
		if (program != bound) {
			if (!gpu_use_program(pass->gpu, program)) {
				return;
			}
			glUniform2f(0, (float)(list->tick % ANIMATION_TICKS),
				    layer != THINGS_SOLID);
			bound = program;
		}
		glBindVertexBuffer(BINDING_VERTICES, pass->vertices, pass->offsets[figure->number],
				   sizeof(struct figure_vertex));
		glBindVertexBuffer(BINDING_INSTANCES, pass->instances,
				   (GLintptr)(first * sizeof(*items)), sizeof(*items));
		glDrawElementsInstanced(GL_TRIANGLES, (GLsizei)(6 * figure->quad_count),
					GL_UNSIGNED_SHORT, nullptr, (GLsizei)(end - first));
	}
}

void things_pass_draw(struct things_pass *pass, const struct thing_list *list)
{
	/* Skins are uploaded as they load, so that turning towards a thing allocates nothing. */
	if (!list->figures || figures_count(list->figures) == 0) {
		return;
	}
	if (pass->figures != list->figures) {
		figures_release(pass->figures);
		pass->figures = figures_retain(list->figures);
		pass->figure_count = pass->skin_count = 0;
		pass->vertex_bytes = 0;
		images_finish(&pass->images);
	}
	upload_figures(pass);
	upload_skins(pass);
	glBindVertexArray(pass->array);
	glBindBuffer(GL_ARRAY_BUFFER, pass->instances);
	draw_instances(pass, list, THINGS_SOLID);

	glEnable(GL_BLEND);
	glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
	glDepthMask(GL_FALSE);
	draw_instances(pass, list, THINGS_BLENDED);
	glDepthMask(GL_TRUE);
	glDisable(GL_BLEND);

	glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
	draw_instances(pass, list, THINGS_DRY);
	glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
}
