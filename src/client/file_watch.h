/*
 * Notices when files, or anything in folders, change. It compares sizes and times in the
 * background, which also works through replaced links and on network file systems. Owner only.
 */
#pragma once

#include "base/arena.h"
#include "client/task.h"

constexpr int FILE_WATCH_GROUPS = 4;

struct file_group {
	struct arena arena;
	char **paths;   /* ends with nullptr */
	uint64_t names; /* a hash of them */
	uint64_t scanned, before, reported;
	bool known;
};

/* The caller owns it and fills in the first three fields; the rest starts as zero. */
struct file_watch {
	struct loop *loop;
	/* Once a change has come to rest, so that a file still being copied is not read. */
	void (*changed)(void *user, uint32_t group);
	void *user;

	struct file_group groups[FILE_WATCH_GROUPS];
	struct task scan;
	struct loop_timer timer;
	int64_t scan_ns;
};

/* Copies the paths, which need not exist; NULLs are passed over. The same again changes nothing. */
int file_watch_set(struct file_watch *watch, uint32_t group, const char *const *paths,
		   size_t count);
void file_watch_finish(struct file_watch *watch);
