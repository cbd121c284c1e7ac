/* The bytes are the NBT of a chunk, and of a chunk of entities. What decodes is read through. */
#include "tests/fuzz/fuzz.h"

#include "anvil/chunk.h"
#include "anvil/inflate.h"

#include <assert.h>
#include <stdlib.h>

constexpr int RUNS_PER_TABLE = 2048; /* it only grows */

static void read_through(const struct states *states, const struct column *column)
{
	for (uint32_t i = 0; i < column->section_count; i++) {
		const struct section *section = column->sections[i];
		if (i > 0 && section == column->sections[i - 1]) {
			continue;
		}
		state_id cells[SECTION_CELLS];
		section_unpack(section, cells);
		for (uint32_t cell = SECTION_CELLS - 1; cell < SECTION_CELLS; cell -= 273) {
			assert(cells[cell] == section_state(section, cell));
			assert(cells[cell] != STATE_MISSING && cells[cell] < states_count(states));
			assert(section_biome(section, cell) < states_biome_count(states));
			assert(section_light_at(&section->sky, cell) < 16);
		}
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct states *states;
	static struct decoder *decoder;
	static size_t runs;
	if (runs++ % RUNS_PER_TABLE == 0) {
		decoder_destroy(decoder);
		states_destroy(states);
		states = states_create();
		decoder = decoder_create(states, &(struct dimension){.region_folder = "",
								     .has_sky = true,
								     .min_y = -64,
								     .height = 384});
	}
	/* At the end of its allocation, so that a sanitizer sees a read past it. */
	uint8_t *record = malloc(size + 5);
	memcpy(record, &(uint32_t){htobe32((uint32_t)size + 1)}, 4);
	record[4] = COMPRESSION_NONE;
	memcpy(record + 5, data, size);
	struct column *column;
	if (decode_column(decoder, (struct column_pos){0, 0}, reader_over(record, size + 5),
			  &column) == 0) {
		decode_entities(decoder, reader_over(record, size + 5), column);
		read_through(states, column);
		column_release(column);
	}
	free(record);
	return 0;
}
