#include "kms/hotplug.h"

#include <errno.h>
#include <libudev.h>
#include <poll.h>
#include <stdlib.h>

struct hotplug {
	struct loop *loop;
	struct udev *udev;
	struct udev_monitor *monitor;
	struct loop_watch *watch;
	loop_callback *changed;
	void *user;
};

static void on_readable(void *user)
{
	struct hotplug *hotplug = user;
	bool changed = false;
	struct udev_device *device;
	while ((device = udev_monitor_receive_device(hotplug->monitor))) {
		udev_device_unref(device);
		changed = true;
	}
	/* An overflow may have dropped one of ours. */
	if (changed || errno == ENOBUFS) {
		hotplug->changed(hotplug->user);
	}
}

struct hotplug *hotplug_create(struct loop *loop, loop_callback *changed, void *user)
{
	struct hotplug *hotplug = calloc(1, sizeof(*hotplug));
	if (!hotplug) {
		return nullptr;
	}
	*hotplug = (struct hotplug){.loop = loop, .changed = changed, .user = user};
	hotplug->udev = udev_new();
	/* The kernel's own events arrive whether or not udevd runs. */
	hotplug->monitor = udev_monitor_new_from_netlink(hotplug->udev, "kernel");
	if (hotplug->monitor &&
	    udev_monitor_filter_add_match_subsystem_devtype(hotplug->monitor, "drm", nullptr) >=
		    0 &&
	    udev_monitor_enable_receiving(hotplug->monitor) >= 0) {
		hotplug->watch = loop_watch(loop, udev_monitor_get_fd(hotplug->monitor), POLLIN,
					    on_readable, hotplug);
	}
	if (!hotplug->watch) {
		hotplug_destroy(hotplug);
		return nullptr;
	}
	return hotplug;
}

void hotplug_destroy(struct hotplug *hotplug)
{
	if (!hotplug) {
		return;
	}
	loop_unwatch(hotplug->loop, hotplug->watch);
	udev_monitor_unref(hotplug->monitor);
	udev_unref(hotplug->udev);
	free(hotplug);
}
