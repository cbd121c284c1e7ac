#include "client/flips.h"

#include "base/clock.h"
#include "base/util.h"

#include <string.h>

/* A longer gap is a VT switch or an unplugged monitor, and no slow frame. */
constexpr int64_t PAUSE_NS = 5 * NS_PER_S;

struct flip flip_meter_add(struct flip_meter *meter, const struct screen *screen, int64_t time_ns)
{
	size_t at = 0;
	for (size_t i = 0; i < FLIP_SCREENS && meter->last[at].screen != screen; i++) {
		if (meter->last[i].screen == screen ||
		    meter->last[i].time_ns < meter->last[at].time_ns) {
			at = i;
		}
	}
	struct flip flip = {};
	if (meter->last[at].screen == screen && time_ns - meter->last[at].time_ns < PAUSE_NS) {
		flip.interval_ns = time_ns - meter->last[at].time_ns;
	}
	if (screen->refresh_ns) {
		int64_t vblanks = (flip.interval_ns + screen->refresh_ns / 2) / screen->refresh_ns;
		flip.missed = (uint32_t)MAX(vblanks - 1, 0);
	}
	meter->last[at].screen = screen;
	meter->last[at].time_ns = time_ns;
	meter->history[meter->flips++ % FLIP_HISTORY] = flip;
	meter->missed += flip.missed;
	return flip;
}

void flip_meter_resume(struct flip_meter *meter)
{
	memset(meter->last, 0, sizeof(meter->last));
}

double flip_meter_mean_ms(const struct flip_meter *meter)
{
	int64_t sum_ns = 0;
	int64_t count = 0;
	for (size_t i = 0; i < FLIP_HISTORY; i++) {
		sum_ns += meter->history[i].interval_ns;
		count += meter->history[i].interval_ns > 0;
	}
	return count ? (double)sum_ns / (double)(count * NS_PER_MS) : 0;
}
