/* A small save for tests of the owner and the commands, and a `voxkiosk run` to talk to. */
#pragma once

#include "base/image.h"
#include "client/settings.h"
#include "tests/support/test.h"

#include <jansson.h>
#include <sys/types.h>

/* It looks down on the middle of the save. */
#define STAGE_CAMERA "8,20,-6,0,50"
#define STAGE_ARGUMENTS "--pack", "builtin", "--distance", "2", "--size", "96x64"

/* Chunks -1 to 1 each way: a floor of `block` with a pillar. The Nether's is netherrack. */
const char *stage_save(const char *block);
/* Saves one of its chunks again, as a server would. Returns the region file. */
const char *stage_rewrite(const char *save, struct column_pos pos, const char *block);
/* The same as STAGE_CAMERA and STAGE_ARGUMENTS. */
struct settings stage_settings(const char *save);

/* The caller finishes it. */
struct image stage_read_png(const char *path);
bool stage_same_pictures(const struct image *a, const struct image *b);
bool stage_same_files(const char *a, const char *b);
size_t stage_count_files(const char *pattern);

struct instance {
	pid_t pid;
	const char *socket, *log;
};

/* Starts `voxkiosk run --headless` on a socket of its own. The arguments end with nullptr. */
[[gnu::sentinel]] struct instance instance_start(const char *first, ...);
/* Sends a signal, unless it is 0, and returns the exit status. */
int instance_end(struct instance *instance, int signal);
/* A teardown, for the instance that a failed test left running. */
int instance_kill_last(void **state);

/* `voxkiosk ctl` with one or two words. */
struct test_output instance_ctl(const struct instance *instance, const char *command,
				const char *argument);
/* A member of the status, or of its camera, as JSON text. */
const char *instance_status(const struct instance *instance, const char *key);
size_t instance_log_count(const struct instance *instance, const char *text);

/* Polls until the condition holds, and fails the test after a minute. */
#define AWAIT(condition)                                                                           \
	for (uint32_t polls = 0; !(condition); polls++) {                                          \
		stage_pause(polls, #condition);                                                    \
	}
void stage_pause(uint32_t polls, const char *condition);
