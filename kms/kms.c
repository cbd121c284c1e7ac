/*
 * Every event, from a hotplug to a refused commit, only asks for a rescan. That one function
 * compares what there is with what there should be, so no order of events needs its own case.
 */
#include "kms/kms.h"

#include "base/clock.h"
#include "base/log.h"
#include "kms/buffer.h"
#include "kms/commit.h"
#include "kms/monitors.h"
#include "kms/search.h"
#include "kms/seat.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* While nothing is lit. Not every change sends an event, and some come before udev's links. */
constexpr int64_t IDLE_RESCAN_NS = 2 * NS_PER_S;
constexpr int64_t RETRY_NS = 200 * NS_PER_MS;
/* The last program may still be on its way out, and seatd still coming up. */
constexpr int PATIENT_TRIES = 8;

struct kms {
	struct loop *loop;
	const struct kms_ops *ops;
	const char *device;
	bool switch_vt;
	struct monitors_policy policy;
	struct kms_listener listener;

	struct hotplug *hotplug;
	struct seat *seat;
	struct input *input;
	struct outputs outputs; /* its card is nullptr while there is none */
	struct loop_watch *flip_watch;
	struct loop_timer rescan;

	bool active; /* the seat is ours, and not another VT's */
	bool powered;
	bool dark; /* the outputs have been switched off */
	bool ever_lit;
	bool seat_lost, reset_wanted, failed;
	uint32_t refusals; /* searches in a row that were kept from a card */
	uint32_t turn;
	char waiting_for[LOG_LINE_BYTES / 2]; /* as last logged */
};

static void rescan_soon(void *user)
{
	struct kms *kms = user;
	loop_timer_set(kms->loop, &kms->rescan, 0);
}

static void rescan_in(struct kms *kms, int64_t delay_ns)
{
	if (!kms->rescan.armed) {
		loop_timer_set(kms->loop, &kms->rescan, clock_now_ns() + delay_ns);
	}
}

static void fail(struct kms *kms, int error)
{
	kms->failed = true;
	kms->listener.failed(kms->listener.user, error);
}

static uint32_t touch_turns(void *user, const char *name)
{
	const struct kms *kms = user;
	const struct output *found = nullptr;
	for (size_t i = 0; i < KMS_MAX_OUTPUTS; i++) {
		const struct output *output = kms->outputs.slots[i];
		if (output && (!found || (name && strcasecmp(name, output->public.name) == 0))) {
			found = output;
		}
	}
	return found ? found->public.quarter_turns : 0;
}

static void on_input(void *user, const struct input_event *event)
{
	const struct kms *kms = user;
	kms->listener.input(kms->listener.user, event);
}

static void start_input(struct kms *kms)
{
	if (kms->listener.input && !kms->input) {
		struct input_host host = {kms, on_input, touch_turns, kms->switch_vt};
		kms->input = input_create(kms->loop, kms->seat, &host);
		if (!kms->input) {
			log_warn("libinput does not start; keyboard, mouse and touch are ignored");
		}
	}
}

/* From here on, nothing that we committed is taken to be in force. */
static void forget_pipes(struct kms *kms)
{
	for (size_t i = 0; i < KMS_MAX_OUTPUTS; i++) {
		if (kms->outputs.slots[i]) {
			output_invalidate(kms->outputs.slots[i]);
			kms->outputs.slots[i]->on_pipe = false;
		}
	}
}

static void on_seat_enabled(void *user)
{
	struct kms *kms = user;
	if (kms->outputs.card) {
		log_info("back on our VT");
	}
	kms->active = true;
	start_input(kms);
	rescan_soon(kms);
}

static void suspend(struct kms *kms)
{
	kms->active = false;
	kms->dark = false;
	forget_pipes(kms);
	if (kms->input) {
		input_destroy(kms->input);
		kms->input = nullptr;
		on_input(kms, &(struct input_event){INPUT_RELEASE_ALL, .time_ns = clock_now_ns()});
	}
}

static void on_seat_disabled(void *user)
{
	suspend(user);
	log_info("paused while another VT has the display");
}

static void on_seat_lost(void *user)
{
	struct kms *kms = user;
	kms->seat_lost = true;
	suspend(kms);
	rescan_soon(kms);
}

static void close_card(struct kms *kms)
{
	struct outputs *outputs = &kms->outputs;
	monitors_remove_all(outputs);
	if (outputs->gbm) {
		kms->listener.card_removed(kms->listener.user);
		kms->ops->gbm_destroy(outputs->gbm);
	}
	loop_unwatch(kms->loop, kms->flip_watch);
	search_release(kms->ops, kms->seat, outputs->card);
	kms->flip_watch = nullptr;
	kms->dark = false;
	outputs->gbm = nullptr;
	outputs->card = nullptr;
	outputs->refuses_fences = false;
}

