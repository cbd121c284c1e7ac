#include "cull/sightlines.h"

#include "base/util.h"

#include <math.h>
#include <string.h>

/* Covers rounding, here and in the rasteriser. */
constexpr float MARGIN = 1.0f / 64;
/* The near plane cuts into a wall that is closer to the eye than this. */
constexpr double NEAR_WALL = 0.25;
constexpr int WINDOW = 8; /* cells to a side of the bundle's cross-section, one bit each */
constexpr uint64_t FIRST_COLUMN = 0x0101010101010101;
constexpr int CHECK_STEPS = 8; /* the fixed cost of a check */
constexpr unsigned EPOCH_LIMIT = 1u << 20;

static const uint16_t open_rows[256];

/*
 * A slot is chosen by the low four bits of each coordinate. The next four tell apart all sections
 * within reach of one eye, and the epoch changes when the eye changes section.
 */
static inline const uint16_t *rows_at(struct sightlines *lines, const int32_t cell[3])
{
	uint32_t x = (uint32_t)cell[0];
	uint32_t y = (uint32_t)cell[1];
	uint32_t z = (uint32_t)cell[2];
	struct sightlines_slot *slot = &lines->cache[(x >> 4 & 15) | (z & 0xf0) | (y & 0xf0) << 4];
	uint32_t tag = lines->epoch << 12 | (x >> 8 & 15) | (z >> 4 & 0xf0) | (y & 0xf00);
	if (__builtin_expect(slot->tag != tag, 0)) {
		const struct grid_section *section = grid_section(
			lines->grid, section_of((struct block_pos){cell[0], cell[1], cell[2]}));
		slot->tag = tag;
		slot->rows = section && section->occluders ? section->occluders : open_rows;
	}
	return slot->rows;
}

static inline bool occludes_in(const uint16_t *rows, const int32_t cell[3])
{
	return rows[(cell[1] & 15) << 4 | (cell[2] & 15)] >> (cell[0] & 15) & 1;
}

static inline int32_t floor_of(float value)
{
	/* Within reach this is positive, where truncating rounds down. */
	return (int32_t)(value + 4 * SIGHTLINES_REACH) - 4 * SIGHTLINES_REACH;
}

static bool eye_touches_wall(struct sightlines *lines)
{
	for (uint32_t corner = 0; corner < 8; corner++) {
		int32_t cell[3];
		for (uint32_t axis = 0; axis < 3; axis++) {
			cell[axis] = (int32_t)floor(lines->eye[axis] +
						    (corner >> axis & 1 ? NEAR_WALL : -NEAR_WALL));
		}
		if (occludes_in(rows_at(lines, cell), cell)) {
			return true;
		}
	}
	return false;
}

bool sightlines_aim(struct sightlines *lines, const struct grid *grid, const struct camera *eye)
{
	const double at[3] = {eye->x, eye->y, eye->z};
	bool stale = lines->grid != grid || lines->revision != grid_revision(grid);
	bool moved = false;
	for (int axis = 0; axis < 3; axis++) {
		int32_t cell = (int32_t)floor(at[axis]);
		stale |= cell >> 4 != lines->eye_cell[axis] >> 4;
		moved |= at[axis] != lines->eye[axis];
		lines->eye[axis] = at[axis];
		lines->eye_cell[axis] = cell;
		lines->eye_fraction[axis] = (float)(at[axis] - cell);
	}
	if (stale && ++lines->epoch == EPOCH_LIMIT) {
		memset(lines->cache, 0, sizeof(lines->cache));
		lines->epoch = 1;
	}
	lines->grid = grid;
	lines->revision = grid_revision(grid);
	lines->eye_in_wall = eye_touches_wall(lines);
	lines->steps = 0;
	return stale || moved;
}

/*
 * The rays from the eye to a box, cut into slabs one cell thick along the axis that they mostly
 * follow. Slab 0 holds the eye, and a depth is a distance from the eye along that axis.
 */
struct bundle {
	int along, across[2];
	int32_t direction;
	float eye_depth;             /* of the eye within slab 0 */
	int32_t near_slab, far_slab; /* of the box */
	/* Across: how far the outermost and the middle rays go for each block of depth. */
	float least[2], most[2], middle[2];
	float low[2], high[2];
};

