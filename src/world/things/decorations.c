#include "world/things/decorations.h"

#include "base/util.h"
#include "world/things/items.h"
#include "world/things/lettering.h"
#include "world/things/maps.h"

#include <jansson.h>
#include <stdio.h>

constexpr int FRAME_RANGE = 96;
constexpr int BLANK_PAPER = 0xd6be96;
constexpr int PAINTING_MAX_SIDE = 16;
constexpr int DISPLAY_RANGE = 64; /* times its view_range */

static void add_map(struct builder *builder, struct nbt stack, mat4s pose)
{
	builder_add_named(builder, "map", "minecraft:block/birch_planks", COLOR_WHITE, pose,
			  (struct paint){});
	struct paint paint = {map_skin(builder, stack), .effect = THING_FLAT, .lift = 1};
	if (paint.skin == SKIN_PLAIN) {
		paint.color = color_of_rgb(BLANK_PAPER);
	}
	builder_add(builder, figures_named(builder->kit->figures, "card", (struct figure_style){}),
		    pose_move(pose, -0.5f, -0.5f, 1 / 32.0f), paint);
}

void decoration_add_frame(struct builder *builder, const struct entity *entity)
{
	/* Pitch and yaw, by enum face. */
	static const float turns[FACE_COUNT][2] = {{90, 0}, {-90, 0}, {0, 180},
						   {0, 0},  {0, 90},  {0, 270}};
	struct nbt nbt = entity->nbt;
	const float *turn =
		turns[(uint64_t)nbt_integer(nbt_get(nbt, "Facing"), FACE_SOUTH) % FACE_COUNT];
	mat4s pose = pose_turn(pose_identity(), turn[0], -turn[1], 0);
	struct nbt stack = nbt_get(nbt, "Item");
	bool holds_map = nbt_string_is(nbt_string(nbt_get(stack, "id")), "minecraft:filled_map");
	bool visible = !nbt_integer(nbt_get(nbt, "Invisible"), 0);
	builder->thing.range = FRAME_RANGE;
	if (visible && !holds_map) {
		builder_add_look(builder, &entity->look, pose, false);
	}
	if (strcmp(entity->look.name, "glow_item_frame") == 0) {
		builder->light = (struct light){15, 15};
	}
	float steps = (float)(nbt_integer(nbt_get(nbt, "ItemRotation"), 0) & 7);
	if (holds_map) {
		add_map(builder, stack, pose_turn(pose, 0, 0, -90 * steps));
		return;
	}
	pose = pose_yaw(pose_move(pose, 0, 0, visible ? 1 / 32.0f : -1 / 32.0f), 180);
	item_add(builder, stack, ITEM_FIXED, pose_scale(pose_turn(pose, 0, 0, 45 * steps), 0.5f));
}

/* From a data pack's definition, or else from our table. Updates `id` to name the texture. */
static void painting_size(struct builder *builder, char *id, float size[2])
{
	char path[LOOK_KEY_BYTES];
	json_t *variant = pack_json(builder->kit->pack,
				    look_key(path, "data/", "/painting_variant/", id, ".json"));
	const char *known = looks_word(builder->looks, "painting", look_short_name(id));
	pose_read_numbers(known ? known : "", size, 2);
	for (int i = 0; variant && i < 2; i++) {
		double blocks = json_number_value(json_object_get(variant, i ? "height" : "width"));
		size[i] = (float)CLAMP(blocks, 1, PAINTING_MAX_SIDE);
	}
	const char *asset = json_string_value(json_object_get(variant, "asset_id"));
	if (asset) {
		snprintf(id, LOOK_TEXT_BYTES, "%s", asset);
	}
	json_decref(variant);
}

