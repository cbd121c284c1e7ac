#include "client/keyfile.h"

#include "base/file.h"
#include "base/log.h"
#include "client/values.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <ini.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

constexpr int LINE_BUFFER_BYTES = KEYFILE_MAX_LINE_BYTES + 4;

struct parser {
	const char *at, *end;
	struct keyfile_entry entry;
	keyfile_handler *handler;
	void *user;
	int error;
};

int keyfile_refuse(const struct keyfile_entry *entry, const char *format, ...)
{
	char message[LOG_LINE_BYTES];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	log_error("%s:%u: %s", entry->file, entry->line, message);
	return -EBADMSG;
}

static char *next_line(char *line, int size, void *user)
{
	struct parser *parser = user;
	if (parser->at == parser->end) {
		return nullptr;
	}
	parser->entry.line++;
	const char *stop = parser->at;
	while (stop < parser->end && *stop != '\n' && *stop != '\r') {
		stop++;
	}
	size_t length = (size_t)(stop - parser->at);
	if (length > KEYFILE_MAX_LINE_BYTES || length >= (size_t)size) {
		parser->error =
			keyfile_refuse(&parser->entry, "the line is over the limit of %d bytes",
				       KEYFILE_MAX_LINE_BYTES);
		return nullptr;
	}
	if (memchr(parser->at, '\0', length)) {
		parser->error =
			keyfile_refuse(&parser->entry, "this is not UTF-8; save it as such");
		return nullptr;
	}
	memcpy(line, parser->at, length);
	line[length] = '\0';
	bool crlf = parser->end - stop >= 2 && stop[0] == '\r' && stop[1] == '\n';
	parser->at = stop + (stop < parser->end) + crlf;
	return line;
}

static bool is_comment(char letter)
{
	return letter == '#' || letter == ';';
}

/* Strips quotes that enclose the whole value, and a comment after them. */
static bool unquote(char *value)
{
	char *close = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : nullptr;
	if (!close) {
		return false;
	}
	char after = close[1 + strspn(close + 1, " \t")];
	if (after && !is_comment(after)) {
		return false;
	}
	*close = '\0';
	memmove(value, value + 1, (size_t)(close - value));
	return true;
}

static void strip_comment(char *value)
{
	char *end = value;
	for (char *at = value; *at; at++) {
		if (at > value && is_comment(*at) && isblank((unsigned char)at[-1])) {
			break;
		}
		end = isblank((unsigned char)*at) ? end : at + 1;
	}
	*end = '\0';
}

static int check_version(const struct keyfile_entry *entry)
{
	double version;
	if (!value_number(entry->value, KEYFILE_VERSION, KEYFILE_VERSION, &version)) {
		return keyfile_refuse(entry,
				      "version \"%s\" is unknown; this voxkiosk reads version %d",
				      entry->value, KEYFILE_VERSION);
	}
	return 0;
}

static int take_pair(void *user, const char *section, const char *key, const char *raw)
{
	struct parser *parser = user;
	char name[LINE_BUFFER_BYTES];
	char value[LINE_BUFFER_BYTES];
	char text[LINE_BUFFER_BYTES];
	snprintf(name, sizeof(name), "%s", key);
	for (char *at = name; *at; at++) {
		*at = *at == '_' ? '-' : (char)tolower((unsigned char)*at);
	}
	snprintf(text, sizeof(text), "%s", raw);
	bool quoted = unquote(text);
	memcpy(value, text, strlen(text) + 1);
	if (!quoted) {
		strip_comment(value);
	}
	struct keyfile_entry entry = {
		parser->entry.file, parser->entry.line, section, key, name, value, text};
	bool version = !*section && strcmp(name, "version") == 0;
	parser->error = version ? check_version(&entry) : parser->handler(parser->user, &entry);
	return parser->error == 0;
}

int keyfile_parse(const char *file, const char *text, size_t size, keyfile_handler *handler,
		  void *user)
{
	ini_allow_multiline = false;
	ini_allow_inline_comments = false;
	ini_stop_on_first_error = true;
	ini_max_line = LINE_BUFFER_BYTES;
	struct parser parser = {text, text + size, {.file = file}, handler, user, 0};
	int bad_line = ini_parse_stream(next_line, &parser, take_pair, &parser);
	if (parser.error == -ENOMEM || bad_line < 0) {
		log_error("%s: out of memory", file);
		return -ENOMEM;
	}
	if (!parser.error && bad_line) {
		return keyfile_refuse(&parser.entry,
				      "expected \"key = value\", or # before a comment");
	}
	return parser.error;
}

int keyfile_load(const char *path, char **text, size_t *size)
{
	int error = file_read(AT_FDCWD, path, KEYFILE_MAX_BYTES, text, size);
	if (error == -EFBIG) {
		log_error("%s: over the limit of %zu MiB", path, KEYFILE_MAX_BYTES / MIB);
	} else if (error == -EINVAL) {
		log_error("%s: cannot read it: not a regular file", path);
		return -EBADMSG;
	} else if (error) {
		log_error("%s: cannot read it: %s", path, strerror(-error));
	}
	return error;
}
