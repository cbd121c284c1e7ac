#include "pack/model.h"

#include "pack/quad.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* For each face, the directions in which u and v grow. */
static const enum face texture_axes[FACE_COUNT][2] = {
	[FACE_DOWN] = {FACE_EAST, FACE_NORTH}, [FACE_UP] = {FACE_EAST, FACE_SOUTH},
	[FACE_NORTH] = {FACE_WEST, FACE_DOWN}, [FACE_SOUTH] = {FACE_EAST, FACE_DOWN},
	[FACE_WEST] = {FACE_SOUTH, FACE_DOWN}, [FACE_EAST] = {FACE_NORTH, FACE_DOWN},
};

/* For each corner, whether it is at the far end of u and of v. */
static const bool corner_ends[4][2] = {{0, 0}, {0, 1}, {1, 1}, {1, 0}};

/* A quad on its way. Lengths are in blocks. */
struct draft {
	float position[4][3], uv[4][2];
	struct quad_bounds bounds;
	struct quad_shape shape;
	struct model_quad quad;
};

struct baker {
	struct pack *pack;
	const struct resolved_model *source;
	struct model_pose pose;
	float turn[3][3];
	struct draft *drafts;
	uint32_t count;
	const char *lost_texture, *lost_slot;
	bool found_texture;
};

static void transform(const float *matrix, const float centre[3], float point[3])
{
	float from[3] = {point[0] - centre[0], point[1] - centre[1], point[2] - centre[2]};
	for (int i = 0; i < 3; i++, matrix += 3) {
		point[i] =
			centre[i] + matrix[0] * from[0] + matrix[1] * from[1] + matrix[2] * from[2];
	}
}

static enum face turn_face(const struct baker *baker, enum face face)
{
	const int8_t *step = face_step(face);
	float direction[3] = {step[0], step[1], step[2]};
	transform((const float *)baker->turn, (float[3]){}, direction);
	return face == FACE_NONE ? face : face_nearest(direction);
}

/* Takes UVs as a point on the cell's side, turns it with the block, and reads them off again. */
static void lock_uv(const struct baker *baker, enum face face, float uv[2])
{
	float point[3] = {};
	for (int i = 0; i < 2; i++) {
		enum face direction = texture_axes[face][i];
		point[face_axis(direction)] = face_is_positive(direction) ? uv[i] : 1 - uv[i];
	}
	transform((const float *)baker->turn, (float[3]){0.5f, 0.5f, 0.5f}, point);
	for (int i = 0; i < 2; i++) {
		uv[i] = face_along(point, texture_axes[turn_face(baker, face)][i]);
	}
}

/* Rounded, so that the same quad from different turns is the same bytes. */
static float snap(float value)
{
	return roundf(value * 65536) / 65536 + 0.0f;
}

static void place_corners(const struct baker *baker, const struct element *element, enum face face,
			  struct draft *draft)
{
	const struct element_face *side = &element->faces[face];
	float plain_uv[4][2];
	for (int c = 0; c < 4; c++) {
		float *point = draft->position[c];
		point[face_axis(face)] =
			(face_is_positive(face) ? element->to : element->from)[face_axis(face)] /
			16;
		for (int i = 0; i < 2; i++) {
			enum face direction = texture_axes[face][i];
			bool far = face_is_positive(direction) == corner_ends[c][i];
			point[face_axis(direction)] =
				(far ? element->to : element->from)[face_axis(direction)] / 16;
			plain_uv[c][i] = side->has_uv ? side->uv[corner_ends[c][i] * 2 + i] / 16
						      : face_along(point, direction);
		}
	}
	float origin[3] = {element->origin[0] / 16, element->origin[1] / 16,
			   element->origin[2] / 16};
	for (int c = 0; c < 4; c++) {
		memcpy(draft->uv[c], plain_uv[(c + side->turns) % 4], sizeof(draft->uv[c]));
		if (baker->pose.uvlock) {
			lock_uv(baker, face, draft->uv[c]);
		}
		transform((const float *)element->matrix, origin, draft->position[c]);
		transform((const float *)baker->turn, (float[3]){0.5f, 0.5f, 0.5f},
			  draft->position[c]);
	}
}

static void write_corners(struct draft *draft, int first)
{
	for (int c = 0; c < 4; c++) {
		int from = (first + c) % 4;
		draft->shape.corner[c].x = snap(draft->position[from][0]);
		draft->shape.corner[c].y = snap(draft->position[from][1]);
		draft->shape.corner[c].z = snap(draft->position[from][2]);
		draft->shape.corner[c].u = snap(draft->uv[from][0]);
		draft->shape.v[c] = snap(draft->uv[from][1]);
	}
}

static int top_left_corner(const struct draft *draft)
{
	const enum face *axes = texture_axes[draft->quad.light_face];
	int first = 0;
	float least = INFINITY;
	for (int c = 0; c < 4; c++) {
		float sum = face_along(draft->position[c], axes[0]) +
			    face_along(draft->position[c], axes[1]);
		if (sum < least) {
			least = sum;
			first = c;
		}
	}
	return first;
}

