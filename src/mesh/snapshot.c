#include "mesh/snapshot.h"

#include "base/util.h"

#include <assert.h>
#include <string.h>

typedef uint8_t bytes16 __attribute__((vector_size(16)));

void neighbourhood_init(struct neighbourhood *around, const struct column *const *columns,
			int32_t section_y)
{
	const struct column *middle = columns[AROUND_COLUMNS / 2];
	around->pos = (struct section_pos){middle->pos.x, section_y, middle->pos.z};
	around->missing = 0;
	for (uint32_t i = 0; i < AROUND_SECTIONS; i++) {
		const struct column *column = columns[i % AROUND_COLUMNS];
		int32_t y = section_y + (int32_t)(i / AROUND_COLUMNS) - 1;
		around->sections[i] = column ? column_section(column, y) : nullptr;
		if (column) {
			around->sky[i] = y < column->min_section ? 0 : column->sky_above;
		} else {
			/* The cut edge of the world is lit as if it stood in the open. */
			around->sky[i] = middle->sky_above;
			around->missing |= 1U << i;
		}
	}
}

ALWAYS_INLINE void fill_part(struct snapshot_part part, uint32_t word, uint32_t *words)
{
	for (uint32_t y = 0; y < part.height; y++) {
		for (uint32_t z = 0; z < part.depth; z++) {
			uint32_t *row = words + part.to + y * SNAPSHOT_LAYER + z * SNAPSHOT_SIDE;
			if (part.width == 1) {
				row[0] = word;
				continue;
			}
			for (uint32_t x = 0; x < 16; x++) {
				row[x] = word;
			}
		}
	}
}

/* Whole rows of one layer. They begin and end anywhere in a word, so they pass through a buffer. */
ALWAYS_INLINE void unpack_rows(const uint64_t *indices, uint32_t bits, uint32_t from, uint32_t rows,
			       const uint32_t *table, uint32_t *out)
{
	uint32_t per_word = 64 / bits;
	uint32_t buffer[256 + 32];
	uint32_t *next = buffer;
	for (uint32_t w = from / per_word; w <= (from + rows * 16 - 1) / per_word; w++) {
		uint64_t word = indices[w];
		uint32_t *to = bits == 4 ? out + (w - from / 16) * SNAPSHOT_SIDE : next;
#pragma GCC unroll 16
		for (uint32_t i = 0; i < per_word; i++) {
			to[i] = table[word >> i * bits & ((1U << bits) - 1)];
		}
		next += per_word;
	}
	for (uint32_t z = 0; bits != 4 && z < rows; z++) {
		memcpy(out + z * SNAPSHOT_SIDE, buffer + from % per_word + z * 16,
		       16 * sizeof(*out));
	}
}

ALWAYS_INLINE void unpack_part(struct snapshot_part part, const uint64_t *indices, uint32_t bits,
			       const uint32_t *table, uint32_t *words)
{
	uint32_t per_word = 64 / bits;
	for (uint32_t y = 0; y < part.height; y++) {
		uint32_t from = part.from + y * 256;
		uint32_t *out = words + part.to + y * SNAPSHOT_LAYER;
		if (part.width == 16) {
			unpack_rows(indices, bits, from, part.depth, table, out);
			continue;
		}
		for (uint32_t z = 0; z < part.depth; z++, from += 16, out += SNAPSHOT_SIDE) {
			*out = table[indices[from / per_word] >> from % per_word * bits &
				     ((1U << bits) - 1)];
		}
	}
}

VECTOR_CLONES
static void expand_part(struct snapshot_part part, const struct section *section, uint32_t *table,
			uint32_t *words)
{
	uint32_t bits = section ? section->bits : 0;
	if (bits == 0) {
		fill_part(part, table[0], words);
		return;
	}
	for (uint32_t i = section->palette_count; i < 1U << bits; i++) {
		table[i] = table[0];
	}
	/* The usual widths are constants, so that their shifts and divisions are too. */
	if (bits == 4) {
		unpack_part(part, section->indices, 4, table, words);
	} else if (bits == 5) {
		unpack_part(part, section->indices, 5, table, words);
	} else if (bits == 6) {
		unpack_part(part, section->indices, 6, table, words);
	} else {
		unpack_part(part, section->indices, bits, table, words);
	}
}

void snapshot_words(const struct neighbourhood *around, snapshot_mapper *map, void *user,
		    uint32_t *words)
{
	uint32_t table[SECTION_CELLS];
	for (uint32_t i = 0; i < AROUND_SECTIONS; i++) {
		const struct section *section = around->sections[i];
		if (section) {
			assert(section->palette_count <= ARRAY_LEN(table));
			map(user, section->palette, section->palette_count, table);
		} else {
			state_id state = around->missing >> i & 1 ? STATE_MISSING : STATE_AIR;
			map(user, &state, 1, table);
		}
		expand_part(snapshot_part_of(i), section, table, words);
	}
}

static void map_to_itself(void *, const state_id *palette, uint32_t count, uint32_t *words)
{
	for (uint32_t i = 0; i < count; i++) {
		words[i] = palette[i];
	}
}

void snapshot_states(const struct neighbourhood *around, state_id *states)
{
	uint32_t words[SNAPSHOT_CELLS];
	snapshot_words(around, map_to_itself, nullptr, words);
	for (uint32_t i = 0; i < SNAPSHOT_CELLS; i++) {
		states[i] = (state_id)words[i];
	}
}

