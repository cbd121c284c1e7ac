#include "client/owner.h"

#include "base/clock.h"
#include "base/log.h"
#include "client/atmosphere.h"
#include "client/mod_host.h"
#include "client/notice.h"
#include "client/terrain.h"
#include "client/things.h"

#include <errno.h>
#include <string.h>

static struct frame_identity identify(const struct client *client, const struct target *target,
				      uint32_t view)
{
	const struct client_parts *parts = &client->parts;
	return (struct frame_identity){
		.sequence = client->status.sequence,
		.view = view,
		.world_lifetime = world_lifetime(parts->world),
		.resource_generation = pack_generation(parts->source.pack),
		.target_generation = target_descriptor(target)->generation,
		.mod_generation = parts->mods ? mod_host_flags(parts->mods)->generation : 0,
	};
}

static bool is_current(const struct client *client, const struct target *target,
		       const struct frame_identity *identity)
{
	struct frame_identity now = identify(client, target, identity->view);
	return now.world_lifetime == identity->world_lifetime &&
	       now.resource_generation == identity->resource_generation &&
	       now.target_generation == identity->target_generation &&
	       now.mod_generation == identity->mod_generation;
}

static void capture_atmosphere(const struct client *client, struct frame_packet *packet,
			       bool in_open_air)
{
	const struct dimension *dimension = client->parts.source.dimension;
	const struct view *view = &packet->view;
	double chunks = MAX(view->distance, view->far_distance) - client->scene.fog_inset;
	atmosphere_fill(&packet->atmosphere,
			&(struct atmosphere_input){
				.pack = packet->pack,
				.world = client->parts.world,
				.dimension_type = dimension->type,
				.effects = dimension->effects,
				.has_sky = dimension->has_sky,
				.camera = view->camera,
				.in_open_air = in_open_air,
				.time = client->scene.day_ticks,
				.animation_ticks = client->scene.animation_ticks,
				.distance_blocks = (float)(16 * chunks),
			});
}

static int capture_things(struct client *client, struct frame_packet *packet)
{
	bool culls = !(client->settings->without & STAGE_ENTITY_CULLING);
	struct things_request request = {
		.view = &packet->view,
		.view_index = packet->identity.view,
		.grid = culls ? renderer_grid(client->parts.renderer) : nullptr,
		.tick = packet->atmosphere.animation_tick,
		.still = client->scene.still,
	};
	int error = things_extract(client->parts.things, &request, &packet->things);
	client->status.things_drawn += packet->things.drawn;
	client->status.things_culled += packet->things.culled;
	return error;
}

static int ask_mods(struct client *client, const struct target *target, struct frame_packet *packet)
{
	struct mod_host *mods = client->parts.mods;
	const struct mod_flags *flags = mod_host_flags(mods);
	struct screen_overlay *overlay = &packet->atmosphere.overlay;
	struct block_pos cell = camera_block(&packet->view.camera);
	bool due = overlay->kind != OVERLAY_NONE;
	struct mod_view view = {
		.frame_sequence = packet->identity.sequence,
		.view_index = packet->identity.view,
		.world_lifetime = packet->identity.world_lifetime,
		.resource_generation = packet->identity.resource_generation,
		.view = &packet->view,
		.atmosphere = &packet->atmosphere,
		.target = target_descriptor(target),
		.pack = packet->pack,
		.world = client->parts.world,
		.dimension = client->parts.source.dimension->id,
		.day_ticks = (int64_t)client->scene.day_ticks,
		.seconds = client->scene.seconds,
		.overlay_state = due ? world_block(client->parts.world, cell) : STATE_AIR,
	};
	if (due && flags->overlay && mod_host_cancels_overlay(mods, &view)) {
		/* The fog of water or lava goes with it. */
		uint8_t kind = overlay->kind;
		capture_atmosphere(client, packet, true);
		overlay->kind = kind;
		overlay->cancelled = view.overlay_cancelled = true;
	}
	if (!flags->frames) {
		return 0;
	}
	int error = mod_host_extract(mods, &view, &packet->state);
	if (!error && !is_current(client, target, &packet->identity)) {
		return -ESTALE;
	}
	if (!error) {
		mod_host_draw(mods, packet->state, &packet->draws);
	}
	return error;
}

static int extract(struct client *client, const struct target *target, uint32_t index,
		   struct frame_packet *packet)
{
	packet->identity = identify(client, target, index);
	scene_view(&client->scene, index, client->status.size, &packet->view);
	packet->clock_s = client->scene.clock_s;
	capture_atmosphere(client, packet, false);
	int error = capture_things(client, packet);
	return !error && client->parts.mods ? ask_mods(client, target, packet) : error;
}

