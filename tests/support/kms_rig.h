/* kms/ on the fake machine, with a stand-in for the client that presents whenever it may. */
#pragma once

#include "base/clock.h"
#include "kms/kms.h"
#include "tests/support/fake_kms.h"
#include "tests/support/test.h"

struct rig_screen {
	struct kms_output *output;
	void *surface;
	uint32_t configures, shown;
};

struct rig {
	struct loop *loop;
	struct kms *kms;
	struct kms_options options;
	struct rig_screen screens[KMS_MAX_OUTPUTS];
	uint32_t cards_added, cards_removed;
	uint32_t wakeups;
	int failure;
	bool fences;      /* frames come with one */
	bool mod_refuses; /* the next configure */
};

extern struct rig rig;

/* The tear-down checks that nothing is left on the machine. */
#define RIG_TEST(test) cmocka_unit_test_setup_teardown(test, rig_set_up, rig_tear_down)
int rig_set_up(void **state);
int rig_tear_down(void **state);

/* Makes the card present, with a monitor whose modes are 1920x1080 (preferred) and 1280x720. */
struct fake_port *rig_plug(size_t card, size_t port);
/* Uses `rig.options`. */
void rig_start(void);
void rig_stop(void);
/* One turn of the client's loop. Fails the test once `deadline_ns` has passed. */
void rig_step(int64_t deadline_ns);
/* Runs for that long, to show that something does not happen. */
void rig_idle(int64_t duration_ms);
/* Runs until that screen has shown `count` more frames. */
void rig_show(size_t screen, uint32_t count);

#define RIG_UNTIL(condition)                                                                       \
	for (int64_t deadline_ns = clock_now_ns() + 60 * NS_PER_S; !(condition);) {                \
		rig_step(deadline_ns);                                                             \
	}
