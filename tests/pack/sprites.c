#include "tests/support/packs.h"

#include "base/alloc.h"
#include "pack/font.h"

#include <endian.h>
#include <string.h>

constexpr unsigned RED = 0xff0000ff;
constexpr int GREEN = 0x00ff00ff;
constexpr int BLUE = 0x0000ffff;
constexpr unsigned WHITE = 0xffffffff;
constexpr int SIDE = 32;
constexpr int CHAIN_TEXELS = (SIDE * SIDE * 4 - 1) / 3;

static void mipmaps(struct pack *pack, const char *name, int64_t tick,
		    uint32_t colors[CHAIN_TEXELS])
{
	uint16_t sprite = pack_sprite(pack, name);
	uint64_t before = alloc_count();
	pack_sprite_mipmaps(pack, sprite, tick, SIDE, (uint8_t *)colors);
	assert_int_equal(alloc_count(), before);
	for (size_t i = 0; i < CHAIN_TEXELS; i++) {
		colors[i] = be32toh(colors[i]);
	}
}

static void fault_mipmaps_bleed_or_darken(void **)
{
	const char *folder = test_folder();
	uint32_t leaves[SIDE * SIDE];
	uint64_t seed = 1;
	for (size_t i = 0; i < ARRAY_LEN(leaves); i++) {
		leaves[i] = test_random(&seed, 10) < 3 ? 0x40c020ff : 0;
	}
	test_pack_texture(folder, "leaves", SIDE, SIDE, leaves);
	test_pack_texture(folder, "frames", 1, 2, (uint32_t[]){RED, BLUE});
	test_pack_json(folder, "assets/test/textures/frames.png.mcmeta", "{'animation':{}}");
	struct pack *pack = test_pack_open(folder, nullptr);
	uint32_t colors[CHAIN_TEXELS];
	mipmaps(pack, "test:frames", 0, colors);
	for (size_t i = 0; i < CHAIN_TEXELS; i++) {
		assert_int_equal(colors[i], RED);
	}
	mipmaps(pack, "test:leaves", 0, colors);
	const uint32_t *level = colors;
	for (size_t count = SIDE * SIDE; count > 0; level += count, count /= 4) {
		size_t shown = 0;
		for (size_t i = 0; i < count; i++) {
			assert_int_equal(level[i] >> 8, 0x40c020);
			shown += (level[i] & 0xff) >= 128;
		}
		if (count >= 16) {
			assert_in_range(shown * 100 / count, 20, 40);
		}
	}
	test_pack_close(pack);
}

static void animations_follow_their_frames(void **)
{
	static const struct {
		const char *animation;
		uint32_t colors[5];
	} cases[] = {
		{"{}", {RED, GREEN, BLUE, RED, GREEN}},
		{"{'frametime':2}", {RED, RED, GREEN, GREEN, BLUE}},
		{"{'frames':[2,{'index':0,'time':2},9,0]}", {BLUE, RED, RED, RED, BLUE}},
		{"{'frames':[1]}", {GREEN, GREEN, GREEN, GREEN, GREEN}},
		{"{'frametime':0,'width':1,'height':1}", {RED, GREEN, BLUE, RED, GREEN}},
		{"{'frametime':2,'interpolate':true}", {RED, 0x7f7f00ff, GREEN, 0x007f7fff, BLUE}},
	};
	for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
		const char *folder = test_folder();
		test_pack_texture(folder, "a", 1, 3, (uint32_t[]){RED, GREEN, BLUE});
		test_pack_json(folder, "assets/test/textures/a.png.mcmeta",
			       test_format("{'animation':%s}", cases[i].animation));
		struct pack *pack = test_pack_open(folder, nullptr);
		uint16_t sprite = pack_sprite(pack, "test:a");
		for (int64_t tick = 0; tick < 5; tick++) {
			uint32_t colors[CHAIN_TEXELS];
			mipmaps(pack, "test:a", tick - 24, colors);
			assert_int_equal(colors[SIDE + 1], cases[i].colors[tick]);
			assert_int_equal(pack_sprite_phase(pack, sprite, tick) ==
						 pack_sprite_phase(pack, sprite, 0),
					 cases[i].colors[tick] == cases[i].colors[0]);
		}
		assert_int_equal(pack_image(pack, "test:a")->height, 1);
		test_pack_close(pack);
	}
}

