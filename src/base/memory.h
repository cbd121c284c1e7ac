/* How much memory there is, and how much is used. Any thread. */
#pragma once

#include <stdint.h>

/* Sets the heap up for many threads. Call it before there are any. */
void memory_init(void);
/* Half of what the machine, or the control group, has. */
uint64_t memory_budget_bytes(void);
/* What the heap holds. It walks the free lists, so call it on a worker. */
uint64_t memory_heap_bytes(void);
