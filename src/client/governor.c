#include "client/governor.h"

#include "base/clock.h"
#include "base/util.h"
#include "client/settings.h"

constexpr int64_t WINDOW_NS = NS_PER_S;
constexpr int FEWEST_LATE = 3; /* fewer are a hiccup, not a load */
constexpr int64_t FIRST_PATIENCE_NS = 20 * NS_PER_S;
constexpr int64_t LAST_PATIENCE_NS = 640 * NS_PER_S;
constexpr double GROW_CHUNKS_PER_S = 2.0;
constexpr double SHRINK_CHUNKS_PER_S = 4.0;
constexpr double FARTHEST = 128.0;

void governor_init(struct governor *governor, uint32_t distance, uint64_t budget_bytes)
{
	*governor = (struct governor){
		.reach = distance,
		.target = distance,
		.budget_bytes = budget_bytes,
		.patience_ns = FIRST_PATIENCE_NS,
	};
}

static void back_off(struct governor *governor, uint32_t chunks)
{
	bool again = governor->target <= governor->ceiling + 1 && governor->ceiling_left_ns <= 0;
	if (again) {
		governor->patience_ns = MIN(governor->patience_ns * 2, LAST_PATIENCE_NS);
	}
	governor->ceiling = governor->target;
	governor->ceiling_left_ns = governor->patience_ns;
	governor->target = MAX(governor->target, GOVERNOR_LOWEST + chunks) - chunks;
}

static void advance(struct governor *governor)
{
	uint32_t next = MIN(governor->target + (governor->ceiling ? 1 : 2), GOVERNOR_HIGHEST);
	double growth = (double)next / governor->target;
	bool fits = (double)governor->used_bytes * growth * growth < (double)governor->budget_bytes;
	if (fits && (next < governor->ceiling || governor->ceiling_left_ns <= 0)) {
		governor->target = next;
	}
	if (governor->target > governor->ceiling + 1) {
		governor->patience_ns = FIRST_PATIENCE_NS;
	}
}

void governor_flip(struct governor *governor, struct flip flip, bool streaming)
{
	governor->ceiling_left_ns -= flip.interval_ns;
	if (governor->reach != governor->target || flip.interval_ns == 0) {
		return;
	}
	governor->window_ns += flip.interval_ns;
	governor->flips++;
	governor->late += flip.missed > 0;
	governor->missed += flip.missed;
	if (governor->window_ns < WINDOW_NS || governor->flips < FEWEST_LATE) {
		return;
	}
	if (governor->late >= FEWEST_LATE) {
		/* The cost goes with the area; a quarter is taken off only when frames are far
		 * over. */
		back_off(governor, governor->missed > governor->flips ? governor->target / 4 : 1);
	} else if (governor->used_bytes > governor->budget_bytes) {
		back_off(governor, 1);
	} else if (governor->late == 0 && !streaming) {
		advance(governor);
	}
	governor->window_ns = 0;
	governor->flips = governor->late = governor->missed = 0;
}

void governor_glide(struct governor *governor, double seconds)
{
	governor->reach = CLAMP(governor->target, governor->reach - SHRINK_CHUNKS_PER_S * seconds,
				governor->reach + GROW_CHUNKS_PER_S * seconds);
}

double governor_far(double reach)
{
	double part = MAX(reach - DISTANCE_DEFAULT, 0) / (GOVERNOR_HIGHEST - DISTANCE_DEFAULT);
	return reach + part * (FARTHEST - GOVERNOR_HIGHEST);
}
