/* The patches of a swamp's grass: simplex noise from a seed that is the same in every world. */
#pragma once

#include <stdint.h>

struct swamp_noise {
	uint8_t order[256];
};

void swamp_noise_init(struct swamp_noise *noise);
bool swamp_is_patch(const struct swamp_noise *noise, int32_t x, int32_t z);
