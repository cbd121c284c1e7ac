#include "anvil/save.h"

#include "anvil/layout.h"
#include "anvil/level.h"
#include "anvil/store.h"
#include "base/file.h"
#include "base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr size_t PROPERTIES_LIMIT_BYTES = MIB;
constexpr int AGE_SAMPLE_REGIONS = 16;
constexpr int AGE_SAMPLE_CHUNKS = 8; /* from each */

static bool exists(struct layout *layout, const char *folder, const char *name)
{
	return access(layout_print(layout, "%s/%s", folder, name), F_OK) == 0;
}

/* How many paths under the folder match. `first` is the first, if there is one. */
static size_t count_matches(struct layout *layout, const char *folder, const char *pattern,
			    const char **first)
{
	char escaped[2 * PATH_MAX];
	size_t length = 0;
	for (; *folder; escaped[length++] = *folder++) {
		if (strchr("*?[\\", *folder)) {
			escaped[length++] = '\\';
		}
	}
	glob_t found = {};
	glob(layout_print(layout, "%.*s/%s", (int)length, escaped, pattern), 0, nullptr, &found);
	size_t count = found.gl_pathc;
	if (count && first) {
		*first = layout_print(layout, "%s", found.gl_pathv[0]);
	}
	globfree(&found);
	return count;
}

static const char *parent_of(struct layout *layout, const char *path)
{
	return layout_print(layout, "%.*s", (int)MAX(basename(path) - path - 1, 1), path);
}

/* Undoes the escapes of a Java properties file in place, as far as names of folders use them. */
static void unescape_property(char *text)
{
	char *out = text;
	for (const char *in = text; *in;) {
		char digits[5] = "";
		if (in[0] == '\\' && in[1] == 'u' &&
		    strspn(in + 2, "0123456789abcdefABCDEF") >= 4) {
			unsigned long code = strtoul(memcpy(digits, in + 2, 4), nullptr, 16);
			int more = code >= 0x800 ? 2 : code >= 0x80;
			*out++ = (char)((more ? 0x380U >> more & 0xe0 : 0) | code >> 6 * more);
			while (more--) {
				*out++ = (char)(0x80 | (code >> 6 * more & 63));
			}
			in += 6;
		} else {
			in += in[0] == '\\' && in[1];
			*out++ = *in++;
		}
	}
	*out = '\0';
}

/* The world that a server's server.properties names. */
static const char *server_world(struct layout *layout, const char *folder)
{
	static const char key[] = "level-name";
	const char *world = layout_print(layout, "%s/world", folder);
	char *text = nullptr;
	size_t size;
	file_read(AT_FDCWD, layout_print(layout, "%s/server.properties", folder),
		  PROPERTIES_LIMIT_BYTES, &text, &size);
	for (char *rest = text; rest;) {
		char *line = strsep(&rest, "\r\n");
		line += strspn(line, " \t\xef\xbb\xbf");
		char *value = line + strlen(key);
		if (strncmp(line, key, strlen(key)) != 0 || strspn(value, " \t=:") == 0) {
			continue;
		}
		value += strspn(value, " \t=:");
		unescape_property(value);
		for (size_t end = strlen(value); end && strchr(" \t/", value[end - 1]);) {
			value[--end] = '\0';
		}
		if (value[0]) {
			world = layout_print(layout, "%s/%s", value[0] == '/' ? "" : folder, value);
		}
	}
	free(text);
	return world;
}

static bool is_bedrock(struct layout *layout, const char *folder)
{
	return exists(layout, folder, "db/CURRENT") || exists(layout, folder, "bedrock_server") ||
	       (exists(layout, folder, "db") && exists(layout, folder, "level.dat")) ||
	       exists(layout, folder, "levelname.txt");
}

static int refuse_bedrock(const char *path)
{
	log_error("%s is a Bedrock Edition world, and voxkiosk reads Java Edition worlds; convert "
		  "a copy with a tool such as Chunker",
		  path);
	return -ENOTSUP;
}

static int refuse_old(const char *path)
{
	log_error(
		"%s is a world of Minecraft 1.12 or earlier, with numbered blocks; open a copy in "
		"1.13 or later and choose Edit, Optimize World (on a server: --forceUpgrade)",
		path);
	return -ENOTSUP;
}

