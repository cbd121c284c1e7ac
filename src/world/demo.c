#include "world/demo.h"

#include "base/util.h"
#include "world/demo_draft.h"
#include "world/route.h"

#include <stdlib.h>
#include <string.h>

constexpr int DATA_VERSION = 4786; /* of 26.1, which says how to read the signs */
constexpr int SECONDS_PER_STOP = 10;

uint8_t demo_ink(struct demo_draft *draft, const char *text)
{
	size_t slot = (uint32_t)(uintptr_t)text * 0x9e3779b1U >> 25;
	if (draft->recent[slot].text != text) {
		int32_t state = states_parse(draft->states, text);
		uint32_t ink = 0;
		while (ink < draft->ink_count && draft->palette[ink] != state) {
			ink++;
		}
		if (state < 0 || ink == DEMO_INK_LIMIT) {
			draft->failed = true;
			return DEMO_INK_AIR;
		}
		draft->palette[ink] = (state_id)state;
		draft->ink_count = MAX(draft->ink_count, ink + 1);
		draft->recent[slot].text = text;
		draft->recent[slot].ink = (uint8_t)ink;
	}
	return draft->recent[slot].ink;
}

/* Inlined for the common width, so that its shifts are constants. */
ALWAYS_INLINE void pack_cells(const uint8_t *cells, const uint8_t *index_of, uint32_t bits,
			      uint64_t *words)
{
	uint32_t per_word = 64 / bits;
	for (uint32_t cell = 0; cell < SECTION_CELLS;) {
		uint64_t word = 0;
#pragma GCC unroll 16
		for (uint32_t i = 0; i < per_word; i++, cell++) {
			word |= (uint64_t)index_of[cells[cell % SECTION_CELLS]] << i * bits;
		}
		*words++ = word;
	}
}

static struct section *pack_section(const struct demo_draft *draft, int32_t y)
{
	const uint8_t *cells = (const uint8_t *)draft->cells + (size_t)y * 256;
	bool used[DEMO_INK_LIMIT] = {false};
	used[cells[0]] = true;
	for (uint32_t at = 0; y <= draft->top && at < SECTION_CELLS; at += 8) {
		bool repeats = at > 0 && memcmp(cells + at, cells + at - 1, 8) == 0;
		for (uint32_t i = 0; !repeats && i < 8; i++) {
			used[cells[at + i]] = true;
		}
	}
	state_id palette[DEMO_INK_LIMIT];
	uint8_t index_of[DEMO_INK_LIMIT] = {};
	uint32_t count = 0;
	for (uint32_t ink = 0; ink < draft->ink_count; ink++) {
		index_of[ink] = (uint8_t)count;
		palette[count] = draft->palette[ink];
		count += used[ink];
	}
	struct section_light dark = {};
	struct section_parts parts;
	struct section *section = section_allocate(count, 0, dark, dark, &parts);
	if (!section) {
		return nullptr;
	}
	memcpy(parts.palette, palette, count * sizeof(*palette));
	section->all_air = count == 1 && used[DEMO_INK_AIR];
	if (section->bits == 4) {
		pack_cells(cells, index_of, 4, parts.indices);
	} else if (section->bits > 0) {
		pack_cells(cells, index_of, section->bits, parts.indices);
	}
	return section;
}

static void find_biomes(struct demo_draft *draft, biome_id *biomes)
{
	const struct demo_biome *last = nullptr;
	int32_t id = 0;
	for (size_t i = 0; i < SECTION_BIOME_CELLS; i++) {
		const struct demo_biome *biome =
			draft->ground[i / 4 % 4 * 4 + 2][i % 4 * 4 + 2].biome;
		id = biome == last ? id : states_biome(draft->states, biome->name);
		last = biome;
		draft->failed |= id < 0;
		biomes[i] = (biome_id)id;
	}
}

static bool set_records(struct column_records *field, const struct bytes *nbt, uint32_t count)
{
	struct column_records records = {nbt->data, (uint32_t)nbt->size, count};
	return !nbt->failed && column_set_records(field, records) == 0;
}

static const struct column *pack_column(struct demo_draft *draft, struct column_pos pos)
{
	biome_id biomes[SECTION_BIOME_CELLS];
	find_biomes(draft, biomes);
	struct column *column = column_create(pos, DEMO_MIN_Y / 16, DEMO_HEIGHT / 16);
	bool whole = column && !draft->failed &&
		     set_records(&column->entities, &draft->entities, draft->entity_count) &&
		     set_records(&column->block_entities, &draft->block_entities,
				 draft->block_entity_count);
	for (int32_t i = 0; whole && i < DEMO_HEIGHT / 16; i++) {
		struct section *section = pack_section(draft, i * 16);
		column->sections[i] = section;
		whole = section != nullptr;
		if (section) {
			memcpy(section->biomes, biomes, sizeof(biomes));
		}
	}
	if (!whole) {
		column_release(column);
		return nullptr;
	}
	column->data_version = DATA_VERSION;
	column->sky_above = 15;
	return column;
}

const struct column *demo_generate(struct states *states, struct column_pos pos)
{
	struct demo_draft draft = {.states = states,
				   .x = pos.x * 16,
				   .z = pos.z * 16,
				   .palette = {[DEMO_INK_AIR] = STATE_AIR},
				   .ink_count = 1};
	demo_survey(&draft);
	demo_lay_ground(&draft);
	demo_add_life(&draft);
	demo_add_home(&draft);
	const struct column *column = pack_column(&draft, pos);
	bytes_finish(&draft.entities);
	bytes_finish(&draft.block_entities);
	return column;
}

struct camera demo_camera(double seconds)
{
	/* Over the lake, and round the mountains behind it. */
	static const struct camera stops[] = {
		{13, 75, 26, 133, 1, 70},      {-10, 73, 28, 138, -2, 70},
		{-40, 74, 32, 148, -4, 70},    {-76, 80, 42, 156, -4, 70},
		{-116, 88, 52, 170, -2, 70},   {-160, 98, 62, 195, 2, 70},
		{-206, 106, 48, 225, 5, 70},   {-238, 112, 8, 250, 7, 70},
		{-250, 116, -42, 270, 8, 70},  {-240, 120, -94, 290, 9, 70},
		{-208, 120, -140, 308, 9, 70}, {-166, 120, -182, 326, 9, 70},
		{-116, 124, -212, 345, 9, 70}, {-62, 130, -232, 0, 10, 70},
		{-6, 134, -246, 15, 11, 70},   {50, 134, -246, 30, 11, 70},
		{100, 128, -216, 50, 11, 70},  {124, 120, -164, 66, 10, 70},
		{120, 112, -110, 76, 10, 70},  {104, 104, -58, 84, 9, 70},
		{84, 97, -14, 95, 8, 70},      {60, 90, 14, 108, 6, 70},
		{36, 81, 24, 122, 3, 70},
	};
	return route_camera(stops, ARRAY_LEN(stops), seconds / SECONDS_PER_STOP);
}
