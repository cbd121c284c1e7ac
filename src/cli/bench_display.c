#include "cli/commands.h"

#include "base/clock.h"
#include "cli/samples.h"
#include "client/show.h"

constexpr int64_t USUAL_NS = 15 * NS_PER_S;
constexpr int64_t PATIENCE_NS = 30 * NS_PER_S;

struct display_bench {
	const struct options *options;
	struct show show;
	struct samples intervals;
	int64_t elapsed_ns;
	int error;
};

static void flipped(void *user, struct flip flip)
{
	struct display_bench *bench = user;
	if (flip.interval_ns && !bench->error) {
		bench->error = samples_add(&bench->intervals, flip.interval_ns);
	}
	bench->elapsed_ns += flip.interval_ns;
	uint64_t frames = (uint64_t)bench->options->frames;
	bench->show.quit |=
		frames ? bench->show.flips.flips >= frames : bench->elapsed_ns > USUAL_NS;
}

static void opened(void *user, int error)
{
	((struct display_bench *)user)->error = error;
}

static int measure(struct display_bench *bench, struct client *client, json_t *result)
{
	const struct options *options = bench->options;
	struct show *show = &bench->show;
	show_init(show, client, &options->settings,
		  &(struct show_listener){bench, flipped, opened});
	int error = client_start(client, live_presenter(options, client_parts(client)->loop));
	int64_t give_up_ns = clock_now_ns() + PATIENCE_NS;
	while (!error && !bench->error && !show->quit) {
		error = show_step(show);
		if (!error && !client_status(client)->sequence && clock_now_ns() > give_up_ns) {
			log_error(
				"no display is lit; see `voxkiosk outputs`, or try `bench frame`");
			error = -ENODEV;
		}
	}
	if (error || bench->error) {
		return error ? error : bench->error;
	}
	/* clang-format off */
	return result_add(result, json_pack("{sI sI sf sf si}",
		"flips", (json_int_t)show->flips.flips,
		"missed_flips", (json_int_t)show->flips.missed,
		"flip_ms_p50", samples_percentile_ms(&bench->intervals, 50),
		"flip_ms_p99", samples_percentile_ms(&bench->intervals, 99),
		"distance", (int)client_scene(client)->distance));
	/* clang-format on */
}

int bench_display(const struct options *options, json_t *result)
{
	/* A distance that adapts would hide what is being measured. */
	struct options fixed = *options;
	fixed.settings.distance = (int32_t)settings_distance(&options->settings);
	struct display_bench bench = {.options = &fixed};
	struct client *client;
	int error = client_create(&client, &fixed.settings, CLIENT_LIVE);
	error = error ? error : measure(&bench, client, result);
	show_finish(&bench.show);
	client_destroy(client);
	samples_finish(&bench.intervals);
	return error;
}
