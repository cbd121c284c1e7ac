/*
 * Light after a block write: put out all that may have come by way of the cell, then let the light
 * around that darkness flow back in.
 */
#include "world/light.h"

#include "base/alloc.h"
#include "base/arena.h"
#include "base/map.h"
#include "world/light_rules.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum channel {
	CHANNEL_SKY,
	CHANNEL_GLOW,
	CHANNEL_COUNT
};

/* A section's light while it is being changed. */
struct draft {
	uint8_t nibbles[CHANNEL_COUNT][SECTION_LIGHT_BYTES];
};

struct visit {
	struct block_pos pos;
	uint8_t level;
};

struct queue {
	struct visit *visits;
	size_t next, count, capacity;
};

struct mend {
	const struct light_area *area;
	enum channel channel;
	struct map drafts; /* by section_key */
	struct arena arena;
	struct queue darkened, shining;
	bool failed;
};

static const struct column *column_at(const struct mend *mend, struct block_pos pos)
{
	struct column_pos middle = mend->area->columns[LIGHT_AREA_MIDDLE]->pos;
	uint32_t x = (uint32_t)((pos.x >> 4) - middle.x + 1);
	uint32_t z = (uint32_t)((pos.z >> 4) - middle.z + 1);
	const struct column *column = x < 3 && z < 3 ? mend->area->columns[z * 3 + x] : nullptr;
	return column && column->lit ? column : nullptr;
}

static const struct section *section_at(const struct mend *mend, struct block_pos pos)
{
	const struct column *column = column_at(mend, pos);
	return column ? column_section(column, pos.y >> 4) : nullptr;
}

static const struct block *block_at(const struct mend *mend, struct block_pos pos)
{
	const struct section *section = section_at(mend, pos);
	return pack_block(mend->area->pack,
			  section ? section_state(section, cell_of(pos)) : STATE_AIR);
}

static const struct section_light *old_light(const struct section *section, enum channel channel)
{
	return channel == CHANNEL_SKY ? &section->sky : &section->block_light;
}

static uint8_t level_at(const struct mend *mend, struct block_pos pos)
{
	const struct section *section = section_at(mend, pos);
	if (!section) {
		const struct column *column = column_at(mend, pos);
		bool is_above = column && pos.y >> 4 >= column->min_section;
		return is_above && mend->channel == CHANNEL_SKY ? column->sky_above : 0;
	}
	const struct draft *draft = map_get(&mend->drafts, section_key(section_of(pos)));
	struct section_light light = *old_light(section, mend->channel);
	if (draft) {
		light.nibbles = draft->nibbles[mend->channel];
	}
	return section_light_at(&light, cell_of(pos));
}

static void draft_init(struct draft *draft, const struct section *section)
{
	for (enum channel channel = 0; channel < CHANNEL_COUNT; channel++) {
		const struct section_light *light = old_light(section, channel);
		if (light->nibbles) {
			memcpy(draft->nibbles[channel], light->nibbles, SECTION_LIGHT_BYTES);
		} else {
			memset(draft->nibbles[channel], light->uniform * 0x11, SECTION_LIGHT_BYTES);
		}
	}
}

static void set_level(struct mend *mend, struct block_pos pos, uint8_t level)
{
	uint64_t key = section_key(section_of(pos));
	struct draft *draft = map_get(&mend->drafts, key);
	if (!draft) {
		draft = arena_alloc(&mend->arena, sizeof(*draft));
		if (!draft || map_put(&mend->drafts, key, draft) < 0) {
			mend->failed = true;
			return;
		}
		draft_init(draft, section_at(mend, pos));
	}
	uint8_t *pair = &draft->nibbles[mend->channel][cell_of(pos) >> 1];
	*pair = (uint8_t)(pos.x & 1 ? (*pair & 0x0f) | level << 4 : (*pair & 0xf0) | level);
}

static void push(struct mend *mend, struct queue *queue, struct block_pos pos, uint8_t level)
{
	if (alloc_reserve(&queue->visits, &queue->capacity, queue->count + 1,
			  sizeof(*queue->visits)) < 0) {
		mend->failed = true;
		return;
	}
	queue->visits[queue->count++] = (struct visit){pos, level};
}

