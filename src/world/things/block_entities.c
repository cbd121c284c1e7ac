#include "world/things/block_entities.h"

#include "base/util.h"
#include "world/things/beacon.h"
#include "world/things/lettering.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

constexpr int BLOCK_RANGE = 128;
constexpr int SIGN_TEXT_RANGE = 48;
constexpr int BANNER_MAX_PATTERNS = 16; /* as many as the game draws */

static bool find_look(struct thing_kit *kit, state_id state, struct look *look)
{
	const struct block_state *block = states_get(pack_states(kit->pack), state);
	bool found = looks_find(&kit->looks.blocks, block->name, look) &&
		     (look->rows->field[LOOK_FIGURE][0] || look->rows->field[LOOK_OPTIONS][0]);
	look->state = block;
	return found;
}

static bool has_look(struct thing_kit *kit, state_id state)
{
	uint8_t known = atomic_load_explicit(&kit->block_has_look[state], memory_order_relaxed);
	if (!known) {
		struct look look;
		known = find_look(kit, state, &look) ? 2 : 1;
		atomic_store_explicit(&kit->block_has_look[state], known, memory_order_relaxed);
	}
	return known == 2;
}

bool section_has_block_entities(struct thing_kit *kit, const struct section *section)
{
	for (uint32_t i = 0; i < section->palette_count; i++) {
		if (has_look(kit, section->palette[i])) {
			return true;
		}
	}
	return false;
}

/* From the middle of the cell's floor, turned the way that the block faces. */
static mat4s facing_pose(const struct builder *builder, const struct look *look, mat4s pose)
{
	const char *rotation = state_property(look->state, "rotation");
	const char *facing = state_property(look->state, "facing");
	if (rotation) {
		return pose_yaw(pose, (float)(strtol(rotation, nullptr, 10) & 15) * 22.5f);
	}
	char option[LOOK_TEXT_BYTES];
	const char *list = look_option(look->rows, "tips", option) ? "tipping" : "facing";
	const char *angles = facing ? looks_word(builder->looks, list, facing) : nullptr;
	float turn[2] = {};
	pose_read_numbers(angles ? angles : "", turn, 2);
	return pose_move(pose_turn(pose_move(pose, 0, 0.5f, 0), turn[1], -turn[0], 0), 0, -0.5f, 0);
}

/* Textured from the pack, or else as the rectangles that come nearest to it. */
static void add_pattern(struct builder *builder, const char *pattern, uint32_t color, mat4s cloth)
{
	char texture[LOOK_KEY_BYTES];
	look_key(texture, "", ":entity/banner/", pattern, "");
	struct paint paint = {builder_skin(builder, texture), color, .layer = THINGS_BLENDED,
			      .lift = 1};
	struct figures *figures = builder->kit->figures;
	if (paint.skin != SKIN_PLAIN) {
		builder_add(builder,
			    figures_named(figures, "banner_cloth", (struct figure_style){}), cloth,
			    paint);
		return;
	}
	const char *patches = looks_word(builder->looks, "plain-pattern", pattern);
	const struct figure *patch =
		figures_named(figures, "banner_patch",
			      (struct figure_style){.plain = true, .color = COLOR_WHITE});
	for (; patches; patches = strchr(patches, '/') ? strchr(patches, '/') + 1 : nullptr) {
		float at[4] = {};
		pose_read_numbers(patches, at, 4);
		mat4s pose = pose_move(cloth, (at[0] - 10) / 24, -at[1] / 24, 0);
		builder_add(builder, patch, pose_stretch(pose, at[2], at[3], 1), paint);
	}
}

static void add_banner(struct builder *builder, const struct look *look, const char *hanging,
		       mat4s pose)
{
	const struct looks *looks = builder->looks;
	float top[2] = {};
	pose_read_numbers(looks_word(looks, "cloth", hanging), top, 2);
	mat4s cloth = pose_move(pose, 0, top[0], top[1]);
	struct paint dyed = {.color = looks_color(looks, look->matched)};
	builder_add_named(builder, "banner_cloth", "banner/base", COLOR_WHITE, cloth, dyed);

	struct nbt list = nbt_either(look->nbt, "patterns", "Patterns");
	struct nbt_items patterns =
		nbt_items(list.type ? list : nbt_get(look->nbt, "minecraft:banner_patterns"));
	struct look layer = {};
	for (int i = 0; i < BANNER_MAX_PATTERNS && nbt_next(&patterns, &layer.nbt); i++) {
		char pattern[LOOK_TEXT_BYTES];
		char color[LOOK_TEXT_BYTES];
		looks_expand(looks, &layer, "{pattern,pattern.asset_id,Pattern:pattern}", pattern);
		looks_expand(looks, &layer, "{color,Color:dye|white}", color);
		add_pattern(builder, pattern, looks_color(looks, color), cloth);
	}
}

