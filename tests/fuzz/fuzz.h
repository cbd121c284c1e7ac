#pragma once

#include <stddef.h>
#include <stdint.h>

/* libFuzzer's entry point. Each file in this folder defines it for one parser. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
