/* The beam of a beacon, coloured by the glass that it passes through. */
#pragma once

#include "world/things/builder.h"

/* Builds nothing if the beacon has no pyramid or no view of the sky. */
void beacon_build_beam(struct builder *builder, struct block_pos pos, struct nbt record);
