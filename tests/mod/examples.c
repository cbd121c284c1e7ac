/* Each example, through the command line, on a real world. */
#include "tests/support/probes.h"

#include "base/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

struct picture {
	char *png;
	size_t size;
};

static bool same(struct picture a, struct picture b)
{
	return a.size == b.size && memcmp(a.png, b.png, a.size) == 0;
}

/* `mod` may be nullptr. */
static struct picture shot(const char *mod)
{
	const char *path = test_format("%s/shot.png", test_folder());
	struct test_output output =
		test_voxkiosk("shot", test_fixture("forest-1.19"), "--pack", "builtin", "--size",
			      "320x180", "--distance", "3", "--camera", "-30,100,-200,90,40", "-o",
			      path, mod ? "--mod" : nullptr, mod, nullptr);
	assert_int_equal(output.status, 0);
	assert_null(strstr(output.err, "mod "));
	struct picture picture;
	assert_int_equal(file_read(AT_FDCWD, path, MIB, &picture.png, &picture.size), 0);
	return picture;
}

static void both_kinds_give_the_same_new_picture(void **state)
{
	static const char *const names[] = {"cutaway", "xray",    "borders",
					    "autumn",  "markers", "spotlight"};
	probes_built(*state, "examples/xray");
	struct picture plain = shot(nullptr);
	for (size_t i = 0; i < ARRAY_LEN(names); i++) {
		struct picture native = shot(test_built(test_format("examples/%s.so", names[i])));
		struct picture wasm = shot(test_built(test_format("examples/%s.wasm", names[i])));
		assert_true(same(native, wasm));
		assert_false(same(native, plain));
		free(native.png);
		free(wasm.png);
	}
	free(plain.png);
}

static uint32_t faces_with(struct probes *probes, const char *name, const char *setting)
{
	probes_clear(probes);
	probes_add_path(probes, probes_built(probes, test_format("examples/%s", name)));
	if (setting) {
		probes_set(probes, setting);
	}
	probes_load(probes);
	terrain_rig_settle(probes->rig);
	assert_int_equal(test_log_count(""), 0);
	return (uint32_t)terrain_rig_all_faces(probes->rig);
}

static void settings_do_what_they_say(void **state)
{
	struct probes *probes = *state;
	struct terrain_rig *rig = probes_rig(probes);
	/* A pillar across a section's border, with an ore at its foot. */
	terrain_rig_put(rig, (struct block_pos){-3, -2, 5}, "iron_ore");
	for (int32_t y = -1; y <= 2; y++) {
		terrain_rig_write(rig, (struct block_pos){-3, y, 5}, "stone");
	}
	assert_int_equal(faces_with(probes, "cutaway", nullptr), 2 + 5 * 4);
	assert_int_equal(faces_with(probes, "cutaway", "cutaway.height=-1"), 2 + 2 * 4);
	assert_int_equal(faces_with(probes, "cutaway", "cutaway.box=0,1,9,-3,-1,5"), 2 + 3 * 4);
	assert_int_equal(faces_with(probes, "cutaway", "cutaway.box=0,1,9,-2,-1,5"), 0);
	assert_int_equal(faces_with(probes, "xray", nullptr), 6);
	assert_int_equal(faces_with(probes, "xray", "xray.show=dirt, stone"), 2 + 4 * 4);
	assert_int_equal(faces_with(probes, "borders", nullptr), 22 + RIG_SECTIONS * 8);
	assert_int_equal(faces_with(probes, "borders", "borders.heights=16,20"), 22 + 8);
	terrain_rig_write(rig, (struct block_pos){-8, 8, 8}, "poppy");
	assert_int_equal(faces_with(probes, "autumn", nullptr), 22 + 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_WASM(both_kinds_give_the_same_new_picture),
		ON_BOTH(settings_do_what_they_say),
	};
	return test_main(tests);
}
