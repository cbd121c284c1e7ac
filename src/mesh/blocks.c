/* The quads of blocks: plain cubes by rows of bits, other models and mods' quads one by one. */
#include "mesh/light.h"
#include "mesh/stages.h"

#include <math.h>

/* The generator of java.util.Random, with which the game picks variants. */
static inline uint64_t random_seeded(uint64_t seed)
{
	return seed ^ UINT64_C(0x5deece66d);
}

static inline uint32_t random_bits(uint64_t *state, int bits)
{
	*state = (*state * UINT64_C(0x5deece66d) + 11) & ((UINT64_C(1) << 48) - 1);
	return (uint32_t)(*state >> (48 - bits));
}

/* The first number from a seed. */
static inline uint32_t random_first(uint64_t seed)
{
	uint64_t state = random_seeded(seed);
	return random_bits(&state, 31);
}

ALWAYS_INLINE const struct model *choose_model(const struct model_choice *choice, uint32_t bits)
{
	uint32_t total = choice->total_weight;
	uint32_t pick =
		total & (total - 1) ? bits % total : (uint32_t)((uint64_t)total * bits >> 31);
	if (total == choice->model_count) {
		return &choice->models[pick];
	}
	const struct model *model = choice->models;
	for (; pick >= model->weight && model + 1 < choice->models + choice->model_count; model++) {
		pick -= model->weight;
	}
	return model;
}

/* What can be worked out for eight cube faces at once. */
struct cube_lanes {
	struct light_lanes light;
	words8 own;
	uint32_t random[8];
};

ALWAYS_INLINE void gather(const uint32_t *const *at, int step, words8 *words)
{
	*words = (words8){at[0][step], at[1][step], at[2][step], at[3][step],
			  at[4][step], at[5][step], at[6][step], at[7][step]};
}

ALWAYS_INLINE void prepare_lanes(const struct cells *cells, const uint16_t *list, enum face face,
				 struct cube_lanes *lanes)
{
	uint32_t indices[8];
	for (int i = 0; i < 8; i++) {
		indices[i] = snapshot_index_of(list[i]);
		lanes->random[i] =
			random_first((uint64_t)position_seed(cells_block_pos(cells, list[i])));
	}
	const uint32_t *at[8];
#pragma GCC unroll 8
	for (int i = 0; i < 8; i++) {
		at[i] = cells->words + indices[i];
	}
	gather(at, 0, &lanes->own);
#pragma GCC unroll 9
	for (int i = 0; i < 9; i++) {
		gather(at, snapshot_step(face) + light_step(face, i % 3 - 1, i / 3 - 1),
		       &lanes->light.around[i / 3][i % 3]);
	}
	lanes->light.middle = lanes->light.around[1][1] & CELL_LIGHT;
	light_smooth(&lanes->light);
}

ALWAYS_INLINE void add_cube_face(struct mesher *mesher, uint32_t cell, enum face face,
				 const struct cube_lanes *lanes, uint32_t lane, uint64_t bounds)
{
	struct cells *cells = &mesher->cells;
	const struct kind *kind = cells_kind(cells, lanes->own[lane]);
	uint32_t beyond = lanes->light.around[1][1][lane];
	if ((beyond & CELL_COVERS) && cells_face_covered(cells, kind, face, beyond)) {
		return;
	}
	const struct model_quad *quad =
		&choose_model(kind->block->parts, lanes->random[lane])->quads[face];
	struct side_light light = light_of_lane(&lanes->light, lane);
	uint32_t merges = quad->flags & QUAD_TILES ? lanes->light.merges[lane] : 0;
	if (__builtin_expect(quad->layer == LAYER_TRANSLUCENT, 0)) {
		mesher->draft.tilted = true;
		merges = 0;
	}
	draft_add(&mesher->draft, (struct face_draft){.cell = cell,
						      .shape = quad->shape,
						      .layer = quad->layer,
						      .facing = face,
						      .occlusion = light.occlusion,
						      .light = light.corners,
						      .paint = tints_quad(&mesher->tints, cells,
									  kind, quad->flags, cell),
						      .bounds = bounds,
						      .merges = merges});
}

ALWAYS_INLINE void add_cube_faces(struct mesher *mesher, enum face face, uint32_t count)
{
	uint64_t bounds = bounds_of_side(face);
	for (uint32_t first = 0; first < count; first += 8) {
		struct cube_lanes lanes;
		prepare_lanes(&mesher->cells, mesher->list + first, face, &lanes);
		for (uint32_t lane = 0; lane < MIN(count - first, 8U); lane++) {
			add_cube_face(mesher, mesher->list[first + lane], face, &lanes, lane,
				      bounds);
		}
	}
}

VECTOR_CLONES
void blocks_add_cubes(struct mesher *mesher)
{
	struct rows cubes;
	cells_collect(&mesher->cells, CELL_CUBE, &cubes);
#pragma GCC unroll 6
	for (enum face face = 0; face < FACE_COUNT; face++) {
		struct cell_set exposed;
		rows_select(&cubes, &mesher->cells.opaque, face, &exposed);
		uint32_t count = cell_set_list(&exposed, mesher->list);
		size_t first = mesher->draft.quad_count;
		if (!draft_reserve(&mesher->draft, count)) {
			return;
		}
		add_cube_faces(mesher, face, count);
		if (mesher->merge) {
			draft_merge(&mesher->draft, first, face, 0);
		}
	}
}

