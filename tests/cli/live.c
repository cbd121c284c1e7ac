#include "tests/support/stage.h"

#include "base/file.h"
#include "cli/server.h"
#include "cli/socket_path.h"
#include "tests/support/packs.h"
#include "tests/support/saves.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#define STILL STAGE_ARGUMENTS, "--camera", STAGE_CAMERA, "--time=noon"
#define SHOT(...) shot((const char *[5]){__VA_ARGS__})

static const char *shot(const char *const more[5])
{
	const char *path = test_format("%s/shot.png", test_folder());
	struct test_output output = test_voxkiosk("shot", STILL, "-o", path, more[0], more[1],
						  more[2], more[3], more[4], nullptr);
	assert_int_equal(output.status, 0);
	return path;
}

static bool shows(const struct instance *instance, const char *expected)
{
	const char *path = test_format("%s.png", instance->socket);
	assert_int_equal(instance_ctl(instance, "screenshot", test_format("--out=%s", path)).status,
			 0);
	return stage_same_files(path, expected);
}

static bool reports(const struct instance *instance, const char *key, const char *text)
{
	return strstr(instance_status(instance, key), text) != nullptr;
}

static void assert_refused(const struct instance *instance, const char *command,
			   const char *argument, const char *reason)
{
	struct test_output output = instance_ctl(instance, command, argument);
	assert_int_equal(output.status, 1);
	assert_non_null(strstr(output.err, reason));
}

static void it_ends_by_frames_signals_and_failures(void **)
{
	const char *save = stage_save("minecraft:stone");
	struct test_output output =
		test_voxkiosk(save, "--headless", "--socket=none", STILL, "--frames=3", nullptr);
	assert_int_equal(output.status, 0);
	assert_string_equal(output.err, "voxkiosk: view complete\n");
	output = test_voxkiosk(test_format("%s/typo", save), "--headless", "--socket=none", STILL,
			       nullptr);
	assert_int_equal(output.status, 1);
	assert_ptr_equal(strchr(output.err, '\n') + 1, strchr(output.err, '\0'));

	static const int signals[] = {SIGINT, SIGTERM};
	for (size_t i = 0; i < ARRAY_LEN(signals); i++) {
		struct instance instance = instance_start(save, STILL, nullptr);
		AWAIT(i == 0 || instance_log_count(&instance, "view complete"));
		assert_int_equal(instance_end(&instance, signals[i]), 0);
		assert_int_equal(access(instance.socket, F_OK), -1);
	}
}

static void ctl_steers_it(void **)
{
	const char *save = stage_save("minecraft:stone");
	struct instance instance = instance_start(save, STILL, nullptr);
	AWAIT(reports(&instance, "view_complete", "true"));
	const char *first = SHOT(save);
	assert_true(shows(&instance, first));

	assert_int_equal(instance_ctl(&instance, "time", "midnight").status, 0);
	assert_true(shows(&instance, SHOT(save, "--time=18000")));
	instance_ctl(&instance, "time", "auto");
	assert_int_equal(instance_ctl(&instance, "set-block", "8,4,6 gold_block").status, 0);
	AWAIT(!shows(&instance, first));
	assert_refused(&instance, "set-block", "800,4,6 stone", "no chunk is loaded there");
	assert_refused(&instance, "set-block", "8,4,6 stone[", "no block state");

	assert_int_equal(instance_ctl(&instance, "goto", "-5,30,2.5").status, 0);
	assert_string_equal(instance_status(&instance, "z"), "2.5");
	assert_true(reports(&instance, "state", "visitor"));
	assert_refused(&instance, "dimension", "end", "has no dimension");
	assert_int_equal(instance_ctl(&instance, "dimension", "nether").status, 0);
	assert_true(reports(&instance, "dimension", "the_nether"));
	/* The save was only read, so the gold is gone. */
	assert_int_equal(instance_ctl(&instance, "tour", nullptr).status, 0);
	AWAIT(shows(&instance, first));

	const char *tour = test_write_text(test_format("%s/t", test_folder()), "\nwaypoint = up");
	assert_refused(&instance, "tour", tour, "t:2: \"up\"");
	test_write_text(tour, "waypoint = 0,20,0,0,0\nwaypoint = 0,20,30,0,0");
	assert_int_equal(instance_ctl(&instance, "tour", tour).status, 0);
	AWAIT(strtod(instance_status(&instance, "z"), nullptr) > 0.1);
	assert_int_equal(instance_ctl(&instance, "quit", nullptr).status, 0);
	assert_int_equal(instance_end(&instance, 0), 0);
	assert_refused(&instance, "status", nullptr, "is voxkiosk running?");
}

