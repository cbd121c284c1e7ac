#include "client/source.h"

#include "base/log.h"
#include "client/flight.h"
#include "world/demo.h"

#include <errno.h>
#include <string.h>

static const struct dimension demo_dimension = {
	.id = "minecraft:overworld",
	.type = "minecraft:overworld",
	.effects = "minecraft:overworld",
	.has_sky = true,
	.min_y = DEMO_MIN_Y,
	.height = DEMO_HEIGHT,
};

const struct dimension *source_dimension(const struct source *source, const char *id)
{
	if (source->save) {
		return save_dimension(source->save, id);
	}
	if (id && strcmp(id, demo_dimension.id) != 0 && strcmp(id, "overworld") != 0) {
		log_error("the demo has no dimension \"%s\", only %s", id, demo_dimension.id);
		return nullptr;
	}
	return &demo_dimension;
}

int source_open_pack(struct source *source, const struct settings *settings)
{
	struct pack_options options = {
		.paths = settings->packs.items,
		.path_count = settings->packs.count,
		.world_folder = source->save ? source->save->folder : nullptr,
		.find_jar = true,
	};
	for (size_t i = 0; i < options.path_count; i++) {
		options.find_jar &= strcmp(options.paths[i], "builtin") != 0;
	}
	return pack_open(&source->pack, source->states, &options);
}

/* Plans the flight if `flight` is not nullptr. */
static int find_camera(const struct source *source, const struct settings *settings,
		       struct camera *camera, struct flight **flight)
{
	if (!source->save) {
		*camera = demo_camera(0);
		return 0;
	}
	struct flight_site site = {
		.pack = source->pack,
		.save = source->save,
		.dimension = source->dimension,
		.distance = settings_distance(settings),
	};
	int error = flight ? flight_create(flight, &site) : flight_default_camera(&site, camera);
	if (error) {
		log_error("cannot choose a camera: %s", strerror(-error));
	}
	return error;
}

int source_locate(struct source *source, const struct settings *settings,
		  const struct source_request *request)
{
	int error = settings->world ? save_open(&source->save, settings->world) : 0;
	if (error) {
		return error;
	}
	const struct dimension *dimension = source_dimension(
		source, request->dimension[0] ? request->dimension : settings->dimension);
	if (!dimension) {
		return -ENXIO;
	}
	source->dimension = dimension;
	source->world = (struct world_options){
		.states = source->states,
		.region_folder = dimension->region_folder,
		.generate = source->save || settings->blank ? nullptr : demo_generate,
		.has_sky = dimension->has_sky,
		.min_y = dimension->min_y,
		.height = dimension->height,
	};
	return 0;
}

int source_load(struct source *source, const struct settings *settings,
		const struct source_request *request)
{
	int error = source->dimension ? 0 : source_locate(source, settings, request);
	error = error || source->pack ? error : source_open_pack(source, settings);
	source->world.pack = source->pack;
	if (error || request->need == NEED_NO_CAMERA) {
		return error;
	}
	return find_camera(source, settings, &source->camera,
			   request->need == NEED_FLIGHT ? &source->flight : nullptr);
}

void source_unload(struct source *source)
{
	flight_destroy(source->flight);
	pack_release(source->pack);
	save_destroy(source->save);
	*source = (struct source){.states = source->states};
}

int source_open(struct source *source, const struct settings *settings)
{
	*source = (struct source){.states = states_create()};
	if (!source->states) {
		log_error("out of memory");
		return -ENOMEM;
	}
	return source_load(source, settings, &(struct source_request){.need = NEED_NO_CAMERA});
}

void source_close(struct source *source)
{
	source_unload(source);
	states_destroy(source->states);
	source->states = nullptr;
}

int source_camera(const struct source *source, const struct settings *settings,
		  struct camera *camera)
{
	*camera = settings->cameras.items[0];
	int error = settings->cameras.count ? 0 : find_camera(source, settings, camera, nullptr);
	camera->fov = settings->fov;
	return error;
}

struct camera source_flight_camera(const struct source *source, double seconds)
{
	if (!source->save) {
		return demo_camera(seconds);
	}
	return source->flight ? flight_camera(source->flight, seconds) : source->camera;
}
