/*
 * The whole SDK for voxkiosk mods, and its reference. voxkiosk-mod(7) is the tutorial.
 *
 * One source, C11 or later, builds to a shared object and a wasm module, which behave the same:
 *
 *   cc -O2 -shared -fPIC mod.c -o mod.so
 *   clang-22 --target=wasm32 -O2 -ffreestanding -nostdlib -Wl,--no-entry \
 *           mod.c -o mod.wasm
 *
 * A mod is a set of listeners, named in VOX_MOD() at the end of this file. Each gets a `call`,
 * through which it asks and answers, and which ends when the listener returns. Listeners of one
 * hook run in dependency order, and otherwise in the order that the mods were given.
 *
 * Output is a transaction. It is checked as it is given and applied when the listener returns
 * VOX_OK. One bad value refuses all of that call's output; nothing is clamped. A panic, a trap or
 * running out of fuel does too, and turns the listener off until mods are reloaded.
 *
 * Every struct but vox_call and vox_mod is a Wire type: it has no pointers and one little-endian
 * layout on all targets. `reserved` fields are zero. Texts are UTF-8. Axes are the game's: +X east,
 * +Y up, +Z south. Within one VOX_ABI_VERSION, numbers and layouts never change; operations may be
 * added, and structs that begin with their size may grow.
 */
#ifndef VOXKIOSK_MOD_H
#define VOXKIOSK_MOD_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define VOX_ABI_VERSION 1

/* What a listener returns. Anything else counts as a panic. */
enum vox_status {
	VOX_OK,
	VOX_PANIC
};

/* What the functions here return in place of a result, which is never negative. */
enum vox_error {
	VOX_REFUSED = -1, /* a bad argument, or the wrong hook */
	VOX_ABSENT = -2   /* no such setting, key, value or column; not a fault */
};

enum vox_hook {
	VOX_HOOK_DESCRIBE,
	VOX_HOOK_SETUP,
	VOX_HOOK_VISIBILITY,
	VOX_HOOK_GEOMETRY,
	VOX_HOOK_RECIPE,
	VOX_HOOK_OVERLAY,
	VOX_HOOK_EXTRACT,
	VOX_HOOK_DRAW,
	VOX_HOOK_TARGET
};

/* One for each function below, which shows its arguments. */
enum vox_op {
	VOX_OP_DESCRIBE,
	VOX_OP_PANIC,
	VOX_OP_LOG,
	VOX_OP_REFRESH,
	VOX_OP_SETTING,
	VOX_OP_SETTING_NUMBERS,
	VOX_OP_SETTING_KEY,
	VOX_OP_STATE_NAME,
	VOX_OP_BIOME_NAME,
	VOX_OP_STATE_SET,
	VOX_OP_SET_HAS,
	VOX_OP_TEXTURE,
	VOX_OP_READ_CELLS,
	VOX_OP_READ_CELL,
	VOX_OP_MATCH_CELLS,
	VOX_OP_SET_SECTION,
	VOX_OP_SET_CELLS,
	VOX_OP_HIDE_SET,
	VOX_OP_ADD_QUADS,
	VOX_OP_RECIPE,
	VOX_OP_RECIPE_QUADS,
	VOX_OP_TINT_CELLS,
	VOX_OP_CANCEL_OVERLAY,
	VOX_OP_SURFACE,
	VOX_OP_KEY,
	VOX_OP_FIND_KEY,
	VOX_OP_PUT,
	VOX_OP_GET,
	VOX_OP_SET_STYLE,
	VOX_OP_DRAW_LINES,
	VOX_OP_DRAW_BOXES,
	VOX_OP_DRAW_QUADS,
	VOX_OP_DRAW_TEXTS,
	VOX_OP_SET_TARGET
};

/*
 * The ABI is two functions, which is all that a mod in another language needs. The mod exports
 * vox_mod_entry(), and answers VOX_HOOK_DESCRIBE with its manifest. It calls the host through
 * `call->host` if it is native, and through the import "vox" "host" if it is wasm. Sizes are bytes.
 */
struct vox_call {
	int32_t (*host)(struct vox_call *call, uint32_t op, uint32_t argument, const void *in,
			uint32_t in_size, void *out, uint32_t out_size);
};

#ifdef __wasm__
#define VOX_EXPORT __attribute__((export_name("vox_mod_entry")))
__attribute__((import_module("vox"), import_name("host")))
int32_t vox_wasm_host(uint32_t op, uint32_t argument, const void *in, uint32_t in_size, void *out,
		      uint32_t out_size);
#else
#define VOX_EXPORT __attribute__((visibility("default")))
#endif

