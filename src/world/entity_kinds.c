#include "world/entity_kinds.h"

#include "world/things/entities.h"

#include <stdlib.h>

struct entity_kinds {
	struct looks looks;
};

struct kind_visit {
	const struct entity_kinds *kinds;
	entity_kind_visitor *visit;
	void *user;
};

struct entity_kinds *entity_kinds_create(void)
{
	struct entity_kinds *kinds = calloc(1, sizeof(*kinds));
	if (kinds && looks_init(&kinds->looks) < 0) {
		entity_kinds_destroy(kinds);
		return nullptr;
	}
	return kinds;
}

void entity_kinds_destroy(struct entity_kinds *kinds)
{
	if (kinds) {
		looks_finish(&kinds->looks);
		free(kinds);
	}
}

static void visit_entity(void *user, struct nbt entity)
{
	const struct kind_visit *visit = user;
	char id[LOOK_TEXT_BYTES];
	struct look look;
	nbt_text(nbt_get(entity, "id"), id, sizeof(id));
	visit->visit(visit->user, id, looks_find(&visit->kinds->looks.entities, id, &look));
}

void entity_kinds_visit(const struct entity_kinds *kinds, const struct column *column,
			entity_kind_visitor *visit, void *user)
{
	entities_visit(column, visit_entity, &(struct kind_visit){kinds, visit, user});
}
