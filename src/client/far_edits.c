#include "client/far_edits.h"

/* A write changes the light of the columns around it too. */
static void block_changed(struct world_listener *listener, struct block_pos pos)
{
	struct far_edits *edits = CONTAINER_OF(listener, struct far_edits, listener);
	struct column_pos middle = column_of(pos);
	struct column_pos low = {middle.x - 1, middle.z - 1};
	for (int32_t i = 0; i < AROUND_COLUMNS; i++) {
		struct column_pos around = {low.x + i % 3, low.z + i / 3};
		if (world_column(edits->world, around)) {
			/* Without memory for it, far terrain goes on showing what is saved. */
			map_put(&edits->columns, column_key(around), edits);
		}
	}
	far_tree_mark_changed(edits->tree, low, (struct column_pos){low.x + 2, low.z + 2});
}

static void column_changed(struct world_listener *listener, struct column_pos pos)
{
	struct far_edits *edits = CONTAINER_OF(listener, struct far_edits, listener);
	if (!map_get(&edits->columns, column_key(pos))) {
		return;
	}
	if (!world_column(edits->world, pos)) {
		map_remove(&edits->columns, column_key(pos));
	}
	far_tree_mark_changed(edits->tree, pos, pos);
}

void far_edits_init(struct far_edits *edits, struct world *world, struct far_tree *tree)
{
	*edits = (struct far_edits){
		.world = world,
		.tree = tree,
		.listener = {.column_changed = column_changed, .block_changed = block_changed}};
	world_listen(world, &edits->listener);
}

void far_edits_finish(struct far_edits *edits)
{
	world_unlisten(edits->world, &edits->listener);
	map_finish(&edits->columns);
}

const struct column *far_edits_column(const struct far_edits *edits, struct column_pos pos)
{
	const struct world_column *loaded = map_get(&edits->columns, column_key(pos))
						    ? world_column(edits->world, pos)
						    : nullptr;
	return loaded ? loaded->column : nullptr;
}
