#include "tests/support/test.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/log.h"

#include <fcntl.h>
#include <ftw.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int MAX_LOG_LINES = 4096;
constexpr int MAX_ARGUMENTS = 64;

static struct {
	struct arena strings;
	char root[32];
	uint32_t folders;
	size_t skipped;
	pthread_mutex_t log_lock;
	char log[MAX_LOG_LINES][LOG_LINE_BYTES];
	size_t log_count;
} suite;

static void capture(void *, [[maybe_unused]] enum log_level level, const char *line)
{
	pthread_mutex_lock(&suite.log_lock);
	if (suite.log_count < MAX_LOG_LINES) {
		snprintf(suite.log[suite.log_count++], LOG_LINE_BYTES, "%s", line);
	}
	pthread_mutex_unlock(&suite.log_lock);
}

static int remove_entry(const char *path, const struct stat *, [[maybe_unused]] int type,
			struct FTW *)
{
	return remove(path);
}

int test_run(const char *name, const struct CMUnitTest *tests, size_t count)
{
	snprintf(suite.root, sizeof(suite.root), "/tmp/voxkiosk-test-XXXXXX");
	if (!mkdtemp(suite.root)) {
		return 99;
	}
	pthread_mutex_init(&suite.log_lock, nullptr);
	log_set_listener(capture, nullptr);
	if (getenv("TEST_FILTER")) {
		cmocka_set_test_filter(getenv("TEST_FILTER"));
	}
	int failed = _cmocka_run_group_tests(name, tests, count, nullptr, nullptr);
	nftw(suite.root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
	arena_finish(&suite.strings);
	if (failed) {
		return 1;
	}
	return suite.skipped == count ? 77 : 0;
}

void test_skip(const char *reason)
{
	print_message("skipped: %s\n", reason);
	suite.skipped++;
	skip();
}

static const char *keep(char *text, size_t size)
{
	const char *copy = arena_copy(&suite.strings, text, size);
	free(text);
	assert_non_null(copy);
	return copy;
}

const char *test_format(const char *format, ...)
{
	char *text;
	va_list arguments;
	va_start(arguments, format);
	int size = vasprintf(&text, format, arguments);
	va_end(arguments);
	assert_true(size >= 0);
	return keep(text, (size_t)size);
}

const char *test_folder(void)
{
	const char *path = test_format("%s/%u", suite.root, suite.folders++);
	assert_int_equal(mkdir(path, 0755), 0);
	return path;
}

const char *test_write(const char *path, const void *data, size_t size)
{
	for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
		mkdir(test_format("%.*s", (int)(slash - path), path), 0755);
	}
	assert_int_equal(file_replace(path, data, size), 0);
	return path;
}

const char *test_write_text(const char *path, const char *text)
{
	return test_write(path, text, strlen(text));
}

static const char *environment_or(const char *name, const char *fallback)
{
	return getenv(name) ? getenv(name) : fallback;
}

const char *test_source(const char *name)
{
	return test_format("%s/%s", environment_or("VOXKIOSK_SOURCE", "."), name);
}

const char *test_built(const char *name)
{
	return test_format("%s/%s", environment_or("VOXKIOSK_BUILD", "build"), name);
}

const char *test_fixture(const char *name)
{
	const char *cache = test_format("%s/.cache/voxkiosk-fixtures", environment_or("HOME", ""));
	const char *path = test_format("%s/%s", environment_or("VOXKIOSK_FIXTURES", cache), name);
	if (access(path, R_OK) != 0) {
		test_skip(test_format("%s is not there; scripts/fixtures makes it", path));
	}
	return path;
}

size_t test_log_count(const char *text)
{
	size_t count = 0;
	pthread_mutex_lock(&suite.log_lock);
	for (size_t i = 0; i < suite.log_count; i++) {
		count += strstr(suite.log[i], text) != nullptr;
	}
	pthread_mutex_unlock(&suite.log_lock);
	return count;
}

void test_log_clear(void)
{
	pthread_mutex_lock(&suite.log_lock);
	suite.log_count = 0;
	pthread_mutex_unlock(&suite.log_lock);
}

uint32_t test_random(uint64_t *state, uint32_t below)
{
	*state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
	return (uint32_t)((*state >> 32) * below >> 32);
}

static const char *read_output(const char *path, size_t *size)
{
	char *text;
	assert_int_equal(file_read(AT_FDCWD, path, 1024 * MIB, &text, size), 0);
	return keep(text, *size);
}

struct test_output test_voxkiosk(const char *first, ...)
{
	const char *words[MAX_ARGUMENTS + 1] = {test_built("voxkiosk"), first};
	va_list arguments;
	va_start(arguments, first);
	for (size_t i = 2; i < MAX_ARGUMENTS && words[i - 1]; i++) {
		words[i] = va_arg(arguments, const char *);
	}
	va_end(arguments);

	const char *home = test_folder();
	const char *out = test_format("%s/out", home);
	const char *err = test_format("%s/err", home);
	const char *shader_cache = test_built("tests/shader-cache");
	pid_t child = fork();
	assert_true(child >= 0);
	if (child == 0) {
		dup2(open(out, O_WRONLY | O_CREAT, 0644), STDOUT_FILENO);
		dup2(open(err, O_WRONLY | O_CREAT, 0644), STDERR_FILENO);
		setenv("HOME", home, 1);
		setenv("MESA_SHADER_CACHE_DIR", shader_cache, 0);
		execv(words[0], (char *const *)words);
		_exit(127);
	}
	int status;
	assert_int_equal(waitpid(child, &status, 0), child);
	struct test_output output = {.status = WIFEXITED(status) ? WEXITSTATUS(status)
								 : 128 + WTERMSIG(status)};
	size_t err_size;
	output.out = read_output(out, &output.out_size);
	output.err = read_output(err, &err_size);
	return output;
}
