/* Armor stands, and what they and the mobs of their build wear and hold. */
#pragma once

#include "world/things/builder.h"

void equipment_add_stand(struct builder *builder, struct nbt entity, mat4s pose);
/* `arm_pitch` is in degrees: 0 hangs down, -90 reaches forward. */
void equipment_add_to_mob(struct builder *builder, struct nbt entity, mat4s pose, float arm_pitch,
			  bool baby);
