/* Loading a generation: open each file, ask who it is, sort, and run each setup. */
#include "mod/code.h"

#include "base/file.h"
#include "base/log.h"
#include "mod/recipes.h"
#include "mod/section.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr size_t FILE_LIMIT_BYTES = 256 * MIB;

void mod_fail(struct mod *mod, const char *format, ...)
{
	char cause[LOG_LINE_BYTES];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);
	if (mod->manifest.id[0]) {
		log_error("mod %s (%s) is not loaded: %s", mod->manifest.id, mod->path, cause);
	} else {
		log_error("mod %s is not loaded: %s", mod->path, cause);
	}
	mod->failed = true;
}

int32_t op_describe(struct mod_call *call, const struct mod_request *request)
{
	struct vox_manifest manifest = {};
	memcpy(&manifest, request->in, MIN(request->count, sizeof(manifest)));
	if (manifest.abi_version != VOX_ABI_VERSION) {
		return mod_refuse(call,
				  "it is built for ABI version %u, and this is version %d; "
				  "build it with this voxkiosk's mod.h",
				  manifest.abi_version, VOX_ABI_VERSION);
	}
	if (manifest.size != request->count || manifest.size != sizeof(manifest)) {
		return mod_refuse(call,
				  "its manifest has %u bytes and not %zu; build it with this "
				  "voxkiosk's mod.h",
				  manifest.size, sizeof(manifest));
	}
	if (!mod_check(call, &wire_manifest, &manifest, sizeof(manifest), 1)) {
		return VOX_REFUSED;
	}
	const char *id = manifest.id;
	if (!id[0] || id[strspn(id, "abcdefghijklmnopqrstuvwxyz0123456789_-")]) {
		return mod_refuse(call, "its id \"%s\" is not made of a-z, 0-9, _ and -", id);
	}
	call->mod->manifest = manifest;
	return 0;
}

/* The kind is told by the first bytes, whatever the file is called. */
static int open_code(struct mod *mod, char why[WIRE_WHY_BYTES])
{
	char *bytes;
	size_t size;
	int error = file_read(AT_FDCWD, mod->path, FILE_LIMIT_BYTES, &bytes, &size);
	if (error) {
		snprintf(why, WIRE_WHY_BYTES, "%s", strerror(-error));
		return error;
	}
	if (size >= 4 && memcmp(bytes, "\0asm", 4) == 0) {
		error = wasm_open(&mod->code, bytes, size, mod->mods->lane_count, why);
	} else if (size >= 4 && memcmp(bytes, "\177ELF", 4) == 0) {
		error = native_open(&mod->code, mod->path, bytes, size, why);
	} else {
		snprintf(why, WIRE_WHY_BYTES, "it is neither a shared object nor a wasm module");
		error = -ENOEXEC;
	}
	free(bytes);
	return error;
}

/* Only running out of memory is an error of the whole load. */
static int settle(struct mod *mod, int error, const char *prefix, const char *why)
{
	if (error && error != -ENOMEM) {
		mod_fail(mod, "%s%s", prefix, why);
		return 0;
	}
	return error;
}

static int open_mod(struct mods *mods, const char *path)
{
	if (mods->count == MODS_LIMIT) {
		log_error("mod %s is not loaded: there may be %d mods", path, MODS_LIMIT);
		return 0;
	}
	struct mod *mod = arena_alloc(&mods->arena, sizeof(*mod));
	if (!mod || !(mod->path = arena_copy(&mods->arena, path, strlen(path)))) {
		return -ENOMEM;
	}
	mod->mods = mods;
	mods->order[mods->count++] = mod;

	struct mod_call call = {.mod = mod, .hook = VOX_HOOK_DESCRIBE};
	int error = open_code(mod, call.why);
	error = error ? error : mod_call_run(&call, nullptr, 0);
	if (!error && !mod->manifest.id[0]) {
		mod_refuse(&call, "it gives no manifest");
		error = call.error;
	}
	return settle(mod, error, "", call.why);
}

static void drop_recipes(struct mods *mods, size_t first)
{
	while (mods->recipe_count > first) {
		free(mods->recipes[--mods->recipe_count].quads);
	}
}

