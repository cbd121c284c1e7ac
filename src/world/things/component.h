/* The game's text components, from NBT or from JSON in a string, as styled letters. */
#pragma once

#include "pack/text.h"
#include "world/things/looks.h"

constexpr int COMPONENT_MAX_DEPTH = 32;

struct component_text {
	const struct looks *looks;
	int32_t data_version; /* strings hold JSON before 1.21.5 */
	struct letter *letters;
	size_t limit; /* letters past it are dropped */
};

struct text component_read(const struct component_text *into, struct nbt component, uint32_t color);
