/* The config file: every option as "name = value", and [mod.ID] sections of mods' settings. */
#pragma once

#include "cli/options.h"

/* Both log a failure with its line. Options of other commands are checked and then left unused. */
int config_read(struct options *options, const char *path);
int config_parse(struct options *options, const char *path, const char *text, size_t size);
