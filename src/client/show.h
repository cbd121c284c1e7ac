/*
 * A live client, run: the clocks, the visitor and the keys, the overlays, the adaptive distance
 * and the screen's schedule. Owner thread only.
 */
#pragma once

#include "base/log.h"
#include "client/governor.h"
#include "client/screenshot.h"
#include "client/visit.h"

/* Any may be nullptr. */
struct show_listener {
	void *user;
	void (*flipped)(void *user, struct flip flip); /* from the first complete view on */
	void (*opened)(void *user, int error);
};

struct show {
	struct client *client;
	const struct settings *settings;
	struct show_listener listener;
	bool quit;

	struct moment moment;
	int64_t clock_ns;     /* of the last frame */
	struct camera toured; /* where the director has the first camera */
	struct visit visit;
	uint64_t complete_sequence; /* the first frame of the complete view; 0 before it */
	bool complete_shown;
	int64_t next_frame_ns;
	bool frames_fail;

	struct flip_meter flips;
	struct governor governor;
	struct job weighing; /* of the heap */
	bool weighs;
	uint64_t heap_bytes;

	bool help, figures;
	int64_t input_ns; /* of the last event */
	char remark[LOG_LINE_BYTES];
	int64_t remark_until_ns;
	struct screenshot screenshot;

	struct loop_timer second;
	bool screen_on;
};

/* Before client_start(). It must not move. */
void show_init(struct show *show, struct client *client, const struct settings *settings,
	       const struct show_listener *listener);
/* Before client_destroy(). Accepts a zeroed one. */
void show_finish(struct show *show);
/* As client_set_settings(), which it calls. */
void show_set_settings(struct show *show, const struct settings *settings);

/* Waits for something to do, and does it. An error has been logged, and is final. */
int show_step(struct show *show);
/* Sets the scene for a frame that is due then; with 0 no time passes. */
void show_prepare(struct show *show, int64_t due_ns);
void show_input(struct show *show, const struct input_event *event);
/* From its beginning, taking the camera from any visitor. */
void show_restart_tour(struct show *show);

/* Whether the span holds a moment, in minutes after midnight. */
bool daily_span_holds(struct daily_span span, uint32_t minutes);
