/* The square of columns around a benchmark's camera, loaded and lit. */
#pragma once

#include "cli/commands.h"
#include "mesh/snapshot.h"

struct bench_square {
	struct source source;
	struct loop *loop;
	struct pool *pool;
	struct world *world;
	struct column_pos centre;
	int32_t distance;
};

/* Logs a failure. Call bench_square_close() either way. */
int bench_square_open(struct bench_square *square, const struct settings *settings);
void bench_square_close(struct bench_square *square);

/* Calls `visit` for each section that is not all air, column by column, until one fails. */
typedef int section_visitor(void *user, const struct neighbourhood *around);
int bench_square_visit(const struct bench_square *square, section_visitor *visit, void *user);