static bool bundle_init(struct bundle *bundle, const struct sightlines *lines, const float low[3],
			const float high[3])
{
	float reach[3];
	for (int axis = 0; axis < 3; axis++) {
		if (!(low[axis] > -SIGHTLINES_REACH && high[axis] < SIGHTLINES_REACH)) {
			return false;
		}
		reach[axis] = fabsf(low[axis] + high[axis]);
	}
	int along = reach[0] >= MAX(reach[1], reach[2]) ? 0 : reach[2] >= reach[1] ? 2 : 1;
	bool forward = low[along] + high[along] > 0;
	float near = (forward ? low[along] : -high[along]) - MARGIN;
	float far = (forward ? high[along] : -low[along]) + MARGIN;
	if (near < 0.5f) {
		return false;
	}
	bundle->along = along;
	bundle->direction = forward ? 1 : -1;
	bundle->eye_depth = forward ? lines->eye_fraction[along] : 1 - lines->eye_fraction[along];
	bundle->near_slab = (int32_t)(near + bundle->eye_depth);
	bundle->far_slab = (int32_t)(far + bundle->eye_depth);
	for (int i = 0; i < 2; i++) {
		int axis = bundle->across[i] = i == 0 ? (along == 0 ? 2 : 0) : (along == 1 ? 2 : 1);
		bundle->low[i] = low[axis] - MARGIN;
		bundle->high[i] = high[axis] + MARGIN;
		bundle->least[i] = bundle->low[i] / (bundle->low[i] < 0 ? near : far);
		bundle->most[i] = bundle->high[i] / (bundle->high[i] > 0 ? near : far);
		bundle->middle[i] = (low[axis] + high[axis]) / (near + far);
	}
	return true;
}

/* Follows the middle ray from `slab` towards the eye, to the next slab where it meets a wall. */
ALWAYS_INLINE int32_t march_along(struct sightlines *lines, const struct bundle *bundle,
				  int32_t slab, int along, int s, int t)
{
	float depth = (float)slab + 0.5f - bundle->eye_depth;
	/* With 16 bits of fraction. */
	int32_t at_s = (int32_t)((lines->eye_fraction[s] + bundle->middle[0] * depth) * 65536);
	int32_t at_t = (int32_t)((lines->eye_fraction[t] + bundle->middle[1] * depth) * 65536);
	int32_t step_s = (int32_t)(bundle->middle[0] * 65536);
	int32_t step_t = (int32_t)(bundle->middle[1] * 65536);
	int32_t first = slab;
	for (; slab > 0; slab--, at_s -= step_s, at_t -= step_t) {
		int32_t cell[3];
		cell[along] = lines->eye_cell[along] + slab * bundle->direction;
		cell[s] = lines->eye_cell[s] + (at_s >> 16);
		cell[t] = lines->eye_cell[t] + (at_t >> 16);
		if (occludes_in(rows_at(lines, cell), cell)) {
			break;
		}
	}
	lines->steps += (uint32_t)(first - slab);
	return slab;
}

static int32_t march(struct sightlines *lines, const struct bundle *bundle, int32_t slab)
{
	switch (bundle->along) {
	case 0:
		return march_along(lines, bundle, slab, 0, 2, 1);
	case 1:
		return march_along(lines, bundle, slab, 1, 0, 2);
	default:
		return march_along(lines, bundle, slab, 2, 0, 1);
	}
}

/* The cells of one slab that the bundle touches, relative to the eye's. */
struct window {
	int32_t first[2], count[2];
};

static struct window window_between(const struct sightlines *lines, const struct bundle *bundle,
				    const float low[2], const float high[2])
{
	struct window window;
	for (int i = 0; i < 2; i++) {
		float fraction = lines->eye_fraction[bundle->across[i]];
		window.first[i] = floor_of(fraction + low[i] - MARGIN);
		window.count[i] = floor_of(fraction + high[i] + MARGIN) - window.first[i] + 1;
	}
	return window;
}

static struct window window_of(const struct sightlines *lines, const struct bundle *bundle,
			       int32_t slab)
{
	float near = (float)slab - bundle->eye_depth;
	float low[2];
	float high[2];
	for (int i = 0; i < 2; i++) {
		/* No ray goes on past the box. */
		low[i] = MAX(bundle->least[i] * (bundle->least[i] < 0 ? near + 1 : near),
			     MIN(bundle->low[i], 0));
		high[i] = MIN(bundle->most[i] * (bundle->most[i] > 0 ? near + 1 : near),
			      MAX(bundle->high[i], 0));
	}
	return window_between(lines, bundle, low, high);
}

