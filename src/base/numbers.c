#include "base/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

size_t numbers_parse(const char *text, double *numbers, size_t limit)
{
	/* A mixture is refused: it is what decimal commas look like. */
	bool commas = strchr(text, ',') != nullptr;
	for (size_t count = 0; count < limit;) {
		char *end;
		numbers[count] = strtod(text, &end);
		if (end == text || !isfinite(numbers[count++])) {
			return 0;
		}
		text = end + strspn(end, " \t");
		if (!*text) {
			return count;
		}
		if (commas ? *text++ != ',' : text == end) {
			return 0;
		}
	}
	return 0;
}
