/* Water and lava, which have no models: their surfaces follow from the cells around them. */
#include "mesh/light.h"
#include "mesh/stages.h"
#include "pack/pack.h"

#include <math.h>

constexpr float SOURCE_HEIGHT = 8.0F / 9;
constexpr float INSET = 0.001F; /* from the sides of the cell, where other blocks' faces are */
constexpr int MOST_QUADS = 11;

enum style {
	STYLE_FRONT,
	STYLE_BACK,
	STYLE_OVERLAY /* a side seen through glass or leaves */
};

/* One cell of fluid. */
struct surface {
	const struct cells *cells;
	struct fluid_look *look;
	uint32_t trait; /* CELL_WATER or CELL_LAVA */
	uint32_t cell;
	const uint32_t *at;
	uint32_t tint;
	float heights[4]; /* of corner x | z << 1 */
	float flow_x, flow_z;
};

static float own_height(const struct surface *surface, uint32_t word)
{
	uint32_t level = cells_kind(surface->cells, word)->fluid_level;
	return level >= 8 ? SOURCE_HEIGHT : (float)(8 - level) / 9;
}

/* Negative for a cell that does not count. */
static float cell_height(const struct surface *surface, const uint32_t *at)
{
	if (!(*at & surface->trait)) {
		return *at & CELL_SOLID ? -1 : 0;
	}
	return at[SNAPSHOT_LAYER] & surface->trait ? 1 : own_height(surface, *at);
}

static float corner_height(const struct surface *surface, float own, int step_x, int step_z)
{
	float heights[4] = {own, cell_height(surface, surface->at + step_x),
			    cell_height(surface, surface->at + step_z), -1};
	if (heights[1] > 0 || heights[2] > 0) {
		heights[3] = cell_height(surface, surface->at + step_x + step_z);
	}
	/* In ninths, so that the mean of equal heights is exactly that height. */
	int sum = 0;
	int weights = 0;
	for (int i = 0; i < 4; i++) {
		if (heights[i] >= 1) {
			return 1;
		}
		int weight = heights[i] >= 0.8F ? 10 : heights[i] >= 0;
		sum += (int)(heights[i] * 9 + 0.5F) * weight;
		weights += weight;
	}
	return (float)sum / (float)weights / 9;
}

static void find_flow(struct surface *surface, float own)
{
	for (enum face face = FACE_NORTH; face <= FACE_EAST; face++) {
		const uint32_t *beyond = surface->at + snapshot_step(face);
		float drop = 0;
		if (*beyond & surface->trait) {
			drop = own - own_height(surface, *beyond);
		} else if (!(*beyond & (CELL_FLUID | CELL_SOLID)) &&
			   (beyond[-SNAPSHOT_LAYER] & surface->trait)) {
			drop = own - (own_height(surface, beyond[-SNAPSHOT_LAYER]) - SOURCE_HEIGHT);
		}
		surface->flow_x += drop * (float)face_step(face)[0];
		surface->flow_z += drop * (float)face_step(face)[2];
	}
	float length = sqrtf(surface->flow_x * surface->flow_x + surface->flow_z * surface->flow_z);
	surface->flow_x = length > 1e-4F ? surface->flow_x / length : 0;
	surface->flow_z = length > 1e-4F ? surface->flow_z / length : 0;
}

/* Whether everything within two cells' reach of a source's corners leaves it level and still. */
static bool is_calm(const struct surface *surface)
{
	uint32_t own = *surface->at >> 16;
	bool calm = true;
	for (int z = -1; z <= 1; z++) {
		for (int x = -1; x <= 1; x++) {
			const uint32_t *at = surface->at + z * SNAPSHOT_SIDE + x;
			calm &= (*at >> 16 == own) |
				((*at & (CELL_SOLID | CELL_FLUID)) == CELL_SOLID);
			calm &= !(at[SNAPSHOT_LAYER] & surface->trait);
		}
	}
	return calm;
}

