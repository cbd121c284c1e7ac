#include "cli/commands.h"

#include "base/log.h"

#include <string.h>

struct bench_stage {
	const char *name;
	int (*run)(const struct options *options, json_t *result);
};

static const struct bench_stage stages[] = {
	{"decode", bench_decode},
	{"mesh", bench_mesh},
	{NULL, NULL},
};

int command_bench(const struct options *options)
{
	const struct bench_stage *stage = stages;
	while (stage->name &&
	       !(options->words.count && strcmp(stage->name, options->words.items[0]) == 0)) {
		stage++;
	}
	if (!stage->name) {
		log_error(
			"bench needs a stage: decode, mesh, load, frame, entities, display or all");
		return USAGE_ERROR;
	}
	json_t *result = json_object();
	int error = result ? stage->run(options, result) : 0;
	error = error ? error : result_print(options, result);
	json_decref(result);
	return error;
}
