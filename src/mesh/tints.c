#include "mesh/tints.h"

#include <string.h>

constexpr int RADIUS = 2;
constexpr int WINDOW = 2 * RADIUS + 1;
constexpr int SIDE = 16 + 2 * RADIUS;
constexpr int CHANNEL_BITS = 21;

void tints_begin(struct tints *tints, const struct neighbourhood *around)
{
	memset(tints->ready, 0, sizeof(tints->ready));
	tints->layer_shift = tints->square_shift = 2;
	for (uint32_t i = AROUND_COLUMNS; i < 2 * AROUND_COLUMNS; i++) {
		const struct section *section = around->sections[i];
		if (section && section->block_biomes) {
			tints->layer_shift = 0;
		}
		if (section && (section->block_biomes || section->flat_biomes)) {
			tints->square_shift = 0;
		}
	}
}

/* The three channels, far enough apart to be summed together. */
static uint64_t spread(uint32_t color)
{
	return (color & 0xff) | (uint64_t)(color >> 8 & 0xff) << CHANNEL_BITS |
	       (uint64_t)(color >> 16 & 0xff) << 2 * CHANNEL_BITS;
}

static uint32_t mean(uint64_t sum)
{
	uint32_t color = 0xff000000;
	for (int c = 0; c < 3; c++) {
		color |= (uint32_t)(sum >> c * CHANNEL_BITS & 0xffff) / (WINDOW * WINDOW) << c * 8;
	}
	return color;
}

static void blur(uint64_t samples[SIDE][SIDE], uint32_t *colors)
{
	for (int z = 0; z < SIDE; z++) {
		uint64_t *row = samples[z];
		for (int x = 0; x < 16; x++) {
			row[x] += row[x + 1] + row[x + 2] + row[x + 3] + row[x + 4];
		}
	}
	for (int z = 0; z < 16; z++) {
		for (int x = 0; x < 16; x++) {
			colors[z << 4 | x] =
				mean(samples[z][x] + samples[z + 1][x] + samples[z + 2][x] +
				     samples[z + 3][x] + samples[z + 4][x]);
		}
	}
}

/* The biomes that a layer's colours depend on, one for each square of `1 << shift` blocks. */
struct biome_grid {
	biome_id biomes[SIDE][SIDE];
	int first; /* the square of the coordinate -RADIUS */
	bool uniform;
};

static void read_biomes(struct biome_grid *grid, const struct neighbourhood *around, int y,
			uint32_t shift)
{
	grid->first = -RADIUS >> shift;
	grid->uniform = true;
	int count = ((15 + RADIUS) >> shift) - grid->first + 1;
	for (int z = 0; z < count; z++) {
		for (int x = 0; x < count; x++) {
			grid->biomes[z][x] =
				neighbourhood_biome(around, (x + grid->first) * (1 << shift), y,
						    (z + grid->first) * (1 << shift));
			grid->uniform &= grid->biomes[z][x] == grid->biomes[0][0];
		}
	}
}

void tints_prepare(struct tints *tints, const struct cells *cells, enum tint tint, uint32_t layer)
{
	uint32_t shift = tints->square_shift;
	struct biome_grid grid;
	read_biomes(&grid, cells->around, (int)(layer << tints->layer_shift), shift);
	struct block_pos origin = cells_block_pos(cells, 0);
	biome_id biome = grid.biomes[0][0];
	bool varies = pack_biome_tint_varies(cells->pack, biome, tint);
	uint64_t color = spread(pack_biome_tint(cells->pack, biome, tint, origin.x, origin.z));
	tints->ready[tint] |= (uint16_t)(1 << layer);
	if (grid.uniform && !varies) {
		tints->masks[tint][layer] = 0;
		tints->colors[tint][layer][0] = mean(color * WINDOW * WINDOW);
		return;
	}
	uint64_t samples[SIDE][SIDE];
	for (int z = -RADIUS; z < 16 + RADIUS; z++) {
		const biome_id *row = grid.biomes[(z >> shift) - grid.first];
		for (int x = -RADIUS; x < 16 + RADIUS; x++) {
			if (varies || row[(x >> shift) - grid.first] != biome) {
				biome = row[(x >> shift) - grid.first];
				varies = pack_biome_tint_varies(cells->pack, biome, tint);
				color = spread(pack_biome_tint(cells->pack, biome, tint,
							       origin.x + x, origin.z + z));
			}
			samples[z + RADIUS][x + RADIUS] = color;
		}
	}
	tints->masks[tint][layer] = 255;
	blur(samples, tints->colors[tint][layer]);
}
