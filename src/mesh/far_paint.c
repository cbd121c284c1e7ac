#include "mesh/far_paint.h"

#include "base/util.h"
#include "pack/pack.h"

#include <math.h>
#include <string.h>

#define WATER_SPRITE "minecraft:block/water_still"
#define LAVA_SPRITE "minecraft:block/lava_still"
/* Of one side of the cell. Slabs, walls and panes have this much; carpets and torches do not. */
constexpr float BULKY_SIDE_AREA = 0.3F;
/* Seen from the side, plants hide more ground than they stand on. */
constexpr float PLANT_COVER = 0.6F;
/* Leaves show the shade inside the tree through their holes. */
constexpr float HOLE_DARKENING = 0.35F;
/* Ice and stained glass are drawn opaque. What would show through is about this much darker. */
constexpr float DEPTH_DARKENING = 0.6F;

/* Colours of faces, weighted by area. */
struct blend {
	float plain[3], tinted[3];
	float area;   /* that the faces span */
	float filled; /* of that, less the holes in their sprites */
};

static void add_color(float sum[3], uint32_t rgb, float weight)
{
	for (int i = 0; i < 3; i++) {
		sum[i] += (float)(rgb >> 8 * i & 255) * weight;
	}
}

static uint32_t multiply(uint32_t a, uint32_t b)
{
	uint32_t product = 0;
	for (int shift = 0; shift < 24; shift += 8) {
		product |= ((a >> shift & 255) * (b >> shift & 255) + 127) / 255 << shift;
	}
	return product;
}

static float alpha_of(uint32_t rgba)
{
	return (float)(rgba >> 24) / 255;
}

static float shape_area(const struct quad_shape *shape)
{
	float edges[2][3];
	for (int i = 0; i < 2; i++) {
		edges[i][0] = shape->corner[1 + 2 * i].x - shape->corner[0].x;
		edges[i][1] = shape->corner[1 + 2 * i].y - shape->corner[0].y;
		edges[i][2] = shape->corner[1 + 2 * i].z - shape->corner[0].z;
	}
	float squared = 0;
	for (int i = 0; i < 3; i++) {
		float cross =
			edges[0][i] * edges[1][(i + 1) % 3] - edges[0][(i + 1) % 3] * edges[1][i];
		squared += cross * cross;
	}
	return sqrtf(squared);
}

static void add_quad(struct blend *blend, const struct pack *pack, const struct model_quad *quad)
{
	const struct quad_shape *shape = pack_shape(pack, quad->shape);
	uint32_t base = pack_sprite_mean(pack, shape->sprite);
	float area = shape_area(shape);
	float filled = quad->layer == LAYER_CUTOUT ? area * alpha_of(base) : area;
	float *takes_tint = quad->flags & QUAD_TINTED ? blend->tinted : blend->plain;
	if (quad->layer == LAYER_TRANSLUCENT) {
		add_color(takes_tint, multiply(base, shape->color),
			  filled * (1 - DEPTH_DARKENING * (1 - alpha_of(base))));
	} else if (shape->overlay == SPRITE_NONE) {
		add_color(takes_tint, multiply(base, shape->color), filled);
	} else {
		uint32_t overlay = pack_sprite_mean(pack, shape->overlay);
		add_color(blend->plain, base, filled * (1 - alpha_of(overlay)));
		add_color(takes_tint, overlay, filled * alpha_of(overlay));
	}
	blend->area += area;
	blend->filled += filled;
}

static struct far_color mean_of(const struct blend *blend, bool shaded_holes)
{
	struct far_color color = {};
	if (blend->filled <= 0) {
		return color;
	}
	float holes = shaded_holes ? 1 - blend->filled / blend->area : 0;
	float scale = (1 - HOLE_DARKENING * holes) / blend->filled;
	for (int i = 0; i < 3; i++) {
		color.plain |= (uint32_t)MIN(blend->plain[i] * scale, 255) << 8 * i;
		color.tinted |= (uint32_t)MIN(blend->tinted[i] * scale, 255) << 8 * i;
	}
	return color;
}

