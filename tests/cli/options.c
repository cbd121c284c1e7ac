#include "tests/support/test.h"

#include "base/file.h"
#include "cli/commands.h"
#include "cli/config.h"
#include "cli/request.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define PARSE(options, command, ...) parse(options, command, (const char *[]){__VA_ARGS__, nullptr})

static int parse(struct options *options, enum command_bit command, const char *const *words)
{
	int count = 0;
	while (words[count]) {
		count++;
	}
	test_log_clear();
	return options_parse(options, command, count, (char *const *)words);
}

static const char *config_file(const char *text)
{
	return test_write_text(test_format("%s/kiosk.conf", test_folder()), text);
}

static char *source_text(const char *name)
{
	char *text;
	size_t size;
	assert_int_equal(file_read(AT_FDCWD, test_source(name), MIB, &text, &size), 0);
	return text;
}

static void both_forms_and_repeats_are_read(void **)
{
	struct options options;
	assert_int_equal(PARSE(&options, COMMAND_SHOT, "--pack", "a", "my world", "--pack=b",
			       "--pack", "c", "--camera", "-1.5,64,2e3,450,-90", "-o", "-",
			       "--size=640X480", "--without", "merge,io-uring", "--time", "18:00",
			       "--color", "HDR"),
			 0);
	const struct settings *settings = &options.settings;
	assert_string_equal(settings->world, "my world");
	assert_int_equal(settings->packs.count, 3);
	assert_string_equal(settings->packs.items[0], "a");
	assert_string_equal(settings->packs.items[2], "c");
	const struct camera *camera = &settings->cameras.items[0];
	assert_true(camera->x == -1.5 && camera->z == 2000 && camera->yaw == 90);
	assert_string_equal(options.out, "-");
	assert_int_equal(settings->size.height, 480);
	assert_int_equal(settings->without, STAGE_MERGE | STAGE_IO_URING);
	assert_int_equal(settings->time, 12000);
	assert_int_equal(settings->color, TARGET_HDR);
	assert_int_equal(settings->distance, SETTING_UNSET);
	options_finish(&options);
}

static void bad_arguments_are_named(void **)
{
	static const char *const rows[][3] = {
		{"--nonsense", nullptr, "--nonsense is not an option"},
		{"--blocks", nullptr, "not an option of this command"},
		{"--distance", nullptr, "needs a value"},
		{"--distance", "97", "from 0 to 96"},
		{"--distance", "8.5", "whole number"},
		{"--distance", "8 chunks", "whole number"},
		{"--fov", "nan", "from 1 to 170"},
		{"--fov", "70,5", "a number"},
		{"--camera", "1,2,3", "X,Y,Z,YAW,PITCH"},
		{"--camera", "1,2,3,0,91", "pitch from -90 to 90"},
		{"--camera", "1,5 2 3 4", "X,Y,Z,YAW,PITCH"},
		{"--camera", "1e9,0,0,0,0", "30000000"},
		{"--size", "0x10", "WIDTHxHEIGHT"},
		{"--size", "-5x10", "WIDTHxHEIGHT"},
		{"--mode", "big", "WIDTHxHEIGHT@HZ"},
		{"--without", "merge,fog", "entity-culling"},
		{"--rotate", "45", "auto 0 90 180 270"},
		{"--time", "25:00", "HH:MM"},
		{"--time", "6.000", "ticks"},
		{"--screen-off", "22:00", "two times"},
		{"--mod-set", "height=4", "MOD.KEY=VALUE"},
		{"--kiosk=maybe", nullptr, "yes or no"},
		{"New", "World", "put quotes"},
	};
	for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
		struct options options;
		assert_int_equal(PARSE(&options, COMMAND_RUN, rows[i][0], rows[i][1]), -EINVAL);
		assert_int_equal(test_log_count(""), 1);
		assert_int_equal(test_log_count(rows[i][2]), 1);
		options_finish(&options);
	}
}

static void a_config_reads_the_same_however_it_was_saved(void **)
{
	static const char *const texts[] = {
		"version = 1\nworld = /w/New World #2\ndistance = 9\nscreen-off = 22:00-6:30\n",
		"\xef\xbb\xbfworld=/w/New World #2\r\ndistance=9\r\nscreen-off=22:00-06:30",
		"world = /w/New World #2\rdistance = 9\rscreen-off = 22:00 - 06:30\r",
		("  World = \"/w/New World #2\" # mine\n\tDISTANCE = 9 ; chunks\n\n"
		 "  screen_off: '22:00-06:30'  \n"),
	};
	for (size_t i = 0; i < ARRAY_LEN(texts); i++) {
		struct options options;
		assert_int_equal(PARSE(&options, COMMAND_RUN, "--config", config_file(texts[i])),
				 0);
		assert_string_equal(options.settings.world, "/w/New World #2");
		assert_int_equal(options.settings.distance, 9);
		assert_int_equal(options.settings.screen_off.from, 22 * 60);
		assert_int_equal(options.settings.screen_off.to, 6 * 60 + 30);
		options_finish(&options);
	}
}

