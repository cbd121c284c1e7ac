#include "tests/support/stage.h"

#include "client/picture.h"
#include "client/yuv.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define VOXKIOSK(command, ...) test_voxkiosk(command, __VA_ARGS__, STAGE_ARGUMENTS, nullptr)

static const char *fresh_path(const char *name)
{
	return test_format("%s/%s", test_folder(), name);
}

static void assert_keys(const char *text, const char *keys)
{
	json_t *object = json_loads(text, 0, nullptr);
	for (const char *key = keys; *key; key += strspn(key, " ")) {
		size_t length = strcspn(key, " ");
		if (!json_object_getn(object, key, length)) {
			fail_msg("%.*s is not in %s", (int)length, key, text);
		}
		key += length;
	}
	json_decref(object);
}

static void a_shot_is_the_same_bytes_by_any_route(void **)
{
	const char *path = fresh_path("a.png");
	struct test_output first = VOXKIOSK("shot", "-o", "-");
	struct test_output second =
		VOXKIOSK("shot", "-o", "-", "--workers=5", "--without=io-uring");
	assert_true(first.status == 0 && first.out_size > 1000 &&
		    second.out_size == first.out_size);
	assert_memory_equal(first.out, second.out, first.out_size);

	const char *save = stage_save("minecraft:stone");
	struct test_output stats =
		VOXKIOSK("shot", save, "-o", path, "--stats", "-", "--camera", STAGE_CAMERA);
	assert_keys(stats.out, "faces quads quads_drawn mesh_bytes entities_drawn entities_culled");
	/* The floor's top, bottom and rim, and the pillar's sides. */
	assert_non_null(
		strstr(stats.out, test_format("\"faces\": %d,", 2 * 48 * 48 + 4 * 48 * 4 + 32)));
}

static void a_failed_shot_says_why_and_leaves_no_file(void **)
{
	const char *path = fresh_path("a.png");
	const char *bad_tour =
		test_write_text(fresh_path("t"), "\nwaypoint=0,0,0,0,0\ndimension=end");
	const char *const rows[][3] = {
		{"--world", fresh_path("absent"), "absent"},
		{"--pack", fresh_path("absent.zip"), "absent.zip"},
		{"--dimension", "nether", "no dimension"},
		{"--tour", bad_tour, "t:2: this waypoint is in minecraft:the_end"},
		{"--size", "32768x32768", "more than this GPU can draw"},
		{"-o", "/dev/full", "No space left"},
		{"-o", fresh_path("absent/a.png"), "No such file"},
	};
	for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
		struct test_output output = test_voxkiosk("shot", STAGE_ARGUMENTS, "-o", path,
							  rows[i][0], rows[i][1], nullptr);
		assert_int_equal(output.status, 1);
		assert_non_null(strstr(output.err, rows[i][2]));
		assert_int_equal(stage_count_files(test_format("%s*", path)), 0);
	}
}

static void a_disk_that_fills_leaves_no_half_file(void **)
{
	const char *folder = test_folder();
	const char *old = test_write_text(test_format("%s/old.png", folder), "old");
	struct rlimit before;
	getrlimit(RLIMIT_FSIZE, &before);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){2000, before.rlim_max});
	setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
	struct test_output outputs[] = {
		VOXKIOSK("shot", "-o", old),
		VOXKIOSK("record", "-o", folder, "--frames=5", "-q"),
		VOXKIOSK("record", "-o", "-", "--frames=5", "-q"),
	};
	unsetenv("MESA_SHADER_CACHE_DISABLE");
	setrlimit(RLIMIT_FSIZE, &before);
	for (size_t i = 0; i < ARRAY_LEN(outputs); i++) {
		assert_int_equal(outputs[i].status, 1);
		assert_non_null(strstr(outputs[i].err, "File too large"));
		assert_ptr_equal(strchr(outputs[i].err, '\n') + 1, strchr(outputs[i].err, '\0'));
	}
	assert_int_equal(stage_count_files(test_format("%s/*", folder)), 1);
	int fd = open(old, O_RDONLY);
	assert_int_equal(lseek(fd, 0, SEEK_END), 3);
	close(fd);
}

