/* The game's blocks and biomes, with the built-in pack and with a real jar. */
#include "tests/support/packs.h"

#include "anvil/save.h"
#include "base/table.h"
#include "pack/facts.h"
#include "pack/fields.h"
#include "pack/font.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

static void check_facts(struct pack *pack)
{
	static const struct {
		const char *state;
		uint8_t emission, opacity, fluid;
		uint16_t flags, not_flags;
	} cases[] = {
		{"stone", 0, 15, FLUID_NONE, BLOCK_CUBE | BLOCK_OPAQUE | BLOCK_SHADES | BLOCK_SOLID,
		 0},
		{"grass_block", 0, 15, FLUID_NONE, BLOCK_CUBE | BLOCK_OPAQUE, 0},
		{"oak_leaves", 0, 1, FLUID_NONE, BLOCK_CUBE | BLOCK_SHADES, BLOCK_OPAQUE},
		{"glass", 0, 0, FLUID_NONE, BLOCK_CUBE, BLOCK_OPAQUE | BLOCK_SHADES},
		{"tinted_glass", 0, 15, FLUID_NONE, 0, BLOCK_OPAQUE},
		{"ice", 0, 1, FLUID_NONE, BLOCK_SHADES, BLOCK_OPAQUE},
		{"oak_slab[waterlogged=true]", 0, 1, FLUID_WATER, BLOCK_SHAPES_LIGHT, BLOCK_OPAQUE},
		{"oak_slab[type=double]", 0, 15, FLUID_NONE, BLOCK_OPAQUE, 0},
		{"white_carpet", 0, 0, FLUID_NONE, 0, BLOCK_SHAPES_LIGHT | BLOCK_SOLID},
		{"seagrass", 0, 1, FLUID_WATER, 0, BLOCK_SOLID},
		{"kelp_plant", 0, 1, FLUID_WATER, 0, BLOCK_SOLID},
		{"lava", 15, 1, FLUID_LAVA, 0, BLOCK_SOLID},
		{"glowstone", 15, 15, FLUID_NONE, BLOCK_OPAQUE, 0},
		{"furnace[lit=true]", 13, 15, FLUID_NONE, 0, 0},
		{"furnace[lit=false]", 0, 15, FLUID_NONE, 0, 0},
		{"light[level=6]", 6, 0, FLUID_NONE, 0, BLOCK_PLACEHOLDER},
		{"red_candle[candles=3,lit=true]", 9, 0, FLUID_NONE, 0, 0},
		{"sea_pickle[pickles=2,waterlogged=true]", 9, 1, FLUID_WATER, 0, 0},
		{"waxed_exposed_copper_bulb[lit=true]", 12, 15, FLUID_NONE, 0, 0},
		{"ender_chest", 7, 0, FLUID_NONE, BLOCK_ENTITY_DRAWN, 0},
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		const struct block *block = test_pack_state(pack, cases[i].state);
		if (block->emission != cases[i].emission || block->opacity != cases[i].opacity ||
		    block->fluid != cases[i].fluid ||
		    (block->flags & (cases[i].flags | cases[i].not_flags)) != cases[i].flags) {
			fail_msg("%s: emission %d, opacity %d, fluid %d, flags %#x", cases[i].state,
				 block->emission, block->opacity, block->fluid, block->flags);
		}
	}
	assert_int_equal(test_pack_state(pack, "water[level=5]")->fluid_level, 5);
	assert_int_equal(test_pack_state(pack, "vine")->tint, TINT_FOLIAGE);
	assert_int_equal(test_pack_state(pack, "birch_leaves")->tint_color, 0xff55a780);
	assert_int_equal(test_pack_state(pack, "redstone_wire[power=15]")->tint_color, 0xff0032ff);
	assert_int_equal(test_pack_state(pack, "iron_bars")->kin,
			 test_pack_state(pack, "copper_bars")->kin);
	assert_int_not_equal(test_pack_state(pack, "glass")->kin,
			     test_pack_state(pack, "ice")->kin);
	assert_true(test_pack_state(pack, "grass")->offset_y > 0);
	test_pack_close(pack);
}

static void facts_hold_with_the_builtin_pack(void **)
{
	check_facts(test_pack_open(nullptr));
}

static void facts_hold_with_the_jar(void **)
{
	check_facts(test_pack_open(test_fixture("client.jar"), nullptr));
}

static void every_pattern_in_the_facts_names_a_block(void **)
{
	struct arena arena = {};
	struct table facts;
	struct table blocks;
	assert_int_equal(table_load(&facts, &arena, "data/block-facts.tsv"), 0);
	assert_int_equal(table_load(&blocks, &arena, "data/default-states.tsv"), 0);
	for (size_t i = 0; i < facts.count; i++) {
		char *rest =
			arena_copy(&arena, facts.rows[i].field[3], strlen(facts.rows[i].field[3]));
		while (rest) {
			struct table_row row = {.field[3] = strsep(&rest, " ")};
			struct block_facts found = {};
			for (size_t k = 0; k < blocks.count && !found.count; k++) {
				block_facts_init(&found, &arena, &(struct table){&row, 1},
						 key_full(blocks.rows[k].field[0]).text);
			}
			if (!found.count) {
				fail_msg("%s names no block", row.field[3]);
			}
		}
	}
	arena_finish(&arena);
}

