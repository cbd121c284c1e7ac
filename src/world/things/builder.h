/* What the files of this folder share while they build one column's things. */
#pragma once

#include "pack/pose.h"
#include "world/things/column_things.h"
#include "world/things/looks.h"

#include <pthread.h>

constexpr int TEXT_MAX_LETTERS = 4096;
constexpr int PASSENGER_MAX_DEPTH = 16;

struct thing_kit {
	_Atomic uint32_t references;
	struct pack *pack;
	const char *save_folder; /* or nullptr */
	struct figures *figures;
	struct looks looks;
	_Atomic uint8_t block_has_look[STATE_LIMIT]; /* 0 until known; then 1 for no, 2 for yes */
	pthread_mutex_t item_lock;                   /* for the rest */
	struct arena item_arena;
	struct map items, map_skins;
};

struct light {
	uint8_t sky, block;
};

struct builder {
	struct thing_kit *kit;
	const struct looks *looks;
	const struct column *column;
	struct column_things *out;
	size_t thing_capacity, instance_capacity;
	int error; /* sticky */
	/* The thing being built, and the light of the instances that are added next. */
	struct thing thing;
	struct light light;
	struct letter letters[TEXT_MAX_LETTERS];
};

/* How a figure is drawn. */
struct paint {
	uint16_t skin;
	uint32_t color;
	enum thing_effect effect;
	enum thing_layer layer;
	uint8_t lift;
	bool glows;
	/* For builder_add_named(): see struct figure_style. */
	bool reflected;
	uint8_t coat;
};

/* Starts a thing, lit by the cell of its origin. */
void builder_begin(struct builder *builder, const float origin[3], float range, uint32_t flags);
/* Accepts nullptr. */
void builder_add(struct builder *builder, const struct figure *figure, mat4s pose,
		 struct paint paint);
/* One with no instances is dropped. A range of 0 is worked out from its size. */
void builder_end(struct builder *builder);

/* Adds a figure of the table, with the first of `textures` that the pack has or in `color`. */
void builder_add_named(struct builder *builder, const char *name, const char *textures,
		       uint32_t color, mat4s pose, struct paint paint);
/* Adds every row of a look whose condition holds. */
void builder_add_look(struct builder *builder, const struct look *look, mat4s pose, bool baby);
/* Adds a block that fills the cell from 0 to 1, with its block entity if it has one. */
void builder_add_block(struct builder *builder, state_id state, struct nbt nbt, mat4s pose);
/* Of "entity/..." keys with spaces between, the first that the pack has, or SKIN_PLAIN. */
uint16_t builder_skin(struct builder *builder, const char *textures);
/* The block of the column that holds a position, or is nearest to it. */
struct block_pos builder_cell(const float at[3]);
struct light builder_light_at(const struct builder *builder, const float at[3]);

/* The first of two tags that is there: many were renamed. */
struct nbt nbt_either(struct nbt compound, const char *name, const char *other_name);
/* Leaves those that are absent, not finite or beyond any use as they are. */
void nbt_read_floats(struct nbt list, float *numbers, size_t count);
