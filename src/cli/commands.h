/* One function for each command and bench stage, and what they share. */
#pragma once

#include "cli/options.h"
#include "client/source.h"

#include <errno.h>
#include <jansson.h>

/* What a command returns, after its message, when it was asked wrongly: the exit status is 2. */
#define USAGE_ERROR (-EBADRQC)

/* Each returns 0, or a negative errno after it has logged the cause and the remedy. */
int command_run(const struct options *options);
int command_shot(const struct options *options);
int command_record(const struct options *options);
int command_info(const struct options *options);
int command_outputs(const struct options *options);
int command_bench(const struct options *options);
int command_ctl(const struct options *options);

#define BENCH_STAGES "decode mesh load frame entities display mods all"

/* A stage adds its figures to the object `result`, and prints nothing on stdout. */
int bench_decode(const struct options *options, json_t *result);
int bench_mesh(const struct options *options, json_t *result);
int bench_entities(const struct options *options, json_t *result);
int bench_load(const struct options *options, json_t *result);
int bench_frame(const struct options *options, json_t *result);
int bench_display(const struct options *options, json_t *result);
int bench_mods(const struct options *options, json_t *result);

/* The display, or with --headless its stand-in. nullptr when out of memory. */
struct presenter *live_presenter(const struct options *options, struct loop *loop);

/*
 * Prints an object on stdout: as one line of JSON with --json, otherwise as indented "key: value"
 * lines that are safe on a terminal. nullptr counts as out of memory. Logs a failure.
 */
int result_print(const struct options *options, const json_t *result);
/* Moves the members of `figures`, which may be nullptr from a failed json_pack(), into `result`. */
int result_add(json_t *result, json_t *figures);
