#include "cli/socket_path.h"

#include "base/log.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define SERVICE_FOLDER "/run/voxkiosk"

static bool fill(struct sockaddr_un *address, const char *path)
{
	*address = (struct sockaddr_un){.sun_family = AF_UNIX};
	if (strlen(path) >= sizeof(address->sun_path)) {
		return false;
	}
	memcpy(address->sun_path, path, strlen(path));
	return true;
}

static bool try_folder(struct sockaddr_un *address, const char *folder, bool serving)
{
	char path[PATH_MAX];
	struct stat status;
	snprintf(path, sizeof(path), "%s/voxkiosk.sock", folder);
	if (!fill(address, path)) {
		return false;
	}
	if (serving) {
		return stat(folder, &status) == 0 && status.st_uid == geteuid();
	}
	/* A folder that keeps us out is worth a message of its own. */
	return stat(path, &status) == 0 || errno == EACCES;
}

/* Anyone can make a folder in /tmp, so it counts only if it is ours alone. */
static bool try_tmp(struct sockaddr_un *address, bool serving)
{
	char folder[64];
	struct stat status;
	snprintf(folder, sizeof(folder), "/tmp/voxkiosk-%u", geteuid());
	if (serving) {
		mkdir(folder, 0700);
	}
	return lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) &&
	       status.st_uid == geteuid() && !(status.st_mode & 077) &&
	       try_folder(address, folder, serving);
}

int socket_address(struct sockaddr_un *address, const char *path, bool serving)
{
	if (path && !fill(address, path)) {
		log_error("%s: a socket's path has at most %zu bytes", path,
			  sizeof(address->sun_path) - 1);
		return -ENAMETOOLONG;
	}
	const char *session = getenv("XDG_RUNTIME_DIR");
	bool found = path || (session && *session && try_folder(address, session, serving)) ||
		     try_folder(address, SERVICE_FOLDER, serving) || try_tmp(address, serving);
	return found ? 0 : -ENOENT;
}

int socket_connect(const struct sockaddr_un *address, int timeout_s)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (fd < 0) {
		return -errno;
	}
	struct timeval timeout = {.tv_sec = timeout_s};
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout));
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout));
	if (connect(fd, (const struct sockaddr *)address, sizeof(*address)) < 0) {
		int error = -errno;
		close(fd);
		return error;
	}
	return fd;
}