/* Leaves the cell with only its own glow. */
static void darken(struct mend *mend, struct block_pos pos, uint8_t old_level)
{
	uint8_t own = mend->channel == CHANNEL_GLOW ? block_at(mend, pos)->emission : 0;
	set_level(mend, pos, own);
	push(mend, &mend->darkened, pos, old_level);
	if (own > 0) {
		push(mend, &mend->shining, pos, own);
	}
}

static bool is_daylight_falling(const struct mend *mend, uint8_t level, enum face face)
{
	return mend->channel == CHANNEL_SKY && level == LIGHT_MAX && face == FACE_DOWN;
}

static void darken_around(struct mend *mend, struct visit from)
{
	for (enum face face = 0; face < FACE_COUNT; face++) {
		struct block_pos pos = light_step(from.pos, face);
		uint8_t level = level_at(mend, pos);
		bool came_this_way =
			level < from.level || is_daylight_falling(mend, from.level, face);
		if (level > 0 && came_this_way && section_at(mend, pos)) {
			darken(mend, pos, level);
		} else if (level > 0) {
			push(mend, &mend->shining, pos, level);
		}
	}
}

static void shine_around(struct mend *mend, struct visit from)
{
	if (level_at(mend, from.pos) != from.level) {
		return;
	}
	const struct block *source = block_at(mend, from.pos);
	for (enum face face = 0; face < FACE_COUNT; face++) {
		struct block_pos pos = light_step(from.pos, face);
		bool falls = is_daylight_falling(mend, from.level, face);
		uint8_t old_level = level_at(mend, pos);
		if (old_level + !falls >= from.level || !section_at(mend, pos)) {
			continue;
		}
		const struct block *block = block_at(mend, pos);
		uint8_t level = falls && block->opacity == 0 ? from.level : from.level - 1;
		if (level > old_level && light_enters(block) &&
		    !light_walled_off(source, block, face)) {
			set_level(mend, pos, level);
			push(mend, &mend->shining, pos, level);
		}
	}
}

static void mend_channel(struct mend *mend, enum channel channel, struct block_pos pos)
{
	mend->channel = channel;
	darken(mend, pos, level_at(mend, pos));
	while (!mend->failed && mend->darkened.next < mend->darkened.count) {
		darken_around(mend, mend->darkened.visits[mend->darkened.next++]);
	}
	while (!mend->failed && mend->shining.next < mend->shining.count) {
		shine_around(mend, mend->shining.visits[mend->shining.next++]);
	}
}

static bool draft_differs(const struct draft *draft, const struct section *section)
{
	struct draft old;
	draft_init(&old, section);
	return memcmp(draft, &old, sizeof(old)) != 0;
}

/* nullptr if the column's light is as it was. */
static struct column *apply_drafts(struct mend *mend, const struct column *old)
{
	struct column *column = nullptr;
	for (uint32_t i = 0; old && i < old->section_count && !mend->failed; i++) {
		struct section_pos pos = {old->pos.x, old->min_section + (int32_t)i, old->pos.z};
		const struct draft *draft = map_get(&mend->drafts, section_key(pos));
		if (!draft || !draft_differs(draft, old->sections[i])) {
			continue;
		}
		column = column ? column : column_copy(old);
		if (column) {
			struct section_light sky = {.nibbles = draft->nibbles[CHANNEL_SKY]};
			struct section_light glow = {.nibbles = draft->nibbles[CHANNEL_GLOW]};
			section_release(column->sections[i]);
			column->sections[i] = section_with_light(old->sections[i], sky, glow);
		}
		mend->failed = !column || !column->sections[i];
	}
	return column;
}

int light_after_write(const struct light_area *area, struct block_pos pos,
		      const struct column *relit[LIGHT_AREA_COLUMNS])
{
	struct mend mend = {.area = area};
	if (section_at(&mend, pos)) {
		if (area->has_sky) {
			mend_channel(&mend, CHANNEL_SKY, pos);
		}
		mend_channel(&mend, CHANNEL_GLOW, pos);
	}
	for (size_t i = 0; i < LIGHT_AREA_COLUMNS; i++) {
		relit[i] = apply_drafts(&mend, area->columns[i]);
	}
	for (size_t i = 0; mend.failed && i < LIGHT_AREA_COLUMNS; i++) {
		column_release(relit[i]);
		relit[i] = nullptr;
	}
	free(mend.darkened.visits);
	free(mend.shining.visits);
	map_finish(&mend.drafts);
	arena_finish(&mend.arena);
	return mend.failed ? -ENOMEM : 0;
}
