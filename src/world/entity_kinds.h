/* Which entities can be drawn, for `info`. */
#pragma once

#include "anvil/column.h"

/* `id` is "minecraft:cow" as stored. Kinds that the game never shows (markers) count as drawn. */
typedef void entity_kind_visitor(void *user, const char *id, bool drawn);

struct entity_kinds;

/* nullptr when out of memory. Any thread may use it. */
struct entity_kinds *entity_kinds_create(void);
void entity_kinds_destroy(struct entity_kinds *kinds);
/* Visits each entity of the column, passengers included. */
void entity_kinds_visit(const struct entity_kinds *kinds, const struct column *column,
			entity_kind_visitor *visit, void *user);