static int refuse_unreadable(const char *path, int error)
{
	if (error == -EACCES) {
		log_error("%s: permission denied; user %u needs read permission on the world's "
			  "files, "
			  "and read and search (rx) permission on its folders and those above them",
			  path, (unsigned)geteuid());
	} else if (error == -ENOMEM) {
		log_error("out of memory while opening the world");
	} else {
		log_error("%s: %s; give the folder of a Minecraft Java world", path,
			  strerror(-error));
	}
	return error;
}

static int refuse_empty(struct layout *layout, const char *folder)
{
	const char *first;
	if (layout->error) {
		return refuse_unreadable(layout->error_path, layout->error);
	}
	if (is_bedrock(layout, folder)) {
		return refuse_bedrock(folder);
	}
	if (count_matches(layout, folder, "region/r.*.mcr", nullptr)) {
		return refuse_old(folder);
	}
	if (count_matches(layout, folder, "*/level.dat", &first) > 1) {
		log_error("%s holds several worlds; name one of them, such as %s", folder,
			  parent_of(layout, first));
	} else {
		log_error("%s has no region files; tried " LAYOUT_TRIED, folder);
	}
	return -ENOENT;
}

static bool has_chunks(const struct layout *layout)
{
	for (size_t i = 0; i < layout->count; i++) {
		if (layout->dimensions[i].has_chunks) {
			return true;
		}
	}
	return false;
}

/* Finds the save in a folder, around it, or one level down. */
static void find_save(struct layout *layout, const char **folder)
{
	const char *given = *folder;
	const char *only;
	if (count_matches(layout, given, "r.*.*.mca", nullptr) &&
	    !exists(layout, given, "region")) {
		layout_scan_regions(layout, given, folder);
		return;
	}
	if (!exists(layout, given, "level.dat") && exists(layout, given, "region")) {
		/* DIM-1, or a folder under dimensions/. */
		layout_scan_regions(layout, layout_print(layout, "%s/region", given), folder);
		if (strcmp(*folder, given) != 0) {
			return;
		}
		layout->count = 0;
	}
	layout_scan_save(layout, given);
	if (layout->count || exists(layout, given, "level.dat")) {
		return;
	}
	if (exists(layout, given, "server.properties") || exists(layout, given, "world")) {
		*folder = is_bedrock(layout, given) ? given : server_world(layout, given);
	} else if (count_matches(layout, given, "*/level.dat", &only) == 1) {
		*folder = parent_of(layout, only);
	}
	layout_scan_save(layout, *folder);
}

/* The folder that a path stands for: itself, or the one that holds a level.dat or a region. */
static int resolve(struct layout *layout, const char *path, const char **folder)
{
	char whole[PATH_MAX];
	struct stat status;
	if (!realpath(path, whole) || stat(whole, &status) < 0) {
		return refuse_unreadable(path, -errno);
	}
	/* A link is kept, so that a world that is swapped by pointing it elsewhere is followed. */
	char start[PATH_MAX];
	const char *name = basename(path);
	bool plain = name[0] && name[0] != '.' && (path[0] == '/' || getcwd(start, sizeof(start)));
	bool linked = plain && strcmp(basename(whole), "region") != 0;
	*folder = !linked          ? layout_print(layout, "%s", whole)
		  : path[0] == '/' ? layout_print(layout, "%s", path)
				   : layout_print(layout, "%s/%s", start, path);
	if (S_ISDIR(status.st_mode)) {
		return 0;
	}
	struct region_pos region;
	const char *extension = strrchr(name, '.');
	if (strncmp(name, "level.dat", strlen("level.dat")) == 0 ||
	    strcmp(name, "server.properties") == 0 || region_parse_name(name, &region)) {
		*folder = parent_of(layout, whole);
		return 0;
	}
	if (extension && strcasecmp(extension, ".mcworld") == 0) {
		return refuse_bedrock(path);
	}
	log_error("%s is not a world's folder or its level.dat; if it is an archive, unpack it",
		  path);
	return -ENOTDIR;
}