static void add_pot_sides(struct builder *builder, const struct look *look, mat4s pose)
{
	static const struct {
		const char *name;
		float yaw;
	} sides[] = {{"back", 0}, {"left", 270}, {"right", 90}, {"front", 180}};
	struct nbt sherds = nbt_either(look->nbt, "sherds", "minecraft:pot_decorations");
	for (uint32_t i = 0; i < ARRAY_LEN(sides); i++) {
		struct nbt sherd = sherds.type == NBT_LIST ? nbt_at(sherds, i)
							   : nbt_get(sherds, sides[i].name);
		char id[LOOK_TEXT_BYTES];
		nbt_text(sherd.type == NBT_COMPOUND ? nbt_get(sherd, "id") : sherd, id, sizeof(id));
		const char *name = look_short_name(id);
		const char *end = strstr(name, "_pottery_sherd");
		char textures[2 * LOOK_TEXT_BYTES];
		snprintf(textures, sizeof(textures),
			 "decorated_pot/%.*s_pottery_pattern decorated_pot/decorated_pot_side",
			 end ? (int)(end - name) : 0, name);
		builder_add_named(builder, end ? "pot_picture" : "pot_side", textures, COLOR_WHITE,
				  pose_yaw(pose, sides[i].yaw), (struct paint){});
	}
}

static void add_shapes(struct builder *builder, state_id state, const struct look *look, mat4s pose)
{
	char option[LOOK_TEXT_BYTES];
	bool pack_draws_it = !(pack_block(builder->kit->pack, state)->flags & BLOCK_ENTITY_DRAWN);
	if (pack_draws_it && !look_option(look->rows, "adds", option)) {
		return;
	}
	builder_add_look(builder, look, pose, false);
	const char *hanging = look_option(look->rows, "cloth", option);
	if (hanging) {
		add_banner(builder, look, hanging, pose);
	} else if (look_option(look->rows, "sherds", option)) {
		add_pot_sides(builder, look, pose);
	}
}

void builder_add_block(struct builder *builder, state_id state, struct nbt nbt, mat4s pose)
{
	builder_add(builder, figures_block(builder->kit->figures, state), pose,
		    (struct paint){.effect = THING_BLOCK});
	struct look look;
	if (has_look(builder->kit, state) && find_look(builder->kit, state, &look)) {
		look.nbt = nbt;
		add_shapes(builder, state, &look,
			   facing_pose(builder, &look, pose_move(pose, 0.5f, 0, 0.5f)));
	}
}

static void build_block(struct builder *builder, struct block_pos pos, state_id state,
			const struct look *look)
{
	const float origin[3] = {(float)pos.x + 0.5f, (float)pos.y, (float)pos.z + 0.5f};
	mat4s pose = facing_pose(builder, look, pose_identity());
	builder_begin(builder, origin, BLOCK_RANGE, 0);
	add_shapes(builder, state, look, pose);
	builder_end(builder);

	char option[LOOK_TEXT_BYTES];
	if (look->nbt.type && look_option(look->rows, "text", option)) {
		builder_begin(builder, origin, SIGN_TEXT_RANGE, THING_ATTACHED);
		lettering_add_sign(builder, look, pose);
		builder_end(builder);
	} else if (look_option(look->rows, "beam", option)) {
		beacon_build_beam(builder, pos, look->nbt);
	}
}

static uint64_t record_key(int64_t x, int64_t y, int64_t z)
{
	return (uint64_t)y << 8 | (uint64_t)(z & 15) << 4 | (uint64_t)(x & 15);
}

/* Maps each position to where its compound begins. */
static int index_records(const struct column_records *records, struct map *index)
{
	struct nbt_items items = nbt_compounds(records->nbt, records->size, records->count);
	for (struct nbt record; nbt_next(&items, &record);) {
		uint64_t key = record_key(nbt_integer(nbt_get(record, "x"), 0),
					  nbt_integer(nbt_get(record, "y"), 0),
					  nbt_integer(nbt_get(record, "z"), 0));
		if (record.type == NBT_COMPOUND &&
		    map_put(index, key, (void *)record.payload.at) < 0) {
			return -ENOMEM;
		}
	}
	return 0;
}

static struct nbt find_record(const struct column_records *records, const struct map *index,
			      struct block_pos pos)
{
	const uint8_t *at = map_get(index, record_key(pos.x, pos.y, pos.z));
	if (!at) {
		return (struct nbt){};
	}
	return (struct nbt){NBT_COMPOUND, {at, records->nbt + records->size, false}};
}

void block_entities_build(struct builder *builder)
{
	const struct column *column = builder->column;
	struct map index = {};
	builder->error = index_records(&column->block_entities, &index);
	for (uint32_t i = 0; i < column->section_count; i++) {
		if (!section_has_block_entities(builder->kit, column->sections[i])) {
			continue;
		}
		state_id cells[SECTION_CELLS];
		section_unpack(column->sections[i], cells);
		for (int32_t cell = 0; cell < SECTION_CELLS && !builder->error; cell++) {
			struct look look;
			if (!has_look(builder->kit, cells[cell]) ||
			    !find_look(builder->kit, cells[cell], &look)) {
				continue;
			}
			struct block_pos pos = {
				cell & 15, (column->min_section + (int32_t)i) * 16 + (cell >> 8),
				cell >> 4 & 15};
			look.nbt = find_record(&column->block_entities, &index, pos);
			build_block(builder, pos, cells[cell], &look);
		}
	}
	map_finish(&index);
}
