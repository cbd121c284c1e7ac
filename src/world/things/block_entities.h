/* Block entities, found from the block states: a chunk need not have their NBT. */
#pragma once

#include "world/things/builder.h"

bool section_has_block_entities(struct thing_kit *kit, const struct section *section);
void block_entities_build(struct builder *builder);
