/* The pictures of filled maps, from the save's data folder. */
#pragma once

#include "world/things/builder.h"

constexpr int MAP_LIMIT = 2048; /* different maps, at 64 KiB each */

/* SKIN_PLAIN if the save has no picture for that map item. Each file is read once. */
uint16_t map_skin(struct builder *builder, struct nbt stack);
