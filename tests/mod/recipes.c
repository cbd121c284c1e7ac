#include "tests/support/probes.h"

#include <string.h>

#define SETUP VOX_HOOK_SETUP
#define RED VOX_RGBA(255, 0, 0, 255)
#define BLUE VOX_RGBA(0, 0, 255, 255)

static const struct section_pos origin = {0, 0, 0};
static const struct block_pos cube = {5, 5, 5};

static struct probe_word add_recipe(struct probes *probes, const char *states,
				    struct vox_recipe recipe)
{
	struct probe_step step = {SETUP, VOX_OP_RECIPE,
				  .patch = probe_text(probes, SETUP, VOX_OP_STATE_SET, states)};
	return probe_add(probes, step, &recipe, sizeof(recipe));
}

static struct vox_quad attached_quad(float y)
{
	struct vox_quad quad = probe_quad(0, y, 0);
	quad.attachment = VOX_ATTACH_CELL;
	quad.x = quad.y = quad.z = 5;
	return quad;
}

/* For stone, `count` quads at that height: given in setup, or by the callback. */
static void give_quads(struct probes *probes, enum vox_action action, bool callback, uint32_t count,
		       float y)
{
	struct vox_quad quad = attached_quad(y);
	struct probe_word recipe = add_recipe(
		probes, "stone", (struct vox_recipe){.action = action, .callback = callback});
	struct probe_step step = {callback ? VOX_HOOK_RECIPE : SETUP,
				  callback ? VOX_OP_ADD_QUADS : VOX_OP_RECIPE_QUADS,
				  .argument_from = recipe, .repeat = count - 1};
	probe_add(probes, step, &quad, sizeof(quad));
}

static uint32_t faces_of(struct probes *probes, const char *state, const char *beside)
{
	probes_load(probes);
	terrain_rig_put(probes->rig, cube, state);
	terrain_rig_write(probes->rig, (struct block_pos){6, 5, 5}, beside);
	terrain_rig_settle(probes->rig);
	return terrain_rig_faces(probes->rig, origin);
}

static void row_R1_hidden_state(void **state)
{
	probe_begin(*state, "a", nullptr);
	add_recipe(*state, "dirt", (struct vox_recipe){.action = VOX_HIDE});
	assert_int_equal(faces_of(*state, "stone", "dirt"), 6);
}

static void row_R2_last_replacement_wins(void **state)
{
	struct probes *probes = *state;
	for (int callbacks = 0; callbacks < 8; callbacks++) {
		probes_clear(probes);
		probe_begin(probes, "later", "earlier");
		give_quads(probes, VOX_REPLACE, callbacks & 1, 2, 0.25f);
		probe_begin(probes, "earlier", nullptr);
		give_quads(probes, VOX_REPLACE, callbacks & 2, 20, 0.5f);
		probe_begin(probes, "third", nullptr);
		give_quads(probes, VOX_APPEND, callbacks & 4, 1, 0.75f);
		assert_int_equal(faces_of(probes, "stone", "air"), 2 + 1);
		terrain_rig_reload(probes->rig, nullptr);
		terrain_rig_settle(probes->rig);
		assert_int_equal(test_log_count("later comes later, and wins"), 1);
		assert_int_equal(test_log_count("mod"), 1);
	}
}

static uint32_t tint_of(const struct terrain_rig *rig)
{
	const struct mesh *mesh = terrain_rig_mesh(rig, origin);
	uint64_t paint = mesh->shades[mesh->quads[0].look >> 16].light >> 48;
	assert_int_not_equal(paint, PAINT_NONE);
	return mesh->shades[paint].paint.tint;
}

static void row_R3_tint_changes_while_a_job_runs(void **state)
{
	struct probes *probes = *state;
	probe_begin(probes, "a", nullptr);
	add_recipe(probes, "stone", (struct vox_recipe){.action = VOX_TINT, .callback = 1});
	struct probe_step tint = {VOX_HOOK_RECIPE, VOX_OP_TINT_CELLS,
				  .patch = INPUT_WORD(vox_section, value),
				  .patch_offset = offsetof(struct vox_cell_tint, color)};
	probe_add(probes, tint, &(struct vox_cell_tint){.x = 5, .y = 5, .z = 5},
		  sizeof(struct vox_cell_tint));
	probe_refresh(probes, VOX_REFRESH_TINTS);
	probes_load(probes);
	struct terrain_rig *rig = probes->rig;
	probes_extract(probes, RED, nullptr);
	terrain_rig_put(rig, cube, "stone");

	terrain_rig_hold_job(rig);
	probes_extract(probes, BLUE, nullptr);
	terrain_rig_release_job(rig);
	terrain_rig_settle(rig);
	assert_int_equal(rig->uploads, 1);
	assert_true(terrain_stats(rig->terrain).stale >= 1);
	assert_int_equal(tint_of(rig), BLUE);
}

static void tint_callback_has_a_colour_for_far_terrain(void **state)
{
	struct probes *probes = *state;
	probe_begin(probes, "a", nullptr);
	add_recipe(probes, "stone",
		   (struct vox_recipe){.action = VOX_TINT, .callback = 1, .color = RED});
	probe_send(probes, VOX_HOOK_RECIPE, PROBE_NOTHING, nullptr, 0);
	faces_of(probes, "stone", "air");
	assert_int_equal(tint_of(probes->rig), RED);
	struct terrain_hooks *hooks = terrain_hooks(probes->rig->terrain);
	const struct recipe *recipe = hooks->recipe(hooks, terrain_rig_state(probes->rig, "stone"));
	assert_true(recipe->tinted && recipe->tint == RED);
	assert_null(hooks->recipe(hooks, terrain_rig_state(probes->rig, "dirt")));
}

