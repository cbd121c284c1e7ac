#include "world/things/builder.h"

#include "base/alloc.h"
#include "base/util.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* The game draws an entity out to 64 times its size. */
constexpr float RANGE_PER_BLOCK = 64.0f;
constexpr float SHORTEST_RANGE = 32.0f;
constexpr float LONGEST_RANGE = 160.0f;
constexpr double LARGEST_NUMBER = 1e5;

struct nbt nbt_either(struct nbt compound, const char *name, const char *other_name)
{
	struct nbt value = nbt_get(compound, name);
	return value.type != NBT_END ? value : nbt_get(compound, other_name);
}

void nbt_read_floats(struct nbt list, float *numbers, size_t count)
{
	struct nbt_items items = nbt_items(list);
	struct nbt item;
	for (size_t i = 0; i < count && nbt_next(&items, &item); i++) {
		double number = nbt_number(item, INFINITY);
		if (fabs(number) <= LARGEST_NUMBER) {
			numbers[i] = (float)number;
		}
	}
}

struct block_pos builder_cell(const float at[3])
{
	return (struct block_pos){(int32_t)CLAMP(at[0], 0, 15), (int32_t)floorf(at[1]),
				  (int32_t)CLAMP(at[2], 0, 15)};
}

struct light builder_light_at(const struct builder *builder, const float at[3])
{
	const struct column *column = builder->column;
	struct block_pos pos = builder_cell(at);
	const struct section *section = column_section(column, pos.y >> 4);
	if (!section) {
		return (struct light){pos.y >> 4 < column->min_section ? 0 : column->sky_above, 0};
	}
	return (struct light){section_light_at(&section->sky, cell_of(pos)),
			      section_light_at(&section->block_light, cell_of(pos))};
}

void builder_begin(struct builder *builder, const float origin[3], float range, uint32_t flags)
{
	builder->thing = (struct thing){{INFINITY, INFINITY, INFINITY},
					{-INFINITY, -INFINITY, -INFINITY},
					{origin[0], origin[1], origin[2]},
					range,
					.first = (uint32_t)builder->out->instance_count,
					.flags = flags};
	builder->light = builder_light_at(builder, origin);
}

static void widen_bounds(struct thing *thing, const struct figure *figure,
			 const struct thing_instance *instance)
{
	for (int axis = 0; axis < 3; axis++) {
		const float *row = instance->transform[axis];
		float low = row[3];
		float high = row[3];
		for (int i = 0; i < 3; i++) {
			low += MIN(row[i] * figure->low[i], row[i] * figure->high[i]);
			high += MAX(row[i] * figure->low[i], row[i] * figure->high[i]);
		}
		thing->low[axis] = MIN(thing->low[axis], low);
		thing->high[axis] = MAX(thing->high[axis], high);
	}
}

void builder_add(struct builder *builder, const struct figure *figure, mat4s pose,
		 struct paint paint)
{
	struct column_things *out = builder->out;
	if (!figure || builder->error) {
		return;
	}
	builder->error = out->instance_count == COLUMN_MAX_INSTANCES
				 ? -E2BIG
				 : alloc_reserve(&out->instances, &builder->instance_capacity,
						 out->instance_count + 1, sizeof(*out->instances));
	if (builder->error) {
		return;
	}
	struct light light = paint.glows ? (struct light){15, 15} : builder->light;
	struct thing_instance *instance = &out->instances[out->instance_count++];
	*instance = (struct thing_instance){.color = paint.color ? paint.color : COLOR_WHITE,
					    .figure = figure->number,
					    .skin = paint.skin,
					    .sky = light.sky,
					    .block_light = light.block,
					    .effect = (uint8_t)paint.effect,
					    .lift = paint.lift,
					    .layer = figure->translucent ? THINGS_BLENDED
									 : paint.layer};
	for (int row = 0; row < 3; row++) {
		for (int i = 0; i < 4; i++) {
			instance->transform[row][i] = pose.raw[i][row];
		}
	}
	widen_bounds(&builder->thing, figure, instance);
	builder->thing.count++;
	out->layer_counts[instance->layer]++;
	builder->thing.flags |= instance->layer == THINGS_BLENDED ? THING_BLENDS : 0;
}

/* Makes the bounds hold the thing however it is turned. */
static void round_bounds(struct thing *thing)
{
	vec3 farthest;
	for (int axis = 0; axis < 3; axis++) {
		farthest[axis] = MAX(-thing->low[axis], thing->high[axis]);
	}
	glm_vec3_fill(thing->low, -glm_vec3_norm(farthest));
	glm_vec3_fill(thing->high, glm_vec3_norm(farthest));
}

