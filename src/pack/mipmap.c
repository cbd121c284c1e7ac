#include "pack/mipmap.h"

#include "base/util.h"

#include <string.h>

VECTOR_CLONES static void halve(const uint8_t *from, size_t side, uint8_t *to)
{
	for (size_t y = 0; y < side; y += 2) {
		for (size_t x = 0; x < side; x += 2, to += 4) {
			const uint8_t *upper = from + (y * side + x) * 4;
			struct texel_sum sum = {};
			texel_sum_add(&sum, upper, 1);
			texel_sum_add(&sum, upper + 4, 1);
			texel_sum_add(&sum, upper + side * 4, 1);
			texel_sum_add(&sum, upper + side * 4 + 4, 1);
			texel_sum_mean(&sum, to);
		}
	}
}

static void enlarge(const uint8_t *from, size_t side, uint8_t *to)
{
	for (size_t y = 0; y < side; y++, from += side * 4, to += side * 16) {
		for (size_t x = 0; x < side; x++) {
			memcpy(to + x * 8, from + x * 4, 4);
			memcpy(to + x * 8 + 4, from + x * 4, 4);
		}
		memcpy(to + side * 8, to, side * 8);
	}
}

/* The cutoff that lets through the number of texels nearest to the wanted one. */
static uint32_t find_cutoff(const uint8_t *pixels, size_t count, float wanted)
{
	uint32_t histogram[256] = {};
	for (size_t i = 0; i < count; i++) {
		histogram[pixels[i * 4 + 3]]++;
	}
	uint32_t cutoff = 256;
	uint32_t passing = 0;
	while (cutoff > 1 && (float)passing + (float)histogram[cutoff - 1] / 2 <= wanted) {
		passing += histogram[--cutoff];
	}
	return cutoff;
}

static void move_cutoff(uint8_t *pixels, size_t count, uint32_t cutoff)
{
	uint32_t scale = ((MIPMAP_CUTOFF - 1) << 16) / cutoff;
	for (size_t i = 0; i < count; i++) {
		uint8_t *alpha = &pixels[i * 4 + 3];
		*alpha = *alpha >= cutoff ? 255 : (uint8_t)(*alpha * scale >> 16);
	}
}

void mipmap_reduce(uint8_t *chain, uint32_t side, bool cutout)
{
	size_t alpha = 0;
	for (size_t i = 0; cutout && i < (size_t)side * side; i++) {
		alpha += chain[i * 4 + 3];
	}
	float covered = (float)alpha / 255;
	for (size_t size = side; size > 0; size /= 2) {
		uint8_t *pixels = chain + mipmap_offset(side, size);
		if (size > 1) {
			halve(pixels, size, pixels + size * size * 4);
		}
		if (cutout && size < side) {
			covered /= 4;
			move_cutoff(pixels, size * size, find_cutoff(pixels, size * size, covered));
		}
	}
}

void mipmap_enlarge(uint8_t *chain, uint32_t side, uint32_t given)
{
	for (size_t size = given; size < side; size *= 2) {
		enlarge(chain + mipmap_offset(side, size), size,
			chain + mipmap_offset(side, size * 2));
	}
}

VECTOR_CLONES void mipmap_mix(const uint8_t *now, const uint8_t *next, uint8_t share, size_t bytes,
			      uint8_t *restrict out)
{
	for (size_t i = 0; i < bytes; i++) {
		out[i] = (uint8_t)((now[i] * (256 - share) + next[i] * share) >> 8);
	}
}
