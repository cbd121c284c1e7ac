/* Region files on a disk that fails, or that gives a few bytes at a time. */
#include "tests/support/world_rig.h"
#include "world/census.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

constexpr int CHUNKS = 4;
#define HEADER_BYTES ((off64_t)sizeof(struct region_header))

struct fault {
	off64_t from;      /* reads before this offset are sound */
	int error;         /* or 0 */
	size_t most_bytes; /* in one read; 0 is a file that has shrunk */
	const char *message;
};

static const struct fault *_Atomic fault;

/* Takes the place of the C library's in this program. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
ssize_t pread64(int fd, void *buffer, size_t size, off64_t offset)
{
	const struct fault *now = fault;
	if (now && offset >= now->from) {
		if (now->error) {
			errno = now->error;
			return -1;
		}
		size = MIN(size, now->most_bytes);
	}
	return syscall(SYS_pread64, fd, buffer, size, offset);
}

static const char *floor_only(void *, struct block_pos pos)
{
	return pos.y == 0 ? "minecraft:stone" : nullptr;
}

static void assert_outcome(const struct fault *injected, uint64_t chunks)
{
	assert_int_equal(chunks, injected->message ? 0 : CHUNKS);
	assert_int_equal(test_log_count(""), injected->message != nullptr);
	if (injected->message) {
		assert_int_equal(test_log_count("r.0.0.mca: skipping chunk"), 1);
		assert_int_equal(test_log_count(injected->message), 1);
	}
	test_log_clear();
}

static void streaming_and_info_read_on_or_say_why_not(void **)
{
	static const struct fault faults[] = {
		{0, 0, 7, nullptr},
		{0, EIO, 0, "Input/output error"},
		{HEADER_BYTES, EIO, 0, "Input/output error"},
		{HEADER_BYTES, ESTALE, 0, "Stale file handle"},
		{0, 0, 0, "the file ends within its header"},
		{HEADER_BYTES, 0, 0, "its length does not fit its place in the file"},
	};
	struct test_chunk chunk = {.block = floor_only, .section_count = 1, .daylight = true};
	const char *save = test_save(&chunk, (struct column_pos){0, 0}, (struct column_pos){1, 1});
	test_age(test_format("%s/region/r.0.0.mca", save));
	struct world_rig rig;
	world_rig_init(&rig, save, RIG_WITHOUT_RING);
	struct dimension dimension = world_dimension(&rig.options);
	test_log_clear();
	for (size_t i = 0; i < ARRAY_LEN(faults); i++) {
		fault = &faults[i];
		world_rig_open(&rig);
		world_rig_settle(&rig, (struct column_pos){0, 0}, 2);
		assert_outcome(&faults[i], world_progress(rig.world).loaded);

		struct census *census;
		assert_int_equal(
			census_take(&census, rig.options.pool, rig.states, &dimension, false), 0);
		assert_outcome(&faults[i], census->full_chunks);
		census_destroy(census);
	}
	fault = nullptr;
	world_rig_finish(&rig);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(streaming_and_info_read_on_or_say_why_not),
	};
	return test_main(tests);
}
