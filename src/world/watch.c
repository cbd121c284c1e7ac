#include "world/watch.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/map.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr int64_t ROUND_NS = 700 * NS_PER_MS;
constexpr int FILES_PER_ROUND = 32;
#define EVENTS (IN_MODIFY | IN_ATTRIB | IN_CREATE | IN_DELETE | IN_MOVE | IN_ONLYDIR)

struct watch {
	struct loop *loop;
	struct map files;
	int fd, descriptor; /* -1 without inotify, and without the folder */
	uint64_t folder_inode;
	struct loop_watch *readable;
	struct loop_timer burst, round;
	int64_t burst_ns;
	size_t next_checked; /* in `files` */
	bool warned;
	char folder[PATH_MAX];
};

static void mark(struct watch *watch, struct watched *watched)
{
	if (!watched) {
		return;
	}
	watched->written = true;
	if (!watch->burst.armed) {
		loop_timer_set(watch->loop, &watch->burst, clock_now_ns() + watch->burst_ns);
	}
}

static void end_burst(void *user)
{
	struct watch *watch = user;
	for (size_t i = 0; i < watch->files.capacity; i++) {
		struct watched *watched = watch->files.entries[i].value;
		if (watched && watched->written) {
			watched->written = false;
			watched->stamp = region_stamp(watch->folder, watched->pos);
			watched->changed(watched);
		}
	}
}

static void check_files(struct watch *watch, size_t limit)
{
	for (size_t i = 0; i < watch->files.capacity && limit > 0; i++) {
		watch->next_checked = (watch->next_checked + 1) % watch->files.capacity;
		struct watched *watched = watch->files.entries[watch->next_checked].value;
		if (!watched) {
			continue;
		}
		limit--;
		if (!region_stamps_equal(watched->stamp,
					 region_stamp(watch->folder, watched->pos))) {
			mark(watch, watched);
		}
	}
}

static void read_events(void *user)
{
	struct watch *watch = user;
	alignas(struct inotify_event) char buffer[8192];
	ssize_t size = read(watch->fd, buffer, sizeof(buffer));
	for (ssize_t at = 0; at < size;) {
		const struct inotify_event *event = (const struct inotify_event *)(buffer + at);
		at += (ssize_t)(sizeof(*event) + event->len);
		struct region_pos pos;
		if (event->mask & IN_Q_OVERFLOW) {
			check_files(watch, SIZE_MAX);
		} else if (event->mask & IN_IGNORED && event->wd == watch->descriptor) {
			/* A new folder may get the same inode. */
			watch->descriptor = -1;
			watch->folder_inode = 0;
		} else if (event->len && region_parse_name(event->name, &pos)) {
			mark(watch, map_get(&watch->files, region_key(pos)));
		}
	}
}

/* True if the path now leads to another folder, or to none. */
static bool attach(struct watch *watch)
{
	struct stat status;
	uint64_t inode = stat(watch->folder, &status) == 0 ? status.st_ino : 0;
	if (inode == watch->folder_inode) {
		return false;
	}
	watch->folder_inode = inode;
	if (watch->descriptor >= 0) {
		inotify_rm_watch(watch->fd, watch->descriptor);
	}
	watch->descriptor = inode ? inotify_add_watch(watch->fd, watch->folder, EVENTS) : -1;
	if (inode && watch->descriptor < 0 && !watch->warned) {
		watch->warned = true;
		log_info("%s: inotify is not available; changes will take longer to show",
			 watch->folder);
	}
	return true;
}

static void run_round(void *user)
{
	struct watch *watch = user;
	check_files(watch, attach(watch) ? SIZE_MAX : FILES_PER_ROUND);
	loop_timer_set(watch->loop, &watch->round, clock_now_ns() + ROUND_NS);
}

struct watch *watch_create(struct loop *loop, const char *folder, int64_t burst_ns)
{
	struct watch *watch = calloc(1, sizeof(*watch));
	if (!watch) {
		return nullptr;
	}
	watch->loop = loop;
	watch->burst_ns = burst_ns;
	watch->descriptor = -1;
	watch->burst = (struct loop_timer){.fire = end_burst, .user = watch};
	watch->round = (struct loop_timer){.fire = run_round, .user = watch};
	snprintf(watch->folder, sizeof(watch->folder), "%s", folder);
	watch->fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	if (watch->fd >= 0 &&
	    !(watch->readable = loop_watch(loop, watch->fd, POLLIN, read_events, watch))) {
		watch_destroy(watch);
		return nullptr;
	}
	run_round(watch);
	return watch;
}

void watch_destroy(struct watch *watch)
{
	if (!watch) {
		return;
	}
	loop_timer_cancel(watch->loop, &watch->burst);
	loop_timer_cancel(watch->loop, &watch->round);
	loop_unwatch(watch->loop, watch->readable);
	if (watch->fd >= 0) {
		close(watch->fd);
	}
	map_finish(&watch->files);
	free(watch);
}

int watch_add(struct watch *watch, struct watched *watched)
{
	watched->stamp = region_stamp(watch->folder, watched->pos);
	watched->written = false;
	return map_put(&watch->files, region_key(watched->pos), watched);
}

void watch_remove(struct watch *watch, struct watched *watched)
{
	map_remove(&watch->files, region_key(watched->pos));
}
