#include "tests/support/kiosk.h"
#include "tests/support/stage.h"

#include "base/file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#define EXIT_LINE "exit status "
/* The guest's CPU has no AVX or FMA, so llvmpipe rounds a little differently there. */
constexpr int CHANNEL_TOLERANCE = 2;
constexpr double MAX_DIFFERENT_SHARE = 0.002;

static struct {
	const char *log_path;
	char *log; /* as last read */
	size_t seen_bytes;
} kiosk;

const char *kiosk_scene(const char *more)
{
	return test_format("%s --pack builtin --camera -152,72,-118,110,25 --distance 1 --far 0 "
			   "--time 6000 %s",
			   test_fixture("forest-1.19"), more);
}

static const char *read_log(void)
{
	size_t size;
	free(kiosk.log);
	kiosk.log = nullptr;
	assert_int_equal(file_read(AT_FDCWD, kiosk.log_path, 64 * MIB, &kiosk.log, &size), 0);
	return kiosk.log;
}

size_t kiosk_log_count(const char *text)
{
	const char *log = read_log();
	size_t count = 0;
	for (const char *at = log; (at = strstr(at, text)); at++) {
		count++;
	}
	return count;
}

static bool find_next(const char *text)
{
	const char *log = read_log();
	const char *found = strstr(log + kiosk.seen_bytes, text);
	bool ended = strstr(log, EXIT_LINE) || strstr(log, "error: ");
	if (found) {
		kiosk.seen_bytes = (size_t)(found - log) + strlen(text);
	} else if (ended) {
		print_error("%s", log + kiosk.seen_bytes);
	}
	if (!found && ended) {
		fail_msg("it failed without logging \"%s\"", text);
	}
	return found;
}

void kiosk_expect(const char *text)
{
	for (int64_t deadline_ns = clock_now_ns() + VM_PATIENCE_S * NS_PER_S; !find_next(text);) {
		vm_pause(deadline_ns, text);
	}
}

int kiosk_end(const char *signal_name)
{
	if (signal_name) {
		vm_shell("kill -%s $pid", signal_name);
	}
	VM_UNTIL(kiosk_log_count(EXIT_LINE));
	const char *log = read_log();
	long status = strtol(strstr(log, EXIT_LINE) + strlen(EXIT_LINE), nullptr, 10);
	return (int)status;
}

void kiosk_start(const char *name, const char *arguments)
{
	if (kiosk.log_path && !kiosk_log_count(EXIT_LINE)) {
		kiosk_end("KILL");
	}
	vm_shell("start %s %s", name, arguments);
	kiosk.log_path = vm_path(test_format("%s.log", name));
	kiosk.seen_bytes = 0;
}

struct image kiosk_shot(const char *arguments)
{
	const char *path = vm_path("shot.png");
	const char *word[25] = {};
	const char *rest = arguments;
	for (size_t i = 0; *rest; i++) {
		assert_true(i + 1 < ARRAY_LEN(word));
		size_t length = strcspn(rest, " ");
		word[i] = test_format("%.*s", (int)length, rest);
		rest += length + strspn(rest + length, " ");
	}
#define FOUR(i) word[i], word[(i) + 1], word[(i) + 2], word[(i) + 3]
	struct test_output output = test_voxkiosk("shot", "-o", path, FOUR(0), FOUR(4), FOUR(8),
						  FOUR(12), FOUR(16), FOUR(20), nullptr);
	if (output.status != 0) {
		fail_msg("shot %s: %s", arguments, output.err);
	}
	return stage_read_png(path);
}

double kiosk_difference(const struct image *a, const struct image *b)
{
	if (a->width != b->width || a->height != b->height) {
		return 1;
	}
	size_t count = (size_t)a->width * a->height;
	size_t different = 0;
	for (size_t i = 0; i < count * 4; i += 4) {
		int most = 0;
		for (size_t channel = i; channel < i + 3; channel++) {
			most = MAX(most, abs(a->pixels[channel] - b->pixels[channel]));
		}
		different += most > CHANNEL_TOLERANCE;
	}
	return (double)different / (double)count;
}

static bool screen_matches(uint32_t head, const struct image *expected)
{
	struct image screen = vm_screen(head);
	double difference = kiosk_difference(&screen, expected);
	image_finish(&screen);
	if (difference <= MAX_DIFFERENT_SHARE) {
		print_message("head %u matches but for %.4f%% of its pixels\n", head,
			      difference * 100);
	}
	assert_int_equal(kiosk_log_count(EXIT_LINE), 0);
	return difference <= MAX_DIFFERENT_SHARE;
}

void kiosk_expect_screen(uint32_t head, const struct image *expected)
{
	VM_UNTIL(screen_matches(head, expected));
}

void kiosk_expect_shot(uint32_t head, const char *arguments)
{
	struct image shot = kiosk_shot(arguments);
	kiosk_expect_screen(head, &shot);
	image_finish(&shot);
}
