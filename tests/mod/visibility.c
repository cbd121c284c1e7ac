#include "tests/support/probes.h"

#include "base/alloc.h"

#include <string.h>

#define HOOK VOX_HOOK_VISIBILITY

static const struct section_pos origin = {0, 0, 0};
static const struct block_pos cube = {5, 5, 5};

static void set_cell(struct probes *probes, struct vox_cell_visibility record)
{
	probe_send(probes, HOOK, VOX_OP_SET_CELLS, &record, sizeof(record));
}

static void mask_cube(struct probes *probes, const char *id, uint8_t faces)
{
	probe_begin(probes, id, nullptr);
	set_cell(probes,
		 (struct vox_cell_visibility){5, 5, 5, .model = 1, .fluid = 1, .faces = faces});
}

static void hide_section(struct probes *probes)
{
	struct vox_section_visibility answer = {.tag = VOX_HIDE_TERRAIN};
	probe_send(probes, HOOK, VOX_OP_SET_SECTION, &answer, sizeof(answer));
}

/* Loads the mods over a column that holds one block. */
static uint32_t faces_of(struct probes *probes, const char *state)
{
	probes_load(probes);
	terrain_rig_put(probes->rig, cube, state);
	terrain_rig_settle(probes->rig);
	return terrain_rig_faces(probes->rig, origin);
}

static uint32_t faces_after_write(struct probes *probes, struct block_pos pos, const char *state)
{
	terrain_rig_write(probes->rig, pos, state);
	terrain_rig_settle(probes->rig);
	return (uint32_t)terrain_rig_all_faces(probes->rig);
}

static void row_V1_keep_with_every_face(void **state)
{
	mask_cube(*state, "a", 63);
	assert_int_equal(faces_of(*state, "stone"), 6);
}

static void row_V2_up_face_masked(void **state)
{
	struct probes *probes = *state;
	mask_cube(probes, "a", 61);
	assert_int_equal(faces_of(probes, "stone"), 5);
	const struct mesh *mesh = terrain_rig_mesh(probes->rig, origin);
	for (uint32_t i = 0; i < mesh->cluster_count; i++) {
		assert_int_not_equal(mesh->clusters[i].facing, FACE_UP);
	}
	/* The cube above is no longer covered by it. */
	assert_int_equal(faces_after_write(probes, (struct block_pos){5, 6, 5}, "stone"), 11);
}

static void row_V3_masks_never_force_a_face(void **state)
{
	mask_cube(*state, "a", 63);
	faces_of(*state, "stone");
	assert_int_equal(faces_after_write(*state, (struct block_pos){6, 5, 5}, "stone"), 10);
}

static void row_V4_hidden_cube_occludes_nothing(void **state)
{
	struct probes *probes = *state;
	probe_begin(probes, "a", nullptr);
	set_cell(probes, (struct vox_cell_visibility){.x = 5, .y = 5, .z = 5});
	set_cell(probes, (struct vox_cell_visibility){.x = 5, .y = 15, .z = 5});
	assert_int_equal(faces_of(probes, "stone"), 0);
	assert_int_equal(faces_after_write(probes, (struct block_pos){6, 5, 5}, "stone"), 6);
	/* Nor across a border. */
	terrain_rig_write(probes->rig, (struct block_pos){5, 15, 5}, "stone");
	assert_int_equal(faces_after_write(probes, (struct block_pos){5, 16, 5}, "stone"), 12);
}

static void row_V6_hidden_state_is_read_as_it_is(void **state)
{
	struct probes *probes = *state;
	probe_begin(probes, "a", nullptr);
	struct probe_step hide = {
		VOX_HOOK_SETUP, VOX_OP_RECIPE,
		.patch = probe_text(probes, VOX_HOOK_SETUP, VOX_OP_STATE_SET, "stone")};
	probe_add(probes, hide, &(struct vox_recipe){.action = VOX_HIDE},
		  sizeof(struct vox_recipe));
	hide_section(probes);
	probe_begin(probes, "b", "a");
	struct probe_step read = {HOOK, VOX_OP_READ_CELLS, VOX_CELL_STATES,
				  .out_size = 2 * VOX_CELLS,
				  .report = REPLY_WORD(2 * VOX_CELL(5, 5, 5))};
	probe_add(probes, read, nullptr, 0);
	assert_int_equal(faces_of(probes, "stone"), 0);
	assert_int_equal(probe_saw("b", terrain_rig_state(probes->rig, "stone")), 1);
}

