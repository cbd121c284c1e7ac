/* `voxkiosk run` in the VM of vm.h, and what it should put on the screen. */
#pragma once

#include "tests/support/vm.h"

/* The arguments for a small, still scene, followed by `more`. */
const char *kiosk_scene(const char *more);

/* Ends the last one if it still runs. The log is NAME.log. */
void kiosk_start(const char *name, const char *arguments);
/* Waits for a line with `text`, later than the last one waited for. */
void kiosk_expect(const char *text);
size_t kiosk_log_count(const char *text);
/* Sends it a signal, unless that is nullptr, and waits for its exit status. */
int kiosk_end(const char *signal_name);

/* What `voxkiosk shot` draws on the host. The caller frees it. */
struct image kiosk_shot(const char *arguments);
/* The share of pixels that differ visibly; 1 if the sizes do. */
double kiosk_difference(const struct image *a, const struct image *b);
/* Waits until that head's scanout matches. */
void kiosk_expect_screen(uint32_t head, const struct image *expected);
/* The same, for the shot with these arguments. */
void kiosk_expect_shot(uint32_t head, const char *arguments);
