/*
 * What the pack makes of each block state: dense tables, baked when a state is first asked for.
 * Entries never move or change once returned, and live as long as the pack. Any thread.
 */
#pragma once

#include "anvil/states.h"
#include "base/image.h"
#include "base/pos.h"

struct pack;

enum layer {
	LAYER_SOLID,
	LAYER_CUTOUT,
	LAYER_TRANSLUCENT,
	LAYER_COUNT
};

constexpr int SPRITE_WHITE = 0;    /* plain opaque white, for flat colours */
constexpr int SPRITE_LIMIT = 2048; /* the layers of a texture array on the smallest GPU */
constexpr int SPRITE_NONE = 0xffff;
constexpr int SHAPE_LIMIT = 0x30000;

/*
 * The geometry of one quad, in the form that shaders read (six 16-byte texels). Corners are
 * block-local and run counter-clockwise seen from the front; the back is never drawn.
 */
struct quad_shape {
	struct {
		float x, y, z, u;
	} corner[4];
	float v[4]; /* u and v span the sprite from 0 to 1, from its top left, and repeat beyond */
	uint16_t sprite;
	/*
	 * A cutout sprite laid over the first with the same UVs, or SPRITE_NONE. Where there is
	 * one, it alone takes the tint. Baking folds a coincident pair of faces (a grass side) into
	 * this.
	 */
	uint16_t overlay;
	uint8_t light_face; /* enum face, never FACE_NONE: nearest to the normal */
	uint8_t shade_face; /* enum face whose shade it takes; FACE_NONE for none */
	uint8_t emission;   /* a floor on its light, 0-15 */
	uint8_t unused;
	uint32_t color; /* RGBA multiplier, red in the lowest byte; all ones for pack models */
	uint32_t padding;
};

enum quad_flag {
	QUAD_TINTED = 1 << 0,
	QUAD_FULL_FACE = 1 << 1, /* exactly one whole side of the cell */
	QUAD_ON_BORDER = 1 << 2, /* lies in the plane of its light face: lit from the cell beyond */
	QUAD_TILES = 1 << 3,     /* a full face that spans its whole sprite, so it can be merged */
};

struct model_quad {
	uint32_t shape;    /* for pack_shape() */
	uint8_t cull_face; /* enum face, or FACE_NONE */
	uint8_t facing;    /* enum face if the normal is exactly that, or FACE_NONE */
	uint8_t light_face;
	uint8_t layer; /* enum layer */
	uint8_t flags; /* enum quad_flag */
};

struct model {
	/* In a BLOCK_CUBE, exactly six, in the order of enum face. */
	const struct model_quad *quads;
	uint32_t quad_count;
	uint32_t weight;
	bool ambient_occlusion;
};

/* One of `models` is chosen by position. Parts that offer no choice are joined into one. */
struct model_choice {
	const struct model *models;
	uint32_t model_count, total_weight;
};

enum block_flag {
	BLOCK_CUBE = 1 << 0,        /* one part, each model six full faces that cull, with AO */
	BLOCK_OPAQUE = 1 << 1,      /* fills its cell and hides everything behind it */
	BLOCK_SHADES = 1 << 2,      /* darkens corners next to it (leaves do, glass does not) */
	BLOCK_SOLID = 1 << 3,       /* left out of fluid heights, and stops the camera's flight */
	BLOCK_PLACEHOLDER = 1 << 4, /* could not be baked; hides no neighbour */
	/* Its covered sides stop light (slabs, stairs). Others' do not (carpets, trapdoors). */
	BLOCK_SHAPES_LIGHT = 1 << 5,
	/* The pack gives it no geometry because a block entity draws it (chests, banners). */
	BLOCK_ENTITY_DRAWN = 1 << 6,
	BLOCK_MULTIPART =
		1 << 7, /* its models are chosen with a second seed, drawn from the first */
	BLOCK_POSTPONED = 1 << 8, /* a placeholder for want of memory: the next call tries again */
};

