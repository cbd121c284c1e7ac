/* Works out a view's sky, fog and light. Owner thread only. */
#pragma once

#include "render/atmosphere.h"
#include "world/world.h"

struct atmosphere_input {
	struct pack *pack;
	const struct world *world; /* for the biomes and the block at the eye; may be nullptr */
	/* "minecraft:the_nether": the dimension's type, or its id where the type has no name. */
	const char *dimension_type;
	/* For a type that no pack describes: the vanilla one that it looks like, or nullptr. */
	const char *effects;
	bool has_sky; /* without `effects`: it looks like the Overworld, or else the Nether */
	struct camera camera;
	bool in_open_air;       /* whatever block the eye is in: a mod hides it */
	double time;            /* the world's clock in ticks; 6000 is the first noon */
	double animation_ticks; /* moves sprites and clouds; 20 a second */
	float distance_blocks;  /* where terrain ends, far terrain included */
};

/* Allocates only when the pack first meets a biome, a block or a dimension type. */
void atmosphere_fill(struct atmosphere *atmosphere, const struct atmosphere_input *input);
