/*
 * The right to use the display and the input devices, from logind or seatd, or for root from
 * libseat's own small server. Whichever it is restores the console when this process ends.
 */
#pragma once

#include "base/loop.h"

struct seat;

/* Called from loop_dispatch(). A new seat is disabled. */
struct seat_listener {
	void *user;
	void (*enabled)(void *user);
	/* DRM master is already gone. Input devices must be closed before this returns. */
	void (*disabled)(void *user);
	/* The seat manager has gone. All that is left to do is to close devices and destroy. */
	void (*lost)(void *user);
};

/* `listener` is copied. nullptr if there is no seat to be had. */
struct seat *seat_create(struct loop *loop, const struct seat_listener *listener);
void seat_destroy(struct seat *seat);

/* Returns a descriptor or a negative errno. */
int seat_open(struct seat *seat, const char *path);
void seat_close(struct seat *seat, int fd);

const char *seat_name(struct seat *seat);
void seat_switch_vt(struct seat *seat, int vt);
