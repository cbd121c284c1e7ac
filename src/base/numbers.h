/* Numbers as people type them. */
#pragma once

#include <stddef.h>

/*
 * Finite numbers with commas between all of them or spaces between all of them. Returns how many,
 * or 0 if that is not the whole text or there are more than `limit`.
 */
size_t numbers_parse(const char *text, double *numbers, size_t limit);
