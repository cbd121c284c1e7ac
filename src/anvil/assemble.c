#include "anvil/draft.h"
#include "base/util.h"

#include <errno.h>

constexpr int LAYER_LIGHT_BYTES = SECTION_LAYER_CELLS / 2;
constexpr int MAX_INDEX_BITS = 16;

/* The biomes of one section. */
struct biome_grid {
	biome_id coarse[SECTION_BIOME_CELLS];
	uint32_t fine_count; /* as for section_allocate() */
	biome_id fine[SECTION_CELLS];
};

/* A column being made, from the top down. */
struct assembly {
	const struct draft *draft;
	struct palette_cache *palettes;
	struct nbt_items numbered; /* the column's biomes, before 1.18 */
	int32_t numbered_min_section;
	bool under_stored_sky;
	const struct section *above;
	struct biome_grid biomes; /* a section that has none keeps those of the one above */
};

static uint64_t word_at(const uint8_t *words, uint32_t index)
{
	uint64_t word;
	memcpy(&word, words + index * sizeof(word), sizeof(word));
	return be64toh(word);
}

VECTOR_CLONES static void copy_words(uint64_t *restrict out, const uint8_t *restrict words,
				     uint32_t count)
{
	typedef uint8_t bytes32 __attribute__((vector_size(32)));
	uint32_t i = 0;
#if BYTE_ORDER == LITTLE_ENDIAN
	for (bytes32 v; i + 4 <= count; i += 4) {
		memcpy(&v, words + i * sizeof(*out), sizeof(v));
		v = __builtin_shufflevector(v, v, 7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9,
					    8, 23, 22, 21, 20, 19, 18, 17, 16, 31, 30, 29, 28, 27,
					    26, 25, 24);
		memcpy(out + i, &v, sizeof(v));
	}
#endif
	for (; i < count; i++) {
		out[i] = word_at(words, i);
	}
}

/* Before 1.16, the indices were one stream of bits. This reads `count` bits from `at`. */
static uint64_t spanning_bits(const struct draft_cells *cells, uint32_t at, uint32_t count)
{
	uint64_t value = word_at(cells->words, at / 64) >> at % 64;
	if (at % 64 && at / 64 + 1 < cells->word_count) {
		value |= word_at(cells->words, at / 64 + 1) << (64 - at % 64);
	}
	return value & UINT64_MAX >> (64 - count);
}

/* The width of `count` indices, at least `bits`: editors may write them wider. 0 if none fits. */
static uint32_t stored_bits(const struct draft_cells *cells, uint32_t bits, uint32_t count)
{
	for (; bits <= MAX_INDEX_BITS; bits++) {
		if (cells->word_count == (count + 64 / bits - 1) / (64 / bits) ||
		    cells->word_count == count * bits / 64) {
			return bits;
		}
	}
	return 0;
}

/* Unpacks indices in either packing, and looks them up in `values` unless that is nullptr. */
static void unpack_cells(const struct draft_cells *cells, uint32_t bits, const uint16_t *values,
			 uint16_t *restrict out, uint32_t count)
{
	uint32_t per_word = 64 / bits;
	uint32_t palette_count = cells->palette_count;
	bool spanning = cells->word_count == count * bits / 64;
	uint64_t last_word = 0;
	for (uint32_t first = 0, word_index = 0; first < count; first += per_word, word_index++) {
		uint64_t word = spanning ? spanning_bits(cells, first * bits, 64)
					 : word_at(cells->words, word_index);
		/* Biomes by the block repeat for layers on end. */
		if (first > 0 && word == last_word) {
			memcpy(out + first, out + first - per_word,
			       MIN(per_word, count - first) * sizeof(*out));
			continue;
		}
		last_word = word;
		for (uint32_t i = first, end = MIN(first + per_word, count); i < end;
		     i++, word >>= bits) {
			uint32_t index = (uint32_t)word & ((1U << bits) - 1);
			index = index < palette_count ? index : 0;
			out[i] = values ? values[index] : (uint16_t)index;
		}
	}
}