static void find_heights(struct surface *surface)
{
	float own = cell_height(surface, surface->at);
	bool level = own >= 1 || is_calm(surface);
	for (int c = 0; c < 4; c++) {
		surface->heights[c] = level ? own
					    : corner_height(surface, own, c & 1 ? 1 : -1,
							    c & 2 ? SNAPSHOT_SIDE : -SNAPSHOT_SIDE);
	}
	if (!level) {
		find_flow(surface, own);
	}
}

/* The corners, as x | z << 1, that a face's vertices stand on, in the order of its front. */
static const uint8_t *corners_of(enum face face)
{
	static const uint8_t corners[FACE_COUNT][4] = {{2, 0, 1, 3}, {0, 2, 3, 1}, {0, 1, 1, 0},
						       {3, 2, 2, 3}, {2, 0, 0, 2}, {1, 3, 3, 1}};
	return corners[face];
}

static void set_vertex(struct quad_shape *shape, int index, const struct surface *surface,
		       enum face face, int vertex)
{
	int corner = corners_of(face)[vertex];
	float x = (float)(corner & 1);
	float z = (float)(corner >> 1);
	float height = surface->heights[corner];
	float y = height < 1 ? height - INSET : height;
	float u = x;
	float v = z;
	if (face == FACE_DOWN) {
		y = INSET;
	} else if (face != FACE_UP) {
		y = vertex < 2 ? y : 0;
		u = vertex == 1 || vertex == 2 ? 0.5F : 0;
		v = vertex < 2 ? (1 - height) / 2 : 0.5F;
		x -= INSET * (float)face_step(face)[0];
		z -= INSET * (float)face_step(face)[2];
	} else if (surface->flow_x != 0 || surface->flow_z != 0) {
		/* The middle half of the flowing sprite, turned so that v runs downstream. */
		u = 0.5F + ((x - 0.5F) * surface->flow_z - (z - 0.5F) * surface->flow_x) / 2;
		v = 0.5F + ((x - 0.5F) * surface->flow_x + (z - 0.5F) * surface->flow_z) / 2;
	}
	shape->corner[index].x = x;
	shape->corner[index].y = y;
	shape->corner[index].z = z;
	shape->corner[index].u = u;
	shape->v[index] = v;
}

static struct quad_shape make_shape(const struct surface *surface, enum face face, enum style style)
{
	bool flows = surface->flow_x != 0 || surface->flow_z != 0;
	bool still = face == FACE_DOWN || (face == FACE_UP && !flows);
	struct quad_shape shape = {.sprite = still                    ? surface->look->still
					     : style == STYLE_OVERLAY ? surface->look->overlay
								      : surface->look->flow,
				   .overlay = SPRITE_NONE,
				   .light_face = (uint8_t)face,
				   .shade_face = (uint8_t)face,
				   .color = UINT32_MAX};
	for (int vertex = 0; vertex < 4; vertex++) {
		set_vertex(&shape, style == STYLE_BACK ? -vertex & 3 : vertex, surface, face,
			   vertex);
	}
	return shape;
}

static bool is_flat(const struct surface *surface, enum face face)
{
	const uint8_t *corners = corners_of(face);
	const float *heights = surface->heights;
	return heights[corners[0]] == heights[corners[1]] &&
	       heights[corners[0]] == heights[corners[2]] &&
	       heights[corners[0]] == heights[corners[3]];
}

