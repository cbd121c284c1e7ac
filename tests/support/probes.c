#include "tests/support/probes.h"

#include "base/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int probes_open(void **state)
{
	struct probes *probes = calloc(1, sizeof(*probes));
	assert_non_null(probes);
	probes->kind = *state;
	*state = probes;
	test_log_clear();
	return 0;
}

int probes_close(void **state)
{
	struct probes *probes = *state;
	if (probes->rig) {
		terrain_rig_release_job(probes->rig);
		mod_host_destroy(probes->host);
		terrain_rig_destroy(probes->rig);
	}
	probes_clear(probes);
	free(probes);
	return 0;
}

const char *probes_built(const struct probes *probes, const char *name)
{
	const char *path = test_built(test_format("%s.%s", name, probes->kind));
	if (strcmp(probes->kind, "wasm") == 0) {
#ifdef __SANITIZE_THREAD__
		test_skip("JavaScriptCore does not run under TSan");
#endif
		if (access(path, R_OK) != 0) {
			test_skip("wasm mods were not built: that needs clang-22 and lld-22");
		}
	}
	return path;
}

void probes_clear(struct probes *probes)
{
	while (probes->count) {
		free(probes->scripts[--probes->count]);
	}
	probes->setting_count = 0;
	test_log_clear();
}

void probes_add_path(struct probes *probes, const char *path)
{
	assert_true(probes->count < PROBES_LIMIT);
	probes->scripts[probes->count] = nullptr;
	probes->paths[probes->count++] = path;
}

void probes_set(struct probes *probes, const char *setting)
{
	assert_true(probes->setting_count < PROBES_LIMIT);
	probes->settings[probes->setting_count++] = setting;
}

struct vox_manifest *probe_begin(struct probes *probes, const char *id, const char *depends)
{
	probes_add_path(probes, test_format("%s/%s.%s", test_folder(), id, probes->kind));
	struct probe_script *script = probes->scripts[probes->count - 1] =
		calloc(1, sizeof(*script));
	assert_non_null(script);
	script->manifest.size = sizeof(script->manifest);
	script->manifest.abi_version = VOX_ABI_VERSION;
	vox_copy_text(script->manifest.id, sizeof(script->manifest.id), id);
	vox_copy_text(script->manifest.depends, sizeof(script->manifest.depends), depends);
	probes->data_used = 0;
	return &script->manifest;
}

struct probe_word probe_add(struct probes *probes, struct probe_step step, const void *data,
			    size_t size)
{
	struct probe_script *script = probes->scripts[probes->count - 1];
	assert_true(script->step_count < PROBE_STEPS &&
		    probes->data_used + size <= PROBE_DATA_BYTES);
	assert_true(!step.patch.source || size <= PROBE_PATCH_BYTES);
	step.data_offset += probes->data_used;
	step.size = (uint32_t)size;
	if (data) {
		memcpy(script->data + probes->data_used, data, size);
	}
	probes->data_used += (step.size + 7) & ~7U;
	script->manifest.hooks |= 1U << step.hook;
	script->steps[script->step_count] = step;
	return (struct probe_word){FROM_RESULT, script->step_count++};
}

struct probe_word probe_send(struct probes *probes, uint32_t hook, uint32_t op, const void *data,
			     size_t size)
{
	return probe_add(probes, (struct probe_step){.hook = hook, .op = op}, data, size);
}

struct probe_word probe_text(struct probes *probes, uint32_t hook, uint32_t op, const char *text)
{
	return probe_send(probes, hook, op, text, strlen(text));
}

void probe_report(struct probes *probes, uint32_t hook, struct probe_word word)
{
	probe_add(probes, (struct probe_step){.hook = hook, .op = PROBE_NOTHING, .report = word},
		  nullptr, 0);
}

size_t probe_saw(const char *id, int32_t value)
{
	return test_log_count(test_format("mod %s: saw %d.", id, value));
}

