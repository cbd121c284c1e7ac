/*
 * The owner: it holds the loop, the workers, the world, the mods and the renderer, streams terrain
 * around the cameras, and extracts and draws frames for a presenter. Owner thread only.
 */
#pragma once

#include "client/presenter.h"
#include "client/source.h"
#include "render/renderer.h"

struct client;
struct draw_list;

enum client_mode {
	CLIENT_BATCH, /* pictures and benchmarks: every CPU works, and any failure ends it */
	CLIENT_LIVE,  /* a display: it follows the world's files, and outlives a world that fails */
};

/* What the next frame shows. The caller changes it freely between frames. */
struct scene {
	struct camera cameras[VIEW_LIMIT];
	uint32_t view_count;
	uint32_t distance, far_distance;
	double day_ticks;       /* the time of day */
	double animation_ticks; /* of textures and clouds */
	/* Screen-space commands over the whole picture; may be NULL. */
	void (*overlay)(void *user, struct draw_list *list, struct extent size);
	void *overlay_user;
};

/* For tests and benchmarks. Borrowed; each may be NULL, and a reload may replace it. */
struct client_parts {
	struct loop *loop;
	struct pool *pool;
	struct source source;
	struct world *world;
	struct terrain *terrain;
	struct mods *mods;
	struct presenter *presenter;
	struct gpu *gpu;
	struct renderer *renderer;
	struct packet_ring packets;
};

/* Makes the loop and the workers. `settings` is borrowed until the client ends. Logs a failure. */
int client_create(struct client **client, const struct settings *settings, enum client_mode mode);
void client_destroy(struct client *client);
struct client_parts *client_parts(struct client *client);
struct scene *client_scene(struct client *client);

/*
 * Opens the world, the packs and the mods that the settings name, while it starts `presenter`,
 * which it takes over. Logs a failure.
 */
int client_start(struct client *client, struct presenter *presenter);
/* client_create() and client_start() with an offscreen presenter of the settings' size. */
int client_create_offscreen(struct client **client, const struct settings *settings);

/*
 * Handles events, waiting until `wake_ns` at most, and then streams, freezes and uploads for no
 * longer than `budget_ns`.
 */
int client_work(struct client *client, int64_t wake_ns, int64_t budget_ns);
/* Nothing that the scene needs is still to be read, meshed or uploaded. */
bool client_view_complete(struct client *client);
/* Works until the view is complete. */
int client_settle(struct client *client);

/*
 * Extracts, draws and presents one frame. -EAGAIN, with nothing extracted, when no screen wants one
 * or all packets are held.
 */
int client_frame(struct client *client);
/* Draws a frame, and copies it into an image that the caller finishes. */
int client_picture(struct client *client, struct image *image);

/* Each keeps the old state on a failure, which it logs. */
int client_reload_packs(struct client *client);
int client_reload_mods(struct client *client);
int client_set_dimension(struct client *client, const char *id);
