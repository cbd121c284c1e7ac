#include "world/demo_draft.h"

#include "base/table.h"
#include "base/util.h"

#include <stdlib.h>
#include <string.h>

constexpr int HOME_REACH = 80; /* no row of the table is further from the origin */
constexpr int SIGN_LINES = 4;

static const char *const tree_names[TREE_COUNT] = {
	[TREE_OAK] = "oak",       [TREE_BIG_OAK] = "big_oak", [TREE_BIRCH] = "birch",
	[TREE_SPRUCE] = "spruce", [TREE_CHERRY] = "cherry",   [TREE_MAPLE] = "maple",
	[TREE_ACACIA] = "acacia", [TREE_CACTUS] = "cactus"};

/* "3" or "-2..5", less `origin`. */
static void parse_range(const char *text, int32_t origin, int32_t *low, int32_t *high)
{
	char *end = nullptr;
	*low = (int32_t)strtol(text, &end, 10) - origin;
	*high = *end ? (int32_t)strtol(end + 2, nullptr, 10) - origin : *low;
}

static void fill_box(struct demo_draft *draft, struct block_pos low, struct block_pos high,
		     const char *state)
{
	for (int32_t y = low.y; y <= high.y; y++) {
		for (int32_t z = MAX(low.z, 0); z <= MIN(high.z, 15); z++) {
			for (int32_t x = MAX(low.x, 0); x <= MIN(high.x, 15); x++) {
				*demo_cell(draft, x, y, z) = demo_ink(draft, state);
			}
		}
	}
}

static void add_block_entity(struct demo_draft *draft, struct block_pos pos, const char *id,
			     const char *const *lines)
{
	struct bytes *out = &draft->block_entities;
	put_string(out, "id", id);
	put_integer(out, NBT_INT, "x", draft->x + pos.x);
	put_integer(out, NBT_INT, "y", pos.y);
	put_integer(out, NBT_INT, "z", draft->z + pos.z);
	if (strcmp(id, "minecraft:sign") == 0) {
		put_compound(out, "front_text");
		put_list(out, NBT_LIST, "messages", NBT_STRING, SIGN_LINES);
		for (size_t i = 0; i < SIGN_LINES; i++) {
			put_string(out, nullptr, lines[i]);
		}
		put_end(out);
	}
	put_end(out);
	draft->block_entity_count++;
}

static void add_row(struct demo_draft *draft, const char *const *field)
{
	struct block_pos low;
	struct block_pos high;
	parse_range(field[0], draft->x, &low.x, &high.x);
	parse_range(field[1], 0, &low.y, &high.y);
	parse_range(field[2], draft->z, &low.z, &high.z);
	bool inside = (uint32_t)(low.x | low.z) < 16;
	if (strcmp(field[3], "tree") == 0) {
		for (enum demo_tree tree = 0; tree < TREE_COUNT; tree++) {
			if (strcmp(field[4], tree_names[tree]) == 0) {
				demo_add_tree(draft, tree, low);
			}
		}
	} else if (strcmp(field[3], "animal") == 0) {
		if (inside) {
			demo_add_animal(draft, field[4], low);
		}
	} else {
		fill_box(draft, low, high, field[3]);
		if (inside && *field[4]) {
			add_block_entity(draft, low, field[4], &field[5]);
		}
	}
}

void demo_add_home(struct demo_draft *draft)
{
	if (MAX(abs(draft->x), abs(draft->z)) > HOME_REACH) {
		return;
	}
	struct arena arena = {};
	struct table table = {};
	draft->failed |= table_load(&table, &arena, "data/demo-home.tsv") < 0;
	for (size_t i = 0; !draft->failed && i < table.count; i++) {
		add_row(draft, table.rows[i].field);
	}
	arena_finish(&arena);
}
