#include "cli/bench_square.h"

#include "base/clock.h"
#include "base/log.h"
#include "client/terrain.h"

#include <errno.h>
#include <math.h>

static int load(struct bench_square *square, const struct settings *settings)
{
	square->loop = loop_create(!(settings->without & STAGE_IO_URING));
	square->pool = square->loop ? pool_create(square->loop, 0, false) : nullptr;
	struct world_options options = square->source.world;
	options.loop = square->loop;
	options.pool = square->pool;
	options.follow = false;
	square->world = square->pool ? world_create(&options) : nullptr;
	if (!square->world) {
		log_error("out of memory");
		return -ENOMEM;
	}
	/* The disc through the square's corners. */
	world_follow(square->world, &square->centre, 1, (uint32_t)ceil(square->distance * M_SQRT2));
	int error = 0;
	while (!error && world_progress(square->world).pending > 0) {
		error = loop_dispatch(square->loop, NEVER_NS);
	}
	return error;
}

static int stop_at_first(void *, const struct neighbourhood *)
{
	return 1;
}

int bench_square_open(struct bench_square *square, const struct settings *settings)
{
	*square = (struct bench_square){.distance = (int32_t)settings_distance(settings)};
	struct camera camera;
	int error = source_open(&square->source, settings);
	if (error || (error = source_camera(&square->source, settings, &camera))) {
		return error;
	}
	square->centre = camera_column(&camera);
	error = load(square, settings);
	if (!error && !bench_square_visit(square, stop_at_first, nullptr)) {
		log_error("there are no blocks around the camera; move it with --camera");
		return -ENOENT;
	}
	return error;
}

void bench_square_close(struct bench_square *square)
{
	world_destroy(square->world);
	pool_destroy(square->pool);
	loop_destroy(square->loop);
	source_close(&square->source);
}

static int visit_column(const struct world *world, struct column_pos pos, section_visitor *visit,
			void *user)
{
	const struct column *columns[AROUND_COLUMNS];
	terrain_borrow_columns(world, pos, columns);
	const struct column *column = columns[AROUND_COLUMNS / 2];
	int result = 0;
	for (uint32_t i = 0; column && i < column->section_count && !result; i++) {
		if (!column->sections[i]->all_air) {
			struct neighbourhood around;
			neighbourhood_init(&around, columns, column->min_section + (int32_t)i);
			result = visit(user, &around);
		}
	}
	return result;
}

int bench_square_visit(const struct bench_square *square, section_visitor *visit, void *user)
{
	int result = 0;
	for (int32_t z = -square->distance; z <= square->distance && !result; z++) {
		for (int32_t x = -square->distance; x <= square->distance && !result; x++) {
			struct column_pos pos = {square->centre.x + x, square->centre.z + z};
			result = visit_column(square->world, pos, visit, user);
		}
	}
	return result;
}