/* A cell whose quads are being added. Sides are lit when a quad first asks. */
struct model_cell {
	uint32_t cell;
	const uint32_t *at;
	const struct kind *kind;
	uint32_t hidden; /* bit f: quads that cull on f are left out */
	uint64_t offset; /* in its place in a struct quad_paint */
	uint32_t lit;    /* which of `sides` are known */
	struct side_light sides[2 * FACE_COUNT];
};

static void model_cell_init(struct model_cell *here, const struct cells *cells, uint32_t cell)
{
	here->cell = cell;
	here->at = cells->words + snapshot_index_of(cell);
	here->kind = cells_kind(cells, *here->at);
	here->hidden = ~here->kind->show & SHOW_FACES;
	here->offset = 0;
	here->lit = 0;
}

static inline bool is_culled(const struct cells *cells, const struct model_cell *here,
			     enum face cull_face)
{
	return cull_face != FACE_NONE && ((here->hidden >> cull_face & 1) ||
					  cells_face_covered(cells, here->kind, cull_face,
							     here->at[snapshot_step(cull_face)]));
}

VECTOR_CLONES
static struct side_light light_side(const uint32_t *at, enum face face, uint32_t middle)
{
	struct light_lanes lanes;
	lanes.middle = (words8){middle & CELL_LIGHT};
#pragma GCC unroll 9
	for (int i = 0; i < 9; i++) {
		lanes.around[i / 3][i % 3] = (words8){at[light_step(face, i % 3 - 1, i / 3 - 1)]};
	}
	light_smooth(&lanes);
	return light_of_lane(&lanes, 0);
}

static inline struct side_light light_quad(struct model_cell *here, const struct model_quad *quad,
					   bool smooth)
{
	enum face face = quad->light_face;
	bool on_border = quad->flags & QUAD_ON_BORDER;
	if (!smooth) {
		enum face from = quad->cull_face != FACE_NONE ? quad->cull_face
				 : on_border                  ? face
							      : FACE_NONE;
		uint32_t light = here->at[snapshot_step(from)];
		uint32_t block = MAX(light & 15, here->kind->block->emission);
		return (struct side_light){.corners = light_flat((light & 0xf0) | block)};
	}
	uint32_t side = face * 2 + on_border;
	if (!(here->lit >> side & 1)) {
		const uint32_t *beyond = here->at + snapshot_step(face);
		uint32_t middle = on_border || !(*beyond & CELL_OPAQUE) ? *beyond : *here->at;
		here->sides[side] = light_side(on_border ? beyond : here->at, face, middle);
		here->lit |= 1U << side;
	}
	return here->sides[side];
}

static inline void add_quad(struct mesher *mesher, struct model_cell *here,
			    const struct model_quad *quad, bool smooth, uint64_t bounds)
{
	struct side_light light = light_quad(here, quad, smooth);
	uint32_t tint =
		tints_quad(&mesher->tints, &mesher->cells, here->kind, quad->flags, here->cell);
	mesher->draft.tilted |= quad->layer == LAYER_TRANSLUCENT;
	draft_add(&mesher->draft, (struct face_draft){.cell = here->cell,
						      .shape = quad->shape,
						      .layer = quad->layer,
						      .facing = quad->facing,
						      .occlusion = light.occlusion,
						      .light = light.corners,
						      .paint = tint | here->offset,
						      .bounds = bounds});
}

VECTOR_CLONES
static void add_model(struct mesher *mesher, struct model_cell *here, const struct model *model)
{
	if (!draft_reserve(&mesher->draft, model->quad_count)) {
		return;
	}
	bool smooth = model->ambient_occlusion && !here->kind->block->emission;
	for (uint32_t i = 0; i < model->quad_count; i++) {
		const struct model_quad *quad = &model->quads[i];
		if (!is_culled(&mesher->cells, here, quad->cull_face)) {
			add_quad(mesher, here, quad, smooth, here->kind->reach);
		}
	}
}

static uint64_t model_reach(struct pack *pack, const struct block *block, const struct model *model)
{
	uint64_t reach = 0;
	for (uint32_t i = 0; i < model->quad_count; i++) {
		reach |= shape_bounds(pack_shape(pack, model->quads[i].shape), block->offset_xz,
				      block->offset_y);
	}
	return reach;
}

/* Finds the bounds that hold every model that the kind may take, wherever it is shifted. */
static void measure(struct pack *pack, struct kind *kind)
{
	const struct block *block = kind->block;
	kind->reach = kind->appended ? model_reach(pack, block, kind->appended) : 0;
	for (uint32_t p = 0; p < block->part_count; p++) {
		for (uint32_t m = 0; m < block->parts[p].model_count; m++) {
			kind->reach |= model_reach(pack, block, &block->parts[p].models[m]);
		}
	}
	kind->measured = true;
}

