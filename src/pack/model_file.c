#include "pack/model.h"

#include <math.h>
#include <string.h>

/* The game allows -16 to 32, and mods a little more. Meshes keep bounds in bytes. */
constexpr float COORDINATE_LIMIT = 256.0f;

struct model_file {
	const char *problem;
	const char *parent;
	json_t *textures;
	const struct element *elements; /* nullptr if they are the parent's */
	uint32_t element_count;
	int8_t ambient_occlusion; /* -1 if it is the parent's */
};

void model_rotate(float (*matrix)[3], int axis, float degrees)
{
	float sine = (float)sin(radians(degrees));
	float cosine = (float)cos(radians(degrees));
	if (fmodf(degrees, 90) == 0) {
		sine = roundf(sine);
		cosine = roundf(cosine);
	}
	float *first = matrix[(axis + 1) % 3];
	float *second = matrix[(axis + 2) % 3];
	for (int i = 0; i < 3; i++) {
		float turned = cosine * first[i] - sine * second[i];
		second[i] = sine * first[i] + cosine * second[i];
		first[i] = turned;
	}
}

static void read_rotation(struct element *element, const json_t *rotation)
{
	static const char *const axes[] = {"x", "y", "z"};
	float (*matrix)[3] = element->matrix;
	matrix[0][0] = matrix[1][1] = matrix[2][2] = 1;
	if (!rotation) {
		return;
	}
	field_numbers(rotation, "origin", element->origin, 3);
	const char *only_axis = field_text(rotation, "axis", nullptr);
	for (int axis = 0; axis < 3; axis++) {
		if (!only_axis || strcasecmp(only_axis, axes[axis]) == 0) {
			model_rotate(matrix, axis,
				     field_number(rotation, only_axis ? "angle" : axes[axis], 0));
		}
	}
	for (int axis = 0; axis < 3 && field_flag(rotation, "rescale", false); axis++) {
		float longest = fmaxf(fabsf(matrix[0][axis]),
				      fmaxf(fabsf(matrix[1][axis]), fabsf(matrix[2][axis])));
		for (int row = 0; row < 3; row++) {
			matrix[row][axis] /= longest;
		}
	}
}

static bool read_face(struct pack *pack, struct element_face *face, const json_t *json)
{
	const char *texture = field_text(json, "texture", "");
	texture += texture[0] == '#';
	face->texture = arena_copy(&pack->arena, texture, strlen(texture));
	face->has_uv = field_numbers(json, "uv", face->uv, 4);
	face->tinted = field_int(json, "tintindex", -1) >= 0;
	face->turns = field_turns(json, "rotation");
	face->cull_face = (uint8_t)field_face(json, "cullface");
	return face->texture != nullptr;
}

static const char *read_element(struct pack *pack, struct element *element, const json_t *json)
{
	if (!field_numbers(json, "from", element->from, 3) ||
	    !field_numbers(json, "to", element->to, 3)) {
		return "an element's from and to must be three numbers each";
	}
	read_rotation(element, json_object_get(json, "rotation"));
	for (int i = 0; i < 3; i++) {
		if (fmaxf(fmaxf(fabsf(element->from[i]), fabsf(element->to[i])),
			  fabsf(element->origin[i])) > COORDINATE_LIMIT) {
			return "an element lies over the limit of 16 blocks away";
		}
	}
	element->shade_face = (uint8_t)field_face(json, "shade_direction_override");
	if (element->shade_face == FACE_NONE && !field_flag(json, "shade", true)) {
		element->shade_face = FACE_UP;
	}
	int32_t emission = field_int(json, "light_emission", 0);
	element->emission = (uint8_t)CLAMP(emission, 0, 15);
	const json_t *faces = json_object_get(json, "faces");
	for (enum face face = 0; face < FACE_COUNT; face++) {
		const json_t *entry = json_object_get(faces, face_name(face));
		if (json_is_object(entry) && !read_face(pack, &element->faces[face], entry)) {
			return pack_no_memory(pack);
		}
	}
	return nullptr;
}

