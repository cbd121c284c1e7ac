#include "cli/commands.h"

#include "base/clock.h"
#include "cli/request.h"
#include "cli/service.h"
#include "client/offscreen.h"
#include "client/values.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

/* A change to its files is noticed at once; these are for causes that lie elsewhere. */
constexpr int64_t FIRST_RETRY_NS = 10 * NS_PER_S;
constexpr int64_t LAST_RETRY_NS = 3600 * NS_PER_S;

struct presenter *live_presenter(const struct options *options, struct loop *loop)
{
	const struct settings *settings = &options->settings;
	if (options->headless) {
		return offscreen_create(loop, settings->size, settings->color,
					NS_PER_S / options->fps);
	}
	return display_create(loop, &settings->display, settings->color);
}

static void read_signal(void *user)
{
	struct service *service = user;
	struct signalfd_siginfo signal;
	if (read(service->signal_fd, &signal, sizeof(signal)) != sizeof(signal)) {
		return;
	}
	/* The kernel's SIGHUP is a terminal that went away; anybody else's asks for a reload. */
	if (signal.ssi_signo == SIGHUP && signal.ssi_code != SI_KERNEL) {
		service->reloads = RELOAD_ALL;
	} else {
		service->show.quit = true;
	}
}

/* Before any thread starts, so that every thread has them blocked. */
static int open_signals(void)
{
	sigset_t signals;
	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGHUP);
	pthread_sigmask(SIG_BLOCK, &signals, nullptr);
	return signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

static void feed_watchdog(void *user)
{
	struct service *service = user;
	sd_notify(false, "WATCHDOG=1");
	loop_timer_set(client_parts(service->client)->loop, &service->watchdog,
		       clock_now_ns() + service->watchdog_ns / 4);
}

static void flipped(void *user, [[maybe_unused]] struct flip flip)
{
	struct service *service = user;
	service->show.quit |= ++service->complete_flips == service->options->frames;
}

static void try_again(void *user)
{
	client_reopen(((struct service *)user)->client, true);
}

/* Whoever stands before the screen may have no other way to learn what is wrong. */
static bool outlasts(const struct options *options, int error)
{
	bool unattended = options->settings.display.kiosk || options->config;
	return !options->frames && (unattended || (error == -EACCES && !options->headless));
}

static void opened(void *user, int error)
{
	struct service *service = user;
	const struct client_parts *parts = client_parts(service->client);
	struct scene *scene = client_scene(service->client);
	service->open_error = error;
	if (parts->world) {
		scene->message = nullptr;
		loop_timer_cancel(parts->loop, &service->retry);
		sd_notify(false, "STATUS=Showing the world");
		if (!error && parts->director.tour && !service->complete_flips) {
			error = tour_check(parts->director.tour, &parts->source);
			service->error = error && !outlasts(service->options, error) ? error : 0;
		}
	} else if (outlasts(service->options, error)) {
		last_error_get(&service->errors, service->message);
		scene->message = service->message;
		sd_notifyf(false, "STATUS=%s", service->message);
		service->retry_ns = CLAMP(service->retry_ns * 6, FIRST_RETRY_NS, LAST_RETRY_NS);
		loop_timer_set(parts->loop, &service->retry, clock_now_ns() + service->retry_ns);
	} else {
		service->error = error;
	}
	reload_watch_files(service);
}

static int start(struct service *service)
{
	const struct options *options = service->options;
	int error = client_create(&service->client, &options->settings, CLIENT_LIVE);
	if (error) {
		return error;
	}
	struct loop *loop = client_parts(service->client)->loop;
	service->signal_watch = loop_watch(loop, service->signal_fd, POLLIN, read_signal, service);
	if (!service->signal_watch) {
		log_error("out of memory");
		return -ENOMEM;
	}
	if (!same_text(options->socket, "none")) {
		error = server_create(&service->server, loop, options->socket, serve_request,
				      service);
		if (error && options->socket) {
			return error;
		}
	}
	show_init(&service->show, service->client, &options->settings,
		  &(struct show_listener){service, flipped, opened});
	reload_watch_files(service);
	error = client_start(service->client, reload_presenter(service));
	if (error) {
		return error;
	}
	/* Ready without a monitor or a world: it waits for both. */
	sd_notify(false, "READY=1");
	uint64_t watchdog_us;
	if (sd_watchdog_enabled(false, &watchdog_us) > 0) {
		service->watchdog_ns = (int64_t)MIN(watchdog_us, (uint64_t)INT32_MAX) * 1000;
		feed_watchdog(service);
	}
	return 0;
}

static void stop(struct service *service)
{
	sd_notify(false, "STOPPING=1");
	show_finish(&service->show);
	server_destroy(service->server);
	file_watch_finish(&service->files);
	if (service->signal_watch) {
		struct loop *loop = client_parts(service->client)->loop;
		loop_unwatch(loop, service->signal_watch);
		loop_timer_cancel(loop, &service->watchdog);
		loop_timer_cancel(loop, &service->retry);
	}
	client_destroy(service->client);
	reload_finish(service);
}

int command_run(const struct options *options)
{
	struct service service = {
		.options = options,
		.signal_fd = open_signals(),
		.watchdog = {.fire = feed_watchdog, .user = &service},
		.retry = {.fire = try_again, .user = &service},
	};
	if (service.signal_fd < 0) {
		log_error("cannot listen for signals: %s", strerror(errno));
		return -EIO;
	}
	last_error_init(&service.errors);
	int error = start(&service);
	while (!error && !service.show.quit) {
		error = show_step(&service.show);
		if (!error && reload_step(&service)) {
			serve_waiting(&service);
		}
		error = error ? error : service.error;
	}
	stop(&service);
	last_error_finish(&service.errors);
	close(service.signal_fd);
	return error;
}
