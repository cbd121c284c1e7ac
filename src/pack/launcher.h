/* Where launchers keep the game's client jars. */
#pragma once

#include <glob.h>

struct launcher_jars {
	char **paths; /* releases first, newest first; then snapshots and modded profiles */
	size_t count;
	glob_t found;
};

/* Looks under $HOME and $XDG_DATA_HOME. Whether each is a usable jar is for the caller to see. */
void launcher_find_jars(struct launcher_jars *jars);
void launcher_jars_finish(struct launcher_jars *jars);