/* The tour cuts to places that are not loaded, and to another dimension. */
static void recorded_frames_are_whole_and_in_order(void **)
{
	const char *save = stage_save("minecraft:stone");
	const char *tour = test_write_text(
		fresh_path("tour"), "waypoint = 8,20,3000,0,90\nhold = 1\ntravel = 0\n"
				    "waypoint = 8,20,8,0,90\nhold = 1\n"
				    "waypoint = 8,20,8,0,90\nhold = 1\ndimension = nether\n"
				    "waypoint = 8,20,8,0,90\nhold = 1\ndimension = overworld\n"
				    "caption = Home\n");
	const char *folder = fresh_path("frames");
	assert_int_equal(
		VOXKIOSK("record", save, "--tour", tour, "--fps=2", "--time=noon", "-o", folder)
			.status,
		0);
	assert_int_equal(stage_count_files(test_format("%s/*", folder)), 8);
	const char *shot = fresh_path("shot.png");
	VOXKIOSK("shot", save, "--camera=8,20,8,0,90", "-o", shot);
	assert_true(stage_same_files(shot, test_format("%s/000002.png", folder)));
	assert_false(stage_same_files(shot, test_format("%s/000007.png", folder)));
	VOXKIOSK("shot", save, "--camera=8,20,8,0,90", "--dimension=nether", "-o", shot);
	assert_true(stage_same_files(shot, test_format("%s/000004.png", folder)));

	struct test_output video =
		VOXKIOSK("record", save, "--tour", tour, "--fps=2", "--time=noon", "-o", "-");
	const char *header = "YUV4MPEG2 W96 H64 F2:1 ";
	assert_memory_equal(video.out, header, strlen(header));
	const char *at = strchr(video.out, '\n') + 1;
	uint8_t planes[96 * 64 * 3 / 2];
	assert_int_equal(video.out + video.out_size - at, 8 * (6 + sizeof(planes)));
	for (int frame = 0; frame < 8; frame++, at += 6 + sizeof(planes)) {
		struct image image = stage_read_png(test_format("%s/%06d.png", folder, frame));
		yuv_convert(&image, planes);
		assert_memory_equal(at, "FRAME\n", 6);
		assert_memory_equal(at + 6, planes, sizeof(planes));
		image_finish(&image);
	}
}

/* By the definition, from the weights of red and blue. */
static void exact_yuv(const uint8_t *rgb, double red, double blue, double yuv[3])
{
	double luma = red * rgb[0] + (1 - red - blue) * rgb[1] + blue * rgb[2];
	yuv[0] = 16 + luma * 219 / 255;
	yuv[1] = 128 + (rgb[2] - luma) / (1 - blue) * 112 / 255;
	yuv[2] = 128 + (rgb[0] - luma) / (1 - red) * 112 / 255;
}

static void check_yuv(uint32_t width, uint32_t height, double red, double blue)
{
	struct image image;
	uint64_t seed = width;
	assert_int_equal(image_init(&image, width, height), 0);
	for (size_t i = 0; i < (size_t)width * height * 4; i++) {
		image.pixels[i] = (uint8_t)CLAMP((int)test_random(&seed, 400) - 72, 0, 255);
	}
	uint8_t *planes = malloc(yuv_bytes(width, height));
	yuv_convert(&image, planes);
	uint32_t across = (width + 1) / 2;
	uint32_t squares = across * ((height + 1) / 2);
	for (uint32_t square = 0; square < squares; square++) {
		double sum[2] = {};
		for (uint32_t corner = 0; corner < 4; corner++) {
			uint32_t x = MIN(square % across * 2 + corner % 2, width - 1);
			uint32_t y = MIN(square / across * 2 + corner / 2, height - 1);
			double yuv[3];
			exact_yuv(image_pixel(&image, x, y), red, blue, yuv);
			assert_true(fabs(planes[y * width + x] - yuv[0]) < 0.52);
			sum[0] += yuv[1];
			sum[1] += yuv[2];
		}
		assert_true(fabs(planes[width * height + square] - sum[0] / 4) < 0.52);
		assert_true(fabs(planes[width * height + squares + square] - sum[1] / 4) < 0.52);
	}
	free(planes);
	image_finish(&image);
}