void decoration_add_painting(struct builder *builder, const struct entity *entity)
{
	char id[LOOK_TEXT_BYTES];
	char texture[LOOK_KEY_BYTES];
	float size[2] = {1, 1};
	looks_expand(builder->looks, &entity->look, "{variant,Motive|kebab}", id);
	painting_size(builder, id, size);
	float quarters = (float)(nbt_integer(nbt_either(entity->nbt, "facing", "Facing"), 0) & 3);
	mat4s pose = pose_stretch(pose_yaw(pose_identity(), 90 * quarters), size[0], size[1], 1);
	builder_add_look(builder, &entity->look, pose, false);
	builder_add_named(builder, "painting", look_key(texture, "", ":painting/", id, ""),
			  looks_color(builder->looks, id), pose, (struct paint){.lift = 1});
}

static mat4s rotated(mat4s pose, struct nbt rotation)
{
	versors turn = GLMS_QUAT_IDENTITY_INIT;
	if (rotation.type == NBT_COMPOUND) {
		vec3s axis = {{0, 1, 0}};
		nbt_read_floats(nbt_get(rotation, "axis"), axis.raw, 3);
		turn = glms_quatv((float)fmod(nbt_number(nbt_get(rotation, "angle"), 0), 2 * PI),
				  axis);
	}
	nbt_read_floats(rotation, turn.raw, 4);
	return glms_quat_rotate(pose, glms_quat_normalize(turn));
}

static mat4s transformed(mat4s pose, struct nbt transformation)
{
	if (transformation.type == NBT_LIST) {
		mat4s rows = pose_identity();
		float numbers[12] = {};
		nbt_read_floats(transformation, numbers, ARRAY_LEN(numbers));
		memcpy(rows.raw, numbers, sizeof(numbers));
		return glms_mat4_mul(pose, glms_mat4_transpose(rows));
	}
	float move[3] = {};
	float scale[3] = {1, 1, 1};
	nbt_read_floats(nbt_get(transformation, "translation"), move, 3);
	nbt_read_floats(nbt_get(transformation, "scale"), scale, 3);
	pose = rotated(pose_move(pose, move[0], move[1], move[2]),
		       nbt_get(transformation, "left_rotation"));
	return rotated(pose_stretch(pose, scale[0], scale[1], scale[2]),
		       nbt_get(transformation, "right_rotation"));
}

/* The part of its turning that does not follow the camera. */
static mat4s billboard_pose(struct thing *thing, const struct entity *entity)
{
	struct nbt_string billboard = nbt_string(nbt_get(entity->nbt, "billboard"));
	bool center = nbt_string_is(billboard, "center");
	thing->flags |= center || nbt_string_is(billboard, "vertical") ? THING_FOLLOWS_YAW : 0;
	thing->flags |= center || nbt_string_is(billboard, "horizontal") ? THING_FOLLOWS_PITCH : 0;
	thing->yaw = entity->yaw;
	if (thing->flags & THING_FOLLOWS_PITCH) {
		return pose_identity();
	}
	return pose_turn(pose_identity(), entity->pitch,
			 thing->flags & THING_FOLLOWS_YAW ? 0 : -entity->yaw, 0);
}

void decoration_add_display(struct builder *builder, const struct entity *entity)
{
	struct nbt nbt = entity->nbt;
	double range = nbt_number(nbt_get(nbt, "view_range"), 1);
	if (range <= 0) {
		return;
	}
	builder->thing.range = (float)CLAMP(range, 0.01, 64) * DISPLAY_RANGE;
	struct nbt brightness = nbt_get(nbt, "brightness");
	if (brightness.type == NBT_COMPOUND) {
		builder->light = (struct light){nbt_integer(nbt_get(brightness, "sky"), 0) & 15,
						nbt_integer(nbt_get(brightness, "block"), 0) & 15};
	}
	mat4s pose = transformed(billboard_pose(&builder->thing, entity),
				 nbt_get(nbt, "transformation"));
	if (strcmp(entity->look.name, "block_display") == 0) {
		entity_add_block(builder, nbt_get(nbt, "block_state"), pose);
	} else if (strcmp(entity->look.name, "item_display") == 0) {
		item_add(builder, nbt_get(nbt, "item"),
			 item_use_named(nbt_string(nbt_get(nbt, "item_display"))),
			 pose_yaw(pose, 180));
	} else {
		lettering_add_display(builder, nbt, pose);
	}
}
