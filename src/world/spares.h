/* Items of one size that are reused, so that streaming allocates nothing once it is under way. */
#pragma once

#include "base/arena.h"

/* Set `item_bytes`; the rest starts as zero. */
struct spares {
	size_t item_bytes;
	size_t made;
	struct spare *unused;
	struct arena arena;
};

/* Makes sure that `count` items exist, in use or not. */
int spares_reserve(struct spares *spares, size_t count);
/* Zeroed; nullptr when out of memory. */
void *spares_take(struct spares *spares);
void spares_give(struct spares *spares, void *item);
/* Frees every item, in use or not. */
void spares_finish(struct spares *spares);
