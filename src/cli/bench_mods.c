/* Times what the terrain hooks of the given mods add to meshing, all on one thread. */
#include "base/clock.h"
#include "base/log.h"
#include "cli/bench_square.h"
#include "mesh/mesher.h"
#include "mod/mods.h"

#include <errno.h>
#include <string.h>

constexpr int PASSES = 5;

struct pass {
	const struct bench_square *square;
	struct mesher *mesher;
	struct mods *mods; /* nullptr for a plain pass */
	struct visibility answer;
	uint64_t sections;
};

static int mesh_section(void *user, const struct neighbourhood *around)
{
	struct pass *pass = user;
	struct mesh_input input = {
		.pack = pass->square->source.pack, .around = around, .merge = true};
	const struct visibility *answers[AROUND_SECTIONS] = {[AROUND_CENTRE] = &pass->answer};
	const struct dimension *dimension = pass->square->source.dimension;
	struct mods_section section = {around, input.pack, dimension->min_y, dimension->height};
	int error = 0;
	pass->sections++;
	if (pass->mods) {
		memset(&pass->answer, 0, offsetof(struct visibility, cells));
		mods_decide(pass->mods, &section, &pass->answer);
		input.visibility = answers;
		error = pass->answer.hide_terrain ? 0
						  : mods_lease(pass->mods, &section, &input.plan);
	}
	struct mesh *mesh = nullptr;
	error = error ? error : mesher_build(pass->mesher, &input, &mesh);
	mesh_destroy(mesh);
	mods_release(input.plan);
	return error;
}

/* Plain passes and passes with the mods take turns, and the fastest of each counts. */
static int measure(const struct bench_square *square, struct mods *mods, json_t *result)
{
	struct pass pass = {.square = square, .mesher = mesher_create()};
	int64_t best_ns[] = {NEVER_NS, NEVER_NS};
	int error = pass.mesher ? 0 : -ENOMEM;
	for (int i = 0; i < 2 * PASSES && !error; i++) {
		pass.mods = i % 2 ? mods : nullptr;
		pass.sections = 0;
		int64_t start_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
		error = bench_square_visit(square, mesh_section, &pass);
		int64_t taken_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
		best_ns[i % 2] = MIN(best_ns[i % 2], taken_ns);
	}
	mesher_destroy(pass.mesher);
	if (error) {
		log_error("cannot mesh the sections: %s", strerror(-error));
		return error;
	}
	double scale = 1e-3 / (double)pass.sections;
	return result_add(result, json_pack("{sIsfsf}", "sections", (json_int_t)pass.sections,
					    "plain_us_per_section", (double)best_ns[0] * scale,
					    "added_us_per_section",
					    (double)(best_ns[1] - best_ns[0]) * scale));
}

static int load(struct mods **mods, const struct settings *settings, struct states *states)
{
	struct mods_options options = {.paths = settings->mods.items,
				       .path_count = settings->mods.count,
				       .settings = settings->mod_settings.items,
				       .setting_count = settings->mod_settings.count,
				       .states = states,
				       .workers = 1,
				       .generation = 1,
				       .stencil = true};
	int error = mods_load(mods, &options);
	if (error || mods_count(*mods) == 0) {
		log_error("%s",
			  error ? "out of memory" : "there is no mod to time; give one with --mod");
		return error ? error : -ENOENT;
	}
	return 0;
}

int bench_mods(const struct options *options, json_t *result)
{
	struct bench_square square;
	struct mods *mods = nullptr;
	int error = bench_square_open(&square, &options->settings);
	error = error ? error : load(&mods, &options->settings, square.source.states);
	error = error ? error : measure(&square, mods, result);
	mods_destroy(mods);
	bench_square_close(&square);
	return error;
}
