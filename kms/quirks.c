/*
 * Mesa's software renderer maps its scanout buffer anew for every frame, and draws through a null
 * pointer when that fails because the card has just gone. That is how simpledrm ends whenever a
 * real driver loads, and no check of ours can come late enough to prevent it.
 *
 * So this drmIoctl() takes the place of libdrm's in the whole process. It differs in one thing: on
 * a card that has gone, a dumb buffer maps to scratch memory. The frame is finished there, its
 * commit fails, and the card is dropped in the usual way.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <xf86drm.h>

static int map_scratch(int fd, struct drm_mode_map_dumb *map)
{
	int zero = open("/dev/zero", O_RDWR | O_CLOEXEC);
	if (zero < 0) {
		return -1;
	}
	int result = dup3(zero, fd, O_CLOEXEC) < 0 ? -1 : 0;
	close(zero);
	map->offset = 0;
	return result;
}

int drmIoctl(int fd, unsigned long request, void *arg)
{
	int result;
	do {
		result = ioctl(fd, request, arg);
	} while (result == -1 && (errno == EINTR || errno == EAGAIN));
	/* ENOTTY is the answer once the descriptor has been replaced. */
	if (result == -1 && request == DRM_IOCTL_MODE_MAP_DUMB &&
	    (errno == ENODEV || errno == ENOTTY)) {
		return map_scratch(fd, arg);
	}
	return result;
}
