/* A mod's code, native or wasm. Above this the two kinds are one. */
#pragma once

#include "mod/call.h"

struct mod_code {
	/*
	 * Runs vox_mod_entry on the thread of `call->lane`. -EFAULT after a trap, or -ENOMEM, with
	 * the reason in `call->why`.
	 */
	int (*call)(struct mod_code *code, struct mod_call *call, const void *input, size_t size,
		    int32_t *status);
	void (*destroy)(struct mod_code *code);
};

/* Both copy the file's bytes, and give the reason for a failure. */
int native_open(struct mod_code **code, const char *path, const void *bytes, size_t size,
		char why[WIRE_WHY_BYTES]);
int wasm_open(struct mod_code **code, const void *bytes, size_t size, uint32_t lane_count,
	      char why[WIRE_WHY_BYTES]);
