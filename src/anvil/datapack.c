#include "anvil/datapack.h"

#include "base/file.h"
#include "base/util.h"

#include <dirent.h>
#include <fcntl.h>
#include <jansson.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zip.h>

constexpr size_t DEFINITION_LIMIT_BYTES = MIB;

static char *read_zipped(const char *path, const char *name, size_t *size)
{
	zip_t *archive = zip_open(path, ZIP_RDONLY, nullptr);
	zip_file_t *file = archive ? zip_fopen(archive, name, 0) : nullptr;
	char *text = file ? malloc(DEFINITION_LIMIT_BYTES) : nullptr;
	zip_int64_t read = text ? zip_fread(file, text, DEFINITION_LIMIT_BYTES) : 0;
	*size = (size_t)MAX(read, 0);
	if (file) {
		zip_fclose(file);
	}
	if (archive) {
		zip_discard(archive);
	}
	return text;
}

static json_t *read_definition(const char *folder, const char *pack, const char *name)
{
	char path[3 * PATH_MAX];
	char *text = nullptr;
	size_t size = 0;
	int length = snprintf(path, sizeof(path), "%s/%s", folder, pack);
	if (length > 4 && strcasecmp(path + length - 4, ".zip") == 0) {
		text = read_zipped(path, name, &size);
	} else {
		snprintf(path, sizeof(path), "%s/%s/%s", folder, pack, name);
		file_read(AT_FDCWD, path, DEFINITION_LIMIT_BYTES, &text, &size);
	}
	size_t mark = text && size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
	json_t *definition = text ? json_loadb(text + mark, size - mark, 0, nullptr) : nullptr;
	free(text);
	return definition;
}

json_t *datapack_json(const char *save_folder, const char *kind, const char *id)
{
	const char *colon = strchr(id, ':');
	if (!colon || strstr(id, "..")) {
		return nullptr;
	}
	char folder[PATH_MAX];
	char name[PATH_MAX];
	snprintf(folder, sizeof(folder), "%s/datapacks", save_folder);
	snprintf(name, sizeof(name), "data/%.*s/%s/%s.json", (int)(colon - id), id, kind,
		 colon + 1);
	struct dirent **packs = nullptr;
	json_t *definition = nullptr;
	for (int i = scandir(folder, &packs, nullptr, alphasort); i-- > 0; free(packs[i])) {
		if (!definition && packs[i]->d_name[0] != '.') {
			definition = read_definition(folder, packs[i]->d_name, name);
		}
	}
	free(packs);
	return definition;
}
