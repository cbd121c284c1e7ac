/* Files, manifests, dependencies, settings and teardown. */
#include "tests/support/probes.h"

#include "base/alloc.h"
#include "base/file.h"
#include "mod/mods.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#define SETUP VOX_HOOK_SETUP

static const struct section_pos origin = {0, 0, 0};

/* A mod that masks the up face of the cube at 5,5,5, and so shows that it runs. */
static struct vox_manifest *add_masker(struct probes *probes, const char *id, const char *depends)
{
	struct vox_manifest *manifest = probe_begin(probes, id, depends);
	struct vox_cell_visibility record = {5, 5, 5, 1, 1, .faces = 61};
	probe_send(probes, VOX_HOOK_VISIBILITY, VOX_OP_SET_CELLS, &record, sizeof(record));
	return manifest;
}

static uint32_t faces(struct probes *probes)
{
	probes_load(probes);
	terrain_rig_put(probes->rig, (struct block_pos){5, 5, 5}, "stone");
	terrain_rig_settle(probes->rig);
	return terrain_rig_faces(probes->rig, origin);
}

/* What was added gets one message and has no effect; the world and a good mod carry on. */
static void assert_one_message(struct probes *probes, const char *name, const char *cause)
{
	struct vox_quad quad = probe_quad(1, 1, 1);
	probe_begin(probes, "good", nullptr);
	probe_send(probes, VOX_HOOK_GEOMETRY, VOX_OP_ADD_QUADS, &quad, sizeof(quad));
	assert_int_equal(faces(probes), 6 + 1);
	assert_int_equal(test_log_count(""), 1);
	assert_int_equal(test_log_count(name), 1);
	assert_int_equal(test_log_count(cause), 1);
	probes_clear(probes);
}

static void missing_dependency(void **state)
{
	add_masker(*state, "needy", "good, absent");
	probes_set(*state, "needy.key=1");
	assert_one_message(*state, "mod needy", "depends on the mod absent");
}

static void cycle(void **state)
{
	add_masker(*state, "one", "two");
	add_masker(*state, "two", "good three");
	add_masker(*state, "three", "one");
	assert_one_message(*state, "mod one", "one -> two -> three -> one");
	add_masker(*state, "itself", "itself");
	assert_one_message(*state, "mod itself", "cycle");
}

static void bad_manifest(void **state)
{
	add_masker(*state, "future", nullptr)->abi_version = 2;
	assert_one_message(*state, "future.", "ABI version 2");
	add_masker(*state, "sized", nullptr)->size = 12;
	assert_one_message(*state, "sized.", "manifest");
	add_masker(*state, "flagged", nullptr)->flags = 2;
	assert_one_message(*state, "flagged.", "flags");
	add_masker(*state, "Caps", nullptr);
	assert_one_message(*state, "Caps.", "a-z");
	probe_begin(*state, "twin", nullptr);
	add_masker(*state, "twin", nullptr);
	assert_one_message(*state, "mod twin", "same id");
}

static void truncated_file(void **state)
{
	struct probes *probes = *state;
	char *bytes;
	size_t size;
	assert_int_equal(
		file_read(AT_FDCWD, probes_built(probes, "examples/cutaway"), MIB, &bytes, &size),
		0);
	const char *path = test_format("%s/cut.%s", test_folder(), probes->kind);
	const size_t lengths[] = {6, 21, size / 3, size / 2, size - 1};
	for (size_t i = 0; i < ARRAY_LEN(lengths); i++) {
		probes_add_path(probes, test_write(path, bytes, lengths[i]));
		probes_set(probes, "cutaway.height=3");
		assert_one_message(probes, path, "truncated");
	}
	free(bytes);
}

static void file_that_is_no_mod(void **state)
{
	const char *folder = test_folder();
	probes_add_path(*state, test_format("%s/absent.so", folder));
	assert_one_message(*state, "absent.so", "No such file");
	probes_add_path(*state, test_write_text(test_format("%s/source.c", folder), "int x;\n"));
	assert_one_message(*state, "source.c", "neither");
	probes_add_path(*state, folder);
	assert_one_message(*state, folder, "not loaded");
}

