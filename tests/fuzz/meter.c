/*
 * The metering pass. With METER_FUZZ_ENGINE set it is slower and asks more: a module that is valid
 * and accepted must still be valid when metered, and its entry must end.
 */
#include "tests/fuzz/fuzz.h"

#include "mod/engine.h"
#include "mod/meter.h"

#include <stdlib.h>

static int32_t host(void *, const uint32_t arguments[ENGINE_HOST_ARGUMENTS], int32_t *fuel)
{
	*fuel = 100;
	return (int32_t)arguments[1];
}

static void run(const uint8_t *metered, size_t size)
{
	char why[ENGINE_WHY_BYTES];
	struct engine_instance *instance;
	if (engine_validate(metered, size, why) < 0) {
		abort();
	}
	if (engine_instantiate(&instance, metered, size, host, nullptr, why) == 0) {
		if (engine_call(instance,
				&(struct engine_call){ENGINE_START, .fuel = 9999, .depth = 99},
				why) == 0) {
			engine_call(instance,
				    &(struct engine_call){ENGINE_ENTRY, .fuel = 9999, .depth = 99},
				    why);
		}
		engine_destroy(instance);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char why[METER_WHY_BYTES];
	uint8_t *metered;
	size_t metered_size;
	if (meter_module(data, size, &metered, &metered_size, why) == 0) {
		if (getenv("METER_FUZZ_ENGINE") && engine_validate(data, size, why) == 0) {
			run(metered, metered_size);
		}
		free(metered);
	}
	return 0;
}
