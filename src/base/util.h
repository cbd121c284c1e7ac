/* Small helpers that every module uses. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define ARRAY_LEN(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)
#define CONTAINER_OF(pointer, type, member)                                                        \
	((type *)(void *)((char *)(pointer) - offsetof(type, member)))
#define PRINTF_LIKE(format_index) [[gnu::format(printf, (format_index), (format_index) + 1)]]

/* Compiles a function for AVX2 and for the baseline. TSan cannot start with ifunc resolvers. */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define VECTOR_CLONES [[gnu::target_clones("arch=x86-64-v3", "default")]]
#else
#define VECTOR_CLONES
#endif

/* For a function whose speed depends on its callers' constants, or on their vector target. */
#define ALWAYS_INLINE [[gnu::always_inline]] static inline

constexpr size_t KIB = (size_t)1 << 10;
constexpr size_t MIB = (size_t)1 << 20;
constexpr double PI = 3.14159265358979323846;

static inline double radians(double degrees)
{
	return degrees * (PI / 180.0);
}
