#include "cull/order.h"

#include "base/util.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double steps[ORDER_TIERS] = {0.125, 1, 4, 16};

uint32_t order_tier(struct section_pos eye, struct section_pos pos, uint32_t level)
{
	int32_t range = MAX(abs(eye.x - pos.x), MAX(abs(eye.y - pos.y), abs(eye.z - pos.z)));
	return level ? ORDER_TIERS - 1 : (uint32_t)((range > 1) + (range > 4) + (range > 10));
}

static double snap(double value, uint32_t tier)
{
	return (floor(value / steps[tier]) + 0.5) * steps[tier];
}

bool order_tier_moved(uint32_t tier, const struct camera *before, const struct camera *now)
{
	return snap(before->x, tier) != snap(now->x, tier) ||
	       snap(before->y, tier) != snap(now->y, tier) ||
	       snap(before->z, tier) != snap(now->z, tier);
}

void order_eye(const struct camera *camera, struct section_pos pos, uint32_t level, uint32_t tier,
	       float eye[3])
{
	double scale = 1.0 / (1U << level);
	double local[3] = {camera->x * scale - pos.x * 16.0, camera->y * scale - pos.y * 16.0,
			   camera->z * scale - pos.z * 16.0};
	for (int i = 0; i < 3; i++) {
		/* Near by it is the true distance that orders quads within a cell. */
		bool beside = tier == 0 || (local[i] >= 0 && local[i] < 16);
		eye[i] = beside ? (float)snap(local[i], tier) : local[i] < 0 ? -16.0F : 32.0F;
	}
}

void order_quads(const float (*centres)[3], uint32_t count, const float eye[3], uint32_t *order,
		 uint64_t *scratch)
{
	uint64_t *items = scratch;
	uint64_t *spare = scratch + count;
	for (uint32_t i = 0; i < count; i++) {
		float x = centres[i][0] - eye[0];
		float y = centres[i][1] - eye[1];
		float z = centres[i][2] - eye[2];
		float squared = x * x + y * y + z * z;
		uint32_t bits; /* of a positive float, which rise as it does */
		memcpy(&bits, &squared, sizeof(bits));
		items[i] = (uint64_t)~bits << 32 | i;
	}
	/* A radix sort on the top 24 bits. */
	for (int shift = 40; shift < 64; shift += 8) {
		uint32_t starts[257] = {};
		for (uint32_t i = 0; i < count; i++) {
			starts[(items[i] >> shift & 255) + 1]++;
		}
		for (int digit = 0; digit < 256; digit++) {
			starts[digit + 1] += starts[digit];
		}
		for (uint32_t i = 0; i < count; i++) {
			spare[starts[items[i] >> shift & 255]++] = items[i];
		}
		uint64_t *sorted = spare;
		spare = items;
		items = sorted;
	}
	for (uint32_t i = 0; i < count; i++) {
		order[i] = (uint32_t)items[i];
	}
}