void builder_end(struct builder *builder)
{
	struct column_things *out = builder->out;
	struct thing *thing = &builder->thing;
	if (thing->count == 0) {
		return;
	}
	if (alloc_reserve(&out->things, &builder->thing_capacity, out->count + 1, sizeof(*thing))) {
		builder->error = -ENOMEM;
		return;
	}
	if (thing->flags & (THING_FOLLOWS_YAW | THING_FOLLOWS_PITCH)) {
		round_bounds(thing);
	}
	float size = 0;
	for (int axis = 0; axis < 3; axis++) {
		size += (thing->high[axis] - thing->low[axis]) / 3;
		thing->low[axis] += thing->origin[axis];
		thing->high[axis] += thing->origin[axis];
	}
	if (thing->range == 0) {
		thing->range = CLAMP(size * RANGE_PER_BLOCK, SHORTEST_RANGE, LONGEST_RANGE);
	}
	glm_vec3_minv(out->low, thing->low, out->low);
	glm_vec3_maxv(out->high, thing->high, out->high);
	out->range = MAX(out->range, thing->range);
	out->things[out->count++] = *thing;
}

uint16_t builder_skin(struct builder *builder, const char *textures)
{
	char texture[LOOK_TEXT_BYTES];
	uint16_t skin = SKIN_PLAIN;
	while (skin == SKIN_PLAIN && look_next_word(&textures, texture)) {
		char key[LOOK_TEXT_BYTES + 32];
		snprintf(key, sizeof(key), "%s%s", strchr(texture, ':') ? "" : "minecraft:entity/",
			 texture);
		skin = figures_skin(builder->kit->figures, key);
	}
	return skin;
}

static void add_boxes(struct builder *builder, const char *name, struct figure_style style,
		      mat4s pose, struct paint paint)
{
	style.skin = paint.skin;
	style.plain = paint.skin == SKIN_PLAIN;
	style.reflected = paint.reflected;
	style.coat = paint.coat;
	style.inside_out = glms_mat4_det(pose) < 0;
	builder_add(builder, figures_named(builder->kit->figures, name, style), pose, paint);
}

void builder_add_named(struct builder *builder, const char *name, const char *textures,
		       uint32_t color, mat4s pose, struct paint paint)
{
	paint.skin = builder_skin(builder, textures);
	add_boxes(builder, name, (struct figure_style){.color = color}, pose, paint);
}

static struct paint row_paint(const struct builder *builder, const struct look *look,
			      const struct table_row *row)
{
	char option[LOOK_TEXT_BYTES];
	char text[LOOK_TEXT_BYTES];
	struct paint paint = {.glows = look_option(row, "glow", option),
			      .coat = (uint8_t)(row - look->rows)};
	const char *tint = look_option(row, "tint", option);
	if (tint) {
		paint.color =
			looks_color(builder->looks, looks_expand(builder->looks, look, tint, text));
	}
	paint.layer = look_option(row, "blend", option) ? THINGS_BLENDED
		      : look_option(row, "dry", option) ? THINGS_DRY
							: THINGS_SOLID;
	paint.effect = look_option(row, "portal", option) ? THING_PORTAL
		       : paint.glows                      ? THING_FLAT
							  : THING_SHADED;
	return paint;
}

void builder_add_look(struct builder *builder, const struct look *look, mat4s pose, bool baby)
{
	const struct looks *looks = builder->looks;
	bool drew = false;
	for (const struct table_row *row = look->rows; row < look->rows + look->row_count; row++) {
		const char *const *field = row->field;
		char text[LOOK_TEXT_BYTES];
		if (!field[LOOK_FIGURE][0] || (drew && look_option(row, "else", text))) {
			continue;
		}
		drew = false;
		if (!looks_condition_holds(looks, look, field[LOOK_WHEN])) {
			continue;
		}
		struct paint paint = row_paint(builder, look, row);
		paint.skin = builder_skin(builder,
					  looks_expand(looks, look, field[LOOK_TEXTURES], text));
		bool plain = paint.skin == SKIN_PLAIN;
		if (plain && strcmp(field[LOOK_COLOR], "-") == 0) {
			continue;
		}
		struct figure_style style = {.baby = baby, .color = COLOR_WHITE};
		if (plain && field[LOOK_COLOR][0]) {
			style.color = looks_color(
				looks, looks_expand(looks, look, field[LOOK_COLOR], text));
		}
		add_boxes(builder, looks_expand(looks, look, field[LOOK_FIGURE], text), style, pose,
			  paint);
		drew = true;
	}
}