static void the_command_line_wins_over_the_config(void **)
{
	const char *path = config_file("world = save\npack = a\npack = b\nmod = m.so\nfov = 50\n"
				       "far = 20\nkiosk = yes\n[mod.cutaway]\nheight = 60\n");
	struct options options;
	assert_int_equal(PARSE(&options, COMMAND_SHOT, "--fov=60", "--pack=c", "--config", path,
			       "--mod-set=cutaway.height=70"),
			 0);
	const struct settings *settings = &options.settings;
	assert_true(settings->fov == 60);
	assert_int_equal(settings->far_distance, 20);
	assert_false(settings->display.kiosk);
	assert_int_equal(settings->packs.count, 1);
	assert_string_equal(settings->packs.items[0], "c");
	int folder_length = (int)(strrchr(path, '/') - path);
	assert_string_equal(settings->world, test_format("%.*s/save", folder_length, path));
	assert_int_equal(settings->mod_settings.count, 2);
	assert_string_equal(settings->mod_settings.items[0], "cutaway.height=60");
	assert_string_equal(settings->mod_settings.items[1], "cutaway.height=70");
	options_finish(&options);
}

static void config_errors_name_their_line(void **)
{
	const char *const rows[][2] = {
		{"fov = 60\r\n\r\ndistanse = 4", "conf:3: \"distanse\" is not an option"},
		{"", "conf: the file is empty"},
		{"fov = wide", "conf:1: fov \"wide\": expected a number"},
		{"fov = 60\nfov = 70", "conf:2: fov is also set on line 1"},
		{"# note\nkiosk", "conf:2: expected \"key = value\""},
		{"version = 2", "conf:1: version \"2\" is unknown"},
		{"config = other", "conf:1: \"config\" is not an option"},
		{"[display]\nmode = 1x1", "conf:2: [display] is unknown"},
		{"world =", "conf:1: world \"\": expected a path"},
		{test_format("\nworld = %5000s", "x"), "conf:2: the line is over the limit"},
	};
	for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
		struct options options;
		assert_int_equal(PARSE(&options, COMMAND_RUN, "--config", config_file(rows[i][0])),
				 -EBADMSG);
		assert_int_equal(test_log_count(""), 1);
		assert_int_equal(test_log_count(rows[i][1]), 1);
		options_finish(&options);
	}
	struct options options = {};
	assert_int_equal(config_parse(&options, "wide", "\xff\xfe#\0\n\0", 6), -EBADMSG);
	assert_int_equal(test_log_count("wide:1: this is not UTF-8"), 1);
}

static void the_example_config_is_valid_with_every_line_switched_on(void **)
{
	char *text = source_text("data/voxkiosk.conf");
	for (char *at = text; (at = strstr(at, "\n#")); at++) {
		at[1] = at[2] == ' ' ? '#' : ' ';
	}
	struct options options;
	assert_int_equal(PARSE(&options, COMMAND_RUN, "--config", config_file(text)), 0);
	assert_int_equal(options.settings.display.rotate, 90);
	assert_int_equal(options.settings.mod_settings.count, 1);
	options_finish(&options);
	free(text);
}

static void assert_words_in(const char *page, const char *words)
{
	for (const char *word = words; word && *word; word += strspn(word, " ")) {
		int length = (int)strcspn(word, " ");
		if (!strstr(page, test_format("*%.*s*", length, word)) && *word > '9') {
			fail_msg("the manual lacks *%.*s*", length, word);
		}
		word += length;
	}
}

static void the_manual_is_in_step_with_the_options(void **)
{
	char *page = source_text("man/voxkiosk.1.scd");
	for (const struct option *option = option_table; option->name; option++) {
		const char *letter = option->letter ? test_format("*-%c*, ", option->letter) : "";
		const char *entry = test_format("\n\n%s*--%s*%s", letter, option->name,
						option->value ? " _" : "\n");
		if (!strstr(page, entry)) {
			fail_msg("the manual has no entry for --%s", option->name);
		}
		assert_words_in(page, option->choices);
	}
	for (const char *at = page; (at = strstr(at, "*--")); at++) {
		size_t length = strcspn(at + 3, "*");
		if (!option_find(at + 3, length) && strncmp(at, "*--key*", 7) != 0) {
			fail_msg("the manual's --%.*s is no option", (int)length, at + 3);
		}
	}
	assert_words_in(page, REQUEST_COMMANDS);
	assert_words_in(page, BENCH_STAGES " run shot record info outputs bench ctl");
	free(page);
}

