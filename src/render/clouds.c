#include "render/clouds.h"

#include "base/util.h"
#include "pack/environment.h"
#include "render/attributes.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

constexpr double CELL_BLOCKS = 12.0;
constexpr float THICKNESS = 4.0f;
constexpr double SOUTH_SHIFT = 3.96; /* keeps their edges off the edges of blocks */
constexpr int LEAST_ALPHA = 10;
constexpr int MAX_RADIUS = 64;
/* A cell shows two sides at most, and its top or bottom. */
constexpr int MAX_VERTICES = (2 * MAX_RADIUS + 1) * (2 * MAX_RADIUS + 1) * 3 * 6;

struct cloud_vertex {
	int8_t x, y, z, shade;
};

static const struct program_source program = {.file = "shaders/clouds.glsl"};

int clouds_init(struct clouds *clouds, struct gpu *gpu)
{
	gpu_prepare_program(gpu, &program, USED_ALWAYS);
	glGenVertexArrays(1, &clouds->vertex_array);
	glBindVertexArray(clouds->vertex_array);
	attributes_enable(&(struct vertex_attribute){4, GL_BYTE, ATTRIBUTE_FLOAT, 0}, 1, 0, 0);
	glBindVertexArray(0);
	for (size_t i = 0; i < VIEW_LIMIT; i++) {
		glGenBuffers(1, &clouds->meshes[i].buffer);
	}
	clouds->staging = malloc(MAX_VERTICES * sizeof(*clouds->staging));
	return clouds->staging ? 0 : -ENOMEM;
}

void clouds_finish(struct clouds *clouds)
{
	for (size_t i = 0; i < VIEW_LIMIT; i++) {
		glDeleteBuffers(1, &clouds->meshes[i].buffer);
	}
	glDeleteVertexArrays(1, &clouds->vertex_array);
	free(clouds->staging);
}

static uint32_t wrap(int32_t value, uint32_t size)
{
	int32_t rest = value % (int32_t)size;
	return (uint32_t)(rest < 0 ? rest + (int32_t)size : rest);
}

static struct cloud_vertex *add_face(struct cloud_vertex *out, int32_t x, int32_t z, enum face face)
{
	/* Two triangles of corners, with x, y and z in bits 0, 1 and 2. */
	static const uint8_t corners[FACE_COUNT][6] = {
		{0, 1, 4, 4, 1, 5}, {2, 6, 3, 3, 6, 7}, {0, 2, 1, 1, 2, 3},
		{4, 5, 6, 6, 5, 7}, {0, 4, 2, 2, 4, 6}, {1, 3, 5, 5, 3, 7},
	};
	static const int8_t shades[FACE_COUNT] = {70, 100, 80, 80, 90, 90};
	for (size_t i = 0; i < 6; i++) {
		uint8_t corner = corners[face][i];
		*out++ =
			(struct cloud_vertex){(int8_t)(x + (corner & 1)), (int8_t)(corner >> 1 & 1),
					      (int8_t)(z + (corner >> 2)), shades[face]};
	}
	return out;
}

/* 0, -1, 1, -2, 2 and so on. */
static int32_t outwards(int32_t step)
{
	return step & 1 ? -(step + 1) / 2 : step / 2;
}

/*
 * Only the faces that look towards the eye, nearest first: then the depth test leaves one layer of
 * them to be blended, however many lie behind each other.
 */
static GLsizei build(const struct image *image, const struct cloud_place *place,
		     struct cloud_vertex *vertices)
{
	uint32_t column_table[2 * MAX_RADIUS + 1];
	uint32_t *columns = column_table + MAX_RADIUS;
	for (int32_t x = -place->radius; x <= place->radius; x++) {
		columns[x] = wrap(place->x + x, image->width) * 4 + 3;
	}
	struct cloud_vertex *out = vertices;
	for (int32_t row_step = 0; row_step <= 2 * place->radius; row_step++) {
		int32_t z = outwards(row_step);
		int32_t nearer_z = z - (z > 0) + (z < 0);
		const uint8_t *row = image_pixel(image, 0, wrap(place->z + z, image->height));
		const uint8_t *nearer_row =
			image_pixel(image, 0, wrap(place->z + nearer_z, image->height));
		int32_t reach = (int32_t)sqrtf((float)(place->radius * place->radius - z * z));
		for (int32_t step = 0; step <= 2 * reach; step++) {
			int32_t x = outwards(step);
			if (row[columns[x]] < LEAST_ALPHA) {
				continue;
			}
			if (row[columns[x - (x > 0) + (x < 0)]] < LEAST_ALPHA) {
				out = add_face(out, x, z, x > 0 ? FACE_WEST : FACE_EAST);
			}
			if (nearer_row[columns[x]] < LEAST_ALPHA) {
				out = add_face(out, x, z, z > 0 ? FACE_NORTH : FACE_SOUTH);
			}
			if (place->side) {
				out = add_face(out, x, z, place->side > 0 ? FACE_UP : FACE_DOWN);
			}
		}
	}
	return (GLsizei)(out - vertices);
}

void clouds_draw(struct clouds *clouds, struct gpu *gpu, const struct frame_packet *packet)
{
	const struct atmosphere *atmosphere = &packet->atmosphere;
	const struct camera *eye = &packet->view.camera;
	float rise = (float)(atmosphere->cloud_height - eye->y);
	if (atmosphere->cloud_color[3] <= 0 || fabsf(rise) >= atmosphere->cloud_range) {
		return;
	}
	if (clouds->pack_generation != pack_generation(packet->pack)) {
		clouds->pack_generation = pack_generation(packet->pack);
		clouds->image = pack_image(packet->pack, CLOUDS_IMAGE);
	}
	if (!clouds->image || !gpu_use_program(gpu, &program)) {
		return;
	}
	double x = fmod((eye->x + atmosphere->cloud_drift) / CELL_BLOCKS, clouds->image->width);
	double z = fmod((eye->z + SOUTH_SHIFT) / CELL_BLOCKS, clouds->image->height);
	int32_t radius = (int32_t)(atmosphere->cloud_range / CELL_BLOCKS);
	struct cloud_place place = {clouds->pack_generation, (int32_t)floor(x), (int32_t)floor(z),
				    MIN(radius, MAX_RADIUS), (rise + THICKNESS < 0) - (rise > 0)};
	struct cloud_mesh *mesh = &clouds->meshes[packet->identity.view % VIEW_LIMIT];
	if (memcmp(&place, &mesh->place, sizeof(place)) != 0) {
		mesh->place = place;
		mesh->vertex_count = build(clouds->image, &place, clouds->staging);
		glBindBuffer(GL_ARRAY_BUFFER, mesh->buffer);
		glBufferData(GL_ARRAY_BUFFER,
			     mesh->vertex_count * (GLsizeiptr)sizeof(*clouds->staging),
			     clouds->staging, GL_DYNAMIC_DRAW);
	}
	glUniform3f(0, (float)((place.x - x) * CELL_BLOCKS), rise,
		    (float)((place.z - z) * CELL_BLOCKS));
	glUniform3f(1, (float)CELL_BLOCKS, THICKNESS, (float)CELL_BLOCKS);
	glUniform4fv(2, 1, atmosphere->cloud_color);
	glUniform1f(3, (float)((place.radius - 1) * CELL_BLOCKS));
	glBindVertexArray(clouds->vertex_array);
	glBindVertexBuffer(0, mesh->buffer, 0, sizeof(struct cloud_vertex));
	glEnable(GL_BLEND);
	glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
	glDrawArrays(GL_TRIANGLES, 0, mesh->vertex_count);
	glDisable(GL_BLEND);
}
