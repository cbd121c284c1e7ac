#include "tests/support/test.h"

#include "anvil/store.h"
#include "base/alloc.h"
#include "world/light.h"

#include <errno.h>
#include <stdlib.h>

constexpr int SCENE_SECTIONS = 3;

/* Three by three columns from the origin, so that the middle one is blocks 16 to 31. */
struct scene {
	struct states *states;
	struct light_scratch *scratch;
	struct light_area area;
};

static void scene_init(struct scene *scene, const char *jar)
{
	*scene = (struct scene){states_create(), light_scratch_create(), {.has_sky = true}};
	struct pack_options options = {.paths = &jar, .path_count = jar != nullptr};
	assert_int_equal(pack_open(&scene->area.pack, scene->states, &options), 0);
}

static void scene_finish(struct scene *scene)
{
	for (size_t i = 0; i < LIGHT_AREA_COLUMNS; i++) {
		column_release(scene->area.columns[i]);
	}
	light_scratch_destroy(scene->scratch);
	pack_release(scene->area.pack);
	states_destroy(scene->states);
}

static void replace(struct scene *scene, int index, const struct column *column)
{
	column_release(scene->area.columns[index]);
	scene->area.columns[index] = column;
}

/* Each cell is one of `names`, one time in `rarity`, and otherwise air. */
static void scatter(struct scene *scene, const char *const *names, uint32_t count, uint32_t rarity,
		    uint64_t *seed)
{
	for (int i = 0; i < LIGHT_AREA_COLUMNS; i++) {
		struct column *column =
			column_create((struct column_pos){i % 3, i / 3}, 0, SCENE_SECTIONS);
		for (uint32_t y = 0; y < SCENE_SECTIONS; y++) {
			state_id cells[SECTION_CELLS] = {STATE_AIR};
			for (size_t cell = 0; count && y < 2 && cell < SECTION_CELLS; cell++) {
				if (test_random(seed, rarity) == 0) {
					const char *name = names[test_random(seed, count)];
					cells[cell] = (state_id)states_parse(scene->states, name);
				}
			}
			struct section_light dark = {};
			column->sections[y] = section_create(cells, nullptr, dark, dark);
		}
		replace(scene, i, column);
	}
}

static void put(struct scene *scene, struct block_pos pos, const char *name)
{
	int index = pos.z / 16 * 3 + pos.x / 16;
	int32_t state = states_parse(scene->states, name);
	assert_true(state >= 0);
	struct column *column = column_copy(scene->area.columns[index]);
	const struct section *old = column->sections[pos.y / 16];
	column->sections[pos.y / 16] = section_with_block(old, cell_of(pos), (state_id)state);
	section_release(old);
	replace(scene, index, column);
}

static void put_layer(struct scene *scene, int32_t y, int32_t low, int32_t high, const char *name)
{
	for (int32_t z = low; z <= high; z++) {
		for (int32_t x = low; x <= high; x++) {
			put(scene, (struct block_pos){x, y, z}, name);
		}
	}
}

/* The light of one of the scene's columns, from its blocks and its neighbours' alone. */
static const struct column *light_afresh(struct scene *scene, int index)
{
	struct light_area area = {scene->area.pack, scene->area.has_sky, {nullptr}};
	for (int i = 0; i < LIGHT_AREA_COLUMNS; i++) {
		int x = index % 3 + i % 3 - 1;
		int z = index / 3 + i / 3 - 1;
		if (MIN(x, z) >= 0 && MAX(x, z) < 3) {
			area.columns[i] = scene->area.columns[z * 3 + x];
		}
	}
	struct column *unlit = column_copy(area.columns[LIGHT_AREA_MIDDLE]);
	unlit->lit = false;
	area.columns[LIGHT_AREA_MIDDLE] = unlit;
	const struct column *lit = nullptr;
	assert_int_equal(light_column(scene->scratch, &area, &lit), 0);
	column_release(unlit);
	return lit;
}

static void light_all(struct scene *scene)
{
	for (int i = 0; i < LIGHT_AREA_COLUMNS; i++) {
		replace(scene, i, light_afresh(scene, i));
	}
}

/* Sky light in the high digit, block light in the low. */
static int levels_of(const struct section *section, uint32_t cell)
{
	return section_light_at(&section->sky, cell) << 4 |
	       section_light_at(&section->block_light, cell);
}

static int levels_at(const struct scene *scene, int32_t x, int32_t y, int32_t z)
{
	const struct column *column = scene->area.columns[z / 16 * 3 + x / 16];
	return levels_of(column->sections[y / 16], cell_of((struct block_pos){x, y, z}));
}

static void build_shelter(struct scene *scene)
{
	scene_init(scene, nullptr);
	scatter(scene, nullptr, 0, 1, nullptr);
	put_layer(scene, 4, 0, 47, "stone");
	put_layer(scene, 8, 17, 31, "stone");
}