static void no_state_of_the_test_worlds_is_missing(void **)
{
	const char *jar = test_fixture("client.jar");
	struct pack *pack = test_pack_open(jar, nullptr);
	struct states *states = pack_states(pack);
	test_read_states(states, "debug-1.18");
	test_read_states(states, "blocks-1.20");
	assert_true(states_count(states) > 10000);
	test_log_clear();
	for (uint32_t id = STATE_MISSING + 1; id < states_count(states); id++) {
		const struct block *block = pack_block(pack, (state_id)id);
		const struct block_state *stored = states_get(states, (state_id)id);
		/* A wall with no post and no side has nothing to show, in the game too. */
		bool bare_wall = strstr(stored->text, "east=none,north=none,south=none,up=false") &&
				 strstr(stored->text, "west=none");
		bool invisible =
			strstr("cave_air void_air barrier light structure_void moving_piston",
			       stored->name + strlen("minecraft:"));
		bool shown = block->part_count || block->flags & BLOCK_ENTITY_DRAWN || block->fluid;
		if (block->problem || !(shown || bare_wall || invisible)) {
			fail_msg("%s: %s", stored->text,
				 block->problem ? block->problem : "not drawn");
		}
	}
	assert_int_equal(test_log_count(""), 0);
	assert_true(pack_glyph(pack, 'i')->advance == 2 && pack_glyph(pack, 'm')->advance == 6);
	test_pack_close(pack);
}

static void biome_colours_are_the_games(void **)
{
	static const struct {
		const char *biome;
		enum tint tint;
		uint32_t rgb;
	} cases[] = {
		{"plains", TINT_GRASS, 0x91bd59},      {"plains", TINT_FOLIAGE, 0x77ab2f},
		{"jungle", TINT_GRASS, 0x59c93c},      {"desert", TINT_GRASS, 0xbfb755},
		{"dark_forest", TINT_GRASS, 0x507a32}, {"badlands", TINT_FOLIAGE, 0x9e814d},
		{"swamp", TINT_WATER, 0x617b64},       {"test:unknown", TINT_GRASS, 0x91bd59},
	};
	struct pack *pack = test_pack_open(test_fixture("client.jar"), nullptr);
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		biome_id biome = (biome_id)states_biome(pack_states(pack), cases[i].biome);
		assert_int_equal(
			__builtin_bswap32(pack_biome_tint(pack, biome, cases[i].tint, 0, 0)) >> 8,
			cases[i].rgb);
	}
	biome_id swamp = (biome_id)states_biome(pack_states(pack), "swamp");
	uint32_t in_patches = 0;
	for (int32_t i = 0; i < 1000; i++) {
		in_patches += pack_biome_tint(pack, swamp, TINT_GRASS, i * 37 - 9000, i * -11) ==
			      0xff3c764c;
	}
	assert_in_range(in_patches, 350, 500);
	test_pack_close(pack);
}

/* Of all that a picture can depend on: indices of shapes and sprites are not among it. */
static uint64_t digest(struct pack *pack, state_id id)
{
	const struct block *block = pack_block(pack, id);
	uint64_t hash =
		(uint64_t)block->flags << 16 | (uint64_t)block->full_faces << 8 | block->opacity;
	for (const struct model_choice *part = block->parts;
	     part && part < block->parts + block->part_count; part++) {
		for (const struct model *model = part->models;
		     model < part->models + part->model_count; model++) {
			for (uint32_t i = 0; i < model->quad_count; i++) {
				const struct quad_shape *shape =
					pack_shape(pack, model->quads[i].shape);
				hash += pack_sprite_mean(pack, shape->sprite) +
					model->quads[i].layer;
				hash = XXH3_64bits_withSeed(
					shape, offsetof(struct quad_shape, sprite), hash);
			}
		}
	}
	return hash;
}

static void *bake_backwards(void *pack)
{
	for (uint32_t id = states_count(pack_states(pack)); id-- > 0;) {
		digest(pack, (state_id)id);
	}
	return nullptr;
}

static void order_and_threads_change_nothing(void **)
{
	const char *paths[] = {test_fixture("client.jar"), test_fixture("round-trees.zip")};
	struct pack_options options = {.paths = paths, .path_count = ARRAY_LEN(paths)};
	struct pack *first = test_pack_open_with(&options);
	struct pack *second;
	test_read_states(pack_states(first), "blocks-1.20");
	assert_int_equal(pack_open(&second, pack_states(first), &options), 0);
	pthread_t threads[2];
	for (size_t i = 0; i < ARRAY_LEN(threads); i++) {
		assert_int_equal(pthread_create(&threads[i], nullptr, bake_backwards, second), 0);
	}
	for (size_t i = 0; i < ARRAY_LEN(threads); i++) {
		pthread_join(threads[i], nullptr);
	}
	for (uint32_t id = 0; id < states_count(pack_states(first)); id++) {
		assert_int_equal(digest(first, (state_id)id), digest(second, (state_id)id));
	}
	assert_false(test_pack_state(first, "oak_log")->flags & (BLOCK_OPAQUE | BLOCK_PLACEHOLDER));
	pack_release(second);
	test_pack_close(first);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(facts_hold_with_the_builtin_pack),
		cmocka_unit_test(facts_hold_with_the_jar),
		cmocka_unit_test(every_pattern_in_the_facts_names_a_block),
		cmocka_unit_test(no_state_of_the_test_worlds_is_missing),
		cmocka_unit_test(biome_colours_are_the_games),
		cmocka_unit_test(order_and_threads_change_nothing),
	};
	return test_main(tests);
}
