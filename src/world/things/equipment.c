#include "world/things/equipment.h"

#include "base/util.h"
#include "world/things/items.h"

#include <stdio.h>

#define STAND_TEXTURES "armorstand/armorstand armorstand/wood"

enum limb {
	LIMB_HEAD,
	LIMB_BODY,
	LIMB_RIGHT_ARM,
	LIMB_LEFT_ARM,
	LIMB_RIGHT_LEG,
	LIMB_LEFT_LEG,
	LIMB_COUNT
};

/* Pivots are in sixteenths of a block above the feet; angles are those of a stand at rest. */
static const struct {
	const char *tag, *stand_figure;
	float x, y, angles[3];
} limbs[LIMB_COUNT] = {
	{"Head", "stand_head", 0, 24, {0, 0, 0}},
	{"Body", "stand_body", 0, 24, {0, 0, 0}},
	{"RightArm", "stand_arm", -5, 22, {-15, 0, 10}},
	{"LeftArm", "stand_arm", 5, 22, {-10, 0, -10}},
	{"RightLeg", "stand_leg", -1.9f, 12, {1, 0, 1}},
	{"LeftLeg", "stand_leg", 1.9f, 12, {-1, 0, -1}},
};

/* In the order of the list ArmorItems. */
static const struct {
	const char *slot, *ending;
	const char *figures[LIMB_COUNT];
} pieces[] = {
	{"feet", "_boots", {[LIMB_RIGHT_LEG] = "armor_boot", "armor_boot"}},
	{"legs", "_leggings", {nullptr, "armor_waist", nullptr, nullptr, "armor_leg", "armor_leg"}},
	{"chest", "_chestplate", {nullptr, "armor_body", "armor_arm", "armor_arm"}},
	{"head", "_helmet", {"armor_head"}},
};
constexpr int PIECE_LEGS = 1;
constexpr int PIECE_HEAD = 3;

struct body {
	mat4s limbs[LIMB_COUNT];
};

static mat4s limb_pose(mat4s pose, enum limb limb, const float angles[3], bool small)
{
	pose = pose_move(pose_scale(pose, small ? 0.5f : 1), limbs[limb].x / 16, limbs[limb].y / 16,
			 0);
	/* The game measures these with y and z reversed. */
	pose = pose_turn(pose, angles[0], -angles[1], -angles[2]);
	return small && limb == LIMB_HEAD ? pose_scale(pose, 1.6f) : pose;
}

/* Figures are of right limbs, and their left twins are their reflections. */
static bool is_left(enum limb limb)
{
	return limb == LIMB_LEFT_ARM || limb == LIMB_LEFT_LEG;
}

static void add_armor_layer(struct builder *builder, const struct body *body, size_t piece,
			    const char *material, const char *layer, uint32_t tint)
{
	bool inner = piece == PIECE_LEGS;
	const char *old_name = looks_word(builder->looks, "old-armor", material);
	char textures[4 * LOOK_TEXT_BYTES];
	snprintf(textures, sizeof(textures),
		 "equipment/humanoid%s/%s%s minecraft:models/armor/%s_layer_%d%s",
		 inner ? "_leggings" : "", material, layer, old_name ? old_name : material,
		 1 + inner, layer);
	if (layer[0] && builder_skin(builder, textures) == SKIN_PLAIN) {
		return;
	}
	uint32_t plain = tint == COLOR_WHITE ? looks_color(builder->looks, material) : COLOR_WHITE;
	for (enum limb limb = 0; limb < LIMB_COUNT; limb++) {
		if (pieces[piece].figures[limb]) {
			builder_add_named(builder, pieces[piece].figures[limb], textures, plain,
					  body->limbs[limb],
					  (struct paint){.color = tint,
							 .reflected = is_left(limb),
							 .coat = layer[0] != '\0'});
		}
	}
}

static void add_on_head(struct builder *builder, struct nbt stack, const char *id, mat4s head)
{
	struct look look;
	char option[LOOK_TEXT_BYTES];
	if (looks_find(&builder->looks->blocks, id, &look) &&
	    look_option(look.rows, "worn", option)) {
		builder_add_look(builder, &look, pose_yaw(pose_scale(head, 1.1875f), 180), false);
	} else {
		item_add(builder, stack, ITEM_HEAD,
			 pose_yaw(pose_scale(pose_move(head, 0, 0.25f, 0), 0.625f), 180));
	}
}

