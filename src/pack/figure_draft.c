/* Turns faces into as few quads as draw the same picture: a GPU's time goes by their number. */
#include "pack/figure_draft.h"

#include "base/util.h"

#include <cglm/struct.h>
#include <string.h>

constexpr int SOLID_ALPHA = 26; /* the least that the shader keeps */
constexpr float TOLERANCE = 1e-5f;

void figure_begin(struct figure_draft *draft)
{
	draft->quad_count = 0;
	draft->translucent = false;
	draft->needs = NEEDS_SOLID_SKIN;
	glm_vec3_fill(draft->low, INFINITY);
	glm_vec3_fill(draft->high, -INFINITY);
}

/* False if the face's part of its skin is wholly clear. */
static bool survey_skin(const struct figure_face *face, enum figure_needs *needs)
{
	const struct image *skin = face->skin;
	const float size[2] = {(float)skin->width, (float)skin->height};
	uint32_t first[2];
	uint32_t end[2];
	*needs = NEEDS_SOLID_SKIN;
	for (int axis = 0; axis < 2; axis++) {
		float scale = size[face->mapping == MAPPING_SKIN_WIDTHS ? 0 : axis];
		float one = face->corners[0].uv[axis] * scale;
		float other = face->corners[2].uv[axis] * scale;
		float low = floorf(MIN(one, other));
		float high = ceilf(MAX(one, other));
		*needs = low < 0 || high > size[axis] ? NEEDS_ANY : *needs;
		first[axis] = (uint32_t)CLAMP(low, 0, size[axis]);
		end[axis] = (uint32_t)CLAMP(high, 0, size[axis]);
	}
	uint8_t least = UINT8_MAX;
	uint8_t most = 0;
	for (uint32_t y = first[1]; y < end[1]; y++) {
		for (uint32_t x = first[0]; x < end[0]; x++) {
			least = MIN(least, image_pixel(skin, x, y)[3]);
			most = MAX(most, image_pixel(skin, x, y)[3]);
		}
	}
	if (least < SOLID_ALPHA) {
		*needs = MAX(*needs, NEEDS_CUT_SKIN);
	}
	return most > 0;
}

static void set_side(struct figure_vertex quad[4], int side, const struct figure_face *face)
{
	for (int i = 0; i < 4; i++) {
		memcpy(quad[i].position[side], face->corners[i].position, sizeof(float[3]));
		memcpy(quad[i].uv[side], face->corners[i].uv, sizeof(float[2]));
	}
}

/* Two faces that look away from each other are never seen together. */
static bool pair_with_last(struct figure_draft *draft, const struct figure_face *face, vec4s plane)
{
	if (!face->pairs || draft->quad_count == 0 || draft->last_is_paired) {
		return false;
	}
	struct figure_vertex *quad = &draft->vertices[4 * (draft->quad_count - 1)];
	vec4s sum = plane;
	glm_vec3_add(sum.raw, quad->plane, sum.raw);
	sum.w += quad->plane[3];
	if (quad->color != face->color || glms_vec3_norm(glms_vec3(sum)) > TOLERANCE ||
	    sum.w > TOLERANCE) {
		return false;
	}
	set_side(quad, 1, face);
	for (int i = 0; i < 4; i++) {
		quad[i].plane[3] -= sum.w / 2;
	}
	return true;
}

void figure_add_face(struct figure_draft *draft, const struct figure_face *face)
{
	vec3s at[4];
	for (int i = 0; i < 4; i++) {
		memcpy(at[i].raw, face->corners[i].position, sizeof(at[i].raw));
	}
	vec3s normal = glms_cross(glms_vec3_sub(at[2], at[0]), glms_vec3_sub(at[3], at[1]));
	float length = glms_vec3_norm(normal);
	if (length < 1e-7f || draft->quad_count == FIGURE_MAX_QUADS) {
		return;
	}
	/* Clear faces count too, so that a thing's range is the same in every skin. */
	for (int i = 0; i < 4; i++) {
		glm_vec3_minv(draft->low, at[i].raw, draft->low);
		glm_vec3_maxv(draft->high, at[i].raw, draft->high);
	}
	enum figure_needs needs = face->mapping == MAPPING_SPRITE ? NEEDS_ANY : NEEDS_CUT_SKIN;
	if (face->skin && !survey_skin(face, &needs)) {
		return;
	}
	draft->needs = MAX(draft->needs, needs);

	normal = glms_vec3_divs(normal, length);
	vec4s plane = glms_vec4(normal, -glms_vec3_dot(normal, at[0]));
	draft->last_is_paired = pair_with_last(draft, face, plane);
	if (draft->last_is_paired) {
		return;
	}
	struct figure_vertex *quad = &draft->vertices[4 * draft->quad_count++];
	for (int i = 0; i < 4; i++) {
		quad[i] = (struct figure_vertex){.plane = {plane.x, plane.y, plane.z, plane.w},
						 .color = face->color,
						 .mapping = (uint16_t)face->mapping,
						 .sprite = face->sprite};
	}
	set_side(quad, 0, face);
	set_side(quad, 1, face);
}
