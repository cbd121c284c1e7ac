#include "base/memory.h"

#include "base/util.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The most that glibc maps for a thread's heap at a time, on a 64-bit machine. */
constexpr int HEAP_STEP_BYTES = 64 * MIB;
/* A larger block that finds no room is mapped by itself. With a step set, glibc cannot learn this.
 */
constexpr int HEAP_BLOCK_BYTES = 4 * MIB;

/*
 * By default a thread's heap grows a page or two at a time, each by an mprotect that holds up the
 * page faults of other threads: 37,000 of them for a view at distance 32.
 */
void memory_init(void)
{
	mallopt(M_TOP_PAD, HEAP_STEP_BYTES);
	mallopt(M_MMAP_THRESHOLD, HEAP_BLOCK_BYTES);
}

/* The first line of a file that begins with `prefix`, or "". */
static char *read_line(const char *path, const char *prefix, char *line, int size)
{
	FILE *file = fopen(path, "re");
	bool found = false;
	while (file && !found && fgets(line, size, file)) {
		found = strncmp(line, prefix, strlen(prefix)) == 0;
	}
	if (file) {
		fclose(file);
	}
	line[found ? strcspn(line, "\n") : 0] = '\0';
	return found ? line + strlen(prefix) : line;
}

uint64_t memory_budget_bytes(void)
{
	uint64_t bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
	char line[512];
	char *group = read_line("/proc/self/cgroup", "0::", line, sizeof(line));
	for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
		*end = '\0';
		char path[sizeof(line) + 32];
		char number[32];
		snprintf(path, sizeof(path), "/sys/fs/cgroup%s/memory.max", group);
		uint64_t limit = strtoull(read_line(path, "", number, sizeof(number)), nullptr, 10);
		bytes = limit ? MIN(bytes, limit) : bytes;
	}
	return bytes / 2;
}

uint64_t memory_heap_bytes(void)
{
	struct mallinfo2 heap = mallinfo2();
	return heap.uordblks + heap.hblkhd;
}
