#include "render/fade.h"

#include "base/util.h"

#include <math.h>
#include <stdlib.h>

/*
 * A fade lasts this long, or until the eye has gone this far. The world keeps columns two chunks
 * beyond the range, so they outlast it; and after a leap nothing of the old place is left.
 */
constexpr double FADE_S = 0.5;
constexpr double FADE_BLOCKS = 32;

static uint32_t steps_due(struct fade *fade, const struct view *view, double clock_s)
{
	if (!view->far_distance || !fade->has_past || clock_s <= 0 || clock_s < fade->clock_s) {
		fade->part_step = 0;
		return FADE_STEPS;
	}
	/* Only a shorter distance drops columns. One chunk less at a time is the governor's way. */
	double dropped = MAX((double)fade->choices[0].distance - view->distance - 1, 0.0);
	double blocks = hypot(view->camera.x - fade->camera.x, view->camera.z - fade->camera.z) +
			16 * dropped;
	double share = MAX((clock_s - fade->clock_s) / FADE_S, blocks / FADE_BLOCKS);
	double steps = fade->part_step + MIN(share, 1.0) * FADE_STEPS;
	fade->part_step = steps - floor(steps);
	return (uint32_t)steps;
}

static uint32_t edge_shift(const struct fade_choice *from, const struct fade_choice *to)
{
	double columns = hypot(to->centre.x - from->centre.x, to->centre.z - from->centre.z);
	return (uint32_t)ceil(columns) + (uint32_t)abs((int)to->distance - (int)from->distance);
}

void fade_advance(struct fade *fade, const struct view *view, double clock_s,
		  uint64_t detail_revision, uint64_t far_revision)
{
	struct fade_choice now = {detail_revision, far_revision, camera_column(&view->camera),
				  view->distance};
	uint32_t steps = steps_due(fade, view, clock_s);
	fade->steps += steps;
	fade->has_past = view->far_distance;
	fade->clock_s = clock_s;
	fade->camera = view->camera;
	fade->edge_slack = 0;
	for (uint32_t set = FADE_STEPS; set-- > 0;) {
		fade->choices[set] = set >= MAX(steps, 1U) ? fade->choices[set - steps] : now;
		fade->edge_slack = MAX(fade->edge_slack, edge_shift(&fade->choices[set], &now));
	}
}

pixel_sets fade_reached(const struct fade *fade, uint64_t far_revision)
{
	uint32_t count = FADE_STEPS;
	while (count > 0 && fade->choices[count - 1].far_revision < far_revision) {
		count--;
	}
	return (pixel_sets)((1U << count) - 1);
}

pixel_sets fade_detailed(const struct fade *fade, struct column_pos pos, uint64_t detail_revision)
{
	const struct fade_choice *now = &fade->choices[0];
	if (detail_revision <= fade->choices[FADE_STEPS - 1].detail_revision &&
	    now->distance >= fade->edge_slack &&
	    column_in_range(pos, now->centre, now->distance - fade->edge_slack)) {
		return ALL_PIXELS;
	}
	uint32_t sets = 0;
	for (uint32_t set = 0; set < FADE_STEPS; set++) {
		const struct fade_choice *choice = &fade->choices[set];
		sets |= (uint32_t)(detail_revision <= choice->detail_revision &&
				   column_in_range(pos, choice->centre, choice->distance))
			<< set;
	}
	return (pixel_sets)sets;
}
