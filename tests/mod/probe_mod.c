/* A mod that follows a script, through the bare ABI. */
#include "probe_script.h"

/* Nothing in it is zero, so that all of it is in the file. */
union {
	struct probe_script script;
	struct {
		char mark[32];
		uint8_t rest[sizeof(struct probe_script) - 32];
	} filler;
} volatile probe = {.filler = {PROBE_MARK ".....", {[0 ... sizeof(struct probe_script) - 33] = 1}}};

static int32_t kept[PROBE_STEPS];

struct run {
	struct vox_call *call;
	const uint8_t *input;
	int32_t results[PROBE_STEPS];
	uint8_t reply[PROBE_REPLY_BYTES];
};

static uint32_t word(const struct run *run, struct probe_word from, uint32_t otherwise)
{
	if (from.source == FROM_INPUT || from.source == FROM_REPLY) {
		const uint8_t *bytes = from.source == FROM_INPUT ? run->input : run->reply;
		__builtin_memcpy(&otherwise, bytes + from.at, sizeof(otherwise));
	}
	return from.source == FROM_RESULT ? (uint32_t)run->results[from.at] : otherwise;
}

static void report(struct vox_call *call, int32_t value)
{
	char text[24] = "saw ";
	size_t used = 4;
	if (value < 0) {
		text[used++] = '-';
		value = -value;
	}
	for (int32_t unit = 1'000'000'000; unit; unit /= 10) {
		if (value >= unit || unit == 1) {
			text[used++] = (char)('0' + value / unit % 10);
		}
	}
	text[used] = '.';
	vox_log(call, VOX_LOG_INFO, text);
}

static uint32_t recurse(uint32_t depth)
{
	uint32_t (*volatile again)(uint32_t) = recurse;
	return depth ? again(depth - 1) ^ depth : 0;
}

static int32_t ask(struct run *run, const struct probe_step *step, const uint8_t *data)
{
	uint64_t patched[PROBE_PATCH_BYTES / 8];
	if (step->patch.source) {
		uint32_t value = word(run, step->patch, 0);
		__builtin_memcpy(patched, data, step->size);
		__builtin_memcpy((uint8_t *)patched + step->patch_offset, &value, sizeof(value));
		data = (const uint8_t *)patched;
	}
	uint32_t argument = word(run, step->argument_from, step->argument);
	int32_t result = 0;
	for (uint32_t i = 0; i <= step->repeat; i++) {
		result = vox_host(run->call, step->op, argument, data, step->size, run->reply,
				  step->out_size);
	}
	return result;
}

static int misbehave(struct vox_call *call, const struct probe_step *step)
{
	switch (step->op) {
	case PROBE_PANIC:
		return vox_panic(call, "on purpose");
	case PROBE_TRAP:
#ifdef __wasm__
		return *(volatile int *)0x7ffffff0;
#else
		return 77;
#endif
	case PROBE_LOOP:
		for (volatile int forever = 1; forever;) {
		}
		return VOX_OK;
	case PROBE_RECURSE:
		recurse(step->argument);
		return VOX_OK;
	case PROBE_ABORT:
		__builtin_trap();
	case PROBE_WILD_BUFFER:
		vox_host(call, VOX_OP_LOG, 0,
			 (const void *)(sizeof(void *) == 4 ? ~(uintptr_t)15 : 0), 32, nullptr, 0);
		return VOX_OK;
	default:
		return VOX_OK;
	}
}

VOX_EXPORT int32_t vox_mod_entry(struct vox_call *call, uint32_t hook, const void *input)
{
	const struct probe_script *volatile opaque = (const struct probe_script *)&probe.script;
	const struct probe_script *script = opaque;
	if (hook == VOX_HOOK_DESCRIBE) {
		vox_send(call, VOX_OP_DESCRIBE, &script->manifest, 1, sizeof(script->manifest));
		return VOX_OK;
	}
	const struct vox_section *section = input;
	int elsewhere = hook >= VOX_HOOK_VISIBILITY && hook <= VOX_HOOK_RECIPE &&
			(section->x || section->y || section->z);
	struct run run;
	run.call = call;
	run.input = input;
	for (uint32_t i = 0; i < script->step_count; i++) {
		const struct probe_step *step = &script->steps[i];
		run.results[i] = step->hook == VOX_HOOK_SETUP || step->keeps ? kept[i] : 0;
		if (step->hook != hook || (elsewhere && !step->everywhere) ||
		    word(&run, step->only_if, step->equals) != step->equals) {
			continue;
		}
		if (step->op < PROBE_NOTHING) {
			run.results[i] = ask(&run, step, script->data + step->data_offset);
		} else {
			int status = misbehave(call, step);
			if (status != VOX_OK) {
				return status;
			}
		}
		if (hook == VOX_HOOK_SETUP || step->keeps) {
			kept[i] = run.results[i];
		}
		if (step->report.source) {
			report(call, (int32_t)word(&run, step->report, 0));
		}
	}
	return VOX_OK;
}