static void yuv_is_rounded_rightly_at_any_size(void **)
{
	for (uint32_t width = 1; width < 40; width++) {
		check_yuv(width, 1 + width % 5, 0.299, 0.114);
	}
	check_yuv(1281, 7, 0.2126, 0.0722);
}

static void pictures_are_upright_and_hdr_is_marked(void **)
{
	/* An upright row of A, B, turned clockwise, has A on top. */
	uint8_t turned[] = {10, 0, 0, 255, 20, 0, 0, 255};
	const char *path = fresh_path("a.png");
	assert_int_equal(picture_save(&(struct image){1, 2, turned},
				      &(struct target_request){.quarter_turns = 1}, path),
			 0);
	struct image upright = stage_read_png(path);
	assert_true(upright.width == 2 && upright.pixels[0] == 10 && upright.pixels[4] == 20);
	image_finish(&upright);

	struct test_output hdr = VOXKIOSK("shot", "--color=hdr", "-o", "-");
	assert_int_equal(hdr.status, 0);
	assert_int_equal(hdr.out[24], 16);
	assert_non_null(memmem(hdr.out, hdr.out_size, "cICP\x09\x10\0\x01", 8));
}

static void an_eye_in_a_hidden_fluid_sees_no_fog(void **)
{
	const char *mod = test_built("examples/xray.so");
	const char *clear = fresh_path("clear.png");
	const char *path = fresh_path("a.png");
	const char *camera = "--camera=8,2,8,0,-60";
	VOXKIOSK("shot", stage_save("minecraft:air"), camera, "--mod", mod, "-o", clear);
	static const char *const fluids[] = {"minecraft:water", "minecraft:lava"};
	for (size_t i = 0; i < ARRAY_LEN(fluids); i++) {
		VOXKIOSK("shot", stage_save(fluids[i]), camera, "--mod", mod, "-o", path);
		assert_true(stage_same_files(path, clear));
	}
}

static void benchmarks_print_their_keys(void **)
{
	const char *save = stage_save("minecraft:stone");
	assert_keys(VOXKIOSK("bench", "load", save, "--json").out, "wall_ms cpu_ms peak_rss_bytes");
	assert_keys(VOXKIOSK("bench", "frame", save, "--json", "--frames=5", "--speed=50").out,
		    "renderer frame_ms_p50 frame_ms_p99 cpu_ms_p50 quads_drawn allocations holes");
	assert_keys(VOXKIOSK("bench", "display", save, "--json", "--frames=5", "--headless").out,
		    "flips missed_flips flip_ms_p99");
	assert_keys(VOXKIOSK("bench", "all", "--json", "--frames=2").out,
		    "load decode mesh entities frame frame_streaming frame_far");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_shot_is_the_same_bytes_by_any_route),
		cmocka_unit_test(a_failed_shot_says_why_and_leaves_no_file),
		cmocka_unit_test(a_disk_that_fills_leaves_no_half_file),
		cmocka_unit_test(recorded_frames_are_whole_and_in_order),
		cmocka_unit_test(yuv_is_rounded_rightly_at_any_size),
		cmocka_unit_test(pictures_are_upright_and_hdr_is_marked),
		cmocka_unit_test(an_eye_in_a_hidden_fluid_sees_no_fog),
		cmocka_unit_test(benchmarks_print_their_keys),
	};
	return test_main(tests);
}