static void row_V7_neighbour_missing_arrives_unloads(void **state)
{
	struct probes *probes = *state;
	struct terrain_rig *rig = probes_rig(probes);
	mask_cube(probes, "a", 63);
	struct probe_step read = {HOOK, VOX_OP_READ_CELL, .out_size = sizeof(struct vox_cell),
				  .report = REPLY_WORD(0)};
	probe_add(probes, read, (int32_t[]){16, 5, 5}, 3 * sizeof(int32_t));
	probes_load(probes);
	terrain_rig_put(rig, (struct block_pos){15, 5, 5}, "stone");
	terrain_rig_settle(rig);
	assert_int_equal(terrain_rig_faces(rig, origin), 6);
	terrain_rig_put(rig, (struct block_pos){16, 5, 5}, "stone");
	terrain_rig_settle(rig);
	assert_int_equal(terrain_rig_faces(rig, origin), 5);
	world_drop_column(rig->world, (struct column_pos){1, 0});
	terrain_rig_settle(rig);
	assert_int_equal(terrain_rig_all_faces(rig), 6);
	assert_int_equal(probe_saw("a", VOX_STATE_MISSING), 2);
	assert_int_equal(probe_saw("a", terrain_rig_state(rig, "stone")), 1);
}

static void row_V8_corner_write_dirties_eight(void **state)
{
	struct probes *probes = *state;
	struct terrain_rig *rig = probes_rig(probes);
	mask_cube(probes, "a", 61);
	probes_load(probes);
	terrain_rig_put_air(rig, 2);
	terrain_rig_settle(rig);
	uint64_t dirtied = terrain_stats(rig->terrain).dirtied;
	uint64_t calls = mod_host_call_count(probes->host);
	/* Glass, since a block that casts a shadow changes the light of more sections. */
	assert_int_equal(faces_after_write(probes, (struct block_pos){15, 15, 15}, "glass"), 6);
	assert_int_equal(terrain_stats(rig->terrain).dirtied, dirtied + 8);
	assert_int_equal(mod_host_call_count(probes->host), calls + 8);
}

static struct terrain_rig *hold_job_of_masked_cube(struct probes *probes)
{
	mask_cube(probes, "a", 61);
	probes_load(probes);
	terrain_rig_put(probes->rig, cube, "stone");
	terrain_rig_hold_job(probes->rig);
	return probes->rig;
}

static void assert_held_job_is_stale(struct terrain_rig *rig, uint32_t faces)
{
	terrain_rig_settle_others(rig);
	terrain_rig_release_job(rig);
	terrain_rig_settle(rig);
	assert_int_equal(terrain_rig_faces(rig, origin), faces);
	assert_int_equal(rig->uploads, 1);
	assert_int_equal(terrain_stats(rig->terrain).stale, 1);
}

static void row_V9_old_resources_end_last(void **state)
{
	struct terrain_rig *rig = hold_job_of_masked_cube(*state);
	terrain_rig_reload(rig, nullptr);
	assert_held_job_is_stale(rig, 5);
}

static void row_V9_unload_and_reload_in_place(void **state)
{
	struct terrain_rig *rig = hold_job_of_masked_cube(*state);
	world_drop_column(rig->world, (struct column_pos){0, 0});
	terrain_rig_put(rig, (struct block_pos){9, 9, 9}, "stone");
	assert_held_job_is_stale(rig, 6);
}

