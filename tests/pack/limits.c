/* Past each limit in docs/packs.md, the refusal names it and takes little memory and time. */
#include "tests/support/packs.h"

#include "base/file.h"
#include "pack/font.h"
#include "pack/internal.h"
#include "tests/support/cap.h"

#include <endian.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

constexpr size_t CAP_BYTES = 128 * MIB;

#define MODEL "assets/test/models/b.json"
#define BLOCKSTATE "assets/test/blockstates/b.json"
#define TEXTURE "assets/test/textures/a.png"
#define FONT "assets/minecraft/font/default.json"

static const char *pack_with_a_cube(void)
{
	const char *folder = test_folder();
	test_pack_plain(folder, "a", 0x808080ff);
	test_pack_block(folder, "b", "{'parent':'block/cube_all','textures':{'all':'test:a'}}");
	return folder;
}

static void assert_refused(const char *path, const char *message)
{
	test_log_clear();
	test_cap(CAP_BYTES);
	struct pack *pack = test_pack_open(path, nullptr);
	test_pack_state(pack, "test:b");
	pack_glyph(pack, 'a');
	assert_null(test_pack_state(pack, "stone")->problem);
	test_pack_close(pack);
	test_uncap(nullptr);
	if (test_log_count(message) != 1) {
		fail_msg("not logged once: %s", message);
	}
}

static const char *repeated(const char *text, size_t count)
{
	if (count == 1) {
		return text;
	}
	const char *half = repeated(text, count / 2);
	return test_format("%s%s%s", half, half, count % 2 ? text : "");
}

static void json_past_a_limit(void **)
{
	static const struct {
		const char *path, *before, *item;
		size_t count;
		const char *after, *message;
	} cases[] = {
		{MODEL, "{'elements':[", "{},", 8192, "{}]}", "limit of 8192 elements"},
		{MODEL, "{'elements':[", "{},", 2'000'000, "{}]}", "limit of 1000000 values"},
		{MODEL, "{'a':", "[", 500000, "", "nested over the limit of 2048"},
		{BLOCKSTATE, "{'multipart':[", "{},", 256, "{}]}", "limit of 256 parts"},
		{BLOCKSTATE, "{'variants':{'':[", "{'model':'test:b'},", 1025, "{}]}}",
		 "limit of 1024 models"},
		{TEXTURE ".mcmeta", "{'animation':{'frames':[", "0,", 65536, "0]}}",
		 "limit of 65536 frames"},
		{"pack.mcmeta", "{'overlays':{'entries':[", "{},", 256, "{}]}}",
		 "overlays are passed over: over the limit of 256"},
		{"pack.mcmeta", "{'filter':{'block':[", "{'namespace':'^x$'},", 256, "{}]}}",
		 "filters past the limit of 256"},
		{"assets/minecraft/atlases/blocks.json", "{'sources':[", "{},", 16384, "{}]}",
		 "limit of 16384 sources"},
		{FONT, "{'providers':[", "{},", 16384, "{}]}", "limit of 16384 providers"},
		{FONT, "{'providers':[", "{'type':'reference','id':'default'},", 99, "{}]}",
		 "8 nested references"},
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		const char *folder = pack_with_a_cube();
		test_pack_json(folder, cases[i].path,
			       test_format("%s%s%s", cases[i].before,
					   repeated(cases[i].item, cases[i].count),
					   cases[i].after));
		assert_refused(folder, cases[i].message);
	}
}

static void conditions_and_faces_past_a_limit(void **)
{
	const char *folder = pack_with_a_cube();
	test_pack_json(folder, BLOCKSTATE,
		       test_format("{'multipart':[{'when':%s{}%s}]}", repeated("{'OR':[", 40),
				   repeated("]}", 40)));
	assert_refused(folder, "32 nested conditions");

	const char *element = "{'from':[0,0,0],'to':[1,1,1],'faces':{'up':{'texture':'t'}}}";
	test_pack_block(folder, "b",
			test_format("{'textures':{'t':'test:a'},'elements':[%s%s]}",
				    repeated(test_format("%s,", element), 8191), element));
	test_pack_json(folder, BLOCKSTATE,
		       test_format("{'multipart':[%s{}]}",
				   repeated("{'apply':{'model':'test:b'}},", 255)));
	assert_refused(folder, "65536 faces a state");
}