VOX_EXPORT int32_t vox_mod_entry(struct vox_call *call, uint32_t hook, const void *input);

static inline int32_t vox_host(struct vox_call *call, enum vox_op op, uint32_t argument,
			       const void *in, uint64_t in_size, void *out, uint64_t out_size)
{
	/* A size that does not fit stays too large, and is refused. */
	uint32_t in_bytes = in_size > UINT32_MAX ? UINT32_MAX : (uint32_t)in_size;
	uint32_t out_bytes = out_size > UINT32_MAX ? UINT32_MAX : (uint32_t)out_size;
#ifdef __wasm__
	(void)call;
	return vox_wasm_host(op, argument, in, in_bytes, out, out_bytes);
#else
	return call->host(call, op, argument, in, in_bytes, out, out_bytes);
#endif
}

static inline int32_t vox_send(struct vox_call *call, enum vox_op op, const void *items,
			       uint32_t count, size_t item_size)
{
	return vox_host(call, op, 0, items, (uint64_t)count * item_size, NULL, 0);
}

static inline size_t vox_length(const char *text)
{
	size_t length = 0;
	while (text && text[length]) {
		length++;
	}
	return length;
}

/* Fills a text field. A text that does not fit is left without its NUL, which the host refuses. */
static inline void vox_copy_text(char *field, size_t size, const char *text)
{
	size_t length = vox_length(text);
	for (size_t i = 0; i < size && i <= length; i++) {
		field[i] = i < length ? text[i] : (char)0;
	}
}

#define VOX_COUNT(array) ((uint32_t)(sizeof(array) / sizeof((array)[0])))
/* An sRGB colour with straight alpha; each part is 0 to 255. */
#define VOX_RGBA(r, g, b, a)                                                                       \
	((uint32_t)(r) | (uint32_t)(g) << 8 | (uint32_t)(b) << 16 | (uint32_t)(a) << 24)

/* Any hook. */

#define VOX_MAX_TEXT 4096 /* bytes in a text argument */

/* `return vox_panic(call, "why");` */
static inline int vox_panic(struct vox_call *call, const char *message)
{
	vox_host(call, VOX_OP_PANIC, 0, message, vox_length(message), NULL, 0);
	return VOX_PANIC;
}

enum vox_log_level {
	VOX_LOG_ERROR,
	VOX_LOG_WARN,
	VOX_LOG_INFO,
	VOX_LOG_DEBUG
};

/* One line in the host's log, after the mod's id. Past 100 lines in a minute they are dropped. */
static inline int32_t vox_log(struct vox_call *call, enum vox_log_level level, const char *text)
{
	return vox_host(call, VOX_OP_LOG, level, text, vox_length(text), NULL, 0);
}

/*
 * State ids are given out as the world is read, and differ from run to run. Only these two are
 * fixed. Missing is a cell of a column that is not loaded: it neither occludes nor matches a set.
 */
#define VOX_STATE_AIR 0
#define VOX_STATE_MISSING 1

/*
 * Writes "minecraft:oak_log[axis=y]". Like all functions that write a text, it returns the length,
 * and writes the text and a NUL only if both fit.
 */
static inline int32_t vox_state_name(struct vox_call *call, uint32_t state, char *name, size_t size)
{
	return vox_host(call, VOX_OP_STATE_NAME, state, NULL, 0, name, size);
}

static inline int32_t vox_biome_name(struct vox_call *call, uint32_t biome, char *name, size_t size)
{
	return vox_host(call, VOX_OP_BIOME_NAME, biome, NULL, 0, name, size);
}

/* 1 if the state is in a set from vox_state_set(), else 0. */
static inline int32_t vox_set_has(struct vox_call *call, int32_t set, uint32_t state)
{
	return vox_host(call, VOX_OP_SET_HAS, (uint32_t)set, &state, sizeof(state), NULL, 0);
}

/*
 * The key of a pack's texture, such as "minecraft:block/stone". Key 0 is plain white. A key made in
 * setup lasts as long as the mod; any other is refused once the packs have been reloaded. The
 * target listener cannot make one.
 */
static inline int32_t vox_texture(struct vox_call *call, const char *name)
{
	return vox_host(call, VOX_OP_TEXTURE, 0, name, vox_length(name), NULL, 0);
}

/* Setup: once, before any other listener, and again in each further wasm instance. */

/* The text of the operator's `--mod-set ID.KEY=VALUE`, in any letter case; or VOX_ABSENT. */
static inline int32_t vox_setting(struct vox_call *call, const char *key, char *value, size_t size)
{
	return vox_host(call, VOX_OP_SETTING, 0, key, vox_length(key), value, size);
}

