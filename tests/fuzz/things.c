/* The bytes are one compound: an entity, and the record of a sign, a banner and a pot. */
#include "tests/fuzz/fuzz.h"

#include "base/util.h"
#include "world/things/column_things.h"

#include <assert.h>
#include <math.h>

constexpr int RUNS_PER_PACK = 4096; /* its tables only grow */

static struct column *decode_records(struct states *states, struct column_records records)
{
	static const char *const blocks[] = {"oak_sign", "red_banner", "decorated_pot"};
	static const biome_id biomes[SECTION_BIOME_CELLS];
	state_id cells[SECTION_CELLS] = {};
	for (size_t i = 0; i < ARRAY_LEN(blocks); i++) {
		cells[i] = (state_id)states_parse(states, blocks[i]);
	}
	struct column *column = column_create((struct column_pos){0, 0}, 0, 1);
	column->sections[0] =
		section_create(cells, biomes, (struct section_light){}, (struct section_light){});
	column->data_version = records.size & 1 ? 3700 : 4786;
	column_set_records(&column->entities, records);
	column_set_records(&column->block_entities, records);
	return column;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct states *states;
	static struct pack *pack;
	static struct thing_kit *kit;
	static size_t runs;
	if (runs++ % RUNS_PER_PACK == 0) {
		thing_kit_release(kit);
		pack_release(pack);
		states_destroy(states);
		states = states_create();
		pack_open(&pack, states, &(struct pack_options){});
		kit = thing_kit_create(pack, nullptr);
	}
	struct column *column =
		decode_records(states, (struct column_records){data, (uint32_t)size, 1});
	struct column_things things;
	column_things_init(&things, kit, column);
	for (size_t i = 0; i < things.count; i++) {
		for (int axis = 0; axis < 3; axis++) {
			assert(isfinite(things.things[i].high[axis] - things.things[i].low[axis]));
		}
	}
	column_things_finish(&things);
	column_release(column);
	return 0;
}
