#include "anvil/layout.h"

#include "anvil/region.h"
#include "base/alloc.h"

#include <dirent.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A dimension's id may have slashes. The bounds also end a loop of symbolic links. */
constexpr int MAX_ID_DEPTH = 6;
constexpr int MAX_FOLDERS_VISITED = 16 * LAYOUT_DIMENSION_LIMIT;

static const struct {
	const char *id;
	const char *old_folder;    /* before 26.1, with its slash */
	const char *bukkit_suffix; /* of the sibling world that holds it */
} vanilla[] = {
	{DIMENSION_OVERWORLD, "", nullptr},
	{DIMENSION_NETHER, "DIM-1/", "_nether"},
	{DIMENSION_END, "DIM1/", "_the_end"},
};

static void note_error(struct layout *layout, int error, const char *path)
{
	if (error && error != -ENOENT && error != -ENOTDIR &&
	    (!layout->error || error == -ENOMEM)) {
		layout->error = error;
		layout->error_path = path;
	}
}

const char *layout_print(struct layout *layout, const char *format, ...)
{
	char text[PATH_MAX];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	const char *copy = arena_copy(layout->arena, text, strlen(text));
	note_error(layout, copy ? 0 : -ENOMEM, "");
	return copy ? copy : "";
}

/* False if the folder cannot be listed, or has files and none that can be read. */
static bool probe(struct layout *layout, const char *folder, bool *has_chunks)
{
	struct region_pos *regions;
	size_t count;
	int error = region_list(folder, &regions, &count);
	note_error(layout, error, folder);
	*has_chunks = false;
	bool denied = false;
	for (size_t i = 0; i < count && !*has_chunks; i++) {
		struct region_file file;
		char path[PATH_MAX];
		*has_chunks = region_open(&file, folder, regions[i]);
		if (file.error == -EACCES && !denied) {
			denied = true;
			note_error(
				layout, file.error,
				layout_print(layout, "%s", region_path(path, folder, regions[i])));
		}
		region_close(&file);
	}
	free(regions);
	return !error && (*has_chunks || !denied);
}

/* Of two folders for one id, the first that has chunks is kept. */
static void add(struct layout *layout, const char *id, const char *region_folder,
		const char *relative_folder)
{
	struct dimension found = {
		.id = id, .region_folder = region_folder, .relative_folder = relative_folder};
	if (!probe(layout, region_folder, &found.has_chunks)) {
		return;
	}
	for (size_t i = 0; i < layout->count; i++) {
		struct dimension *known = &layout->dimensions[i];
		if (strcmp(known->id, id) == 0) {
			*known = found.has_chunks && !known->has_chunks ? found : *known;
			return;
		}
	}
	int error = layout->count == LAYOUT_DIMENSION_LIMIT
			    ? -E2BIG
			    : alloc_reserve(&layout->dimensions, &layout->capacity,
					    layout->count + 1, sizeof(found));
	note_error(layout, error, region_folder);
	if (!error) {
		layout->dimensions[layout->count++] = found;
	}
}

static void add_relative(struct layout *layout, const char *id, const char *folder,
			 const char *relative)
{
	add(layout, id, layout_print(layout, "%s/%s", folder, relative), relative);
}

/* "ns/a/b" is "ns:a/b". */
static const char *id_of(struct layout *layout, const char *path, size_t length)
{
	int space = (int)strcspn(path, "/");
	return layout_print(layout, "%.*s:%.*s", space, path, (int)length - space - 1,
			    path + space + 1);
}

static int is_folder_entry(const struct dirent *entry)
{
	return entry->d_name[0] != '.' && entry->d_type != DT_REG;
}