static void endless_loop_and_recursion(void **state)
{
	static const uint32_t hooks[] = {SETUP, VOX_HOOK_VISIBILITY, VOX_HOOK_GEOMETRY};
	for (size_t i = 0; i < ARRAY_LEN(hooks); i++) {
		probe_begin(*state, "spinner", nullptr)->flags = VOX_WORKER_SAFE;
		probe_add(*state, (struct probe_step){hooks[i], PROBE_LOOP, .everywhere = 1},
			  nullptr, 0);
		assert_one_message(*state, "mod spinner", "ran out of fuel");
	}
	add_masker(*state, "pest", nullptr);
	probe_add(*state,
		  (struct probe_step){VOX_HOOK_VISIBILITY, VOX_OP_STATE_NAME, .repeat = UINT32_MAX},
		  nullptr, 0);
	assert_one_message(*state, "mod pest", "ran out of fuel");
	add_masker(*state, "diver", nullptr);
	probe_add(*state, (struct probe_step){VOX_HOOK_VISIBILITY, PROBE_RECURSE, .argument = 600},
		  nullptr, 0);
	assert_one_message(*state, "mod diver", "512 deep");
}

static void failed_setup_takes_its_dependents(void **state)
{
	struct probes *probes = *state;
	add_masker(probes, "base", nullptr);
	struct probe_step hide = {SETUP, VOX_OP_RECIPE,
				  .patch = probe_text(probes, SETUP, VOX_OP_STATE_SET, "*")};
	probe_add(probes, hide, nullptr, sizeof(struct vox_recipe));
	probe_send(probes, SETUP, PROBE_PANIC, nullptr, 0);
	add_masker(probes, "user", "base");
	assert_int_equal(faces(probes), 6);
	assert_int_equal(test_log_count("setup: panic: on purpose"), 1);
	assert_int_equal(test_log_count("depends on the mod base"), 1);
}

static void settings_reach_their_mod(void **state)
{
	struct probes *probes = *state;
	probe_begin(probes, "a", nullptr);
	struct probe_step read = {SETUP, VOX_OP_SETTING, .out_size = 4, .report = REPLY_WORD(0)};
	probe_add(probes, read, "word", 4);
	read.report.source = FROM_NOWHERE;
	probe_report(probes, SETUP, probe_add(probes, read, "long", 4));
	probe_report(probes, SETUP, probe_add(probes, read, "none", 4));
	probes_set(probes, "a.word=no");
	probes_set(probes, " A . Word = x=y ");
	probes_set(probes, "a.long=123456789");
	probes_set(probes, "a.wrod=1");
	probes_set(probes, "b.word=1");
	probes_set(probes, "word=1.5");
	probes_load(probes);
	assert_int_equal(probe_saw("a", 'x' | '=' << 8 | 'y' << 16), 1);
	assert_true(probe_saw("a", 9) == 1 && probe_saw("a", VOX_ABSENT) == 1);
	assert_int_equal(test_log_count("mod a has no setting \"wrod\""), 1);
	assert_int_equal(test_log_count("b.word is for a mod that is not loaded"), 1);
	assert_int_equal(test_log_count("not of the form"), 1);

	probes_clear(probes);
	probes_add_path(probes, probes_built(probes, "examples/cutaway"));
	probes_set(probes, "cutaway.box=1,2,3");
	assert_one_message(probes, "mod cutaway", "box needs 6 numbers");
}

static void workers_begin_as_setup_left_it(void **state)
{
	struct probes *probes = *state;
	probe_begin(probes, "a", nullptr)->flags = VOX_WORKER_SAFE;
	probe_text(probes, SETUP, VOX_OP_LOG, "in setup");
	struct probe_word length = probe_text(probes, SETUP, VOX_OP_SETTING, "key");
	probe_report(probes, VOX_HOOK_GEOMETRY, length);
	probes_set(probes, "a.key=seven!!");
	faces(probes);
	assert_int_equal(probe_saw("a", 7), 1);
	assert_int_equal(test_log_count("in setup"), 1);
}

