#include "anvil/section.h"

#include "base/util.h"

#include <stdlib.h>
#include <string.h>

const struct section *section_retain(const struct section *section)
{
	if (section) {
		atomic_fetch_add_explicit(&((struct section *)section)->references, 1,
					  memory_order_relaxed);
	}
	return section;
}

void section_release(const struct section *section)
{
	struct section *owned = (struct section *)section;
	if (owned && atomic_fetch_sub_explicit(&owned->references, 1, memory_order_acq_rel) == 1) {
		free(owned);
	}
}

/* Returns the bytes that the light needs. */
static size_t drop_uniform_array(struct section_light *light)
{
	const uint8_t *nibbles = light->nibbles;
	if (nibbles && nibbles[0] >> 4 == (nibbles[0] & 15) &&
	    memcmp(nibbles, nibbles + 1, SECTION_LIGHT_BYTES - 1) == 0) {
		light->uniform = nibbles[0] & 15;
		light->nibbles = nullptr;
	}
	return light->nibbles ? SECTION_LIGHT_BYTES : 0;
}

static void *carve(uint8_t **room, size_t bytes)
{
	*room += bytes;
	return bytes ? *room - bytes : nullptr;
}

static struct section_light copy_light(uint8_t **room, struct section_light light)
{
	if (light.nibbles) {
		light.nibbles = memcpy(carve(room, SECTION_LIGHT_BYTES), light.nibbles,
				       SECTION_LIGHT_BYTES);
	}
	return light;
}

struct section *section_allocate(uint32_t palette_count, uint32_t fine_biome_count,
				 struct section_light sky, struct section_light block_light,
				 struct section_parts *parts)
{
	uint32_t bits = section_index_bits(palette_count);
	size_t index_bytes = section_index_words(bits) * sizeof(uint64_t);
	size_t palette_bytes = palette_count * sizeof(state_id);
	size_t biome_bytes = fine_biome_count * sizeof(biome_id);
	size_t bytes = sizeof(struct section) + index_bytes + palette_bytes + biome_bytes +
		       drop_uniform_array(&sky) + drop_uniform_array(&block_light);
	struct section *section = malloc(bytes);
	if (!section) {
		return nullptr;
	}
	uint8_t *room = (uint8_t *)(section + 1);
	atomic_init(&section->references, 1);
	section->bytes = (uint32_t)bytes;
	section->palette_count = (uint16_t)palette_count;
	section->bits = (uint8_t)bits;
	section->all_air = false;
	section->indices = parts->indices = carve(&room, index_bytes);
	section->sky = copy_light(&room, sky);
	section->block_light = copy_light(&room, block_light);
	parts->fine_biomes = carve(&room, biome_bytes);
	section->block_biomes = fine_biome_count == SECTION_CELLS ? parts->fine_biomes : nullptr;
	section->flat_biomes = fine_biome_count == SECTION_CELLS ? nullptr : parts->fine_biomes;
	section->palette = parts->palette = carve(&room, palette_bytes);
	return section;
}

/* Finds the distinct states, and the index of each cell's among them. */
static uint32_t gather_palette(const state_id *cells, state_id *palette, uint16_t *indices)
{
	uint16_t table[2 * SECTION_CELLS] = {}; /* open-addressed; an index plus one */
	uint32_t count = 0;
	for (uint32_t cell = 0; cell < SECTION_CELLS; cell++) {
		size_t at = cells[cell] % ARRAY_LEN(table);
		while (table[at] && palette[table[at] - 1] != cells[cell]) {
			at = (at + 1) % ARRAY_LEN(table);
		}
		if (!table[at]) {
			palette[count++] = cells[cell];
			table[at] = (uint16_t)count;
		}
		indices[cell] = (uint16_t)(table[at] - 1);
	}
	return count;
}

void section_pack_indices(const uint16_t *indices, uint32_t bits, uint64_t *words)
{
	for (uint32_t cell = 0; bits && cell < SECTION_CELLS;) {
		uint64_t word = 0;
		for (uint32_t shift = 0; shift + bits <= 64 && cell < SECTION_CELLS;
		     shift += bits) {
			word |= (uint64_t)indices[cell++] << shift;
		}
		*words++ = word;
	}
}