/*
 * A setting of exactly `count` numbers between commas, each within 10^9. VOX_ABSENT leaves them as
 * they were, so fill in the defaults first. Any other value stops the mod, with a message.
 */
static inline int32_t vox_setting_numbers(struct vox_call *call, const char *key, double *numbers,
					  uint32_t count)
{
	return vox_host(call, VOX_OP_SETTING_NUMBERS, 0, key, vox_length(key), numbers,
			(uint64_t)count * sizeof(*numbers));
}

/* The key of this mod's setting number `index`; VOX_ABSENT past the last. */
static inline int32_t vox_setting_key(struct vox_call *call, uint32_t index, char *key, size_t size)
{
	return vox_host(call, VOX_OP_SETTING_KEY, index, NULL, 0, key, size);
}

#define VOX_MAX_SETS 256

/*
 * Names a set of block states, those not met yet included, by patterns between commas or spaces:
 *
 *   *_ore, ancient_debris      `*` is any run of characters; with no namespace, any namespace
 *   oak_slab[type=top]         only states with these properties
 *   *, !*_leaves               `!` takes states out again: the last pattern that matches decides
 */
static inline int32_t vox_state_set(struct vox_call *call, const char *patterns)
{
	return vox_host(call, VOX_OP_STATE_SET, 0, patterns, vox_length(patterns), NULL, 0);
}

/* The section snapshot: in visibility, geometry and recipe listeners. */

struct vox_section {
	uint32_t size;
	int32_t x, y, z;       /* in sections: its lowest block is at 16 times these */
	int32_t min_y, height; /* of the world, in blocks */
	uint64_t seed;         /* the same for this position in every run */
	uint32_t value;        /* from this mod's last vox_refresh(), or 0 */
	int32_t recipe;        /* in the recipe listener, the one to answer */
};

/* The section and one cell all around it, before any hiding or replacement. */
#define VOX_CELLS (18 * 18 * 18)
#define VOX_CELL(x, y, z) ((((y) + 1) * 18 + (z) + 1) * 18 + (x) + 1) /* each from -1 to 16 */

enum vox_cell_array {
	VOX_CELL_STATES, /* uint16_t */
	VOX_CELL_LIGHT,  /* uint8_t: sky << 4 | block */
	VOX_CELL_BIOMES  /* uint16_t */
};

/* Copies one array of VOX_CELLS items. A listener pays only for those that it reads. */
static inline int32_t vox_read_cells(struct vox_call *call, enum vox_cell_array array, void *cells,
				     size_t size)
{
	return vox_host(call, VOX_OP_READ_CELLS, array, NULL, 0, cells, size);
}

/* Writes 1 for each cell whose state is in the set and 0 for the others. Returns how many are. */
static inline int32_t vox_match_cells(struct vox_call *call, int32_t set,
				      uint8_t matches[VOX_CELLS])
{
	return vox_host(call, VOX_OP_MATCH_CELLS, (uint32_t)set, NULL, 0, matches, VOX_CELLS);
}

struct vox_cell {
	uint16_t state, biome;
	uint8_t sky_light, block_light;
	uint8_t available; /* 0 for Missing. Outside the world's height is known air. */
	uint8_t reserved;
};

/* Outside [-1, 16] it returns VOX_REFUSED, which leaves the call's output as it is. */
static inline int32_t vox_read_cell(struct vox_call *call, int32_t x, int32_t y, int32_t z,
				    struct vox_cell *cell)
{
	int32_t at[3] = {x, y, z};
	return vox_host(call, VOX_OP_READ_CELL, 0, at, sizeof(at), cell, sizeof(*cell));
}

/*
 * Visibility: once for a section, on the owner thread, and again when its snapshot changes.
 * Answers intersect: no listener can bring back what another, or a recipe, hid.
 */

enum vox_face {
	VOX_DOWN,
	VOX_UP,
	VOX_NORTH,
	VOX_SOUTH,
	VOX_WEST,
	VOX_EAST
};
#define VOX_ALL_FACES 63

enum vox_section_tag {
	VOX_KEEP,
	VOX_HIDE_TERRAIN /* no models, fluids or added quads; entities and block entities stay */
};

struct vox_section_visibility {
	uint32_t tag; /* enum vox_section_tag */
	/* Floors, 0 to 15, on its light: what hiding lays bare is often dark. */
	uint8_t min_sky_light, min_block_light;
	uint8_t reserved[2];
};

static inline int32_t vox_set_section(struct vox_call *call, struct vox_section_visibility answer)
{
	return vox_send(call, VOX_OP_SET_SECTION, &answer, 1, sizeof(answer));
}

