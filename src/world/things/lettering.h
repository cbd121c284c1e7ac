/* Text in the world: on signs, in text displays and over named entities. */
#pragma once

#include "world/things/builder.h"

/* Adds to the thing being built, which is at the middle of the sign's floor. */
void lettering_add_sign(struct builder *builder, const struct look *look, mat4s pose);
void lettering_add_display(struct builder *builder, struct nbt entity, mat4s pose);
/* A thing of its own, with its lower edge at `origin`. */
void lettering_build_name_tag(struct builder *builder, struct nbt name, const float origin[3],
			      float range);
