#include "world/thing_list.h"

#include "pack/figures.h"

#include <stdlib.h>

void thing_list_reset(struct thing_list *list)
{
	figures_release(list->figures);
	list->figures = nullptr;
	for (size_t i = 0; i < THINGS_LAYER_COUNT; i++) {
		list->layers[i].count = 0;
	}
	list->drawn = list->culled = 0;
}

void thing_list_finish(struct thing_list *list)
{
	thing_list_reset(list);
	for (size_t i = 0; i < THINGS_LAYER_COUNT; i++) {
		free(list->layers[i].items);
	}
	*list = (struct thing_list){};
}
