/* Where a save keeps its dimensions, in every layout that the game and its servers have used. */
#pragma once

#include "anvil/save.h"
#include "base/util.h"

constexpr int LAYOUT_DIMENSION_LIMIT = 4096;

/* The folders that a message lists when there are none. */
#define LAYOUT_TRIED                                                                               \
	"region, DIM-1/region, DIM1/region, dimensions/minecraft/overworld/region and the rest "   \
	"of dimensions/"

struct layout {
	struct arena *arena;          /* for the strings */
	struct dimension *dimensions; /* with ids, folders and `has_chunks`; the caller frees it */
	size_t count, capacity;
	/* The first failure other than absence: a negative errno, and the file or folder. */
	int error;
	const char *error_path;
};

/* Adds the dimensions of the save in `folder`, in the order of struct save. */
void layout_scan_save(struct layout *layout, const char *folder);
/* Adds one region folder. Its place says which dimension it is, and `*folder` of which save. */
void layout_scan_regions(struct layout *layout, const char *region_folder, const char **folder);
/* In the arena. On failure it is "", and `error` is set. */
PRINTF_LIKE(2) const char *layout_print(struct layout *layout, const char *format, ...);
