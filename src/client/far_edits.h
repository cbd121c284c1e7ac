/*
 * The loaded columns that block writes have changed. Far terrain takes them from the world in place
 * of the source, for as long as they stay loaded. Owner thread only.
 */
#pragma once

#include "base/map.h"
#include "client/far_tree.h"
#include "world/world.h"

struct far_edits {
	struct world *world;
	struct far_tree *tree;
	struct world_listener listener;
	struct map columns; /* a set */
};

/* From now on it marks the tree whenever such a column changes or goes. */
void far_edits_init(struct far_edits *edits, struct world *world, struct far_tree *tree);
void far_edits_finish(struct far_edits *edits);
/* Borrowed until the world next changes. nullptr unless the column is one of them. */
const struct column *far_edits_column(const struct far_edits *edits, struct column_pos pos);
