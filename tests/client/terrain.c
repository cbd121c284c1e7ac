#include "base/alloc.h"
#include "base/clock.h"
#include "tests/support/packs.h"
#include "tests/support/terrain_rig.h"

#include <errno.h>
#include <stdlib.h>

static const struct section_pos origin = {0, 0, 0};

static int open_rig(void **state)
{
	*state = terrain_rig_create();
	return 0;
}

static int close_rig(void **state)
{
	terrain_rig_destroy(*state);
	return 0;
}

static void row_V1_lone_cube(void **state)
{
	struct terrain_rig *rig = *state;
	terrain_rig_put(rig, (struct block_pos){5, 5, 5}, "stone");
	terrain_rig_settle(rig);
	assert_int_equal(terrain_rig_faces(rig, origin), 6);
	assert_int_equal(rig->uploads, 1);
}

static void row_V3_adjacent_cubes(void **state)
{
	struct terrain_rig *rig = *state;
	terrain_rig_put(rig, (struct block_pos){5, 5, 5}, "stone");
	terrain_rig_write(rig, (struct block_pos){6, 5, 5}, "stone");
	terrain_rig_settle(rig);
	assert_int_equal(terrain_rig_faces(rig, origin), 10);
}

static void row_V7_neighbour_missing_arrives_unloads(void **state)
{
	struct terrain_rig *rig = *state;
	terrain_rig_put(rig, (struct block_pos){15, 5, 5}, "stone");
	terrain_rig_settle(rig);
	assert_int_equal(terrain_rig_faces(rig, origin), 6);
	terrain_rig_put(rig, (struct block_pos){16, 5, 5}, "stone");
	assert_int_equal(terrain_rig_faces(rig, origin), 6); /* until its successor is there */
	terrain_rig_settle(rig);
	assert_int_equal(terrain_rig_faces(rig, origin), 5);
	world_drop_column(rig->world, (struct column_pos){1, 0});
	terrain_rig_settle(rig);
	assert_int_equal(terrain_rig_all_faces(rig), 6);
	assert_int_equal(terrain_rig_faces(rig, origin), 6);
}

/* Glass, since a block that casts a shadow changes the light of more sections. */
static uint64_t dirtied_by_write(struct terrain_rig *rig, struct block_pos pos)
{
	terrain_rig_settle(rig);
	uint64_t before = terrain_stats(rig->terrain).dirtied;
	terrain_rig_write(rig, pos, "glass");
	return terrain_stats(rig->terrain).dirtied - before;
}

static void row_V8_corner_write_dirties_eight(void **state)
{
	terrain_rig_put_air(*state, 2);
	assert_int_equal(dirtied_by_write(*state, (struct block_pos){15, 15, 15}), 8);
	assert_int_equal(dirtied_by_write(*state, (struct block_pos){0, 0, 7}), 4);
	assert_int_equal(dirtied_by_write(*state, (struct block_pos){14, 1, 14}), 1);
}

static void row_V9_old_resources_end_last(void **state)
{
	struct terrain_rig *rig = *state;
	const char *folder = test_folder();
	test_pack_json(folder, "assets/minecraft/blockstates/stone.json",
		       "{'variants': {'': {'model': 'test:sheet'}}}");
	test_pack_json(folder, "assets/test/models/sheet.json",
		       "{'textures': {'a': 'block/dirt'}, 'elements': [{'from': [0, 0, 0],"
		       "'to': [16, 1, 16], 'faces': {'up': {'texture': '#a'}}}]}");
	terrain_rig_put(rig, (struct block_pos){5, 5, 5}, "stone");
	terrain_rig_hold_job(rig);
	terrain_rig_reload(rig, folder);
	terrain_rig_settle_others(rig);
	assert_int_equal(terrain_rig_faces(rig, origin), 1);
	terrain_rig_release_job(rig);
	terrain_rig_settle(rig);
	assert_int_equal(terrain_rig_faces(rig, origin), 1);
	assert_int_equal(rig->uploads, 1);
	assert_int_equal(terrain_stats(rig->terrain).stale, 1);
}

static void reload_in_place(struct terrain_rig *rig, const char *block)
{
	terrain_rig_put(rig, (struct block_pos){5, 5, 5}, "stone");
	terrain_rig_hold_job(rig);
	world_drop_column(rig->world, (struct column_pos){0, 0});
	terrain_rig_put(rig, (struct block_pos){5, 5, 5}, block);
}

