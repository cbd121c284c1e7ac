#include "pack/swamp.h"

#include <math.h>
#include <stdlib.h>

constexpr int SEED = 2345;
constexpr double SCALE = 0.0225;
constexpr double PATCH_BELOW = -0.1;

void swamp_noise_init(struct swamp_noise *noise)
{
	/* java.util.Random is the generator of nrand48(), with its seed scrambled. */
	uint64_t seed = SEED ^ UINT64_C(0x5deece66d);
	unsigned short state[3] = {(unsigned short)seed, (unsigned short)(seed >> 16),
				   (unsigned short)(seed >> 32)};
	struct drand48_data generator = {};
	long bits;
	/* The game first draws three doubles, for an offset that this noise does not use. */
	for (int i = 0; i < 6; i++) {
		nrand48_r(state, &generator, &bits);
	}
	for (int i = 0; i < 256; i++) {
		noise->order[i] = (uint8_t)i;
	}
	for (int i = 0; i < 256; i++) {
		int64_t bound = 256 - i;
		nrand48_r(state, &generator, &bits);
		int64_t other = i + (bound & (bound - 1) ? bits % bound : bits * bound >> 31);
		uint8_t swapped = noise->order[i];
		noise->order[i] = noise->order[other];
		noise->order[other] = swapped;
	}
}

bool swamp_is_patch(const struct swamp_noise *noise, int32_t x, int32_t z)
{
	static const int8_t gradients[12][2] = {{1, 1}, {-1, 1}, {1, -1}, {-1, -1},
						{1, 0}, {-1, 0}, {1, 0},  {-1, 0},
						{0, 1}, {0, -1}, {0, 1},  {0, -1}};
	const double skew = (sqrt(3) - 1) / 2;
	const double unskew = (3 - sqrt(3)) / 6;
	double u = x * SCALE;
	double v = z * SCALE;
	int32_t cell_u = (int32_t)floor(u + (u + v) * skew);
	int32_t cell_v = (int32_t)floor(v + (u + v) * skew);
	bool lower = u - cell_u > v - cell_v;
	double sum = 0;
	for (int corner = 0; corner < 3; corner++) {
		int32_t i = cell_u + (corner == 2 || (corner == 1 && lower));
		int32_t j = cell_v + (corner == 2 || (corner == 1 && !lower));
		double du = u - i + (i + j) * unskew;
		double dv = v - j + (i + j) * unskew;
		double reach = fmax(0.5 - du * du - dv * dv, 0);
		const int8_t *gradient =
			gradients[noise->order[(i + noise->order[j & 255]) & 255] % 12];
		sum += reach * reach * reach * reach * (gradient[0] * du + gradient[1] * dv);
	}
	return 70 * sum < PATCH_BELOW;
}
