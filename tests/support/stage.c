#include "tests/support/stage.h"

#include "base/file.h"
#include "tests/support/saves.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int MAX_ARGUMENTS = 48;
constexpr int POLL_US = 50000;
constexpr int MAX_POLLS = 1200;

static pid_t last_started;

static const char *floor_and_pillar(void *block, struct block_pos pos)
{
	if (pos.x == 10 && pos.z == 8 && pos.y < 12) {
		return "minecraft:red_wool";
	}
	return pos.y < 4 ? block : nullptr;
}

static struct test_chunk chunk_of(const char *block)
{
	return (struct test_chunk){floor_and_pillar, (void *)block, .section_count = 1,
				   .daylight = true};
}

const char *stage_save(const char *block)
{
	struct test_chunk chunk = chunk_of(block);
	const char *save =
		test_save(&chunk, (struct column_pos){-1, -1}, (struct column_pos){1, 1});
	chunk = chunk_of("minecraft:netherrack");
	const char *nether = test_format("%s/DIM-1/region", save);
	test_age(test_chunk_put(nether, &chunk, (struct column_pos){0, 0}).path);
	return save;
}

const char *stage_rewrite(const char *save, struct column_pos pos, const char *block)
{
	struct test_chunk chunk = chunk_of(block);
	return test_chunk_put(test_format("%s/region", save), &chunk, pos).path;
}

struct settings stage_settings(const char *save)
{
	static const char *builtin = "builtin";
	struct settings settings = settings_default();
	settings.world = save;
	settings.packs = (struct text_list){&builtin, 1};
	settings.cameras = (struct camera_list){{{.x = 8, .y = 20, .z = -6, .pitch = 50}}, 1};
	settings.distance = 2;
	settings.size = (struct extent){96, 64};
	return settings;
}

struct image stage_read_png(const char *path)
{
	char *png;
	size_t size;
	struct image image;
	const char *cause;
	assert_int_equal(file_read(AT_FDCWD, path, 64 * MIB, &png, &size), 0);
	assert_int_equal(image_decode_png(&image, png, size, &cause), 0);
	free(png);
	return image;
}

bool stage_same_pictures(const struct image *a, const struct image *b)
{
	return a->width == b->width && a->height == b->height &&
	       memcmp(a->pixels, b->pixels, (size_t)a->width * a->height * 4) == 0;
}

bool stage_same_files(const char *a, const char *b)
{
	struct image one = stage_read_png(a);
	struct image other = stage_read_png(b);
	bool same = stage_same_pictures(&one, &other);
	image_finish(&one);
	image_finish(&other);
	return same;
}

size_t stage_count_files(const char *pattern)
{
	glob_t found;
	size_t count = glob(pattern, 0, nullptr, &found) ? 0 : found.gl_pathc;
	globfree(&found);
	return count;
}

void stage_pause(uint32_t polls, const char *condition)
{
	if (polls == MAX_POLLS) {
		fail_msg("waited in vain for %s", condition);
	}
	usleep(POLL_US);
}

struct instance instance_start(const char *first, ...)
{
	const char *folder = test_folder();
	struct instance instance = {
		.socket = test_format("%s/socket", folder),
		.log = test_write_text(test_format("%s/log", folder), ""),
	};
	const char *words[MAX_ARGUMENTS + 1] = {
		test_built("voxkiosk"), "run", "--headless", "--fps=10", "--socket",
		instance.socket,        first};
	va_list arguments;
	va_start(arguments, first);
	for (size_t i = 7; i < MAX_ARGUMENTS && words[i - 1]; i++) {
		words[i] = va_arg(arguments, const char *);
	}
	va_end(arguments);
	instance.pid = last_started = fork();
	assert_true(instance.pid >= 0);
	if (instance.pid == 0) {
		dup2(open(instance.log, O_WRONLY | O_APPEND), STDERR_FILENO);
		setenv("MESA_SHADER_CACHE_DIR", test_built("tests/shader-cache"), 0);
		execv(words[0], (char *const *)words);
		_exit(127);
	}
	AWAIT(instance_ctl(&instance, "status", nullptr).status == 0);
	return instance;
}

int instance_end(struct instance *instance, int signal)
{
	int status;
	assert_int_equal(kill(instance->pid, signal), 0);
	AWAIT(waitpid(instance->pid, &status, WNOHANG) == instance->pid);
	last_started = 0;
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int instance_kill_last(void **)
{
	if (last_started) {
		kill(last_started, SIGKILL);
		waitpid(last_started, nullptr, 0);
	}
	last_started = 0;
	return 0;
}

struct test_output instance_ctl(const struct instance *instance, const char *command,
				const char *argument)
{
	return test_voxkiosk("ctl", "--socket", instance->socket, command, argument, nullptr);
}

const char *instance_status(const struct instance *instance, const char *key)
{
	json_t *status = json_loads(instance_ctl(instance, "status", nullptr).out, 0, nullptr);
	json_t *value = json_object_get(status, key);
	value = value ? value : json_object_get(json_object_get(status, "camera"), key);
	assert_non_null(value);
	char *text = json_dumps(value, JSON_ENCODE_ANY);
	const char *kept = test_format("%s", text);
	free(text);
	json_decref(status);
	return kept;
}

size_t instance_log_count(const struct instance *instance, const char *text)
{
	char *log;
	size_t size;
	size_t count = 0;
	assert_int_equal(file_read(AT_FDCWD, instance->log, MIB, &log, &size), 0);
	for (const char *at = log; (at = strstr(at, text)); at++) {
		count++;
	}
	free(log);
	return count;
}
