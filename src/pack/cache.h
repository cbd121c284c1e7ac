/*
 * Caches that several threads fill. The lock is let go while a file is parsed or decoded, so an
 * entry is claimed before it is made: others who want it wait, and the rest get on with theirs.
 * Called with the pack's lock held.
 */
#pragma once

#include "base/map.h"

struct pack;

struct claim {
	struct claim *next;
	struct map *cache;
	uint64_t key;
	uint32_t shortages; /* the stack's, when it was made */
};

/* The entry; or nullptr, and then the caller makes it and settles the claim. */
void *cache_claim(struct pack *pack, struct claim *claim, struct map *cache, uint64_t key);
/* False if it is not entered: it is nullptr, or memory ran out and the next use is to try again. */
bool cache_settle(struct pack *pack, struct claim *claim, void *value);
