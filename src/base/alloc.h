/* The linker routes our own malloc, calloc, realloc, aligned_alloc and strdup through here. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Allocations that our code has made on the calling thread. Libraries' are not counted. */
uint64_t alloc_count(void);

/* Fault injection: the nth allocation from now, on any thread, fails. 0 disarms it. */
void alloc_fail_nth(int64_t n);

/*
 * Grows the array whose pointer is at `array` to hold `count` items, at least doubling it. New
 * items are zero. On -ENOMEM the array is as it was.
 */
int alloc_reserve(void *array, size_t *capacity, size_t count, size_t item_bytes);
/*
 * The same for an array that is filled afresh: it is neither copied nor cleared, so room that is
 * never used costs no page.
 */
int alloc_scratch(void *array, size_t *capacity, size_t count, size_t item_bytes);
