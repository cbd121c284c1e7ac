#include "client/owner.h"

#include "base/clock.h"
#include "base/log.h"
#include "client/far.h"
#include "client/mod_host.h"
#include "client/prebake.h"
#include "client/terrain.h"
#include "client/things.h"
#include "client/values.h"

#include <errno.h>
#include <string.h>

constexpr int64_t LONGEST_LOADING_NS = 15 * NS_PER_S;

static int publish_level(void *user, struct section_pos pos, uint32_t level,
			 const struct mesh *mesh)
{
	struct client *client = user;
	int error = renderer_publish(client->parts.renderer, pos, level, mesh);
	if (error && client->mode != CLIENT_LIVE && !client->error) {
		client->error = error;
	}
	return error;
}

static void retract_level(void *user, struct section_pos pos, uint32_t level)
{
	renderer_retract(((struct client *)user)->parts.renderer, pos, level);
}

static int publish(void *user, struct section_pos pos, const struct mesh *mesh)
{
	return publish_level(user, pos, 0, mesh);
}

static void retract(void *user, struct section_pos pos)
{
	retract_level(user, pos, 0);
}

void level_begin_loading(struct client *client)
{
	client->status.loading = client->mode == CLIENT_LIVE;
	client->loading_since_ns = clock_now_ns();
	client->busy = true;
}

static void destroy_world(struct client_parts *parts)
{
	if (parts->mods) {
		mod_host_set_terrain(parts->mods, nullptr);
	}
	far_destroy(parts->far);
	things_destroy(parts->things);
	terrain_destroy(parts->terrain);
	world_destroy(parts->world);
	parts->far = nullptr;
	parts->things = nullptr;
	parts->terrain = nullptr;
	parts->world = nullptr;
}

static struct world_options world_options(const struct client *client, const struct source *source)
{
	struct world_options options = source->world;
	options.loop = client->parts.loop;
	options.pool = client->parts.pool;
	options.follow = client->mode == CLIENT_LIVE;
	return options;
}

static int create_world(struct client *client)
{
	struct client_parts *parts = &client->parts;
	struct world_options options = world_options(client, &parts->source);
	if (client->opening.early && !client->opening.prebake) {
		client->opening.prebake = prebake_start(parts->pool, options.pack);
	}
	parts->world = client->opening.early ? client->opening.early : world_create(&options);
	client->opening.early = nullptr;
	if (parts->world) {
		world_set_pack(parts->world, options.pack);
		parts->things =
			things_create(parts->world, parts->pool, options.pack,
				      parts->source.save ? parts->source.save->folder : nullptr);
		parts->terrain = terrain_create(&(struct terrain_options){
			.world = parts->world,
			.pool = parts->pool,
			.pack = options.pack,
			.sink = {publish, retract, client},
			.merge = !(client->settings->without & STAGE_MERGE),
		});
	}
	if (parts->terrain) {
		parts->far = far_create(&(struct far_options){
			&options, parts->terrain, {publish_level, retract_level, client}});
	}
	if (!parts->things || !parts->far) {
		log_error("out of memory");
		destroy_world(parts);
		return -ENOMEM;
	}
	world_announce(parts->world);
	terrain_hold(parts->terrain, !parts->renderer);
	if (parts->mods) {
		mod_host_set_terrain(parts->mods, parts->terrain);
	}
	level_begin_loading(client);
	return 0;
}

int level_add_renderer(struct client *client)
{
	struct client_parts *parts = &client->parts;
	if (parts->renderer || !parts->gpu || !parts->source.pack) {
		return 0;
	}
	struct renderer_options options = {
		.connectivity = !(client->settings->without & STAGE_CONNECTIVITY),
		.occlusion = !(client->settings->without & STAGE_OCCLUSION),
	};
	int error = renderer_create(&parts->renderer, parts->gpu, parts->source.pack, &options);
	if (!error && parts->terrain) {
		terrain_hold(parts->terrain, false);
	}
	level_begin_loading(client);
	return error;
}

void level_remove_renderer(struct client *client)
{
	struct client_parts *parts = &client->parts;
	if (parts->terrain && parts->renderer) {
		terrain_set_pack(parts->terrain, parts->source.pack);
		far_set_pack(parts->far, parts->source.pack);
		terrain_hold(parts->terrain, true);
	}
	renderer_destroy(parts->renderer);
	parts->renderer = nullptr;
}

static int change_pack(struct client *client)
{
	struct client_parts *parts = &client->parts;
	struct pack *pack = parts->source.pack;
	int error = 0;
	if (parts->world) {
		world_set_pack(parts->world, pack);
		terrain_set_pack(parts->terrain, pack);
		far_set_pack(parts->far, pack);
		error = things_set_pack(parts->things, pack);
	}
	if (error) {
		log_error("cannot change to the new packs: %s", strerror(-error));
		return error;
	}
	if (parts->renderer) {
		renderer_set_pack(parts->renderer, pack);
	}
	level_begin_loading(client);
	/* A refused target leaves the old one, which still draws. */
	client_reconfigure(client);
	return 0;
}

/* Swaps the opened source with the one in use, keeping what they have in common. */
static int adopt_source(struct client *client)
{
	struct client_parts *parts = &client->parts;
	struct source *other = &client->opening.source;
	if (!same_text(parts->source.world.region_folder, other->world.region_folder)) {
		destroy_world(parts);
	}
	struct source old = parts->source;
	parts->source = *other;
	*other = old;
	int error = old.pack && old.pack != parts->source.pack ? change_pack(client) : 0;
	if (!error && !parts->world && parts->source.dimension) {
		error = create_world(client);
	}
	return error ? error : level_add_renderer(client);
}