/* False if there is nothing to see in the part of the sprite that it shows. */
static bool texture(struct baker *baker, const char *slot, struct draft *draft)
{
	bool translucent;
	const char *name = model_texture(baker->source, slot, &translucent);
	draft->shape.sprite = name ? pack_load_sprite(baker->pack, name) : SPRITE_MISSING;
	if (draft->shape.sprite == SPRITE_MISSING) {
		baker->lost_texture = name;
		baker->lost_slot = slot;
	} else {
		baker->found_texture = true;
	}
	uint8_t kinds = sprite_kinds_within(&baker->pack->sprites[draft->shape.sprite],
					    draft->bounds.uv_low, draft->bounds.uv_high);
	draft->quad.layer = (uint8_t)(translucent ? LAYER_TRANSLUCENT : layer_of_kinds(kinds));
	return kinds != TEXEL_HOLE;
}

/* Makes `over` the overlay of the solid full face that it lies on, if there is one. */
static bool fold_overlay(struct baker *baker, const struct draft *over)
{
	if (over->quad.layer != LAYER_CUTOUT || !(over->quad.flags & QUAD_FULL_FACE)) {
		return false;
	}
	/* A second layer of six faces lies no further back than this. */
	for (uint32_t back = 1; back <= MIN(baker->count, (uint32_t)FACE_COUNT); back++) {
		struct draft *base = &baker->drafts[baker->count - back];
		struct quad_shape same = over->shape;
		same.sprite = base->shape.sprite;
		if (base->quad.layer == LAYER_SOLID && !(base->quad.flags & QUAD_TINTED) &&
		    base->quad.cull_face == over->quad.cull_face &&
		    XXH3_64bits(&same, sizeof(same)) == XXH3_64bits(&base->shape, sizeof(same))) {
			base->shape.overlay = over->shape.sprite;
			base->quad.flags |= over->quad.flags & QUAD_TINTED;
			return true;
		}
	}
	return false;
}

static void add_face(struct baker *baker, const struct element *element, enum face face)
{
	const struct element_face *side = &element->faces[face];
	struct draft draft = {
		.shape = {.overlay = SPRITE_NONE,
			  .emission = MAX(element->emission, baker->pose.emission),
			  .color = UINT32_MAX},
		.quad = {.cull_face = (uint8_t)turn_face(baker, side->cull_face),
			 .flags = side->tinted ? QUAD_TINTED : 0},
	};
	place_corners(baker, element, face, &draft);
	write_corners(&draft, 0);
	if (!quad_measure(&draft.shape, &draft.quad, &draft.bounds) ||
	    !texture(baker, side->texture, &draft)) {
		return;
	}
	if (draft.bounds.aligned) {
		/* As in the game: however it was turned, it is split along the same diagonal. */
		write_corners(&draft, top_left_corner(&draft));
	}
	draft.shape.shade_face =
		element->shade_face == FACE_NONE ? draft.quad.light_face : element->shade_face;
	if (!fold_overlay(baker, &draft)) {
		baker->drafts[baker->count++] = draft;
	}
}

static void note_cover(struct baked_model *baked, const struct draft *draft)
{
	static const int cover_axes[3][2] = {{2, 1}, {0, 2}, {0, 1}};
	enum face face = draft->quad.light_face;
	if (draft->quad.flags & QUAD_FULL_FACE) {
		baked->closed_faces |= (uint8_t)(1 << face);
	}
	if (!draft->bounds.aligned || draft->quad.layer != LAYER_SOLID) {
		return;
	}
	for (int i = 0; i < 3; i++) {
		baked->low[i] = fminf(baked->low[i], draft->bounds.low[i]);
		baked->high[i] = fmaxf(baked->high[i], draft->bounds.high[i]);
	}
	int from[2];
	int to[2];
	for (int i = 0; i < 2; i++) {
		int axis = cover_axes[face_axis(face)][i];
		from[i] = (int)ceilf(CLAMP(draft->bounds.low[axis], 0.0f, 1.0f) * 16);
		to[i] = (int)floorf(CLAMP(draft->bounds.high[axis], 0.0f, 1.0f) * 16);
	}
	for (int v = from[1]; draft->quad.flags & QUAD_ON_BORDER && from[0] < to[0] && v < to[1];
	     v++) {
		baked->cover[face].rows[v] |= (uint16_t)((1 << to[0]) - (1 << from[0]));
	}
}

bool model_order_cube(struct model_quad *quads, uint32_t count)
{
	struct model_quad ordered[FACE_COUNT];
	uint32_t faces = 0;
	for (uint32_t i = 0; i < count && count == FACE_COUNT; i++) {
		if (quads[i].flags & QUAD_FULL_FACE && quads[i].cull_face == quads[i].facing) {
			faces |= 1u << quads[i].facing;
			ordered[quads[i].facing] = quads[i];
		}
	}
	if (faces != (1 << FACE_COUNT) - 1) {
		return false;
	}
	memcpy(quads, ordered, sizeof(ordered));
	return true;
}