static int adopt_card(struct kms *kms, struct card *card)
{
	struct outputs *outputs = &kms->outputs;
	log_info("using %s (%s)", card->path, card->driver);
	outputs->card = card;
	fcntl(card->fd, F_SETFL, fcntl(card->fd, F_GETFL) | O_NONBLOCK);
	kms->flip_watch = loop_watch(kms->loop, card->fd, POLLIN, outputs_dispatch, outputs);
	outputs->gbm = kms->flip_watch ? kms->ops->gbm_create(card->fd) : nullptr;
	if (!outputs->gbm) {
		log_error("%s: GBM does not start; is Mesa's driver (libgl1-mesa-dri) installed?",
			  card->path);
		return -ENODEV;
	}
	return kms->listener.card_added(kms->listener.user, outputs->gbm);
}

static void take_seat(struct kms *kms, struct search *search)
{
	struct seat_listener listener = {kms, on_seat_enabled, on_seat_disabled, on_seat_lost};
	kms->seat = kms->ops->seat_create(kms->loop, &listener);
	if (!kms->seat) {
		search_note_refusal(search, search->paths.path[0], -EACCES);
	}
}

static void report_wait(struct kms *kms, const struct search *search)
{
	char what[sizeof(kms->waiting_for)];
	if (kms->seat && !kms->active) {
		snprintf(what, sizeof(what), "our VT to be shown");
	} else if (search->usable == 0) {
		snprintf(what, sizeof(what), "%s", kms->device ? kms->device : "a graphics card");
	} else if (kms->policy.names) {
		snprintf(what, sizeof(what), "a monitor on %s; connected:%s", kms->policy.names,
			 *search->connected ? search->connected : " none");
	} else {
		snprintf(what, sizeof(what), "a monitor");
	}
	if (strcmp(what, kms->waiting_for) != 0) {
		memcpy(kms->waiting_for, what, sizeof(what));
		log_info("waiting for %s", what);
	}
}

/* True if a better card has been adopted. One that lost its last monitor is kept until then. */
static bool find_card(struct kms *kms)
{
	bool had_seat = kms->seat;
	struct search search;
	search_init(&search, kms->ops, kms->device, kms->policy.names);
	/* Taking a seat under a desktop could take its keyboard, so the cards are looked at first.
	 */
	if (!kms->seat && search.paths.count > 0 && search_all_free(&search)) {
		take_seat(kms, &search);
	}
	if (kms->active) {
		search_cards(&search, kms->seat, kms->outputs.card);
	}
	size_t held_rank = search_rank(kms->outputs.card, kms->policy.names);
	if (held_rank > 0 && search_rank(search.best, kms->policy.names) <= held_rank) {
		search_release(kms->ops, kms->seat, search.best);
		return false;
	}
	if (search.best) {
		close_card(kms);
		kms->refusals = 0;
		int error = adopt_card(kms, search.best);
		if (error) {
			fail(kms, error);
		}
		return !error;
	}
	if (search.error && search.usable == 0) {
		if (++kms->refusals < PATIENT_TRIES) {
			rescan_in(kms, RETRY_NS);
		} else {
			search_log_refusal(&search);
			fail(kms, search.error);
		}
		return false;
	}
	kms->refusals = 0;
	if (had_seat || !kms->seat) {
		report_wait(kms, &search);
	}
	rescan_in(kms, IDLE_RESCAN_NS);
	return false;
}

static size_t count_outputs(const struct kms *kms)
{
	size_t count = 0;
	for (size_t i = 0; i < KMS_MAX_OUTPUTS; i++) {
		count += kms->outputs.slots[i] != nullptr;
	}
	return count;
}

static void update_outputs(struct kms *kms)
{
	int error = monitors_update(&kms->outputs, &kms->policy);
	kms->policy.keep_current_mode = false;
	if (count_outputs(kms) > 0) {
		kms->ever_lit = true;
		kms->waiting_for[0] = '\0';
	} else if (error && !kms->ever_lit) {
		fail(kms, error);
	}
	if (error && error != -EBUSY) {
		rescan_in(kms, count_outputs(kms) > 0 ? 30 * IDLE_RESCAN_NS : IDLE_RESCAN_NS);
	}
}

static int switch_off(struct kms *kms)
{
	forget_pipes(kms);
	int error = commit_sweep(&kms->outputs);
	for (size_t i = 0; !error && i < KMS_MAX_OUTPUTS; i++) {
		if (kms->outputs.slots[i]) {
			buffer_release_others(kms->outputs.slots[i], nullptr);
		}
	}
	return error;
}