static bool fill_indices(const struct draft_cells *cells, uint32_t bits, uint64_t *words)
{
	uint32_t count = section_index_words(bits);
	if (bits == 0 || cells->word_count == count) {
		copy_words(words, cells->words, count);
		return true;
	}
	if (cells->word_count == SECTION_CELLS * bits / 64) {
		uint32_t used_bits = 64 / bits * bits;
		for (uint32_t i = 0; i < count; i++) {
			words[i] = spanning_bits(cells, i * used_bits, used_bits);
		}
		return true;
	}
	uint16_t indices[SECTION_CELLS];
	uint32_t wider = stored_bits(cells, bits, SECTION_CELLS);
	if (wider) {
		unpack_cells(cells, wider, nullptr, indices, SECTION_CELLS);
		section_pack_indices(indices, bits, words);
	}
	return wider;
}

/* Takes the middle block of each coarse cell, and forgets the fine grid if it adds nothing. */
static void coarsen_biomes(struct biome_grid *grid)
{
	for (uint32_t i = 0; i < SECTION_BIOME_CELLS; i++) {
		uint32_t cell = (i >> 4) << 10 | (i >> 2 & 3) << 6 | (i & 3) << 2 | 0x222;
		grid->coarse[i] = grid->fine[cell & (grid->fine_count - 1)];
	}
	if (memcmp(grid->fine, grid->fine + 1, (grid->fine_count - 1) * sizeof(biome_id)) == 0) {
		grid->fine_count = 0;
	}
}

/* Biomes that cannot be read are not worth the chunk: they become the palette's first. */
static void read_biomes(const struct draft *draft, const struct draft_cells *cells,
			struct biome_grid *grid)
{
	const uint16_t *palette = draft->ids + cells->palette_start;
	bool per_block = cells->word_count >= SECTION_CELLS / 64;
	uint32_t count = per_block ? SECTION_CELLS : SECTION_BIOME_CELLS;
	uint32_t last = cells->palette_count - 1;
	uint32_t bits = last ? stored_bits(cells, 32 - (uint32_t)__builtin_clz(last), count) : 0;
	grid->fine_count = 0;
	if (bits == 0) {
		biome_id first = palette[0];
		for (uint32_t i = 0; i < SECTION_BIOME_CELLS; i++) {
			grid->coarse[i] = first;
		}
		return;
	}
	unpack_cells(cells, bits, palette, per_block ? grid->fine : grid->coarse, count);
	if (per_block) {
		grid->fine_count = SECTION_CELLS;
		coarsen_biomes(grid);
	}
}

static int read_numbered(struct assembly *assembly, uint32_t first, uint32_t count, biome_id *out)
{
	struct reader r = assembly->numbered.reader;
	bool bytes = assembly->numbered.list.type == NBT_BYTE;
	reader_take(&r, (size_t)first * (bytes ? 1 : 4));
	int32_t id = -1;
	for (uint32_t i = 0, last = 0; i < count; i++) {
		uint32_t number = bytes ? reader_u8(&r) : reader_be32(&r);
		if (id < 0 || number != last) {
			id = palette_numbered_biome(assembly->palettes, (int32_t)number);
			last = number;
		}
		if (id < 0) {
			return id;
		}
		out[i] = (biome_id)id;
	}
	return 0;
}

static int update_biomes(struct assembly *assembly, const struct draft_section *stored, int32_t y)
{
	struct biome_grid *grid = &assembly->biomes;
	uint32_t count = assembly->numbered.list.count;
	int error = 0;
	if (stored->biomes.palette_count) {
		read_biomes(assembly->draft, &stored->biomes, grid);
	} else if (count == SECTION_LAYER_CELLS &&
		   assembly->draft->data_version < DATA_VERSION_3D_BIOMES) {
		if (!assembly->above && !(error = read_numbered(assembly, 0, count, grid->fine))) {
			grid->fine_count = count;
			coarsen_biomes(grid);
		}
	} else if (count >= SECTION_BIOME_CELLS) {
		int32_t last = (int32_t)(count / SECTION_BIOME_CELLS) - 1;
		int32_t layer = CLAMP(y - assembly->numbered_min_section, 0, last);
		error = read_numbered(assembly, (uint32_t)layer * SECTION_BIOME_CELLS,
				      SECTION_BIOME_CELLS, grid->coarse);
	}
	return error;
}

