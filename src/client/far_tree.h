/*
 * Which patches of far terrain the views need: a quadtree whose cells stay a few pixels wide.
 * A node that is split or merged keeps its meshes on show until those that replace them are ready.
 */
#pragma once

#include "cull/view.h"
#include "mesh/far_mesh.h"
#include "world/spares.h"

enum far_role {
	FAR_UNUSED, /* out of range, or deep inside full detail */
	FAR_LEAF,
	FAR_SPLIT
};

struct far_node {
	struct far_patch patch;
	struct far_node *children[4];
	struct far_node *next_root;
	enum far_role role;
	bool meets_detail; /* some of it is drawn in full detail */
	uint32_t priority;

	/* The rest is for far.c. */
	struct far_work *work;
	bool current; /* what is shown, waiting or being built was read after the last change */
	bool is_shown, is_waiting;
	bool unread;                      /* its last build met a disk error */
	struct far_meshes shown, waiting; /* the first keeps only positions */
	uint64_t digest;
	uint32_t damaged;
	int64_t damaged_since_ns;
};

/* What of a view decides the tree. Distances are in columns. */
struct far_eye {
	struct column_pos centre;
	uint32_t distance, far_distance;
	uint32_t finest_reach; /* of level 1; each further level reaches twice as far */
};

struct far_tree {
	struct far_eye eyes[VIEW_LIMIT];
	uint32_t eye_count;
	struct far_node *roots;
	struct spares nodes;
	bool changed; /* since it was last walked */
};

void far_tree_init(struct far_tree *tree);
/* True if the views call for a new plan. */
bool far_tree_aim(struct far_tree *tree, const struct view *views, uint32_t count);
/* Gives the nodes their roles, and adds those that are missing. It removes none. */
int far_tree_plan(struct far_tree *tree);
/* Takes the nodes that read columns from `low` to `high`, both included, to be out of date. */
void far_tree_mark_changed(struct far_tree *tree, struct column_pos low, struct column_pos high);
