#include "base/table.h"

#include "base/embedded.h"

#include <errno.h>
#include <string.h>

int table_load(struct table *table, struct arena *arena, const char *embedded_name)
{
	const struct embedded *file = embedded_find(embedded_name);
	size_t lines = 1;
	for (const char *at = file->data; (at = strchr(at, '\n')); at++) {
		lines++;
	}
	char *text = arena_copy(arena, file->data, file->size);
	struct table_row *rows = arena_alloc(arena, lines * sizeof(*rows));
	if (!text || !rows) {
		return -ENOMEM;
	}
	*table = (struct table){.rows = rows};
	while (text) {
		char *line = strsep(&text, "\n");
		if (line[0] == '\0' || line[0] == '#') {
			continue;
		}
		for (size_t i = 0; i < TABLE_MAX_FIELDS; i++) {
			rows[table->count].field[i] = line ? strsep(&line, "\t") : "";
		}
		table->count++;
	}
	return 0;
}
