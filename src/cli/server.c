#include "cli/server.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/log.h"
#include "cli/request.h"
#include "cli/socket_path.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr int SOCKET_MODE = 0660;
constexpr size_t READ_BYTES = 64 * KIB;
constexpr int64_t PATIENCE_NS = 5 * NS_PER_S; /* with a caller who neither sends nor reads */
constexpr int64_t REST_NS = NS_PER_S / 10;

struct call {
	struct server *server; /* nullptr in a free slot */
	int fd;
	struct loop_watch *watch;
	struct loop_timer timeout;
	int64_t deadline_ns;
	char *bytes; /* the request, and then the answer */
	size_t size, capacity, sent;
};

struct server {
	struct loop *loop;
	server_handler *handler;
	void *user;
	struct sockaddr_un address;
	int fd;
	bool bound;
	struct loop_watch *watch;
	struct loop_timer rest;
	int64_t second;
	uint32_t calls_in_second;
	struct call calls[SERVER_MAX_CALLS];
};

static void unwatch(struct call *call)
{
	loop_unwatch(call->server->loop, call->watch);
	loop_timer_cancel(call->server->loop, &call->timeout);
	call->watch = nullptr;
}

static void hang_up(struct call *call)
{
	unwatch(call);
	close(call->fd);
	free(call->bytes);
	*call = (struct call){};
}

/* A frame may have held up the loop, so a caller is given up only after a look at the socket. */
static void await(struct call *call, short events, loop_callback *ready)
{
	bool late = clock_now_ns() >= call->deadline_ns;
	call->watch =
		late ? nullptr : loop_watch(call->server->loop, call->fd, events, ready, call);
	if (!call->watch) {
		hang_up(call);
		return;
	}
	call->timeout = (struct loop_timer){.fire = ready, .user = call};
	loop_timer_set(call->server->loop, &call->timeout, call->deadline_ns);
}

static void send_more(void *user)
{
	struct call *call = user;
	unwatch(call);
	ssize_t put =
		send(call->fd, call->bytes + call->sent, call->size - call->sent, MSG_NOSIGNAL);
	if (put > 0) {
		call->sent += (size_t)put;
		call->deadline_ns = clock_now_ns() + PATIENCE_NS;
	}
	if (call->sent == call->size || (put < 0 && errno != EAGAIN)) {
		hang_up(call);
	} else {
		await(call, POLLOUT, send_more);
	}
}

void call_answer(struct call *call, json_t *result, const void *file, size_t size)
{
	size_t flags = JSON_REAL_PRECISION(12);
	size_t length = result ? json_dumpb(result, nullptr, 0, flags) : 0;
	if (length && alloc_reserve(&call->bytes, &call->capacity, length + 1 + size, 1) == 0) {
		json_dumpb(result, call->bytes, length, flags);
		call->bytes[length] = '\n';
		memcpy(call->bytes + length + 1, file ? file : "", size);
		call->size = length + 1 + size;
		send_more(call);
	} else {
		hang_up(call);
	}
	json_decref(result);
}

void call_refuse(struct call *call, const char *message)
{
	char safe[LOG_LINE_BYTES];
	call_answer(call, json_pack("{ss}", "error", log_escape(safe, sizeof(safe), message)),
		    nullptr, 0);
}

static void take_request(struct call *call)
{
	struct server *server = call->server;
	int64_t second = clock_now_ns() / NS_PER_S;
	server->calls_in_second = second == server->second ? server->calls_in_second + 1 : 1;
	server->second = second;
	if (server->calls_in_second > SERVER_CALLS_PER_S) {
		call_refuse(call, "over the limit of 1000 requests a second");
	} else {
		server->handler(server->user, call, call->bytes, call->size);
	}
}

