/*
 * A real kernel with a KMS device, from ../shared/bin/kms-vm: one machine for a test program, with
 * a root shell in it. Waits poll, and fail the test after VM_PATIENCE_S. Logs and the last
 * screendump stay in build/tests/vm/NAME.out, which the guest sees as /out.
 */
#pragma once

#include "base/clock.h"
#include "base/image.h"
#include "tests/support/test.h"

constexpr int VM_PATIENCE_S = 300;

/* Boots on the first call; `options` go to kms-vm. Skips the test if there is no VM to be had. */
void vm_boot(const char *name, const char *options);
void vm_shut_down(void);
/* A host path for a file in the guest's /out. */
const char *vm_path(const char *name);
/* A path in the build folder that holds on both sides. */
const char *vm_built(const char *name);

/* Runs a command, which must succeed, with tests/vm/guest.sh's functions. Returns its output. */
PRINTF_LIKE(1) const char *vm_shell(const char *format, ...);
void vm_qmp(const char *command, const char *arguments_json);
/* `key` is one of QEMU's key codes: "w", "ret", "ctrl", "f2". */
void vm_key(const char *key, bool down);
/* Presses the keys, which have spaces between, and releases them in reverse. */
void vm_chord(const char *keys);
/*
 * Plugs in a monitor that prefers this size, of 64x200 or more; or with 0 unplugs it. Wait for one
 * change to show before making the next: the guest's driver loses one that comes too soon.
 */
void vm_plug(uint32_t head, uint16_t width, uint16_t height);
/* The caller finishes it. */
struct image vm_screen(uint32_t head);

/* Sleeps a little, or fails the test if it is past `deadline_ns`. */
void vm_pause(int64_t deadline_ns, const char *waiting_for);
#define VM_UNTIL(condition)                                                                        \
	for (int64_t deadline_ns = clock_now_ns() + VM_PATIENCE_S * NS_PER_S; !(condition);) {     \
		vm_pause(deadline_ns, #condition);                                                 \
	}
