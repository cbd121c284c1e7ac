#include "world/things/items.h"

#include "base/util.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>

constexpr int MAX_LAYERS = 4;
constexpr int MAX_PARENTS = 16;
constexpr int UNDYED_LEATHER = 0xa06540;

static const char *const use_names[ITEM_USE_COUNT] = {
	"none", "fixed", "ground", "head", "thirdperson_righthand", "thirdperson_lefthand", "gui"};

/* How one kind of item is drawn: as flat layers, as a model, or as its block. */
struct item_look {
	struct {
		const struct figure *figure;
		uint16_t skin;
	} layers[MAX_LAYERS];
	uint32_t color;     /* of the first layer */
	state_id blocks[2]; /* the second is north of the first */
	bool turned;        /* half way round, before its pose */
	/* Degrees about x, y and z; sixteenths of a block; scales. */
	float poses[ITEM_USE_COUNT][9];
	bool posed[ITEM_USE_COUNT];
};

enum item_use item_use_named(struct nbt_string name)
{
	enum item_use use = ITEM_USE_COUNT - 1;
	while (use > ITEM_AS_IS && !nbt_string_is(name, use_names[use])) {
		use--;
	}
	return use;
}

/* The model that a definition shows when no condition holds. */
static const char *resting_model(const json_t *node)
{
	for (int depth = 0; depth < MAX_PARENTS && json_is_object(node); depth++) {
		const json_t *options[] = {
			json_object_get(node, "model"),
			json_object_get(node, "base"),
			json_object_get(node, "on_false"),
			json_object_get(node, "fallback"),
			json_array_get(json_object_get(node, "models"), 0),
			json_array_get(json_object_get(node, "entries"), 0),
			json_array_get(json_object_get(node, "cases"), 0),
		};
		node = nullptr;
		for (size_t i = 0; !node && i < ARRAY_LEN(options); i++) {
			node = options[i];
		}
	}
	return json_string_value(node);
}

static void read_poses(struct item_look *look, const json_t *display)
{
	static const char *const parts[] = {"rotation", "translation", "scale"};
	for (size_t use = ITEM_FIXED; use < ITEM_USE_COUNT; use++) {
		const json_t *pose = json_object_get(display, use_names[use]);
		if (!pose || look->posed[use]) {
			continue;
		}
		look->posed[use] = true;
		for (size_t i = 0; i < 9; i++) {
			const json_t *number =
				json_array_get(json_object_get(pose, parts[i / 3]), i % 3);
			double value = json_is_number(number) ? json_number_value(number) : i >= 6;
			look->poses[use][i] = (float)CLAMP(value, -360, 360);
		}
	}
}

static void default_poses(const struct thing_kit *kit, struct item_look *look, const char *list)
{
	for (size_t use = 0; use < ITEM_USE_COUNT; use++) {
		if (look->posed[use]) {
			continue;
		}
		const char *numbers = looks_word(&kit->looks, list, use_names[use]);
		float *pose = look->poses[use];
		pose[6] = 1;
		pose_read_numbers(numbers ? numbers : "", pose, 7);
		pose[7] = pose[8] = pose[6];
	}
	if (!look->posed[ITEM_LEFT_HAND]) {
		memcpy(look->poses[ITEM_LEFT_HAND], look->poses[ITEM_RIGHT_HAND],
		       sizeof(look->poses[0]));
	}
}

static bool set_layer(struct thing_kit *kit, struct item_look *look, size_t layer, const char *key)
{
	look->layers[layer].figure = figures_cutout(kit->figures, key);
	look->layers[layer].skin = figures_skin(kit->figures, key);
	return look->layers[layer].figure;
}

