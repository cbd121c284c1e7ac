/* The description of each type that a mod sends. Fields that take any value are not listed. */
#include "mod/wire.h"

#include "base/util.h"

#define FIELD(kind, type, member, element, low, high)                                              \
	{#member,                                                                                  \
	 kind,                                                                                     \
	 offsetof(struct type, member),                                                            \
	 VOX_SIZE_OF(struct type, member),                                                         \
	 sizeof(element),                                                                          \
	 low,                                                                                      \
	 high,                                                                                     \
	 0}
#define BYTES(type, member, high) FIELD(WIRE_UINT, type, member, uint8_t, 0, high)
#define WORD(type, member, high) FIELD(WIRE_UINT, type, member, uint32_t, 0, high)
#define FLOATS(type, member, low, high) FIELD(WIRE_FLOAT, type, member, float, low, high)
#define POSITION(type, member) FLOATS(type, member, -WIRE_POSITION_LIMIT, WIRE_POSITION_LIMIT)
#define TEXT(type, member) FIELD(WIRE_TEXT, type, member, char, 0, 0)
#define TEXTURE(type, member) FIELD(WIRE_TEXTURE, type, member, int32_t, 0, 0)
#define CELL(type) BYTES(type, x, 15), BYTES(type, y, 15), BYTES(type, z, 15)
#define CORNER(type, i, low, high)                                                                 \
	FLOATS(type, corner[i].x, low, high), FLOATS(type, corner[i].y, low, high),                \
		FLOATS(type, corner[i].z, low, high), FLOATS(type, corner[i].u, -65536, 65536),    \
		FLOATS(type, corner[i].v, -65536, 65536)
#define CORNERS(type, low, high)                                                                   \
	CORNER(type, 0, low, high), CORNER(type, 1, low, high), CORNER(type, 2, low, high),        \
		CORNER(type, 3, low, high)

/* `bytes` pins the released layout. */
#define DESCRIBE(name, bytes, ...)                                                                 \
	static_assert(sizeof(struct vox_##name) == (bytes), "the ABI has changed");                \
	static const struct wire_field name##_fields[] = {__VA_ARGS__};                            \
	const struct wire_type wire_##name = {"vox_" #name, bytes, alignof(struct vox_##name),     \
					      name##_fields, ARRAY_LEN(name##_fields)}

constexpr int MAX_PIXELS = 4096;

static_assert(sizeof(struct vox_section) == 40 && sizeof(struct vox_cell) == 8 &&
		      sizeof(struct vox_frame) == 240 && sizeof(struct vox_target) == 16,
	      "the ABI has changed");

DESCRIBE(manifest, 308, WORD(vox_manifest, hooks, (2U << VOX_HOOK_TARGET) - 1),
	 WORD(vox_manifest, flags, VOX_WORKER_SAFE), TEXT(vox_manifest, id),
	 TEXT(vox_manifest, depends));

DESCRIBE(section_visibility, 8, WORD(vox_section_visibility, tag, VOX_HIDE_TERRAIN),
	 BYTES(vox_section_visibility, min_sky_light, 15),
	 BYTES(vox_section_visibility, min_block_light, 15),
	 BYTES(vox_section_visibility, reserved, 0));

DESCRIBE(cell_visibility, 8, CELL(vox_cell_visibility), BYTES(vox_cell_visibility, model, 1),
	 BYTES(vox_cell_visibility, fluid, 1), BYTES(vox_cell_visibility, faces, VOX_ALL_FACES),
	 BYTES(vox_cell_visibility, reserved, 0));

/* The corners' range is that of both attachments together; geometry.c narrows it to one. */
DESCRIBE(quad, 120, CORNERS(vox_quad, -1, 16), FLOATS(vox_quad, normal, -1, 1),
	 FLOATS(vox_quad, color, 0, 1), TEXTURE(vox_quad, texture),
	 BYTES(vox_quad, material, VOX_TRANSLUCENT), BYTES(vox_quad, emission, 15),
	 BYTES(vox_quad, attachment, VOX_ATTACH_FACE), CELL(vox_quad),
	 BYTES(vox_quad, face, VOX_EAST), BYTES(vox_quad, reserved, 0));

DESCRIBE(recipe, 144, WORD(vox_recipe, action, VOX_TINT), WORD(vox_recipe, callback, 1),
	 TEXT(vox_recipe, model));

DESCRIBE(cell_tint, 8, CELL(vox_cell_tint), BYTES(vox_cell_tint, reserved, 0));

DESCRIBE(key, 1060, TEXT(vox_key, name));

DESCRIBE(style, 32, BYTES(vox_style, stage, VOX_OVERLAY), BYTES(vox_style, screen, 1),
	 BYTES(vox_style, no_color, 1), BYTES(vox_style, sides, VOX_BACK_SIDE),
	 BYTES(vox_style, depth_test, VOX_GREATER), BYTES(vox_style, depth_write, 1),
	 BYTES(vox_style, stencil_test, VOX_GREATER),
	 BYTES(vox_style, stencil_pass, VOX_STENCIL_INVERT),
	 BYTES(vox_style, stencil_depth_fail, VOX_STENCIL_INVERT), BYTES(vox_style, fog, 1),
	 BYTES(vox_style, reads_depth, 1), POSITION(vox_style, gap),
	 FLOATS(vox_style, gap_alpha, 0, 1), FLOATS(vox_style, boost, 0, 1000));

DESCRIBE(line, 32, POSITION(vox_line, from), POSITION(vox_line, to),
	 FLOATS(vox_line, width, 0, MAX_PIXELS));

DESCRIBE(box, 32, POSITION(vox_box, low), POSITION(vox_box, high),
	 FLOATS(vox_box, edge_width, 0, MAX_PIXELS));

DESCRIBE(draw_quad, 88, CORNERS(vox_draw_quad, -WIRE_POSITION_LIMIT, WIRE_POSITION_LIMIT),
	 TEXTURE(vox_draw_quad, texture));

DESCRIBE(text, 296, POSITION(vox_text, at), FLOATS(vox_text, size, 0, MAX_PIXELS),
	 FLOATS(vox_text, anchor, 0, 1), FLOATS(vox_text, wrap_width, 0, WIRE_POSITION_LIMIT),
	 BYTES(vox_text, shadow, 1), BYTES(vox_text, in_pixels, 1), BYTES(vox_text, reserved, 0),
	 TEXT(vox_text, text));

static const struct wire_field state_id_field = {"the id", WIRE_STATE, 0, 4, 4, 0, 0, 0};
static const struct wire_field depth_field = {"the tag", WIRE_UINT,         0, 4, 4,
					      0,         VOX_DEPTH_STENCIL, 0};

const struct wire_type wire_state = {"a state", 4, 4, &state_id_field, 1};
const struct wire_type wire_depth = {"vox_depth", 4, 4, &depth_field, 1};
const struct wire_type wire_word = {"a number", 4, 4, nullptr, 0};
const struct wire_type wire_pair = {"two numbers", 8, 4, nullptr, 0};
const struct wire_type wire_triple = {"three numbers", 12, 4, nullptr, 0};
