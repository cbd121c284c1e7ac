/* Descriptions of the values that cross to and from mods, and their one validator. Any thread. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <voxkiosk/mod.h>

constexpr int WIRE_WHY_BYTES = 256;
constexpr double WIRE_POSITION_LIMIT = 1e6;

enum wire_kind {
	WIRE_BITS, /* any value */
	WIRE_UINT,
	WIRE_FLOAT,
	WIRE_STATE,
	WIRE_TEXTURE,
	WIRE_TEXT,
	WIRE_RECORD,
	WIRE_SEQUENCE /* its counter; the field after it is its first item */
};

/* Fields are listed depth first. A scalar field larger than its unit is a vector. */
struct wire_field {
	const char *name;
	enum wire_kind kind;
	uint32_t offset, size, unit;
	double low, high; /* inclusive; for a sequence, of its counter */
	uint32_t span;    /* how many of the following fields are inside this one */
};

struct wire_type {
	const char *name;
	uint32_t size, alignment;
	const struct wire_field *fields;
	uint32_t field_count;
};

/* A texture key is an index from 1 below a stamp, which says until when it holds. */
constexpr int WIRE_TEXTURE_INDEX_BITS = 11;

/* The ids that are known to the call being checked. */
struct wire_ids {
	uint32_t state_count, texture_count;
	uint32_t lasting_stamp, resource_stamp;
};

/* Checks `count` items that lie within `size` bytes. On a refusal, writes the reason. */
bool wire_check(const struct wire_type *type, const void *data, size_t size, uint32_t count,
		const struct wire_ids *ids, char why[WIRE_WHY_BYTES]);

/*
 * Describes a mod's schema as `type`, over `fields`, which has room for VOX_MAX_FIELDS. Returns
 * nullptr, or the refusal: its name and its cause.
 */
const char *wire_from_schema(struct wire_type *type, struct wire_field *fields,
			     const struct vox_key *key);

extern const struct wire_type wire_manifest, wire_word, wire_pair, wire_triple, wire_state,
	wire_depth, wire_section_visibility, wire_cell_visibility, wire_quad, wire_recipe,
	wire_cell_tint, wire_key, wire_style, wire_line, wire_box, wire_draw_quad, wire_text;