static bool is_air(const struct draft *draft, const struct draft_section *stored)
{
	for (uint32_t i = 0; i < stored->blocks.palette_count; i++) {
		if (draft->ids[stored->blocks.palette_start + i] != STATE_AIR) {
			return false;
		}
	}
	return true;
}

/*
 * The game leaves out the sky light of sections that are dark, and of empty ones, which repeat the
 * lowest layer of the section above.
 */
static struct section_light implied_sky(const struct assembly *assembly, bool air,
					uint8_t sky_above, uint8_t nibbles[SECTION_LIGHT_BYTES])
{
	if (!assembly->under_stored_sky) {
		return (struct section_light){.uniform = sky_above};
	}
	struct section_light above = assembly->above->sky;
	if (!air || !above.nibbles) {
		return (struct section_light){.uniform = air ? above.uniform : 0};
	}
	for (uint32_t at = 0; at < SECTION_LIGHT_BYTES; at += LAYER_LIGHT_BYTES) {
		memcpy(nibbles + at, above.nibbles, LAYER_LIGHT_BYTES);
	}
	return (struct section_light){.nibbles = nibbles};
}

static bool same_plain_light(struct section_light a, struct section_light b)
{
	return !a.nibbles && !b.nibbles && a.uniform == b.uniform && a.stored == b.stored;
}

/* Most of a column is empty sky, which can be one section. */
static bool repeats_above(const struct assembly *assembly, struct section_light sky,
			  struct section_light block_light)
{
	const struct section *above = assembly->above;
	const struct biome_grid *grid = &assembly->biomes;
	return above && above->all_air && same_plain_light(above->sky, sky) &&
	       same_plain_light(above->block_light, block_light) && !above->block_biomes &&
	       grid->fine_count != SECTION_CELLS &&
	       memcmp(above->biomes, grid->coarse, sizeof(grid->coarse)) == 0;
}

static int make_section(struct assembly *assembly, const struct draft_section *stored,
			uint8_t sky_above, const struct section **made)
{
	const struct draft *draft = assembly->draft;
	const struct biome_grid *grid = &assembly->biomes;
	bool air = is_air(draft, stored);
	uint8_t nibbles[SECTION_LIGHT_BYTES];
	struct section_light sky = stored->sky ? (struct section_light){stored->sky, 0, true}
					       : implied_sky(assembly, air, sky_above, nibbles);
	struct section_light block_light = {stored->block_light, 0, stored->block_light != nullptr};
	assembly->under_stored_sky |= sky.stored;
	if (air && repeats_above(assembly, sky, block_light)) {
		*made = section_retain(assembly->above);
		return 0;
	}
	struct section_parts parts;
	struct section *section = section_allocate(air ? 1 : stored->blocks.palette_count,
						   grid->fine_count, sky, block_light, &parts);
	*made = assembly->above = section;
	if (!section) {
		return -ENOMEM;
	}
	memcpy(section->biomes, grid->coarse, sizeof(section->biomes));
	if (grid->fine_count) {
		memcpy(parts.fine_biomes, grid->fine, grid->fine_count * sizeof(biome_id));
	}
	section->all_air = air;
	if (air) {
		parts.palette[0] = STATE_AIR;
		return 0;
	}
	memcpy(parts.palette, draft->ids + stored->blocks.palette_start,
	       section->palette_count * sizeof(state_id));
	return fill_indices(&stored->blocks, section->bits, parts.indices) ? 0 : -EBADMSG;
}

