#include "pack/archive.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/util.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>

static int fail(struct archive *archive, int error, const char *cause)
{
	snprintf(archive->cause, sizeof(archive->cause), "%s", cause ? cause : strerror(-error));
	return error;
}

static int add_file(struct archive *archive, const char *stored_name, uint64_t index)
{
	if (archive->count == ARCHIVE_MAX_FILES) {
		return fail(archive, -E2BIG, "over the limit of 500000 files");
	}
	size_t length = strlen(stored_name);
	char *name = arena_copy(&archive->names, stored_name, length);
	char *kept = archive->zip ? name : arena_copy(&archive->names, stored_name, length);
	if (!name || !kept ||
	    alloc_reserve(&archive->files, &archive->capacity, archive->count + 1,
			  sizeof(*archive->files)) < 0) {
		return fail(archive, -ENOMEM, nullptr);
	}
	for (char *at = name; *at; at++) {
		*at = (char)(*at == '\\' ? '/' : tolower((unsigned char)*at));
	}
	archive->files[archive->count++] = (struct archive_file){name, kept, index};
	return 0;
}

/* Takes over `source`, which is nullptr after `zip_error`. */
static int list_zip(struct archive *archive, zip_source_t *source, zip_error_t *zip_error)
{
	archive->zip = source ? zip_open_from_source(source, ZIP_RDONLY, zip_error) : nullptr;
	if (!archive->zip) {
		zip_source_free(source);
		return fail(archive, -EINVAL, zip_error_strerror(zip_error));
	}
	int error = 0;
	uint64_t count = (uint64_t)zip_get_num_entries(archive->zip, 0);
	for (uint64_t i = 0; i < count && !error; i++) {
		const char *name = zip_get_name(archive->zip, i, ZIP_FL_ENC_RAW);
		error = name ? add_file(archive, name, i) : 0;
	}
	return error;
}

static bool links_to_file_within(const char *link, const char *root)
{
	char target[PATH_MAX];
	struct stat status;
	size_t length = strlen(root);
	return realpath(link, target) && strncmp(target, root, length) == 0 &&
	       target[length] == '/' && stat(target, &status) == 0 && S_ISREG(status.st_mode);
}

static int list_folder(struct archive *archive)
{
	char root[PATH_MAX];
	archive->folder = open(archive->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (archive->folder < 0 || !realpath(archive->path, root)) {
		return fail(archive, -errno, nullptr);
	}
	FTS *walk = fts_open((char *[]){root, nullptr}, FTS_PHYSICAL | FTS_NOCHDIR, nullptr);
	if (!walk) {
		return fail(archive, -errno, nullptr);
	}
	size_t skip = strlen(root) + 1;
	int error = 0;
	for (FTSENT *entry; !error && (entry = fts_read(walk));) {
		if (entry->fts_info == FTS_D && entry->fts_level > 0 && entry->fts_name[0] == '.') {
			fts_set(walk, entry, FTS_SKIP);
		} else if (entry->fts_info == FTS_D && entry->fts_level > ARCHIVE_MAX_DEPTH) {
			error = fail(archive, -E2BIG, "its folders are over the limit of 32 deep");
		} else if (entry->fts_info == FTS_SL &&
			   !links_to_file_within(entry->fts_path, root)) {
			archive->outside_links++;
		} else if (entry->fts_info == FTS_F || entry->fts_info == FTS_SL) {
			error = add_file(archive, entry->fts_path + skip, 0);
		}
	}
	fts_close(walk);
	return error;
}

int archive_init(struct archive *archive, const char *path, const void *bytes, size_t size)
{
	*archive = (struct archive){.folder = -1};
	archive->path = arena_copy(&archive->names, path, strlen(path));
	if (!archive->path) {
		return fail(archive, -ENOMEM, nullptr);
	}
	if (!bytes) {
		struct stat status;
		if (stat(path, &status) < 0 || access(path, R_OK) < 0) {
			return fail(archive, -errno, nullptr);
		}
		if (S_ISDIR(status.st_mode)) {
			return list_folder(archive);
		}
		if (!S_ISREG(status.st_mode)) {
			return fail(archive, -EINVAL, "neither a file nor a folder");
		}
	}
	zip_error_t zip_error;
	zip_error_init(&zip_error);
	zip_source_t *source = bytes ? zip_source_buffer_create(bytes, size, 0, &zip_error)
				     : zip_source_file_create(path, 0, 0, &zip_error);
	int error = list_zip(archive, source, &zip_error);
	zip_error_fini(&zip_error);
	return error;
}

void archive_finish(struct archive *archive)
{
	if (archive->zip) {
		zip_discard(archive->zip);
	}
	if (archive->folder >= 0) {
		close(archive->folder);
	}
	free(archive->files);
	arena_finish(&archive->names);
}

static int read_zipped(struct archive *archive, uint64_t index, size_t limit_bytes, char **data,
		       size_t *size)
{
	zip_stat_t status;
	zip_file_t *file = nullptr;
	if (zip_stat_index(archive->zip, index, 0, &status) < 0 ||
	    !(file = zip_fopen_index(archive->zip, index, 0))) {
		bool no_memory = zip_error_code_zip(zip_get_error(archive->zip)) == ZIP_ER_MEMORY;
		return fail(archive, no_memory ? -ENOMEM : -EIO, zip_strerror(archive->zip));
	}
	int error = 0;
	char *bytes = status.size <= limit_bytes ? malloc(status.size + 1) : nullptr;
	if (!bytes) {
		error = fail(archive, status.size <= limit_bytes ? -ENOMEM : -EFBIG, nullptr);
	} else if (zip_fread(file, bytes, status.size + 1) != (zip_int64_t)status.size ||
		   zip_fread(file, bytes + status.size, 1) != 0) {
		/* The checksum is compared only by a read that reaches the end. */
		error = fail(archive, -EIO, "damaged in the zip");
		free(bytes);
	} else {
		*data = bytes;
		*size = status.size;
	}
	zip_fclose(file);
	return error;
}

int archive_read(struct archive *archive, const struct archive_file *file, size_t limit_bytes,
		 char **data, size_t *size)
{
	int error;
	if (archive->zip) {
		error = read_zipped(archive, file->index, limit_bytes, data, size);
	} else {
		error = file_read(archive->folder, file->stored_name, limit_bytes, data, size);
		fail(archive, error, nullptr);
	}
	if (error == -EFBIG) {
		snprintf(archive->cause, sizeof(archive->cause), "over the limit of %zu MiB",
			 limit_bytes / MIB);
	}
	return error;
}
