/* What the WORLD argument names: a save's dimensions and what its level.dat says. */
#pragma once

#include "base/arena.h"
#include "base/pos.h"

/* The first version with named blocks, a snapshot of 1.13. */
constexpr int DATA_VERSION_FLATTENING = 1451;

#define DIMENSION_OVERWORLD "minecraft:overworld"
#define DIMENSION_NETHER "minecraft:the_nether"
#define DIMENSION_END "minecraft:the_end"

struct dimension {
	const char *id;   /* "minecraft:overworld" */
	const char *type; /* its dimension type: "minecraft:the_nether", or a data pack's */
	/* The vanilla dimension whose sky and fog it has: one of the three ids. */
	const char *effects;
	const char *region_folder;
	const char *relative_folder; /* the same, from the save's folder */
	bool has_chunks;
	bool has_sky, has_ceiling;
	int32_t min_y, height; /* a guess where the save does not say; chunks may go beyond it */
};

/* Where the spawn point or the player is. */
struct save_place {
	bool known;
	const char *dimension;
	double x, y, z; /* of the feet */
	double yaw, pitch;
};

/* Immutable once open. Strings are never nullptr. */
struct save {
	const char *folder; /* where level.dat, datapacks and a bundled pack are, if anywhere */
	const char *name, *version; /* "" where unknown */
	int32_t data_version;       /* 0 where unknown; each chunk has its own */
	struct save_place spawn, player;
	bool has_time;
	int64_t time; /* in ticks; the time of day is this modulo 24000 */
	/* At least one: the Overworld, the Nether and the End where present, then the rest by id.
	 */
	const struct dimension *dimensions;
	size_t dimension_count;
	struct arena arena;
};

/*
 * `path` is a save, its level.dat, a server's folder or a region folder. Logs one line that names
 * the cause and the remedy on failure.
 */
int save_open(struct save **save, const char *path);
/* The same, but it lets a world from before 1.13 through, for save_check_age() to refuse. */
int save_open_any(struct save **result, const char *path);
int save_check_age(const struct save *save);
void save_destroy(struct save *save);

/*
 * By id, with or without its namespace, or "nether" or "end". A nullptr id is the first dimension
 * that has chunks. Logs the ids that there are, and returns nullptr, if there is no such dimension.
 */
const struct dimension *save_dimension(const struct save *save, const char *id);