static void receive_more(void *user)
{
	struct call *call = user;
	unwatch(call);
	ssize_t got = 1;
	while (got > 0 && call->size <= REQUEST_MAX_BYTES) {
		if (alloc_reserve(&call->bytes, &call->capacity, call->size + READ_BYTES, 1) < 0) {
			hang_up(call);
			return;
		}
		got = read(call->fd, call->bytes + call->size, READ_BYTES);
		if (got > 0) {
			call->size += (size_t)got;
			call->deadline_ns = clock_now_ns() + PATIENCE_NS;
		}
	}
	if (got > 0) {
		call_refuse(call, "the request is over the limit of 4 MiB");
	} else if (got == 0) {
		take_request(call);
	} else if (errno == EAGAIN) {
		await(call, POLLIN, receive_more);
	} else {
		hang_up(call);
	}
}

/* Callers wait in the kernel's queue meanwhile. */
static void rest(struct server *server)
{
	loop_unwatch(server->loop, server->watch);
	server->watch = nullptr;
	loop_timer_set(server->loop, &server->rest, clock_now_ns() + REST_NS);
}

static void accept_call(void *user)
{
	struct server *server = user;
	struct call *call = server->calls;
	while (call < server->calls + SERVER_MAX_CALLS && call->server) {
		call++;
	}
	if (call == server->calls + SERVER_MAX_CALLS) {
		rest(server);
		return;
	}
	int fd = accept4(server->fd, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
	if (fd >= 0) {
		*call = (struct call){server, fd, .deadline_ns = clock_now_ns() + PATIENCE_NS};
		receive_more(call);
	} else if (errno != EAGAIN) {
		rest(server);
	}
}

static void watch_socket(void *user)
{
	struct server *server = user;
	server->watch = loop_watch(server->loop, server->fd, POLLIN, accept_call, server);
	if (!server->watch) {
		rest(server);
	}
}

/* One that was left by an instance that was killed. */
static void remove_if_stale(const struct sockaddr_un *address)
{
	struct stat status;
	if (lstat(address->sun_path, &status) < 0 || !S_ISSOCK(status.st_mode)) {
		return;
	}
	int fd = socket_connect(address, 1);
	if (fd >= 0) {
		close(fd);
	} else if (fd == -ECONNREFUSED) {
		unlink(address->sun_path);
	}
}

static int open_socket(struct server *server)
{
	const struct sockaddr_un *address = &server->address;
	server->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (server->fd < 0) {
		return -errno;
	}
	remove_if_stale(address);
	server->bound = bind(server->fd, (const struct sockaddr *)address, sizeof(*address)) == 0;
	/* Nobody can connect before listen(), so the mode is set in time. */
	if (!server->bound || chmod(address->sun_path, SOCKET_MODE) < 0 ||
	    listen(server->fd, SOMAXCONN) < 0) {
		return -errno;
	}
	return 0;
}

int server_create(struct server **out, struct loop *loop, const char *path, server_handler *handler,
		  void *user)
{
	*out = nullptr;
	enum log_level level = path ? LOG_LEVEL_ERROR : LOG_LEVEL_WARN;
	struct server *server = malloc(sizeof(*server));
	if (!server) {
		log_write(level, "out of memory");
		return -ENOMEM;
	}
	*server = (struct server){loop, handler, user, .fd = -1,
				  .rest = {.fire = watch_socket, .user = server}};
	int error = socket_address(&server->address, path, true);
	error = error ? error : open_socket(server);
	if (error && error != -ENAMETOOLONG) {
		log_write(level, "%s: no control socket: %s; choose another with --socket",
			  server->address.sun_path,
			  error == -EADDRINUSE ? "it is in use" : strerror(-error));
	}
	if (error) {
		server_destroy(server);
		return error;
	}
	watch_socket(server);
	*out = server;
	return 0;
}

void server_destroy(struct server *server)
{
	if (!server) {
		return;
	}
	for (size_t i = 0; i < SERVER_MAX_CALLS; i++) {
		if (server->calls[i].server) {
			hang_up(&server->calls[i]);
		}
	}
	loop_unwatch(server->loop, server->watch);
	loop_timer_cancel(server->loop, &server->rest);
	if (server->bound) {
		unlink(server->address.sun_path);
	}
	if (server->fd >= 0) {
		close(server->fd);
	}
	free(server);
}