static void help_version_and_usage_errors_have_their_exit_status(void **)
{
	struct test_output help = test_voxkiosk("shot", "--help", nullptr);
	assert_int_equal(help.status, 0);
	assert_non_null(strstr(help.out, "--stats FILE"));
	assert_null(strstr(help.out, "--kiosk"));
	assert_non_null(strstr(test_voxkiosk("outputs", "-h", nullptr).out, "outputs [OPTION]"));
	assert_non_null(strstr(test_voxkiosk("--version", nullptr).out, "voxkiosk "));
	static const char *const wrong[][3] = {{"shot"},          {"bench"},
					       {"bench", "warp"}, {"record", "-o", "a.mp4"},
					       {"--fov", "0"},    {"outputs", "x"}};
	for (size_t i = 0; i < ARRAY_LEN(wrong); i++) {
		struct test_output output =
			test_voxkiosk(wrong[i][0], wrong[i][1], wrong[i][2], nullptr);
		assert_int_equal(output.status, EXIT_USAGE);
		assert_string_equal(output.out, "");
		assert_ptr_equal(strchr(output.err, '\n'), output.err + strlen(output.err) - 1);
	}
	assert_int_equal(test_voxkiosk("--config", config_file("fov = 0"), nullptr).status, 1);
}

static void bash_completes_commands_options_and_choices(void **)
{
	static const char *const rows[][2] = {
		{"re", "record"},
		{"shot --di", "--dimension --distance"},
		{"--color f", "float"},
		{"run --rotate = 2", "270"},
		{"bench d", "decode display"},
		{"ctl s", "status screenshot set-block"},
		{"shot some", ""},
	};
	static const char script[] =
		". \"$1\"; read -ra COMP_WORDS <<<\"voxkiosk $3\"; COMP_CWORD=$((${#COMP_WORDS[@]} "
		"- 1));"
		"_voxkiosk \"$2\" \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\";"
		"[ \"${COMPREPLY[*]}\" = \"$4\" ] || { echo \"$3: ${COMPREPLY[*]}\"; exit 1; }";
	for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
		pid_t child = fork();
		if (child == 0) {
			execlp("bash", "bash", "-c", script, "bash",
			       test_source("data/voxkiosk.bash"), test_built("voxkiosk"),
			       rows[i][0], rows[i][1], nullptr);
			_exit(127);
		}
		int status;
		assert_int_equal(waitpid(child, &status, 0), child);
		assert_int_equal(status, 0);
	}
}

static void ctl_takes_any_position_and_knows_socket_none(void **)
{
	struct test_output output = test_voxkiosk("ctl", "goto", "-.5,70,-3", "--config",
						  config_file("socket = none"), nullptr);
	assert_int_equal(output.status, 1);
	assert_non_null(strstr(output.err, "nothing to talk to"));
}

static void control_requests_are_checked(void **)
{
	struct request request = {.camera.yaw = 33};
	const char *line = "GOTO -1 2.5 3\r\n";
	assert_null(request_parse(&request, line, strlen(line)));
	assert_true(request.camera.x == -1 && request.camera.y == 2.5 && request.camera.yaw == 33);
	line = "set-block -0.5, 2, 3 stairs[half=top, facing=west]";
	assert_null(request_parse(&request, line, strlen(line)));
	assert_int_equal(request.pos.x, -1);
	assert_string_equal(request.text, "stairs[half=top, facing=west]");
	line = "tour a b.tour\nbody";
	assert_null(request_parse(&request, line, strlen(line)));
	assert_string_equal(request.text, "a b.tour");
	assert_int_equal(request.body_size, 4);

	const char *const wrong[] = {"",
				     "dance",
				     "goto 1,2",
				     "goto inf,0,0",
				     "time",
				     "dimension",
				     "reload world",
				     "set-block 1,2,3",
				     "quit now",
				     "set-block stone",
				     test_format("tour %5000s", "")};
	for (size_t i = 0; i < ARRAY_LEN(wrong); i++) {
		assert_non_null(request_parse(&request, wrong[i], strlen(wrong[i])));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(both_forms_and_repeats_are_read),
		cmocka_unit_test(bad_arguments_are_named),
		cmocka_unit_test(a_config_reads_the_same_however_it_was_saved),
		cmocka_unit_test(the_command_line_wins_over_the_config),
		cmocka_unit_test(config_errors_name_their_line),
		cmocka_unit_test(the_example_config_is_valid_with_every_line_switched_on),
		cmocka_unit_test(the_manual_is_in_step_with_the_options),
		cmocka_unit_test(help_version_and_usage_errors_have_their_exit_status),
		cmocka_unit_test(bash_completes_commands_options_and_choices),
		cmocka_unit_test(ctl_takes_any_position_and_knows_socket_none),
		cmocka_unit_test(control_requests_are_checked),
	};
	return test_main(tests);
}