/* Faces of still and of falling fluid are the pack's shapes; the rest are the mesh's own. */
static uint32_t find_shape(struct mesher *mesher, const struct surface *surface, enum face face,
			   enum style style, bool flat)
{
	float height = surface->heights[corners_of(face)[0]];
	bool flows = face == FACE_UP && (surface->flow_x != 0 || surface->flow_z != 0);
	bool common =
		face == FACE_DOWN || (flat && !flows && (height == SOURCE_HEIGHT || height == 1));
	uint32_t *known = &surface->look->shapes[(face * 2 + (height == 1)) * 3 + style];
	if (common && *known) {
		return *known - 1;
	}
	struct quad_shape shape = make_shape(surface, face, style);
	int32_t index = common ? pack_add_shape(mesher->cells.pack, &shape) : -1;
	if (index < 0) {
		return draft_add_shape(&mesher->draft, &shape);
	}
	*known = (uint32_t)index + 1;
	return (uint32_t)index;
}

static void add_face(struct mesher *mesher, const struct surface *surface, enum face face,
		     enum style style)
{
	/* The brighter of two cells, one above the other, in each kind of light. */
	uint32_t own = *surface->at;
	uint32_t other = surface->at[face == FACE_DOWN ? -SNAPSHOT_LAYER : SNAPSHOT_LAYER];
	uint32_t light = MAX(own & 0xf0, other & 0xf0) | MAX(own & 15, other & 15);

	bool flat = is_flat(surface, face);
	uint32_t shape = find_shape(mesher, surface, face, style, flat);
	bool level_top = face == FACE_UP && shape < SHAPE_LIMIT;
	bool back = style == STYLE_BACK;
	struct draft_quad *added = draft_add(
		&mesher->draft,
		(struct face_draft){.cell = surface->cell,
				    .shape = shape,
				    .layer = surface->look->layer,
				    .facing = face != FACE_UP || flat ? face ^ back : FACE_NONE,
				    .light = light_flat(light),
				    .paint = surface->tint,
				    .bounds = bounds_of_side(FACE_NONE),
				    .merges = level_top ? MERGES_S | MERGES_T | back * MERGES_BACK
							: 0});
	if (surface->look->layer == LAYER_TRANSLUCENT) {
		mesher->draft.tilted |= !level_top || surface->heights[0] == 1;
		if (level_top && back) {
			added->bucket = (uint16_t)(BUCKET_MERGED - 1 - (surface->cell >> 8));
		}
	}
}

/* Whether a kind's side hides fluid up to `height`, or for the top and bottom all over. */
static bool side_hides(const struct kind *kind, enum face face, float height)
{
	const struct face_cover *cover = kind_cover(kind, face);
	int rows = face <= FACE_UP ? 16 : (int)ceilf(height * 16);
	bool hides = cover;
	for (int v = 0; hides && v < rows; v++) {
		hides = cover->rows[v] == 0xffff;
	}
	return hides;
}

static bool is_hidden(const struct surface *surface, enum face face)
{
	const struct kind *kind = cells_kind(surface->cells, *surface->at);
	uint32_t beyond = surface->at[snapshot_step(face)];
	if ((beyond & surface->trait) || !(kind->show >> face & 1)) {
		return true;
	}
	const uint8_t *corners = corners_of(face);
	float height = MAX(surface->heights[corners[0]], surface->heights[corners[1]]);
	if (face == FACE_UP) {
		/* There is a gap between the surface and a ceiling. */
		if (height < 1 || !is_flat(surface, face)) {
			return false;
		}
	} else if ((*surface->at & (CELL_COVERS | CELL_OPAQUE)) && side_hides(kind, face, 1)) {
		return true;
	}
	return (beyond & CELL_OPAQUE) ||
	       ((beyond & CELL_COVERS) &&
		side_hides(cells_kind(surface->cells, beyond), face ^ 1, height));
}

/* Glass, ice and leaves: the game's see-through cubes. */
static bool takes_overlay(const struct surface *surface, enum face face)
{
	const struct kind *beyond = cells_kind(surface->cells, surface->at[snapshot_step(face)]);
	return surface->trait == CELL_WATER && (beyond->show & SHOW_MODEL) &&
	       (beyond->block->flags & (BLOCK_CUBE | BLOCK_OPAQUE)) == BLOCK_CUBE;
}