static int publish(const struct baker *baker, struct baked_model *baked)
{
	struct model_quad *quads = arena_alloc(&baker->pack->arena, baker->count * sizeof(*quads));
	if (!quads) {
		return -ENOMEM;
	}
	for (int i = 0; i < 3; i++) {
		baked->low[i] = 1;
	}
	for (uint32_t i = 0; i < baker->count; i++) {
		int32_t shape = pack_intern_shape(baker->pack, &baker->drafts[i].shape);
		if (shape < 0) {
			return shape;
		}
		quads[i] = baker->drafts[i].quad;
		quads[i].shape = (uint32_t)shape;
		note_cover(baked, &baker->drafts[i]);
	}
	baked->is_cube = model_order_cube(quads, baker->count);
	baked->model = (struct model){quads, baker->count, 1, baker->source->ambient_occlusion};
	return 0;
}

static int bake(struct baker *baker, struct baked_model *baked)
{
	const struct resolved_model *source = baker->source;
	baker->drafts = malloc((source->element_count * FACE_COUNT + 1) * sizeof(*baker->drafts));
	if (!baker->drafts) {
		return -ENOMEM;
	}
	baker->turn[0][0] = baker->turn[1][1] = baker->turn[2][2] = 1;
	for (int axis = 0; axis < 3; axis++) {
		model_rotate(baker->turn, axis, -90.0f * (float)baker->pose.turns[axis]);
	}
	for (uint32_t i = 0; i < source->element_count; i++) {
		for (enum face face = 0; face < FACE_COUNT; face++) {
			if (source->elements[i].faces[face].texture) {
				add_face(baker, &source->elements[i], face);
			}
		}
	}
	int error = publish(baker, baked);
	free(baker->drafts);
	return error;
}

static const char *bake_named(struct pack *pack, const char *name, struct model_pose pose,
			      struct baked_model *baked)
{
	struct resolved_model source;
	const char *problem = model_resolve(pack, name, &source);
	if (problem) {
		return problem;
	}
	struct baker baker = {.pack = pack, .source = &source, .pose = pose};
	int error = bake(&baker, baked);
	if (error) {
		return error == -ENOSPC ? "over the limit of 196608 different model faces in use"
					: pack_no_memory(pack);
	}
	if (baker.lost_slot && !baker.lost_texture && !baker.found_texture) {
		return pack_format(pack,
				   "model %s: #%s names no texture, loops, or is over the limit of "
				   "%d references",
				   name, baker.lost_slot, MODEL_MAX_DEPTH);
	}
	if (baker.lost_texture && !baker.found_texture) {
		return pack_format(pack, "model %s: its texture %s is missing or unreadable", name,
				   baker.lost_texture);
	}
	bool translucent;
	const char *particle = model_texture(&source, "particle", &translucent);
	baked->particle = particle ? pack_format(pack, "%s", particle) : nullptr;
	baked->has_elements = source.element_count > 0;
	return nullptr;
}

const struct baked_model *model_bake(struct pack *pack, const char *name, struct model_pose pose)
{
	static const struct baked_model no_memory = {.problem = "out of memory"};
	struct key key = key_full(name);
	uint64_t hash = XXH3_64bits_withSeed(&pose, sizeof(pose), map_text_key(key.text));
	struct claim claim;
	struct baked_model *baked = cache_claim(pack, &claim, &pack->baked_models, hash);
	if (baked) {
		return baked;
	}
	baked = arena_alloc(&pack->arena, sizeof(*baked));
	if (baked) {
		baked->problem = bake_named(pack, key.text, pose, baked);
	} else {
		pack_no_memory(pack);
	}
	return cache_settle(pack, &claim, baked) ? baked : &no_memory;
}

int model_bake_placeholder(struct pack *pack, struct model *model)
{
	struct element cube = {.to = {16, 16, 16},
			       .matrix = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
			       .shade_face = FACE_NONE};
	for (uint8_t face = 0; face < FACE_COUNT; face++) {
		cube.faces[face] = (struct element_face){.texture = "", .cull_face = face};
	}
	struct resolved_model source = {
		.elements = &cube, .element_count = 1, .ambient_occlusion = true};
	struct baked_model baked = {};
	int error = bake(&(struct baker){.pack = pack, .source = &source}, &baked);
	*model = baked.model;
	return error;
}

const struct model *pack_model(struct pack *pack, const char *key)
{
	pthread_mutex_lock(&pack->lock);
	const struct baked_model *baked = model_bake(pack, key, (struct model_pose){});
	pthread_mutex_unlock(&pack->lock);
	return baked->problem ? nullptr : &baked->model;
}