static void row_V9_unload_and_reload_in_place(void **state)
{
	struct terrain_rig *rig = *state;
	reload_in_place(rig, "poppy");
	terrain_rig_settle_others(rig);
	terrain_rig_release_job(rig);
	terrain_rig_settle(rig);
	assert_int_equal(terrain_rig_faces(rig, origin), 4);
	assert_int_equal(rig->uploads, 1);
}

static void row_G3_unload_then_late_completion(void **state)
{
	struct terrain_rig *rig = *state;
	terrain_rig_put(rig, (struct block_pos){5, 5, 5}, "stone");
	terrain_rig_hold_job(rig);
	world_drop_column(rig->world, (struct column_pos){0, 0});
	terrain_rig_release_job(rig);
	terrain_rig_settle(rig);
	assert_int_equal(rig->uploads, 0);
	assert_int_equal(rig->meshes.count, 0);
	assert_int_equal(terrain_stats(rig->terrain).flight_bytes, 0);
}

/* The old result comes first here, when the new section has the revision that the old one had. */
static void row_G5_new_lifetime(void **state)
{
	struct terrain_rig *rig = *state;
	reload_in_place(rig, nullptr);
	terrain_rig_release_job(rig);
	pool_wait(rig->pool);
	terrain_rig_settle(rig);
	assert_int_equal(rig->uploads, 0);
	assert_int_equal(terrain_stats(rig->terrain).stale, 1);
}

static void a_write_in_the_halo_makes_a_job_stale(void **state)
{
	struct terrain_rig *rig = *state;
	terrain_rig_put_air(rig, 1);
	terrain_rig_write(rig, (struct block_pos){15, 5, 5}, "glass");
	terrain_rig_hold_job(rig);
	terrain_rig_write(rig, (struct block_pos){16, 5, 5}, "glass");
	terrain_rig_settle_others(rig);
	terrain_rig_release_job(rig);
	terrain_rig_settle(rig);
	assert_int_equal(terrain_rig_faces(rig, origin), 5);
	assert_int_equal(rig->uploads, 2);
}

static void only_a_reload_takes_meshes_away(void **state)
{
	struct terrain_rig *rig = *state;
	terrain_rig_put(rig, (struct block_pos){5, 5, 5}, "stone");
	terrain_rig_settle(rig);
	terrain_raise(rig->terrain, EPOCH_POLICY);
	terrain_rig_put(rig, (struct block_pos){6, 5, 5}, "stone");
	terrain_rig_settle(rig);
	assert_int_equal(rig->retractions, 0);
	terrain_rig_reload(rig, nullptr);
	assert_int_equal(rig->meshes.count, 0);
	assert_false(terrain_column_shown(rig->terrain, (struct column_pos){0, 0}));
	terrain_rig_settle(rig);
	assert_true(terrain_column_shown(rig->terrain, (struct column_pos){0, 0}));
	terrain_rig_put(rig, (struct block_pos){0, 0, 0}, nullptr);
	terrain_rig_settle(rig);
	assert_int_equal(rig->meshes.count, 0);
}

static const struct column *generate_rubble(struct states *states, struct column_pos pos)
{
	if ((pos.x * 7 + pos.z * 3) % 11 == 5) {
		return nullptr;
	}
	state_id kinds[] = {STATE_AIR, (state_id)states_parse(states, "stone"),
			    (state_id)states_parse(states, "water")};
	state_id cells[SECTION_CELLS] = {STATE_AIR};
	uint64_t seed = column_key(pos);
	for (uint32_t i = 0; i < 512; i++) {
		cells[i] = kinds[test_random(&seed, ARRAY_LEN(kinds))];
	}
	struct column *column = column_create(pos, 0, 1);
	column->lit = true;
	column->sections[0] = section_create(cells, nullptr, (struct section_light){.uniform = 15},
					     (struct section_light){});
	return column;
}

static void streamed_sections_are_meshed_once(void **)
{
	struct terrain_rig *rig = terrain_rig_generating(generate_rubble);
	terrain_rig_settle(rig);
	assert_in_range(rig->meshes.count, 190, 225);
	assert_int_equal(terrain_stats(rig->terrain).frozen, rig->meshes.count);

	uint64_t allocations = alloc_count();
	assert_false(terrain_rig_update(rig));
	assert_int_equal(alloc_count(), allocations);

	for (int step = 0; step < 12; step++) {
		rig->view.camera.x += 23;
		terrain_rig_update(rig);
		loop_dispatch(rig->loop, clock_now_ns() + NS_PER_MS);
	}
	terrain_rig_assert_fresh(rig);
	assert_null(terrain_rig_mesh(rig, origin));
	terrain_rig_destroy(rig);
}