static int open_save(struct save *save, struct layout *layout, const char *path)
{
	int error = resolve(layout, path, &save->folder);
	if (error) {
		return error;
	}
	find_save(layout, &save->folder);
	if (!has_chunks(layout) || layout->error == -ENOMEM) {
		return refuse_empty(layout, save->folder);
	}
	if (layout->error == -E2BIG) {
		log_warn("%s: past the limit of %d dimensions; going on without it",
			 layout->error_path, LAYOUT_DIMENSION_LIMIT);
	} else if (layout->error) {
		log_warn("%s: %s; going on without it", layout->error_path,
			 strerror(-layout->error));
	}
	struct dimension *dimensions =
		arena_copy(&save->arena, layout->dimensions, layout->count * sizeof(*dimensions));
	save->dimensions = dimensions;
	save->dimension_count = layout->count;
	if (!dimensions || level_read(save, dimensions) < 0) {
		return refuse_unreadable(path, -ENOMEM);
	}
	return 0;
}

int save_open_any(struct save **result, const char *path)
{
	*result = nullptr;
	struct save *save = calloc(1, sizeof(*save));
	if (!save) {
		return refuse_unreadable(path, -ENOMEM);
	}
	struct layout layout = {.arena = &save->arena};
	int error = open_save(save, &layout, path);
	free(layout.dimensions);
	if (error) {
		save_destroy(save);
		return error;
	}
	*result = save;
	return 0;
}

/* True if some of a sample of chunks are from before 1.13, and none is newer. */
static bool sample_is_old(struct store *store, const struct region_pos *regions, size_t count)
{
	bool old = false;
	for (size_t i = 0; i < count; i += count / AGE_SAMPLE_REGIONS + 1) {
		for (uint32_t slot = 0, left = AGE_SAMPLE_CHUNKS; slot < REGION_SLOTS && left;
		     slot++) {
			const struct column *column;
			int error = store_read(store, region_column(regions[i], slot), &column);
			column_release(column);
			if (!error) {
				return false;
			}
			old |= error == -ENOTSUP;
			left -= error != -ENOENT;
		}
	}
	return old;
}

int save_check_age(const struct save *save)
{
	/* Chunks decide, but a newer level.dat means that the game has converted some of them. */
	if (save->data_version >= DATA_VERSION_FLATTENING) {
		return 0;
	}
	const struct dimension *dimension = save_dimension(save, nullptr);
	struct states *states = states_create();
	struct store *store = states ? store_create(states, dimension) : nullptr;
	struct region_pos *regions = nullptr;
	size_t count;
	int error = store ? region_list(dimension->region_folder, &regions, &count) : -ENOMEM;
	if (error) {
		refuse_unreadable(dimension->region_folder, error);
	} else if (sample_is_old(store, regions, count)) {
		error = refuse_old(save->folder);
	}
	free(regions);
	store_destroy(store);
	states_destroy(states);
	return error;
}

int save_open(struct save **save, const char *path)
{
	int error = save_open_any(save, path);
	if (!error && (error = save_check_age(*save))) {
		save_destroy(*save);
		*save = nullptr;
	}
	return error;
}

void save_destroy(struct save *save)
{
	if (save) {
		arena_finish(&save->arena);
		free(save);
	}
}

static bool answers_to(const char *id, const char *name, bool loosely)
{
	const char *path = strchr(id, ':') + 1;
	if (!loosely) {
		return strcasecmp(id, name) == 0;
	}
	return strcasecmp(path, name) == 0 ||
	       (strncmp(path, "the_", 4) == 0 && strcasecmp(path + 4, name) == 0);
}

const struct dimension *save_dimension(const struct save *save, const char *id)
{
	char known[LOG_LINE_BYTES] = "";
	size_t used = 0;
	for (int loosely = 0; loosely <= 1; loosely++) {
		for (size_t i = 0; i < save->dimension_count; i++) {
			const struct dimension *dimension = &save->dimensions[i];
			if (id ? answers_to(dimension->id, id, loosely) : dimension->has_chunks) {
				return dimension;
			}
			if (loosely && used < sizeof(known)) {
				used += (size_t)snprintf(known + used, sizeof(known) - used, "%s%s",
							 i ? ", " : "", dimension->id);
			}
		}
	}
	log_error("%s has no dimension %s; it has %s", save->folder, id ? id : "with chunks",
		  known);
	return nullptr;
}
