#include "world/spares.h"

#include <errno.h>
#include <string.h>

struct spare {
	struct spare *next;
};

int spares_reserve(struct spares *spares, size_t count)
{
	for (; spares->made < count; spares->made++) {
		void *item = arena_alloc(&spares->arena, spares->item_bytes);
		if (!item) {
			return -ENOMEM;
		}
		spares_give(spares, item);
	}
	return 0;
}

void *spares_take(struct spares *spares)
{
	if (!spares->unused && spares_reserve(spares, spares->made + 1) < 0) {
		return nullptr;
	}
	struct spare *item = spares->unused;
	spares->unused = item->next;
	return memset(item, 0, spares->item_bytes);
}

void spares_give(struct spares *spares, void *item)
{
	struct spare *spare = item;
	spare->next = spares->unused;
	spares->unused = spare;
}

void spares_finish(struct spares *spares)
{
	arena_finish(&spares->arena);
	spares->unused = nullptr;
	spares->made = 0;
}
