/*
 * The owner: it holds the loop, the workers, the world, the mods and the renderer, streams terrain
 * around the cameras, and extracts and draws frames for a presenter. Owner thread only.
 */
#pragma once

#include "client/director.h"
#include "client/presenter.h"
#include "render/renderer.h"

struct client;

enum client_mode {
	CLIENT_STILL,  /* every CPU works, any failure ends it, and the camera stands */
	CLIENT_MOVING, /* the same, with the automatic flight */
	CLIENT_LIVE,   /* a display: it follows the world's files, and outlives what fails */
};

/* Borrowed. Each may be nullptr, and a reload may replace it. */
struct client_parts {
	struct loop *loop;
	struct pool *pool;
	struct source source;
	struct world *world;
	struct terrain *terrain;
	struct far *far;
	struct things *things;
	struct mod_host *mods;
	struct presenter *presenter;
	struct gpu *gpu;
	struct renderer *renderer;
	struct packet_ring packets;
	struct director director;
};

/* For whoever runs a live client. Any may be nullptr. */
struct client_listener {
	void *user;
	void (*shown)(void *user, const struct screen *screen, uint64_t sequence, int64_t time_ns);
	void (*input)(void *user, const struct input_event *event);
	/* An opening has ended. After an error, which is logged, all is as it was. */
	void (*opened)(void *user, int error);
	/* Whatever was made on the gpu must go now. */
	void (*gpu_removed)(void *user);
};

struct client_status {
	uint64_t sequence;  /* of the last frame */
	struct extent size; /* of it, upright */
	uint32_t things_drawn, things_culled;
	bool loading; /* the loading screen is shown in place of the world */
};

/*
 * Makes the loop and the workers, and reads the tour. `settings` is borrowed until it is replaced.
 * Logs a failure. Call client_destroy() either way.
 */
int client_create(struct client **out, const struct settings *settings, enum client_mode mode);
void client_destroy(struct client *client);
struct client_parts *client_parts(struct client *client);
struct scene *client_scene(struct client *client);
const struct client_status *client_status(const struct client *client);
void client_listen(struct client *client, const struct client_listener *listener);

/*
 * Starts `presenter`, which it takes over (nullptr is out of memory), while it opens the world and
 * the packs. Unless it is live, it works until it can draw. Logs a failure.
 */
int client_start(struct client *client, struct presenter *presenter);
/* client_create() and client_start() with an offscreen presenter of the settings' size. */
int client_create_offscreen(struct client **client, const struct settings *settings);
/* Destroys the presenter that it has, and starts another. */
int client_set_presenter(struct client *client, struct presenter *presenter);

/* Has the director set the scene. */
void client_direct(struct client *client, struct moment moment);

/*
 * Handles events, waiting until `wake_ns` at most, and then streams, freezes and uploads for about
 * `budget_ns` at most. An error has been logged, and is final.
 */
int client_work(struct client *client, int64_t wake_ns, int64_t budget_ns);
/* Nothing that the scene needed at the last client_work() is still to be read, meshed or sent. */
bool client_view_complete(struct client *client);
/* Works until the view is complete. */
int client_settle(struct client *client);

/*
 * Extracts, draws and presents one frame. -EAGAIN, with nothing extracted, when no screen wants one
 * or all packets are held.
 */
int client_frame(struct client *client);
/* Also hands the next frame, before it is presented, to `sink`. nullptr takes the wish back. */
void client_tap(struct client *client, struct frame_sink *sink);
/* Draws a frame, and copies it, as scanned out, into an image that the caller finishes. */
int client_picture(struct client *client, struct image *image);

/* The save or the packs are being read, or are about to be. */
bool client_is_opening(const struct client *client);
/* Not while it is opening. They take effect with the next reload or client_direct(). */
void client_set_settings(struct client *client, const struct settings *settings);
/* Opens the save again in the background, and with `packs` the packs too. */
void client_reopen(struct client *client, bool packs);
/* The mods stop at once, and are loaded again as soon as no packet is held. */
int client_reload_mods(struct client *client);
/* Sends the targets through their boundary, under the settings' colour. */
int client_reconfigure(struct client *client);
