/* What the settings name, opened: the save, one of its dimensions and the packs. */
#pragma once

#include "client/settings.h"
#include "world/world.h"

struct save;
struct dimension;

struct source {
	struct states *states;
	struct save *save; /* NULL for the demo */
	const struct dimension *dimension;
	struct pack *pack;
	/* Where its columns come from, and its height. The loop and the pool are not filled in. */
	struct world_options world;
};

/* Logs a failure. Call source_close() either way. */
int source_open(struct source *source, const struct settings *settings);
void source_close(struct source *source);

/* The first --camera, or else the default one, with the field of view filled in. */
int source_camera(const struct source *source, const struct settings *settings,
		  struct camera *camera);
