/* What the files behind `run` share. Owner thread only. */
#pragma once

#include "cli/last_error.h"
#include "cli/options.h"
#include "cli/server.h"
#include "client/file_watch.h"
#include "client/show.h"

#include <limits.h>

/* Options that were read again, with the tour that they name. */
struct revision {
	struct options options;
	struct tour *tour;
};

struct service {
	const struct options *options; /* in force: the command's own, or those of `revised` */
	struct client *client;
	struct show show;
	struct last_error errors;
	int error; /* that ends it */
	int64_t complete_flips;

	int signal_fd;
	struct loop_watch *signal_watch;
	struct loop_timer watchdog;
	int64_t watchdog_ns;

	/* While there is no world to show. */
	char message[LOG_LINE_BYTES];
	struct loop_timer retry;
	int64_t retry_ns;

	struct file_watch files;
	uint32_t reloads;         /* due: a bit for each enum reload */
	struct revision *revised; /* or nullptr */
	struct revision *trial;   /* whose world or packs are being opened, or nullptr */
	int open_error;           /* of the last opening */
	/* The presenter borrows these for longer than a revision lives. */
	char device[PATH_MAX], output[NAME_MAX], mode[NAME_MAX];

	struct server *server;
	struct waiting_call {
		struct call *call;
		uint64_t errors_before;
	} waiting[SERVER_MAX_CALLS];
	size_t waiting_count;
};

/* reload.c. Makes the presenter that the options in force ask for. */
struct presenter *reload_presenter(struct service *service);
void reload_watch_files(struct service *service);
/* Carries out what is due, as far as it can now. True when nothing is left or under way. */
bool reload_step(struct service *service);
void reload_finish(struct service *service);

/* serve.c */
server_handler serve_request;
/* Answers the calls that waited for a reload or another dimension. */
void serve_waiting(struct service *service);
