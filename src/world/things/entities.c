#include "world/things/entities.h"

#include "base/util.h"
#include "world/things/decorations.h"
#include "world/things/equipment.h"
#include "world/things/items.h"
#include "world/things/lettering.h"

#include <stdio.h>
#include <stdlib.h>

constexpr int MAX_STRAY_BLOCKS = 256; /* from the column that holds it */
constexpr int MAX_HEIGHT = 8192;
constexpr int DROPPED_ITEM_RANGE = 24;
constexpr int STAND_RANGE = 128;
constexpr int NAME_RANGE = 64;
/* The game shows other names to a player who looks at the mob from nearby. */
constexpr int QUIET_NAME_RANGE = 16;
constexpr float NAME_GAP = 0.25f;

static void visit_list(struct nbt_items items, entity_visitor *visit, void *user, uint32_t depth)
{
	for (struct nbt entity; nbt_next(&items, &entity);) {
		visit(user, entity);
		if (depth < PASSENGER_MAX_DEPTH) {
			visit_list(nbt_items(nbt_get(entity, "Passengers")), visit, user,
				   depth + 1);
		}
	}
}

void entities_visit(const struct column *column, entity_visitor *visit, void *user)
{
	const struct column_records *records = &column->entities;
	visit_list(nbt_compounds(records->nbt, records->size, records->count), visit, user, 0);
}

void entity_add_block(struct builder *builder, struct nbt state, mat4s pose)
{
	struct stored_state stored = {.omits_defaults = true,
				      .data_version = builder->column->data_version};
	char name[LOOK_TEXT_BYTES];
	char texts[STATE_MAX_PROPERTIES][2][64];
	stored.name = nbt_text(state.type == NBT_STRING ? state : nbt_either(state, "Name", "id"),
			       name, sizeof(name));
	struct nbt properties = nbt_either(state, "Properties", "properties");
	struct nbt_tag tag;
	while (properties.type == NBT_COMPOUND && stored.property_count < STATE_MAX_PROPERTIES &&
	       nbt_read_tag(&properties.payload, &tag)) {
		char (*text)[64] = texts[stored.property_count];
		stored.properties[stored.property_count++] =
			(struct state_property){nbt_string_copy(tag.name, text[0], sizeof(text[0])),
						nbt_text(nbt_take(&properties.payload, tag.type),
							 text[1], sizeof(text[1]))};
	}
	int32_t id = name[0] ? states_intern(pack_states(builder->kit->pack), &stored) : -1;
	if (id > STATE_MISSING) {
		builder_add_block(builder, (state_id)id, (struct nbt){}, pose);
	}
}

static float option_number(const struct entity *entity, const char *name, float fallback)
{
	char option[LOOK_TEXT_BYTES];
	const char *value = look_option(entity->look.rows, name, option);
	return value ? strtof(value, nullptr) : fallback;
}

/* The first compound of a list whose tag `key` is `value`. */
static struct nbt find_by(struct nbt list, const char *key, const char *value)
{
	struct nbt_items items = nbt_items(list);
	for (struct nbt item; nbt_next(&items, &item);) {
		if (nbt_string_is(nbt_string(nbt_get(item, key)), value)) {
			return item;
		}
	}
	return (struct nbt){};
}

static mat4s living_pose(const struct entity *entity)
{
	struct nbt attribute = find_by(nbt_get(entity->nbt, "attributes"), "id", "minecraft:scale");
	double scale = nbt_number(nbt_get(attribute, "base"), 1);
	scale = CLAMP(scale, 0.0625, 16) * option_number(entity, "scale", 1);
	int64_t size = nbt_integer(nbt_get(entity->nbt, "Size"), 0);
	scale *= 1 + (double)CLAMP(size, 0, 126) * option_number(entity, "grows", 0);
	return pose_scale(pose_yaw(pose_identity(), entity->yaw), (float)scale);
}

/* The feet may be in a block, where no light is stored. */
static void take_light_above(struct builder *builder, float height)
{
	const float *feet = builder->thing.origin;
	struct light above =
		builder_light_at(builder, (float[]){feet[0], feet[1] + height, feet[2]});
	builder->light = (struct light){MAX(builder->light.sky, above.sky),
					MAX(builder->light.block, above.block)};
}

static void add_mob(struct builder *builder, const struct entity *entity)
{
	struct nbt nbt = entity->nbt;
	bool baby =
		nbt_integer(nbt_get(nbt, "Age"), 0) < 0 || nbt_integer(nbt_get(nbt, "IsBaby"), 0);
	take_light_above(builder, 0.6f);
	mat4s pose = living_pose(entity);
	if (!find_by(nbt_get(nbt, "active_effects"), "id", "minecraft:invisibility").type) {
		builder_add_look(builder, &entity->look, pose, baby);
	}
	float arm_pitch = option_number(entity, "arms", NAN);
	if (!isnan(arm_pitch)) {
		equipment_add_to_mob(builder, nbt, pose, arm_pitch, baby);
	}
}

static void add_stand(struct builder *builder, const struct entity *entity)
{
	take_light_above(builder, 1.75f);
	builder->thing.range = STAND_RANGE;
	equipment_add_stand(builder, entity->nbt, living_pose(entity));
}

