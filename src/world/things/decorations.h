/* The entities that builds are decorated with. Each adds to the thing being built. */
#pragma once

#include "world/things/entities.h"

void decoration_add_frame(struct builder *builder, const struct entity *entity);
void decoration_add_painting(struct builder *builder, const struct entity *entity);
/* A block, item or text display. */
void decoration_add_display(struct builder *builder, const struct entity *entity);
