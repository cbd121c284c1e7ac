/* Region files: their names, and the header that says where each chunk's record is. */
#pragma once

#include "base/pos.h"

#include <limits.h>
#include <stddef.h>

constexpr int REGION_SLOTS = 1024;
constexpr int REGION_SECTOR_BYTES = 4096;
/* Region coordinates stay below this, which is past the world border. */
constexpr int REGION_LIMIT = 1 << 17;

/* As in the file, big-endian. */
struct region_header {
	uint32_t locations[REGION_SLOTS];
	uint32_t timestamps[REGION_SLOTS];
};

/* Differs once a file has been written or replaced. All zero for a file that is not there. */
struct region_stamp {
	uint64_t inode, size;
	int64_t modified_ns; /* since 1970 */
};

struct region_file {
	int fd;    /* -1 when it is not open */
	int error; /* why it cannot be read; 0 also for a file that is absent or empty */
	struct region_stamp stamp;
	struct region_header header;
};

struct region_span {
	uint64_t offset;
	size_t size;
};

static inline struct region_pos region_of(struct column_pos pos)
{
	return (struct region_pos){pos.x >> 5, pos.z >> 5};
}

static inline uint64_t region_key(struct region_pos pos)
{
	return column_key((struct column_pos){pos.x, pos.z});
}

static inline uint32_t region_slot(struct column_pos pos)
{
	return (uint32_t)((pos.z & 31) << 5 | (pos.x & 31));
}

static inline struct column_pos region_column(struct region_pos region, uint32_t slot)
{
	return (struct column_pos){region.x * 32 + (int32_t)(slot & 31),
				   region.z * 32 + (int32_t)(slot >> 5)};
}

/* Returns `path`. */
const char *region_path(char path[PATH_MAX], const char *folder, struct region_pos pos);
/* The folder of entity regions beside a region folder, or "" if it can have none. */
const char *region_entity_folder(char path[PATH_MAX], const char *region_folder);
/* True for "r.X.Z.mca", and for the "c.X.Z.mcc" of an oversized chunk. */
bool region_parse_name(const char *name, struct region_pos *pos);
/* The region files of a folder, north to south and west to east. The caller frees the array. */
int region_list(const char *folder, struct region_pos **regions, size_t *count);
struct region_stamp region_stamp(const char *folder, struct region_pos pos);
bool region_stamps_equal(struct region_stamp a, struct region_stamp b);

/*
 * Opens a file for reading, with an empty header. True if there is a header to read: hand the
 * result of that read, a size or a negative errno, to region_header_arrived().
 */
bool region_open(struct region_file *file, const char *folder, struct region_pos pos);
void region_header_arrived(struct region_file *file, int64_t result);
/* Both of those, blocking. */
void region_load(struct region_file *file, const char *folder, struct region_pos pos);
/* Blocking. The bytes read, which are fewer only at the file's end, or a negative errno. */
int64_t region_read_span(const struct region_file *file, struct region_span span, void *buffer);
void region_close(struct region_file *file);

/* -ENOENT for an empty slot; -EBADMSG, with a static text that says why, for a bad one. */
int region_locate(const struct region_file *file, uint32_t slot, struct region_span *span,
		  const char **problem);
/* Whether the file could not be opened or read, for a cause that may pass with no change to it. */
bool region_is_unread(const struct region_file *file);
/* How long to wait before such a file is read again, after waiting `last_ns`, or 0 at first. */
int64_t region_next_wait_ns(int64_t last_ns);
/* The one message about a damaged file. */
void region_warn(const char *folder, struct column_pos pos, const char *problem);
