/* Timings or counts of a benchmark. A zeroed set is empty. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct samples {
	int64_t *values;
	size_t count, capacity;
};

/* Logs a failure. */
int samples_add(struct samples *samples, int64_t value);
/* By nearest rank; 0 if there are none. Sorts them. */
int64_t samples_percentile(struct samples *samples, uint32_t percent);
/* The same, of nanoseconds. */
double samples_percentile_ms(struct samples *samples, uint32_t percent);
void samples_finish(struct samples *samples);
