/*
 * Lines, boxes, quads and text for one frame, as plain values. A zeroed list is empty, and a reset
 * keeps the storage. Whoever fills it has checked that every float is finite.
 *
 * World positions are blocks relative to the eye. Screen positions are pixels from the top left of
 * the upright view, with z unused. Colours are sRGB with straight alpha, red in the lowest byte.
 */
#pragma once

#include "base/arena.h"
#include "base/image.h"

constexpr int DRAW_MAX_COMMANDS = 65536;
constexpr int DRAW_MAX_TEXT_BYTES = 4096;

enum draw_stage {
	DRAW_AFTER_OPAQUE,
	DRAW_AFTER_TRANSLUCENT,
	DRAW_OVERLAY,
	DRAW_STAGE_COUNT
};

enum draw_compare {
	DRAW_ALWAYS,
	DRAW_NEVER,
	DRAW_LESS,
	DRAW_LESS_EQUAL,
	DRAW_EQUAL,
	DRAW_NOT_EQUAL,
	DRAW_GREATER_EQUAL,
	DRAW_GREATER
};

enum draw_stencil_op {
	DRAW_KEEP,
	DRAW_ZERO,
	DRAW_REPLACE,
	DRAW_INCREMENT, /* both wrap */
	DRAW_DECREMENT,
	DRAW_INVERT
};

enum draw_faces {
	DRAW_BOTH_FACES,
	DRAW_FRONT_FACES, /* counter-clockwise; the outside of a box */
	DRAW_BACK_FACES
};

/* All zero is: in the world, after opaque terrain, blended, over everything, with no stencil. */
struct draw_state {
	uint8_t stage; /* enum draw_stage */
	bool screen;
	bool no_color;      /* touches only depth and stencil */
	uint8_t faces;      /* enum draw_faces */
	uint8_t depth_test; /* enum draw_compare: DRAW_LESS_EQUAL is hidden by terrain */
	bool depth_write;
	uint8_t stencil_test; /* enum draw_compare, of the reference with what is stored */
	uint8_t stencil_reference;
	uint8_t stencil_pass, stencil_depth_fail; /* enum draw_stencil_op */
	bool fog;
	/*
	 * Reading the scene's depth. The gap is how many blocks the scene lies behind the pixel
	 * being drawn (behind the eye, on the screen): negative where the pixel is hidden. Alpha
	 * is multiplied by a ramp from gap_alpha[0] at gap[0] to gap_alpha[1] at gap[1].
	 */
	bool reads_depth;
	float gap[2], gap_alpha[2];
	float boost; /* linear light is multiplied by 1 + boost, for colours brighter than white */
};

enum draw_kind {
	DRAW_LINE,
	DRAW_BOX,
	DRAW_QUAD,
	DRAW_TEXT
};

struct draw_line {
	float from[3], to[3];
	float width; /* pixels */
};

/* On the screen, a rectangle. */
struct draw_box {
	float low[3], high[3];
	float edge_width; /* pixels, to draw only the edges; 0 fills it */
};

struct draw_quad {
	float corner[4][3];
	float uv[4][2]; /* 0 to 1 from the top left of the image */
	const struct image
		*image;  /* from pack_image() of the frame's pack; nullptr is plain white */
	uint16_t sprite; /* if not SPRITE_WHITE, a block sprite in place of the image */
};

/* In the world it faces the eye. On the screen it is snapped to whole pixels to stay crisp. */
struct draw_text {
	const char *text; /* UTF-8; "\n" starts a line */
	float at[3];
	float size;       /* of a line: blocks in the world, pixels on the screen */
	float anchor[2];  /* where `at` is in the text's bounds: 0, 0 top left; 0.5, 1 bottom middle
			   */
	float wrap_width; /* in the unit of `size`; 0 never wraps */
	uint32_t background;
	bool shadow;
	bool in_pixels; /* in the world too, `size` is in pixels, however far away it is */
};

struct draw_command {
	enum draw_kind kind;
	struct draw_state state;
	uint32_t color;
	union {
		struct draw_line line;
		struct draw_box box;
		struct draw_quad quad;
		struct draw_text text;
	};
};

/* Commands of one stage are drawn in the order that they were added. */
struct draw_list {
	struct draw_command *commands;
	size_t count, capacity;
	struct arena texts;
};

/* Copies the command and its text. -E2BIG past either limit. */
int draw_list_add(struct draw_list *list, const struct draw_command *command);
/* Takes back every command after the first `count`. */
void draw_list_truncate(struct draw_list *list, size_t count);
void draw_list_reset(struct draw_list *list);
void draw_list_finish(struct draw_list *list);

bool draw_list_reads_depth(const struct draw_list *list, enum draw_stage stage);