/* The camera looks south, towards +z. */
static void nearest_and_visible_go_first(void **state)
{
	struct terrain_rig *rig = *state;
	static const int32_t order[] = {2, 4, -3, -5};
	for (size_t i = ARRAY_LEN(order); i-- > 0;) {
		terrain_rig_put(rig, (struct block_pos){0, 5, order[i] * 16}, "stone");
	}
	for (size_t i = 0; i < ARRAY_LEN(order); i++) {
		while (pool_pending(rig->pool) == 0) {
			terrain_update(rig->terrain, &rig->view, 1, 0); /* late: one step each */
		}
		assert_int_equal(pool_pending(rig->pool), 1);
		pool_wait(rig->pool);
		assert_int_equal(rig->uploads, i);
		terrain_update(rig->terrain, &rig->view, 1, 0);
		assert_non_null(terrain_rig_mesh(rig, (struct section_pos){0, 0, order[i]}));
	}
}

static void a_held_terrain_publishes_nothing(void **state)
{
	struct terrain_rig *rig = *state;
	terrain_rig_put(rig, (struct block_pos){5, 5, 5}, "stone");
	terrain_hold(rig->terrain, true);
	terrain_rig_update(rig);
	pool_wait(rig->pool);
	assert_false(terrain_rig_update(rig));
	assert_int_equal(rig->uploads, 0);
	terrain_hold(rig->terrain, false);
	terrain_rig_update(rig);
	assert_int_equal(rig->uploads, 1);
}

static void a_sink_that_keeps_failing_is_given_up(void **state)
{
	struct terrain_rig *rig = *state;
	terrain_rig_put(rig, (struct block_pos){5, 5, 5}, "stone");
	terrain_rig_put(rig, (struct block_pos){50, 5, 5}, "stone");
	rig->publish_error = -ENOMEM;
	test_log_clear();
	terrain_rig_settle(rig);
	assert_int_equal(terrain_stats(rig->terrain).failed, 2);
	assert_int_equal(test_log_count("cannot draw section"), 1);
}

static void any_one_allocation_may_fail(void **)
{
	for (int64_t nth = 1; nth < 24; nth++) {
		struct terrain_rig *rig = terrain_rig_create();
		pack_block(rig->pack, terrain_rig_state(rig, "stone"));
		pack_block(rig->pack, STATE_AIR);
		terrain_rig_put(rig, (struct block_pos){15, 5, 5}, "stone");
		terrain_rig_put(rig, (struct block_pos){16, 5, 5}, "stone");
		alloc_fail_nth(nth);
		terrain_rig_settle(rig);
		alloc_fail_nth(0);
		assert_int_equal(terrain_rig_all_faces(rig), 10);
		assert_int_equal(terrain_stats(rig->terrain).flight_bytes, 0);
		terrain_rig_destroy(rig);
	}
}

/* Hooks that hide the neighbours of gold, and add `quad_count` quads to every section. */
struct test_hooks {
	struct terrain_hooks hooks;
	struct terrain_rig *rig;
	struct batch batch;
	size_t plan_bytes;
	uint32_t decisions, leases, releases;
	bool write_once;
};

static void hide_near_gold(struct terrain_hooks *base, const struct neighbourhood *around,
			   struct visibility *out)
{
	struct test_hooks *hooks = CONTAINER_OF(base, struct test_hooks, hooks);
	hooks->decisions++;
	if (hooks->write_once) {
		hooks->write_once = false;
		struct section_pos pos = around->pos;
		terrain_rig_write(hooks->rig,
				  (struct block_pos){pos.x * 16, pos.y * 16, pos.z * 16},
				  "gold_block");
	}
	state_id states[SNAPSHOT_CELLS];
	snapshot_states(around, states);
	state_id gold = terrain_rig_state(hooks->rig, "gold_block");
	for (uint32_t i = 0; i < SNAPSHOT_CELLS; i++) {
		out->by_cell |= states[i] == gold;
	}
	for (uint32_t cell = 0; cell < SECTION_CELLS; cell++) {
		out->cells[cell] = states[snapshot_index_of(cell)] == gold ? SHOW_ALL : 0;
	}
}

