/* Item stacks, drawn from the pack's item models, or as well as can be without them. */
#pragma once

#include "world/things/builder.h"

/* The game's display contexts, each of which has a transform in a model. */
enum item_use {
	ITEM_AS_IS,
	ITEM_FIXED,
	ITEM_GROUND,
	ITEM_HEAD,
	ITEM_RIGHT_HAND,
	ITEM_LEFT_HAND,
	ITEM_GUI,
	ITEM_USE_COUNT
};

/* ITEM_AS_IS for a name that it does not know. */
enum item_use item_use_named(struct nbt_string name);
/* Centred on the origin of `pose`. An absent or empty stack adds nothing. */
void item_add(struct builder *builder, struct nbt stack, enum item_use use, mat4s pose);
/* Of leather, which is brown until it is dyed. */
uint32_t item_dye(struct nbt stack);
