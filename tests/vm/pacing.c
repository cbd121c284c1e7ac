/*
 * vkms, the one virtual device with vblanks. An emulated CPU cannot draw at 60 Hz, and so would
 * never wait; the kernel is given a narrow mode of 1.94 Hz, in which it must.
 */
#include "tests/support/kiosk.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

#define SLOW_MODE "24x700@1.94"
#define PERIOD_MS (1000 / 1.94)
/* Looking up, there is next to nothing to draw. */
#define SKY "--pack builtin --camera 0,300,0,0,-60 --distance 1 --far 0 --time 6000"

static void boot(void)
{
	vm_boot("pacing", "--gpu vkms --append video=Virtual-1:24x700MR@2");
}

/* The share of the next two seconds for which the guest's one CPU has nothing to do. */
static double idle_share(void)
{
	char *text = (char *)vm_shell("cat /proc/uptime; sleep 2; cat /proc/uptime");
	double wall = -strtod(text, &text);
	double idle = -strtod(text, &text);
	wall += strtod(text, &text);
	idle += strtod(text, &text);
	print_message("%.0f%% idle\n", 100 * idle / wall);
	return idle / wall;
}

static void it_sleeps_between_flips(void **state)
{
	(void)state;
	boot();
	kiosk_start("idle", SKY " --mode " SLOW_MODE);
	kiosk_expect("view complete");
	/* A busy host stretches some seconds' work; a busy loop would fill every one. */
	VM_UNTIL(idle_share() > 0.1);
	assert_int_equal(kiosk_end("TERM"), 0);
	assert_int_equal(kiosk_log_count("Device or resource busy"), 0);
}

static void flips_come_a_whole_number_of_vblanks_apart(void **state)
{
	(void)state;
	boot();
	const char *text = vm_shell("voxkiosk bench display " SKY " --mode " SLOW_MODE
				    " --frames 10 --json 2>/out/bench.log");
	print_message("%s", text);
	json_t *result = json_loads(text, 0, NULL);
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