/* With only its position filled in, it hides the cell wholly. */
struct vox_cell_visibility {
	uint8_t x, y, z;      /* 0 to 15; each position at most once in a call */
	uint8_t model, fluid; /* 1 if it stays visible */
	uint8_t faces;        /* bit 1 << vox_face for each that stays; it never forces one */
	uint8_t reserved[2];
};

/* Like all functions that take an array, it may be called many times. */
static inline int32_t vox_set_cells(struct vox_call *call, const struct vox_cell_visibility *cells,
				    uint32_t count)
{
	return vox_send(call, VOX_OP_SET_CELLS, cells, count, sizeof(*cells));
}

/* Wholly hides this section's cells whose state is in the set. */
static inline int32_t vox_hide_set(struct vox_call *call, int32_t set)
{
	return vox_host(call, VOX_OP_HIDE_SET, (uint32_t)set, NULL, 0, NULL, 0);
}

enum vox_refresh_bit {
	VOX_REFRESH_VISIBILITY = 1 << 0, /* decide visibility again, and remesh */
	VOX_REFRESH_TINTS = 1 << 1       /* remesh, running recipes and geometry again */
};

/*
 * In overlay, extract and target listeners: has the loaded terrain built again. Sections are then
 * given `value`, which is how a listener on a worker learns of a change.
 */
static inline int32_t vox_refresh(struct vox_call *call, uint32_t bits, uint32_t value)
{
	return vox_host(call, VOX_OP_REFRESH, bits, &value, sizeof(value), NULL, 0);
}

/* Geometry: once for each build of a section that is not hidden, all-air ones included. */

enum vox_material {
	VOX_SOLID,
	VOX_CUTOUT,
	VOX_TRANSLUCENT
};

enum vox_attachment {
	VOX_ATTACH_NONE, /* corners are section-local, 0 to 16; never culled by a neighbour */
	VOX_ATTACH_CELL, /* corners are block-local, -1 to 2; hidden with the cell's model */
	VOX_ATTACH_FACE  /* the same, and culled and masked like that face of the cell */
};

#define VOX_MAX_SECTION_QUADS 262144
#define VOX_MAX_CELL_QUADS 256

struct vox_vertex {
	float x, y, z;
	float u, v; /* 0 to 1 spans the texture from its top left; it repeats, up to 65536 */
};

struct vox_quad {
	struct vox_vertex corner[4]; /* counter-clockwise from the front; the back is not drawn */
	float normal[3];             /* each -1 to 1. It picks the shade; all zero is unshaded. */
	float color[4];              /* sRGB and alpha, each 0 to 1; multiplies the texture */
	int32_t texture;             /* from vox_texture() */
	uint8_t material;            /* enum vox_material */
	uint8_t emission;            /* a floor on its light, 0 to 15 */
	uint8_t attachment;          /* enum vox_attachment */
	uint8_t x, y, z;             /* the cell that it is attached to */
	uint8_t face;                /* enum vox_face, for VOX_ATTACH_FACE */
	uint8_t reserved;
};

/* In geometry listeners, and in recipe listeners, where each is attached to a matching cell. */
static inline int32_t vox_add_quads(struct vox_call *call, const struct vox_quad *quads,
				    uint32_t count)
{
	return vox_send(call, VOX_OP_ADD_QUADS, quads, count, sizeof(*quads));
}

/* Recipes: registered in setup, for every state of a set. */

enum vox_action {
	VOX_HIDE,    /* model and fluid */
	VOX_REPLACE, /* the model. The last replacement in dependency order wins. */
	VOX_APPEND,  /* quads. Appends accumulate. */
	VOX_TINT     /* in place of the biome's colour, on every face. The last wins. */
};

#define VOX_MAX_RECIPES 256

struct vox_recipe {
	int32_t states;  /* from vox_state_set() */
	uint32_t action; /* enum vox_action */
	/*
	 * 1 leaves the quads or tints to the recipe listener, which is called once for each section
	 * with such a cell. It runs on workers: see VOX_WORKER_SAFE.
	 */
	uint32_t callback;
	/*
	 * VOX_TINT: a VOX_RGBA, whose alpha is not used. With a callback it is for far terrain and
	 * the cells that the listener leaves out, and 0 keeps their own colour.
	 */
	uint32_t color;
	char model[128]; /* VOX_REPLACE: a state such as "oak_log[axis=x]", or "" to give quads */
};

/* Returns the recipe's number. A mod's recipes count from 0. */
static inline int32_t vox_add_recipe(struct vox_call *call, const struct vox_recipe *recipe)
{
	return vox_send(call, VOX_OP_RECIPE, recipe, 1, sizeof(*recipe));
}

