#include "client/show.h"

#include "base/clock.h"
#include "base/memory.h"
#include "client/hud.h"
#include "client/terrain.h"

#include <errno.h>
#include <math.h>
#include <string.h>

/* A frame that comes due during a slice of streaming starts no later than this. */
constexpr int64_t SLICE_NS = NS_PER_MS;
constexpr int64_t LOADING_FRAME_NS = 50 * NS_PER_MS;
constexpr int64_t SLOW_FRAME_NS = 20 * NS_PER_MS;
constexpr int64_t RETRY_FRAME_NS = 100 * NS_PER_MS;
/* What a visitor left open is closed after this. */
constexpr int64_t UNATTENDED_NS = 60 * NS_PER_S;
constexpr int64_t LONGEST_STEP_NS = NS_PER_S / 2;

static bool adapts(const struct show *show)
{
	return show->settings->distance == SETTING_UNSET;
}

static void set_distances(const struct show *show, struct scene *scene)
{
	const struct settings *settings = show->settings;
	double reach = adapts(show) ? show->governor.reach : settings->distance;
	double far = adapts(show) ? governor_far(reach) : 0;
	far = settings->far_distance == SETTING_UNSET ? far : settings->far_distance;
	scene->distance = (uint32_t)ceil(reach);
	scene->far_distance = far > reach ? (uint32_t)ceil(far) : 0;
	scene->fog_inset = ceil(MAX(reach, far)) - MAX(reach, far);
}

void show_prepare(struct show *show, int64_t due_ns)
{
	/* Several screens share the clock, and a pause does not count. */
	double seconds = (double)CLAMP(due_ns - show->clock_ns, 0, LONGEST_STEP_NS) / NS_PER_S;
	show->clock_ns = MAX(show->clock_ns, due_ns);
	bool plays = show->complete_shown && !client_status(show->client)->loading;
	if (plays && !visit_has_camera(&show->visit)) {
		show->moment.tour_s += seconds;
	}
	if (plays) {
		show->moment.world_s += seconds;
	}
	struct scene *scene = client_scene(show->client);
	client_direct(show->client, show->moment);
	if (show->settings->time != SETTING_UNSET) {
		scene->seconds = scene->animation_ticks = 0;
	}
	show->toured = scene->cameras[0];
	if (visit_has_camera(&show->visit)) {
		scene->cameras[0] =
			visit_advance(&show->visit, show->settings, &show->toured, seconds);
		scene->caption = nullptr;
		scene_look_around(scene);
	}
	governor_glide(&show->governor, seconds);
	set_distances(show, scene);
}

static void prepare(void *user, int64_t due_ns)
{
	show_prepare(user, due_ns);
}

static void overlay(void *user, struct draw_list *list, struct extent size)
{
	struct show *show = user;
	if (show->clock_ns > show->input_ns + UNATTENDED_NS) {
		show->help = false;
		show->figures =
			show->settings->display.kiosk ? show->settings->figures : show->figures;
	}
	if (show->figures) {
		hud_figures(list, size, show->client, &show->flips);
	}
	if (show->help) {
		hud_help(list, size, show->settings->display.kiosk);
	}
	if (show->clock_ns < show->remark_until_ns) {
		hud_remark(list, size, show->remark);
	}
}

/* More is missing than the rim that a moving camera always has. */
static bool is_streaming(struct show *show)
{
	const struct client_parts *parts = client_parts(show->client);
	uint32_t rim = 8 * client_scene(show->client)->distance;
	return !parts->world ||
	       world_progress(parts->world).pending + terrain_stats(parts->terrain).waiting > rim;
}

static void shown(void *user, const struct screen *screen, uint64_t sequence, int64_t time_ns)
{
	struct show *show = user;
	if (!show->complete_sequence || sequence < show->complete_sequence) {
		return;
	}
	if (!show->complete_shown) {
		show->complete_shown = true;
		log_info("view complete");
	}
	if (client_status(show->client)->loading) {
		flip_meter_resume(&show->flips);
		return;
	}
	struct flip flip = flip_meter_add(&show->flips, screen, time_ns);
	if (adapts(show)) {
		governor_flip(&show->governor, flip, is_streaming(show));
	}
	if (show->listener.flipped) {
		show->listener.flipped(show->listener.user, flip);
	}
}

static void input(void *user, const struct input_event *event)
{
	show_input(user, event);
}

static void opened(void *user, int error)
{
	struct show *show = user;
	show_prepare(show, 0);
	if (show->listener.opened) {
		show->listener.opened(show->listener.user, error);
	}
}

static void gpu_removed(void *user)
{
	screenshot_finish(&((struct show *)user)->screenshot);
}

static void weigh(struct job *job, [[maybe_unused]] uint32_t worker)
{
	CONTAINER_OF(job, struct show, weighing)->heap_bytes = memory_heap_bytes();
}

