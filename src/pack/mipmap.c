#include "pack/mipmap.h"

#include "base/util.h"

static void halve(const uint8_t *from, size_t side, uint8_t *to)
{
	for (size_t y = 0; y < side; y += 2) {
		for (size_t x = 0; x < side; x += 2, to += 4) {
			struct texel_sum sum = {0};
			for (size_t i = 0; i < 4; i++) {
				texel_sum_add(&sum, from + ((y + i / 2) * side + x + i % 2) * 4, 1);
			}
			texel_sum_mean(&sum, to);
		}
	}
}

static void keep_coverage(uint8_t *pixels, size_t count, float coverage)
{
	uint32_t histogram[256] = {0};
	for (size_t i = 0; i < count; i++) {
		histogram[pixels[i * 4 + 3]]++;
	}
	/* The cutoff that lets through the number of texels nearest to the wanted one. */
	float wanted = coverage * (float)count;
	float best_miss = wanted;
	uint32_t cutoff = 256;
	uint32_t passing = 0;
	for (uint32_t alpha = 255; alpha > 0; alpha--) {
		passing += histogram[alpha];
		float miss = fabsf((float)passing - wanted);
		if (histogram[alpha] && miss <= best_miss) {
			best_miss = miss;
			cutoff = alpha;
		}
	}
	for (size_t i = 0; i < count; i++) {
		uint8_t *alpha = &pixels[i * 4 + 3];
		*alpha = *alpha >= cutoff ? 255 : (uint8_t)(*alpha * (MIPMAP_CUTOFF - 1u) / cutoff);
	}
}

void mipmap_build(uint8_t *pixels, uint32_t side, bool cutout)
{
	size_t count = (size_t)side * side;
	size_t alpha = 0;
	for (size_t i = 0; cutout && i < count; i++) {
		alpha += pixels[i * 4 + 3];
	}
	float coverage = (float)alpha / 255 / (float)count;
	for (size_t size = side; size > 0; pixels += size * size * 4, size /= 2) {
		if (size > 1) {
			halve(pixels, size, pixels + size * size * 4);
		}
		if (cutout) {
			keep_coverage(pixels, size * size, coverage);
		}
	}
}