static void apply_power(struct kms *kms)
{
	if (kms->powered || kms->dark) {
		return;
	}
	kms->dark = switch_off(kms) == 0;
	if (kms->dark) {
		log_info("the screen is off");
	} else {
		rescan_in(kms, IDLE_RESCAN_NS);
	}
}

static void drop_what_is_lost(struct kms *kms)
{
	struct card *card = kms->outputs.card;
	if (kms->seat_lost) {
		log_warn("the seat manager has gone; connecting again");
		close_card(kms);
		kms->ops->seat_destroy(kms->seat);
		kms->seat = nullptr;
	} else if (kms->reset_wanted) {
		close_card(kms);
	} else if (card && card_probe(card) != 0) {
		log_warn("%s has gone", card->path);
		close_card(kms);
	}
	kms->seat_lost = false;
	kms->reset_wanted = false;
}

static void rescan(void *user)
{
	struct kms *kms = user;
	if (kms->failed) {
		return;
	}
	drop_what_is_lost(kms);
	if (kms->outputs.card && !kms->active) {
		return;
	}
	if (kms->outputs.card) {
		update_outputs(kms);
	}
	if (!kms->failed &&
	    search_rank(kms->outputs.card, kms->policy.names) <= SEARCH_FIRMWARE_RANK &&
	    find_card(kms)) {
		update_outputs(kms);
	}
	/* The first look at the monitors is over, even if it found none. */
	kms->policy.keep_current_mode &= !kms->active;
	if (!kms->failed && kms->outputs.card) {
		apply_power(kms);
	}
}

int kms_create(struct kms **kms, struct loop *loop, const struct kms_ops *ops,
	       const struct kms_options *options, const struct kms_listener *listener)
{
	struct monitors_policy policy = {.names = options->outputs,
					 .quarter_turns = options->quarter_turns,
					 .hdr = options->hdr,
					 .keep_current_mode = true};
	if (options->mode && !mode_parse(options->mode, &policy.mode)) {
		log_error("\"%s\" is not a mode; write 1920x1080 or 1920x1080@60", options->mode);
		return -EINVAL;
	}
	struct kms *made = calloc(1, sizeof(*made));
	if (!made) {
		return -ENOMEM;
	}
	*made = (struct kms){
		.loop = loop,
		.ops = ops,
		.device = options->device,
		.switch_vt = options->switch_vt,
		.policy = policy,
		.listener = *listener,
		.outputs = {.loop = loop, .listener = &made->listener, .rescan = &made->rescan},
		.rescan = {.fire = rescan, .user = made},
		.powered = true,
	};
	made->hotplug = ops->hotplug_create(loop, rescan_soon, made);
	if (!made->hotplug) {
		log_warn("hotplug events cannot be had; a change of monitors may go unnoticed");
	}
	rescan_soon(made);
	*kms = made;
	return 0;
}

static bool any_hdr(const struct kms *kms)
{
	bool hdr = false;
	for (size_t i = 0; i < KMS_MAX_OUTPUTS; i++) {
		hdr |= kms->outputs.slots[i] && kms->outputs.slots[i]->public.hdr;
	}
	return hdr;
}

void kms_destroy(struct kms *kms)
{
	if (!kms) {
		return;
	}
	/* The console sets its own mode again, but knows nothing of HDR. */
	if (kms->active && any_hdr(kms)) {
		switch_off(kms);
	}
	input_destroy(kms->input);
	close_card(kms);
	kms->ops->seat_destroy(kms->seat);
	kms->ops->hotplug_destroy(kms->hotplug);
	loop_timer_cancel(kms->loop, &kms->rescan);
	free(kms);
}

void kms_set_power(struct kms *kms, bool on)
{
	if (on != kms->powered) {
		kms->powered = on;
		kms->dark = false;
		rescan_soon(kms);
	}
}

void kms_set_hdr(struct kms *kms, bool hdr)
{
	if (hdr != kms->policy.hdr) {
		kms->policy.hdr = hdr;
		rescan_soon(kms);
	}
}

void kms_reset(struct kms *kms)
{
	kms->reset_wanted = true;
	rescan_soon(kms);
}

struct kms_output *kms_acquire(struct kms *kms)
{
	int64_t now_ns = clock_now_ns();
	bool stale = kms->rescan.armed && kms->rescan.deadline_ns <= now_ns;
	if (!kms->active || !kms->powered || kms->failed || stale) {
		return nullptr;
	}
	for (uint32_t i = 1; i <= KMS_MAX_OUTPUTS; i++) {
		struct output *output = kms->outputs.slots[(kms->turn + i) % KMS_MAX_OUTPUTS];
		if (output && output_wants_frame(output, now_ns)) {
			kms->turn = output->public.index;
			return &output->public;
		}
	}
	return nullptr;
}
