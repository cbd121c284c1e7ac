/* Hundreds of VT switches and hotplugs under one process. Run by scripts/soak-display. */
#include "tests/support/kiosk.h"

#include <stdlib.h>

constexpr int ROUNDS = 200;
constexpr int WARM_ROUNDS = 20;
constexpr int MAX_GROWTH_KIB = 2048;

struct usage {
	long anonymous_kib, descriptors, threads, framebuffers, mapped_buffers;
};

static struct usage measure(uint32_t round)
{
	kiosk_expect_shot(0, kiosk_scene("--size 96x200"));
	char *text = (char *)vm_shell("usage_of_program");
	struct usage usage;
	usage.anonymous_kib = strtol(text, &text, 10);
	usage.descriptors = strtol(text, &text, 10);
	usage.threads = strtol(text, &text, 10);
	usage.framebuffers = strtol(text, &text, 10);
	usage.mapped_buffers = strtol(text, &text, 10);
	print_message(
		"round %u: %ld KiB, %ld descriptors, %ld threads, %ld framebuffers, %ld maps\n",
		round, usage.anonymous_kib, usage.descriptors, usage.threads, usage.framebuffers,
		usage.mapped_buffers);
	return usage;
}

static void disturb(uint32_t round)
{
	vm_shell("chvt 2");
	kiosk_expect("paused while another VT");
	vm_shell("chvt 1");
	kiosk_expect("Virtual-1: mode set");
	uint32_t head = round % 2;
	if (head == 0) {
		vm_plug(0, 0, 0);
		kiosk_expect("Virtual-1 is unplugged");
		vm_plug(0, 96, 200);
		kiosk_expect("Virtual-1: mode set");
	} else {
		vm_plug(1, (uint16_t)(80 + round % 5 * 16), 200);
		kiosk_expect("Virtual-2: mode set");
		vm_plug(1, 0, 0);
		kiosk_expect("Virtual-2 is unplugged");
	}
}

static void resources_level_off(void **)
{
	vm_boot("soak", "--udev --size 96x200");
	vm_shell("use_seatd");
	kiosk_start("soak", kiosk_scene(""));
	kiosk_expect("view complete");
	struct usage warm = {};
	struct usage now = {};
	for (uint32_t round = 1; round <= ROUNDS; round++) {
		disturb(round);
		now = round % WARM_ROUNDS == 0 ? measure(round) : now;
		warm = round == WARM_ROUNDS ? now : warm;
	}
	assert_true(now.anonymous_kib <= warm.anonymous_kib + MAX_GROWTH_KIB);
	assert_true(now.descriptors <= warm.descriptors);
	assert_true(now.threads <= warm.threads);
	assert_in_range(now.framebuffers, 1, 5);
	assert_in_range(now.mapped_buffers, 0, 4);
	assert_int_equal(kiosk_end("TERM"), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(resources_level_off)};
	int status = test_main(tests);
	vm_shut_down();
	return status;
}
