#include "cli/samples.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/log.h"

#include <stdlib.h>

int samples_add(struct samples *samples, int64_t value)
{
	int error = alloc_reserve(&samples->values, &samples->capacity, samples->count + 1,
				  sizeof(value));
	if (error) {
		log_error("out of memory");
		return error;
	}
	samples->values[samples->count++] = value;
	return 0;
}

static int compare(const void *a, const void *b)
{
	return (*(const int64_t *)a > *(const int64_t *)b) -
	       (*(const int64_t *)a < *(const int64_t *)b);
}

int64_t samples_percentile(struct samples *samples, uint32_t percent)
{
	if (samples->count == 0) {
		return 0;
	}
	qsort(samples->values, samples->count, sizeof(*samples->values), compare);
	size_t rank = (samples->count * percent + 99) / 100;
	return samples->values[rank - 1];
}

double samples_percentile_ms(struct samples *samples, uint32_t percent)
{
	return (double)samples_percentile(samples, percent) / NS_PER_MS;
}

void samples_finish(struct samples *samples)
{
	free(samples->values);
}
