/* A cap on the memory and CPU time of the test program itself. */
#pragma once

#include <stddef.h>

/* Allows `bytes` more address space, and a few more seconds. */
void test_cap(size_t bytes);
/* Lifts the cap. It suits cmocka as a teardown. */
int test_uncap(void **state);