static void row_R4_bad_batch_leaves_the_cube(void **state)
{
	static const struct {
		uint32_t count;
		float y;
		uint32_t faces;
	} cases[] = {{256, 2, 256}, {257, 1, 6}, {1, 2.01f, 6}, {1, -1.01f, 6}};
	struct probes *probes = *state;
	for (size_t i = 0; i < 2 * ARRAY_LEN(cases); i++) {
		probes_clear(probes);
		probe_begin(probes, "a", nullptr);
		give_quads(probes, VOX_REPLACE, i % 2, cases[i / 2].count, cases[i / 2].y);
		assert_int_equal(faces_of(probes, "stone", "air"), cases[i / 2].faces);
		assert_int_equal(test_log_count("mod a"), cases[i / 2].faces == 6);
	}
}

static void cell_limit_covers_all_mods(void **state)
{
	struct probes *probes = *state;
	for (int callbacks = 0; callbacks < 4; callbacks++) {
		probes_clear(probes);
		probe_begin(probes, "a", nullptr);
		give_quads(probes, VOX_APPEND, callbacks & 1, 200, 1.5f);
		probe_begin(probes, "b", nullptr);
		give_quads(probes, VOX_APPEND, callbacks & 2, 57, 1.25f);
		/* Those given in setup come before any callback's. */
		assert_int_equal(faces_of(probes, "stone", "air"), 6 + (callbacks == 1 ? 57 : 200));
		assert_int_equal(test_log_count("more than 256 quads"), 1);
	}
}

static void faulted_replacement_gives_way(void **state)
{
	struct probes *probes = *state;
	probe_begin(probes, "a", nullptr);
	give_quads(probes, VOX_REPLACE, false, 2, 0.5f);
	probe_begin(probes, "b", nullptr);
	give_quads(probes, VOX_REPLACE, true, 3, 0.5f);
	probe_send(probes, VOX_HOOK_RECIPE, PROBE_TRAP, nullptr, 0);
	assert_int_equal(faces_of(probes, "stone", "air"), 2);
	assert_int_equal(test_log_count("mod b: recipe"), 1);
}

static void replacement_by_another_state_occludes_as_that(void **state)
{
	struct probes *probes = *state;
	probe_begin(probes, "a", nullptr);
	add_recipe(probes, "poppy", (struct vox_recipe){.action = VOX_REPLACE, .model = "stone"});
	add_recipe(probes, "poppy dirt", (struct vox_recipe){.action = VOX_TINT, .color = RED});
	assert_int_equal(faces_of(probes, "poppy", "dirt"), 10);
	assert_int_equal(tint_of(probes->rig), RED);
}

static void callback_stays_within_its_set(void **state)
{
	struct probes *probes = *state;
	probe_begin(probes, "a", nullptr);
	give_quads(probes, VOX_APPEND, true, 1, 1.5f);
	assert_int_equal(faces_of(probes, "dirt", "stone"), 10);
	assert_int_equal(test_log_count("5,5,5 is not in the recipe's set"), 1);

	uint64_t calls = mod_host_call_count(probes->host);
	terrain_rig_put(probes->rig, cube, "dirt");
	terrain_rig_settle(probes->rig);
	assert_int_equal(mod_host_call_count(probes->host), calls);
}

static void patterns_name_states(void **state)
{
	static const struct {
		const char *patterns, *state;
		bool matches;
	} cases[] = {
		{"stone", "stone", true},
		{"stone", "cobblestone", false},
		{" Minecraft:STONE ,", "stone", true},
		{"other:stone", "stone", false},
		{"*_ore", "deepslate_iron_ore", true},
		{"*o*e*", "gold_ore", true},
		{"*, !*_ore", "iron_ore", false},
		{"* !*_ore iron_*", "iron_ore", true},
		{"oak_slab[type=top]", "oak_slab[type=top]", true},
		{"oak_slab[type = top, waterlogged=true], dirt", "oak_slab[type=top]", false},
		{"*[axis=x]", "oak_log[axis=x]", true},
		{"", "stone", false},
	};
	struct probes *probes = *state;
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		uint32_t id = terrain_rig_state(probes_rig(probes), cases[i].state);
		probes_clear(probes);
		probe_begin(probes, "a", nullptr);
		struct probe_step has = {
			SETUP, VOX_OP_SET_HAS,
			.argument_from =
				probe_text(probes, SETUP, VOX_OP_STATE_SET, cases[i].patterns)};
		probe_report(probes, SETUP, probe_add(probes, has, &id, sizeof(id)));
		probes_load(probes);
		assert_int_equal(probe_saw("a", cases[i].matches), 1);
	}
	static const char *const malformed[] = {"a[b", "a[b=]", "!", "a;b", "a[b=c]d"};
	for (size_t i = 0; i < ARRAY_LEN(malformed); i++) {
		probes_clear(probes);
		probe_begin(probes, "a", nullptr);
		probe_text(probes, SETUP, VOX_OP_STATE_SET, malformed[i]);
		probes_load(probes);
		assert_int_equal(test_log_count("is not a pattern"), 1);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_BOTH(row_R1_hidden_state),
		ON_BOTH(row_R2_last_replacement_wins),
		ON_BOTH(row_R3_tint_changes_while_a_job_runs),
		ON_BOTH(row_R4_bad_batch_leaves_the_cube),
		ON_BOTH(tint_callback_has_a_colour_for_far_terrain),
		ON_BOTH(cell_limit_covers_all_mods),
		ON_BOTH(faulted_replacement_gives_way),
		ON_BOTH(replacement_by_another_state_occludes_as_that),
		ON_BOTH(callback_stays_within_its_set),
		ON_NATIVE(patterns_name_states),
	};
	return test_main(tests);
}
