/* Which packs make up the stack, and in what order. */
#include "pack/stack.h"

#include "base/embedded.h"
#include "base/log.h"
#include "pack/launcher.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Those of 26.3, for overlays when there is no jar to ask. */
#define LATEST_RESOURCE_FORMAT PACK_FORMAT(97, 1)
#define LATEST_DATA_FORMAT PACK_FORMAT(INT32_MAX, 0)

static bool marks_root(const char *name)
{
	return strcmp(name, "pack.mcmeta") == 0 || strncmp(name, "assets/", 7) == 0 ||
	       strncmp(name, "data/", 5) == 0;
}

/* Sets the root, or returns why this is no pack. */
static const char *find_root(struct stack_pack *pack)
{
	struct archive *archive = &pack->archive;
	const char *top = nullptr;
	size_t top_length = 0;
	bool several = false;
	pack->root = "";
	for (size_t i = 0; i < archive->count; i++) {
		const char *name = archive->files[i].name;
		size_t length = strcspn(name, "/") + 1;
		if (marks_root(name)) {
			return nullptr;
		}
		if (name[length - 1] && marks_root(name + length) &&
		    strncmp(name, "__macosx/", length) != 0) {
			several |= top && strncmp(top, name, length) != 0;
			top = name;
			top_length = length;
		}
	}
	if (several) {
		return "it holds several packs; give each one by itself";
	}
	if (!top) {
		return stack_pack_file(pack, "manifest.json")
			       ? "it is made for Bedrock Edition; use the Java Edition download"
			       : "it has no pack.mcmeta and no assets folder; give a client jar, a "
				 "resource pack or a mod's jar";
	}
	pack->root = arena_copy(&archive->names, top, top_length);
	if (!pack->root) {
		return strerror(ENOMEM);
	}
	log_info("%s: using the pack in its folder %s", archive->path, pack->root);
	return nullptr;
}

static const char *examine(struct stack_pack *pack)
{
	const char *cause = find_root(pack);
	if (cause) {
		return cause;
	}
	if (stack_pack_file(pack, "assets/minecraft/textures/blocks/stone.png") &&
	    !stack_pack_file(pack, "assets/minecraft/textures/block/stone.png")) {
		return "it is made for Minecraft 1.12 or older; use one for 1.13 or later";
	}
	pack->client_jar = stack_pack_file(pack, "assets/minecraft/blockstates/stone.json") &&
			   (stack_pack_file(pack, "version.json") ||
			    stack_pack_file(pack, "assets/.mcassetsroot"));
	return nullptr;
}

static void destroy_pack(struct stack_pack *pack)
{
	archive_finish(&pack->archive);
	free(pack);
}

/* Puts a pack on top. A failure is logged at `level`. */
static int push(struct stack *stack, const char *path, const struct embedded *bytes,
		enum log_level level)
{
	if (stack->pack_count == STACK_MAX_PACKS) {
		log_write(level, "%s: over the limit of %d packs", path, STACK_MAX_PACKS);
		return -E2BIG;
	}
	struct stack_pack *pack = calloc(1, sizeof(*pack));
	if (!pack) {
		log_write(level, "%s: out of memory", path);
		return -ENOMEM;
	}
	int error = archive_init(&pack->archive, path, bytes ? bytes->data : nullptr,
				 bytes ? bytes->size : 0);
	const char *cause = error ? pack->archive.cause : examine(pack);
	if (cause) {
		log_write(level, "%s: cannot be used as a pack: %s", path, cause);
		destroy_pack(pack);
		return error ? error : -EINVAL;
	}
	if (pack->archive.outside_links) {
		stack_warn(stack, "%s: %zu links are passed over: they lead to no file in the pack",
			   path, pack->archive.outside_links);
	}
	stack->packs[stack->pack_count++] = pack;
	return 0;
}

static struct stack_pack *top_jar(const struct stack *stack)
{
	for (uint32_t level = stack->pack_count - 1; level > 0; level--) {
		if (stack->packs[level]->client_jar) {
			return stack->packs[level];
		}
	}
	return nullptr;
}

