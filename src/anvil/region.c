#include "anvil/region.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/log.h"

#include <dirent.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A bad sector can take seconds to read, and holds up other reads meanwhile. */
constexpr int64_t FIRST_WAIT_NS = NS_PER_S;
constexpr int64_t LONGEST_WAIT_NS = 300 * NS_PER_S;

const char *region_path(char path[PATH_MAX], const char *folder, struct region_pos pos)
{
	if (!folder[0] ||
	    snprintf(path, PATH_MAX, "%s/r.%d.%d.mca", folder, pos.x, pos.z) >= PATH_MAX) {
		path[0] = '\0';
	}
	return path;
}

const char *region_entity_folder(char path[PATH_MAX], const char *region_folder)
{
	const char *name = basename(region_folder);
	if (strcmp(name, "region") != 0 ||
	    snprintf(path, PATH_MAX, "%.*sentities", (int)(name - region_folder), region_folder) >=
		    PATH_MAX) {
		path[0] = '\0';
	}
	return path;
}

/* Reads "12." as the game writes numbers, and moves past it. */
static bool parse_coordinate(const char **text, long limit, int32_t *value)
{
	long number = strtol(*text, nullptr, 10);
	char written[32];
	size_t length = (size_t)snprintf(written, sizeof(written), "%ld.", number);
	if (number <= -limit || number >= limit || strncmp(*text, written, length) != 0) {
		return false;
	}
	*text += length;
	*value = (int32_t)number;
	return true;
}

bool region_parse_name(const char *name, struct region_pos *pos)
{
	bool chunk = name[0] == 'c';
	if ((!chunk && name[0] != 'r') || name[1] != '.') {
		return false;
	}
	const char *rest = name + 2;
	long limit = chunk ? REGION_LIMIT * 32 : REGION_LIMIT;
	struct column_pos read;
	if (!parse_coordinate(&rest, limit, &read.x) || !parse_coordinate(&rest, limit, &read.z)) {
		return false;
	}
	*pos = chunk ? region_of(read) : (struct region_pos){read.x, read.z};
	return strcmp(rest, chunk ? "mcc" : "mca") == 0;
}

static int compare_regions(const void *first, const void *second)
{
	const struct region_pos *a = first;
	const struct region_pos *b = second;
	return a->z != b->z ? a->z - b->z : a->x - b->x;
}

int region_list(const char *folder, struct region_pos **regions, size_t *count)
{
	*regions = nullptr;
	*count = 0;
	DIR *listing = opendir(folder);
	if (!listing) {
		return -errno;
	}
	size_t capacity = 0;
	int error = 0;
	for (const struct dirent *entry; !error && (entry = readdir(listing));) {
		struct region_pos pos;
		if (entry->d_name[0] == 'r' && region_parse_name(entry->d_name, &pos)) {
			error = alloc_reserve(regions, &capacity, *count + 1, sizeof(pos));
			if (!error) {
				(*regions)[(*count)++] = pos;
			}
		}
	}
	closedir(listing);
	if (error) {
		free(*regions);
		*regions = nullptr;
		*count = 0;
	} else if (*count) {
		qsort(*regions, *count, sizeof(**regions), compare_regions);
	}
	return error;
}

static struct region_stamp stamp_of(const struct stat *status)
{
	/* Unsigned, since a file may claim any date. */
	uint64_t modified_ns =
		(uint64_t)status->st_mtim.tv_sec * NS_PER_S + (uint64_t)status->st_mtim.tv_nsec;
	return (struct region_stamp){status->st_ino, (uint64_t)status->st_size,
				     (int64_t)modified_ns};
}

struct region_stamp region_stamp(const char *folder, struct region_pos pos)
{
	char path[PATH_MAX];
	struct stat status;
	if (stat(region_path(path, folder, pos), &status) < 0) {
		return (struct region_stamp){};
	}
	return stamp_of(&status);
}

bool region_stamps_equal(struct region_stamp a, struct region_stamp b)
{
	return a.inode == b.inode && a.size == b.size && a.modified_ns == b.modified_ns;
}

bool region_open(struct region_file *file, const char *folder, struct region_pos pos)
{
	char path[PATH_MAX];
	struct stat status;
	memset(file, 0, sizeof(*file));
	/* Opening a pipe must not wait for a writer. Reads, though, may block. */
	file->fd = open(region_path(path, folder, pos), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (file->fd < 0 || fcntl(file->fd, F_SETFL, 0) < 0 || fstat(file->fd, &status) < 0) {
		file->error = errno == ENOENT || errno == ENOTDIR ? 0 : -errno;
		file->stamp = file->error ? region_stamp(folder, pos) : file->stamp;
		return false;
	}
	file->stamp = stamp_of(&status);
	if (!S_ISREG(status.st_mode)) {
		file->error = -ESPIPE;
	}
	return !file->error && status.st_size > 0;
}

void region_header_arrived(struct region_file *file, int64_t result)
{
	if (result != sizeof(file->header)) {
		file->error = result < 0 ? (int)result : -EBADMSG;
		memset(&file->header, 0, sizeof(file->header));
	}
}

int64_t region_read_span(const struct region_file *file, struct region_span span, void *buffer)
{
	size_t have = 0;
	for (ssize_t got = 1; have < span.size && got > 0; have += (size_t)got) {
		got = TEMP_FAILURE_RETRY(pread(file->fd, (char *)buffer + have, span.size - have,
					       (off_t)(span.offset + have)));
		if (got < 0) {
			return -errno;
		}
	}
	return (int64_t)have;
}

void region_load(struct region_file *file, const char *folder, struct region_pos pos)
{
	if (region_open(file, folder, pos)) {
		struct region_span header = {0, sizeof(file->header)};
		region_header_arrived(file, region_read_span(file, header, &file->header));
	}
}

void region_close(struct region_file *file)
{
	if (file->fd >= 0) {
		close(file->fd);
	}
	file->fd = -1;
}

int region_locate(const struct region_file *file, uint32_t slot, struct region_span *span,
		  const char **problem)
{
	if (file->error) {
		*problem = file->error == -EBADMSG  ? "the file ends within its header"
			   : file->error == -ESPIPE ? "it is not an ordinary file"
			   : file->error == -EACCES ? "this user needs read permission on the file"
						    : strerrordesc_np(-file->error);
		return -EBADMSG;
	}
	uint32_t location = be32toh(file->header.locations[slot]);
	if (location == 0) {
		return -ENOENT;
	}
	span->offset = (uint64_t)(location >> 8) * REGION_SECTOR_BYTES;
	if (span->offset < sizeof(file->header) || span->offset >= file->stamp.size ||
	    (location & 255) == 0) {
		*problem = "the header places it outside the file";
		return -EBADMSG;
	}
	/* The last sector may be unpadded. */
	span->size = (size_t)MIN((location & 255) * REGION_SECTOR_BYTES,
				 file->stamp.size - span->offset);
	return 0;
}

bool region_is_unread(const struct region_file *file)
{
	/* Mending a header or a permission changes the file, which is seen anyway. */
	return file->error && file->error != -EBADMSG && file->error != -EACCES;
}

int64_t region_next_wait_ns(int64_t last_ns)
{
	return CLAMP(2 * last_ns, FIRST_WAIT_NS, LONGEST_WAIT_NS);
}

void region_warn(const char *folder, struct column_pos pos, const char *problem)
{
	char path[PATH_MAX];
	log_warn("%s: skipping chunk %d,%d: %s (only the first fault of a file is reported)",
		 region_path(path, folder, region_of(pos)), pos.x, pos.z, problem);
}
