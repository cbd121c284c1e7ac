/* The tab-separated tables under data/. Empty lines and lines that begin with # are passed over. */
#pragma once

#include "base/arena.h"

constexpr int TABLE_MAX_FIELDS = 16;

struct table_row {
	const char *field[TABLE_MAX_FIELDS]; /* "" past the row's last */
};

struct table {
	const struct table_row *rows;
	size_t count;
};

/* Splits an embedded file; the rows live in `arena`. */
int table_load(struct table *table, struct arena *arena, const char *embedded_name);