static int set_up(struct mod *mod)
{
	struct mods *mods = mod->mods;
	mod->first_recipe = (uint32_t)mods->recipe_count;
	mod->first_key = (uint32_t)mods->key_count;
	mod->enabled = mod->manifest.hooks;
	if (mod_listens(mod, VOX_HOOK_SETUP)) {
		struct mod_call call = {.mod = mod, .hook = VOX_HOOK_SETUP};
		int error = mod_call_run(&call, nullptr, 0);
		if (error) {
			drop_recipes(mods, mod->first_recipe);
			mods->key_count = mod->first_key;
			return settle(mod, error, "setup: ", call.why);
		}
	}
	mod_check_target_needs(mod);
	return 0;
}

static void finish_mod(struct mod *mod)
{
	for (uint32_t i = 0; i < mod->set_count; i++) {
		free(mod->sets[i].answers);
	}
	if (mod->code) {
		mod->code->destroy(mod->code);
	}
}

static void drop_failed(struct mods *mods)
{
	uint32_t kept = 0;
	for (uint32_t i = 0; i < mods->count; i++) {
		if (mods->order[i]->failed) {
			finish_mod(mods->order[i]);
		} else {
			mods->order[kept++] = mods->order[i];
		}
	}
	mods->count = kept;
}

static int load_all(struct mods *mods, const struct mods_options *options)
{
	mods->scratch = arena_alloc(&mods->arena, mods->lane_count * sizeof(*mods->scratch));
	/* The owner's is made now, since deciding visibility has no way to fail. */
	if (!mods->scratch || !section_begin(mods, LANE_OWNER, &(struct mods_section){})) {
		return -ENOMEM;
	}
	int error = mods_parse_settings(mods, options->settings, options->setting_count);
	for (size_t i = 0; i < options->path_count && !error; i++) {
		error = open_mod(mods, options->paths[i]);
	}
	if (error) {
		return error;
	}
	mods_sort(mods);
	for (uint32_t i = 0; i < mods->count && !error; i++) {
		if (!mods->order[i]->failed && mod_check_dependencies(mods->order[i])) {
			error = set_up(mods->order[i]);
		}
	}
	if (!error) {
		mods_report_unread_settings(mods);
		drop_failed(mods);
	}
	return error;
}

int mods_load(struct mods **mods, const struct mods_options *options)
{
	struct mods *made = calloc(1, sizeof(*made));
	if (!made) {
		return -ENOMEM;
	}
	made->states = options->states;
	made->generation = options->generation;
	made->lane_count = options->workers + 1;
	made->stencil = options->stencil;
	pthread_mutex_init(&made->texture_lock, nullptr);
	int error = load_all(made, options);
	if (error) {
		mods_destroy(made);
		return error;
	}
	*mods = made;
	return 0;
}

void mods_stop(struct mods *mods)
{
	for (uint32_t i = 0; i < mods->count; i++) {
		mods->order[i]->enabled = 0;
	}
}

void mods_destroy(struct mods *mods)
{
	if (!mods) {
		return;
	}
	recipe_table_release(mods->recipe_table);
	for (uint32_t i = 0; mods->scratch && i < mods->lane_count; i++) {
		section_scratch_destroy(mods->scratch[i]);
	}
	for (uint32_t i = 0; i < mods->texture_count; i++) {
		free(mods->textures[i]);
	}
	drop_recipes(mods, 0);
	free(mods->recipes);
	free(mods->keys);
	while (mods->count) {
		finish_mod(mods->order[--mods->count]);
	}
	pthread_mutex_destroy(&mods->texture_lock);
	arena_finish(&mods->arena);
	free(mods);
}

uint32_t mods_count(const struct mods *mods)
{
	return mods->count;
}

bool mods_listen(const struct mods *mods, enum vox_hook hook)
{
	for (uint32_t i = 0; i < mods->count; i++) {
		if (mod_listens(mods->order[i], hook)) {
			return true;
		}
	}
	return false;
}

uint64_t mods_call_count(const struct mods *mods)
{
	return mods->calls;
}

uint32_t mods_take_changes(struct mods *mods)
{
	return mods->changes ? atomic_exchange(&mods->changes, 0) : 0;
}
