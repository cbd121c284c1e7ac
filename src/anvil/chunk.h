/* A chunk of any form from 1.13 on, from its record to a column. Each thread has its own decoder.
 */
#pragma once

#include "anvil/column.h"
#include "anvil/save.h"
#include "base/reader.h"

struct decoder;

/* Copies what it needs of `dimension`. nullptr when out of memory. */
struct decoder *decoder_create(struct states *states, const struct dimension *dimension);
void decoder_destroy(struct decoder *decoder);

/*
 * Decodes the record of a region file that belongs at `pos`. The caller releases the column.
 *   -ENOENT   the game has not finished the chunk
 *   -ENOTSUP  a finished chunk from before 1.13
 *   -EBADMSG  damaged
 */
int decode_column(struct decoder *decoder, struct column_pos pos, struct reader record,
		  struct column **column);
/* Gives a column that is being made the entities in a record of the entities folder. */
int decode_entities(struct decoder *decoder, struct reader record, struct column *column);
/* Why the last call failed. It completes "skipping the chunk: ...". */
const char *decoder_problem(const struct decoder *decoder);
