/* What a section hides: its opaque cells, and which of its sides are joined by open ones. */
#include "mesh/stages.h"

/* Sixteen rows along z, one for each x. */
typedef uint16_t layer __attribute__((vector_size(32), aligned(2), may_alias));
typedef uint64_t layer_words __attribute__((vector_size(32)));

ALWAYS_INLINE bool is_empty(const layer *cells)
{
	layer_words words = (layer_words)*cells;
	return (words[0] | words[1] | words[2] | words[3]) == 0;
}

static inline uint32_t side_if(bool touched, enum face face)
{
	return (uint32_t)touched << face;
}

/* Grows `cells` to all that they touch of `open`, within one layer. */
ALWAYS_INLINE void spread(layer *cells, const layer *open)
{
	const layer none = {};
	for (layer grown = *cells, added = grown; !is_empty(&added); *cells = grown) {
		/* The carry of an addition runs to the end of a row of open cells. */
		grown |= ((*open + grown) ^ *open) & *open;
		grown |= grown >> 1 & *open;
		grown |= grown >> 2 & *open & *open >> 1;
		grown |= __builtin_shufflevector(grown, none, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12,
						 13, 14, 15, 16) &
			 *open;
		grown |= __builtin_shufflevector(none, grown, 15, 16, 17, 18, 19, 20, 21, 22, 23,
						 24, 25, 26, 27, 28, 29, 30) &
			 *open;
		added = grown ^ *cells;
	}
}

/* Takes the cells joined to `start` out of `open`, and returns the sides that they touch. */
ALWAYS_INLINE uint32_t flood(layer *open, int start_y, const layer *start)
{
	layer seeds[16] = {{}};
	layer outline = {};
	uint32_t sides = 0;
	seeds[start_y] = *start;
	for (uint32_t waiting = 1U << start_y; waiting;) {
		int y = __builtin_ctz(waiting);
		waiting &= waiting - 1;
		layer cells = seeds[y] & open[y];
		if (is_empty(&cells)) {
			continue;
		}
		spread(&cells, &open[y]);
		open[y] &= ~cells;
		outline |= cells;
		sides |= side_if(y == 0, FACE_DOWN) | side_if(y == 15, FACE_UP);
		for (int next = y - 1; next <= y + 1; next += 2) {
			if (next >= 0 && next < 16) {
				seeds[next] |= cells;
				waiting |= 1U << next;
			}
		}
	}
	layer north = outline & 1;
	layer south = outline >> 15;
	return sides | side_if(!is_empty(&north), FACE_NORTH) |
	       side_if(!is_empty(&south), FACE_SOUTH) | side_if(outline[0], FACE_WEST) |
	       side_if(outline[15], FACE_EAST);
}

static uint64_t joined(uint32_t sides)
{
	uint64_t pairs = 0;
	for (int face = 0; face < FACE_COUNT; face++) {
		pairs |= (uint64_t)(sides >> face & 1) * sides << face * FACE_COUNT;
	}
	return pairs;
}

VECTOR_CLONES
uint64_t connectivity_of(const struct cell_set *occluders)
{
	const layer rim = {0xffff, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001,
			   0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0xffff};
	layer open[16];
	for (int y = 0; y < 16; y++) {
		open[y] = ~*(const layer *)&occluders->rows[y << 4];
	}
	uint64_t pairs = 0;
	for (int y = 15; y >= 0 && pairs != CONNECTIVITY_OPEN;) {
		layer outer = open[y] & (rim | (uint16_t)(y == 0 || y == 15 ? 0xffff : 0));
		if (is_empty(&outer)) {
			y--;
			continue;
		}
		int x = 0;
		while (!outer[x]) {
			x++;
		}
		layer start = {};
		start[x] = outer[x] & (uint16_t)-outer[x];
		pairs |= joined(flood(open, y, &start));
	}
	return pairs;
}

/* Swaps the two off-diagonal blocks of each square of 2 * `size` rows and bits. */
ALWAYS_INLINE void swap_blocks(layer *rows, const layer *partners, int size, uint16_t low_bits)
{
	const layer index = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
	layer later = (layer)((index & (uint16_t)size) != 0);
	layer kept = low_bits ^ later;
	*rows = (*rows & kept) |
		(((*partners << size & ~later) | (*partners >> size & later)) & ~kept);
}

/* The mesher's rows run along z, and a mesh's along x. */
VECTOR_CLONES
void occluders_turn(const struct cell_set *set, uint16_t *occluders)
{
	for (int y = 0; y < 16; y++) {
		layer r = *(const layer *)&set->rows[y << 4];
		layer p = __builtin_shufflevector(r, r, 8, 9, 10, 11, 12, 13, 14, 15, 0, 1, 2, 3, 4,
						  5, 6, 7);
		swap_blocks(&r, &p, 8, 0x00ff);
		p = __builtin_shufflevector(r, r, 4, 5, 6, 7, 0, 1, 2, 3, 12, 13, 14, 15, 8, 9, 10,
					    11);
		swap_blocks(&r, &p, 4, 0x0f0f);
		p = __builtin_shufflevector(r, r, 2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12,
					    13);
		swap_blocks(&r, &p, 2, 0x3333);
		p = __builtin_shufflevector(r, r, 1, 0, 3, 2, 5, 4, 7, 6, 9, 8, 11, 10, 13, 12, 15,
					    14);
		swap_blocks(&r, &p, 1, 0x5555);
		*(layer *)&occluders[y << 4] = r;
	}
}