static int connect_to(const struct instance *instance)
{
	struct sockaddr_un address;
	assert_int_equal(socket_address(&address, instance->socket, false), 0);
	int fd = socket_connect(&address, 30);
	assert_true(fd >= 0);
	return fd;
}

static const char *raw_answer(const struct instance *instance, const char *bytes, size_t size)
{
	int fd = connect_to(instance);
	file_write_all(fd, bytes, size);
	shutdown(fd, SHUT_WR);
	char answer[512] = "";
	assert_true(read(fd, answer, sizeof(answer) - 1) > 0);
	close(fd);
	return test_format("%s", answer);
}

static void the_socket_is_private_and_outlasts_bad_callers(void **)
{
	signal(SIGPIPE, SIG_IGN);
	const char *save = stage_save("minecraft:stone");
	struct instance instance = instance_start(save, STILL, nullptr);
	struct stat status;
	assert_int_equal(stat(instance.socket, &status), 0);
	assert_int_equal(status.st_mode & 0777, 0660);

	assert_non_null(strstr(raw_answer(&instance, "\xff\0\x1b", 3), "{\"error\": "));
	assert_non_null(
		strstr(raw_answer(&instance, test_format("%5000000s", ""), 5'000'000), "limit"));
	int fd = connect_to(&instance);
	file_write_all(fd, "screenshot", 10);
	close(fd);
	int silent[SERVER_MAX_CALLS];
	for (size_t i = 0; i < ARRAY_LEN(silent); i++) {
		silent[i] = connect_to(&instance);
	}
	assert_true(reports(&instance, "view_complete", "true"));
	for (size_t i = 0; i < ARRAY_LEN(silent); i++) {
		close(silent[i]);
	}

	const char *second[] = {"--headless", "--frames=1", "--socket", instance.socket};
	struct test_output output =
		test_voxkiosk(save, second[0], second[1], second[2], second[3], STILL, nullptr);
	assert_int_equal(output.status, 1);
	assert_non_null(strstr(output.err, "it is in use"));
	assert_int_equal(instance_end(&instance, SIGKILL), 128 + SIGKILL);
	output = test_voxkiosk(save, second[0], second[1], second[2], second[3], STILL, nullptr);
	assert_int_equal(output.status, 0);
}

static void both_sides_agree_on_the_usual_socket(void **)
{
	const char *folder = test_folder();
	const char *expected = test_write_text(test_format("%s/voxkiosk.sock", folder), "");
	setenv("XDG_RUNTIME_DIR", folder, 1);
	for (int serving = 0; serving < 2; serving++) {
		struct sockaddr_un address;
		assert_int_equal(socket_address(&address, nullptr, serving), 0);
		assert_string_equal(address.sun_path, expected);
	}
}

static void rewritten_regions_end_as_a_fresh_shot(void **)
{
	const char *save = stage_save("minecraft:stone");
	const char *before = SHOT(save);
	struct instance instance = instance_start(save, STILL, nullptr);
	AWAIT(shows(&instance, before));

	/* The header points to a record whose end has not been written yet. */
	struct bytes nothing = {};
	struct test_place torn = test_region_put(test_format("%s/region", save),
						 (struct column_pos){0, 0}, &nothing, 2);
	test_patch(torn.path, torn.span.offset, "\0\0\x08\0\x02\x78\x9c\xed\xd1", 9);
	for (int i = 0; i < 5; i++) {
		assert_true(shows(&instance, before));
	}
	static const char *const blocks[] = {"minecraft:sand", "minecraft:bricks",
					     "minecraft:dirt"};
	uint64_t seed = 3;
	for (int i = 0; i < 40; i++) {
		struct column_pos pos = {(int32_t)test_random(&seed, 4) - 1,
					 (int32_t)test_random(&seed, 4) - 1};
		stage_rewrite(save, pos, blocks[test_random(&seed, 3)]);
		usleep(test_random(&seed, 20000));
	}
	stage_rewrite(save, (struct column_pos){0, 0}, "minecraft:gold_block");
	const char *after = SHOT(save);
	assert_false(stage_same_files(before, after));
	AWAIT(shows(&instance, after));
	assert_int_equal(instance_end(&instance, SIGTERM), 0);
}

