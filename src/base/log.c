#include "base/log.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* There is one stderr, so there is one logger. */
static struct {
	pthread_mutex_t lock;
	_Atomic enum log_level level;
	log_listener *listener;
	void *user;
} logger = {PTHREAD_MUTEX_INITIALIZER, LOG_LEVEL_INFO, nullptr, nullptr};

/* Length of the UTF-8 character at `text`, or 0 if it is invalid or would steer a terminal. */
static size_t printable_length(const uint8_t *text)
{
	static const uint32_t smallest[] = {0, 0, 0xa0, 0x800, 0x10000};
	if (text[0] < 0x80) {
		return text[0] >= 0x20 && text[0] != 0x7f;
	}
	size_t length = (size_t)__builtin_clz(~((uint32_t)text[0] << 24));
	if (length < 2 || length > 4) {
		return 0;
	}
	uint32_t code = text[0] & (0x7fU >> length);
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80) {
			return 0;
		}
		code = code << 6 | (text[i] & 0x3fU);
	}
	bool surrogate = code >= 0xd800 && code < 0xe000;
	bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
	return code < smallest[length] || code > 0x10ffff || surrogate || reorders ? 0 : length;
}

const char *log_escape(char *out, size_t size, const char *text)
{
	size_t used = 0;
	for (const uint8_t *at = (const uint8_t *)text; *at;) {
		size_t length = printable_length(at);
		if (used + (length ? length : 4) >= size) {
			break;
		}
		if (length) {
			memcpy(out + used, at, length);
			used += length;
			at += length;
		} else {
			used += (size_t)snprintf(out + used, size - used, "\\x%02x", *at++);
		}
	}
	out[used] = '\0';
	return out;
}

void log_write(enum log_level level, const char *format, ...)
{
	static const char *const labels[] = {"error: ", "warning: ", "", "debug: "};
	if (level > logger.level) {
		return;
	}
	char raw[LOG_LINE_BYTES];
	char line[LOG_LINE_BYTES];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(raw, sizeof(raw), format, arguments);
	va_end(arguments);
	log_escape(line, sizeof(line), raw);

	pthread_mutex_lock(&logger.lock);
	fprintf(stderr, "voxkiosk: %s%s\n", labels[level], line);
	if (logger.listener) {
		logger.listener(logger.user, level, line);
	}
	pthread_mutex_unlock(&logger.lock);
}

void log_set_level(enum log_level level)
{
	logger.level = level;
}

void log_set_listener(log_listener *listener, void *user)
{
	pthread_mutex_lock(&logger.lock);
	logger.listener = listener;
	logger.user = user;
	pthread_mutex_unlock(&logger.lock);
}