static void log_is_bounded_and_stays_text(void **state)
{
	probe_begin(*state, "a", nullptr);
	probe_add(*state, (struct probe_step){SETUP, VOX_OP_LOG, .repeat = 500}, "%s\x1b\n", 4);
	probes_load(*state);
	assert_int_equal(test_log_count("mod a: %s\\x1b\\x0a"), 100);
	assert_int_equal(test_log_count("mod a"), 101);
}

static void reload_takes_a_file_written_in_place(void **state)
{
	struct probes *probes = *state;
	add_masker(probes, "a", nullptr);
	assert_int_equal(faces(probes), 5);
	test_write(probes->paths[0], "", 0);
	terrain_raise(probes->rig->terrain, EPOCH_POLICY);
	terrain_rig_settle(probes->rig);
	assert_int_equal(terrain_rig_faces(probes->rig, origin), 5);

	((struct vox_cell_visibility *)probes->scripts[0]->data)->faces = 3;
	uint32_t generation = mod_host_flags(probes->host)->generation;
	assert_int_equal(faces(probes), 2);
	assert_int_equal(mod_host_flags(probes->host)->generation, generation + 1);
}

static void native_crash_names_the_mod(void **state)
{
	struct probes *probes = *state;
	probe_begin(probes, "a", nullptr);
	probe_send(probes, SETUP, PROBE_ABORT, nullptr, 0);
	probes_save(probes);
	struct test_output output =
		test_voxkiosk("shot", "--pack", "builtin", "--mod", probes->paths[0], "-o",
			      test_format("%s/a.png", test_folder()), nullptr);
	assert_int_not_equal(output.status, 0);
	assert_non_null(strstr(
		output.err, test_format("crashed inside the native mod %s\n", probes->paths[0])));
}

static void wasm_without_its_engine_names_the_package(void **state)
{
	const char *wasm = probes_built(*state, "examples/xray");
	const char *folder = test_folder();
	test_write_text(test_format("%s/libjavascriptcoregtk-4.1.so.0", folder), "");
	setenv("LD_LIBRARY_PATH", folder, 1);
	struct test_output output =
		test_voxkiosk("shot", "--pack", "builtin", "--size", "64x64", "--distance", "1",
			      "--mod", wasm, "--mod", test_built("examples/borders.so"), "-o",
			      test_format("%s/a.png", folder), nullptr);
	unsetenv("LD_LIBRARY_PATH");
	assert_int_equal(output.status, 0);
	assert_non_null(strstr(output.err, "need the package libjavascriptcoregtk-4.1-0"));
	assert_null(strstr(output.err, "borders"));
}

static void every_allocation_of_a_load_may_fail(void **state)
{
	struct probes *probes = *state;
	struct terrain_rig *rig = probes_rig(probes);
	probes_add_path(probes, probes_built(probes, "examples/autumn"));
	probes_add_path(probes, probes_built(probes, "examples/spotlight"));
	struct mods_options options = {probes->paths, probes->count, .states = rig->states,
				       .generation = 1, .stencil = true};
	int error = -ENOMEM;
	int64_t nth = 0;
	struct mods *mods;
	while (error == -ENOMEM) {
		alloc_fail_nth(++nth);
		error = mods_load(&mods, &options);
		alloc_fail_nth(0);
	}
	assert_true(error == 0 && nth > 10);
	assert_int_equal(mods_count(mods), 2);
	assert_int_equal(test_log_count(""), 0);
	mods_destroy(mods);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_BOTH(missing_dependency),
		ON_BOTH(cycle),
		ON_BOTH(bad_manifest),
		ON_BOTH(truncated_file),
		ON_NATIVE(file_that_is_no_mod),
		ON_WASM(endless_loop_and_recursion),
		ON_BOTH(failed_setup_takes_its_dependents),
		ON_BOTH(settings_reach_their_mod),
		ON_BOTH(workers_begin_as_setup_left_it),
		ON_BOTH(log_is_bounded_and_stays_text),
		ON_BOTH(reload_takes_a_file_written_in_place),
		ON_NATIVE(native_crash_names_the_mod),
		ON_WASM(wasm_without_its_engine_names_the_package),
		ON_BOTH(every_allocation_of_a_load_may_fail),
	};
	return test_main(tests);
}
