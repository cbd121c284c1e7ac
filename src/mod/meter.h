/*
 * Rewrites a wasm module so that any engine bounds its work: fuel, call depth and memory. The
 * result means nothing unless the original is also valid, which is the engine's to say.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

constexpr unsigned METER_MAX_MODULE_BYTES = 16U << 20;
constexpr int METER_MAX_LOCALS = 10000;
constexpr int METER_MAX_LOOP_NESTING = 256;
constexpr int METER_MAX_TABLES = 4;
constexpr int METER_MAX_TABLE_ENTRIES = 65536;

constexpr unsigned METER_PAGE_BYTES = 65536U;
/* The mod's memory. One page follows it, in which the host puts each call's input. */
constexpr unsigned METER_MAX_PAGES = 1024U;
constexpr unsigned METER_INPUT_ADDRESS = METER_MAX_PAGES * METER_PAGE_BYTES;
constexpr unsigned METER_MEMORY_BYTES = METER_INPUT_ADDRESS + METER_PAGE_BYTES;

/*
 * Added exports. Fuel and depth are mutable i32 globals that count down, and the module traps when
 * either is negative. The start function, if any, is exported and no longer runs by itself.
 */
#define METER_FUEL "vox.fuel"
#define METER_DEPTH "vox.depth"
#define METER_MEMORY "vox.memory"
#define METER_START "vox.start"
#define METER_ENTRY "vox_mod_entry"

constexpr int METER_WHY_BYTES = 200;

/* The caller frees `*out`. -ENOEXEC, with the reason, for a module that is refused. */
int meter_module(const void *module, size_t size, uint8_t **out, size_t *out_size,
		 char why[METER_WHY_BYTES]);
