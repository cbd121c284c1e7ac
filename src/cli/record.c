#include "cli/commands.h"

#include "base/clock.h"
#include "base/log.h"
#include "client/client.h"
#include "client/offscreen.h"
#include "client/recorder.h"
#include "client/values.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

constexpr int FLIGHT_S = 20;
constexpr int64_t PROGRESS_NS = 5 * NS_PER_S;

static int check_out(const struct options *options)
{
	const char *out = options->out;
	const char *dot = out ? strrchr(out, '.') : nullptr;
	if (!out ||
	    (dot && value_choice(dot, strlen(dot), ".png .y4m .mp4 .mkv .webm .gif") >= 0)) {
		log_error("record writes numbered PNGs with -o FOLDER, or a video with "
			  "-o - | ffmpeg -i - FILE.mp4");
		return USAGE_ERROR;
	}
	if (strcmp(out, "-") == 0 && isatty(STDOUT_FILENO)) {
		log_error("stdout is a terminal; send the video on with | ffmpeg -i - FILE.mp4");
		return USAGE_ERROR;
	}
	if (strcmp(out, "-") == 0 && options->settings.color == TARGET_HDR) {
		log_error("Y4M cannot say that it is HDR; record PNGs with -o FOLDER");
		return USAGE_ERROR;
	}
	return 0;
}

static int wait_for_writer(struct client *client, const struct recorder *recorder, int at_most)
{
	int error = 0;
	while (!error && recorder_pending(recorder) > at_most) {
		error = client_work(client, NEVER_NS, NS_PER_MS);
	}
	return error ? error : MIN(recorder_pending(recorder), 0);
}

static int record_frames(struct client *client, const struct recorder *recorder,
			 const struct options *options)
{
	const struct tour *tour = client_parts(client)->director.tour;
	double length_s = tour ? tour_seconds(tour) : FLIGHT_S;
	int64_t frames =
		options->frames ? options->frames : MAX(llround(length_s * options->fps), 1);
	int64_t start_ns = 0;
	int64_t said_ns = clock_now_ns();
	int error = 0;
	for (int64_t frame = 0; frame < frames && !error; frame++) {
		double seconds = (double)frame / options->fps;
		client_direct(client, (struct moment){seconds, seconds});
		error = client_settle(client);
		start_ns = frame ? start_ns : clock_now_ns();
		error = error ? error : wait_for_writer(client, recorder, PACKET_LIMIT - 1);
		error = error ? error : client_frame(client);
		if (clock_now_ns() - said_ns > PROGRESS_NS) {
			said_ns = clock_now_ns();
			log_info("frame %" PRId64 " of %" PRId64, frame + 1, frames);
		}
	}
	error = error ? error : wait_for_writer(client, recorder, 0);
	if (!error) {
		log_info("recorded %" PRId64 " frames, %.1f a second", frames,
			 (double)frames * NS_PER_S / (double)(clock_now_ns() - start_ns));
	}
	return error;
}

static int record(struct client *client, const struct options *options)
{
	const struct client_parts *parts = client_parts(client);
	const struct settings *settings = &options->settings;
	struct presenter *presenter =
		offscreen_create(parts->loop, settings->size, settings->color, 0);
	int error = client_start(client, presenter);
	if (error) {
		return error;
	}
	struct recorder *recorder;
	error = recorder_create(
		&recorder, &(struct recorder_options){
				   .loop = parts->loop,
				   .pool = parts->pool,
				   .folder = strcmp(options->out, "-") ? options->out : nullptr,
				   .fd = STDOUT_FILENO,
				   .fps = (uint32_t)options->fps,
			   });
	if (!error) {
		offscreen_set_sink(presenter, recorder_sink(recorder));
		error = record_frames(client, recorder, options);
	}
	recorder_destroy(recorder);
	return error;
}

int command_record(const struct options *options)
{
	struct client *client = nullptr;
	int error = check_out(options);
	error = error ? error : client_create(&client, &options->settings, CLIENT_MOVING);
	error = error ? error : record(client, options);
	client_destroy(client);
	return error;
}