static int lease_plan(struct terrain_hooks *base, const struct neighbourhood *, struct plan **plan)
{
	struct test_hooks *hooks = CONTAINER_OF(base, struct test_hooks, hooks);
	hooks->leases++;
	assert_non_null(*plan = malloc(sizeof(**plan)));
	**plan = (struct plan){.batches = &hooks->batch, .bytes = hooks->plan_bytes};
	return 0;
}

static void release_plan(struct terrain_hooks *base, struct plan *plan)
{
	CONTAINER_OF(base, struct test_hooks, hooks)->releases++;
	free(plan);
}

static void a_decision_reaches_two_columns_away(void **state)
{
	struct terrain_rig *rig = *state;
	struct test_hooks hooks = {{.decide = hide_near_gold}, .rig = rig};
	terrain_rig_put_air(rig, 2);
	terrain_rig_write(rig, (struct block_pos){15, 5, 5}, "stone");
	terrain_rig_write(rig, (struct block_pos){16, 5, 5}, "stone");
	terrain_set_hooks(rig->terrain, &hooks.hooks);
	terrain_rig_settle(rig);
	assert_int_equal(hooks.decisions, 25 * RIG_SECTIONS);
	assert_int_equal(terrain_rig_faces(rig, origin), 5);

	/* The middle column is the only one in range, and the gold is not in its halo. */
	rig->view.distance = 0;
	terrain_rig_settle(rig);
	terrain_rig_write(rig, (struct block_pos){32, 5, 5}, "gold_block");
	terrain_rig_settle(rig);
	assert_int_equal(terrain_rig_faces(rig, origin), 6);
	terrain_set_hooks(rig->terrain, nullptr);
}

static void an_answer_is_dropped_if_its_hook_wrote(void **state)
{
	struct terrain_rig *rig = *state;
	struct test_hooks hooks = {{.decide = hide_near_gold}, .rig = rig, .write_once = true};
	terrain_rig_put(rig, (struct block_pos){5, 20, 5}, "stone");
	terrain_set_hooks(rig->terrain, &hooks.hooks);
	terrain_rig_settle(rig);
	assert_int_equal(terrain_rig_all_faces(rig), 6); /* the gold's */
	terrain_set_hooks(rig->terrain, nullptr);
}

static void admission_waits_for_the_budget(void **state)
{
	struct terrain_rig *rig = *state;
	struct added_quad *quads = calloc(PLAN_QUAD_LIMIT, sizeof(*quads));
	for (size_t i = 0; i < PLAN_QUAD_LIMIT; i++) {
		quads[i].cell = QUAD_UNATTACHED;
		quads[i].shape.v[0] = (float)i; /* equal shapes would be shared */
		quads[i].shape.corner[1].x = quads[i].shape.corner[2].x = 1;
		quads[i].shape.corner[2].y = quads[i].shape.corner[3].y = 1;
	}
	struct test_hooks hooks = {{.lease = lease_plan, .release = release_plan},
				   .batch = {.quads = quads, .quad_count = PLAN_QUAD_LIMIT},
				   .plan_bytes = PLAN_QUAD_LIMIT * sizeof(*quads)};
	for (int32_t x = 0; x < 7; x++) {
		terrain_rig_put(rig, (struct block_pos){x * 16, 5, 5}, "stone");
	}
	terrain_set_hooks(rig->terrain, &hooks.hooks);
	terrain_rig_update(rig);
	assert_int_equal(hooks.leases, 3);
	terrain_rig_settle(rig);
	assert_int_equal(terrain_rig_all_faces(rig), 7 * (PLAN_QUAD_LIMIT + 6));
	struct terrain_stats stats = terrain_stats(rig->terrain);
	assert_in_range(stats.flight_peak_bytes, 100 * MIB, TERRAIN_FLIGHT_BYTES);
	assert_int_equal(stats.flight_bytes, 0);

	/* Past the limit of a section, by its plan and then by its mesh, the blocks still show. */
	struct batch second = hooks.batch;
	rig->view.distance = 0;
	for (int by_mesh = 0; by_mesh < 2; by_mesh++) {
		hooks.plan_bytes = by_mesh ? 0 : MESH_BYTES_LIMIT + 1;
		hooks.batch.next = by_mesh ? &second : nullptr;
		terrain_raise(rig->terrain, EPOCH_MODS);
		terrain_rig_settle(rig);
		assert_int_equal(terrain_rig_faces(rig, origin), 6);
	}
	assert_int_equal(test_log_count("limit of 32 MiB"), 1);
	assert_int_equal(hooks.leases, hooks.releases);
	terrain_set_hooks(rig->terrain, nullptr);
	free(quads);
}