static void roof_shades_and_torch_glows_across_borders(void **)
{
	struct scene scene;
	build_shelter(&scene);
	put(&scene, (struct block_pos){30, 5, 24}, "torch");
	light_all(&scene);
	assert_int_equal(levels_at(&scene, 24, 9, 24) >> 4, 15);
	assert_int_equal(levels_at(&scene, 24, 5, 24), 0x78);
	assert_int_equal(levels_at(&scene, 31, 5, 24), 0xed);
	assert_int_equal(levels_at(&scene, 32, 5, 24), 0xfc);
	assert_int_equal(levels_at(&scene, 43, 5, 24), 0xf1);
	assert_int_equal(levels_at(&scene, 24, 3, 24), 0);
	assert_int_equal(levels_at(&scene, 24, 47, 24), 0xf0);

	scene.area.has_sky = false;
	light_all(&scene);
	assert_int_equal(levels_at(&scene, 32, 5, 24), 0x0c);
	scene_finish(&scene);
}

static void lit_column_gains_glow_of_unlit_neighbour(void **)
{
	struct scene scene;
	build_shelter(&scene);
	put(&scene, (struct block_pos){18, 5, 24}, "torch");
	light_all(&scene);
	put(&scene, (struct block_pos){18, 5, 24}, "air");
	put(&scene, (struct block_pos){32, 5, 24}, "glowstone");
	const struct column *lit = nullptr;
	assert_int_equal(light_column(scene.scratch, &scene.area, &lit), 0);
	assert_ptr_equal(lit->sections[2], scene.area.columns[LIGHT_AREA_MIDDLE]->sections[2]);
	replace(&scene, LIGHT_AREA_MIDDLE, lit);
	assert_int_equal(levels_at(&scene, 31, 5, 24) & 15, 14);
	assert_int_equal(levels_at(&scene, 18, 5, 24) & 15, 14);
	scene_finish(&scene);
}

static void roofs_pass_what_the_game_lets_through(void **)
{
	static const struct {
		const char *block;
		int inside, two_below;
	} roofs[] = {
		{"glass", 15, 15},      {"oak_leaves", 14, 12},       {"water", 14, 12},
		{"oak_slab", 15, 7},    {"oak_slab[type=top]", 7, 7}, {"red_carpet", 15, 15},
		{"tinted_glass", 0, 7},
	};
	struct scene scene;
	build_shelter(&scene);
	for (size_t i = 0; i < ARRAY_LEN(roofs); i++) {
		put_layer(&scene, 8, 17, 31, roofs[i].block);
		light_all(&scene);
		assert_int_equal(levels_at(&scene, 24, 8, 24) >> 4, roofs[i].inside);
		assert_int_equal(levels_at(&scene, 24, 6, 24) >> 4, roofs[i].two_below);
	}
	scene_finish(&scene);
}

static void assert_light_is_fresh(struct scene *scene)
{
	for (int i = 0; i < LIGHT_AREA_COLUMNS; i++) {
		const struct column *fresh = light_afresh(scene, i);
		for (uint32_t at = 0; at < SCENE_SECTIONS * SECTION_CELLS; at++) {
			uint32_t y = at / SECTION_CELLS;
			uint32_t cell = at % SECTION_CELLS;
			assert_int_equal(levels_of(scene->area.columns[i]->sections[y], cell),
					 levels_of(fresh->sections[y], cell));
		}
		column_release(fresh);
	}
}

/* The two ways of lighting share no code but the rules, so each checks the other. */
static void writes_leave_the_light_of_a_fresh_start(void **)
{
	const char *names[70] = {"air",      "torch", "glowstone",          "water",
				 "oak_slab", "glass", "oak_slab[type=top]", "oak_stairs",
				 "snow",     "lava",  "redstone_torch",     "oak_stairs[half=top]"};
	for (size_t i = 12; i < ARRAY_LEN(names); i++) {
		names[i] = test_format("note_block[note=%zu,powered=%s]", i % 25,
				       i < 37 ? "true" : "false");
	}
	/* Palettes of 4, 5 and 6 bits. */
	static const uint32_t rounds[][2] = {{16, 40}, {16, 2}, {30, 2}, {70, 2}, {70, 9}};
	uint64_t seed = 1;
	struct scene scene;
	scene_init(&scene, nullptr);
	for (size_t round = 0; round < ARRAY_LEN(rounds); round++) {
		scatter(&scene, names, rounds[round][0], rounds[round][1], &seed);
		light_all(&scene);
		for (int write = 0; write < 300; write++) {
			struct block_pos pos = {16 + (int32_t)test_random(&seed, 16),
						(int32_t)test_random(&seed, SCENE_SECTIONS * 16),
						16 + (int32_t)test_random(&seed, 16)};
			pos.y = pos.y > 32 && write % 10 ? pos.y - 16 : pos.y;
			const char *name = names[test_random(&seed, 16)];
			put(&scene, pos, pos.y > 32 ? "stone" : name);
			const struct column *relit[LIGHT_AREA_COLUMNS];
			assert_int_equal(light_after_write(&scene.area, pos, relit), 0);
			for (int i = 0; i < LIGHT_AREA_COLUMNS; i++) {
				if (relit[i]) {
					replace(&scene, i, relit[i]);
				}
			}
		}
		assert_light_is_fresh(&scene);
	}
	scene_finish(&scene);
}

