/* Values as people type them, on the command line, in config and tour files and to `ctl`. */
#pragma once

#include "base/pos.h"

#include <stddef.h>

constexpr int COORDINATE_LIMIT = 30'000'000;
constexpr int FOV_LOW = 1;
constexpr int FOV_HIGH = 170;
constexpr int TICKS_PER_DAY = 24000;
constexpr int TICKS_PER_S = 20;

#define CAMERA_EXPECTED "X,Y,Z,YAW,PITCH, within 30000000 of the origin and a pitch from -90 to 90"
#define TIME_EXPECTED "ticks from 0, HH:MM, sunrise, day, noon, sunset, night or midnight"

bool value_number(const char *text, double low, double high, double *number);
bool value_block_pos(const char *text, struct block_pos *pos);
/* Leaves the field of view, and with `angles_optional` the angles that are not given. */
bool value_camera(const char *text, bool angles_optional, struct camera *camera);
/* "H:MM", as minutes after midnight. Returns what follows it, or nullptr. */
const char *value_clock(const char *text, uint32_t *minutes);
/* The game's time, in ticks. */
bool value_time(const char *text, int32_t *ticks);
/* Which of the space-separated `choices` the first `length` bytes are, in any case; or -1. */
int value_choice(const char *text, size_t length, const char *choices);
/* Either may be nullptr. */
bool same_text(const char *a, const char *b);
