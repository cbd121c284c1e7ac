/* The bytes are a save's level.dat, and the server.properties beside it. */
#include "tests/fuzz/fuzz.h"

#include "anvil/save.h"
#include "base/log.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char root[] = "/tmp/voxkiosk-fuzz-XXXXXX";
static const char *const names[] = {"world", "world/region", "world/region/r.0.0.mca",
				    "world/level.dat", "server.properties"};

static const char *path_of(size_t name)
{
	static char path[128];
	snprintf(path, sizeof(path), "%s/%s", root, names[name]);
	return path;
}

static void remove_files(void)
{
	remove(path_of(4));
	for (size_t name = 4; name-- > 0;) {
		remove(path_of(name));
	}
	remove(root);
}

static void write_file(size_t name, const void *data, size_t size)
{
	/* ext4 sends a file to the disk when it is truncated and written again. */
	remove(path_of(name));
	FILE *file = fopen(path_of(name), "we");
	assert(file);
	fwrite(data, 1, size, file);
	fclose(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static bool made;
	if (!made) {
		made = mkdtemp(root) && mkdir(path_of(0), 0700) == 0 &&
		       mkdir(path_of(1), 0700) == 0;
		atexit(remove_files);
		write_file(2, "x", 1);
		log_set_level(LOG_LEVEL_ERROR);
	}
	/* A name with a slash or a dot could lead out of the scratch folder. */
	bool contained = !memchr(data, '/', size) && !memchr(data, '.', size) &&
			 !memmem(data, size, "u002", 4);
	write_file(3, data, size);
	write_file(4, data, contained ? size : 0);
	struct save *save;
	if (save_open_any(&save, root) == 0) {
		const struct dimension *dimension = &save->dimensions[0];
		assert(isfinite(save->spawn.x + save->player.y + save->player.yaw));
		assert(dimension->height > 0 && dimension->min_y + dimension->height <= 2032);
		save_destroy(save);
	}
	return 0;
}
