/*
 * Wasm modules. Each lane has an instance of its own, made when it is first needed and again after
 * a trap. The host's answers to the first setup are kept, and every later instance is set up from
 * those, so all begin alike and nothing is registered or logged twice.
 */
#include "mod/code.h"

#include "base/alloc.h"
#include "mod/engine.h"
#include "mod/meter.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A unit is about one instruction. The owner's share stops an endless loop in some milliseconds. */
constexpr int FUEL_OWNER = 10'000'000;
constexpr int FUEL_WORKER = 200'000'000;
constexpr int FUEL_SETUP = 200'000'000;
constexpr int FUEL_HOST_CALL = 500;
constexpr int BYTES_A_FUEL = 16;
constexpr int DEPTH_LIMIT = 512;
constexpr size_t TAPE_LIMIT_BYTES = 4 * MIB;

static_assert(WIRE_WHY_BYTES >= ENGINE_WHY_BYTES, "the engine writes into our reasons");
static_assert(WIRE_WHY_BYTES >= METER_WHY_BYTES, "so does the metering pass");

/* On the tape, its bytes follow it. */
struct answer {
	int32_t result;
	uint32_t size;
};

struct lane {
	struct wasm *wasm;
	struct engine_instance *instance;
	struct mod_call *call; /* nullptr while the instance starts */
	size_t played;
};

struct wasm {
	struct mod_code code;
	uint8_t *metered;
	size_t metered_size;
	bool set_up;
	uint8_t *tape;
	size_t tape_size, tape_capacity;
	uint32_t lane_count;
	struct lane lanes[];
};

static void record(struct wasm *wasm, struct mod_call *call, int32_t result, const void *reply)
{
	struct answer answer = {result, call->replied};
	size_t end = wasm->tape_size + sizeof(answer) + answer.size;
	if (end > TAPE_LIMIT_BYTES) {
		mod_refuse(call, "it asks more than 4 MiB of the host");
	} else if (alloc_reserve(&wasm->tape, &wasm->tape_capacity, end, 1) < 0) {
		mod_refuse_memory(call);
	} else {
		memcpy(wasm->tape + wasm->tape_size, &answer, sizeof(answer));
		memcpy(wasm->tape + end - answer.size, reply, answer.size);
		wasm->tape_size = end;
	}
}

static int32_t play(struct lane *lane, void *out, uint32_t out_size)
{
	const struct wasm *wasm = lane->wasm;
	struct answer answer = {VOX_REFUSED, 0};
	if (lane->played < wasm->tape_size) {
		memcpy(&answer, wasm->tape + lane->played, sizeof(answer));
		memcpy(out, wasm->tape + lane->played + sizeof(answer), MIN(answer.size, out_size));
		lane->played += sizeof(answer) + answer.size;
	}
	return answer.result;
}

static int32_t host(void *user, const uint32_t arguments[ENGINE_HOST_ARGUMENTS], int32_t *fuel)
{
	struct lane *lane = user;
	struct mod_call *call = lane->call;
	uint32_t in = arguments[2], in_size = arguments[3];
	uint32_t out = arguments[4], out_size = arguments[5];
	*fuel = FUEL_HOST_CALL;
	/* An empty buffer may point anywhere. */
	in = in_size ? in : 0;
	out = out_size ? out : 0;
	if ((uint64_t)in + in_size > METER_MEMORY_BYTES ||
	    (uint64_t)out + out_size > METER_MEMORY_BYTES) {
		return call ? mod_refuse(call, "a buffer is outside its memory") : VOX_REFUSED;
	}
	*fuel += (int32_t)((in_size + out_size) / BYTES_A_FUEL);
	uint8_t *memory = engine_memory(lane->instance);
	if (!call) {
		return play(lane, memory + out, out_size);
	}
	int32_t result = mod_call_host(call, arguments[0], arguments[1], memory + in, in_size,
				       memory + out, out_size);
	*fuel += (int32_t)call->cost;
	if (call->hook == VOX_HOOK_SETUP) {
		record(lane->wasm, call, result, memory + out);
	}
	return result;
}

