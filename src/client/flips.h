/* Flip timing, from the kernel's timestamps, over any number of screens. */
#pragma once

#include "client/presenter.h"

constexpr int FLIP_SCREENS = 8;
constexpr int FLIP_HISTORY = 120;

struct flip {
	int64_t interval_ns; /* since that screen's last; 0 for its first */
	uint32_t missed;     /* vblanks that passed without a new frame */
};

/* A zeroed one has seen nothing. */
struct flip_meter {
	struct {
		const struct screen *screen; /* only compared: it may be gone */
		int64_t time_ns;
	} last[FLIP_SCREENS];
	struct flip history[FLIP_HISTORY]; /* the next goes at `flips` modulo the size */
	uint64_t flips, missed;
};

struct flip flip_meter_add(struct flip_meter *meter, const struct screen *screen, int64_t time_ns);
/* After a pause that was meant, so that it does not count as missed flips. */
void flip_meter_resume(struct flip_meter *meter);
/* Over the history; 0 if there is none. */
double flip_meter_mean_ms(const struct flip_meter *meter);
