/*
 * The atomic commits. Each returns 0 or a negative errno. One that fails changes nothing, nor does
 * a test, except that a plane found on another CRTC brings a sweep first.
 */
#pragma once

#include "kms/output.h"

/* Would commit_modeset() work? */
int commit_test(const struct output *output, uint32_t fb_id);
/* Sets the output's whole state, and switches off all that no output uses. Blocks until done. */
int commit_modeset(const struct output *output, uint32_t fb_id, int fence_fd);
/* Does not block. An event with `serial` follows when the buffer is on the screen. */
int commit_flip(const struct output *output, uint32_t fb_id, int fence_fd, uint64_t serial);
/* Only switches off all that no output uses. Blocks until done. */
int commit_sweep(const struct outputs *all);