/* Light as an array that can be read without asking whether it is uniform. */
struct nibbles {
	const uint8_t *bytes;
	uint32_t mask;
};

static struct nibbles nibbles_of(struct section_light light, uint8_t spare[8])
{
	memset(spare, light.uniform * 17, 8);
	return light.nibbles ? (struct nibbles){light.nibbles, UINT32_MAX}
			     : (struct nibbles){spare, 0};
}

static inline bytes16 load_row(struct nibbles nibbles, uint32_t cell)
{
	typedef uint64_t words2 __attribute__((vector_size(16)));
	uint64_t row;
	memcpy(&row, nibbles.bytes + (cell / 2 & nibbles.mask), sizeof(row));
	return (bytes16)(words2){row, 0};
}

ALWAYS_INLINE void fill_light(struct snapshot_part part, uint8_t value, uint8_t *light)
{
	for (uint32_t y = 0; y < part.height; y++) {
		uint8_t *out = light + part.to + y * SNAPSHOT_LAYER;
		for (uint32_t z = 0; z < part.depth; z++, out += SNAPSHOT_SIDE) {
			if (part.width == 1) {
				*out = value;
			} else {
				memset(out, value, 16);
			}
		}
	}
}

ALWAYS_INLINE void light_rows(struct snapshot_part part, struct nibbles sky, struct nibbles block,
			      uint8_t *light)
{
	for (uint32_t y = 0; y < part.height; y++) {
		uint32_t cell = part.from + y * 256;
		uint8_t *out = light + part.to + y * SNAPSHOT_LAYER;
		for (uint32_t z = 0; z < part.depth; z++, cell += 16, out += SNAPSHOT_SIDE) {
			bytes16 high = load_row(sky, cell);
			bytes16 low = load_row(block, cell);
			bytes16 even = high << 4 | (low & 15);
			bytes16 odd = (high & 0xf0) | low >> 4;
			bytes16 row = __builtin_shufflevector(even, odd, 0, 16, 1, 17, 2, 18, 3, 19,
							      4, 20, 5, 21, 6, 22, 7, 23);
			memcpy(out, &row, sizeof(row));
		}
	}
}

ALWAYS_INLINE void light_singles(struct snapshot_part part, struct nibbles sky,
				 struct nibbles block, uint8_t *light)
{
	uint32_t shift = (part.from & 1) * 4;
	for (uint32_t y = 0; y < part.height; y++) {
		uint32_t byte = (part.from + y * 256) / 2;
		uint8_t *out = light + part.to + y * SNAPSHOT_LAYER;
		for (uint32_t z = 0; z < part.depth; z++, byte += 8, out += SNAPSHOT_SIDE) {
			*out = (uint8_t)(sky.bytes[byte & sky.mask] >> shift << 4 |
					 (block.bytes[byte & block.mask] >> shift & 15));
		}
	}
}

VECTOR_CLONES
void snapshot_light(const struct neighbourhood *around, uint8_t *light)
{
	for (uint32_t i = 0; i < AROUND_SECTIONS; i++) {
		const struct section *section = around->sections[i];
		struct section_light open = {.uniform = around->sky[i]};
		uint8_t spare[2][8];
		struct nibbles sky = nibbles_of(section ? section->sky : open, spare[0]);
		struct nibbles block = nibbles_of(
			section ? section->block_light : (struct section_light){}, spare[1]);
		struct snapshot_part part = snapshot_part_of(i);
		if (!sky.mask && !block.mask) {
			fill_light(part, (uint8_t)((spare[0][0] & 0xf0) | (spare[1][0] & 15)),
				   light);
		} else if (part.width == 16) {
			light_rows(part, sky, block, light);
		} else {
			light_singles(part, sky, block, light);
		}
	}
}

biome_id neighbourhood_biome(const struct neighbourhood *around, int x, int y, int z)
{
	const struct section *section = around->sections[around_index(x >> 4, y >> 4, z >> 4)];
	if (!section) {
		section = around->sections[AROUND_CENTRE];
		x = CLAMP(x, 0, 15);
		y = CLAMP(y, 0, 15);
		z = CLAMP(z, 0, 15);
	}
	return section ? section_biome(section, cell_of((struct block_pos){x, y, z}))
		       : BIOME_PLAINS;
}

void snapshot_biomes(const struct neighbourhood *around, biome_id *biomes)
{
	bool coarse = true;
	for (uint32_t i = 0; i < AROUND_SECTIONS; i++) {
		const struct section *section = around->sections[i];
		coarse &= !section || (!section->block_biomes && !section->flat_biomes);
	}
	for (int y = -1; y <= 16; y++) {
		for (int z = -1; z <= 16; z++, biomes += SNAPSHOT_SIDE) {
			/* With a biome for 4x4x4 blocks, most rows repeat an earlier one. */
			int back = y > 0 && (y & 3)   ? SNAPSHOT_LAYER
				   : z > 0 && (z & 3) ? SNAPSHOT_SIDE
						      : 0;
			if (coarse && back) {
				memcpy(biomes, biomes - back, SNAPSHOT_SIDE * sizeof(*biomes));
				continue;
			}
			for (int x = -1; x <= 16; x++) {
				biomes[x + 1] = neighbourhood_biome(around, x, y, z);
			}
		}
	}
}
