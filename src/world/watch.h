/*
 * Tells which region files of a folder have been written. Events come from inotify; a slow round
 * of stat calls covers network file systems, and a folder that appears or is replaced later.
 * Owner thread only.
 */
#pragma once

#include "anvil/region.h"
#include "base/loop.h"

struct watch;

/* Embedded in the caller's own struct, which fills in the first three fields. */
struct watched {
	struct region_pos pos;
	/* Once for a burst of writes. It may not add or remove anything. */
	void (*changed)(struct watched *watched);
	void *user;
	struct region_stamp stamp;
	bool written;
};

/* A burst of writes is reported `burst_ns` after it began. nullptr when out of memory. */
struct watch *watch_create(struct loop *loop, const char *folder, int64_t burst_ns);
void watch_destroy(struct watch *watch);
/* Call it before the file is first read. */
int watch_add(struct watch *watch, struct watched *watched);
void watch_remove(struct watch *watch, struct watched *watched);
