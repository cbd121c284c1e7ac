#include "client/far_tree.h"

#include "world/world.h"

#include <errno.h>
#include <string.h>

/* A level gives way to a finer one before its cells are wider than this. */
constexpr double CELL_PIXELS = 4.0;
constexpr int MIN_FINEST_REACH = 16;
constexpr int MAX_FINEST_REACH = 96;
/*
 * Level 1 reaches this many columns both ways from the edge of full detail, so that it is there
 * when the edge moves. The renderer leaves out the part that full detail covers.
 */
constexpr int EDGE_MARGIN = 4;
/* Of its reach: how much further a split node must be before it merges. */
constexpr int HYSTERESIS_SHARE = 16;

void far_tree_init(struct far_tree *tree)
{
	*tree = (struct far_tree){.nodes.item_bytes = sizeof(struct far_node)};
}

bool far_tree_aim(struct far_tree *tree, const struct view *views, uint32_t count)
{
	struct far_eye eyes[VIEW_LIMIT] = {};
	bool any = false;
	for (uint32_t i = 0; i < count; i++) {
		const struct view *view = &views[i];
		struct section_pos eye = section_of(camera_block(&view->camera));
		double pixels_per_radian = view->rect.height / (2.0 * view->tan_half_height);
		double level_2_columns = 4 * pixels_per_radian / CELL_PIXELS / 16;
		eyes[i] = (struct far_eye){
			{eye.x, eye.z},
			view->distance,
			view->far_distance,
			(uint32_t)CLAMP(level_2_columns, MIN_FINEST_REACH, MAX_FINEST_REACH)};
		any |= view->far_distance > 0;
	}
	count = any ? count : 0;
	bool changed =
		count != tree->eye_count || memcmp(eyes, tree->eyes, count * sizeof(*eyes)) != 0;
	memcpy(tree->eyes, eyes, sizeof(eyes));
	tree->eye_count = count;
	return changed;
}

static void mark_changed(struct far_node *node, struct column_pos low, struct column_pos high)
{
	struct far_patch patch = node->patch;
	int32_t side = far_patch_columns(patch.level);
	int32_t ring = side / far_patch_samples(patch.level);
	if (patch.x * side - ring > high.x || (patch.x + 1) * side + ring <= low.x ||
	    patch.z * side - ring > high.z || (patch.z + 1) * side + ring <= low.z) {
		return;
	}
	node->current = false;
	for (size_t i = 0; i < 4; i++) {
		if (node->children[i]) {
			mark_changed(node->children[i], low, high);
		}
	}
}

void far_tree_mark_changed(struct far_tree *tree, struct column_pos low, struct column_pos high)
{
	for (struct far_node *root = tree->roots; root; root = root->next_root) {
		mark_changed(root, low, high);
	}
	tree->changed = true;
}

static void judge(const struct far_tree *tree, struct far_node *node)
{
	uint32_t level = node->patch.level;
	int32_t last = far_patch_columns(level) - 1;
	struct column_pos low = {node->patch.x * (last + 1), node->patch.z * (last + 1)};
	bool needed = false;
	bool split = false;
	node->meets_detail = false;
	node->priority = UINT32_MAX;
	for (uint32_t i = 0; i < tree->eye_count; i++) {
		const struct far_eye *eye = &tree->eyes[i];
		struct column_pos centre = eye->centre;
		struct column_pos nearest = {CLAMP(centre.x, low.x, low.x + last),
					     CLAMP(centre.z, low.z, low.z + last)};
		struct column_pos farthest = {low.x + (centre.x <= low.x + last / 2 ? last : 0),
					      low.z + (centre.z <= low.z + last / 2 ? last : 0)};
		bool deep = eye->distance > EDGE_MARGIN &&
			    column_in_range(farthest, centre, eye->distance - EDGE_MARGIN);
		needed |= eye->far_distance && !deep &&
			  column_in_range(nearest, centre, eye->far_distance);
		uint32_t reach = MAX(eye->finest_reach << level >> 2, eye->distance + EDGE_MARGIN);
		reach += node->role == FAR_SPLIT ? reach / HYSTERESIS_SHARE + 1 : 0;
		split |= level > 1 && column_in_range(nearest, centre, reach);
		node->meets_detail |= column_in_range(nearest, centre, eye->distance);
		node->priority = MIN(node->priority, column_priority(nearest, &centre, 1));
	}
	node->role = !needed ? FAR_UNUSED : split ? FAR_SPLIT : FAR_LEAF;
}

/* `*link` may be nullptr, and stays so unless the patch is needed. */
static int plan_node(struct far_tree *tree, struct far_node **link, struct far_patch patch)
{
	if (!*link) {
		struct far_node trial = {.patch = patch};
		judge(tree, &trial);
		if (trial.role == FAR_UNUSED) {
			return 0;
		}
		if (!(*link = spares_take(&tree->nodes))) {
			return -ENOMEM;
		}
		**link = trial;
	} else {
		judge(tree, *link);
	}
	int error = 0;
	for (int32_t i = 0; i < 4 && (*link)->role == FAR_SPLIT && !error; i++) {
		struct far_patch part = {patch.x * 2 + i % 2, patch.z * 2 + i / 2, patch.level - 1};
		error = plan_node(tree, &(*link)->children[i], part);
	}
	return error;
}

/* Plans a root that is not there yet. */
static int add_root(struct far_tree *tree, struct far_patch patch)
{
	struct far_node **link = &tree->roots;
	for (; *link; link = &(*link)->next_root) {
		if ((*link)->patch.x == patch.x && (*link)->patch.z == patch.z) {
			return 0;
		}
	}
	return plan_node(tree, link, patch);
}

int far_tree_plan(struct far_tree *tree)
{
	int error = 0;
	for (struct far_node **link = &tree->roots; *link && !error; link = &(*link)->next_root) {
		error = plan_node(tree, link, (*link)->patch);
	}
	int shift = __builtin_ctz((uint32_t)far_patch_columns(FAR_TOP_LEVEL));
	for (uint32_t i = 0; i < tree->eye_count; i++) {
		struct column_pos centre = tree->eyes[i].centre;
		int32_t reach = (int32_t)tree->eyes[i].far_distance;
		for (int32_t z = (centre.z - reach) >> shift; z <= (centre.z + reach) >> shift;
		     z++) {
			for (int32_t x = (centre.x - reach) >> shift;
			     x <= (centre.x + reach) >> shift && !error; x++) {
				error = add_root(tree, (struct far_patch){x, z, FAR_TOP_LEVEL});
			}
		}
	}
	return error;
}
