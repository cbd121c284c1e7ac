#include "base/alloc.h"

#include "base/util.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

static thread_local uint64_t allocations;
static _Atomic int64_t until_failure;

static bool admit(void)
{
	allocations++;
	if (atomic_load_explicit(&until_failure, memory_order_relaxed) > 0 &&
	    atomic_fetch_sub(&until_failure, 1) == 1) {
		errno = ENOMEM;
		return false;
	}
	return true;
}

#define WRAP(type, name, parameters, arguments)                                                    \
	type __real_##name parameters;                                                             \
	type __wrap_##name parameters;                                                             \
	type __wrap_##name parameters                                                              \
	{                                                                                          \
		return admit() ? __real_##name arguments : nullptr;                                \
	}

WRAP(void *, malloc, (size_t size), (size))
WRAP(void *, calloc, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, (void *old, size_t size), (old, size))
WRAP(void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size))
WRAP(char *, strdup, (const char *text), (text))

uint64_t alloc_count(void)
{
	return allocations;
}

void alloc_fail_nth(int64_t n)
{
	until_failure = n;
}

static int reserve(void *array, size_t *capacity, size_t count, size_t item_bytes, bool keep)
{
	if (count <= *capacity) {
		return 0;
	}
	size_t grown = MAX(count, MAX(*capacity * 2, (size_t)8));
	size_t bytes;
	if (ckd_mul(&bytes, grown, item_bytes)) {
		return -ENOMEM;
	}
	void *old;
	memcpy(&old, array, sizeof(old));
	char *items = keep ? realloc(old, bytes) : malloc(bytes);
	if (!items) {
		return -ENOMEM;
	}
	if (keep) {
		memset(items + *capacity * item_bytes, 0, (grown - *capacity) * item_bytes);
	} else {
		free(old);
	}
	memcpy(array, &items, sizeof(items));
	*capacity = grown;
	return 0;
}

int alloc_reserve(void *array, size_t *capacity, size_t count, size_t item_bytes)
{
	return reserve(array, capacity, count, item_bytes, true);
}

int alloc_scratch(void *array, size_t *capacity, size_t count, size_t item_bytes)
{
	return reserve(array, capacity, count, item_bytes, false);
}