static void open_source(struct task *task)
{
	struct client *client = CONTAINER_OF(task, struct client, opening.task);
	struct opening *opening = &client->opening;
	if (!opening->error) {
		opening->error = source_load(&opening->source, client->settings, &opening->request);
	}
	if (opening->error) {
		source_unload(&opening->source);
	}
	/* Without a pack there would be no letters to say what went wrong. */
	if (opening->error && client->mode == CLIENT_LIVE && !client->parts.source.pack) {
		pack_open(&opening->source.pack, opening->source.states, &(struct pack_options){});
	}
}

static void source_opened(struct task *task)
{
	struct client *client = CONTAINER_OF(task, struct client, opening.task);
	struct opening *opening = &client->opening;
	bool first = !client->parts.world;
	bool for_message = !opening->source.dimension && !client->parts.source.pack;
	int error = !opening->error || for_message ? adopt_source(client) : 0;
	source_unload(&opening->source);
	client->busy = true;
	if (opening->error == -ENXIO && client->parts.director.tour) {
		tour_blame(client->parts.director.tour, opening->request.dimension);
	}
	if (client->parts.world && first) {
		client_direct(client, client->moment);
	}
	if (error || (opening->error && first && client->mode != CLIENT_LIVE)) {
		client->error = error ? error : opening->error;
	}
	if (client->listener.opened) {
		client->listener.opened(client->listener.user, opening->error);
	}
}

static bool wants_elsewhere(const struct client *client)
{
	return strcmp(client->scene.source.dimension, client->opening.request.dimension) != 0;
}

bool client_is_opening(const struct client *client)
{
	const struct opening *opening = &client->opening;
	return opening->task.running || opening->wanted || wants_elsewhere(client) ||
	       client->scene.source.need > opening->request.need;
}

static void follow_cameras(struct world *world, const struct scene *scene)
{
	struct column_pos centres[VIEW_LIMIT];
	for (uint32_t i = 0; i < scene->view_count; i++) {
		centres[i] = camera_column(&scene->cameras[i]);
	}
	world_follow(world, centres, scene->view_count, scene->distance);
}

/*
 * Decoding needs no pack, so where the cameras are known the workers begin while the packs are
 * opened. A display does without: its owner must never wait for a file.
 */
static void begin_early(struct client *client)
{
	struct opening *opening = &client->opening;
	if (client->mode == CLIENT_LIVE || client->parts.world || opening->early ||
	    opening->request.need != NEED_NO_CAMERA) {
		return;
	}
	opening->error = source_locate(&opening->source, client->settings, &opening->request);
	struct world_options options = world_options(client, &opening->source);
	opening->early = opening->error ? nullptr : world_create(&options);
}

void level_check_source(struct client *client)
{
	struct opening *opening = &client->opening;
	if (opening->task.running || !client_is_opening(client)) {
		return;
	}
	const struct source_request *request = &client->scene.source;
	bool elsewhere = wants_elsewhere(client);
	const struct source *current = &client->parts.source;
	bool keeps_pack = client->parts.world && !opening->wants_packs;
	opening->source =
		(struct source){.states = current->states,
				.pack = keeps_pack ? pack_retain(current->pack) : nullptr};
	opening->request = *request;
	opening->elsewhere = elsewhere;
	opening->wanted = opening->wants_packs = false;
	if (elsewhere) {
		level_begin_loading(client);
	}
	opening->error = 0;
	begin_early(client);
	int error = task_start(&opening->task, client->parts.loop);
	if (error) {
		log_error("cannot open the world: %s", strerror(-error));
		opening->error = error;
		source_opened(&opening->task);
	}
}

bool level_stream(struct client *client, int64_t deadline_ns)
{
	struct client_parts *parts = &client->parts;
	const struct scene *scene = &client->scene;
	if (client->opening.early) {
		follow_cameras(client->opening.early, scene);
	}
	if (!parts->world || (client->opening.task.running && client->opening.elsewhere)) {
		return false;
	}
	struct view views[VIEW_LIMIT];
	for (uint32_t i = 0; i < scene->view_count; i++) {
		scene_view(scene, i, client->status.size, &views[i]);
	}
	follow_cameras(parts->world, scene);
	things_update(parts->things);
	/* Mods load when the gpu's capabilities are known, and would have it all meshed again. */
	if (client->mods_stopped || (client->settings->mods.count && !parts->mods)) {
		return false;
	}
	if (parts->renderer) {
		renderer_expect(parts->renderer, &views[0]);
	}
	bool more = terrain_update(parts->terrain, views, scene->view_count, deadline_ns);
	if (parts->renderer) {
		more |= far_update(parts->far, views, scene->view_count, deadline_ns);
	}
	if (client->mode != CLIENT_LIVE && terrain_stats(parts->terrain).failed) {
		client->error = -ENOMEM;
	}
	if (client->status.loading && parts->renderer) {
		client->status.loading =
			!terrain_complete(parts->terrain) &&
			deadline_ns - client->loading_since_ns < LONGEST_LOADING_NS;
	}
	return more;
}

bool level_complete(const struct client *client)
{
	const struct client_parts *parts = &client->parts;
	return parts->world && parts->renderer && !client_is_opening(client) &&
	       terrain_complete(parts->terrain) && things_complete(parts->things) &&
	       far_complete(parts->far);
}

void level_init(struct client *client)
{
	client->opening.task = (struct task){.run = open_source, .done = source_opened};
	client->opening.wanted = true;
	level_begin_loading(client);
}

void level_finish(struct client *client)
{
	task_finish(&client->opening.task);
	prebake_destroy(client->opening.prebake);
	world_destroy(client->opening.early);
	source_unload(&client->opening.source);
	destroy_world(&client->parts);
}
