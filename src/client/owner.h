/* What the files behind client.h share. */
#pragma once

#include "client/client.h"
#include "client/task.h"

/* A source on its way, in the background. */
struct opening {
	struct task task;
	struct source_request request; /* the last that was asked for */
	struct source source;
	struct world *early;     /* that source's, loading before there is a pack; or nullptr */
	struct prebake *prebake; /* of what that world had met when the pack came; or nullptr */
	int error;
	bool wanted, wants_packs; /* another is to follow */
	bool elsewhere;           /* it is of another dimension than the world's */
};

struct client {
	struct client_parts parts;
	const struct settings *settings;
	enum client_mode mode;
	struct scene scene;
	struct moment moment;
	struct client_status status;
	struct client_listener listener;
	struct presenter_host host;
	struct opening opening;
	struct frame_sink *tap;
	struct draw_list screen_draws;
	uint32_t reload_generation;
	int64_t loading_since_ns;
	bool mods_stopped;
	bool busy; /* there is streaming to do that no event will announce */
	int error; /* final */
};

/* level.c: the source, and the world, terrain and things that are made from it. */
void level_init(struct client *client);
void level_finish(struct client *client);
/* Starts an opening if the scene or a reload calls for one. */
void level_check_source(struct client *client);
/* True if there is more to do at once. */
bool level_stream(struct client *client, int64_t deadline_ns);
bool level_complete(const struct client *client);
/* Makes the renderer as soon as there is both a gpu and a pack. */
int level_add_renderer(struct client *client);
void level_remove_renderer(struct client *client);
/* Shows a live client's loading screen until the terrain is there. */
void level_begin_loading(struct client *client);
