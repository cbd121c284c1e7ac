#include "kms/seat.h"

#include "base/log.h"

#include <errno.h>
#include <libseat.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

constexpr int MAX_DEVICES = 128;

struct seat {
	struct loop *loop;
	struct seat_listener listener;
	struct libseat *handle;
	struct loop_watch *watch;
	/* libseat queues events that it reads while waiting for a reply; they wake no poll. */
	struct loop_timer drain;
	bool starting;
	bool enabled_early; /* while starting, when the listener cannot be called yet */
	struct {
		int fd, id;
	} devices[MAX_DEVICES];
	size_t device_count;
};

[[gnu::format(printf, 2, 0)]] static void on_log(enum libseat_log_level, const char *format,
						 va_list arguments)
{
	char line[LOG_LINE_BYTES];
	vsnprintf(line, sizeof(line), format, arguments);
	log_debug("libseat: %s", line);
}

static void on_enable(struct libseat *, void *user)
{
	struct seat *seat = user;
	if (seat->starting) {
		seat->enabled_early = true;
	} else {
		seat->listener.enabled(seat->listener.user);
	}
}

static void on_disable(struct libseat *handle, void *user)
{
	struct seat *seat = user;
	seat->enabled_early = false;
	if (!seat->starting) {
		seat->listener.disabled(seat->listener.user);
	}
	libseat_disable_seat(handle);
}

static void dispatch(void *user)
{
	struct seat *seat = user;
	if (seat->enabled_early) {
		seat->enabled_early = false;
		seat->listener.enabled(seat->listener.user);
	}
	if (seat->watch && libseat_dispatch(seat->handle, 0) < 0) {
		loop_unwatch(seat->loop, seat->watch);
		seat->watch = nullptr;
		seat->listener.lost(seat->listener.user);
	}
}

/* libseat's last resort is a server of its own, which for an ordinary user waits for ever. */
static bool is_powerless(struct libseat *handle)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);
	return geteuid() != 0 &&
	       getsockopt(libseat_get_fd(handle), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
	       peer.pid == getpid();
}

struct seat *seat_create(struct loop *loop, const struct seat_listener *listener)
{
	static const struct libseat_seat_listener callbacks = {on_enable, on_disable};
	struct seat *seat = calloc(1, sizeof(*seat));
	if (!seat) {
		return nullptr;
	}
	seat->loop = loop;
	seat->listener = *listener;
	seat->drain = (struct loop_timer){.fire = dispatch, .user = seat};
	libseat_set_log_handler(on_log);
	libseat_set_log_level(LIBSEAT_LOG_LEVEL_INFO);
	seat->starting = true;
	seat->handle = libseat_open_seat(&callbacks, seat);
	seat->starting = false;
	if (seat->handle && !is_powerless(seat->handle)) {
		seat->watch =
			loop_watch(loop, libseat_get_fd(seat->handle), POLLIN, dispatch, seat);
	}
	if (!seat->watch) {
		seat_destroy(seat);
		return nullptr;
	}
	loop_timer_set(loop, &seat->drain, 0);
	return seat;
}

void seat_destroy(struct seat *seat)
{
	if (!seat) {
		return;
	}
	loop_unwatch(seat->loop, seat->watch);
	loop_timer_cancel(seat->loop, &seat->drain);
	if (seat->handle) {
		libseat_close_seat(seat->handle);
	}
	free(seat);
}

int seat_open(struct seat *seat, const char *path)
{
	if (seat->device_count == MAX_DEVICES) {
		return -EMFILE;
	}
	int fd = -1;
	int id = libseat_open_device(seat->handle, path, &fd);
	int error = errno;
	loop_timer_set(seat->loop, &seat->drain, 0);
	if (id < 0) {
		return error ? -error : -EIO;
	}
	seat->devices[seat->device_count].fd = fd;
	seat->devices[seat->device_count++].id = id;
	return fd;
}

void seat_close(struct seat *seat, int fd)
{
	for (size_t i = 0; i < seat->device_count; i++) {
		if (seat->devices[i].fd == fd) {
			libseat_close_device(seat->handle, seat->devices[i].id);
			seat->devices[i] = seat->devices[--seat->device_count];
			break;
		}
	}
	close(fd);
	loop_timer_set(seat->loop, &seat->drain, 0);
}

const char *seat_name(struct seat *seat)
{
	return libseat_seat_name(seat->handle);
}

void seat_switch_vt(struct seat *seat, int vt)
{
	libseat_switch_session(seat->handle, vt);
	loop_timer_set(seat->loop, &seat->drain, 0);
}
