/* What the settings name, opened: the save, one of its dimensions and the packs. Any thread. */
#pragma once

#include "anvil/save.h"
#include "client/settings.h"
#include "world/world.h"

constexpr int DIMENSION_ID_BYTES = 256;

struct flight;

struct source {
	struct states *states;
	struct save *save; /* nullptr for the demo */
	const struct dimension *dimension;
	struct pack *pack;
	/* Where its columns come from, and its height. The loop and the pool are not filled in. */
	struct world_options world;
	/* Where to look when nobody has said, if the request asked for them. */
	struct camera camera;
	struct flight *flight;
};

/* Finding a camera reads chunks, so it is done only when one is needed. */
enum source_need {
	NEED_NO_CAMERA,
	NEED_CAMERA,
	NEED_FLIGHT
};

struct source_request {
	char dimension[DIMENSION_ID_BYTES]; /* "" is the settings' */
	enum source_need need;
};

/* Logs a failure. Call source_close() either way. */
int source_open(struct source *source, const struct settings *settings);
void source_close(struct source *source);

/*
 * Fills in a source that has only `states`, which stay the caller's, and perhaps a reference to a
 * pack to keep. Logs a failure: -ENXIO is a dimension that is not there. Call source_unload()
 * either way.
 */
int source_load(struct source *source, const struct settings *settings,
		const struct source_request *request);
void source_unload(struct source *source);
/* Its first step, which may be taken beforehand: the save and the dimension. */
int source_locate(struct source *source, const struct settings *settings,
		  const struct source_request *request);
/* The step of it that opens the packs, for a source that has `states` and perhaps a save. */
int source_open_pack(struct source *source, const struct settings *settings);

/* The first --camera, or else the default one, with the field of view filled in. */
int source_camera(const struct source *source, const struct settings *settings,
		  struct camera *camera);
/* The automatic flight, or the default camera where none was planned. */
struct camera source_flight_camera(const struct source *source, double seconds);
/* By id, as save_dimension() does, and in the demo too. Logs a failure. */
const struct dimension *source_dimension(const struct source *source, const char *id);
