/* What the probe mod is to do. A test writes it into a copy of the built mod, of either kind. */
#pragma once

#include <voxkiosk/mod.h>

#define PROBE_MARK "the probe's script follows"
constexpr int PROBE_STEPS = 48;
constexpr int PROBE_DATA_BYTES = 73728;
constexpr int PROBE_REPLY_BYTES = 16384;
constexpr int PROBE_PATCH_BYTES = 2048;

/* Besides enum vox_op. */
enum probe_op {
	PROBE_NOTHING = 1000,
	PROBE_PANIC,
	PROBE_TRAP, /* natively, where a crash is fatal, an unknown status */
	PROBE_LOOP,
	PROBE_RECURSE,
	PROBE_ABORT,
	PROBE_WILD_BUFFER
};

enum probe_source {
	FROM_NOWHERE,
	FROM_RESULT, /* of the step `at`: in this call, in setup, or as it was kept */
	FROM_INPUT,  /* the word at that offset of the hook's input */
	FROM_REPLY   /* likewise, of the last reply */
};

struct probe_word {
	uint32_t source, at;
};

struct probe_step {
	uint32_t hook, op, argument;
	uint32_t out_size;
	uint32_t repeat;     /* further times */
	uint32_t everywhere; /* else a terrain hook takes it only in section 0,0,0 */
	uint32_t keeps;      /* its result, for later calls */
	struct probe_word only_if;
	uint32_t equals;
	struct probe_word argument_from;
	struct probe_word patch; /* put into the data at `patch_offset` */
	uint32_t patch_offset;
	struct probe_word report; /* logged as "saw N" after the step */
	uint32_t data_offset, size;
};

struct probe_script {
	char mark[32];
	struct vox_manifest manifest;
	uint32_t step_count;
	struct probe_step steps[PROBE_STEPS];
	alignas(8) uint8_t data[PROBE_DATA_BYTES];
};
