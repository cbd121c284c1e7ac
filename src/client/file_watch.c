#include "client/file_watch.h"

#include "base/clock.h"
#include "base/map.h"
#include "base/util.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>

constexpr int64_t PERIOD_NS = NS_PER_S / 2;
constexpr int64_t REST_NS = NS_PER_S / 5;
constexpr int IDLE_FOR_EACH_SCAN = 50; /* an unpacked jar has tens of thousands of files */
constexpr int MAX_ENTRIES = 500000;

static uint64_t mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ hash >> 29;
}

static uint64_t fingerprint(char *const *paths)
{
	FTS *walk = paths && paths[0]
			    ? fts_open(paths, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, nullptr)
			    : nullptr;
	if (!walk) {
		return 0;
	}
	uint64_t sum = 0;
	FTSENT *entry;
	for (size_t seen = 0; seen < MAX_ENTRIES && (entry = fts_read(walk)); seen++) {
		if (entry->fts_level > 0 && entry->fts_name[0] == '.') {
			fts_set(walk, entry, FTS_SKIP);
		} else if (entry->fts_info == FTS_F || entry->fts_info == FTS_SL) {
			const struct stat *file = entry->fts_statp;
			uint64_t hash = mix(map_text_key(entry->fts_path), file->st_ino);
			hash = mix(mix(hash, (uint64_t)file->st_size),
				   (uint64_t)file->st_ctim.tv_sec);
			sum += mix(hash, (uint64_t)file->st_ctim.tv_nsec);
		}
	}
	fts_close(walk);
	return sum;
}

static void scan(struct task *task)
{
	struct file_watch *watch = CONTAINER_OF(task, struct file_watch, scan);
	for (size_t i = 0; i < FILE_WATCH_GROUPS; i++) {
		watch->groups[i].scanned = fingerprint(watch->groups[i].paths);
	}
	watch->scan_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
}

static void scanned(struct task *task)
{
	struct file_watch *watch = CONTAINER_OF(task, struct file_watch, scan);
	int64_t wait_ns = MAX(PERIOD_NS, watch->scan_ns * IDLE_FOR_EACH_SCAN);
	for (uint32_t i = 0; i < FILE_WATCH_GROUPS; i++) {
		struct file_group *group = &watch->groups[i];
		if (!group->known) {
			group->reported = group->scanned;
		} else if (group->scanned != group->before) {
			wait_ns = REST_NS;
		} else if (group->scanned != group->reported) {
			group->reported = group->scanned;
			watch->changed(watch->user, i);
		}
		group->before = group->scanned;
		group->known = true;
	}
	loop_timer_set(watch->loop, &watch->timer, clock_now_ns() + wait_ns);
}

static void start_scan(void *user)
{
	struct file_watch *watch = user;
	if (task_start(&watch->scan, watch->loop) < 0) {
		loop_timer_set(watch->loop, &watch->timer, clock_now_ns() + PERIOD_NS);
	}
}

static void stop(struct file_watch *watch)
{
	task_finish(&watch->scan);
	if (watch->timer.armed) {
		loop_timer_cancel(watch->loop, &watch->timer);
	}
}

int file_watch_set(struct file_watch *watch, uint32_t group, const char *const *paths, size_t count)
{
	struct file_group fresh = {.names = 1};
	fresh.paths = arena_alloc(&fresh.arena, (count + 1) * sizeof(*fresh.paths));
	bool failed = !fresh.paths;
	for (size_t i = 0, kept = 0; i < count && !failed; i++) {
		if (paths[i]) {
			fresh.names = mix(fresh.names, map_text_key(paths[i]));
			fresh.paths[kept] = arena_copy(&fresh.arena, paths[i], strlen(paths[i]));
			failed = !fresh.paths[kept++];
		}
	}
	if (failed || fresh.names == watch->groups[group].names) {
		arena_finish(&fresh.arena);
		return failed ? -ENOMEM : 0;
	}
	stop(watch);
	arena_finish(&watch->groups[group].arena);
	watch->groups[group] = fresh;
	watch->scan = (struct task){.run = scan, .done = scanned};
	watch->timer = (struct loop_timer){.fire = start_scan, .user = watch};
	loop_timer_set(watch->loop, &watch->timer, clock_now_ns());
	return 0;
}

void file_watch_finish(struct file_watch *watch)
{
	stop(watch);
	for (size_t i = 0; i < FILE_WATCH_GROUPS; i++) {
		arena_finish(&watch->groups[i].arena);
	}
}