static struct nbt stack_in(struct nbt entity, const char *slot, const char *old_list, size_t index)
{
	struct nbt equipment = nbt_get(entity, "equipment");
	return equipment.type ? nbt_get(equipment, slot)
			      : nbt_at(nbt_get(entity, old_list), (uint32_t)index);
}

static void add_piece(struct builder *builder, const struct body *body, size_t piece,
		      struct nbt stack)
{
	char id[LOOK_TEXT_BYTES];
	char *ending = strstr(nbt_text(nbt_get(stack, "id"), id, sizeof(id)), pieces[piece].ending);
	if (!ending) {
		if (piece == PIECE_HEAD && id[0]) {
			add_on_head(builder, stack, id, body->limbs[LIMB_HEAD]);
		}
		return;
	}
	*ending = '\0';
	const char *material = looks_word(builder->looks, "armor", look_short_name(id));
	material = material ? material : look_short_name(id);
	bool leather = strcmp(material, "leather") == 0;
	add_armor_layer(builder, body, piece, material, "",
			leather ? item_dye(stack) : COLOR_WHITE);
	if (leather) {
		add_armor_layer(builder, body, piece, material, "_overlay", COLOR_WHITE);
	}
}

static void add_equipment(struct builder *builder, struct nbt entity, const struct body *body)
{
	for (size_t piece = 0; piece < ARRAY_LEN(pieces); piece++) {
		add_piece(builder, body, piece,
			  stack_in(entity, pieces[piece].slot, "ArmorItems", piece));
	}
	for (size_t left = 0; left < 2; left++) {
		mat4s hand = pose_turn(body->limbs[LIMB_RIGHT_ARM + left], 90, 0, 0);
		hand = pose_move(pose_yaw(hand, 180), left ? -0.0625f : 0.0625f, 0.125f, -0.625f);
		item_add(builder,
			 stack_in(entity, left ? "offhand" : "mainhand", "HandItems", left),
			 left ? ITEM_LEFT_HAND : ITEM_RIGHT_HAND, hand);
	}
}

void equipment_add_stand(struct builder *builder, struct nbt entity, mat4s pose)
{
	bool small = nbt_integer(nbt_get(entity, "Small"), 0);
	bool visible = !nbt_integer(nbt_get(entity, "Invisible"), 0);
	bool has_arms = nbt_integer(nbt_get(entity, "ShowArms"), 0);
	struct body body;
	for (enum limb limb = 0; limb < LIMB_COUNT; limb++) {
		float angles[3];
		memcpy(angles, limbs[limb].angles, sizeof(angles));
		nbt_read_floats(nbt_get(nbt_get(entity, "Pose"), limbs[limb].tag), angles, 3);
		body.limbs[limb] = limb_pose(pose, limb, angles, small);
		if (visible && (has_arms || (limb != LIMB_RIGHT_ARM && limb != LIMB_LEFT_ARM))) {
			builder_add_named(builder, limbs[limb].stand_figure, STAND_TEXTURES,
					  COLOR_WHITE, body.limbs[limb],
					  (struct paint){.reflected = is_left(limb)});
		}
	}
	if (visible && !nbt_integer(nbt_get(entity, "NoBasePlate"), 0)) {
		builder_add_named(builder, "stand_plate", STAND_TEXTURES, COLOR_WHITE,
				  pose_scale(pose_identity(), small ? 0.5f : 1), (struct paint){});
	}
	add_equipment(builder, entity, &body);
}

void equipment_add_to_mob(struct builder *builder, struct nbt entity, mat4s pose, float arm_pitch,
			  bool baby)
{
	struct body body;
	for (enum limb limb = 0; limb < LIMB_COUNT; limb++) {
		bool is_arm = limb == LIMB_RIGHT_ARM || limb == LIMB_LEFT_ARM;
		body.limbs[limb] =
			limb_pose(pose, limb, (float[]){is_arm ? arm_pitch : 0, 0, 0}, baby);
	}
	add_equipment(builder, entity, &body);
}