static void weighed(struct job *job)
{
	struct show *show = CONTAINER_OF(job, struct show, weighing);
	const struct renderer *renderer = client_parts(show->client)->renderer;
	show->governor.used_bytes =
		show->heap_bytes + (renderer ? renderer_mesh_bytes(renderer) : 0);
	show->weighs = false;
}

bool daily_span_holds(struct daily_span span, uint32_t minutes)
{
	return span.from <= span.to ? minutes >= span.from && minutes < span.to
				    : minutes >= span.from || minutes < span.to;
}

static void follow_schedule(struct show *show)
{
	struct presenter *presenter = client_parts(show->client)->presenter;
	time_t now = time(nullptr);
	struct tm local;
	localtime_r(&now, &local);
	bool on = !daily_span_holds(show->settings->screen_off,
				    (uint32_t)(local.tm_hour * 60 + local.tm_min));
	if (on != show->screen_on) {
		log_info("the screen is switched %s by its schedule", on ? "on" : "off");
		flip_meter_resume(&show->flips);
	}
	show->screen_on = on;
	if (presenter && presenter->ops->set_power) {
		presenter->ops->set_power(presenter, on);
	}
}

static void each_second(void *user)
{
	struct show *show = user;
	const struct client_parts *parts = client_parts(show->client);
	loop_timer_set(parts->loop, &show->second, clock_now_ns() + NS_PER_S);
	follow_schedule(show);
	if (!show->weighs) {
		show->weighs = pool_submit(parts->pool, &show->weighing) == 0;
	}
}

void show_set_settings(struct show *show, const struct settings *settings)
{
	if (!show->settings || show->settings->figures != settings->figures) {
		show->figures = settings->figures;
	}
	show->settings = settings;
	show->governor.budget_bytes =
		settings->memory_mib ? (uint64_t)settings->memory_mib * MIB : memory_budget_bytes();
	client_set_settings(show->client, settings);
	show_prepare(show, 0);
}

void show_init(struct show *show, struct client *client, const struct settings *settings,
	       const struct show_listener *listener)
{
	*show = (struct show){
		.client = client,
		.listener = *listener,
		.weighing = {.run = weigh, .done = weighed},
		.second = {.fire = each_second, .user = show},
		.screen_on = true,
	};
	governor_init(&show->governor, DISTANCE_DEFAULT, 0);
	show_set_settings(show, settings);
	struct scene *scene = client_scene(client);
	scene->prepare = prepare;
	scene->overlay = overlay;
	scene->user = show;
	client_listen(client, &(struct client_listener){show, shown, input, opened, gpu_removed});
	loop_timer_set(client_parts(client)->loop, &show->second, clock_now_ns());
}

void show_finish(struct show *show)
{
	if (!show->client) {
		return;
	}
	const struct client_parts *parts = client_parts(show->client);
	client_listen(show->client, &(struct client_listener){});
	screenshot_finish(&show->screenshot);
	loop_timer_cancel(parts->loop, &show->second);
	while (show->weighs) {
		pool_wait(parts->pool);
	}
}

void show_restart_tour(struct show *show)
{
	visit_end(&show->visit);
	show->visit.returning_s = 0;
	show->moment.tour_s = 0;
	show_prepare(show, 0);
}

/* Returns how long streaming should have the thread before the next frame. */
static int64_t draw_frame(struct show *show, bool complete)
{
	const struct client_status *status = client_status(show->client);
	int64_t start_ns = clock_now_ns();
	int error = client_frame(show->client);
	if (error == -EAGAIN) {
		return 0;
	}
	if (error && !show->frames_fail) {
		log_warn("a frame was dropped: %s", strerror(-error));
	}
	show->frames_fail = error != 0;
	if (error) {
		return RETRY_FRAME_NS;
	}
	if (status->loading) {
		return LOADING_FRAME_NS;
	}
	if (complete && !show->complete_sequence) {
		show->complete_sequence = status->sequence;
	}
	/* Where drawing takes all the time there is, nothing would ever load. */
	int64_t cost_ns = clock_now_ns() - start_ns;
	return cost_ns > SLOW_FRAME_NS && !complete ? cost_ns / 2 : 0;
}

int show_step(struct show *show)
{
	int error = client_work(show->client, show->next_frame_ns ? show->next_frame_ns : NEVER_NS,
				SLICE_NS);
	bool complete = !error && client_view_complete(show->client);
	bool waits = clock_now_ns() < show->next_frame_ns && (!complete || show->frames_fail);
	if (!error && !show->quit && !waits) {
		int64_t pause_ns = draw_frame(show, complete);
		show->next_frame_ns = pause_ns ? clock_now_ns() + pause_ns : 0;
	}
	return error;
}
