#include "base/draw_list.h"

#include "base/alloc.h"
#include "base/util.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

int draw_list_add(struct draw_list *list, const struct draw_command *command)
{
	struct draw_command copy = *command;
	size_t text_bytes = copy.kind == DRAW_TEXT ? strlen(copy.text.text) : 0;
	if (list->count == DRAW_MAX_COMMANDS || text_bytes > DRAW_MAX_TEXT_BYTES) {
		return -E2BIG;
	}
	if (copy.kind == DRAW_TEXT) {
		copy.text.text = arena_copy(&list->texts, copy.text.text, text_bytes);
		if (!copy.text.text) {
			return -ENOMEM;
		}
	}
	if (alloc_reserve(&list->commands, &list->capacity, list->count + 1, sizeof(copy)) < 0) {
		return -ENOMEM;
	}
	list->commands[list->count++] = copy;
	return 0;
}

void draw_list_truncate(struct draw_list *list, size_t count)
{
	list->count = MIN(list->count, count);
}

void draw_list_reset(struct draw_list *list)
{
	list->count = 0;
	arena_reset(&list->texts);
}

void draw_list_finish(struct draw_list *list)
{
	free(list->commands);
	arena_finish(&list->texts);
	*list = (struct draw_list){};
}

bool draw_list_reads_depth(const struct draw_list *list, enum draw_stage stage)
{
	for (size_t i = 0; i < list->count; i++) {
		const struct draw_state *state = &list->commands[i].state;
		if (state->reads_depth && state->stage == stage) {
			return true;
		}
	}
	return false;
}
