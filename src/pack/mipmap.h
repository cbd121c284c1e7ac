/* Averaging texels: in nearly linear light, and by alpha, so that holes darken nothing. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* A cutout shows where its alpha is at least this. */
#define MIPMAP_CUTOFF 128

struct texel_sum {
	uint64_t squares[3], color_weight;
	uint64_t alpha, weight;
};

static inline void texel_sum_add(struct texel_sum *sum, const uint8_t texel[4], uint32_t weight)
{
	/* A hole counts a very little, so that holes alone still have a colour. */
	uint64_t color_weight = (uint64_t)weight * (texel[3] ? texel[3] * 256u : 1u);
	for (int i = 0; i < 3; i++) {
		sum->squares[i] += color_weight * texel[i] * texel[i];
	}
	sum->color_weight += color_weight;
	sum->alpha += (uint64_t)weight * texel[3];
	sum->weight += weight;
}

static inline void texel_sum_mean(const struct texel_sum *sum, uint8_t mean[4])
{
	float scale = 1 / (float)sum->color_weight;
	for (int i = 0; i < 3; i++) {
		mean[i] = (uint8_t)(sqrtf((float)sum->squares[i] * scale) + 0.5f);
	}
	mean[3] = (uint8_t)((sum->alpha + sum->weight / 2) / sum->weight);
}

/*
 * Appends every smaller level to the square of RGBA at `pixels`. In a cutout, alpha is set so
 * that the same share of each level passes the cutoff: it neither thins nor fills with distance.
 */
void mipmap_build(uint8_t *pixels, uint32_t side, bool cutout);