/* The quads of a replacement or append. They are attached to a cell or face; x, y, z are unused. */
static inline int32_t vox_recipe_quads(struct vox_call *call, int32_t recipe,
				       const struct vox_quad *quads, uint32_t count)
{
	return vox_host(call, VOX_OP_RECIPE_QUADS, (uint32_t)recipe, quads,
			(uint64_t)count * sizeof(*quads), NULL, 0);
}

struct vox_cell_tint {
	uint8_t x, y, z; /* a matching cell, 0 to 15 */
	uint8_t reserved;
	uint32_t color;
};

/* In the recipe listener, for a VOX_TINT: 4096 at most. */
static inline int32_t vox_tint_cells(struct vox_call *call, const struct vox_cell_tint *tints,
				     uint32_t count)
{
	return vox_send(call, VOX_OP_TINT_CELLS, tints, count, sizeof(*tints));
}

/* Frames: for each view, the overlay listeners if one is due, then extract, then draw. */

/*
 * What is visible is a frustum, out to a distance. With f, r and u the products of an eye-relative
 * point with `forward`, `right` and `up`, it is r / (f * tan_half_width) of the way from the middle
 * of the view to its right edge, and u / (f * tan_half_height) of the way to its top. What terrain
 * hides is settled later, on the GPU: use the depth test or `reads_depth` of vox_style.
 */
struct vox_frame {
	uint32_t size;
	uint32_t view;          /* of a split screen, from 0 */
	uint64_t sequence;      /* of the frame */
	double x, y, z;         /* the eye */
	double yaw, pitch, fov; /* degrees; yaw 0 looks south and 90 west, pitch 90 down */
	double seconds;         /* of animation: fixed in a picture, stepped in a recording */
	int64_t day_ticks;
	float forward[3], right[3], up[3];
	float tan_half_width, tan_half_height;
	float fog_color[3], fog_start, fog_end; /* the last two are blocks from the eye */
	uint32_t width, height;                 /* of the view, in pixels */
	uint32_t distance;                      /* of what is drawn in full detail, in chunks */
	uint32_t far_distance;                  /* of simplified terrain, or 0 */
	uint32_t overlay_state; /* the block around the eye that fills the view, or air */
	uint32_t overlay_cancelled;
	uint32_t has_stencil;
	uint32_t reserved;
	char dimension[64]; /* "minecraft:overworld" */
};

/* In the overlay listener: the block or fluid around the eye is not drawn over this view. */
static inline int32_t vox_cancel_overlay(struct vox_call *call)
{
	return vox_host(call, VOX_OP_CANCEL_OVERLAY, 0, NULL, 0, NULL, 0);
}

/* In the extract listener: the y above the highest block there; VOX_ABSENT if none is loaded. */
static inline int32_t vox_surface(struct vox_call *call, int32_t x, int32_t z, int32_t *y)
{
	int32_t at[2] = {x, z};
	return vox_host(call, VOX_OP_SURFACE, 0, at, sizeof(at), y, sizeof(*y));
}

/*
 * Level state is what the extract listener leaves for the draw listener. A value is a struct of the
 * mod's own, and a schema lists its members in order. Each starts every frame absent.
 *
 *   struct pin { float at[3]; char name[32]; };
 *   struct pins { uint32_t count; struct pin items[64]; };
 *   static const struct vox_field schema[] = {
 *           VOX_SEQUENCE(struct pins, count, items),
 *           VOX_RECORD(struct pins, items[0], 2),
 *           VOX_FIELD(struct pin, at, VOX_POSITION),
 *           VOX_FIELD(struct pin, name, VOX_TEXT),
 *   };
 */
enum vox_kind {
	VOX_U8,
	VOX_U16,
	VOX_U32,
	VOX_U64,
	VOX_I8,
	VOX_I16,
	VOX_I32,
	VOX_I64,
	VOX_F32, /* floats are finite */
	VOX_F64,
	VOX_BOOL,     /* uint8_t, 0 or 1 */
	VOX_POSITION, /* float, relative to the eye, within 1,000,000 */
	VOX_ALPHA,    /* float, 0 to 1 */
	VOX_FACE,     /* uint8_t, enum vox_face */
	VOX_STATE,    /* uint16_t */
	VOX_TEXTURE,  /* int32_t, from vox_texture() */
	VOX_TEXT,     /* char[], with a NUL in it */
	VOX_KIND_RECORD,
	VOX_KIND_SEQUENCE
};

struct vox_field {
	uint32_t kind;   /* enum vox_kind */
	uint32_t offset; /* in the enclosing record */
	uint32_t size;   /* an array of a scalar kind is a vector */
	uint32_t count;  /* a record's members, which follow it; the most items of a sequence */
};