static void a_frame_has_the_mipmaps_of_the_same_picture_when_still(void **)
{
	static const uint32_t sizes[][2] = {{SIDE, SIDE}, {SIDE / 4, SIDE / 4}, {12, 20}};
	uint64_t seed = 2;
	for (size_t i = 0; i < ARRAY_LEN(sizes); i++) {
		uint32_t width = sizes[i][0];
		uint32_t height = sizes[i][1];
		size_t count = (size_t)width * height;
		uint32_t texels[2 * SIDE * SIDE];
		for (size_t at = 0; at < 2 * count; at++) {
			texels[at] = (uint32_t)test_random(&seed, 1 << 24) << 8 | 0x80;
		}
		const char *folder = test_folder();
		test_pack_texture(folder, "still", width, height, texels + count);
		test_pack_texture(folder, "moving", width, 2 * height, texels);
		test_pack_json(folder, "assets/test/textures/moving.png.mcmeta",
			       test_format("{'animation':{'height':%u}}", height));
		struct pack *pack = test_pack_open(folder, nullptr);
		uint32_t still[CHAIN_TEXELS];
		uint32_t moving[CHAIN_TEXELS];
		mipmaps(pack, "test:still", 1, still);
		mipmaps(pack, "test:moving", 1, moving);
		assert_memory_equal(still, moving, sizeof(still));
		test_pack_close(pack);
	}
}

static void thin_frames_take_memory_by_their_area(void **)
{
	constexpr uint32_t LENGTH = 1024;
	constexpr uint32_t FRAMES = 64;
	static uint32_t texels[FRAMES * LENGTH];
	for (size_t at = 0; at < ARRAY_LEN(texels); at++) {
		texels[at] = at < LENGTH ? RED : BLUE;
	}
	const char *folder = test_folder();
	test_pack_texture(folder, "a", LENGTH, FRAMES, texels);
	test_pack_json(folder, "assets/test/textures/a.png.mcmeta", "{'animation':{'height':1}}");
	struct pack *pack = test_pack_open(folder, nullptr);
	assert_int_equal(pack_sprite_side(pack, pack_sprite(pack, "test:a")), 64);
	for (int64_t tick = 0; tick < 2; tick++) {
		uint32_t colors[CHAIN_TEXELS];
		mipmaps(pack, "test:a", tick, colors);
		for (size_t i = 0; i < CHAIN_TEXELS; i++) {
			assert_int_equal(colors[i], tick ? BLUE : RED);
		}
	}
	test_pack_close(pack);
}

static void a_lower_packs_animation_does_not_apply(void **)
{
	const char *folders[] = {test_folder(), test_folder()};
	test_pack_json(folders[0], "assets/test/textures/a.png.mcmeta", "{'animation':{}}");
	test_pack_texture(folders[1], "a", 1, 3, (uint32_t[]){RED, GREEN, BLUE});
	struct pack *pack = test_pack_open(folders[0], folders[1], nullptr);
	assert_int_equal(pack_sprite_phase(pack, pack_sprite(pack, "test:a"), 1), 0);
	assert_int_equal(pack_sprite_side(pack, pack_sprite(pack, "test:a")), 4);
	test_pack_close(pack);
}

static void a_broken_animation_takes_its_frames_with_it(void **)
{
	const char *folders[] = {test_folder(), test_folder()};
	test_pack_plain(folders[0], "a", WHITE);
	test_pack_texture(folders[1], "a", 1, 3, (uint32_t[]){RED, GREEN, BLUE});
	test_pack_json(folders[1], "assets/test/textures/a.png.mcmeta", "{'animation':");
	struct pack *pack = test_pack_open(folders[0], folders[1], nullptr);
	assert_int_equal(test_pack_color(pack, "test:a"), WHITE);
	test_pack_close(pack);
}

static void soft_edges_are_cut_from_foliage_only(void **)
{
	const char *folder = test_folder();
	const uint32_t soft[] = {RED, RED, RED, 0xff000090, 0};
	test_pack_texture(folder, "leaves", 5, 1, soft);
	test_pack_texture(folder, "window", 5, 1, soft);
	test_pack_texture(folder, "vine", 3, 1, (uint32_t[]){0xff000090, 0xff000090, 0});
	test_pack_plain(folder, "rock", 0xff0000fe);
	struct pack *pack = test_pack_open(folder, nullptr);
	assert_int_equal(pack_sprite_layer(pack, pack_sprite(pack, "test:leaves")), LAYER_CUTOUT);
	assert_int_equal(pack_sprite_layer(pack, pack_sprite(pack, "test:window")),
			 LAYER_TRANSLUCENT);
	assert_int_equal(pack_sprite_layer(pack, pack_sprite(pack, "test:vine")),
			 LAYER_TRANSLUCENT);
	assert_int_equal(pack_sprite_layer(pack, pack_sprite(pack, "test:rock")), LAYER_SOLID);
	test_pack_close(pack);
}

