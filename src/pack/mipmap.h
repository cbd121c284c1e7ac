/* Averaging texels: in nearly linear light, and by alpha, so that holes darken nothing. */
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdint.h>

/* A cutout shows where its alpha is at least this. */
constexpr int MIPMAP_CUTOFF = 128;

typedef float texel_floats __attribute__((vector_size(16)));
typedef int32_t texel_ints __attribute__((vector_size(16)));

/* Lane by lane: the squares of red, green and blue, and alpha itself. */
struct texel_sum {
	texel_floats values, weights;
};

static inline void texel_sum_add(struct texel_sum *sum, const uint8_t texel[4], float weight)
{
	const texel_floats colors = {1, 1, 1, 0};
	texel_floats value = __builtin_convertvector(
		((texel_ints){texel[0], texel[1], texel[2], texel[3]}), texel_floats);
	/* A hole counts a very little, so that holes alone still have a colour. */
	texel_floats weights = (value[3] * colors + 1 / 256.0f) * weight;
	sum->values += value * (value * colors + (1 - colors)) * weights;
	sum->weights += weights;
}

static inline void texel_sum_mean(const struct texel_sum *sum, uint8_t mean[4])
{
	texel_floats value = sum->values / sum->weights;
	for (int i = 0; i < 3; i++) {
		mean[i] = (uint8_t)(sqrtf(value[i]) + 0.5f);
	}
	mean[3] = (uint8_t)(value[3] + 0.5f);
}

/* Where the level of side `level_side` begins in the chain of a square of `side`. */
static inline size_t mipmap_offset(size_t side, size_t level_side)
{
	return (side * side - level_side * level_side) / 3 * 16;
}

static inline size_t mipmap_bytes(size_t side)
{
	return mipmap_offset(side, 1) + 4;
}

/*
 * Fills in a chain of RGBA levels from its first. In a cutout, alpha is set so that the same share
 * of each level passes the cutoff: it neither thins nor fills with distance.
 */
void mipmap_reduce(uint8_t *chain, uint32_t side, bool cutout);
/* Fills in the levels that are larger than the one of side `given`. */
void mipmap_enlarge(uint8_t *chain, uint32_t side, uint32_t given);
/* Mixes in 256ths of `next`, channel by channel, as the game does between frames. */
void mipmap_mix(const uint8_t *now, const uint8_t *next, uint8_t share, size_t bytes, uint8_t *out);
