#include "cli/service.h"

#include "cli/commands.h"
#include "cli/request.h"
#include "client/values.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr int MAX_WATCHED_PACKS = 256;

static const char *keep_text(char *copy, size_t size, const char *text)
{
	snprintf(copy, size, "%s", text ? text : "");
	return text ? copy : nullptr;
}

struct presenter *reload_presenter(struct service *service)
{
	struct options options = *service->options;
	struct display_options *display = &options.settings.display;
	display->device = keep_text(service->device, sizeof(service->device), display->device);
	display->output = keep_text(service->output, sizeof(service->output), display->output);
	display->mode = keep_text(service->mode, sizeof(service->mode), display->mode);
	return live_presenter(&options, client_parts(service->client)->loop);
}

static void files_changed(void *user, uint32_t group)
{
	((struct service *)user)->reloads |= 1U << group;
}

/* The packs in use; or, while there is a message instead of a world, all that may be its cause. */
static size_t list_sources(struct service *service, const char **paths, size_t limit)
{
	const struct settings *settings = &service->options->settings;
	const struct pack *pack = client_parts(service->client)->source.pack;
	size_t count = 0;
	if (client_scene(service->client)->message) {
		paths[count++] = settings->world;
		for (size_t i = 0; i < settings->packs.count && count < limit; i++) {
			paths[count++] = settings->packs.items[i];
		}
		return count;
	}
	while (pack && count < limit && (paths[count] = pack_path(pack, count))) {
		count++;
	}
	return count;
}

void reload_watch_files(struct service *service)
{
	const struct settings *settings = &service->options->settings;
	const struct client_parts *parts = client_parts(service->client);
	const char *packs[MAX_WATCHED_PACKS];
	size_t count = list_sources(service, packs, ARRAY_LEN(packs));
	struct file_watch *files = &service->files;
	files->loop = parts->loop;
	files->changed = files_changed;
	files->user = service;
	if (file_watch_set(files, RELOAD_CONFIG, &service->options->config, 1) ||
	    file_watch_set(files, RELOAD_TOUR, &settings->tour, 1) ||
	    file_watch_set(files, RELOAD_PACKS, packs, count) ||
	    file_watch_set(files, RELOAD_MODS, settings->mods.items, settings->mods.count)) {
		log_warn("out of memory: changed files are not noticed until the next reload");
	}
}

static bool same_list(const struct text_list *a, const struct text_list *b)
{
	bool same = a->count == b->count;
	for (size_t i = 0; same && i < a->count; i++) {
		same = same_text(a->items[i], b->items[i]);
	}
	return same;
}

static bool same_presenter(const struct options *a, const struct options *b)
{
	const struct settings *one = &a->settings;
	const struct settings *other = &b->settings;
	if (a->headless || b->headless) {
		return a->headless == b->headless && a->fps == b->fps &&
		       one->size.width == other->size.width &&
		       one->size.height == other->size.height;
	}
	return same_text(one->display.device, other->display.device) &&
	       same_text(one->display.output, other->display.output) &&
	       same_text(one->display.mode, other->display.mode) &&
	       one->display.rotate == other->display.rotate &&
	       one->display.kiosk == other->display.kiosk;
}

/* The name of an option that calls for another source, or nullptr. */
static const char *source_change(const struct settings *a, const struct settings *b)
{
	if (!same_text(a->world, b->world)) {
		return "world";
	}
	if (!same_list(&a->packs, &b->packs)) {
		return "pack";
	}
	return same_text(a->dimension, b->dimension) ? nullptr : "dimension";
}

static void revision_destroy(struct revision *revision)
{
	if (revision) {
		options_finish(&revision->options);
		tour_destroy(revision->tour);
		free(revision);
	}
}

static void swap_tour(struct service *service, struct tour **tour)
{
	struct director *director = &client_parts(service->client)->director;
	struct tour *old = director->tour;
	director->tour = *tour;
	*tour = old;
	show_prepare(&service->show, 0);
}

