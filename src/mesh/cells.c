#include "mesh/cells.h"

#include "base/alloc.h"
#include "pack/pack.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

constexpr int KIND_LIMIT = 65536;
/* More than this are forgotten between runs, so that a run always has room. */
constexpr int KINDS_KEPT = 16384;

static const struct block nothing;

void cells_begin(struct cells *cells, struct pack *pack, const struct neighbourhood *around)
{
	cells->around = around;
	cells->pack = pack;
	cells->error = 0;
	cells->kind_count = cells->lasting_kinds ? cells->lasting_kinds : cells->kind_count;
	cells->lasting_kinds = 0;
	if (cells->kind_count > 0 && cells->kind_count <= KINDS_KEPT &&
	    cells->pack_generation == pack_generation(pack)) {
		return;
	}
	if (cells->kind_count > 0) {
		memset(cells->state_words, 0, sizeof(cells->state_words));
	}
	cells->pack_generation = pack_generation(pack);
	cells->kind_count = 0;
	cells_add_kind(cells, &(struct kind){.block = &nothing}); /* word 0: a hidden cell */
}

void cells_finish(struct cells *cells)
{
	free(cells->kinds);
}

static uint32_t model_traits(const struct kind *kind)
{
	const struct block *block = kind->block;
	bool whole = (kind->show & SHOW_FACES) == SHOW_FACES;
	uint32_t traits = (block->flags & BLOCK_SHADES ? CELL_SHADES : 0) |
			  (block->flags & BLOCK_SOLID ? CELL_SOLID : 0);
	if ((block->flags & BLOCK_OPAQUE) && kind->covering == SHOW_FACES) {
		traits |= CELL_OPAQUE;
	} else {
		for (enum face face = 0; face < FACE_COUNT; face++) {
			traits |= block->kin || kind_cover(kind, face) ? CELL_COVERS : 0;
		}
	}
	/* The game lights whatever glows flatly, which the cube path does not do. */
	if ((block->flags & BLOCK_CUBE) && whole && !block->emission && !kind->appended) {
		traits |= CELL_CUBE;
	} else if (block->part_count > 0 || kind->appended) {
		traits |= CELL_MODEL;
	}
	return traits;
}

uint32_t cells_add_kind(struct cells *cells, const struct kind *kind)
{
	int error = cells->kind_count == KIND_LIMIT
			    ? -E2BIG
			    : alloc_reserve(&cells->kinds, &cells->kind_capacity,
					    cells->kind_count + 1, sizeof(*kind));
	if (error) {
		cells->error = error;
		return 0;
	}
	uint32_t word = (uint32_t)cells->kind_count << 16;
	cells->kinds[cells->kind_count++] = *kind;
	if (kind->show & SHOW_MODEL) {
		word |= model_traits(kind);
	}
	if ((kind->show & SHOW_FLUID) && kind->fluid != FLUID_NONE) {
		word |= kind->fluid == FLUID_WATER ? CELL_WATER : CELL_LAVA;
	}
	return word;
}

void kind_set_block(struct kind *kind, const struct block *block)
{
	kind->block = block;
	kind->measured = false;
	if (!kind->tints_all) {
		kind->tint = block->tint;
		kind->tint_color = block->tint_color;
	}
}

static uint32_t add_state(struct cells *cells, state_id state)
{
	const struct block *block =
		state == STATE_MISSING ? &nothing : pack_block(cells->pack, state);
	if (block->flags & BLOCK_POSTPONED) {
		cells->error = -ENOMEM;
		return 0;
	}
	struct kind kind = {.show = SHOW_ALL,
			    .covering = SHOW_FACES,
			    .fluid = block->fluid,
			    .fluid_level = block->fluid_level};
	kind_set_block(&kind, block);
	uint32_t word = cells_add_kind(cells, &kind);
	/* Water does not slope down to the edge of what is loaded. */
	word |= word && state == STATE_MISSING ? CELL_SOLID : 0;
	return cells->state_words[state] = word;
}

void cells_map_states(void *user, const state_id *palette, uint32_t count, uint32_t *words)
{
	struct cells *cells = user;
	for (uint32_t i = 0; i < count; i++) {
		uint32_t word = cells->state_words[palette[i]];
		words[i] = word ? word : add_state(cells, palette[i]);
	}
}

VECTOR_CLONES
void cells_add_light(struct cells *cells, uint8_t min_sky, uint8_t min_block)
{
	uint8_t light[SNAPSHOT_CELLS];
	snapshot_light(cells->around, light);
	for (uint32_t i = 0; (min_sky || min_block) && i < SNAPSHOT_CELLS; i++) {
		light[i] = (uint8_t)(MAX(light[i] & 0xf0, min_sky << 4) |
				     MAX(light[i] & 15, min_block));
	}
	/* A multiple of every vector width first, which the compiler needs to vectorise it. */
	uint32_t i = 0;
	for (; i < (SNAPSHOT_CELLS & ~31U); i++) {
		cells->words[i] |= light[i];
	}
	for (; i < SNAPSHOT_CELLS; i++) {
		cells->words[i] |= light[i];
	}
}

