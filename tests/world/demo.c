#include "tests/support/packs.h"

#include "base/alloc.h"
#include "base/map.h"
#include "world/demo.h"

#include <math.h>
#include <string.h>

static const char *text_at(struct states *states, const struct column *column, uint32_t cell)
{
	state_id id = section_state(column->sections[cell / SECTION_CELLS], cell % SECTION_CELLS);
	return states_get(states, id)->text;
}

static void columns_do_not_depend_on_what_came_before(void **)
{
	static const struct column_pos places[] = {{0, 0}, {-1, -1}, {-8, -4}, {1874999, -1874999}};
	struct states *used = states_create();
	column_release(demo_generate(used, (struct column_pos){40, 40}));
	for (size_t i = 0; i < ARRAY_LEN(places); i++) {
		struct states *fresh = states_create();
		const struct column *first = demo_generate(used, places[i]);
		const struct column *second = demo_generate(fresh, places[i]);
		assert_string_equal(text_at(used, first, 0), "minecraft:bedrock");
		for (uint32_t cell = 0; cell < DEMO_HEIGHT * 256; cell++) {
			assert_string_equal(text_at(used, first, cell),
					    text_at(fresh, second, cell));
		}
		column_release(first);
		column_release(second);
		states_destroy(fresh);
	}
	states_destroy(used);
}

static void it_has_a_bit_of_everything_and_all_is_drawn(void **)
{
	struct pack *pack = test_pack_open(nullptr);
	struct states *states = pack_states(pack);
	bool seen[STATE_LIMIT] = {false};
	uint32_t entities = 0;
	uint32_t block_entities = 0;
	for (int32_t i = 0; i < 800; i++) {
		int32_t stride = i < 400 ? 1 : 9;
		struct column_pos pos = {(i % 20 - 10) * stride, (i / 20 % 20 - 10) * stride};
		const struct column *column = demo_generate(states, pos);
		for (uint32_t y = 0; y < column->section_count; y++) {
			for (uint32_t k = 0; k < column->sections[y]->palette_count; k++) {
				state_id id = column->sections[y]->palette[k];
				assert_null(pack_block(pack, id)->problem);
				seen[id] = true;
			}
		}
		entities += column->entities.count;
		block_entities += stride == 1 ? column->block_entities.count : 0;
		column_release(column);
	}
	static const char *const wanted[] = {"water",      "lava",          "sand",
					     "snow_block", "oak_log",       "cactus",
					     "spruce_log", "cherry_leaves", "iron_ore",
					     "poppy",      "torch",         "chest[facing=south]"};
	for (size_t i = 0; i < ARRAY_LEN(wanted); i++) {
		assert_true(seen[states_parse(states, wanted[i])]);
	}
	assert_true(entities > 20);
	assert_int_equal(block_entities, 2);
	test_pack_close(pack);
}

static void flight_is_smooth_and_clear_of_blocks(void **)
{
	struct states *states = states_create();
	struct map columns = {};
	struct camera last = demo_camera(0);
	for (int tenth = 0; tenth < 9000; tenth++) {
		struct camera camera = demo_camera(tenth / 10.0);
		assert_true(hypot(camera.x - last.x, camera.z - last.z) < 0.7);
		assert_true(fabs(remainder(camera.yaw - last.yaw, 360)) < 0.9);
		last = camera;
		struct block_pos eye = camera_block(&camera);
		for (int i = 0; i < 125; i++) {
			struct block_pos pos = {eye.x + i % 5 - 2, eye.y + i / 25 - 2,
						eye.z + i / 5 % 5 - 2};
			struct column_pos place = {pos.x >> 4, pos.z >> 4};
			const struct column *column = map_get(&columns, column_key(place));
			if (!column) {
				column = demo_generate(states, place);
				assert_int_equal(
					map_put(&columns, column_key(place), (void *)column), 0);
			}
			if (column_state(column, pos) != STATE_AIR) {
				fail_msg("at %d s it grazes %d,%d,%d", tenth / 10, pos.x, pos.y,
					 pos.z);
			}
		}
	}
	for (size_t i = 0; i < columns.capacity; i++) {
		column_release(columns.entries[i].value);
	}
	map_finish(&columns);
	states_destroy(states);
}

static void lack_of_memory_gives_no_column(void **)
{
	const struct column *column = nullptr;
	int nth = 0;
	while (!column) {
		struct states *states = states_create();
		alloc_fail_nth(++nth);
		column = demo_generate(states, (struct column_pos){0, 0});
		alloc_fail_nth(0);
		states_destroy(states);
	}
	assert_true(nth > DEMO_HEIGHT / 16);
	column_release(column);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(columns_do_not_depend_on_what_came_before),
		cmocka_unit_test(it_has_a_bit_of_everything_and_all_is_drawn),
		cmocka_unit_test(flight_is_smooth_and_clear_of_blocks),
		cmocka_unit_test(lack_of_memory_gives_no_column),
	};
	return test_main(tests);
}
