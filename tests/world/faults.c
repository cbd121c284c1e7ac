/* Region files on a disk that fails, or that gives a few bytes at a time: by ring and by pread. */
#include "tests/support/world_rig.h"
#include "world/census.h"

#include <dlfcn.h>
#include <errno.h>
#include <liburing.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define STONE "minecraft:stone"
#define GOLD "minecraft:gold_block"
#define MISSING "voxkiosk:missing"

/* The save has two files of this many chunks. Only r.0.0.mca has faults. */
constexpr int FILE_CHUNKS = 2;
constexpr off64_t HEADER_BYTES = sizeof(struct region_header);
constexpr struct column_pos ORIGIN = {0, 0};
constexpr struct block_pos GROUND = {0, 0, 0};

struct fault {
	const char *message; /* nullptr if every chunk still loads */
	off64_t from;        /* reads before this offset are sound */
	int error;
	uint32_t every;    /* one read in this many has the error; 0 is all */
	size_t most_bytes; /* in one read that has no error; 0 is a file that has shrunk */
	off64_t cut_to;    /* or 0; the file is really cut, and the read is left alone */
};

static const struct fault *_Atomic fault;
static const char *faulty_path;
static _Atomic uint32_t ring_reads, plain_reads;

/* Returns the read's error, or 0 after perhaps lowering its size. */
static int spoil(int fd, off64_t offset, size_t *size, _Atomic uint32_t *count)
{
	const struct fault *now = fault;
	struct stat file, faulty;
	if (!now || offset < now->from || fstat(fd, &file) < 0 || stat(faulty_path, &faulty) < 0 ||
	    file.st_ino != faulty.st_ino) {
		return 0;
	}
	uint32_t number = (*count)++;
	if (now->cut_to) {
		assert_int_equal(truncate(faulty_path, now->cut_to), 0);
		return 0;
	}
	*size = MIN(*size, now->most_bytes);
	return now->every && (number + 1) % now->every ? 0 : now->error;
}

/* This and the next two take the place of the libraries' own in this program. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
ssize_t pread64(int fd, void *buffer, size_t size, off64_t offset)
{
	errno = spoil(fd, offset, &size, &plain_reads);
	return errno ? -1 : syscall(SYS_pread64, fd, buffer, size, offset);
}

/* A read that is to fail becomes a message to its own ring, so the kernel posts its completion. */
static void spoil_entries(struct io_uring *ring)
{
	for (unsigned i = ring->sq.sqe_head; i != ring->sq.sqe_tail; i++) {
		struct io_uring_sqe *entry = &ring->sq.sqes[i & *ring->sq.kring_mask];
		if (entry->opcode != IORING_OP_READ) {
			continue;
		}
		size_t size = entry->len;
		int error = spoil(entry->fd, (off64_t)entry->off, &size, &ring_reads);
		entry->len = (uint32_t)size;
		if (error) {
			io_uring_prep_msg_ring(entry, ring->ring_fd, (uint32_t)-error,
					       entry->user_data, 0);
			io_uring_sqe_set_data64(entry, 0);
		}
	}
}

#define REAL(function) ((typeof(function) *)dlsym(RTLD_NEXT, #function))

int io_uring_submit(struct io_uring *ring)
{
	spoil_entries(ring);
	return REAL(io_uring_submit)(ring);
}

int io_uring_submit_and_wait_timeout(struct io_uring *ring, struct io_uring_cqe **cqe_ptr,
				     unsigned wait_nr, struct __kernel_timespec *ts,
				     sigset_t *sigmask)
{
	spoil_entries(ring);
	return REAL(io_uring_submit_and_wait_timeout)(ring, cqe_ptr, wait_nr, ts, sigmask);
}

static const char *floor_of(void *user, struct block_pos pos)
{
	return pos.y == 0 ? user : nullptr;
}

static struct test_chunk floor_chunk(const char *block)
{
	return (struct test_chunk){
		.block = floor_of, .user = (void *)block, .section_count = 1, .daylight = true};
}

static void start(struct world_rig *rig, bool on_ring, uint32_t flags)
{
	struct io_uring_probe *probe = io_uring_get_probe();
	bool has_messages = probe && io_uring_opcode_supported(probe, IORING_OP_MSG_RING);
	io_uring_free_probe(probe);
	if (on_ring && !has_messages) {
		test_skip("this kernel denies io_uring, or is older than 5.18");
	}
	fault = nullptr;
	ring_reads = plain_reads = 0;
	struct test_chunk chunk = floor_chunk(STONE);
	const char *save = test_save(&chunk, (struct column_pos){-1, 0}, (struct column_pos){0, 1});
	faulty_path = test_format("%s/region/r.0.0.mca", save);
	test_age(faulty_path);
	world_rig_init(rig, save, flags | (on_ring ? 0 : RIG_WITHOUT_RING));
}

static void finish(struct world_rig *rig, bool on_ring)
{
	fault = nullptr;
	world_rig_finish(rig);
	assert_true(on_ring ? ring_reads && !plain_reads : plain_reads && !ring_reads);
}

static void assert_outcome(const struct fault *injected, uint64_t chunks)
{
	assert_int_equal(chunks, injected->message ? FILE_CHUNKS : 2 * FILE_CHUNKS);
	assert_int_equal(test_log_count(""), injected->message != nullptr);
	if (injected->message) {
		assert_int_equal(test_log_count("r.0.0.mca: skipping chunk"), 1);
		assert_int_equal(test_log_count(injected->message), 1);
	}
	test_log_clear();
}

