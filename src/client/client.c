#include "client/owner.h"

#include "base/clock.h"
#include "base/log.h"
#include "client/mod_host.h"
#include "client/offscreen.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Short, so that finished reads and jobs are followed by new ones soon. */
constexpr int64_t SETTLE_BUDGET_NS = 2 * NS_PER_MS;

static int out_of_memory(void)
{
	log_error("out of memory");
	return -ENOMEM;
}

static int load_mods(struct client *client)
{
	struct client_parts *parts = &client->parts;
	const struct settings *settings = client->settings;
	struct mod_host_options options = {
		.paths = settings->mods.items,
		.path_count = settings->mods.count,
		.settings = settings->mod_settings.items,
		.setting_count = settings->mod_settings.count,
		.states = parts->source.states,
		.workers = pool_size(parts->pool),
	};
	client->mods_stopped = false;
	client->busy = true;
	if (parts->mods) {
		return mod_host_reload(parts->mods, &options) ? out_of_memory() : 0;
	}
	if (!parts->gpu || !options.path_count) {
		return 0;
	}
	if (mod_host_create(&parts->mods, &options, gpu_caps(parts->gpu))) {
		parts->mods = nullptr;
		return out_of_memory();
	}
	mod_host_set_terrain(parts->mods, parts->terrain);
	return 0;
}

static int gpu_added(void *user, struct gpu *gpu)
{
	struct client *client = user;
	client->parts.gpu = gpu;
	int error = 0;
	if (client->parts.mods) {
		mod_host_set_caps(client->parts.mods, gpu_caps(gpu));
	} else {
		error = load_mods(client);
	}
	return error ? error : level_add_renderer(client);
}

static void gpu_removed(void *user)
{
	struct client *client = user;
	if (client->listener.gpu_removed) {
		client->listener.gpu_removed(client->listener.user);
	}
	level_remove_renderer(client);
	client->parts.gpu = nullptr;
}

static void shown(void *user, const struct screen *screen, uint64_t sequence, int64_t time_ns)
{
	const struct client_listener *listener = &((struct client *)user)->listener;
	if (listener->shown) {
		listener->shown(listener->user, screen, sequence, time_ns);
	}
}

static void input(void *user, const struct input_event *event)
{
	const struct client_listener *listener = &((struct client *)user)->listener;
	if (listener->input) {
		listener->input(listener->user, event);
	}
}

static void failed(void *user, int error)
{
	((struct client *)user)->error = error;
}

static int configure_target(void *user, const struct target_request *candidate, bool *stencil)
{
	struct client *client = user;
	struct mod_host *mods = client->parts.mods;
	/*
	 * A listener that faults refuses its candidate, and is off from then on. Before the first
	 * frame there is no old target to stay with, so the others decide on a new candidate.
	 */
	size_t tries = 1 + (client->status.sequence ? 0 : client->settings->mods.count);
	int error = 0;
	do {
		const struct target_hook *hook = mods ? mod_host_target_hook(mods) : nullptr;
		*stencil = false;
		error = hook ? hook->configure(hook->user, candidate, stencil) : 0;
	} while (error && --tries);
	return error;
}

int client_create(struct client **out, const struct settings *settings, enum client_mode mode)
{
	struct client *client = *out = malloc(sizeof(*client));
	if (!client) {
		return out_of_memory();
	}
	*client = (struct client){
		.parts.director = {.flies = mode != CLIENT_STILL, .time = SETTING_UNSET},
		.settings = settings,
		.mode = mode,
		.scene.distance = settings_distance(settings),
		.scene.far_distance = (uint32_t)MAX(settings->far_distance, 0),
		.status.size = settings->size,
		.host = {.user = client,
			 .gpu_added = gpu_added,
			 .gpu_removed = gpu_removed,
			 .shown = shown,
			 .input = input,
			 .failed = failed,
			 .hook = {client, configure_target}},
	};
	level_init(client);
	struct client_parts *parts = &client->parts;
	int error = settings->tour ? tour_read(&parts->director.tour, settings->tour, settings->fov)
				   : 0;
	if (error) {
		return error;
	}
	client_direct(client, client->moment);
	parts->source.states = states_create();
	parts->loop = loop_create(!(settings->without & STAGE_IO_URING));
	if (!parts->source.states || !parts->loop) {
		return out_of_memory();
	}
	parts->pool = pool_create(parts->loop, (uint32_t)settings->workers, mode == CLIENT_LIVE);
	if (!parts->pool) {
		log_error("cannot start the workers: out of memory or threads");
		return -ENOMEM;
	}
	return 0;
}

