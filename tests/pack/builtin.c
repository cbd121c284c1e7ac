/* The generated pack, on its own and beside the game's. */
#include "tests/support/packs.h"

#include "base/table.h"
#include "pack/font.h"

#include <math.h>
#include <string.h>

static bool is_shown(const struct block *block)
{
	return block->part_count > 0 || block->fluid || block->flags & BLOCK_ENTITY_DRAWN;
}

static void every_block_is_drawn(void **)
{
	struct pack *pack = test_pack_open(nullptr);
	struct arena arena = {};
	struct table names;
	assert_int_equal(table_load(&names, &arena, "data/default-states.tsv"), 0);
	test_log_clear();
	for (size_t i = 0; i < names.count; i++) {
		const char *name = names.rows[i].field[0];
		const struct block *block = test_pack_state(pack, name);
		if (block->problem) {
			fail_msg("%s: %s", name, block->problem);
		}
		if (!is_shown(block) &&
		    !strstr("air cave_air void_air barrier light structure_void moving_piston",
			    name)) {
			fail_msg("%s is not drawn", name);
		}
	}
	assert_int_equal(test_log_count(""), 0);
	arena_finish(&arena);
	test_pack_close(pack);
}

static void font_covers_latin(void **)
{
	struct pack *pack = test_pack_open(nullptr);
	const struct glyph *missing = pack_glyph(pack, 0x4e00);
	for (uint32_t code = ' '; code <= 0xff; code = code == '~' ? 0xa0 : code + 1) {
		const struct glyph *glyph = pack_glyph(pack, code);
		assert_ptr_not_equal(glyph, missing);
		assert_true(glyph->image || code == ' ' || code == 0xa0 || code == 0xad);
	}
	assert_ptr_not_equal(pack_glyph(pack, 0x159), missing);
	test_pack_close(pack);
}

/* The middle of the box around a block's geometry. */
static void find_middle(struct pack *pack, const struct block *block, float middle[3])
{
	float low[3] = {INFINITY, INFINITY, INFINITY};
	float high[3] = {-INFINITY, -INFINITY, -INFINITY};
	for (uint32_t part = 0; part < block->part_count; part++) {
		const struct model *model = &block->parts[part].models[0];
		for (uint32_t i = 0; i < model->quad_count * 4; i++) {
			const struct quad_shape *shape =
				pack_shape(pack, model->quads[i / 4].shape);
			const float corner[3] = {shape->corner[i % 4].x, shape->corner[i % 4].y,
						 shape->corner[i % 4].z};
			for (int axis = 0; axis < 3; axis++) {
				low[axis] = fminf(low[axis], corner[axis]);
				high[axis] = fmaxf(high[axis], corner[axis]);
			}
		}
	}
	for (int axis = 0; axis < 3; axis++) {
		middle[axis] = (low[axis] + high[axis]) / 2;
	}
}

/* nullptr if the two could stand for each other. */
static const char *difference(struct pack *ours, struct pack *games, const char *text)
{
	const struct block *our = test_pack_state(ours, text);
	const struct block *game = test_pack_state(games, text);
	if (our->problem || (is_shown(game) && !is_shown(our))) {
		return "is not drawn";
	}
	if ((our->flags ^ game->flags) & (BLOCK_OPAQUE | BLOCK_ENTITY_DRAWN)) {
		return "is another kind of block";
	}
	if (our->opacity != game->opacity ||
	    (game->flags & BLOCK_SHAPES_LIGHT && our->full_faces != game->full_faces)) {
		return "stops other light";
	}
	/* These have one shape here, wherever the game's lean. */
	static const char *const simplified[] = {":fire[", ":big_dripleaf_stem[", ":pitcher_crop[",
						 ":calibrated_sculk_sensor["};
	for (size_t i = 0; i < ARRAY_LEN(simplified); i++) {
		if (strstr(text, simplified[i])) {
			return nullptr;
		}
	}
	float our_middle[3];
	float game_middle[3];
	find_middle(ours, our, our_middle);
	find_middle(games, game, game_middle);
	for (int axis = 0; axis < 3; axis++) {
		if (fabsf(our_middle[axis] - game_middle[axis]) > (axis == 1 ? 0.35F : 0.24F)) {
			return "lies elsewhere in its cell";
		}
	}
	return nullptr;
}

static void shapes_are_like_the_games(void **)
{
	struct pack *games = test_pack_open(test_fixture("client.jar"), nullptr);
	struct pack *ours = test_pack_open(nullptr);
	struct states *states = states_create();
	test_read_states(states, "debug-1.18");
	test_read_states(states, "blocks-1.20");
	struct arena arena = {};
	struct table names;
	assert_int_equal(table_load(&names, &arena, "data/default-states.tsv"), 0);
	for (size_t i = 0; i < names.count; i++) {
		assert_true(states_parse(states, names.rows[i].field[0]) >= 0);
	}
	size_t faults = 0;
	for (uint32_t id = STATE_MISSING + 1; id < states_count(states); id++) {
		const char *text = states_get(states, (state_id)id)->text;
		const char *fault = difference(ours, games, text);
		if (fault) {
			print_message("%s %s\n", text, fault);
			faults++;
		}
	}
	assert_int_equal(faults, 0);
	arena_finish(&arena);
	states_destroy(states);
	test_pack_close(ours);
	test_pack_close(games);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_block_is_drawn),
		cmocka_unit_test(font_covers_latin),
		cmocka_unit_test(shapes_are_like_the_games),
	};
	return test_main(tests);
}