static struct far_look flat_look(enum far_kind kind, enum tint tint, uint32_t rgb)
{
	struct far_color color = {};
	*(tint == TINT_FIXED ? &color.plain : &color.tinted) = rgb & 0xffffff;
	return (struct far_look){
		.kind = (uint8_t)kind, .tint = (uint8_t)tint, .top = color, .side = color};
}

static struct far_look model_look(const struct pack *pack, const struct block *block)
{
	struct blend top = {};
	struct blend side = {};
	for (uint32_t part = 0; part < block->part_count; part++) {
		const struct model *model = &block->parts[part].models[0];
		for (uint32_t i = 0; i < model->quad_count; i++) {
			const struct model_quad *quad = &model->quads[i];
			if (quad->light_face != FACE_DOWN) {
				add_quad(quad->facing == FACE_UP ? &top : &side, pack, quad);
			}
		}
	}
	bool shades = block->flags & BLOCK_SHADES;
	bool bulky = block->flags & (BLOCK_SOLID | BLOCK_CUBE | BLOCK_OPAQUE) &&
		     side.area / 4 >= BULKY_SIDE_AREA;
	float plant = MIN(side.filled / 4, 1) * PLANT_COVER;
	return (struct far_look){
		.kind = bulky ? FAR_SOLID : FAR_AIR,
		.tint = block->tint,
		.cover = (uint8_t)(255 * MIN(MAX(top.filled, plant), 1)),
		.top = mean_of(top.filled > (bulky ? 0 : plant) ? &top : &side, shades),
		.side = mean_of(side.filled > 0 ? &side : &top, shades),
	};
}

/* The two parts are shares of one mean, so their sum cannot overflow. */
static uint32_t tinted(struct far_color color, uint32_t tint)
{
	return color.plain + multiply(color.tinted, tint);
}

struct far_look far_look_of(struct pack *pack, const struct block *block, const uint32_t *tint)
{
	struct far_look look = model_look(pack, block);
	if (look.kind == FAR_AIR && block->fluid == FLUID_WATER) {
		look = flat_look(FAR_WATER, TINT_WATER,
				 pack_sprite_mean(pack, pack_sprite(pack, WATER_SPRITE)));
	} else if (look.kind == FAR_AIR && block->fluid == FLUID_LAVA) {
		look = flat_look(FAR_SOLID, TINT_FIXED,
				 pack_sprite_mean(pack, pack_sprite(pack, LAVA_SPRITE)));
	}
	struct far_color *colors[] = {&look.top, &look.side};
	for (size_t i = 0; i < ARRAY_LEN(colors) && (tint || look.tint == TINT_FIXED); i++) {
		uint32_t rgb = tint ? multiply(tinted(*colors[i], 0xffffff), *tint)
				    : tinted(*colors[i], block->tint_color);
		*colors[i] = (struct far_color){.plain = rgb};
	}
	if (!look.top.tinted && !look.side.tinted) {
		look.tint = TINT_FIXED;
	}
	return look;
}

struct far_look far_look_of_state(struct pack *pack, state_id state)
{
	/* Most faces of a huge mushroom are pale, and turned inwards. By default all are skin. */
	const char *name = states_get(pack_states(pack), state)->name;
	int32_t skin = strstr(name, "_mushroom_block") ? states_parse(pack_states(pack), name) : -1;
	return far_look_of(pack, pack_block(pack, skin < 0 ? state : (state_id)skin), nullptr);
}

void far_paint_mix(struct far_paint *paint, struct pack *pack, biome_id biome)
{
	const struct far_look *look = &paint->look;
	uint32_t tint =
		look->tint == TINT_FIXED ? 0 : pack_biome_tint(pack, biome, look->tint, 0, 0);
	paint->top = color_sum_of(tinted(look->top, tint));
	paint->side = color_sum_of(tinted(look->side, tint));
	paint->biome = biome;
	paint->known = true;
}

void far_paint_learn(struct far_paint *paint, struct pack *pack, state_id state)
{
	if (!paint->known) {
		paint->look = far_look_of_state(pack, state);
		far_paint_mix(paint, pack, BIOME_PLAINS);
	}
}

uint32_t far_water_alpha(struct pack *pack)
{
	return pack_sprite_mean(pack, pack_sprite(pack, WATER_SPRITE)) >> 24;
}
