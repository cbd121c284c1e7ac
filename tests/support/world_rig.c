#include "tests/support/world_rig.h"

#include "base/clock.h"

constexpr int64_t PATIENCE_NS = 60 * NS_PER_S;

static void column_changed(struct world_listener *listener, struct column_pos pos)
{
	struct world_rig *rig = CONTAINER_OF(listener, struct world_rig, listener);
	assert_false(world_column_pending(rig->world, pos));
	rig->column_changes++;
	rig->last_changed = pos;
}

static void block_changed(struct world_listener *listener, [[maybe_unused]] struct block_pos pos)
{
	CONTAINER_OF(listener, struct world_rig, listener)->block_changes++;
}

static void light_changed(struct world_listener *listener, [[maybe_unused]] struct section_pos pos)
{
	CONTAINER_OF(listener, struct world_rig, listener)->light_changes++;
}

void world_rig_open(struct world_rig *rig)
{
	world_destroy(rig->world);
	assert_non_null(rig->world = world_create(&rig->options));
	rig->listener =
		(struct world_listener){column_changed, block_changed, light_changed, nullptr};
	world_listen(rig->world, &rig->listener);
}

void world_rig_init(struct world_rig *rig, const char *save, uint32_t flags)
{
	*rig = (struct world_rig){.options = {.has_sky = true, .height = 256}};
	assert_non_null(rig->states = states_create());
	rig->options.states = rig->states;
	assert_int_equal(pack_open(&rig->options.pack, rig->states, &(struct pack_options){}), 0);
	assert_non_null(rig->options.loop = loop_create(!(flags & RIG_WITHOUT_RING)));
	assert_non_null(rig->options.pool = pool_create(rig->options.loop, 2, false));
	rig->options.follow = flags & RIG_FOLLOWS;
	if (save) {
		rig->options.region_folder = test_format("%s/region", save);
		world_rig_open(rig);
	}
	test_log_clear();
}

void world_rig_finish(struct world_rig *rig)
{
	world_destroy(rig->world);
	pool_destroy(rig->options.pool);
	loop_destroy(rig->options.loop);
	pack_release(rig->options.pack);
	states_destroy(rig->states);
}

void world_rig_settle(struct world_rig *rig, struct column_pos centre, uint32_t radius)
{
	int64_t end_ns = clock_now_ns() + PATIENCE_NS;
	for (;;) {
		world_follow(rig->world, &centre, 1, radius);
		if (!world_progress(rig->world).pending) {
			return;
		}
		assert_true(clock_now_ns() < end_ns);
		loop_dispatch(rig->options.loop, clock_now_ns() + 20 * NS_PER_MS);
	}
}

void world_rig_run(struct world_rig *rig, int64_t ms)
{
	for (int64_t end_ns = clock_now_ns() + ms * NS_PER_MS; clock_now_ns() < end_ns;) {
		loop_dispatch(rig->options.loop, end_ns);
	}
}

const char *world_rig_block(const struct world_rig *rig, struct block_pos pos)
{
	return states_get(rig->states, world_block(rig->world, pos))->text;
}

int64_t world_rig_await(struct world_rig *rig, struct block_pos pos, const char *text)
{
	int64_t start_ns = clock_now_ns();
	while (strcmp(world_rig_block(rig, pos), text) != 0 &&
	       clock_now_ns() < start_ns + PATIENCE_NS) {
		loop_dispatch(rig->options.loop, start_ns + PATIENCE_NS);
	}
	assert_string_equal(world_rig_block(rig, pos), text);
	return (clock_now_ns() - start_ns) / NS_PER_MS;
}