static void a_shared_column_is_charged_once(void **state)
{
	struct terrain_rig *rig = *state;
	size_t column_bytes = 0;
	for (int32_t i = 0; i < 25; i++) {
		terrain_rig_put(rig, (struct block_pos){i % 5 * 16, 5, i / 5 * 16}, "stone");
		const struct world_column *put =
			world_column(rig->world, (struct column_pos){i % 5, i / 5});
		for (uint32_t y = 0; y < RIG_SECTIONS; y++) {
			column_bytes += put->column->sections[y]->bytes;
		}
	}
	terrain_rig_update(rig);
	assert_in_range(terrain_stats(rig->terrain).flight_bytes, column_bytes, 2 * column_bytes);
}

static void random_event(struct terrain_rig *rig, uint64_t *seed)
{
	static const char *const blocks[] = {"stone", "glass", "water",
					     "air",   "torch", "gold_block"};
	static const int32_t near_borders[] = {-17, -16, -1, 0, 1, 15, 16, 31};
	struct block_pos pos = {near_borders[test_random(seed, 8)],
				near_borders[1 + test_random(seed, 7)],
				near_borders[test_random(seed, 8)]};
	struct column_pos column = {pos.x >> 4, pos.z >> 4};
	const char *block = blocks[test_random(seed, ARRAY_LEN(blocks))];
	uint32_t event = test_random(seed, 100);
	if (!world_column(rig->world, column) || event < 3) {
		terrain_rig_put(rig, pos, block);
	} else if (event < 6) {
		world_drop_column(rig->world, column);
	} else if (event < 8) {
		terrain_raise(rig->terrain, (enum terrain_epoch)test_random(seed, EPOCH_COUNT));
	} else if (event < 14) {
		rig->view.distance = test_random(seed, 3);
	} else if (event < 50) {
		terrain_update(rig->terrain, &rig->view, 1, event & 1 ? 0 : NEVER_NS);
	} else if (event < 60) {
		pool_wait(rig->pool);
	} else {
		terrain_rig_write(rig, pos, block);
	}
}

static void any_history_ends_like_a_fresh_load(void **state)
{
	struct terrain_rig *rig = *state;
	struct test_hooks hooks = {
		{.decide = hide_near_gold, .lease = lease_plan, .release = release_plan},
		.rig = rig};
	uint64_t seed = 1;
	for (int round = 0; round < 40; round++) {
		if (round == 20) {
			terrain_set_hooks(rig->terrain, &hooks.hooks);
		}
		for (int i = 0; i < 60; i++) {
			random_event(rig, &seed);
		}
		terrain_rig_assert_fresh(rig);
	}
	assert_true(terrain_stats(rig->terrain).stale > 0);
	terrain_set_hooks(rig->terrain, nullptr);
	assert_int_equal(hooks.leases, hooks.releases);
}

#define RIG_TEST(name) cmocka_unit_test_setup_teardown(name, open_rig, close_rig)

int main(void)
{
	const struct CMUnitTest tests[] = {
		RIG_TEST(row_V1_lone_cube),
		RIG_TEST(row_V3_adjacent_cubes),
		RIG_TEST(row_V7_neighbour_missing_arrives_unloads),
		RIG_TEST(row_V8_corner_write_dirties_eight),
		RIG_TEST(row_V9_old_resources_end_last),
		RIG_TEST(row_V9_unload_and_reload_in_place),
		RIG_TEST(row_G3_unload_then_late_completion),
		RIG_TEST(row_G5_new_lifetime),
		RIG_TEST(a_write_in_the_halo_makes_a_job_stale),
		RIG_TEST(only_a_reload_takes_meshes_away),
		cmocka_unit_test(streamed_sections_are_meshed_once),
		RIG_TEST(nearest_and_visible_go_first),
		RIG_TEST(a_held_terrain_publishes_nothing),
		RIG_TEST(a_sink_that_keeps_failing_is_given_up),
		cmocka_unit_test(any_one_allocation_may_fail),
		RIG_TEST(a_decision_reaches_two_columns_away),
		RIG_TEST(an_answer_is_dropped_if_its_hook_wrote),
		RIG_TEST(admission_waits_for_the_budget),
		RIG_TEST(a_shared_column_is_charged_once),
		RIG_TEST(any_history_ends_like_a_fresh_load),
	};
	return test_main(tests);
}
