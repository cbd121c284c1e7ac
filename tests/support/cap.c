#include "tests/support/cap.h"

#include "tests/support/test.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

constexpr int CAP_SECONDS = 7;

/* Otherwise AddressSanitizer ends the program at the first allocation that the cap refuses. */
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
	return "allocator_may_return_null=1";
}

static int set_soft_limit(__rlimit_resource_t resource, rlim_t value)
{
	struct rlimit limit;
	getrlimit(resource, &limit);
	limit.rlim_cur = MIN(value, limit.rlim_max);
	return setrlimit(resource, &limit);
}

/* On top of what the process has used so far, which under a sanitizer is a great deal. */
void test_cap(size_t bytes)
{
	char pages[64] = "";
	int fd = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
	assert_true(read(fd, pages, sizeof(pages) - 1) > 0);
	close(fd);
	rlim_t mapped = (rlim_t)strtoull(pages, nullptr, 10) * (rlim_t)getpagesize();
	struct rusage used;
	getrusage(RUSAGE_SELF, &used);
	rlim_t seconds = (rlim_t)(used.ru_utime.tv_sec + used.ru_stime.tv_sec);
	assert_int_equal(set_soft_limit(RLIMIT_AS, mapped + bytes), 0);
	assert_int_equal(set_soft_limit(RLIMIT_CPU, seconds + CAP_SECONDS), 0);
}

int test_uncap(void **)
{
	return set_soft_limit(RLIMIT_AS, RLIM_INFINITY) | set_soft_limit(RLIMIT_CPU, RLIM_INFINITY);
}
