#include "cli/commands.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/log.h"
#include "cli/request.h"
#include "cli/socket_path.h"
#include "client/picture.h"
#include "client/values.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

constexpr int TIMEOUT_S = 120;
constexpr size_t READ_BYTES = 64 * KIB;

struct message {
	char *data;
	size_t size, capacity;
};

static int read_line(const struct options *options, char *line, size_t size,
		     struct request *request)
{
	size_t used = 0;
	for (size_t i = 0; i < options->words.count && used < size; i++) {
		used += (size_t)snprintf(line + used, size - used, "%s%s", i ? " " : "",
					 options->words.items[i]);
	}
	const char *expected = strchr(line, '\n') ? "a request is one line"
						  : request_parse(request, line, strlen(line));
	if (!expected && request->kind == REQUEST_SCREENSHOT && !options->out &&
	    isatty(STDOUT_FILENO)) {
		expected = "screenshot needs a file to write: add -o FILE.png";
	}
	if (expected) {
		log_error("%s", expected);
		return USAGE_ERROR;
	}
	return 0;
}

static int connect_to_instance(const char *path)
{
	if (same_text(path, "none")) {
		log_error(
			"socket is \"none\", so there is nothing to talk to; name one and restart");
		return -ENOENT;
	}
	struct sockaddr_un address;
	int error = socket_address(&address, path, false);
	if (error == -ENOENT) {
		log_error("no voxkiosk is running; if one is, name its socket with --socket");
	}
	int fd = error ? error : socket_connect(&address, TIMEOUT_S);
	if (!error && fd < 0) {
		log_error("%s: %s; %s", address.sun_path, strerror(-fd),
			  fd == -EACCES ? "join the group that owns it, or use sudo"
					: "is voxkiosk running?");
	}
	return fd;
}

static int exchange(int fd, const char *line, const struct message *body, struct message *answer)
{
	int error = file_write_all(fd, line, strlen(line));
	error = error ? error : file_write_all(fd, "\n", 1);
	error = error ? error : file_write_all(fd, body->data, body->size);
	shutdown(fd, SHUT_WR);
	for (ssize_t got = 1; !error && got > 0; answer->size += (size_t)MAX(got, 0)) {
		error = alloc_reserve(&answer->data, &answer->capacity, answer->size + READ_BYTES,
				      1);
		got = error ? 0 : read(fd, answer->data + answer->size, READ_BYTES);
		error = got < 0 ? -errno : error;
	}
	if (error) {
		log_error("no answer from voxkiosk: %s",
			  strerror(error == -EAGAIN ? ETIMEDOUT : -error));
	}
	return error;
}

static int show_answer(const struct options *options, enum request_kind kind,
		       const struct message *answer)
{
	const char *newline = memchr(answer->data, '\n', answer->size);
	size_t length = newline ? (size_t)(newline + 1 - answer->data) : 0;
	json_t *result = json_loadb(answer->data, length, 0, nullptr);
	const char *refusal = json_string_value(json_object_get(result, "error"));
	size_t file_size = (size_t)json_integer_value(json_object_get(result, "bytes"));
	int error = 0;
	if (!result || refusal || file_size != answer->size - length) {
		log_error("%s", refusal ? refusal : "voxkiosk stopped before it had answered");
		error = -EIO;
	} else if (kind == REQUEST_SCREENSHOT) {
		error = output_write(options->out ? options->out : "-", "picture",
				     answer->data + length, file_size);
	} else if (kind == REQUEST_STATUS || options->json) {
		error = output_write("-", "answer", answer->data, length);
	}
	json_decref(result);
	return error;
}

int command_ctl(const struct options *options)
{
	char line[REQUEST_MAX_LINE_BYTES + 2] = "";
	struct request request = {};
	int error = read_line(options, line, sizeof(line), &request);
	struct message body = {};
	/* The file is read here, with the caller's rights, and not by the service. */
	if (!error && request.kind == REQUEST_TOUR && request.text[0]) {
		error = keyfile_load(request.text, &body.data, &body.size);
	}
	int fd = error ? error : connect_to_instance(options->socket);
	struct message answer = {};
	error = fd < 0 ? fd : exchange(fd, line, &body, &answer);
	error = error ? error : show_answer(options, request.kind, &answer);
	if (fd >= 0) {
		close(fd);
	}
	free(body.data);
	free(answer.data);
	return error;
}