static void edits_of_config_and_tour_apply_or_name_their_line(void **)
{
	const char *stone = stage_save("minecraft:stone");
	const char *sand = stage_save("minecraft:sand");
	const char *folder = test_folder();
	const char *tour = test_write_text(test_format("%s/tour", folder), "waypoint = 1,20,0,0,0");
	const char *config = test_write_text(test_format("%s/conf", folder),
					     test_format("tour = tour\nworld = %s\n", stone));
	struct instance instance = instance_start("--config", config, STILL, nullptr);
	AWAIT(reports(&instance, "view_complete", "true"));

	test_write_text(tour, "waypoint = 2,20,0,0,0");
	AWAIT(reports(&instance, "x", "2.0"));
	test_write_text(tour, "waypoint = 3,20,0,0,0\nhold = long");
	AWAIT(instance_log_count(&instance, "tour:2: \"long\""));
	assert_true(reports(&instance, "x", "2.0"));

	test_write_text(config, test_format("fov = 50\nworld = %s\n", sand));
	const char *expected = SHOT(sand, "--fov=50");
	AWAIT(shows(&instance, expected));
	test_write_text(config, "fov = 40\n\nfar = away");
	assert_refused(&instance, "reload", "config", "conf:3: far \"away\"");
	test_write_text(config, "fov = 40\nworld = absent");
	AWAIT(instance_log_count(&instance, "conf:2: this world did not open"));
	assert_true(shows(&instance, expected));

	test_write_text(config, test_format("color = float\nworld = %s\n", stone));
	assert_int_equal(kill(instance.pid, SIGHUP), 0);
	expected = SHOT(stone, "--color=float");
	AWAIT(shows(&instance, expected));
	assert_int_equal(instance_end(&instance, SIGTERM), 0);
}

static void changed_packs_and_mod_settings_apply(void **)
{
	const char *save = stage_save("minecraft:stone");
	const char *pack = test_folder();
	test_pack_plain(pack, "minecraft:block/stone", 0xff0000ff);
	const char *config = test_write_text(test_format("%s/conf", test_folder()), "version = 1");
	struct instance instance =
		instance_start(save, "--config", config, STILL, "--pack", pack, nullptr);
	AWAIT(reports(&instance, "view_complete", "true"));
	test_pack_plain(pack, "minecraft:block/stone", 0x0000ffff);
	const char *plain = SHOT(save, "--pack", pack);
	AWAIT(shows(&instance, plain));

	char *mod = realpath(test_built("examples/cutaway.so"), nullptr);
	assert_non_null(mod);
	for (int height = 8; height > 4; height -= 3) {
		test_write_text(config,
				test_format("mod = %s\n[mod.cutaway]\nheight = %d", mod, height));
		const char *cut = SHOT(save, "--pack", pack, "--config", config);
		assert_false(stage_same_files(cut, plain));
		AWAIT(shows(&instance, cut));
	}
	free(mod);
	test_write_text(config, "version = 1");
	AWAIT(shows(&instance, plain));
	assert_int_equal(instance_end(&instance, SIGTERM), 0);
}

static void a_kiosk_waits_for_its_world_and_tells_systemd(void **)
{
	const char *folder = test_folder();
	struct sockaddr_un address;
	assert_int_equal(socket_address(&address, test_format("%s/notify", folder), true), 0);
	int manager = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	assert_int_equal(bind(manager, (struct sockaddr *)&address, sizeof(address)), 0);
	setenv("NOTIFY_SOCKET", address.sun_path, 1);
	setenv("WATCHDOG_USEC", "8000000", 1);
	const char *world = test_format("%s/later", folder);
	struct instance instance = instance_start(world, "--kiosk", STILL, nullptr);
	unsetenv("NOTIFY_SOCKET");
	AWAIT(reports(&instance, "state", "failed"));
	assert_true(reports(&instance, "message", world));

	char heard[4096] = "";
	const char *fed;
	while (!(fed = strstr(heard, "WATCHDOG=1")) || !strstr(fed + 1, "WATCHDOG=1")) {
		size_t used = strlen(heard);
		assert_true(recv(manager, heard + used, sizeof(heard) - used - 1, 0) > 0);
	}
	assert_true(strstr(heard, "READY=1") && strstr(heard, test_format("STATUS=%s", world)));
	close(manager);

	assert_int_equal(rename(stage_save("minecraft:stone"), world), 0);
	const char *expected = SHOT(world);
	AWAIT(shows(&instance, expected));
	assert_int_equal(instance_end(&instance, SIGTERM), 0);
}

#define LIVE(test) cmocka_unit_test_teardown(test, instance_kill_last)

int main(void)
{
	/* A manager that runs the tests is not to hear from their instances. */
	unsetenv("NOTIFY_SOCKET");
	unsetenv("WATCHDOG_PID");
	const struct CMUnitTest tests[] = {
		LIVE(it_ends_by_frames_signals_and_failures),
		LIVE(ctl_steers_it),
		LIVE(the_socket_is_private_and_outlasts_bad_callers),
		cmocka_unit_test(both_sides_agree_on_the_usual_socket),
		LIVE(rewritten_regions_end_as_a_fresh_shot),
		LIVE(edits_of_config_and_tour_apply_or_name_their_line),
		LIVE(changed_packs_and_mod_settings_apply),
		LIVE(a_kiosk_waits_for_its_world_and_tells_systemd),
	};
	return test_main(tests);
}