static void snapshot_has_a_halo_and_no_more(void **state)
{
	struct probes *probes = *state;
	static const int32_t places[][3] = {{16, 5, 5}, {-1, -1, -1}, {17, 5, 5}, {5, -2, 5}};
	probe_begin(probes, "a", nullptr);
	for (size_t i = 0; i < ARRAY_LEN(places); i++) {
		struct probe_step read = {HOOK, VOX_OP_READ_CELL,
					  .out_size = sizeof(struct vox_cell)};
		struct probe_word result = probe_add(probes, read, places[i], sizeof(places[i]));
		probe_report(probes, HOOK, i < 2 ? REPLY_WORD(0) : result);
	}
	struct probe_step match = {HOOK, VOX_OP_MATCH_CELLS, .out_size = VOX_CELLS};
	probe_begin(probes, "b", nullptr);
	match.argument_from = probe_text(probes, VOX_HOOK_SETUP, VOX_OP_STATE_SET, "*");
	probe_report(probes, HOOK, probe_add(probes, match, nullptr, 0));
	probe_report(probes, HOOK, INPUT_WORD(vox_section, min_y));
	terrain_rig_put(probes_rig(probes), (struct block_pos){16, 5, 5}, "gold_block");
	faces_of(probes, nullptr);

	assert_int_equal(probe_saw("a", terrain_rig_state(probes->rig, "gold_block")), 1);
	assert_int_equal(probe_saw("a", VOX_STATE_MISSING), 1);
	assert_int_equal(probe_saw("a", VOX_REFUSED), 2);
	assert_int_equal(probe_saw("b", RIG_MIN_SECTION * 16), 1);
	/* Missing matches nothing: only this column and its eastern neighbour are loaded. */
	assert_int_equal(probe_saw("b", 17 * 16 * 18), 1);
}

static void listeners_intersect(void **state)
{
	struct probes *probes = *state;
	mask_cube(probes, "a", 61);
	mask_cube(probes, "b", 62);
	mask_cube(probes, "c", 63);
	assert_int_equal(faces_of(probes, "stone"), 4);

	probe_begin(probes, "d", nullptr);
	hide_section(probes);
	probe_begin(probes, "e", nullptr);
	probe_send(probes, HOOK, VOX_OP_SET_SECTION, nullptr,
		   sizeof(struct vox_section_visibility));
	assert_int_equal(faces_of(probes, "stone"), 0);
}

static void model_and_fluid_are_hidden_apart(void **state)
{
	struct probes *probes = *state;
	const char *wet = "oak_fence[waterlogged=true]";
	uint32_t dry_faces = faces_of(probes, "oak_fence");
	uint32_t fluid_faces = faces_of(probes, wet) - dry_faces;
	assert_true(dry_faces > 0 && fluid_faces > 0);
	for (uint8_t model = 0; model < 2; model++) {
		probes_clear(probes);
		probe_begin(probes, "a", nullptr);
		set_cell(probes, (struct vox_cell_visibility){5, 5, 5, model, !model, .faces = 63});
		assert_int_equal(faces_of(probes, wet), model ? dry_faces : fluid_faces);
	}
}

static void row_V11_bad_answer_is_refused_whole(void **state)
{
	static const struct {
		uint32_t op, argument;
		uint8_t data[8];
		size_t size;
		const char *message;
	} cases[] = {
		{VOX_OP_SET_CELLS,
		 0,
		 {1, 1, 1, 1, 1, 64},
		 8,
		 "faces of vox_cell_visibility is out"},
		{VOX_OP_SET_CELLS, 0, {5, 5, 5}, 8, "5,5,5 has two records"},
		{VOX_OP_SET_CELLS, 0, {}, 4097 * 8, "4097 items"},
		{VOX_OP_SET_CELLS, 0, {16}, 8, "x of vox_cell_visibility"},
		{VOX_OP_SET_CELLS, 0, {1, 1, 1, 2}, 8, "model of"},
		{VOX_OP_SET_CELLS, 0, {}, 7, "partial"},
		{VOX_OP_SET_SECTION, 0, {2}, 8, "tag of"},
		{VOX_OP_HIDE_SET, 0x10000, {}, 0, "unknown or stale"},
		{VOX_OP_STATE_NAME, 60000, {}, 0, "unknown"},
		{VOX_OP_ADD_QUADS, 0, {}, 0, "may not be called there"},
		{999, 0, {}, 0, "newer voxkiosk"},
		{PROBE_WILD_BUFFER, 0, {}, 0, "outside its memory"},
		{PROBE_PANIC, 0, {}, 0, "panic: on purpose"},
		{PROBE_TRAP, 0, {}, 0, "listener is off"},
	};
	struct probes *probes = *state;
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		probes_clear(probes);
		mask_cube(probes, "a", 0);
		probe_add(probes,
			  (struct probe_step){HOOK, cases[i].op, .argument = cases[i].argument},
			  cases[i].size <= 8 ? cases[i].data : nullptr, cases[i].size);
		assert_int_equal(faces_of(probes, "stone"), 6);
		assert_int_equal(faces_after_write(probes, cube, "dirt"), 6);
		assert_int_equal(test_log_count(cases[i].message), 1);
		assert_int_equal(test_log_count("mod a: mesh_visibility"), 1);
	}
}

