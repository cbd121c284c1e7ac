#include "pack/launcher.h"

#include "base/util.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define VERSIONS "versions/*/*.jar"
#define LIBRARIES "libraries/com/mojang/minecraft/*/minecraft-*-client.jar"
#define DATA_FOLDERS                                                                               \
	"{{PrismLauncher,PolyMC,multimc,MultiMC}/" LIBRARIES ","                                   \
	"{ModrinthApp,com.modrinth.theseus}/meta/" VERSIONS ",{ATLauncher,atlauncher}/" VERSIONS   \
	"}"

static const struct {
	const char *variable, *pattern;
} places[] = {
	{"HOME", ".minecraft/" VERSIONS},
	{"HOME", ".var/app/com.mojang.Minecraft/{.minecraft,data/minecraft}/" VERSIONS},
	{"HOME", "snap/mc-installer/current/.minecraft/" VERSIONS},
	{"HOME", "{,Documents/}curseforge/minecraft/Install/" VERSIONS},
	{"HOME", "{.local/share,.var/app/*/data}/" DATA_FOLDERS},
	{"XDG_DATA_HOME", DATA_FOLDERS},
};

/* Every launcher names the jar's folder after its version. */
static const char *version_of(const char *path)
{
	const char *start = strrchr(path, '/');
	while (start > path && start[-1] != '/') {
		start--;
	}
	return start;
}

static bool is_release(const char *version)
{
	return version[strspn(version, "0123456789.")] == '/';
}

static int best_first(const void *first, const void *second)
{
	const char *a = version_of(*(char *const *)first);
	const char *b = version_of(*(char *const *)second);
	if (is_release(a) != is_release(b)) {
		return is_release(a) ? -1 : 1;
	}
	/* Without the rest of the path, so that 1.21 comes before 1.21.4. */
	char versions[2][NAME_MAX + 1] = {{}};
	memcpy(versions[0], a, MIN(strcspn(a, "/"), (size_t)NAME_MAX));
	memcpy(versions[1], b, MIN(strcspn(b, "/"), (size_t)NAME_MAX));
	int order = strverscmp(versions[1], versions[0]);
	return order ? order : strcmp(*(char *const *)first, *(char *const *)second);
}

void launcher_find_jars(struct launcher_jars *jars)
{
	*jars = (struct launcher_jars){};
	for (size_t i = 0; i < ARRAY_LEN(places); i++) {
		const char *base = getenv(places[i].variable);
		char pattern[PATH_MAX * 3];
		if (!base || !base[0] || strlen(base) >= PATH_MAX) {
			continue;
		}
		char *out = pattern;
		for (const char *at = base; *at; at++) {
			out = stpcpy(out, strchr("\\*?[]{},", *at) ? "\\" : "");
			*out++ = *at;
		}
		stpcpy(stpcpy(out, "/"), places[i].pattern);
		glob(pattern, GLOB_BRACE | GLOB_APPEND, nullptr, &jars->found);
	}
	jars->paths = jars->found.gl_pathv;
	jars->count = jars->found.gl_pathc;
	if (jars->count) {
		qsort(jars->paths, jars->count, sizeof(*jars->paths), best_first);
	}
}

void launcher_jars_finish(struct launcher_jars *jars)
{
	globfree(&jars->found);
}
