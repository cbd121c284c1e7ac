/*
 * The blocks of a light_area as light sees them: one bit a cell, one word to a row along x. The
 * middle column is bits and rows 16 to 31.
 */
#pragma once

#include "world/light.h"
#include "world/light_rules.h"

constexpr int FIELD_ROWS = 48;

/* Four rows at a time, at any alignment. */
typedef uint64_t field_rows __attribute__((vector_size(32), aligned(8), may_alias));

/* A bit closes the way to the next cell down that axis. */
struct field_walls {
	uint64_t x[FIELD_ROWS], y[FIELD_ROWS], z[FIELD_ROWS + 1];
};

struct field_layer {
	uint64_t open[FIELD_ROWS];
	uint64_t lit[FIELD_ROWS]; /* light_field_read() leaves the cells under open sky here */
	/* The cells that the last step reached, and the next, with a spare row at each end. */
	uint64_t front[2][FIELD_ROWS + 2];
	bool has_front[2];
	bool has_walls;      /* otherwise `walls` is stale */
	uint64_t levels[16]; /* of the middle column's rows: bit b of cell x is bit b * 16 + x */
	struct field_walls walls;
};

/* Cells of one row that give the same light. */
struct field_glow {
	uint64_t cells;
	uint32_t layer, row;
	uint32_t next; /* with the same level, counted from 1; 0 ends the list */
};

struct light_field {
	int32_t min_section;
	uint32_t layer_count; /* a multiple of 16; over them is only air that no glow reaches */
	struct field_layer *layers;
	struct field_glow *glows;
	uint32_t glow_count;
	uint32_t first_glow[LIGHT_MAX + 1];
	size_t layer_capacity, glow_capacity;
};

int light_field_read(struct light_field *field, const struct light_area *area);
void light_field_finish(struct light_field *field);

/* Both fill `levels`. The sky comes first, as it starts from what light_field_read() left. */
void light_field_spread_sky(struct light_field *field);
void light_field_spread_glow(struct light_field *field);
/* The levels of the sixteen layers from `first`, as a section stores them. */
void light_field_nibbles(const struct field_layer *first, uint8_t *nibbles);