VECTOR_CLONES
void cells_collect(const struct cells *cells, uint32_t trait, struct rows *rows)
{
	int shift = __builtin_ctz(trait);
	for (int y = 0; y < SNAPSHOT_SIDE; y++) {
		/* Three vectors cover the eighteen rows, the last overlapping the second. */
		words8 sum[3] = {{}};
#pragma GCC unroll 6
		for (int z = SNAPSHOT_SIDE - 1; z >= 0; z--) {
			const uint32_t *words = cells->words + snapshot_index(-1, y - 1, z - 1);
			sum[0] += sum[0] + (*(const words8 *)words & trait);
			sum[1] += sum[1] + (*(const words8 *)(words + 8) & trait);
			sum[2] += sum[2] + (*(const words8 *)(words + 10) & trait);
		}
		*(words8 *)rows->bits[y] = sum[0] >> shift;
		*(words8 *)(rows->bits[y] + 8) = sum[1] >> shift;
		*(words8 *)(rows->bits[y] + 10) = sum[2] >> shift;
	}
}

VECTOR_CLONES
void rows_select(const struct rows *rows, const struct rows *blockers, enum face face,
		 struct cell_set *set)
{
	const int8_t *step = face_step(face);
	for (int y = 0; y < 16; y++) {
		for (int x = 0; x < 16; x += 8) {
			words8 bits = *(const words8 *)&rows->bits[y + 1][x + 1] >> 1;
			if (blockers) {
				const uint32_t *beyond =
					&blockers->bits[y + 1 + step[1]][x + 1 + step[0]];
				bits &= ~(*(const words8 *)beyond >> (1 + step[2]));
			}
			*(halves8 *)&set->rows[y << 4 | x] = __builtin_convertvector(bits, halves8);
		}
	}
}

VECTOR_CLONES
uint32_t cell_set_list(const struct cell_set *set, uint16_t *list)
{
	uint8_t offsets[64];
	for (uint8_t bit = 0; bit < 64; bit++) {
		offsets[bit] = (uint8_t)(bit << 4 | bit >> 4);
	}
	uint32_t count = 0;
	for (uint32_t row = 0; row < 256; row += 4) {
		uint64_t bits;
		memcpy(&bits, &set->rows[row], sizeof(bits));
		uint32_t first = (row & 0xf0) << 4 | (row & 15);
		uint16_t *out = list + count;
		count += (uint32_t)__builtin_popcountll(bits);
		/* Four at a time, to spare branches. Those past the last are overwritten. */
		for (; bits; out += 4) {
#pragma GCC unroll 4
			for (int i = 0; i < 4; i++, bits &= bits - 1) {
				out[i] = (uint16_t)(first + offsets[__builtin_ctzll(
								    bits | UINT64_C(1) << 63)]);
			}
		}
	}
	return count;
}

const struct face_cover *kind_cover(const struct kind *kind, enum face face)
{
	static const struct face_cover full = {{0xffff, 0xffff, 0xffff, 0xffff, 0xffff, 0xffff,
						0xffff, 0xffff, 0xffff, 0xffff, 0xffff, 0xffff,
						0xffff, 0xffff, 0xffff, 0xffff}};
	if (!(kind->covering >> face & 1)) {
		return nullptr;
	}
	if (kind->block->full_faces >> face & 1) {
		return &full;
	}
	return kind->covering == SHOW_FACES ? kind->block->cover[face] : nullptr;
}

bool cells_face_covered(const struct cells *cells, const struct kind *kind, enum face face,
			uint32_t beyond)
{
	if (!(beyond & CELL_COVERS)) {
		return beyond & CELL_OPAQUE;
	}
	const struct kind *other = cells_kind(cells, beyond);
	const struct block *block = kind->block;
	enum face back = face ^ 1;
	uint32_t hiding = other->block->full_faces;
	if (block->kin && block->kin == other->block->kin && (block->kin_faces >> face & 1)) {
		hiding |= other->block->kin_faces;
	}
	if ((hiding & other->covering) >> back & 1) {
		return true;
	}
	const struct face_cover *own = block->full_faces >> face & 1 ? nullptr : block->cover[face];
	const struct face_cover *theirs = own ? kind_cover(other, back) : nullptr;
	uint32_t exposed = !theirs;
	for (int v = 0; theirs && v < 16; v++) {
		exposed |= own->rows[v] & ~(uint32_t)theirs->rows[v];
	}
	return !exposed;
}
