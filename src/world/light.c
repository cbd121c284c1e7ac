#include "world/light.h"

#include "base/alloc.h"
#include "base/util.h"
#include "world/light_field.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct light_scratch {
	struct light_field field;
	uint8_t (*sky)[SECTION_LIGHT_BYTES]; /* of each section, kept while the glow spreads */
	size_t sky_capacity;
};

struct light_scratch *light_scratch_create(void)
{
	return calloc(1, sizeof(struct light_scratch));
}

void light_scratch_destroy(struct light_scratch *scratch)
{
	if (scratch) {
		light_field_finish(&scratch->field);
		free(scratch->sky);
		free(scratch);
	}
}

/* Raises `nibbles` to at least `old`. False if that makes them the same as it. */
static bool raise_to(uint8_t *restrict nibbles, const struct section_light *old)
{
	uint8_t uniform[SECTION_LIGHT_BYTES];
	const uint8_t *floor = old->nibbles;
	if (!floor) {
		floor = memset(uniform, old->uniform * 0x11, sizeof(uniform));
	}
	for (size_t i = 0; i < SECTION_LIGHT_BYTES; i++) {
		nibbles[i] = (uint8_t)(MAX(nibbles[i] & 0x0f, floor[i] & 0x0f) |
				       MAX(nibbles[i] & 0xf0, floor[i] & 0xf0));
	}
	return memcmp(nibbles, floor, SECTION_LIGHT_BYTES) != 0;
}

static const struct section *light_section(struct light_scratch *scratch,
					   const struct light_area *area, uint32_t index)
{
	const struct column *column = area->columns[LIGHT_AREA_MIDDLE];
	const struct section *section = column->sections[index];
	uint8_t *sky = scratch->sky[index];
	uint8_t glow[SECTION_LIGHT_BYTES];
	bool in_field = index * 16 < scratch->field.layer_count;
	if (in_field) {
		light_field_nibbles(&scratch->field.layers[(size_t)index * 16], glow);
	} else {
		memset(glow, 0, sizeof(glow));
	}
	if (!in_field || !area->has_sky) {
		memset(sky, area->has_sky ? 0xff : 0, SECTION_LIGHT_BYTES);
	}
	if (column->lit) {
		bool sky_rose = raise_to(sky, &section->sky);
		if (!raise_to(glow, &section->block_light) && !sky_rose) {
			return section_retain(section);
		}
	}
	return section_with_light(section, (struct section_light){.nibbles = sky},
				  (struct section_light){.nibbles = glow});
}

static int compute(struct light_scratch *scratch, const struct light_area *area)
{
	struct light_field *field = &scratch->field;
	uint32_t count = area->columns[LIGHT_AREA_MIDDLE]->section_count;
	if (alloc_reserve(&scratch->sky, &scratch->sky_capacity, count, sizeof(*scratch->sky)) <
		    0 ||
	    light_field_read(field, area) < 0) {
		return -ENOMEM;
	}
	if (area->has_sky) {
		light_field_spread_sky(field);
		for (size_t i = 0; i < MIN(count, field->layer_count / 16); i++) {
			light_field_nibbles(&field->layers[i * 16], scratch->sky[i]);
		}
	}
	light_field_spread_glow(field);
	return 0;
}

int light_column(struct light_scratch *scratch, const struct light_area *area,
		 const struct column **lit)
{
	struct column *column = compute(scratch, area) == 0
					? column_copy(area->columns[LIGHT_AREA_MIDDLE])
					: nullptr;
	if (!column) {
		return -ENOMEM;
	}
	for (uint32_t i = 0; i < column->section_count; i++) {
		section_release(column->sections[i]);
		column->sections[i] = light_section(scratch, area, i);
		if (!column->sections[i]) {
			column_release(column);
			return -ENOMEM;
		}
	}
	if (area->has_sky) {
		column->sky_above = LIGHT_MAX;
	}
	column->lit = true;
	*lit = column;
	return 0;
}
