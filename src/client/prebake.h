/*
 * Has the workers bake, side by side, what a new pack is sure to be asked for. Left to the first
 * meshes, which all need the same blocks, one worker would bake each while the rest waited.
 */
#pragma once

#include "base/pool.h"
#include "pack/pack.h"

struct prebake;

/* Of the states that are known by now. nullptr when out of memory, which only costs time. */
struct prebake *prebake_start(struct pool *pool, struct pack *pack);
/* Drops what is left to do. Accepts nullptr. */
void prebake_destroy(struct prebake *prebake);
