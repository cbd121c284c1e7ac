#include "cli/service.h"

#include "cli/request.h"
#include "client/terrain.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void confirm(struct call *call)
{
	call_answer(call, json_pack("{sb}", "ok", true), nullptr, 0);
}

static void refuse_as_logged(struct service *service, struct call *call)
{
	char line[LOG_LINE_BYTES];
	last_error_get(&service->errors, line);
	call_refuse(call, line);
}

static json_t *safe_string(const char *text)
{
	char safe[LOG_LINE_BYTES];
	return text ? json_string(log_escape(safe, sizeof(safe), text)) : json_null();
}

static const char *state_name(struct service *service)
{
	const struct client_parts *parts = client_parts(service->client);
	if (client_scene(service->client)->message) {
		return "failed";
	}
	if (!service->show.screen_on || !parts->gpu) {
		return parts->gpu ? "screen-off" : "no-display";
	}
	if (client_status(service->client)->loading) {
		return "loading";
	}
	return visit_has_camera(&service->show.visit) ? "visitor" : "tour";
}

static json_t *queue_figures(const struct client_parts *parts)
{
	struct world_progress columns = {};
	struct terrain_stats terrain = {};
	if (parts->world) {
		columns = world_progress(parts->world);
		terrain = terrain_stats(parts->terrain);
	}
	return json_pack("{si si si si}", "loaded", (int)columns.loaded, "to_read",
			 (int)columns.pending, "to_mesh", (int)terrain.waiting, "meshing",
			 (int)terrain.jobs);
}

static json_t *status(struct service *service)
{
	struct client *client = service->client;
	const struct client_parts *parts = client_parts(client);
	const struct scene *scene = client_scene(client);
	const struct show *show = &service->show;
	const struct camera *eye = &scene->cameras[0];
	const struct dimension *dimension = parts->source.dimension;
	const struct tour *tour = parts->director.tour;
	struct extent size = client_status(client)->size;
	uint64_t mesh_bytes = parts->renderer ? renderer_mesh_bytes(parts->renderer) : 0;
	/* clang-format off */
	return json_pack(
		"{ss ss so sb so so so s{sf sf sf sf sf sf} sI si si si si so sI sI sf so sI sI}",
		"version", PACKAGE_VERSION,
		"state", state_name(service),
		"message", safe_string(scene->message),
		"view_complete", show->complete_shown && client_view_complete(client),
		"world", safe_string(show->settings->world),
		"dimension", safe_string(dimension ? dimension->id : nullptr),
		"tour", safe_string(tour ? tour_path(tour) : nullptr),
		"camera", "x", eye->x, "y", eye->y, "z", eye->z,
			"yaw", eye->yaw, "pitch", eye->pitch, "fov", eye->fov,
		"time", (json_int_t)scene->day_ticks,
		"distance", (int)scene->distance,
		"far", (int)scene->far_distance,
		"width", (int)size.width,
		"height", (int)size.height,
		"renderer", safe_string(parts->gpu ? gpu_caps(parts->gpu)->renderer : nullptr),
		"flips", (json_int_t)show->flips.flips,
		"missed_flips", (json_int_t)show->flips.missed,
		"frame_ms", flip_meter_mean_ms(&show->flips),
		"columns", queue_figures(parts),
		"mesh_bytes", (json_int_t)mesh_bytes,
		"memory_bytes", (json_int_t)show->governor.used_bytes);
	/* clang-format on */
}

static void answer_later(struct service *service, struct call *call)
{
	service->waiting[service->waiting_count++] =
		(struct waiting_call){call, last_error_get(&service->errors, nullptr)};
}

void serve_waiting(struct service *service)
{
	while (service->waiting_count) {
		const struct waiting_call *waiting = &service->waiting[--service->waiting_count];
		if (last_error_get(&service->errors, nullptr) == waiting->errors_before) {
			confirm(waiting->call);
		} else {
			refuse_as_logged(service, waiting->call);
		}
	}
}

