#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int read_open_file(int fd, size_t limit_bytes, char **data, size_t *size)
{
	struct stat status;
	if (fstat(fd, &status) < 0) {
		return -errno;
	}
	if (!S_ISREG(status.st_mode)) {
		return S_ISDIR(status.st_mode) ? -EISDIR : -EINVAL;
	}
	if ((uint64_t)status.st_size > limit_bytes) {
		return -EFBIG;
	}
	size_t wanted = (size_t)status.st_size;
	char *bytes = malloc(wanted + 1);
	if (!bytes) {
		return -ENOMEM;
	}
	size_t have = 0;
	for (ssize_t got = 1; have < wanted && got > 0; have += (size_t)got) {
		got = TEMP_FAILURE_RETRY(read(fd, bytes + have, wanted - have));
		if (got < 0) {
			int error = -errno;
			free(bytes);
			return error;
		}
	}
	bytes[have] = '\0';
	*data = bytes;
	*size = have;
	return 0;
}

int file_read(int folder, const char *path, size_t limit_bytes, char **data, size_t *size)
{
	/* Without O_NONBLOCK, opening a FIFO would wait for a writer. */
	int fd = openat(folder, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0) {
		return -errno;
	}
	int error = read_open_file(fd, limit_bytes, data, size);
	close(fd);
	return error;
}

int file_write_all(int fd, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t put = TEMP_FAILURE_RETRY(write(fd, (const char *)data + done, size - done));
		if (put < 0) {
			return -errno;
		}
		done += (size_t)put;
	}
	return 0;
}

static int write_path(const char *path, int flags, const void *data, size_t size)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC | flags, 0666);
	if (fd < 0) {
		return -errno;
	}
	int error = file_write_all(fd, data, size);
	return close(fd) < 0 && !error ? -errno : error;
}

int file_replace(const char *path, const void *data, size_t size)
{
	struct stat status;
	/* Renaming onto a link, such as /dev/stdout, would replace the link itself. */
	if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
		return write_path(path, O_CREAT | O_TRUNC, data, size);
	}
	char part[PATH_MAX + 32];
	snprintf(part, sizeof(part), "%s.%d.part", path, (int)getpid());
	int error = write_path(part, O_CREAT | O_EXCL, data, size);
	if (!error && rename(part, path) < 0) {
		error = -errno;
	}
	if (error) {
		unlink(part);
	}
	return error;
}
