/* Where the control socket is. */
#pragma once

#include <sys/un.h>

/*
 * `path`, or with nullptr the first of the usual places that has a socket, or that can take one if
 * `serving`. Logs a failure, but for -ENOENT: there is no such place.
 */
int socket_address(struct sockaddr_un *address, const char *path, bool serving);
/* A blocking descriptor, or a negative errno. Waits `timeout_s` at most for each step. */
int socket_connect(const struct sockaddr_un *address, int timeout_s);
