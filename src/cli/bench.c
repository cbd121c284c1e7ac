#include "cli/commands.h"

#include "base/log.h"
#include "client/values.h"

#include <string.h>

constexpr int ALL_DISTANCE = 32;
constexpr int ALL_SQUARE_DISTANCE = 8; /* for the stages that use one thread */

typedef int bench_stage(const struct options *options, json_t *result);

/* What `all` runs. `load` comes first, since it counts from the start of the process. */
static const struct {
	const char *name;
	bench_stage *run;
	int32_t distance;
	double height, speed;
	uint32_t without;
	int32_t far_distance;
} parts[] = {
	{"load", bench_load, .distance = ALL_DISTANCE},
	{"decode", bench_decode, .distance = ALL_SQUARE_DISTANCE},
	{"mesh", bench_mesh, .distance = ALL_SQUARE_DISTANCE},
	{"entities", bench_entities, .distance = ALL_SQUARE_DISTANCE},
	{"frame_low", bench_frame, ALL_DISTANCE, .height = 3},
	{"frame", bench_frame, ALL_DISTANCE, .height = 25},
	{"frame_high", bench_frame, ALL_DISTANCE, .height = 80},
	{"frame_without_merge_occlusion", bench_frame, ALL_DISTANCE, 25,
	 .without = STAGE_MERGE | STAGE_OCCLUSION},
	{"frame_streaming", bench_frame, ALL_DISTANCE, 25, .speed = 100},
	{"frame_far", bench_frame, ALL_DISTANCE, 80, .far_distance = 128},
};

static int bench_all(const struct options *options, json_t *result)
{
	int error = 0;
	for (size_t i = 0; i < ARRAY_LEN(parts) && !error; i++) {
		struct options part = *options;
		struct settings *settings = &part.settings;
		if (settings->distance == SETTING_UNSET) {
			settings->distance = parts[i].distance;
		}
		if (settings->far_distance == SETTING_UNSET) {
			settings->far_distance =
				parts[i].far_distance * settings->distance / ALL_DISTANCE;
		}
		settings->without |= parts[i].without;
		part.height = parts[i].height;
		part.speed = parts[i].speed;
		log_info("bench %s", parts[i].name);
		json_t *figures = json_object();
		error = result_add(result, json_pack("{so}", parts[i].name, figures));
		/* Each part opens the packs again, and would say the same of them. */
		part.quiet |= i > 0;
		options_set_log_level(&part);
		error = error ? error : parts[i].run(&part, figures);
		options_set_log_level(options);
	}
	return error;
}

int command_bench(const struct options *options)
{
	/* In the order of BENCH_STAGES. */
	static bench_stage *const stages[] = {bench_decode, bench_mesh,     bench_load,
					      bench_frame,  bench_entities, bench_display,
					      bench_mods,   bench_all};
	const char *name = options->words.count ? options->words.items[0] : "";
	int stage = value_choice(name, strlen(name), BENCH_STAGES);
	if (stage < 0) {
		log_error("bench needs one of these stages: " BENCH_STAGES);
		return USAGE_ERROR;
	}
	json_t *result = json_object();
	int error = result ? stages[stage](options, result) : 0;
	error = error ? error : result_print(options, result);
	json_decref(result);
	return error;
}