/* A minecart lies along its rail, whatever yaw was saved. */
static mat4s minecart_pose(const struct builder *builder, const struct entity *entity)
{
	state_id under = column_state(builder->column, builder_cell(builder->thing.origin));
	const char *shape =
		state_property(states_get(pack_states(builder->kit->pack), under), "shape");
	const char *angles = shape ? looks_word(builder->looks, "rail", shape) : nullptr;
	float turn[2] = {entity->yaw, 0};
	pose_read_numbers(angles ? angles : "", turn, 2);
	return pose_turn(pose_yaw(pose_identity(), turn[0]), 0, 0, turn[1]);
}

static void add_minecart(struct builder *builder, const struct entity *entity)
{
	mat4s pose = minecart_pose(builder, entity);
	builder_add_look(builder, &entity->look, pose, false);

	const char *usual = looks_word(builder->looks, "cargo", entity->look.name);
	char name[LOOK_TEXT_BYTES];
	float offset = 6;
	bool has_usual = usual && look_next_word(&usual, name);
	pose_read_numbers(has_usual ? usual : "", &offset, 1);
	int64_t saved = nbt_integer(nbt_get(entity->nbt, "DisplayOffset"), (int64_t)offset);
	pose = pose_scale(pose_move(pose, 0, 0.375f, 0), 0.75f);
	pose = pose_move(pose_yaw(pose, 90), -0.5f, (float)(CLAMP(saved, -4096, 4096) - 8) / 16,
			 -0.5f);
	struct nbt custom = nbt_get(entity->nbt, "DisplayState");
	int32_t state = has_usual ? states_parse(pack_states(builder->kit->pack), name) : -1;
	if (custom.type) {
		entity_add_block(builder, custom, pose);
	} else if (state >= 0) {
		builder_add_block(builder, (state_id)state, (struct nbt){}, pose);
	}
}

static void add_dropped_item(struct builder *builder, const struct entity *entity)
{
	builder->thing.range = DROPPED_ITEM_RANGE;
	item_add(builder, nbt_get(entity->nbt, "Item"), ITEM_GROUND,
		 pose_yaw(pose_move(pose_identity(), 0, 0.2f, 0), entity->yaw));
}

static void add_falling_block(struct builder *builder, const struct entity *entity)
{
	entity_add_block(builder, nbt_either(entity->nbt, "BlockState", "block_state"),
			 pose_move(pose_identity(), -0.5f, 0, -0.5f));
}

static void add_entity(struct builder *builder, const struct entity *entity, const char *way)
{
	static const struct {
		const char *name;
		void (*add)(struct builder *builder, const struct entity *entity);
	} ways[] = {
		{"mob", add_mob},
		{"stand", add_stand},
		{"minecart", add_minecart},
		{"dropped", add_dropped_item},
		{"falling", add_falling_block},
		{"frame", decoration_add_frame},
		{"painting", decoration_add_painting},
		{"display", decoration_add_display},
	};
	for (size_t i = 0; i < ARRAY_LEN(ways); i++) {
		if (strcmp(ways[i].name, way) == 0) {
			ways[i].add(builder, entity);
		}
	}
}

static bool read_origin(const struct column *column, struct nbt entity, float origin[3])
{
	const double corner[3] = {column->pos.x * 16.0, 0, column->pos.z * 16.0};
	struct nbt pos = nbt_get(entity, "Pos");
	for (uint32_t axis = 0; axis < 3; axis++) {
		double at = nbt_number(nbt_at(pos, axis), INFINITY) - corner[axis];
		if (fabs(at) > (axis == 1 ? MAX_HEIGHT : MAX_STRAY_BLOCKS)) {
			return false;
		}
		origin[axis] = (float)at;
	}
	return true;
}

/* `top` is the height of what the entity drew. */
static void build_name_tag(struct builder *builder, struct nbt entity, const char *way, float top)
{
	struct nbt name = nbt_get(entity, "CustomName");
	if (!name.type) {
		return;
	}
	bool always = nbt_integer(nbt_get(entity, "CustomNameVisible"), 0);
	if (strcmp(way, "stand") == 0) {
		bool small = nbt_integer(nbt_get(entity, "Small"), 0);
		top = nbt_integer(nbt_get(entity, "Marker"), 0) ? 0 : small ? 0.99f : 1.975f;
	}
	if (always || (top > 0 && strcmp(way, "mob") == 0)) {
		const float *feet = builder->thing.origin;
		lettering_build_name_tag(builder, name,
					 (float[]){feet[0], feet[1] + top + NAME_GAP, feet[2]},
					 always ? NAME_RANGE : QUIET_NAME_RANGE);
	}
}

static void build_entity(void *user, struct nbt nbt)
{
	struct builder *builder = user;
	struct entity entity = {.nbt = nbt};
	char text[LOOK_TEXT_BYTES];
	float origin[3];
	nbt_text(nbt_get(nbt, "id"), text, sizeof(text));
	if (builder->error || !looks_find(&builder->looks->entities, text, &entity.look) ||
	    !read_origin(builder->column, nbt, origin)) {
		return;
	}
	float rotation[2] = {};
	nbt_read_floats(nbt_get(nbt, "Rotation"), rotation, 2);
	entity.yaw = rotation[0];
	entity.pitch = rotation[1];
	entity.look.nbt = nbt;

	const char *way = look_option(entity.look.rows, "as", text);
	way = way ? way : "mob";
	builder_begin(builder, origin, 0, 0);
	add_entity(builder, &entity, way);
	float top = MAX(builder->thing.high[1], 0);
	builder_end(builder);
	build_name_tag(builder, nbt, way, top);
}

void entities_build(struct builder *builder)
{
	entities_visit(builder->column, build_entity, builder);
}