static void add_cell(struct mesher *mesher, struct surface surface)
{
	const struct kind *kind = cells_kind(surface.cells, *surface.at);
	if (kind->tints_all) {
		surface.tint = kind->tint_color;
	} else if (surface.trait == CELL_WATER) {
		surface.tint = tints_biome(&mesher->tints, surface.cells, TINT_WATER, surface.cell);
	}
	find_heights(&surface);
	for (enum face face = 0; face < FACE_COUNT; face++) {
		if (is_hidden(&surface, face)) {
			continue;
		}
		bool overlay = face > FACE_UP && takes_overlay(&surface, face);
		add_face(mesher, &surface, face, overlay ? STYLE_OVERLAY : STYLE_FRONT);
		if (face != FACE_DOWN && !overlay) {
			add_face(mesher, &surface, face, STYLE_BACK);
		}
	}
}

static struct fluid_look *look_of(struct mesher *mesher, enum fluid fluid)
{
	struct pack *pack = mesher->cells.pack;
	if (mesher->fluid_generation != pack_generation(pack)) {
		mesher->fluid_generation = pack_generation(pack);
		memset(mesher->fluids, 0, sizeof(mesher->fluids));
	}
	bool water = fluid == FLUID_WATER;
	struct fluid_look *look = &mesher->fluids[water];
	if (!look->ready) {
		look->ready = true;
		look->still = pack_sprite(pack, water ? "minecraft:block/water_still"
						      : "minecraft:block/lava_still");
		look->flow = pack_sprite(pack, water ? "minecraft:block/water_flow"
						     : "minecraft:block/lava_flow");
		look->overlay = water ? pack_sprite(pack, "minecraft:block/water_overlay") : 0;
		look->layer =
			(uint8_t)(water ? LAYER_TRANSLUCENT : pack_sprite_layer(pack, look->still));
	}
	return look;
}

/* The cells of the fluid that have a side against something other than itself or a wall. */
static uint32_t list_exposed(struct mesher *mesher, uint32_t trait)
{
	struct rows fluid;
	struct rows closed;
	cells_collect(&mesher->cells, trait, &fluid);
	for (int y = 0; y < SNAPSHOT_SIDE; y++) {
		for (int x = 0; x < SNAPSHOT_SIDE; x++) {
			closed.bits[y][x] = fluid.bits[y][x] | mesher->cells.opaque.bits[y][x];
		}
	}
	struct cell_set exposed = {{}};
	for (enum face face = 0; face < FACE_COUNT; face++) {
		struct cell_set side;
		rows_select(&fluid, face == FACE_UP ? &fluid : &closed, face, &side);
		for (int i = 0; i < 256; i++) {
			exposed.rows[i] |= side.rows[i];
		}
	}
	return cell_set_list(&exposed, mesher->list);
}

void fluids_add(struct mesher *mesher, enum fluid fluid)
{
	struct draft *draft = &mesher->draft;
	struct surface surface = {.cells = &mesher->cells,
				  .look = look_of(mesher, fluid),
				  .trait = fluid == FLUID_WATER ? CELL_WATER : CELL_LAVA,
				  .tint = TINT_NONE};
	uint32_t count = list_exposed(mesher, surface.trait);
	size_t first = draft->quad_count;
	for (uint32_t i = 0; i < count && draft_reserve(draft, MOST_QUADS); i++) {
		surface.cell = mesher->list[i];
		surface.at = mesher->cells.words + snapshot_index_of(surface.cell);
		add_cell(mesher, surface);
	}
	/* Sorting goes by centres, so translucent quads are merged only where it is not needed. */
	if (mesher->merge && !(surface.look->layer == LAYER_TRANSLUCENT && draft->tilted)) {
		draft_merge(draft, first, FACE_UP, 0);
		draft_merge(draft, first, FACE_UP, MERGES_BACK);
	}
}
