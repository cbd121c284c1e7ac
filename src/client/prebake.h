/*
 * Has a few workers bake what a new pack is sure to be asked for, while the rest decode. Left to
 * the first meshes, which all need the same blocks, one would bake each while the rest waited.
 */
#pragma once

#include "base/pool.h"
#include "pack/pack.h"

struct prebake;

/* Of the states that are known by now. nullptr when out of memory, which only costs time. */
struct prebake *prebake_start(struct pool *pool, struct pack *pack);
/* Whether a mesh begun now would wait for it. Accepts nullptr. */
bool prebake_is_busy(const struct prebake *prebake);
/* Drops what is left to do. Accepts nullptr. */
void prebake_destroy(struct prebake *prebake);
