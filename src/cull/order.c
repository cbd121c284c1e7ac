#include "cull/order.h"

#include "base/util.h"

#include <math.h>
#include <string.h>

void order_eye(const struct camera *camera, struct section_pos pos, uint32_t level, float eye[3])
{
	double scale = 1.0 / (1U << level);
	double local[3] = {camera->x * scale - pos.x * 16.0, camera->y * scale - pos.y * 16.0,
			   camera->z * scale - pos.z * 16.0};
	double range = MAX(fabs(local[0] - 8), MAX(fabs(local[1] - 8), fabs(local[2] - 8)));
	double step = range < 24 ? 0.125 : range < 96 ? 1 : range < 256 ? 4 : 16;
	for (int i = 0; i < 3; i++) {
		double inside = CLAMP(local[i], -16.0, 31.0);
		/* Near by it is the true distance that orders quads within a cell. */
		inside = range < 24 || (inside >= 0 && inside < 16) ? inside
			 : inside < 0                               ? -16
								    : 31;
		eye[i] = (float)((floor(inside / step) + 0.5) * step);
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
		uint32_t starts[257] = {0};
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