static void start_tour(struct service *service, struct call *call, const struct request *request)
{
	struct client_parts *parts = client_parts(service->client);
	if (request->text[0]) {
		struct tour *tour;
		if (tour_parse(&tour, request->text, request->body, request->body_size,
			       service->options->settings.fov) ||
		    tour_check(tour, &parts->source)) {
			tour_destroy(tour);
			refuse_as_logged(service, call);
			return;
		}
		tour_destroy(parts->director.tour);
		parts->director.tour = tour;
	}
	parts->director.dimension[0] = '\0';
	show_restart_tour(&service->show);
	answer_later(service, call);
}

static void change_dimension(struct service *service, struct call *call, const char *id)
{
	struct client_parts *parts = client_parts(service->client);
	const struct dimension *dimension = source_dimension(&parts->source, id);
	if (!dimension) {
		refuse_as_logged(service, call);
		return;
	}
	snprintf(parts->director.dimension, sizeof(parts->director.dimension), "%s", dimension->id);
	show_restart_tour(&service->show);
	answer_later(service, call);
}

static void set_block(struct service *service, struct call *call, const struct request *request)
{
	const struct client_parts *parts = client_parts(service->client);
	int32_t state = states_parse(parts->source.states, request->text);
	if (state < 0) {
		call_refuse(call, state == -EINVAL
					  ? "that is no block state; one is oak_log[axis=x]"
					  : strerror(-state));
		return;
	}
	int error = world_set_block(parts->world, request->pos, (state_id)state);
	if (error == -ENOENT || error == -ERANGE) {
		call_refuse(call, error == -ENOENT ? "no chunk is loaded there; goto it first"
						   : "that is outside the height of the world");
	} else if (error) {
		call_refuse(call, strerror(-error));
	} else {
		confirm(call);
	}
}

static void send_screenshot(void *call, int error, void *png, size_t size)
{
	if (error) {
		call_refuse(call, error == -ETIMEDOUT ? "no frame was drawn; is a screen lit?"
						      : strerror(-error));
	} else {
		call_answer(call, json_pack("{sI}", "bytes", (json_int_t)size), png, size);
	}
	free(png);
}

static void carry_out(struct service *service, struct call *call, const struct request *request)
{
	struct show *show = &service->show;
	switch (request->kind) {
	case REQUEST_STATUS:
		call_answer(call, status(service), nullptr, 0);
		break;
	case REQUEST_GOTO:
		visit_begin(&show->visit, &request->camera);
		show_prepare(show, 0);
		confirm(call);
		break;
	case REQUEST_TOUR:
		start_tour(service, call, request);
		break;
	case REQUEST_TIME:
		client_parts(service->client)->director.time = request->time;
		show_prepare(show, 0);
		confirm(call);
		break;
	case REQUEST_DIMENSION:
		change_dimension(service, call, request->text);
		break;
	case REQUEST_RELOAD:
		service->reloads |= request->reloads;
		answer_later(service, call);
		break;
	case REQUEST_SCREENSHOT:
		if (screenshot_take(&show->screenshot, service->client, false, send_screenshot,
				    call)) {
			call_refuse(call, "another screenshot is under way; try again");
		}
		break;
	case REQUEST_SET_BLOCK:
		set_block(service, call, request);
		break;
	case REQUEST_QUIT:
		show->quit = true;
		confirm(call);
		break;
	}
}

void serve_request(void *user, struct call *call, const char *bytes, size_t size)
{
	static const uint32_t needs_world =
		1U << REQUEST_TOUR | 1U << REQUEST_DIMENSION | 1U << REQUEST_SET_BLOCK;
	struct service *service = user;
	struct request request = {.camera = client_scene(service->client)->cameras[0]};
	const char *expected = request_parse(&request, bytes, size);
	if (expected) {
		call_refuse(call, expected);
	} else if ((needs_world >> request.kind & 1) && !client_parts(service->client)->world) {
		call_refuse(call, "no world is open yet");
	} else {
		carry_out(service, call, &request);
	}
}