/* Bit t * WINDOW + s: that cell of the window does not occlude. */
static uint64_t open_cells(struct sightlines *lines, const struct bundle *bundle, int32_t slab,
			   const struct window *window)
{
	int32_t depth = lines->eye_cell[bundle->along] + slab * bundle->direction;
	int32_t first_s = lines->eye_cell[bundle->across[0]] + window->first[0];
	int32_t first_t = lines->eye_cell[bundle->across[1]] + window->first[1];
	uint64_t open = 0;
	for (int32_t t = 0; t < window->count[1]; t++) {
		uint32_t walls = 0;
		/* A piece at a time that lies in one section. */
		for (int32_t s = 0; s < window->count[0]; s += 16 - ((first_s + s) & 15)) {
			int32_t cell[3] = {first_s + s, first_t + t, depth};
			if (bundle->along == 0) {
				cell[0] = depth;
				cell[2] = first_s + s;
			} else if (bundle->along == 1) {
				cell[1] = depth;
				cell[2] = first_t + t;
			}
			const uint16_t *row =
				rows_at(lines, cell) + ((cell[1] & 15) << 4 | (cell[2] & 15));
			if (bundle->along != 0) {
				walls |= (uint32_t)(*row >> (cell[0] & 15)) << s;
				continue;
			}
			int32_t count = MIN(window->count[0] - s, 16 - (cell[2] & 15));
			for (int32_t i = 0; i < count; i++) {
				walls |= (uint32_t)(row[i] >> (depth & 15) & 1) << (s + i);
			}
		}
		open |= (uint64_t)(~walls & ((1u << window->count[0]) - 1)) << t * WINDOW;
	}
	lines->steps += (uint32_t)(window->count[0] * window->count[1] + CHECK_STEPS);
	return open;
}

/* The same cells, as bits of a window that begins (s, t) cells earlier. */
static uint64_t shifted(uint64_t cells, int32_t s, int32_t t)
{
	if (MAX(s, t) >= WINDOW || MIN(s, t) <= -WINDOW) {
		return 0;
	}
	cells = s >= 0 ? (cells & FIRST_COLUMN * (0xffu >> s)) << s
		       : cells >> -s & FIRST_COLUMN * (0xffu >> -s);
	return t >= 0 ? cells << t * WINDOW : cells >> -t * WINDOW;
}

/* The cells of the window that the box itself lies over. */
static uint64_t box_cells(const struct window *box, const struct window *window)
{
	uint64_t cells = shifted(UINT64_MAX, box->count[0] - WINDOW, box->count[1] - WINDOW);
	return shifted(cells, box->first[0] - window->first[0], box->first[1] - window->first[1]);
}

static uint64_t spread(uint64_t lit, uint64_t open)
{
	for (uint64_t before = 0; lit != before;) {
		before = lit;
		lit |= open &
		       (shifted(lit, 1, 0) | shifted(lit, -1, 0) | lit << WINDOW | lit >> WINDOW);
	}
	return lit;
}

/*
 * Floods the open cells of the bundle from `slab` towards the eye. A clear ray passes from open
 * cell to open cell, so if the flood dies out there is none. Returns 0 then; -1 if the bundle is
 * too wide or the flood comes through; or the slab from which it is no use going on because every
 * cell is lit again.
 */
static int32_t flood(struct sightlines *lines, const struct bundle *bundle, int32_t slab,
		     int32_t wall_slab)
{
	struct window box = window_between(lines, bundle, bundle->low, bundle->high);
	struct window last = box;
	uint64_t lit = 0;
	if (MAX(box.count[0], box.count[1]) > WINDOW) {
		return -1;
	}
	for (int32_t first = slab; slab > 0; slab--) {
		struct window window = window_of(lines, bundle, slab);
		if (MAX(window.count[0], window.count[1]) > WINDOW) {
			return -1;
		}
		uint64_t open = open_cells(lines, bundle, slab, &window);
		lit = shifted(lit, last.first[0] - window.first[0],
			      last.first[1] - window.first[1]);
		if (slab >= bundle->near_slab) {
			lit |= box_cells(&box, &window);
		} else if (slab == first) {
			lit = open;
		}
		lit = spread(lit & open, open);
		if (!lit && slab <= bundle->near_slab) {
			return 0;
		}
		if (lit == open && slab < wall_slab && slab <= bundle->near_slab &&
		    open == box_cells(&window, &window)) {
			return slab;
		}
		last = window;
	}
	return -1;
}

bool sightlines_blocked(struct sightlines *lines, const float low[3], const float high[3])
{
	/* Flooding starts this far before a wall, as the bundle's edge can meet it first. */
	const int32_t lead = 6;
	struct bundle bundle;
	lines->steps += CHECK_STEPS;
	if (lines->eye_in_wall || !bundle_init(&bundle, lines, low, high)) {
		return false;
	}
	int32_t done = bundle.far_slab;
	for (int32_t from = bundle.near_slab; from > 0; from = done) {
		int32_t wall = march(lines, &bundle, from);
		if (wall == 0) {
			return false;
		}
		int32_t start = wall + lead >= bundle.near_slab ? done : MIN(wall + lead, done);
		done = flood(lines, &bundle, start, wall);
		if (done == 0) {
			return true;
		}
	}
	return false;
}
