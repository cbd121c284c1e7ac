/* What level.dat, the files that took over parts of it, and data packs say about a save. */
#pragma once

#include "anvil/save.h"

/*
 * Fills in a save whose folder and dimensions are known. A file that cannot be read costs one
 * warning, and leaves the defaults. -ENOMEM is the only failure.
 */
int level_read(struct save *save, struct dimension *dimensions);
