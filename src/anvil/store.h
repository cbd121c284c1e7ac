/* Blocking reads of one dimension's columns. Each thread has a store of its own. */
#pragma once

#include "anvil/column.h"
#include "anvil/save.h"

struct store;

/* Copies what it needs of `dimension`. NULL when out of memory. */
struct store *store_create(struct states *states, const struct dimension *dimension);
void store_destroy(struct store *store);

/*
 * Every chunk in the region headers, region by region, in an array that the caller frees. Some
 * of them, often half, are unfinished.
 */
int store_list(struct store *store, struct column_pos **positions, size_t *count);

/*
 * A column with its stored light, which may be none, and without the entities that have files of
 * their own. The caller releases it. -ENOENT if it is absent or unfinished; -EBADMSG, with one
 * message for each file, if it is damaged.
 */
int store_read(struct store *store, struct column_pos pos, const struct column **column);