/* A new section with the biomes of `like`. */
static struct section *allocate_like(const struct section *like, uint32_t palette_count,
				     struct section_light sky, struct section_light block_light,
				     struct section_parts *parts)
{
	const biome_id *fine = like->block_biomes ? like->block_biomes : like->flat_biomes;
	uint32_t count = like->block_biomes ? SECTION_CELLS : SECTION_LAYER_CELLS;
	struct section *section =
		section_allocate(palette_count, fine ? count : 0, sky, block_light, parts);
	if (section) {
		memcpy(section->biomes, like->biomes, sizeof(section->biomes));
	}
	if (section && fine) {
		memcpy(parts->fine_biomes, fine, count * sizeof(*fine));
	}
	return section;
}

/* The given blocks, with the light and biomes of `like`. */
static const struct section *pack_like(const struct section *like, const state_id *cells)
{
	state_id palette[SECTION_CELLS];
	uint16_t indices[SECTION_CELLS];
	uint32_t count = gather_palette(cells, palette, indices);
	struct section_parts parts;
	struct section *section = allocate_like(like, count, like->sky, like->block_light, &parts);
	if (section) {
		memcpy(parts.palette, palette, count * sizeof(*palette));
		section_pack_indices(indices, section->bits, parts.indices);
		section->all_air = count == 1 && palette[0] == STATE_AIR;
	}
	return section;
}

const struct section *section_create(const state_id *cells, const biome_id *biomes,
				     struct section_light sky, struct section_light block_light)
{
	struct section like = {.sky = sky, .block_light = block_light};
	if (biomes) {
		memcpy(like.biomes, biomes, sizeof(like.biomes));
	}
	return pack_like(&like, cells);
}

const struct section *section_with_block(const struct section *section, uint32_t cell,
					 state_id state)
{
	state_id cells[SECTION_CELLS];
	section_unpack(section, cells);
	cells[cell] = state;
	return pack_like(section, cells);
}

const struct section *section_with_light(const struct section *section, struct section_light sky,
					 struct section_light block_light)
{
	struct section_parts parts;
	struct section *lit =
		allocate_like(section, section->palette_count, sky, block_light, &parts);
	if (!lit) {
		return nullptr;
	}
	memcpy(parts.palette, section->palette, section->palette_count * sizeof(state_id));
	if (parts.indices) {
		memcpy(parts.indices, section->indices,
		       section_index_words(section->bits) * sizeof(uint64_t));
	}
	lit->all_air = section->all_air;
	return lit;
}

state_id section_state(const struct section *section, uint32_t cell)
{
	uint32_t bits = section->bits;
	if (!bits) {
		return section->palette[0];
	}
	uint32_t per_word = 64 / bits;
	uint64_t index =
		section->indices[cell / per_word] >> cell % per_word * bits & ((1U << bits) - 1);
	return section->palette[index < section->palette_count ? index : 0];
}

/* Inlined for the common widths, so that its shifts are constants. */
ALWAYS_INLINE void unpack_words(const uint64_t *words, uint32_t bits, const state_id *palette,
				state_id *cells)
{
	uint32_t per_word = 64 / bits;
	uint32_t mask = (1U << bits) - 1;
	uint32_t cell = 0;
	for (; cell + per_word <= SECTION_CELLS; cell += per_word) {
		uint64_t word = *words++;
#pragma GCC unroll 16
		for (uint32_t i = 0; i < per_word; i++) {
			cells[cell + i] = palette[word >> i * bits & mask];
		}
	}
	for (uint32_t shift = 0; cell < SECTION_CELLS; cell++, shift += bits) {
		cells[cell] = palette[*words >> shift & mask];
	}
}

void section_unpack(const struct section *section, state_id *cells)
{
	state_id palette[SECTION_CELLS];
	for (uint32_t i = 0; i < 1U << section->bits; i++) {
		palette[i] = section->palette[i < section->palette_count ? i : 0];
	}
	if (section->bits == 0) {
		for (uint32_t cell = 0; cell < SECTION_CELLS; cell++) {
			cells[cell] = palette[0];
		}
	} else if (section->bits == 4) {
		unpack_words(section->indices, 4, palette, cells);
	} else if (section->bits == 5) {
		unpack_words(section->indices, 5, palette, cells);
	} else {
		unpack_words(section->indices, section->bits, palette, cells);
	}
}
