/* The last error that was logged, by any thread: for the screen, and for `ctl` to pass on. */
#pragma once

#include "base/log.h"

#include <pthread.h>

struct last_error {
	pthread_mutex_t lock;
	uint64_t count;
	char line[LOG_LINE_BYTES];
};

/* Takes the log's listener until it is finished. */
void last_error_init(struct last_error *last);
void last_error_finish(struct last_error *last);
/* Returns how many errors there have been. `line` may be nullptr. */
uint64_t last_error_get(struct last_error *last, char line[LOG_LINE_BYTES]);