#define VOX_SIZE_OF(type, member) ((uint32_t)sizeof(((type *)0)->member))
#define VOX_MEMBER(kind, type, member, count)                                                      \
	{kind, (uint32_t)offsetof(type, member), VOX_SIZE_OF(type, member), count}
#define VOX_FIELD(type, member, kind) VOX_MEMBER(kind, type, member, 0)
#define VOX_RECORD(type, member, members) VOX_MEMBER(VOX_KIND_RECORD, type, member, members)
/* A uint32_t that counts the items of a later array. The next field describes items[0]. */
#define VOX_SEQUENCE(type, counter, items)                                                         \
	VOX_MEMBER(VOX_KIND_SEQUENCE, type, counter, VOX_COUNT(((type *)0)->items))

#define VOX_MAX_KEYS 256
#define VOX_MAX_FIELDS 64
#define VOX_MAX_DEPTH 8
#define VOX_MAX_SEQUENCE 4096
#define VOX_MAX_VALUE_BYTES 65536 /* and in one frame, 1 MiB for a mod and 8 MiB for all */

struct vox_key {
	char name[32];
	uint32_t field_count;
	struct vox_field fields[VOX_MAX_FIELDS];
};

/*
 * In setup. A refusal is logged as UnsupportedLevelStateCapability, DuplicateLevelStateKey or
 * InvalidLevelStateSchema, and leaves the mod's extract and draw listeners off.
 */
static inline int32_t vox_add_key(struct vox_call *call, const char *name,
				  const struct vox_field *fields, uint32_t count)
{
	struct vox_key key = {{0}, count, {{0, 0, 0, 0}}};
	vox_copy_text(key.name, sizeof(key.name), name);
	for (uint32_t i = 0; i < count && i < VOX_MAX_FIELDS; i++) {
		key.fields[i] = fields[i];
	}
	return vox_send(call, VOX_OP_KEY, &key, 1, sizeof(key));
}

/* In setup: the key "MOD:NAME" of a mod that this one depends on, or VOX_ABSENT. */
static inline int32_t vox_find_key(struct vox_call *call, const char *name)
{
	return vox_host(call, VOX_OP_FIND_KEY, 0, name, vox_length(name), NULL, 0);
}

/* In extract: copies a value into one of the mod's own slots. It may end after its last item. */
static inline int32_t vox_put(struct vox_call *call, int32_t key, const void *value, size_t size)
{
	return vox_host(call, VOX_OP_PUT, (uint32_t)key, value, size, NULL, 0);
}

/* In extract and draw: returns the value's size, and copies it if it fits; or VOX_ABSENT. */
static inline int32_t vox_get(struct vox_call *call, int32_t key, void *value, size_t size)
{
	return vox_host(call, VOX_OP_GET, (uint32_t)key, NULL, 0, value, size);
}

/*
 * Drawing. World positions are blocks relative to the eye; screen positions are pixels from the
 * view's top left, with z unused. Both stay within 1,000,000. Colours are VOX_RGBA. Commands of one
 * stage are drawn in order, and a view takes 65536.
 */

enum vox_stage {
	VOX_AFTER_OPAQUE,      /* water, glass and clouds are drawn over it */
	VOX_AFTER_TRANSLUCENT, /* only the block or fluid around the eye is */
	VOX_OVERLAY            /* only the host's captions are */
};

enum vox_compare {
	VOX_ALWAYS,
	VOX_NEVER,
	VOX_LESS,
	VOX_LESS_EQUAL,
	VOX_EQUAL,
	VOX_NOT_EQUAL,
	VOX_GREATER_EQUAL,
	VOX_GREATER
};

enum vox_stencil_op {
	VOX_STENCIL_KEEP,
	VOX_STENCIL_ZERO,
	VOX_STENCIL_REPLACE,
	VOX_STENCIL_INCREMENT, /* both wrap */
	VOX_STENCIL_DECREMENT,
	VOX_STENCIL_INVERT
};

enum vox_sides {
	VOX_BOTH_SIDES,
	VOX_FRONT_SIDE, /* counter-clockwise; the outside of a box */
	VOX_BACK_SIDE
};