static void atlas_sources_make_sprites(void **)
{
	const char *lower = test_folder();
	const char *folder = test_folder();
	test_pack_plain(folder, "deep/red", RED);
	test_pack_plain(folder, "green", GREEN);
	test_pack_texture(folder, "sheet", 2, 1, (uint32_t[]){RED, BLUE});
	test_pack_texture(folder, "swapped", 2, 1, (uint32_t[]){WHITE, GREEN});
	test_pack_json(lower, "assets/minecraft/atlases/blocks.json",
		       "{'sources':[{'type':'single','resource':'test:green','sprite':'test:low'},"
		       "{'type':'single','resource':'test:green','sprite':'test:gone'}]}");
	test_pack_json(
		folder, "assets/minecraft/atlases/blocks.json",
		"{'sources':[{'type':'minecraft:directory','source':'deep','prefix':'p/'},"
		"{'type':'filter','pattern':{'path':'^gone$'}},"
		"{'type':'unstitch','resource':'test:sheet','divisor_x':4,'divisor_y':1,'regions':["
		"{'sprite':'test:part','x':2,'y':0,'width':2,'height':1},"
		"{'sprite':'test:beyond','x':4,'y':0,'width':2,'height':1}]},"
		"{'type':'paletted_permutations','textures':['test:deep/red'],"
		"'palette_key':'test:sheet','permutations':{'pale':'test:swapped'}}]}");
	struct pack *pack = test_pack_open(lower, folder, nullptr);
	assert_int_equal(test_pack_color(pack, "test:low"), GREEN);
	assert_int_equal(test_pack_color(pack, "test:p/red"), RED);
	assert_int_equal(test_pack_color(pack, "test:part"), BLUE);
	assert_int_equal(test_pack_color(pack, "test:deep/red_pale"), WHITE);
	assert_int_equal(pack_sprite(pack, "test:gone"), pack_sprite(pack, "missingno"));
	assert_int_equal(pack_sprite(pack, "test:beyond"), pack_sprite(pack, "missingno"));
	test_pack_close(pack);
}

static void sprites_past_the_limit_are_placeholders(void **)
{
	const char *folder = test_folder();
	for (int i = 0; i < SPRITE_LIMIT; i++) {
		test_pack_plain(folder, test_format("%d", i), RED);
	}
	struct pack *pack = test_pack_open(folder, nullptr);
	test_log_clear();
	for (int i = 0; i < SPRITE_LIMIT; i++) {
		assert_true(pack_sprite(pack, test_format("test:%d", i)) < SPRITE_LIMIT);
	}
	assert_int_equal(test_log_count("over the limit of 2048"), 2);
	test_pack_close(pack);
}

static void font_providers_give_glyphs(void **)
{
	const char *folder = test_folder();
	test_pack_texture(folder, "glyphs", 6, 2,
			  (uint32_t[]){WHITE, 0, 0, 0, 0, 0, 0, 0, 0, 0, WHITE, 0});
	test_pack_json(
		folder, "assets/minecraft/font/default.json",
		"{'providers':[{'type':'space','advances':{' ':7}},{'type':'ttf'},"
		"{'type':'reference','id':'test:more'},{'type':'reference','id':'default'}]}");
	test_pack_json(
		folder, "assets/test/font/more.json",
		"{'providers':[{'type':'bitmap','file':'test:glyphs.png','height':4,'ascent':3,"
		"'chars':['\\u0000\\ud83d\\ude00']}]}");
	struct pack *pack = test_pack_open(folder, nullptr);
	const struct glyph *glyph = pack_glyph(pack, 0x1f600);
	assert_ptr_equal(glyph->image, pack_image(pack, "test:glyphs"));
	assert_int_equal(glyph->x, 3);
	assert_true(glyph->scale == 2 && glyph->ascent == 3 && glyph->advance == 5);
	assert_true(pack_glyph(pack, ' ')->advance == 7);
	assert_ptr_not_equal(pack_glyph(pack, 'A'), pack_glyph(pack, 0x10ffff));
	assert_ptr_equal(pack_glyph(pack, UINT32_MAX), pack_glyph(pack, 0x10ffff));
	test_pack_close(pack);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(fault_mipmaps_bleed_or_darken),
		cmocka_unit_test(animations_follow_their_frames),
		cmocka_unit_test(a_frame_has_the_mipmaps_of_the_same_picture_when_still),
		cmocka_unit_test(thin_frames_take_memory_by_their_area),
		cmocka_unit_test(a_lower_packs_animation_does_not_apply),
		cmocka_unit_test(a_broken_animation_takes_its_frames_with_it),
		cmocka_unit_test(soft_edges_are_cut_from_foliage_only),
		cmocka_unit_test(atlas_sources_make_sprites),
		cmocka_unit_test(sprites_past_the_limit_are_placeholders),
		cmocka_unit_test(font_providers_give_glyphs),
	};
	return test_main(tests);
}
