#include "anvil/store.h"

#include "base/alloc.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

struct open_region {
	bool loaded;
	struct region_pos pos;
	struct region_file file;
};

struct folder {
	char path[PATH_MAX];
	/* By the parity of x and z, so that reading around a corner keeps all four open. */
	struct open_region regions[4];
};

struct store {
	struct decoder *decoder;
	struct folder blocks, entities;
	uint8_t *buffer;
	size_t capacity;
	const char *problem;
	bool left_unread;
};

struct store *store_create(struct states *states, const struct dimension *dimension)
{
	struct store *store = calloc(1, sizeof(*store));
	if (!store || !(store->decoder = decoder_create(states, dimension))) {
		free(store);
		return nullptr;
	}
	snprintf(store->blocks.path, PATH_MAX, "%s", dimension->region_folder);
	region_entity_folder(store->entities.path, dimension->region_folder);
	store->problem = "";
	return store;
}

static void close_region(struct open_region *region)
{
	if (region->loaded) {
		region_close(&region->file);
	}
	region->loaded = false;
}

void store_refresh(struct store *store)
{
	for (size_t i = 0; i < 4; i++) {
		close_region(&store->blocks.regions[i]);
		close_region(&store->entities.regions[i]);
	}
	store->left_unread = false;
}

void store_destroy(struct store *store)
{
	if (store) {
		store_refresh(store);
		decoder_destroy(store->decoder);
		free(store->buffer);
		free(store);
	}
}

static const struct region_file *open_region(struct folder *folder, struct region_pos pos)
{
	struct open_region *region = &folder->regions[(pos.z & 1) << 1 | (pos.x & 1)];
	if (!region->loaded || region_key(region->pos) != region_key(pos)) {
		close_region(region);
		region_load(&region->file, folder->path, pos);
		region->pos = pos;
		region->loaded = true;
	}
	return &region->file;
}

const struct region_file *store_region(struct store *store, struct region_pos pos)
{
	return open_region(&store->blocks, pos);
}

int store_list(struct store *store, struct column_pos **positions, size_t *count)
{
	*positions = nullptr;
	*count = 0;
	struct region_pos *regions;
	size_t region_count;
	size_t capacity = 0;
	int error = region_list(store->blocks.path, &regions, &region_count);
	for (size_t i = 0; i < region_count && !error; i++) {
		const struct region_file *file = store_region(store, regions[i]);
		error = alloc_reserve(positions, &capacity, *count + REGION_SLOTS,
				      sizeof(**positions));
		for (uint32_t slot = 0; slot < REGION_SLOTS && !error; slot++) {
			if (file->header.locations[slot]) {
				(*positions)[(*count)++] = region_column(regions[i], slot);
			}
		}
	}
	free(regions);
	if (error) {
		free(*positions);
		*positions = nullptr;
		*count = 0;
	}
	return error;
}

static int read_record(struct store *store, struct folder *folder, struct column_pos pos,
		       struct reader *record)
{
	const struct region_file *file = open_region(folder, region_of(pos));
	struct region_span span;
	store->problem = "it is not there";
	store->left_unread |= region_is_unread(file);
	int error = region_locate(file, region_slot(pos), &span, &store->problem);
	if (error || (error = alloc_reserve(&store->buffer, &store->capacity, span.size, 1))) {
		return error;
	}
	int64_t size = region_read_span(file, span, store->buffer);
	if (size < 0) {
		store->problem = strerrordesc_np((int)-size);
		store->left_unread = true;
		return -EBADMSG;
	}
	*record = reader_over(store->buffer, (size_t)size);
	return 0;
}

int store_record(struct store *store, struct column_pos pos, struct reader *record)
{
	return read_record(store, &store->blocks, pos, record);
}

static int read_column(struct store *store, struct column_pos pos, struct column **column)
{
	*column = nullptr;
	struct reader record;
	int error = store_record(store, pos, &record);
	if (!error) {
		error = decode_column(store->decoder, pos, record, column);
		store->problem = decoder_problem(store->decoder);
	}
	return error;
}

int store_read(struct store *store, struct column_pos pos, const struct column **column)
{
	struct column *made;
	int error = read_column(store, pos, &made);
	*column = made;
	return error;
}

int store_read_whole(struct store *store, struct column_pos pos, const struct column **column)
{
	struct column *made;
	int error = read_column(store, pos, &made);
	*column = made;
	if (error) {
		return error;
	}
	struct reader record;
	error = read_record(store, &store->entities, pos, &record);
	if (!error) {
		error = decode_entities(store->decoder, record, made);
		store->problem = decoder_problem(store->decoder);
	}
	return error == -ENOENT ? 0 : error;
}

const char *store_problem(const struct store *store)
{
	return store->problem;
}

bool store_left_unread(const struct store *store)
{
	return store->left_unread;
}
