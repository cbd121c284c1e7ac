/* Blocking reads of one dimension's columns. Each thread has a store of its own. */
#pragma once

#include "anvil/chunk.h"
#include "anvil/region.h"

struct store;

/* Copies what it needs of `dimension`. nullptr when out of memory. */
struct store *store_create(struct states *states, const struct dimension *dimension);
void store_destroy(struct store *store);

/*
 * Every chunk in the region headers, region by region, in an array that the caller frees. Some
 * of them, often half, are unfinished.
 */
int store_list(struct store *store, struct column_pos **positions, size_t *count);

/*
 * A column with its stored light, which may be none, and without the entities that have files of
 * their own. The caller releases it. Errors are those of decode_column(), with -ENOENT also for
 * a chunk that is absent. Nothing is logged.
 */
int store_read(struct store *store, struct column_pos pos, const struct column **column);
/* The same with all its entities. It has its column even when they give -EBADMSG. */
int store_read_whole(struct store *store, struct column_pos pos, const struct column **column);
/* Why the last read failed. */
const char *store_problem(const struct store *store);
/* Whether a read since the last refresh has failed for a cause that may pass. */
bool store_left_unread(const struct store *store);

/* The file that holds a column, with its header. Borrowed until the store is next used. */
const struct region_file *store_region(struct store *store, struct region_pos pos);
/* A chunk's record as it is in the file, borrowed likewise. */
int store_record(struct store *store, struct column_pos pos, struct reader *record);
/* Closes the open files, so that the next read sees what has been saved since. */
void store_refresh(struct store *store);