enum fluid {
	FLUID_NONE,
	FLUID_WATER,
	FLUID_LAVA
};
enum tint {
	TINT_FIXED,
	TINT_GRASS,
	TINT_FOLIAGE,
	TINT_DRY_FOLIAGE,
	TINT_WATER,
	TINT_COUNT
};

/* Which sixteenths of one side of the cell are covered: bit u of row v. Opposite sides align. */
struct face_cover {
	uint16_t rows[16];
};

struct block {
	const struct model_choice *parts; /* none for air, fluids and block entities */
	uint32_t part_count;
	uint16_t flags;     /* enum block_flag */
	uint8_t full_faces; /* bit f: side f is wholly covered by opaque faces */
	/* Opaque cover of each side, for sides that are partly covered; nullptr if it has none. */
	const struct face_cover *cover[FACE_COUNT];
	/* Blocks with the same non-zero kin hide the sides in `kin_faces` from each other. */
	uint16_t kin;
	uint8_t kin_faces;
	uint8_t fluid;       /* enum fluid, waterlogging included */
	uint8_t fluid_level; /* the game's `level`: 0 is a source, 8 and up falls */
	uint8_t tint;        /* enum tint, for QUAD_TINTED quads */
	uint32_t tint_color; /* for TINT_FIXED: RGBA, red in the lowest byte */
	uint8_t emission;    /* block light that it gives, 0-15 */
	uint8_t opacity;     /* light that it takes: 0, 1 (water, leaves) or 15 */
	float offset_xz;     /* greatest sideways shift by position, in blocks, or 0 */
	float offset_y;      /* greatest sinking by position, or 0 */
	uint8_t seed_face; /* enum face: models are chosen as at the neighbour there, its other half
			    */
	uint16_t particle; /* the sprite that stands for the whole block, or SPRITE_NONE */
	const char *problem; /* why it is a BLOCK_PLACEHOLDER; otherwise nullptr */
};

/* Never nullptr. The first call for a state bakes it, and may wait; later ones are one load. */
const struct block *pack_block(struct pack *pack, state_id state);

/*
 * From a shape's corners and UVs, sets both light faces and the facing, and adds the flags
 * QUAD_ON_BORDER, QUAD_FULL_FACE and QUAD_TILES where they hold.
 */
void quad_classify(struct quad_shape *shape, struct model_quad *quad);

/* Interns a shape, so that equal ones share an index. Negative errno past SHAPE_LIMIT. */
int32_t pack_add_shape(struct pack *pack, const struct quad_shape *shape);
const struct quad_shape *pack_shape(const struct pack *pack, uint32_t index);
/* Only grows. Covers every index that the calling thread can have been given. */
uint32_t pack_shape_count(const struct pack *pack);

/* The sprite for "minecraft:block/stone", loaded on first use; a placeholder if it is broken. */
uint16_t pack_sprite(struct pack *pack, const char *key);
/* Only grows, like pack_shape_count(). */
uint32_t pack_sprite_count(const struct pack *pack);
enum layer pack_sprite_layer(const struct pack *pack, uint16_t sprite);
/* The mean colour of its visible texels, as RGBA with the mean alpha. */
uint32_t pack_sprite_mean(const struct pack *pack, uint16_t sprite);
/* The power of two that holds a frame without loss, unless it is animated and very thin. */
uint32_t pack_sprite_side(const struct pack *pack, uint16_t sprite);
/* Differs between two ticks exactly when the picture does; always 0 for a still sprite. */
uint32_t pack_sprite_phase(const struct pack *pack, uint16_t sprite, int64_t tick);
/*
 * Writes the sprite at a tick, scaled to `side` (a power of two), then each smaller mipmap down to
 * 1x1: RGBA, side * side * 4 * 4 / 3 bytes at most. Allocates nothing.
 */
void pack_sprite_mipmaps(const struct pack *pack, uint16_t sprite, int64_t tick, uint32_t side,
			 uint8_t *out);

/* RGBA, red in the lowest byte. The position matters only in swamps. */
uint32_t pack_biome_tint(struct pack *pack, biome_id biome, enum tint tint, int32_t x, int32_t z);
bool pack_biome_tint_varies(struct pack *pack, biome_id biome, enum tint tint);
