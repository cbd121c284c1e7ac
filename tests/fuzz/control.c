#include "tests/fuzz/fuzz.h"

#include "cli/request.h"

#include <assert.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct request request = {};
	if (request_parse(&request, (const char *)data, size)) {
		return 0;
	}
	assert(request.body + request.body_size == (const char *)data + size);
	if (request.kind == REQUEST_SET_BLOCK) {
		struct states *states = states_create();
		states_parse(states, request.text);
		states_destroy(states);
	}
	return 0;
}