static int run(struct lane *lane, struct engine_call *call, char why[WIRE_WHY_BYTES])
{
	char cause[ENGINE_WHY_BYTES];
	int32_t budget = call->fuel;
	call->depth = DEPTH_LIMIT;
	call->input = METER_INPUT_ADDRESS;
	if (engine_call(lane->instance, call, cause) == 0) {
		return 0;
	}
	if (call->fuel < 0) {
		snprintf(why, WIRE_WHY_BYTES, "it ran out of fuel, of which that call has %d",
			 budget);
	} else if (call->depth < 0) {
		snprintf(why, WIRE_WHY_BYTES, "its calls nest more than %d deep", DEPTH_LIMIT);
	} else {
		snprintf(why, WIRE_WHY_BYTES, "trap: %s", cause);
	}
	engine_destroy(lane->instance);
	lane->instance = nullptr;
	return -EFAULT;
}

static int start_instance(struct lane *lane, char why[WIRE_WHY_BYTES])
{
	struct wasm *wasm = lane->wasm;
	int error = engine_instantiate(&lane->instance, wasm->metered, wasm->metered_size, host,
				       lane, why);
	if (error) {
		return error == -ENOMEM ? error : -EFAULT;
	}
	lane->call = nullptr;
	lane->played = SIZE_MAX;
	error = run(lane, &(struct engine_call){.export = ENGINE_START, .fuel = FUEL_SETUP}, why);
	if (!error && wasm->set_up) {
		lane->played = 0;
		struct engine_call setup = {ENGINE_ENTRY, VOX_HOOK_SETUP, .fuel = FUEL_SETUP};
		error = run(lane, &setup, why);
	}
	return error;
}

static int wasm_call(struct mod_code *code, struct mod_call *call, const void *input, size_t size,
		     int32_t *status)
{
	struct wasm *wasm = CONTAINER_OF(code, struct wasm, code);
	struct lane *lane = &wasm->lanes[call->lane];
	int error = lane->instance ? 0 : start_instance(lane, call->why);
	if (error) {
		return error;
	}
	struct engine_call entry = {ENGINE_ENTRY, call->hook,
				    .fuel = call->lane == LANE_OWNER ? FUEL_OWNER : FUEL_WORKER};
	if (call->hook == VOX_HOOK_SETUP) {
		entry.fuel = FUEL_SETUP;
		wasm->set_up = true;
	}
	if (size) {
		memcpy(engine_memory(lane->instance) + METER_INPUT_ADDRESS, input, size);
	}
	lane->call = call;
	error = run(lane, &entry, call->why);
	*status = entry.result;
	return error;
}

static void wasm_destroy(struct mod_code *code)
{
	struct wasm *wasm = CONTAINER_OF(code, struct wasm, code);
	for (uint32_t i = 0; i < wasm->lane_count; i++) {
		engine_destroy(wasm->lanes[i].instance);
	}
	free(wasm->metered);
	free(wasm->tape);
	free(wasm);
}

int wasm_open(struct mod_code **code, const void *bytes, size_t size, uint32_t lane_count,
	      char why[WIRE_WHY_BYTES])
{
	struct wasm *wasm = calloc(1, sizeof(*wasm) + lane_count * sizeof(wasm->lanes[0]));
	if (!wasm) {
		return -ENOMEM;
	}
	wasm->code = (struct mod_code){wasm_call, wasm_destroy};
	wasm->lane_count = lane_count;
	for (uint32_t i = 0; i < lane_count; i++) {
		wasm->lanes[i].wasm = wasm;
	}
	/* Metering goes first, since it names features. The original must be valid too. */
	int error = meter_module(bytes, size, &wasm->metered, &wasm->metered_size, why);
	error = error ? error : engine_validate(bytes, size, why);
	if (error) {
		wasm_destroy(&wasm->code);
		return error;
	}
	*code = &wasm->code;
	return 0;
}
