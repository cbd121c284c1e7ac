/* How states look in far terrain, with what mods' recipes change. Owner thread only. */
#pragma once

#include "client/terrain.h"
#include "mesh/far_field.h"

/* A style that builds share. It holds a reference to its pack. */
struct far_styling {
	uint32_t references;
	uint32_t states_asked; /* the states below this have been put to the hooks */
	struct far_style style;
	struct far_restyling restylings[];
};

/* nullptr when out of memory. */
struct far_styling *far_styling_create(struct pack *pack, bool has_sky, uint64_t revision);
/* Asks for the recipes of states that are new, and replaces `*styling` if there are any. */
int far_styling_extend(struct far_styling **styling, struct terrain_hooks *hooks);
void far_styling_release(struct far_styling *styling);