static void lack_of_memory_is_reported(void **)
{
	struct scene scene;
	build_shelter(&scene);
	struct block_pos pos = {31, 5, 31};
	put(&scene, (struct block_pos){20, 5, 20}, "torch");
	light_all(&scene);
	put(&scene, pos, "torch");
	int failures = 0;
	for (int error = -ENOMEM; error == -ENOMEM; failures++) {
		struct light_scratch *scratch = light_scratch_create();
		const struct column *made[LIGHT_AREA_COLUMNS + 1] = {nullptr};
		alloc_fail_nth(failures + 1);
		error = light_column(scratch, &scene.area, &made[LIGHT_AREA_COLUMNS]);
		error = error ? error : light_after_write(&scene.area, pos, made);
		alloc_fail_nth(0);
		assert_true(error == 0 ? made[8] != nullptr : made[8] == nullptr);
		for (size_t i = 0; i < ARRAY_LEN(made); i++) {
			column_release(made[i]);
		}
		light_scratch_destroy(scratch);
	}
	assert_true(failures > 10);
	scene_finish(&scene);
}

struct agreement {
	uint64_t cells, equal;
};

static void compare_column(struct scene *scene, struct agreement *agreement)
{
	const struct column *stored = scene->area.columns[LIGHT_AREA_MIDDLE];
	const struct column *computed = light_afresh(scene, LIGHT_AREA_MIDDLE);
	for (uint32_t y = 0; y < stored->section_count; y++) {
		const struct section *section = stored->sections[y];
		/* Empty sky would flatter the figure. */
		for (uint32_t cell = 0; !section->all_air && cell < SECTION_CELLS; cell++) {
			if (pack_block(scene->area.pack, section_state(section, cell))->opacity <
			    15) {
				agreement->cells++;
				agreement->equal += levels_of(section, cell) ==
						    levels_of(computed->sections[y], cell);
			}
		}
	}
	column_release(computed);
}

static bool read_area(struct scene *scene, struct store *store, struct column_pos middle)
{
	for (int i = 0; i < LIGHT_AREA_COLUMNS; i++) {
		struct column_pos pos = {middle.x + i % 3 - 1, middle.z + i / 3 - 1};
		const struct column *column = nullptr;
		if (store_read(store, pos, &column) < 0) {
			return false;
		}
		replace(scene, i, column);
	}
	return true;
}

static void compare_with_game(const char *world, const char *jar)
{
	struct save *save = nullptr;
	assert_int_equal(save_open(&save, test_fixture(world)), 0);
	struct scene scene;
	scene_init(&scene, jar);
	struct store *store = store_create(scene.states, save_dimension(save, nullptr));
	struct column_pos *positions = nullptr;
	size_t count = 0;
	assert_int_equal(store_list(store, &positions, &count), 0);
	struct agreement agreement = {};
	for (size_t i = 0; i < count; i++) {
		if (read_area(&scene, store, positions[i])) {
			compare_column(&scene, &agreement);
		}
	}
	double share = (double)agreement.equal / (double)agreement.cells;
	print_message("%s, %s: %.4f%% of %llu cells\n", world, jar ? "jar" : "built-in pack",
		      share * 100, (unsigned long long)agreement.cells);
	assert_true(agreement.cells > 100000 && share >= 0.995);
	free(positions);
	store_destroy(store);
	scene_finish(&scene);
	save_destroy(save);
}

static void equals_the_games_light(void **)
{
	const char *jar = test_fixture("client.jar");
	compare_with_game("forest-1.19", jar);
	compare_with_game("forest-1.19", nullptr);
	compare_with_game("natural-26.1", jar);
	compare_with_game("natural-26.1", nullptr);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(roof_shades_and_torch_glows_across_borders),
		cmocka_unit_test(lit_column_gains_glow_of_unlit_neighbour),
		cmocka_unit_test(roofs_pass_what_the_game_lets_through),
		cmocka_unit_test(writes_leave_the_light_of_a_fresh_start),
		cmocka_unit_test(lack_of_memory_is_reported),
		cmocka_unit_test(equals_the_games_light),
	};
	return test_main(tests);
}