/* Takes the newest of the user's jars that is a client's, as the pack above the built-in one. */
static void add_found_jar(struct stack *stack)
{
	struct launcher_jars jars;
	launcher_find_jars(&jars);
	for (size_t i = 0; i < jars.count && !top_jar(stack); i++) {
		if (push(stack, jars.paths[i], nullptr, LOG_LEVEL_DEBUG) == 0 && !top_jar(stack)) {
			destroy_pack(stack->packs[--stack->pack_count]);
		}
	}
	launcher_jars_finish(&jars);
	struct stack_pack *jar = top_jar(stack);
	if (!jar) {
		log_info(
			"no Minecraft client jar was found, so the built-in textures are used; for "
			"the game's own, add --pack with versions/VERSION/VERSION.jar from the "
			".minecraft folder of a computer that has run the game");
		return;
	}
	log_info("using the client jar %s", jar->archive.path);
	memmove(&stack->packs[2], &stack->packs[1], (stack->pack_count - 2) * sizeof(jar));
	stack->packs[1] = jar;
}

static bool is_folder_or_zip(const char *path)
{
	struct stat status;
	const char *dot = strrchr(path, '.');
	return stat(path, &status) == 0 &&
	       (S_ISDIR(status.st_mode) || (dot && strcasecmp(dot, ".zip") == 0));
}

static void add_data_packs(struct stack *stack, const char *world)
{
	char path[PATH_MAX];
	struct dirent **entries = nullptr;
	snprintf(path, sizeof(path), "%s/datapacks", world);
	int count = scandir(path, &entries, nullptr, alphasort);
	for (int i = 0; i < count; i++) {
		snprintf(path, sizeof(path), "%s/datapacks/%s", world, entries[i]->d_name);
		if (entries[i]->d_name[0] != '.' && is_folder_or_zip(path) &&
		    push(stack, path, nullptr, LOG_LEVEL_WARN) == 0) {
			stack->packs[stack->pack_count - 1]->data_only = true;
		}
		free(entries[i]);
	}
	free(entries);
}

static void add_bundled_pack(struct stack *stack, const char *world)
{
	static const char *const names[] = {"resourcepacks/resources.zip", "resources.zip"};
	for (size_t i = 0; i < ARRAY_LEN(names); i++) {
		char path[PATH_MAX];
		snprintf(path, sizeof(path), "%s/%s", world, names[i]);
		if (access(path, F_OK) == 0 && push(stack, path, nullptr, LOG_LEVEL_WARN) == 0) {
			log_info("using the world's own pack %s", path);
			return;
		}
	}
}

static void read_formats(struct stack *stack, int64_t formats[2])
{
	static const char *const kinds[] = {"resource", "data"};
	struct stack_pack *jar = top_jar(stack);
	json_t *json = jar ? stack_pack_json(stack, jar, "version.json") : nullptr;
	const json_t *version = json_object_get(json, "pack_version");
	for (size_t i = 0; version && i < ARRAY_LEN(kinds); i++) {
		int32_t major = field_int(version, kinds[i], field_int(json, "pack_version", 0));
		formats[i] = PACK_FORMAT(
			field_int(version, key_join(kinds[i], "_major", "").text, major),
			field_int(version, key_join(kinds[i], "_minor", "").text, 0));
	}
	json_decref(json);
}

int stack_open(struct stack *stack, const struct pack_options *options)
{
	int error = options->base_path ? push(stack, options->base_path, nullptr, LOG_LEVEL_ERROR)
				       : push(stack, "built-in pack",
					      embedded_find("data/builtin.zip"), LOG_LEVEL_ERROR);
	for (size_t i = 0; i < options->path_count && !error; i++) {
		if (strcmp(options->paths[i], "builtin") != 0) {
			error = push(stack, options->paths[i], nullptr, LOG_LEVEL_ERROR);
		}
	}
	if (error) {
		return error;
	}
	if (options->find_jar && !top_jar(stack)) {
		add_found_jar(stack);
	}
	if (options->world_folder) {
		add_data_packs(stack, options->world_folder);
		add_bundled_pack(stack, options->world_folder);
	}
	int64_t formats[] = {LATEST_RESOURCE_FORMAT, LATEST_DATA_FORMAT};
	read_formats(stack, formats);
	error = stack_index(stack, formats);
	if (error) {
		log_error("cannot index the packs: %s", strerror(-error));
	}
	return error;
}

void stack_finish(struct stack *stack)
{
	for (uint32_t i = 0; i < stack->filter_count; i++) {
		key_pattern_finish(&stack->filters[i].pattern);
	}
	for (uint32_t i = 0; i < stack->pack_count; i++) {
		destroy_pack(stack->packs[i]);
	}
	map_finish(&stack->files);
	arena_finish(&stack->arena);
}
