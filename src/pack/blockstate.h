/* Blockstate files: which models a state shows. */
#pragma once

#include "anvil/states.h"
#include "pack/fields.h"

constexpr int BLOCKSTATE_MAX_PARTS = 256;
constexpr int BLOCKSTATE_MAX_MODELS = 1024; /* over all of a state's parts */
constexpr int BLOCKSTATE_MAX_NESTING = 32;

struct blockstate_parts {
	const json_t *parts[BLOCKSTATE_MAX_PARTS]; /* each one model, or a list to choose from */
	uint32_t count;
	bool multipart;
};

/* -ENOENT if the file says nothing of this state, -E2BIG past a limit. */
int blockstate_select(const json_t *file, const struct block_state *state,
		      struct blockstate_parts *parts);
/* Whether a state has the properties in "a=1,b=2|3". */
bool blockstate_matches(const struct block_state *state, const char *properties);