static void parents_and_references_that_never_end(void **)
{
	const char *folder = pack_with_a_cube();
	test_pack_json(folder, "assets/test/models/c.json", "{'parent':'test:b'}");
	test_pack_json(folder, MODEL, "{'parent':'test:c'}");
	assert_refused(folder, "parents loop, or are over the limit of 64");
	test_pack_json(folder, MODEL,
		       "{'parent':'block/cube_all','textures':{'all':'#other','other':'#all'}}");
	assert_refused(folder, "loops, or is over the limit of 64 references");
}

static void files_too_large_are_not_read(void **)
{
	const char *folder = pack_with_a_cube();
	assert_int_equal(truncate(test_format("%s/" TEXTURE, folder), 1024 * MIB), 0);
	assert_refused(folder, "a.png is passed over: over the limit of 64 MiB");

	folder = pack_with_a_cube();
	assert_int_equal(truncate(test_format("%s/" MODEL, folder), 17 * MIB), 0);
	assert_refused(test_pack_zip(test_format("%s/p.zip", test_folder()), folder, ""),
		       "b.json is passed over: over the limit of 16 MiB");
}

static void a_picture_too_large_is_not_decoded(void **)
{
	const char *folder = pack_with_a_cube();
	const char *path = test_format("%s/" TEXTURE, folder);
	char *png;
	size_t size;
	assert_int_equal(file_read(AT_FDCWD, path, MIB, &png, &size), 0);
	memcpy(png + 16, (uint32_t[]){htobe32(8193), htobe32(8192)}, 8);
	memcpy(png + 29, (uint32_t[]){htobe32(libdeflate_crc32(0, png + 12, 17))}, 4);
	test_write(path, png, size);
	assert_refused(folder, "over the limit of 64 megapixels");

	/* Within the limit, but not within the cap. */
	memcpy(png + 16, (uint32_t[]){htobe32(8192)}, 4);
	test_write(path, png, size);
	free(png);
	struct pack *pack = test_pack_open(folder, nullptr);
	test_cap(CAP_BYTES);
	for (int attempt = 0; attempt < 3; attempt++) {
		test_pack_state(pack, "test:b");
	}
	assert_int_equal(test_pack_state(pack, "test:b")->flags &
				 (BLOCK_PLACEHOLDER | BLOCK_POSTPONED),
			 BLOCK_PLACEHOLDER);
	test_pack_close(pack);
}

/* Really decoding 2 GiB would take too long, so the count is set. */
static void totals_past_a_limit(void **)
{
	struct pack *pack = test_pack_open(pack_with_a_cube(), nullptr);
	struct quad_shape shape = {};
	while (pack_add_shape(pack, &shape) >= 0) {
		shape.color++;
	}
	assert_non_null(strstr(test_pack_state(pack, "test:b")->problem, "limit of 196608"));
	pack->stack.image_bytes = STACK_MAX_IMAGE_BYTES;
	test_log_clear();
	assert_null(pack_image(pack, "block/dirt"));
	assert_int_equal(test_log_count("over the limit of 2 GiB"), 1);
	test_pack_close(pack);
}

static void too_many_packs_and_folders(void **)
{
	const char *paths[1024];
	paths[0] = pack_with_a_cube();
	for (size_t i = 1; i < ARRAY_LEN(paths); i++) {
		paths[i] =
			i == 1 ? test_pack_zip(test_format("%s/p.zip", test_folder()), paths[0], "")
			       : paths[1];
	}
	struct rlimit files;
	getrlimit(RLIMIT_NOFILE, &files);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
	struct states *states = states_create();
	struct pack_options options = {.paths = paths, .path_count = ARRAY_LEN(paths)};
	struct pack *pack;
	test_log_clear();
	assert_true(pack_open(&pack, states, &options) < 0);
	assert_int_equal(test_log_count("over the limit of 1024 packs"), 1);

	test_pack_json(paths[0], test_format("%sx", repeated("d/", 33)), "");
	assert_true(pack_open(&pack, states, &options) < 0);
	assert_int_equal(test_log_count("over the limit of 32 deep"), 1);
	states_destroy(states);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(json_past_a_limit, test_uncap),
		cmocka_unit_test_teardown(conditions_and_faces_past_a_limit, test_uncap),
		cmocka_unit_test_teardown(parents_and_references_that_never_end, test_uncap),
		cmocka_unit_test_teardown(files_too_large_are_not_read, test_uncap),
		cmocka_unit_test_teardown(a_picture_too_large_is_not_decoded, test_uncap),
		cmocka_unit_test(totals_past_a_limit),
		cmocka_unit_test(too_many_packs_and_folders),
	};
	return test_main(tests);
}