/* Editors that do not compute light write no arrays or black ones, and leave `isLightOn` off. */
static bool has_light(const struct column *column, bool has_sky, bool light_is_on)
{
	bool blocks = false;
	bool sky_stored = false;
	bool sky_shines = false;
	bool block_shines = false;
	for (uint32_t i = 0; i < column->section_count; i++) {
		const struct section *section = column->sections[i];
		blocks |= !section->all_air;
		sky_stored |= section->sky.stored;
		sky_shines |= section->sky.stored && (section->sky.nibbles || section->sky.uniform);
		block_shines |= section->block_light.nibbles || section->block_light.uniform;
	}
	if (has_sky) {
		return sky_shines || (light_is_on && (sky_stored || !blocks));
	}
	return light_is_on || sky_shines || block_shines;
}

/* The sections to make: those stored and, before 1.18, the empty ones that were left out. */
static void find_range(struct assembly *assembly, struct draft_setting setting, int32_t *low,
		       int32_t *high)
{
	const struct draft *draft = assembly->draft;
	*low = (int32_t)draft->low + DRAFT_MIN_Y;
	*high = (int32_t)draft->high + DRAFT_MIN_Y;
	bool none = draft->low == draft->high;
	int32_t bottom = setting.min_y >> 4;
	int32_t count = setting.height >> 4;
	if (draft->numbered_biomes.type != NBT_END) {
		uint32_t cells = assembly->numbered.list.count;
		int32_t layers = (int32_t)MIN(cells / SECTION_BIOME_CELLS, DRAFT_SECTIONS);
		if (draft->data_version < DATA_VERSION_3D_BIOMES || layers == 0) {
			layers = 16;
		}
		if (layers != count) {
			/* The lowest section may hold only light, from just under the world. */
			bottom = layers == 16 || none ? 0
						      : MIN(*low + !draft->sections[draft->low]
									    .blocks.palette_count,
							    0);
			count = layers;
		}
		assembly->numbered_min_section = bottom;
	} else if (!none && draft->sections[(draft->low + draft->high) / 2].biomes.palette_count) {
		return;
	}
	*low = MAX(none ? bottom : MIN(*low, bottom), DRAFT_MIN_Y);
	*high = CLAMP(none ? bottom + count : MAX(*high, bottom + count), *low,
		      DRAFT_MIN_Y + DRAFT_SECTIONS);
}

int draft_assemble(const struct draft *draft, struct draft_setting setting,
		   struct palette_cache *palettes, struct column **result)
{
	/* Not zeroed whole: the fine biomes are large, and seldom used. */
	struct assembly assembly;
	memset(&assembly, 0, offsetof(struct assembly, biomes.fine));
	assembly.draft = draft;
	assembly.palettes = palettes;
	assembly.numbered = nbt_items(draft->numbered_biomes);
	int32_t low;
	int32_t high;
	find_range(&assembly, setting, &low, &high);
	struct column *column = column_create(draft->pos, low, (uint32_t)(high - low));
	if (!column) {
		return -ENOMEM;
	}
	column->data_version = draft->data_version;
	column->sky_above = setting.has_sky ? 15 : 0;
	const struct draft_section *top = nullptr;
	for (uint32_t i = draft->low; i < draft->high; i++) {
		column->sky_above = draft->sections[i].sky ? 15 : column->sky_above;
		top = draft->sections[i].biomes.palette_count ? &draft->sections[i] : top;
	}
	if (top) {
		read_biomes(draft, &top->biomes, &assembly.biomes);
	}

	int error = 0;
	for (int32_t y = high - 1; y >= low && !error; y--) {
		const struct draft_section *stored = &draft->sections[y - DRAFT_MIN_Y];
		error = update_biomes(&assembly, stored, y);
		if (!error) {
			error = make_section(&assembly, stored, column->sky_above,
					     &column->sections[y - low]);
		}
	}
	if (!error && (column_set_records(&column->block_entities, draft->block_entities) < 0 ||
		       column_set_records(&column->entities, draft->entities) < 0)) {
		error = -ENOMEM;
	}
	if (error) {
		column_release(column);
		return error;
	}
	column->lit = has_light(column, setting.has_sky, draft->light_is_on);
	*result = column;
	return 0;
}
