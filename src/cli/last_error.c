#include "cli/last_error.h"

#include <stdio.h>
#include <string.h>

static void keep(void *user, enum log_level level, const char *line)
{
	struct last_error *last = user;
	if (level == LOG_LEVEL_ERROR) {
		pthread_mutex_lock(&last->lock);
		snprintf(last->line, sizeof(last->line), "%s", line);
		last->count++;
		pthread_mutex_unlock(&last->lock);
	}
}

void last_error_init(struct last_error *last)
{
	*last = (struct last_error){.lock = PTHREAD_MUTEX_INITIALIZER};
	log_set_listener(keep, last);
}

void last_error_finish(struct last_error *last)
{
	log_set_listener(nullptr, nullptr);
	pthread_mutex_destroy(&last->lock);
}

uint64_t last_error_get(struct last_error *last, char line[LOG_LINE_BYTES])
{
	pthread_mutex_lock(&last->lock);
	uint64_t count = last->count;
	if (line) {
		memcpy(line, last->line, LOG_LINE_BYTES);
	}
	pthread_mutex_unlock(&last->lock);
	return count;
}