static const char *read_model(struct pack *pack, struct model_file *file, const json_t *json)
{
	const json_t *list = json_object_get(json, "elements");
	const char *parent = field_text(json, "parent", "");
	if (!list && json_object_get(json, "loader")) {
		return "it needs a mod's own model loader";
	}
	if (json_array_size(list) > MODEL_MAX_ELEMENTS) {
		return "over the limit of 8192 elements";
	}
	file->ambient_occlusion = -1;
	if (json_object_get(json, "ambientocclusion")) {
		file->ambient_occlusion = field_flag(json, "ambientocclusion", true) ? 1 : 0;
	}
	if (parent[0] && !strstr(parent, "builtin/")) {
		file->parent = pack_format(pack, "%s", parent);
	}
	file->textures = json_object_get(json, "textures");
	file->element_count = (uint32_t)json_array_size(list);
	struct element *elements =
		arena_alloc(&pack->arena, file->element_count * sizeof(*elements));
	if (!elements || (file->textures && !pack_keep(pack, json_incref(file->textures)))) {
		return pack_no_memory(pack);
	}
	file->elements = json_is_array(list) ? elements : nullptr;
	const char *problem = nullptr;
	for (uint32_t i = 0; i < file->element_count && !problem; i++) {
		problem = read_element(pack, &elements[i], json_array_get(list, i));
	}
	return problem;
}

/* nullptr without memory. */
static const struct model_file *load_file(struct pack *pack, const char *name)
{
	struct key path = key_path("assets", "models/", name, ".json");
	struct claim claim;
	struct model_file *file =
		cache_claim(pack, &claim, &pack->model_files, map_text_key(path.text));
	if (file) {
		return file;
	}
	file = arena_alloc(&pack->arena, sizeof(*file));
	if (!file) {
		cache_settle(pack, &claim, nullptr);
		return nullptr;
	}
	json_t *json = stack_json(&pack->stack, path.text);
	const char *problem = json ? read_model(pack, file, json) : "missing or unreadable";
	if (problem) {
		file->problem = pack_format(pack, "%s: %s", path.text, problem);
	}
	json_decref(json);
	cache_settle(pack, &claim, file);
	return file;
}

const char *model_resolve(struct pack *pack, const char *name, struct resolved_model *model)
{
	*model = (struct resolved_model){};
	int8_t ambient_occlusion = -1;
	for (const char *next = name; next;) {
		if (model->depth == MODEL_MAX_DEPTH) {
			return pack_format(
				pack, "model %s: its parents loop, or are over the limit of %d",
				key_full(name).text, MODEL_MAX_DEPTH);
		}
		const struct model_file *file = load_file(pack, next);
		if (!file) {
			return pack_no_memory(pack);
		}
		if (file->problem && model->elements) {
			/* All that a lost parent can still have given is texture slots. */
			break;
		}
		if (file->problem) {
			return file->problem;
		}
		model->chain[model->depth++] = file;
		if (!model->elements) {
			model->elements = file->elements;
			model->element_count = file->element_count;
		}
		if (ambient_occlusion < 0) {
			ambient_occlusion = file->ambient_occlusion;
		}
		next = file->parent;
	}
	model->ambient_occlusion = ambient_occlusion != 0;
	return nullptr;
}

const char *model_texture(const struct resolved_model *model, const char *slot, bool *translucent)
{
	*translucent = false;
	for (uint32_t hop = 0; hop < MODEL_MAX_DEPTH; hop++) {
		const json_t *value = nullptr;
		for (uint32_t i = 0; i < model->depth && !value; i++) {
			value = json_object_get(model->chain[i]->textures, slot);
		}
		*translucent |= field_flag(value, "force_translucent", false);
		const char *name = field_text(value, "sprite", json_string_value(value));
		if (!name || name[0] != '#') {
			return name;
		}
		slot = name + 1;
	}
	return nullptr;
}