/* Each listener starts with all zero: in the world, blended, and seen through terrain. */
struct vox_style {
	uint8_t stage;      /* enum vox_stage */
	uint8_t screen;     /* 1 for screen positions */
	uint8_t no_color;   /* 1 touches only depth and stencil */
	uint8_t sides;      /* enum vox_sides */
	uint8_t depth_test; /* enum vox_compare: VOX_LESS_EQUAL is hidden by terrain */
	uint8_t depth_write;
	/* Stencil starts each frame at 0. Using it on a target that has none is refused. */
	uint8_t stencil_test; /* enum vox_compare, of the reference with what is stored */
	uint8_t stencil_reference;
	uint8_t stencil_pass, stencil_depth_fail; /* enum vox_stencil_op */
	uint8_t fog;
	/*
	 * 1 reads the scene's depth. The gap is how many blocks the scene lies behind the pixel,
	 * negative where that is hidden. Alpha ramps from gap_alpha[0] at gap[0] to [1] at [1].
	 */
	uint8_t reads_depth;
	float gap[2], gap_alpha[2];
	float boost; /* 0 to 1000: in float and HDR frames, light is multiplied by 1 + boost */
};

struct vox_line {
	float from[3], to[3];
	float width; /* pixels, up to 4096 */
	uint32_t color;
};

struct vox_box {
	float low[3], high[3];
	float edge_width; /* pixels, to draw only the edges; 0 fills it */
	uint32_t color;
};

struct vox_draw_quad {
	struct vox_vertex corner[4];
	int32_t texture;
	uint32_t color;
};

/* In the world it faces the eye. */
struct vox_text {
	float at[3];
	float size;       /* of a line: blocks in the world, pixels on the screen */
	float anchor[2];  /* where `at` lies in it: 0, 0 is top left; 0.5, 1 bottom middle */
	float wrap_width; /* in the unit of `size`; 0 never wraps */
	uint32_t color, background;
	uint8_t shadow;
	uint8_t in_pixels; /* 1 gives `size` in pixels in the world too, whatever the distance */
	uint8_t reserved[2];
	char text[256]; /* "\n" starts a line */
};

/* For the commands that follow. */
static inline int32_t vox_set_style(struct vox_call *call, struct vox_style style)
{
	return vox_send(call, VOX_OP_SET_STYLE, &style, 1, sizeof(style));
}

static inline int32_t vox_draw_lines(struct vox_call *call, const struct vox_line *lines,
				     uint32_t count)
{
	return vox_send(call, VOX_OP_DRAW_LINES, lines, count, sizeof(*lines));
}

static inline int32_t vox_draw_boxes(struct vox_call *call, const struct vox_box *boxes,
				     uint32_t count)
{
	return vox_send(call, VOX_OP_DRAW_BOXES, boxes, count, sizeof(*boxes));
}

static inline int32_t vox_draw_quads(struct vox_call *call, const struct vox_draw_quad *quads,
				     uint32_t count)
{
	return vox_send(call, VOX_OP_DRAW_QUADS, quads, count, sizeof(*quads));
}

static inline int32_t vox_draw_texts(struct vox_call *call, const struct vox_text *texts,
				     uint32_t count)
{
	return vox_send(call, VOX_OP_DRAW_TEXTS, texts, count, sizeof(*texts));
}

/* The main target: whenever it is made again, and never for a frame. */

/*
 * What a mod needs of it. All but stencil, and stencil where the device fails the check, is logged
 * as UnsupportedMainTargetCapability, and leaves the mod's target listener off.
 */
enum vox_target_need {
	VOX_NEED_STENCIL = 1 << 0,
	VOX_NEED_EXTRA_COLOR = 1 << 1,
	VOX_NEED_MSAA = 1 << 2,
	VOX_NEED_NO_DEPTH = 1 << 3,
	VOX_NEED_CUSTOM_SIZE = 1 << 4,
	VOX_NEED_CUSTOM_USAGE = 1 << 5,
	VOX_NEED_RAW_OBJECTS = 1 << 6,
	VOX_NEED_CLEAR_COLOR = 1 << 7,
	VOX_NEED_COLOR_POLICY = 1 << 8,
	VOX_NEED_ALPHA_POLICY = 1 << 9
};

enum vox_depth {
	VOX_DEPTH,
	VOX_DEPTH_STENCIL /* for mods that declare VOX_NEED_STENCIL */
};

struct vox_target {
	uint32_t size;
	uint32_t width, height; /* as scanned out */
	uint32_t depth;         /* enum vox_depth, as the listeners before this one left it */
};

/* The last to set it wins. A bad answer or a panic refuses the whole target. */
static inline int32_t vox_set_target(struct vox_call *call, uint32_t depth)
{
	return vox_send(call, VOX_OP_SET_TARGET, &depth, 1, sizeof(depth));
}

/* The mod itself. */

enum vox_flag {
	/*
	 * The geometry listener may run on workers, many at once, as the recipe listener always
	 * does. There it must not write the mod's variables, nor read any that change after setup.
	 * Each worker has a wasm instance of its own, which has run only setup.
	 */
	VOX_WORKER_SAFE = 1 << 0
};

