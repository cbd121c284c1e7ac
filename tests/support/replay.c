/*
 * The main() of a program in tests/fuzz, which the linker takes only where there is no other. It
 * replays the seeds and past findings, whole and cut short.
 */
#include "tests/support/test.h"

#include "base/file.h"
#include "tests/fuzz/fuzz.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

constexpr int CUTS = 8;

static void seeds_and_findings_replay(void **)
{
	glob_t found;
	const char *pattern = test_format("tests/fuzz/%s/*", program_invocation_short_name);
	assert_int_equal(glob(test_source(pattern), 0, nullptr, &found), 0);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		char *data;
		size_t size;
		assert_int_equal(file_read(AT_FDCWD, found.gl_pathv[i], 16 * MIB, &data, &size), 0);
		for (size_t cut = 1; cut <= CUTS; cut++) {
			/* An exact copy, so that a sanitizer sees a read past the end. */
			size_t length = size * cut / CUTS;
			uint8_t *copy = malloc(MAX(length, (size_t)1));
			assert_non_null(copy);
			memcpy(copy, data, length);
			assert_int_equal(LLVMFuzzerTestOneInput(copy, length), 0);
			free(copy);
		}
		free(data);
	}
	globfree(&found);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(seeds_and_findings_replay)};
	return test_run(program_invocation_short_name, tests, ARRAY_LEN(tests));
}
