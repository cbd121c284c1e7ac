/* Entities, as they were saved. */
#pragma once

#include "world/things/builder.h"

/* One entity, while its thing is being built. */
struct entity {
	struct look look;
	struct nbt nbt;
	float yaw, pitch;
};

typedef void entity_visitor(void *user, struct nbt entity);

/* Visits each entity of the column, and then its passengers. */
void entities_visit(const struct column *column, entity_visitor *visit, void *user);
void entities_build(struct builder *builder);
/* Adds the block that a {Name, Properties} compound or a name stands for. */
void entity_add_block(struct builder *builder, struct nbt state, mat4s pose);
