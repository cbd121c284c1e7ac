/*
 * All that is needed of a wasm engine. It runs modules from meter_module(). An instance belongs to
 * one thread at a time. Each function that fails writes the reason into `why`.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

constexpr int ENGINE_WHY_BYTES = 200;
constexpr int ENGINE_HOST_ARGUMENTS = 6;

struct engine_instance;

/* The import vox.host. It sets `fuel` to what the call costs. */
typedef int32_t engine_host(void *user, const uint32_t arguments[ENGINE_HOST_ARGUMENTS],
			    int32_t *fuel);

enum engine_export : int32_t {
	ENGINE_START, /* does nothing if the module has no start function */
	ENGINE_ENTRY
};

struct engine_call {
	enum engine_export export;
	uint32_t hook, input;
	int32_t fuel, depth; /* both are left as the module left them */
	int32_t result;
};

/* Of a module before metering. The first call loads the engine: -ENOENT if there is none. */
int engine_validate(const void *module, size_t size, char why[ENGINE_WHY_BYTES]);

/* `metered` outlives the instance. */
int engine_instantiate(struct engine_instance **instance, const void *metered, size_t size,
		       engine_host *host, void *user, char why[ENGINE_WHY_BYTES]);
void engine_destroy(struct engine_instance *instance);
/* METER_MEMORY_BYTES, which never move. */
uint8_t *engine_memory(struct engine_instance *instance);
/* -EFAULT after a trap, when the instance must be destroyed. */
int engine_call(struct engine_instance *instance, struct engine_call *call,
		char why[ENGINE_WHY_BYTES]);