static void row_V11_all_4096_records_are_taken(void **state)
{
	struct vox_cell_visibility records[SECTION_CELLS];
	for (uint32_t i = 0; i < SECTION_CELLS; i++) {
		records[i] = (struct vox_cell_visibility){i & 15, i >> 4 & 15, (uint8_t)(i >> 8),
							  1,      1,           .faces = 1};
	}
	probe_begin(*state, "a", nullptr);
	probe_send(*state, HOOK, VOX_OP_SET_CELLS, records, sizeof(records));
	assert_int_equal(faces_of(*state, "stone"), 1);
}

static void fault_undoes_earlier_answers_and_spares_others(void **state)
{
	struct probes *probes = *state;
	mask_cube(probes, "a", 0);
	struct probe_step trap = {HOOK, PROBE_TRAP, .everywhere = 1,
				  .only_if = INPUT_WORD(vox_section, x), .equals = 4};
	probe_add(probes, trap, nullptr, 0);
	struct vox_quad quad = probe_quad(1, 1, 1);
	probe_send(probes, VOX_HOOK_GEOMETRY, VOX_OP_ADD_QUADS, &quad, sizeof(quad));
	mask_cube(probes, "b", 61);
	assert_int_equal(faces_of(probes, "stone"), 1);

	terrain_rig_put(probes->rig, (struct block_pos){64, 0, 0}, nullptr);
	terrain_rig_settle(probes->rig);
	assert_int_equal(terrain_rig_faces(probes->rig, origin), 5 + 1);
	assert_int_equal(test_log_count("mod a:"), 1);
}

static void refresh_decides_again(void **state)
{
	struct probes *probes = *state;
	probe_begin(probes, "a", nullptr);
	probe_refresh(probes, VOX_REFRESH_VISIBILITY);
	struct probe_step tag = {HOOK, VOX_OP_SET_SECTION, .patch = INPUT_WORD(vox_section, value)};
	probe_add(probes, tag, nullptr, sizeof(struct vox_section_visibility));
	assert_int_equal(faces_of(probes, "stone"), 6);
	uint64_t calls = mod_host_call_count(probes->host);
	terrain_rig_settle(probes->rig);
	assert_int_equal(mod_host_call_count(probes->host), calls);

	probes_extract(probes, VOX_HIDE_TERRAIN, nullptr);
	terrain_rig_settle(probes->rig);
	assert_int_equal(terrain_rig_faces(probes->rig, origin), 0);
}

static void slow_listener_yields_at_the_deadline(void **state)
{
	struct probes *probes = *state;
	mask_cube(probes, "a", 61);
	probes_load(probes);
	terrain_rig_put_air(probes->rig, 1);
	uint64_t calls = mod_host_call_count(probes->host);
	assert_true(terrain_update(probes->rig->terrain, &probes->rig->view, 1, 0));
	assert_int_equal(mod_host_call_count(probes->host), calls + 1);
}