/* Follows the parents, in which the child's textures and transforms win. */
static bool from_model(struct thing_kit *kit, struct item_look *look, const char *model)
{
	char key[LOOK_KEY_BYTES];
	char path[LOOK_KEY_BYTES];
	bool has_elements = false;
	look_key(path, "assets/", "/models/", model, ".json");
	json_t *json;
	for (int depth = 0; depth < MAX_PARENTS && (json = pack_json(kit->pack, path)); depth++) {
		read_poses(look, json_object_get(json, "display"));
		has_elements |= json_array_size(json_object_get(json, "elements")) > 0;
		for (size_t i = 0; i < MAX_LAYERS; i++) {
			snprintf(key, sizeof(key), "layer%zu", i);
			const char *texture = json_string_value(
				json_object_get(json_object_get(json, "textures"), key));
			if (texture && !look->layers[i].figure) {
				set_layer(kit, look, i, look_key(key, "", ":", texture, ""));
			}
		}
		const char *parent = json_string_value(json_object_get(json, "parent"));
		look_key(path, "assets/", "/models/", parent ? parent : "", ".json");
		json_decref(json);
	}
	if (has_elements) {
		memset(look->layers, 0, sizeof(look->layers));
		look->layers[0].figure =
			figures_model(kit->figures, look_key(key, "", ":", model, ""));
	}
	if (!look->layers[0].figure) {
		*look = (struct item_look){};
		return false;
	}
	default_poses(kit, look, has_elements ? "block-pose" : "flat-pose");
	return true;
}

static bool from_definition(struct thing_kit *kit, struct item_look *look, const char *id)
{
	char path[LOOK_KEY_BYTES];
	json_t *definition =
		pack_json(kit->pack, look_key(path, "assets/", "/items/", id, ".json"));
	const char *model = resting_model(definition);
	bool found = from_model(kit, look, model ? model : look_key(path, "", ":item/", id, ""));
	json_decref(definition);
	return found;
}

static bool from_texture(struct thing_kit *kit, struct item_look *look, const char *id)
{
	static const char *const endings[] = {"", "_00", "_standby"};
	char key[LOOK_KEY_BYTES];
	for (size_t i = 0; i < ARRAY_LEN(endings); i++) {
		if (set_layer(kit, look, 0, look_key(key, "", ":item/", id, endings[i]))) {
			const char *last_word = strrchr(id, '_');
			const char *list =
				looks_word(&kit->looks, "held-as",
					   last_word ? last_word + 1 : look_short_name(id));
			default_poses(kit, look, list ? list : "flat-pose");
			return true;
		}
	}
	return false;
}

static state_id bed_half(struct thing_kit *kit, const char *id, const char *part)
{
	char text[LOOK_KEY_BYTES];
	snprintf(text, sizeof(text), "%s[facing=south,part=%s]", id, part);
	int32_t state = states_parse(pack_states(kit->pack), text);
	return state < 0 ? STATE_AIR : (state_id)state;
}

static bool from_block(struct thing_kit *kit, struct item_look *look, const char *id)
{
	char key[LOOK_KEY_BYTES];
	struct look rows;
	bool is_block_entity = looks_find(&kit->looks.blocks, id, &rows);
	json_t *blockstate =
		pack_json(kit->pack, look_key(key, "assets/", "/blockstates/", id, ".json"));
	bool is_block = blockstate || is_block_entity;
	json_decref(blockstate);
	int32_t state = is_block ? states_parse(pack_states(kit->pack), id) : -ENOENT;
	if (state < 0) {
		return false;
	}
	/* Flowers, torches and rails are flat as items. */
	if (!(pack_block(kit->pack, (state_id)state)->flags & BLOCK_SOLID) &&
	    set_layer(kit, look, 0, look_key(key, "", ":block/", id, ""))) {
		default_poses(kit, look, "flat-pose");
		return true;
	}
	look->blocks[0] = (state_id)state;
	if (is_block_entity && look_option(rows.rows, "halves", key)) {
		look->blocks[0] = bed_half(kit, id, "head");
		look->blocks[1] = bed_half(kit, id, "foot");
	}
	const char *list = is_block_entity ? look_option(rows.rows, "item", key) : nullptr;
	default_poses(kit, look, list ? list : "block-pose");
	look->turned = list && looks_word(&kit->looks, list, "turn");
	return true;
}