static uint64_t in_256ths(float blocks, int axis)
{
	return (uint64_t)(uint8_t)(int)(blocks * 256) << (32 + axis * 8);
}

/* The same for the whole height of a column, so that tall plants stay in one piece. */
static uint64_t position_offset(const struct block *block, struct block_pos pos)
{
	int64_t seed = position_seed((struct block_pos){pos.x, 0, pos.z});
	float x = ((float)(seed & 15) / 15 - 0.5F) / 2;
	float y = ((float)(seed >> 4 & 15) / 15 - 1) * block->offset_y;
	float z = ((float)(seed >> 8 & 15) / 15 - 0.5F) / 2;
	float most = block->offset_xz;
	return in_256ths(CLAMP(x, -most, most), 0) | in_256ths(y, 1) |
	       in_256ths(CLAMP(z, -most, most), 2);
}

static void add_block(struct mesher *mesher, uint32_t cell)
{
	struct cells *cells = &mesher->cells;
	struct model_cell here;
	model_cell_init(&here, cells, cell);
	if (!here.kind->measured) {
		measure(cells->pack, &cells->kinds[*here.at >> 16]);
	}
	const struct block *block = here.kind->block;
	struct block_pos pos = cells_block_pos(cells, cell);
	if (block->offset_xz > 0 || block->offset_y > 0) {
		here.offset = position_offset(block, pos);
	}
	const int8_t *step = face_step(block->seed_face);
	uint64_t seed = (uint64_t)position_seed(
		(struct block_pos){pos.x + step[0], pos.y + step[1], pos.z + step[2]});
	if (block->flags & BLOCK_MULTIPART) {
		uint64_t state = random_seeded(seed);
		seed = (uint64_t)random_bits(&state, 32) << 32;
		seed += (uint64_t)(int32_t)random_bits(&state, 32);
	}
	for (uint32_t p = 0; p < block->part_count; p++) {
		add_model(mesher, &here, choose_model(&block->parts[p], random_first(seed)));
	}
	if (here.kind->appended) {
		add_model(mesher, &here, here.kind->appended);
	}
}

void blocks_add_models(struct mesher *mesher)
{
	struct rows models;
	struct cell_set set;
	cells_collect(&mesher->cells, CELL_MODEL, &models);
	rows_select(&models, nullptr, FACE_NONE, &set);
	uint32_t count = cell_set_list(&set, mesher->list);
	for (uint32_t i = 0; i < count && !mesher->draft.error; i++) {
		add_block(mesher, mesher->list[i]);
	}
}

/* Moves a section-local shape into the cell that holds its centre, and returns that cell. */
static uint32_t settle_shape(struct quad_shape *shape)
{
	float sum[3] = {};
	for (int c = 0; c < 4; c++) {
		sum[0] += shape->corner[c].x;
		sum[1] += shape->corner[c].y;
		sum[2] += shape->corner[c].z;
	}
	struct block_pos pos = {MIN((int32_t)(sum[0] / 4), 15), MIN((int32_t)(sum[1] / 4), 15),
				MIN((int32_t)(sum[2] / 4), 15)};
	for (int c = 0; c < 4; c++) {
		shape->corner[c].x -= (float)pos.x;
		shape->corner[c].y -= (float)pos.y;
		shape->corner[c].z -= (float)pos.z;
	}
	return cell_of(pos);
}

static void add_added(struct mesher *mesher, const struct added_quad *added)
{
	static const struct block plain;
	static const struct kind unattached = {.block = &plain};
	bool attached = added->cell != QUAD_UNATTACHED;
	struct quad_shape shape = added->shape;
	struct model_quad quad = {.cull_face = attached ? added->cull_face : FACE_NONE,
				  .layer = added->layer};
	struct model_cell here;
	model_cell_init(&here, &mesher->cells, attached ? added->cell : settle_shape(&shape));
	if (!attached) {
		here.kind = &unattached;
	} else if (!(here.kind->show & SHOW_MODEL) ||
		   is_culled(&mesher->cells, &here, quad.cull_face)) {
		return;
	}
	quad_classify(&shape, &quad);
	quad.shape = draft_add_shape(&mesher->draft, &shape);
	add_quad(mesher, &here, &quad, attached, shape_bounds(&shape, 0, 0));
	if (!attached) {
		/* It may span the section, which bounds made around one cell cannot say. */
		uint64_t ends = (1 | UINT64_C(1) << 16) << BOUNDS_BIAS;
		mesher->draft.quads[mesher->draft.quad_count - 1].bounds =
			ends | ends << BOUNDS_BITS | ends << 2 * BOUNDS_BITS;
	}
}

void blocks_add_batches(struct mesher *mesher, const struct batch *batches)
{
	for (const struct batch *batch = batches; batch; batch = batch->next) {
		for (uint32_t i = 0; i < batch->quad_count && draft_reserve(&mesher->draft, 1);
		     i++) {
			add_added(mesher, &batch->quads[i]);
		}
	}
}
