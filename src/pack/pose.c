#include "pack/pose.h"

#include <stdlib.h>

mat4s pose_turn(mat4s pose, float x, float y, float z)
{
	if (z != 0) {
		pose = glms_rotate_z(pose, glm_rad(z));
	}
	if (y != 0) {
		pose = glms_rotate_y(pose, glm_rad(y));
	}
	return x != 0 ? glms_rotate_x(pose, glm_rad(x)) : pose;
}

void pose_read_numbers(const char *text, float *numbers, size_t limit)
{
	for (size_t i = 0; i < limit; i++) {
		char *end;
		float number = strtof(text, &end);
		if (end == text) {
			return;
		}
		numbers[i] = number;
		text = end;
	}
}