static void resolve(struct thing_kit *kit, struct item_look *look, const char *id,
		    const char *model)
{
	char key[LOOK_KEY_BYTES];
	if ((model[0] && from_definition(kit, look, model)) || from_definition(kit, look, id) ||
	    from_texture(kit, look, id) ||
	    from_model(kit, look, look_key(key, "", ":block/", id, "_inventory")) ||
	    from_block(kit, look, id)) {
		const char *tint = looks_word(&kit->looks, "item-tint", look_short_name(id));
		look->color =
			tint && look->layers[0].skin ? looks_color(&kit->looks, tint) : COLOR_WHITE;
		return;
	}
	/* A token in the colour of what it is made of: "iron" for an iron sword. */
	snprintf(key, sizeof(key), "%s", look_short_name(id));
	key[strcspn(key, "_")] = '\0';
	look->color = looks_color(&kit->looks, key);
	look->layers[0].figure = figures_named(
		kit->figures, "token", (struct figure_style){.plain = true, .color = COLOR_WHITE});
	default_poses(kit, look, "flat-pose");
}

static const struct item_look *find_look(struct thing_kit *kit, const char *id, const char *model)
{
	uint64_t key = map_text_key(id) * 31 + map_text_key(model);
	pthread_mutex_lock(&kit->item_lock);
	struct item_look *look = map_get(&kit->items, key);
	if (!look && (look = arena_alloc(&kit->item_arena, sizeof(*look)))) {
		resolve(kit, look, id, model);
		look = map_put(&kit->items, key, look) == 0 ? look : nullptr;
	}
	pthread_mutex_unlock(&kit->item_lock);
	return look;
}

uint32_t item_dye(struct nbt stack)
{
	struct nbt dye = nbt_get(nbt_get(stack, "components"), "minecraft:dyed_color");
	if (dye.type == NBT_COMPOUND) {
		dye = nbt_get(dye, "rgb");
	} else if (dye.type == NBT_END) {
		dye = nbt_get(nbt_get(nbt_get(stack, "tag"), "display"), "color");
	}
	return color_of_rgb((uint32_t)nbt_integer(dye, UNDYED_LEATHER));
}

static mat4s posed(const struct item_look *look, enum item_use use, mat4s pose)
{
	const float *n = look->poses[use];
	float side = use == ITEM_LEFT_HAND ? -1 : 1;
	pose = pose_move(pose, side * n[3] / 16, n[4] / 16, n[5] / 16);
	pose = pose_turn(pose_turn(pose, n[0], 0, 0), 0, side * n[1], 0);
	pose = pose_stretch(pose_turn(pose, 0, 0, side * n[2]), n[6], n[7], n[8]);
	return pose_move(pose_yaw(pose, look->turned ? 180 : 0), -0.5f, -0.5f, -0.5f);
}

void item_add(struct builder *builder, struct nbt stack, enum item_use use, mat4s pose)
{
	char id[LOOK_TEXT_BYTES];
	char model[LOOK_TEXT_BYTES];
	struct nbt components = nbt_get(stack, "components");
	const char *name = look_short_name(nbt_text(nbt_get(stack, "id"), id, sizeof(id)));
	if (!name[0] || strcmp(name, "air") == 0) {
		return;
	}
	nbt_text(nbt_get(components, "minecraft:item_model"), model, sizeof(model));
	const struct item_look *look = find_look(builder->kit, id, model);
	if (!look) {
		builder->error = -ENOMEM;
		return;
	}
	pose = posed(look, use, pose);
	for (size_t i = 0; i < ARRAY_LEN(look->blocks) && look->blocks[i]; i++) {
		struct nbt old_data = nbt_get(nbt_get(stack, "tag"), "BlockEntityTag");
		builder_add_block(builder, look->blocks[i], components.type ? components : old_data,
				  pose_move(pose, 0, 0, -(float)i));
	}
	bool is_dyed = strncmp(name, "leather_", strlen("leather_")) == 0;
	uint32_t color = is_dyed ? item_dye(stack) : look->color;
	for (uint8_t i = 0; i < MAX_LAYERS; i++) {
		builder_add(builder, look->layers[i].figure, pose,
			    (struct paint){look->layers[i].skin, i == 0 ? color : COLOR_WHITE,
					   .lift = i});
	}
}