void probes_save(struct probes *probes)
{
	for (size_t i = 0; i < probes->count; i++) {
		if (!probes->scripts[i]) {
			continue;
		}
		char *bytes;
		size_t size;
		const char *built = probes_built(probes, "tests/mod/probe_mod");
		assert_int_equal(file_read(AT_FDCWD, built, 16 * MIB, &bytes, &size), 0);
		char *script = memmem(bytes, size, PROBE_MARK, strlen(PROBE_MARK));
		assert_true(script && script + sizeof(struct probe_script) <= bytes + size);
		memcpy(script, probes->scripts[i], sizeof(struct probe_script));
		test_write(probes->paths[i], bytes, size);
		free(bytes);
	}
}

struct terrain_rig *probes_rig(struct probes *probes)
{
	return probes->rig ? probes->rig : (probes->rig = terrain_rig_create());
}

struct mod_host *probes_load(struct probes *probes)
{
	probes_save(probes);
	struct mod_host_options options = {probes->paths,
					   probes->count,
					   probes->settings,
					   probes->setting_count,
					   probes_rig(probes)->states,
					   PROBES_WORKERS};
	if (probes->host) {
		assert_int_equal(mod_host_reload(probes->host, &options), 0);
	} else {
		assert_int_equal(mod_host_create(&probes->host, &options,
						 &(struct gpu_caps){.stencil = true}),
				 0);
		mod_host_set_terrain(probes->host, probes->rig->terrain);
	}
	return probes->host;
}

struct vox_quad probe_quad(float x, float y, float z)
{
	return (struct vox_quad){
		.corner = {{x, y, z, 0, 0},
			   {x, y, z + 1, 0, 1},
			   {x + 1, y, z + 1, 1, 1},
			   {x + 1, y, z, 1, 0}},
		.normal = {0, 1, 0},
		.color = {1, 1, 1, 1},
	};
}

void probes_extract(struct probes *probes, uint64_t sequence, struct mod_store **store)
{
	struct mod_view view = {
		.frame_sequence = sequence,
		.view = &probes->rig->view,
		.atmosphere = &(struct atmosphere){},
		.target = &(struct target_descriptor){.generation = 1},
		.pack = probes->rig->pack,
		.dimension = "minecraft:overworld",
		.world = probes->rig->world,
	};
	struct mod_store *unwanted = nullptr;
	assert_int_equal(mod_host_extract(probes->host, &view, store ? store : &unwanted), 0);
	mod_store_destroy(unwanted);
}

void probe_refresh(struct probes *probes, uint32_t bits)
{
	struct probe_step step = {VOX_HOOK_EXTRACT, VOX_OP_REFRESH, bits,
				  .patch = INPUT_WORD(vox_frame, sequence)};
	probe_add(probes, step, nullptr, sizeof(uint32_t));
}

struct probe_word probe_key(struct probes *probes, const char *name, const struct vox_field *fields,
			    uint32_t count)
{
	struct vox_key key = {.field_count = fields ? count : 1, .fields = {{VOX_U32, 0, 4, 0}}};
	vox_copy_text(key.name, sizeof(key.name), name);
	if (fields) {
		memcpy(key.fields, fields, count * sizeof(*fields));
	}
	return probe_send(probes, VOX_HOOK_SETUP, VOX_OP_KEY, &key, sizeof(key));
}

void probe_put(struct probes *probes, struct probe_word key, struct probe_word value)
{
	struct probe_step put = {VOX_HOOK_EXTRACT, VOX_OP_PUT, .argument_from = key,
				 .patch = value};
	probe_add(probes, put, nullptr, sizeof(uint32_t));
}

void probe_get(struct probes *probes, uint32_t hook, struct probe_word key)
{
	struct probe_step get = {hook, VOX_OP_GET, .argument_from = key,
				 .out_size = sizeof(uint32_t)};
	struct probe_word size = probe_add(probes, get, nullptr, 0);
	struct probe_step present = {hook, PROBE_NOTHING, .only_if = size, .equals = get.out_size,
				     .report = REPLY_WORD(0)};
	struct probe_step absent = {hook, PROBE_NOTHING, .only_if = size,
				    .equals = (uint32_t)VOX_ABSENT, .report = size};
	probe_add(probes, present, nullptr, 0);
	probe_add(probes, absent, nullptr, 0);
}
