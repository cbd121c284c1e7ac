/*
 * The control socket. A caller sends one request and shuts its side; the answer is a line of JSON,
 * with "error" if it failed, and then any file that was asked for. Owner thread only.
 */
#pragma once

#include "base/loop.h"

#include <jansson.h>

constexpr int SERVER_MAX_CALLS = 16;
constexpr int SERVER_CALLS_PER_S = 1000;

struct server;
struct call;

/* `bytes` is borrowed for the call. Each call gets one answer, now or later. */
typedef void server_handler(void *user, struct call *call, const char *bytes, size_t size);

/* `path` as socket_address() takes it. Logs a failure: as a warning, if `path` is nullptr. */
int server_create(struct server **out, struct loop *loop, const char *path, server_handler *handler,
		  void *user);
/* Calls without an answer are cut off. */
void server_destroy(struct server *server);

/* Takes over `result`, where nullptr is out of memory. `file` may be nullptr. */
void call_answer(struct call *call, json_t *result, const void *file, size_t size);
void call_refuse(struct call *call, const char *message);
