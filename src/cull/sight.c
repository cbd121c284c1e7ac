#include "cull/sight.h"

#include <stdlib.h>

constexpr int TABLE_BITS = 14;
constexpr unsigned TABLE_SLOTS = 1u << TABLE_BITS;
constexpr int LONGEST_GRACE = 12;

static_assert(TABLE_SLOTS >= 2 * SIGHT_MAX_STREAKS, "the table must keep free slots");

/* Free unless it was written in the frame that its table is for. */
struct streak {
	uint64_t id;
	uint64_t frame : 56, length : 8;
};

struct sight {
	struct sightlines lines;
	/* This frame's and the last one's, so that a thing that is gone leaves nothing behind. */
	struct streak tables[2][TABLE_SLOTS];
	uint64_t frame;
	uint32_t streak_count;
	bool still;
	bool unchanged; /* the eye and the terrain are as in the last frame */
	/* Things with no streak take turns at their share of the work. */
	uint32_t turn, first_turn, next_first_turn;
	uint64_t turn_steps;
};

struct sight *sight_create(void)
{
	struct sight *sight = calloc(1, sizeof(*sight));
	if (sight) {
		sight->frame = 1;
	}
	return sight;
}

void sight_destroy(struct sight *sight)
{
	free(sight);
}

void sight_begin(struct sight *sight, const struct grid *grid, const struct camera *eye, bool still)
{
	sight->unchanged = !sightlines_aim(&sight->lines, grid, eye);
	sight->frame++;
	sight->still = still;
	sight->streak_count = 0;
	sight->first_turn = sight->next_first_turn;
	sight->turn = sight->next_first_turn = 0;
	sight->turn_steps = 0;
}

static struct streak *slot_of(struct sight *sight, uint64_t frame, uint64_t id)
{
	struct streak *table = sight->tables[frame & 1];
	uint64_t at = id * UINT64_C(0x9e3779b97f4a7c15) >> (64 - TABLE_BITS);
	while (table[at].frame == frame && table[at].id != id) {
		at = (at + 1) % TABLE_SLOTS;
	}
	return &table[at];
}

static bool hidden_in_turn(struct sight *sight, const float low[3], const float high[3])
{
	uint32_t turn = sight->turn++;
	if (turn < sight->first_turn || sight->next_first_turn) {
		return false;
	}
	uint64_t before = sightlines_steps(&sight->lines);
	if (sight->turn_steps >= SIGHT_FRAME_STEPS / 2 || before >= SIGHT_FRAME_STEPS) {
		sight->next_first_turn = turn;
		return false;
	}
	bool hidden = sightlines_blocked(&sight->lines, low, high);
	sight->turn_steps += sightlines_steps(&sight->lines) - before;
	return hidden;
}

static uint32_t frames_to_cull(const float low[3], const float high[3])
{
	float squared = 0;
	for (int axis = 0; axis < 3; axis++) {
		float middle = (low[axis] + high[axis]) / 2;
		squared += middle * middle;
	}
	return squared <= 32 * 32 ? 4 : squared <= 64 * 64 ? 8 : LONGEST_GRACE;
}

bool sight_culls(struct sight *sight, uint64_t id, const float low[3], const float high[3])
{
	if (sight->still) {
		return sightlines_blocked(&sight->lines, low, high);
	}
	if (sight->streak_count == SIGHT_MAX_STREAKS) {
		return false;
	}
	const struct streak *last = slot_of(sight, sight->frame - 1, id);
	uint8_t length = last->frame == sight->frame - 1 ? last->length : 0;
	bool hidden;
	if (length == 0) {
		hidden = hidden_in_turn(sight, low, high);
	} else {
		hidden = sight->unchanged || (sightlines_steps(&sight->lines) < SIGHT_FRAME_STEPS &&
					      sightlines_blocked(&sight->lines, low, high));
	}
	if (!hidden) {
		return false;
	}
	if (length < LONGEST_GRACE) {
		length++;
	}
	*slot_of(sight, sight->frame, id) =
		(struct streak){id, sight->frame & ((UINT64_C(1) << 56) - 1), length};
	sight->streak_count++;
	return length >= frames_to_cull(low, high);
}

uint32_t sight_streak_count(const struct sight *sight)
{
	return sight->streak_count;
}
