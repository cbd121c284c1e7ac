#include "tests/fuzz/fuzz.h"

#include "cli/config.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct options options = {.command = COMMAND_RUN};
	config_parse(&options, "folder/conf", (const char *)data, size);
	options_finish(&options);
	return 0;
}