/* The views take turns in one packet, whose last lease is left in `last`. */
static int draw_views(struct client *client, struct target *target, struct frame_packet **last)
{
	struct client_parts *parts = &client->parts;
	int error = 0;
	for (uint32_t i = 0; i < client->scene.view_count && !error; i++) {
		packet_release(*last);
		*last = packet_begin(&parts->packets, parts->source.pack);
		error = extract(client, target, i, *last);
		error = error ? error : renderer_draw(parts->renderer, *last);
	}
	return error;
}

static double loading_progress(const struct client_parts *parts)
{
	if (!parts->world) {
		return 0;
	}
	struct world_progress read = world_progress(parts->world);
	struct terrain_stats meshed = terrain_stats(parts->terrain);
	double done = (double)read.loaded - meshed.waiting - meshed.jobs;
	return MAX(done, 0) / MAX(read.loaded + read.pending, 1U);
}

static void draw_screen(struct client *client, bool has_world)
{
	const struct scene *scene = &client->scene;
	struct draw_list *list = &client->screen_draws;
	struct extent size = client->status.size;
	draw_list_reset(list);
	if (!has_world) {
		notice_loading(list, size, scene->message, loading_progress(&client->parts));
	} else if (scene->caption) {
		notice_caption(list, size, scene->caption, scene->caption_alpha);
	}
	if (scene->overlay) {
		scene->overlay(scene->user, list, size);
	}
	if (list->count) {
		renderer_draw_screen(client->parts.renderer, list);
	}
}

static int draw(struct client *client, struct screen *screen, struct frame_packet **last)
{
	struct client_parts *parts = &client->parts;
	const struct target_descriptor *descriptor = target_descriptor(screen->target);
	client->status.size =
		(struct extent){descriptor->upright_width, descriptor->upright_height};
	client->status.sequence++;
	client->status.things_drawn = client->status.things_culled = 0;
	int error = renderer_begin(parts->renderer, screen->target);
	if (error) {
		return error;
	}
	bool has_world = parts->world && !client->status.loading;
	error = has_world ? draw_views(client, screen->target, last) : 0;
	draw_screen(client, has_world);
	renderer_end(parts->renderer);
	return error;
}

int client_frame(struct client *client)
{
	struct client_parts *parts = &client->parts;
	struct presenter *presenter = parts->presenter;
	bool ready = parts->renderer && packet_ring_live(&parts->packets) < PACKET_LIMIT;
	struct screen *screen = ready ? presenter->ops->acquire(presenter) : nullptr;
	if (!screen) {
		return -EAGAIN;
	}
	if (client->scene.prepare) {
		client->scene.prepare(client->scene.user, MAX(screen->due_ns, clock_now_ns()));
		level_check_source(client);
	}
	client->busy = true;
	struct frame_packet *last = nullptr;
	int error = draw(client, screen, &last);
	if (error && client->mode != CLIENT_LIVE) {
		log_error("cannot draw the frame: %s", strerror(-error));
	}
	struct frame_sink *tap = error ? nullptr : client->tap;
	if (tap) {
		client->tap = nullptr;
		error = tap->take(tap, screen->target, last);
	}
	if (!error) {
		error = presenter->ops->present(presenter, screen, client->status.sequence, last);
	}
	packet_release(last);
	if (parts->gpu && gpu_lost(parts->gpu)) {
		bool live = client->mode == CLIENT_LIVE;
		log_write(live ? LOG_LEVEL_WARN : LOG_LEVEL_ERROR, "the driver has reset the GPU");
		if (live) {
			presenter->ops->recover(presenter);
		}
		return -ENODEV;
	}
	return error;
}

void client_tap(struct client *client, struct frame_sink *sink)
{
	client->tap = sink;
}

struct picture_sink {
	struct frame_sink sink;
	struct image *image;
};

static int take_picture(struct frame_sink *sink, struct target *target, const struct frame_packet *)
{
	struct image *image = CONTAINER_OF(sink, struct picture_sink, sink)->image;
	struct readback *readback = readback_create();
	struct image lent;
	int error = readback ? readback_start(readback, target) : -ENOMEM;
	error = error ? error : readback_pixels(readback, &lent);
	error = error ? error : image_init(image, lent.width, lent.height);
	if (error) {
		log_error("cannot read the picture back: %s", strerror(-error));
	} else {
		memcpy(image->pixels, lent.pixels, (size_t)lent.width * lent.height * 4);
	}
	readback_destroy(readback);
	return error;
}

int client_picture(struct client *client, struct image *image)
{
	*image = (struct image){};
	struct picture_sink picture = {{take_picture}, image};
	client->tap = &picture.sink;
	int error = client_frame(client);
	client->tap = nullptr;
	return error;
}