/* `path` is from dimensions/ on, and ends with a slash unless it is empty. */
static void scan_custom(struct layout *layout, const char *folder, const char *path, uint32_t depth,
			uint32_t *visited)
{
	if (depth > MAX_ID_DEPTH || ++*visited > MAX_FOLDERS_VISITED) {
		return;
	}
	struct dirent **entries = nullptr;
	int count = scandir(layout_print(layout, "%s/dimensions/%s", folder, path), &entries,
			    is_folder_entry, alphasort);
	for (int i = 0; i < count; free(entries[i++])) {
		const char *name = entries[i]->d_name;
		if (depth >= 2 && strcmp(name, "region") == 0) {
			add_relative(layout, id_of(layout, path, strlen(path) - 1), folder,
				     layout_print(layout, "dimensions/%sregion", path));
		} else if (depth < 2 ||
			   (strcmp(name, "entities") != 0 && strcmp(name, "poi") != 0)) {
			scan_custom(layout, folder, layout_print(layout, "%s%s/", path, name),
				    depth + 1, visited);
		}
	}
	free(entries);
}

static int is_numbered_dimension(const struct dirent *entry)
{
	const char *name = entry->d_name;
	return strncmp(name, "DIM", 3) == 0 && strcmp(name, "DIM-1") != 0 &&
	       strcmp(name, "DIM1") != 0;
}

/* Mods kept their dimensions in DIM7 and the like before 1.16. */
static void scan_numbered(struct layout *layout, const char *folder)
{
	struct dirent **entries = nullptr;
	int count = scandir(folder, &entries, is_numbered_dimension, alphasort);
	for (int i = 0; i < count; free(entries[i++])) {
		add_relative(layout, layout_print(layout, "legacy:%s", entries[i]->d_name), folder,
			     layout_print(layout, "%s/region", entries[i]->d_name));
	}
	free(entries);
}

void layout_scan_save(struct layout *layout, const char *folder)
{
	int parent = (int)(basename(folder) - folder);
	for (size_t i = 0; i < ARRAY_LEN(vanilla); i++) {
		const char *id = vanilla[i].id;
		add_relative(layout, id, folder,
			     layout_print(layout, "dimensions/minecraft/%s/region",
					  strchr(id, ':') + 1));
		/* Bukkit's copy comes first: one left in the main world is stale. */
		if (vanilla[i].bukkit_suffix) {
			const char *relative =
				layout_print(layout, "../%s%s/%sregion", basename(folder),
					     vanilla[i].bukkit_suffix, vanilla[i].old_folder);
			add(layout, id,
			    layout_print(layout, "%.*s%s", parent, folder, relative + 3), relative);
		}
		add_relative(layout, id, folder,
			     layout_print(layout, "%sregion", vanilla[i].old_folder));
	}
	uint32_t visited = 0;
	scan_custom(layout, folder, "", 0, &visited);
	scan_numbered(layout, folder);
}

/* Where the last `part` begins in `path`, or nullptr. */
static const char *find_last(const char *path, const char *part)
{
	const char *last = nullptr;
	for (const char *at = path; (at = strstr(at, part)); at++) {
		last = at;
	}
	return last;
}

void layout_scan_regions(struct layout *layout, const char *region_folder, const char **folder)
{
	const char *name = basename(region_folder);
	if (strcmp(name, "region") != 0) {
		*folder = region_folder;
		add(layout, DIMENSION_OVERWORLD, region_folder, ".");
		return;
	}
	const char *id = DIMENSION_OVERWORLD;
	const char *relative = name;
	const char *custom = find_last(region_folder, "/dimensions/");
	const char *path = custom ? custom + strlen("/dimensions/") : name;
	size_t length = path < name ? (size_t)(name - path) - 1 : 0;
	if (memchr(path, '/', length)) {
		id = id_of(layout, path, length);
		relative = custom + 1;
	}
	for (size_t i = 1; i < ARRAY_LEN(vanilla); i++) {
		const char *old = find_last(region_folder, vanilla[i].old_folder);
		if (old && old + strlen(vanilla[i].old_folder) == name) {
			id = vanilla[i].id;
			relative = old;
		}
	}
	*folder = layout_print(layout, "%.*s", (int)MAX(relative - region_folder - 1, 1),
			       region_folder);
	add(layout, id, region_folder, relative);
}
