#include "world/things/beacon.h"

#include "base/util.h"

constexpr int BEAM_HEIGHT = 1024;
constexpr int BEAM_RANGE = 1024;
constexpr int GLOW_ALPHA = 0x20000000;

static const char *name_at(const struct builder *builder, struct block_pos pos)
{
	state_id state = column_state(builder->column, pos);
	return look_short_name(states_get(pack_states(builder->kit->pack), state)->name);
}

/* Where the first layer reaches into another column, the saved level speaks for that part. */
static bool has_pyramid(const struct builder *builder, struct block_pos pos, struct nbt record)
{
	for (int32_t i = 0; i < 9; i++) {
		struct block_pos under = {pos.x + i % 3 - 1, pos.y - 1, pos.z + i / 3 - 1};
		bool inside = ((under.x | under.z) & ~15) == 0;
		if (inside ? !looks_word(builder->looks, "pyramid", name_at(builder, under))
			   : nbt_integer(nbt_get(record, "Levels"), 1) == 0) {
			return false;
		}
	}
	return true;
}

static bool sees_sky(const struct builder *builder, struct block_pos pos, int32_t top)
{
	while (++pos.y < top) {
		state_id state = column_state(builder->column, pos);
		if (state != STATE_AIR && pack_block(builder->kit->pack, state)->opacity == 15 &&
		    strcmp(name_at(builder, pos), "bedrock") != 0) {
			return false;
		}
	}
	return true;
}

/* 0 unless it is stained glass. */
static uint32_t glass_color(const struct builder *builder, struct block_pos pos)
{
	const char *name = name_at(builder, pos);
	const char *end = strstr(name, "_stained_glass");
	char dye[LOOK_TEXT_BYTES] = "";
	if (!end || end - name >= LOOK_TEXT_BYTES) {
		return 0;
	}
	memcpy(dye, name, (size_t)(end - name));
	return looks_color(builder->looks, dye);
}

static void add_segment(struct builder *builder, int32_t from, int32_t to, uint32_t color)
{
	const char *textures = "beacon/beacon_beam beacon_beam";
	mat4s pose = pose_move(pose_identity(), 0, (float)from, 0);
	pose = pose_stretch(pose, 1, (float)(to - from), 1);
	builder_add_named(builder, "beam", textures, COLOR_WHITE, pose,
			  (struct paint){.color = color, .effect = THING_BEAM});
	builder_add_named(builder, "beam_glow", textures, COLOR_WHITE, pose,
			  (struct paint){.color = (color & 0xffffff) | GLOW_ALPHA,
					 .effect = THING_BEAM,
					 .layer = THINGS_BLENDED});
}

void beacon_build_beam(struct builder *builder, struct block_pos pos, struct nbt record)
{
	const struct column *column = builder->column;
	int32_t top = (column->min_section + (int32_t)column->section_count) * 16;
	if (!has_pyramid(builder, pos, record) || !sees_sky(builder, pos, top)) {
		return;
	}
	builder_begin(builder, (float[]){(float)pos.x + 0.5f, (float)pos.y, (float)pos.z + 0.5f},
		      BEAM_RANGE, 0);
	uint32_t color = looks_color(builder->looks, "white");
	int32_t from = 0;
	for (int32_t up = 1; pos.y + up < top; up++) {
		uint32_t glass = glass_color(builder, (struct block_pos){pos.x, pos.y + up, pos.z});
		if (glass) {
			add_segment(builder, from, up, color);
			/* The first glass gives its colour; each later one is mixed in by half. */
			color = from == 0 ? glass
					  : (color & glass) + ((color ^ glass) >> 1 & 0x7f7f7f7f);
			from = up;
		}
	}
	add_segment(builder, from, from + BEAM_HEIGHT, color);
	builder_end(builder);
}
