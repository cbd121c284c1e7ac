#include "client/values.h"

#include "base/numbers.h"
#include "base/util.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, " \t");
}

bool value_number(const char *text, double low, double high, double *number)
{
	return numbers_parse(text, number, 1) == 1 && *number >= low && *number <= high;
}

static bool inside_world(const double position[3])
{
	return MAX(MAX(fabs(position[0]), fabs(position[1])), fabs(position[2])) <=
	       COORDINATE_LIMIT;
}

bool value_block_pos(const char *text, struct block_pos *pos)
{
	double at[3];
	if (numbers_parse(text, at, 3) != 3 || !inside_world(at)) {
		return false;
	}
	*pos = (struct block_pos){(int32_t)floor(at[0]), (int32_t)floor(at[1]),
				  (int32_t)floor(at[2])};
	return true;
}

bool value_camera(const char *text, bool angles_optional, struct camera *camera)
{
	double at[5] = {0, 0, 0, camera->yaw, camera->pitch};
	size_t count = numbers_parse(text, at, 5);
	if ((count != 5 && !(angles_optional && count == 3)) || !inside_world(at) ||
	    fabs(at[4]) > 90) {
		return false;
	}
	*camera = (struct camera){at[0], at[1], at[2], fmod(at[3], 360), at[4], camera->fov};
	return true;
}

const char *value_clock(const char *text, uint32_t *minutes)
{
	text = skip_blanks(text);
	size_t digits = strspn(text, "0123456789");
	if (digits < 1 || digits > 2 || text[digits] != ':' ||
	    strspn(text + digits + 1, "0123456789") != 2) {
		return nullptr;
	}
	uint32_t hour = (uint32_t)strtoul(text, nullptr, 10);
	uint32_t minute = (uint32_t)strtoul(text + digits + 1, nullptr, 10);
	*minutes = (hour * 60 + minute) % (24 * 60);
	return minute < 60 && hour * 60 + minute <= 24 * 60 ? skip_blanks(text + digits + 3)
							    : nullptr;
}

bool value_time(const char *text, int32_t *ticks)
{
	static const int32_t named[] = {23000, 1000, 6000, 12000, 13000, 18000};
	int name = value_choice(text, strlen(text), "sunrise day noon sunset night midnight");
	if (name >= 0) {
		*ticks = named[name];
		return true;
	}
	uint32_t minutes;
	const char *rest = value_clock(text, &minutes);
	if (rest && !*rest) {
		/* Tick 0 is six in the morning. */
		*ticks = (int32_t)((minutes + 18 * 60) % (24 * 60) * 1000 / 60);
		return true;
	}
	/* Digits only: "6.000" is six thousand to many. */
	double number;
	if (strchr(text, '.') || !value_number(text, 0, INT32_MAX, &number)) {
		return false;
	}
	*ticks = (int32_t)number;
	return true;
}

int value_choice(const char *text, size_t length, const char *choices)
{
	for (int index = 0; *choices; index++) {
		size_t word = strcspn(choices, " ");
		if (word == length && strncasecmp(text, choices, length) == 0) {
			return index;
		}
		choices = skip_blanks(choices + word);
	}
	return -1;
}

bool same_text(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}