void client_destroy(struct client *client)
{
	if (!client) {
		return;
	}
	struct client_parts *parts = &client->parts;
	level_finish(client);
	if (parts->presenter) {
		parts->presenter->ops->destroy(parts->presenter);
	}
	for (size_t i = 0; i < PACKET_LIMIT; i++) {
		mod_store_destroy(parts->packets.slots[i].state);
	}
	packet_ring_finish(&parts->packets);
	mod_host_destroy(parts->mods);
	draw_list_finish(&client->screen_draws);
	tour_destroy(parts->director.tour);
	pool_destroy(parts->pool);
	loop_destroy(parts->loop);
	source_close(&parts->source);
	free(client);
}

struct client_parts *client_parts(struct client *client)
{
	return &client->parts;
}

struct scene *client_scene(struct client *client)
{
	return &client->scene;
}

const struct client_status *client_status(const struct client *client)
{
	return &client->status;
}

void client_listen(struct client *client, const struct client_listener *listener)
{
	client->listener = *listener;
}

void client_set_settings(struct client *client, const struct settings *settings)
{
	client->settings = settings;
}

void client_direct(struct client *client, struct moment moment)
{
	client->moment = moment;
	client->busy = true;
	director_direct(&client->parts.director, client->settings, &client->parts.source, moment,
			&client->scene);
}

int client_set_presenter(struct client *client, struct presenter *presenter)
{
	if (!presenter) {
		return out_of_memory();
	}
	if (client->parts.presenter) {
		client->parts.presenter->ops->destroy(client->parts.presenter);
	}
	client->parts.presenter = presenter;
	return presenter->ops->start(presenter, &client->host);
}

int client_start(struct client *client, struct presenter *presenter)
{
	level_check_source(client);
	int error = client_set_presenter(client, presenter);
	if (client->mode == CLIENT_LIVE) {
		return error;
	}
	const struct client_parts *parts = &client->parts;
	while (!error && !(parts->world && parts->renderer)) {
		error = client_work(client, NEVER_NS, SETTLE_BUDGET_NS);
	}
	if (!error && parts->director.tour) {
		error = tour_check(parts->director.tour, &parts->source);
	}
	return error;
}

int client_create_offscreen(struct client **client, const struct settings *settings)
{
	int error = client_create(client, settings, CLIENT_STILL);
	return error ? error
		     : client_start(*client, offscreen_create((*client)->parts.loop, settings->size,
							      settings->color, 0));
}

int client_reconfigure(struct client *client)
{
	struct presenter *presenter = client->parts.presenter;
	return presenter->ops->reconfigure(presenter, client->settings->color,
					   ++client->reload_generation);
}

static int resume_mods(struct client *client)
{
	if (!client->mods_stopped || packet_ring_live(&client->parts.packets)) {
		return 0;
	}
	int error = load_mods(client);
	return error ? error : client_reconfigure(client);
}

int client_reload_mods(struct client *client)
{
	if (client->parts.mods && !client->mods_stopped) {
		mod_host_stop(client->parts.mods);
	}
	client->mods_stopped = true;
	return resume_mods(client);
}

int client_work(struct client *client, int64_t wake_ns, int64_t budget_ns)
{
	int error =
		client->error ? 0 : loop_dispatch(client->parts.loop, client->busy ? 0 : wake_ns);
	if (error) {
		log_error("cannot wait for events: %s", strerror(-error));
		client->error = error;
	}
	if (!client->error) {
		resume_mods(client);
		level_check_source(client);
		client->busy = level_stream(client, clock_now_ns() + budget_ns);
	}
	return client->error;
}

bool client_view_complete(struct client *client)
{
	return level_complete(client);
}

int client_settle(struct client *client)
{
	client->busy = true;
	int error;
	do {
		error = client_work(client, NEVER_NS, SETTLE_BUDGET_NS);
	} while (!error && !level_complete(client));
	return error;
}

void client_reopen(struct client *client, bool packs)
{
	client->opening.wanted = true;
	client->opening.wants_packs |= packs;
	client->busy = true;
}