static void put_in_force(struct service *service, struct revision *revision)
{
	const struct options *old = service->options;
	const struct settings *before = &old->settings;
	const struct settings *after = &revision->options.settings;
	service->options = &revision->options;
	options_set_log_level(service->options);
	show_set_settings(&service->show, after);
	swap_tour(service, &revision->tour);
	if (!same_list(&before->mods, &after->mods) ||
	    !same_list(&before->mod_settings, &after->mod_settings)) {
		service->reloads |= 1U << RELOAD_MODS;
	}
	if (!same_presenter(old, service->options)) {
		service->error = client_set_presenter(service->client, reload_presenter(service));
	} else if (before->color != after->color) {
		client_reconfigure(service->client);
	}
	if (before->workers != after->workers || before->without != after->without ||
	    !same_text(old->socket, service->options->socket)) {
		log_warn("workers, without and socket change only with a restart");
	}
	log_info("%s: reloaded", old->config);
	revision_destroy(service->revised);
	service->revised = revision;
	reload_watch_files(service);
}

static struct revision *read_revision(const struct service *service)
{
	const struct options *now = service->options;
	struct revision *revision = calloc(1, sizeof(*revision));
	if (!revision) {
		log_error("%s: out of memory", now->config);
		return nullptr;
	}
	const struct settings *settings = &revision->options.settings;
	if (options_parse(&revision->options, now->command, now->argc, now->argv) ||
	    (settings->tour && tour_read(&revision->tour, settings->tour, settings->fov))) {
		revision_destroy(revision);
		return nullptr;
	}
	return revision;
}

static void reload_config(struct service *service)
{
	struct revision *revision = service->options->config ? read_revision(service) : nullptr;
	if (!revision) {
		return;
	}
	const struct settings *settings = &revision->options.settings;
	const char *change = source_change(&service->options->settings, settings);
	const struct source *source = &client_parts(service->client)->source;
	if (!change && revision->tour && source->dimension && tour_check(revision->tour, source)) {
		revision_destroy(revision);
		return;
	}
	if (change) {
		client_reopen(service->client, strcmp(change, "dimension") != 0);
	}
	/* A world that is on the screen stays until its successor has opened. */
	if (change && client_parts(service->client)->world) {
		client_set_settings(service->client, settings);
		service->trial = revision;
	} else {
		put_in_force(service, revision);
	}
}

static void end_trial(struct service *service)
{
	struct revision *trial = service->trial;
	service->trial = nullptr;
	if (!service->open_error) {
		put_in_force(service, trial);
		return;
	}
	const struct options *options = &trial->options;
	const char *name = source_change(&service->options->settings, &options->settings);
	log_warn("%s:%u: this %s did not open, so the old settings stay", options->config,
		 options->config_lines[option_find(name, strlen(name)) - option_table], name);
	show_set_settings(&service->show, &service->options->settings);
	revision_destroy(trial);
}

static void reload_tour(struct service *service)
{
	const struct settings *settings = &service->options->settings;
	const struct source *source = &client_parts(service->client)->source;
	struct tour *tour = nullptr;
	if (settings->tour && (tour_read(&tour, settings->tour, settings->fov) ||
			       (source->dimension && tour_check(tour, source)))) {
		tour_destroy(tour);
		return;
	}
	swap_tour(service, &tour);
	tour_destroy(tour);
	if (settings->tour) {
		log_info("%s: reloaded", settings->tour);
	}
}

static void reload_packs(struct service *service)
{
	if (client_parts(service->client)->world) {
		log_info("reloading the packs");
	}
	client_reopen(service->client, true);
}

static void reload_mods(struct service *service)
{
	if (client_parts(service->client)->mods || service->options->settings.mods.count) {
		log_info("reloading the mods");
		client_reload_mods(service->client);
	}
}

bool reload_step(struct service *service)
{
	static void (*const reload[RELOAD_COUNT])(struct service *) = {reload_config, reload_tour,
								       reload_packs, reload_mods};
	/* An opening reads the settings on another thread. */
	while (!client_is_opening(service->client) && !service->error) {
		if (service->trial) {
			end_trial(service);
		} else if (service->reloads) {
			int next = __builtin_ctz(service->reloads);
			service->reloads &= service->reloads - 1;
			reload[next](service);
		} else {
			return true;
		}
	}
	return false;
}

void reload_finish(struct service *service)
{
	revision_destroy(service->trial);
	revision_destroy(service->revised);
}
