#include "tests/support/test.h"

#include "base/alloc.h"
#include "base/arena.h"
#include "base/file.h"
#include "base/image.h"
#include "base/log.h"
#include "base/map.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static void map_agrees_with_an_array(void **)
{
	struct map map = {};
	void *expected[300] = {};
	uint64_t seed = 7;
	for (int step = 0; step < 20000; step++) {
		uint64_t key = test_random(&seed, ARRAY_LEN(expected));
		assert_ptr_equal(map_get(&map, key << 32), expected[key]);
		if (test_random(&seed, 2)) {
			expected[key] = &expected[test_random(&seed, ARRAY_LEN(expected))];
			assert_int_equal(map_put(&map, key << 32, expected[key]), 0);
		} else {
			assert_ptr_equal(map_remove(&map, key << 32), expected[key]);
			expected[key] = nullptr;
		}
	}
	map_finish(&map);
}

static void a_reset_arena_allocates_nothing(void **)
{
	struct arena arena = {};
	for (int round = 0; round < 2; round++) {
		uint64_t before = alloc_count();
		for (size_t bytes = 1; bytes < MIB; bytes *= 3) {
			char *memory = arena_alloc(&arena, bytes);
			assert_int_equal(memory[bytes - 1], 0);
			memset(memory, 1, bytes);
		}
		assert_int_equal(alloc_count() > before, round == 0);
		arena_reset(&arena);
	}
	arena_finish(&arena);
}

static void outside_text_stays_text(void **)
{
	static const char *const cases[][2] = {
		{"caf\xc3\xa9 \xf0\x9f\x8c\xb2", "caf\xc3\xa9 \xf0\x9f\x8c\xb2"},
		{"\x1b[2J\n", "\\x1b[2J\\x0a"},
		{"\xc2\x9b", "\\xc2\\x9b"},
		{"\xc0\x80\xff", "\\xc0\\x80\\xff"},
		{"\xed\xa0\x80", "\\xed\\xa0\\x80"},
		{"cut \xe2\x82", "cut \\xe2\\x82"},
	};
	char out[64];
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		assert_string_equal(log_escape(out, sizeof(out), cases[i][0]), cases[i][1]);
	}
	assert_string_equal(log_escape(out, 4, "ab\xc3\xa9"), "ab");
}

static void a_failed_write_keeps_the_old_file(void **)
{
	const char *folder = test_folder();
	const char *path = test_write_text(test_format("%s/kept", folder), "old");
	struct rlimit before;
	getrlimit(RLIMIT_FSIZE, &before);
	signal(SIGXFSZ, SIG_IGN);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, before.rlim_max});
	int error = file_replace(path, "too long", 8);
	setrlimit(RLIMIT_FSIZE, &before);
	assert_int_equal(error, -EFBIG);

	char *text;
	size_t size;
	assert_int_equal(file_read(AT_FDCWD, path, 2, &text, &size), -EFBIG);
	assert_int_equal(file_read(AT_FDCWD, path, 3, &text, &size), 0);
	assert_string_equal(text, "old");
	free(text);
	unlink(path);
	assert_int_equal(rmdir(folder), 0);
}

static void a_link_is_written_through_and_stays(void **)
{
	const char *folder = test_folder();
	const char *link = test_format("%s/link", folder);
	assert_int_equal(symlink("absent", link), 0);
	assert_int_equal(file_replace(link, "new", 3), 0);
	char target[16];
	assert_int_equal(readlink(link, target, sizeof(target)), 6);
	assert_int_equal(access(test_format("%s/absent", folder), R_OK), 0);
}

static void a_picture_survives_png(void **)
{
	struct image image;
	assert_int_equal(image_init(&image, 31, 7), 0);
	uint64_t seed = 3;
	for (size_t i = 0; i < 31 * 7 * 4; i++) {
		image.pixels[i] = i % 4 == 3 ? 255 : (uint8_t)test_random(&seed, 256);
	}
	void *png;
	size_t size;
	struct image read;
	const char *cause;
	assert_int_equal(image_encode_png(&image, &png, &size), 0);
	assert_int_equal(image_decode_png(&read, png, size / 2, &cause), -EINVAL);
	assert_int_equal(image_decode_png(&read, png, size, &cause), 0);
	assert_memory_equal(read.pixels, image.pixels, 31 * 7 * 4);
	free(png);
	image_finish(&read);
	image_finish(&image);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(map_agrees_with_an_array),
		cmocka_unit_test(a_reset_arena_allocates_nothing),
		cmocka_unit_test(outside_text_stays_text),
		cmocka_unit_test(a_failed_write_keeps_the_old_file),
		cmocka_unit_test(a_link_is_written_through_and_stays),
		cmocka_unit_test(a_picture_survives_png),
	};
	return test_main(tests);
}
