#include "world/thing_list.h"

#include <stdlib.h>

void thing_list_reset(struct thing_list *list)
{
	list->solid.count = list->blended.count = 0;
	list->drawn = list->culled = 0;
}

void thing_list_finish(struct thing_list *list)
{
	thing_list_reset(list);
	free(list->solid.items);
	free(list->blended.items);
	*list = (struct thing_list){0};
}
