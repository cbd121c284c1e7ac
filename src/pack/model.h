/* Block models: from their files to quads. Called with the pack's lock held. */
#pragma once

#include "pack/internal.h"

constexpr int MODEL_MAX_ELEMENTS = 8192;
constexpr int MODEL_MAX_DEPTH = 64; /* of parents, and of texture slots that name others */

struct element_face {
	const char *texture; /* a slot's name; nullptr if the face is absent */
	float uv[4];
	bool has_uv, tinted;
	uint8_t turns;     /* quarter turns of the texture */
	uint8_t cull_face; /* enum face */
};

/* Lengths are in sixteenths. */
struct element {
	float from[3], to[3];
	float origin[3];
	float matrix[3][3]; /* rotation and rescaling about the origin, by rows */
	uint8_t shade_face; /* enum face; FACE_NONE if each face takes its own */
	uint8_t emission;
	struct element_face faces[FACE_COUNT];
};

/* A model with its parents followed. */
struct resolved_model {
	const struct model_file *chain[MODEL_MAX_DEPTH]; /* itself first */
	uint32_t depth;
	const struct element *elements;
	uint32_t element_count;
	bool ambient_occlusion;
};

/* Returns why it cannot be drawn, or nullptr. */
const char *model_resolve(struct pack *pack, const char *name, struct resolved_model *model);
/* The texture in a slot, or nullptr. */
const char *model_texture(const struct resolved_model *model, const char *slot, bool *translucent);
/* Turns a matrix further about one axis, counter-clockwise seen from that axis's positive end. */
void model_rotate(float (*matrix)[3], int axis, float degrees);

/* How a blockstate places a model. */
struct model_pose {
	uint8_t turns[3]; /* quarter turns about x, y and z */
	bool uvlock;
	uint8_t emission; /* a floor on the light of all quads */
};

struct baked_model {
	struct model model;
	const char *problem;  /* why it cannot be drawn; then the rest means nothing */
	const char *particle; /* a texture's name, or nullptr */
	bool has_elements, is_cube;
	uint8_t closed_faces;                /* bit f: a full face of any layer closes side f */
	struct face_cover cover[FACE_COUNT]; /* by solid quads */
	float low[3], high[3];               /* the bounds of its level and upright solid quads */
};

/* Never nullptr; lives as long as the pack. */
const struct baked_model *model_bake(struct pack *pack, const char *name, struct model_pose pose);
/* A cube with the missing texture. */
int model_bake_placeholder(struct pack *pack, struct model *model);
/* Whether the quads are the six of a cube; if so, they are put in the order of their faces. */
bool model_order_cube(struct model_quad *quads, uint32_t count);