static const struct fault faults[] = {
	{.most_bytes = 7},
	{.error = EINTR, .every = 3, .most_bytes = 7},
	{"Input/output error", .error = EIO, .every = 100, .most_bytes = 7},
	{"Input/output error", .error = EIO},
	{"Input/output error", HEADER_BYTES, .error = EIO},
	{"Stale file handle", HEADER_BYTES, .error = ESTALE},
	{"Resource temporarily unavailable", .error = EAGAIN},
	{"Resource temporarily unavailable", HEADER_BYTES, .error = EAGAIN},
	{"the file ends within its header", .most_bytes = 0},
	{"its length does not fit its place in the file", HEADER_BYTES, .most_bytes = 0},
};

static void streaming_reads_on_or_says_why_not(void **on_ring)
{
	static const struct fault now_and_then = {.error = EAGAIN, .every = 3, .most_bytes = 7};
	struct world_rig rig;
	start(&rig, *on_ring, 0);
	for (size_t i = 0; i <= ARRAY_LEN(faults); i++) {
		fault = i < ARRAY_LEN(faults) ? &faults[i] : &now_and_then;
		world_rig_open(&rig);
		world_rig_settle(&rig, ORIGIN, 2);
		assert_outcome(fault, world_progress(rig.world).loaded);
	}
	finish(&rig, *on_ring);
}

static void info_reads_on_or_says_why_not(void **)
{
	struct world_rig rig;
	start(&rig, false, 0);
	struct dimension dimension = world_dimension(&rig.options);
	for (size_t i = 0; i < ARRAY_LEN(faults); i++) {
		fault = &faults[i];
		struct census *census;
		assert_int_equal(
			census_take(&census, rig.options.pool, rig.states, &dimension, false), 0);
		assert_outcome(fault, census->full_chunks);
		census_destroy(census);
	}
	finish(&rig, false);
}

/* Nothing writes the file meanwhile, so only trying again can find that the disk is back. */
static void a_live_world_recovers_when_the_disk_does(void **on_ring)
{
	static const struct fault passing[] = {{"Input/output error", .error = EIO},
					       {"Input/output error", HEADER_BYTES, .error = EIO}};
	struct world_rig rig;
	start(&rig, *on_ring, RIG_FOLLOWS);
	for (size_t i = 0; i < ARRAY_LEN(passing); i++) {
		fault = &passing[i];
		world_rig_open(&rig);
		world_rig_settle(&rig, ORIGIN, 2);
		assert_outcome(fault, world_progress(rig.world).loaded);
		fault = nullptr;
		world_rig_await(&rig, GROUND, STONE);
	}

	/* A save that cannot be read leaves the last good chunk until it can. */
	fault = &passing[1];
	uint32_t reads = ring_reads + plain_reads;
	struct test_chunk chunk = floor_chunk(GOLD);
	test_chunk_put(rig.options.region_folder, &chunk, ORIGIN);
	while (ring_reads + plain_reads == reads) {
		world_rig_run(&rig, 10);
	}
	world_rig_settle(&rig, ORIGIN, 2);
	assert_string_equal(world_rig_block(&rig, GROUND), STONE);
	fault = nullptr;
	world_rig_await(&rig, GROUND, GOLD);
	finish(&rig, *on_ring);
}

/* The record has no checksum and loses only its last byte, a zero, which a buffer may well hold. */
static void a_file_cut_after_its_header_was_read_gives_no_chunk(void **on_ring)
{
	struct world_rig rig;
	start(&rig, *on_ring, RIG_FOLLOWS);
	struct test_chunk chunk = floor_chunk(GOLD);
	struct bytes nbt = test_chunk_nbt(&chunk, ORIGIN);
	struct test_place place =
		test_region_put(rig.options.region_folder, ORIGIN, &nbt, COMPRESSION_NONE);
	off64_t last_byte = (off64_t)(place.span.offset + 5 + nbt.size - 1);
	bytes_finish(&nbt);
	struct fault cut = {.from = (off64_t)place.span.offset, .cut_to = last_byte};
	fault = &cut;
	world_rig_open(&rig);
	world_rig_settle(&rig, ORIGIN, 2);
	fault = nullptr;
	assert_string_equal(world_rig_block(&rig, GROUND), MISSING);
	assert_int_equal(world_progress(rig.world).loaded, 2 * FILE_CHUNKS - 1);
	assert_int_equal(test_log_count("r.0.0.mca: skipping chunk 0,0: its length does not fit"),
			 1);

	test_patch(place.path, (uint64_t)last_byte, "", 1);
	world_rig_await(&rig, GROUND, GOLD);
	finish(&rig, *on_ring);
}

#define BOTH_WAYS(test)                                                                            \
	{#test "_on_ring", test, .initial_state = &ring},                                          \
	{                                                                                          \
		#test "_on_poll", test, .initial_state = nullptr                                   \
	}

int main(void)
{
	bool ring = true;
	const struct CMUnitTest tests[] = {
		BOTH_WAYS(streaming_reads_on_or_says_why_not),
		cmocka_unit_test(info_reads_on_or_says_why_not),
		BOTH_WAYS(a_live_world_recovers_when_the_disk_does),
		BOTH_WAYS(a_file_cut_after_its_header_was_read_gives_no_chunk),
	};
	return test_main(tests);
}
