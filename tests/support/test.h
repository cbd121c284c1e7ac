/* What every test includes: cmocka, scratch folders, outside fixtures and the captured log. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/util.h"

/* Runs a table of tests. The exit status is 77 if every one of them was skipped. */
#define test_main(tests) test_run(__FILE__, tests, ARRAY_LEN(tests))
int test_run(const char *name, const struct CMUnitTest *tests, size_t count);

/* Reports the running test as skipped, with the reason. */
void test_skip(const char *reason);

/* Strings returned here last until the program ends. */
PRINTF_LIKE(1) const char *test_format(const char *format, ...);
/* A new, empty folder, removed when the program ends. */
const char *test_folder(void);
/* Writes a file, making the folders above it. Returns `path`. */
const char *test_write(const char *path, const void *data, size_t size);
const char *test_write_text(const char *path, const char *text);
/* Paths in the source tree and in the build folder. */
const char *test_source(const char *name);
const char *test_built(const char *name);
/* A real world or "client.jar", from scripts/fixtures. Skips the test if it is not there. */
const char *test_fixture(const char *name);

/* Lines logged since the last clearing that contain `text`. */
size_t test_log_count(const char *text);
void test_log_clear(void);

/* Seeded: the same sequence on every run. */
uint32_t test_random(uint64_t *state, uint32_t below);

struct test_output {
	int status; /* the exit status, or 128 plus the signal */
	const char *out, *err;
	size_t out_size;
};

/* Runs the voxkiosk binary with an empty home folder. The arguments end with nullptr. */
[[gnu::sentinel]] struct test_output test_voxkiosk(const char *first, ...);
