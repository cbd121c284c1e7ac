#include "tests/support/test.h"

#include "base/clock.h"
#include "base/memory.h"
#include "client/governor.h"

#include <math.h>

constexpr int64_t REFRESH_NS = NS_PER_S / 60;

/* A model machine, whose frames and memory grow with the area that is drawn. */
struct machine {
	double fits_chunks; /* the distance whose frame takes one refresh */
	double bytes_per_square_chunk;
	struct governor governor;
	struct flip_meter flips;
	int64_t now_ns;
};

static void run_for(struct machine *machine, int64_t seconds)
{
	static const struct screen screen = {.refresh_ns = REFRESH_NS};
	struct governor *governor = &machine->governor;
	for (int64_t end_ns = machine->now_ns + seconds * NS_PER_S; machine->now_ns < end_ns;) {
		double before = governor->reach;
		double area = ceil(before) * ceil(before);
		int64_t took_ns = (int64_t)ceil(area / pow(machine->fits_chunks, 2)) * REFRESH_NS;
		machine->now_ns += took_ns;
		governor->used_bytes = (uint64_t)(area * machine->bytes_per_square_chunk);
		governor_flip(governor, flip_meter_add(&machine->flips, &screen, machine->now_ns),
			      false);
		governor_glide(governor, (double)took_ns / NS_PER_S);
		assert_true(fabs(governor->reach - before) <= 4.001 * (double)took_ns / NS_PER_S);
	}
}

static void it_settles_on_what_holds_the_refresh_rate(void **)
{
	static const double rows[][2] = {{100, 32}, {20.5, 20}, {12.5, 12}, {8.2, 8}, {2, 6}};
	for (size_t i = 0; i < ARRAY_LEN(rows); i++) {
		struct machine machine = {.fits_chunks = rows[i][0]};
		governor_init(&machine.governor, 12, UINT64_MAX / 2);
		run_for(&machine, 40);
		assert_true(fabs(machine.governor.reach - rows[i][1]) <= 1);
		run_for(&machine, 1200);
		machine.flips.flips = machine.flips.missed = 0;
		run_for(&machine, 3600);
		assert_true(rows[i][0] < 6 || machine.flips.missed * 500 < machine.flips.flips);
	}
}

static void it_follows_a_load_that_changes(void **)
{
	struct machine machine = {.fits_chunks = 100};
	governor_init(&machine.governor, 12, UINT64_MAX / 2);
	run_for(&machine, 60);
	machine.fits_chunks = 10.5;
	run_for(&machine, 20);
	assert_true(machine.governor.reach <= 11);
	machine.fits_chunks = 100;
	run_for(&machine, 120);
	assert_true(machine.governor.reach == GOVERNOR_HIGHEST);
	assert_true(governor_far(machine.governor.reach) == 128);
	assert_true(governor_far(12) == 12);
}

static void it_keeps_within_the_memory_budget(void **)
{
	struct machine machine = {.fits_chunks = 100, .bytes_per_square_chunk = MIB};
	governor_init(&machine.governor, 12, 300 * MIB);
	for (int second = 0; second < 100; second++) {
		run_for(&machine, 1);
		assert_true(machine.governor.used_bytes <= 300 * MIB);
	}
	assert_true(machine.governor.reach >= 16);
	machine.governor.budget_bytes = 70 * MIB;
	run_for(&machine, 30);
	assert_true(machine.governor.reach == 8);
	assert_true(memory_budget_bytes() > 16 * MIB);
}

static void each_screen_counts_its_own_missed_flips(void **)
{
	struct screen screens[2] = {{.refresh_ns = 10 * NS_PER_MS}, {.refresh_ns = 30 * NS_PER_MS}};
	struct flip_meter meter = {};
	static const int64_t flips[][2] = {{0, 100}, {1, 101}, {0, 110}, {0, 121},
					   {1, 131}, {0, 150}, {1, 161}};
	for (size_t i = 0; i < ARRAY_LEN(flips); i++) {
		flip_meter_add(&meter, &screens[flips[i][0]], flips[i][1] * NS_PER_MS);
	}
	assert_int_equal(meter.flips, 7);
	assert_int_equal(meter.missed, 2);
	flip_meter_resume(&meter);
	assert_int_equal(flip_meter_add(&meter, screens, 900 * NS_PER_MS).missed, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_settles_on_what_holds_the_refresh_rate),
		cmocka_unit_test(it_follows_a_load_that_changes),
		cmocka_unit_test(it_keeps_within_the_memory_budget),
		cmocka_unit_test(each_screen_counts_its_own_missed_flips),
	};
	return test_main(tests);
}