/* Meshing anew, in allocations of the owner thread. */
static uint64_t remesh_cost(struct terrain_rig *rig)
{
	uint64_t before = alloc_count();
	terrain_raise(rig->terrain, EPOCH_POLICY);
	terrain_rig_settle(rig);
	return alloc_count() - before;
}

static void row_V13_no_subscribers(void **state)
{
	struct probes *probes = *state;
	struct terrain_rig *plain = terrain_rig_create();
	terrain_rig_put(plain, cube, "stone");
	terrain_rig_settle(plain);

	probe_begin(probes, "a", nullptr);
	probe_send(probes, VOX_HOOK_DRAW, PROBE_NOTHING, nullptr, 0);
	faces_of(probes, "stone");
	uint64_t calls = mod_host_call_count(probes->host);
	assert_null(terrain_hooks(probes->rig->terrain));
	assert_int_equal(remesh_cost(probes->rig), remesh_cost(plain));
	assert_int_equal(mod_host_call_count(probes->host), calls);
	assert_meshes_equal(terrain_rig_mesh(probes->rig, origin), terrain_rig_mesh(plain, origin));
	terrain_rig_destroy(plain);
}

static void row_V12_kinds_agree(void **state)
{
	struct probes *both[] = {*state, (void *)"so"};
	probes_built(both[0], "tests/mod/probe_mod");
	probes_open((void **)&both[1]);
	for (size_t kind = 0; kind < 2; kind++) {
		struct vox_cell_visibility records[1024];
		uint64_t seed = 12;
		terrain_rig_put(probes_rig(both[kind]), cube, nullptr);
		for (uint32_t i = 0; i < ARRAY_LEN(records); i++) {
			records[i] = (struct vox_cell_visibility){
				i & 15,
				(uint8_t)(i >> 8),
				i >> 4 & 15,
				test_random(&seed, 4) > 0,
				1,
				.faces = (uint8_t)(i % 2 ? 63 : test_random(&seed, 64))};
			terrain_rig_write(
				both[kind]->rig,
				(struct block_pos){records[i].x, records[i].y, records[i].z},
				test_random(&seed, 5) ? "stone" : "glass");
		}
		probe_begin(both[kind], "a", nullptr);
		probe_send(both[kind], HOOK, VOX_OP_SET_CELLS, records, sizeof(records));
		probes_load(both[kind]);
		terrain_rig_settle(both[kind]->rig);
	}
	const struct mesh *wasm = terrain_rig_mesh(both[0]->rig, origin);
	const struct mesh *native = terrain_rig_mesh(both[1]->rig, origin);
	assert_true(wasm->face_count > 1500);
	assert_int_equal(wasm->face_count, native->face_count);
	assert_int_equal(wasm->connectivity, native->connectivity);
	assert_memory_equal(wasm->occluders, native->occluders, sizeof(wasm->occluders));
	probes_close((void **)&both[1]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_BOTH(row_V1_keep_with_every_face),
		ON_BOTH(row_V2_up_face_masked),
		ON_BOTH(row_V3_masks_never_force_a_face),
		ON_BOTH(row_V4_hidden_cube_occludes_nothing),
		ON_BOTH(row_V6_hidden_state_is_read_as_it_is),
		ON_BOTH(row_V7_neighbour_missing_arrives_unloads),
		ON_BOTH(row_V8_corner_write_dirties_eight),
		ON_BOTH(row_V9_old_resources_end_last),
		ON_BOTH(row_V9_unload_and_reload_in_place),
		ON_BOTH(row_V11_bad_answer_is_refused_whole),
		ON_BOTH(row_V11_all_4096_records_are_taken),
		ON_WASM(row_V12_kinds_agree),
		ON_BOTH(row_V13_no_subscribers),
		ON_BOTH(snapshot_has_a_halo_and_no_more),
		ON_BOTH(listeners_intersect),
		ON_BOTH(model_and_fluid_are_hidden_apart),
		ON_BOTH(fault_undoes_earlier_answers_and_spares_others),
		ON_BOTH(refresh_decides_again),
		ON_BOTH(slow_listener_yields_at_the_deadline),
	};
	return test_main(tests);
}
