/* One block texture with its animation. Immutable once loaded. */
#pragma once

#include "pack/blocks.h"
#include "pack/fields.h"

constexpr int SPRITE_MAX_STEPS = 65536;
constexpr int SPRITE_GRID = 16;

enum texel_kind {
	TEXEL_HOLE = 1 << 0,
	TEXEL_OPAQUE = 1 << 1,
	TEXEL_PARTIAL = 1 << 2
};

struct sprite_step {
	uint32_t frame;
	int64_t end_tick;
};

struct sprite {
	struct image sheet; /* the frames, in rows; an animation lets go of it */
	uint8_t *chains;    /* and keeps each frame's mipmaps, so that a tick only copies */
	uint32_t width, height;
	uint32_t side;      /* a power of two */
	size_t added_bytes; /* what the chains take beyond the sheet */
	struct sprite_step *steps;
	uint32_t step_count, still_frame; /* with no steps it is still, and shows that frame */
	bool interpolate;
	bool keeps_coverage; /* its mipmaps let through as much as it does */
	uint8_t kinds;       /* enum texel_kind, of all frames */
	uint8_t kinds_at[SPRITE_GRID][SPRITE_GRID];
	uint32_t mean;
};

/* Takes over `sheet`, even on failure. `meta` is the texture's .mcmeta, or nullptr. */
int sprite_init(struct sprite *sprite, const char *name, struct image *sheet, const json_t *meta);
void sprite_finish(struct sprite *sprite);
/* The size of one frame of a sheet. */
void sprite_frame_size(const struct image *sheet, const json_t *meta, uint32_t size[2]);

/* The kinds of texel in a rectangle of UVs. */
uint8_t sprite_kinds_within(const struct sprite *sprite, const float low[2], const float high[2]);
enum layer layer_of_kinds(uint8_t kinds);

uint32_t sprite_phase(const struct sprite *sprite, int64_t tick);
/* As pack_sprite_mipmaps(). */
void sprite_mipmaps(const struct sprite *sprite, int64_t tick, uint32_t side, uint8_t *out);