struct vox_manifest {
	uint32_t size, abi_version;
	uint32_t hooks; /* 1 << vox_hook for each listener */
	uint32_t flags, target_needs;
	char id[32];
	char depends[256];
};

typedef int vox_section_listener(struct vox_call *call, const struct vox_section *section);
typedef int vox_frame_listener(struct vox_call *call, const struct vox_frame *frame);

/* Only the id is needed. It stays inside the mod. */
struct vox_mod {
	const char *id;        /* up to 31 of a-z, 0-9, _ and - */
	const char *depends;   /* ids between commas or spaces */
	uint32_t flags;        /* enum vox_flag */
	uint32_t target_needs; /* enum vox_target_need */
	int (*setup)(struct vox_call *call);
	vox_section_listener *mesh_visibility;
	vox_section_listener *add_section_geometry;
	vox_section_listener *recipe;
	vox_frame_listener *screen_overlay;
	vox_frame_listener *extract_level_render_state;
	vox_frame_listener *draw;
	int (*configure_main_render_target)(struct vox_call *call, const struct vox_target *target);
};

static inline int vox_describe(const struct vox_mod *mod, struct vox_call *call)
{
	uint32_t hooks = (mod->setup ? 1U << VOX_HOOK_SETUP : 0) |
			 (mod->mesh_visibility ? 1U << VOX_HOOK_VISIBILITY : 0) |
			 (mod->add_section_geometry ? 1U << VOX_HOOK_GEOMETRY : 0) |
			 (mod->recipe ? 1U << VOX_HOOK_RECIPE : 0) |
			 (mod->screen_overlay ? 1U << VOX_HOOK_OVERLAY : 0) |
			 (mod->extract_level_render_state ? 1U << VOX_HOOK_EXTRACT : 0) |
			 (mod->draw ? 1U << VOX_HOOK_DRAW : 0) |
			 (mod->configure_main_render_target ? 1U << VOX_HOOK_TARGET : 0);
	struct vox_manifest manifest = {
		sizeof(manifest), VOX_ABI_VERSION, hooks, mod->flags, mod->target_needs, {0}, {0}};
	vox_copy_text(manifest.id, sizeof(manifest.id), mod->id);
	vox_copy_text(manifest.depends, sizeof(manifest.depends), mod->depends);
	vox_send(call, VOX_OP_DESCRIBE, &manifest, 1, sizeof(manifest));
	return VOX_OK;
}

static inline int vox_dispatch(const struct vox_mod *mod, struct vox_call *call, uint32_t hook,
			       const void *input)
{
	const struct vox_section *section = (const struct vox_section *)input;
	const struct vox_frame *frame = (const struct vox_frame *)input;
	switch (hook) {
	case VOX_HOOK_DESCRIBE:
		return vox_describe(mod, call);
	case VOX_HOOK_SETUP:
		return mod->setup ? mod->setup(call) : VOX_OK;
	case VOX_HOOK_VISIBILITY:
		return mod->mesh_visibility ? mod->mesh_visibility(call, section) : VOX_OK;
	case VOX_HOOK_GEOMETRY:
		return mod->add_section_geometry ? mod->add_section_geometry(call, section)
						 : VOX_OK;
	case VOX_HOOK_RECIPE:
		return mod->recipe ? mod->recipe(call, section) : VOX_OK;
	case VOX_HOOK_OVERLAY:
		return mod->screen_overlay ? mod->screen_overlay(call, frame) : VOX_OK;
	case VOX_HOOK_EXTRACT:
		return mod->extract_level_render_state
			       ? mod->extract_level_render_state(call, frame)
			       : VOX_OK;
	case VOX_HOOK_DRAW:
		return mod->draw ? mod->draw(call, frame) : VOX_OK;
	case VOX_HOOK_TARGET:
		return mod->configure_main_render_target
			       ? mod->configure_main_render_target(call,
								   (const struct vox_target *)input)
			       : VOX_OK;
	default:
		return VOX_OK;
	}
}

/* Once in a mod: `VOX_MOD(.id = "name", .mesh_visibility = decide)`, with fields of vox_mod. */
#define VOX_MOD(...)                                                                               \
	VOX_EXPORT int32_t vox_mod_entry(struct vox_call *call, uint32_t hook, const void *input)  \
	{                                                                                          \
		static const struct vox_mod mod = {__VA_ARGS__};                                   \
		return vox_dispatch(&mod, call, hook, input);                                      \
	}

#ifdef __cplusplus
}
#endif

#endif
