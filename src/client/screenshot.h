/* The next frame of a live client as a PNG, without holding up a flip. Owner thread only. */
#pragma once

#include "client/capture.h"
#include "client/client.h"

/* `png` is the callee's to free, and nullptr after an error or when it went to a file. */
typedef void screenshot_done(void *user, int error, void *png, size_t size);

/* A zeroed one is idle. */
struct screenshot {
	struct client *client;
	screenshot_done *done; /* nullptr while idle */
	void *user;
	char path[64];
	struct frame_sink sink;
	struct capture capture;
	struct loop_timer timeout;
	void *png;
	size_t size;
};

/*
 * With `to_file` it is saved in the current folder, under the name left in `path`. -EBUSY while
 * another is under way; `done` gets -ETIMEDOUT if no frame is drawn.
 */
int screenshot_take(struct screenshot *screenshot, struct client *client, bool to_file,
		    screenshot_done *done, void *user);
/* While the gpu exists. One under way ends at once. */
void screenshot_finish(struct screenshot *screenshot);
