#include "cli/request.h"

#include "client/values.h"

#include <stdio.h>
#include <string.h>

static char *trim(char *text)
{
	for (size_t length = strlen(text); length && strchr(" \t\r", text[length - 1]);) {
		text[--length] = '\0';
	}
	return text + strspn(text, " \t");
}

static const char *parse_reload(struct request *request, const char *what)
{
	int which = value_choice(what, strlen(what), RELOAD_NAMES);
	request->reloads = which < 0 ? RELOAD_ALL : 1U << which;
	return which < 0 && *what ? "reload takes nothing, or one of: " RELOAD_NAMES : nullptr;
}

static const char *parse_set_block(struct request *request, char *arguments)
{
	/* The state is the last word before any properties, which may have spaces. */
	char *state = arguments + strcspn(arguments, "[");
	while (state > arguments && state[-1] != ' ') {
		state--;
	}
	snprintf(request->text, sizeof(request->text), "%s", state);
	*state = '\0';
	if (!value_block_pos(arguments, &request->pos) || !request->text[0]) {
		return "set-block takes X,Y,Z and a block, such as 0,64,0 oak_log[axis=x]";
	}
	return nullptr;
}

static const char *parse_arguments(struct request *request, char *arguments)
{
	size_t length = strlen(arguments);
	snprintf(request->text, sizeof(request->text), "%s", arguments);
	switch (request->kind) {
	case REQUEST_GOTO:
		return value_camera(arguments, true, &request->camera)
			       ? nullptr
			       : "goto takes X,Y,Z or " CAMERA_EXPECTED;
	case REQUEST_TIME:
		request->time = SETTING_UNSET;
		return value_choice(arguments, length, "auto") == 0 ||
				       value_time(arguments, &request->time)
			       ? nullptr
			       : "time takes auto, " TIME_EXPECTED;
	case REQUEST_DIMENSION:
		return length && length < DIMENSION_ID_BYTES
			       ? nullptr
			       : "dimension takes an id, such as minecraft:the_nether";
	case REQUEST_RELOAD:
		return parse_reload(request, arguments);
	case REQUEST_SET_BLOCK:
		return parse_set_block(request, arguments);
	case REQUEST_TOUR:
		return nullptr;
	default:
		return length ? "status, screenshot and quit take no arguments" : nullptr;
	}
}

const char *request_parse(struct request *request, const char *bytes, size_t size)
{
	const char *newline = memchr(bytes, '\n', size);
	size_t length = newline ? (size_t)(newline - bytes) : size;
	if (length > REQUEST_MAX_LINE_BYTES || memchr(bytes, '\0', length)) {
		return "a request is one line of text, of at most 4096 bytes";
	}
	request->body = bytes + length + (newline != nullptr);
	request->body_size = size - length - (newline != nullptr);
	char line[REQUEST_MAX_LINE_BYTES + 1];
	memcpy(line, bytes, length);
	line[length] = '\0';

	char *command = trim(line);
	size_t command_length = strcspn(command, " \t");
	int kind = value_choice(command, command_length, REQUEST_COMMANDS);
	if (kind < 0) {
		return "the control commands are: " REQUEST_COMMANDS;
	}
	request->kind = (enum request_kind)kind;
	return parse_arguments(request, trim(command + command_length));
}
