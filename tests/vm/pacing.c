/*
 * vkms, the one virtual device with vblanks. An emulated CPU cannot draw at 60 Hz, and so would
 * never wait; the kernel is given a narrow mode of 1.94 Hz, in which it must.
 */
#include "tests/support/kiosk.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#define SLOW_MODE "24x700@1.94"
constexpr double PERIOD_MS = 1000 / 1.94;
/* Looking up, there is next to nothing to draw. */
#define SKY "--pack builtin --camera 0,300,0,0,-60 --distance 1 --far 0 --time 6000"

static void boot(void)
{
	vm_boot("pacing", "--gpu vkms --append video=Virtual-1:24x700MR@2");
}

static void it_sleeps_between_flips(void **)
{
	boot();
	kiosk_start("idle", SKY " --mode " SLOW_MODE);
	kiosk_expect("view complete");
	/* Counted, not timed: a busy loop would go round hundreds of times for each flip. */
	char *counts = (char *)vm_shell("count_waits 4");
	long commits = strtol(counts, &counts, 10);
	long waits = strtol(counts, &counts, 10);
	print_message("%ld turns of the loop for %ld commits\n", waits, commits);
	assert_in_range(waits, commits - 1, 20 * commits);
	assert_int_equal(kiosk_end("TERM"), 0);
	assert_int_equal(kiosk_log_count("Device or resource busy"), 0);
}

static void flips_come_a_whole_number_of_vblanks_apart(void **)
{
	boot();
	const char *text = vm_shell("voxkiosk bench display " SKY " --mode " SLOW_MODE
				    " --frames 10 --json 2>/out/bench.log");
	print_message("%s", text);
	json_t *result = json_loads(text, 0, nullptr);
	double flips, missed, slowest_ms;
	assert_int_equal(json_unpack(result, "{sF sF sF}", "flips", &flips, "missed_flips", &missed,
				     "flip_ms_p99", &slowest_ms),
			 0);
	json_decref(result);
	assert_true(flips == 10);
	double vblanks = slowest_ms / PERIOD_MS;
	assert_true(vblanks > 0.9 && fabs(vblanks - round(vblanks)) < 0.1);
	assert_true((missed > 0) == (vblanks > 1.5));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_sleeps_between_flips),
		cmocka_unit_test(flips_come_a_whole_number_of_vblanks_apart),
	};
	int status = test_main(tests);
	vm_shut_down();
	return status;
}
