/* Joins a state's models and the table's facts into its struct block. */
#include "pack/blockstate.h"
#include "pack/facts.h"
#include "pack/model.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

constexpr int ALL_FACES = (1 << FACE_COUNT) - 1;
constexpr int BLOCK_MAX_QUADS = 65536;
constexpr int MAX_WEIGHT = 1'000'000;
constexpr int KIN_PLACEHOLDER = 1;
constexpr int KIN_BARS = 2;
/* The mean side of its bounds from which the game counts a block as solid. */
constexpr float SOLID_SIZE = 0.729f;

/* What all states of one block share. */
struct block_kind {
	struct block_facts facts;
	struct stack_file *file; /* its topmost blockstate file, or nullptr */
	uint16_t kin;
	bool reported;
};

/* A block on its way. */
struct assembly {
	struct pack *pack;
	struct block block;
	struct model_pose pose;
	struct model_choice choices[BLOCKSTATE_MAX_PARTS + 1];
	const struct baked_model *fixed[BLOCKSTATE_MAX_PARTS]; /* parts that offer no choice */
	uint32_t choice_count, fixed_count, model_count, quad_count;
	bool has_elements, all_cubes;
	uint8_t closed_faces;
	struct face_cover cover[FACE_COUNT];
	float low[3], high[3];
	const struct baked_model *first;
};

int pack_blocks_init(struct pack *pack)
{
	struct model_choice *choice = arena_alloc(&pack->arena, sizeof(*choice));
	struct model *model = arena_alloc(&pack->arena, sizeof(*model));
	if (!choice || !model || model_bake_placeholder(pack, model) < 0) {
		return -ENOMEM;
	}
	*choice = (struct model_choice){model, 1, 1};
	pack->kin_count = KIN_BARS;
	pack->placeholder = (struct block){.parts = choice,
					   .part_count = 1,
					   .flags = BLOCK_CUBE | BLOCK_SOLID | BLOCK_PLACEHOLDER,
					   .kin = KIN_PLACEHOLDER,
					   .kin_faces = ALL_FACES,
					   .tint_color = UINT32_MAX,
					   .seed_face = FACE_NONE,
					   .particle = SPRITE_MISSING,
					   .problem = "out of memory"};
	pack->postponed = pack->placeholder;
	pack->postponed.flags |= BLOCK_POSTPONED;
	static const struct block nothing = {.tint_color = UINT32_MAX, .particle = SPRITE_NONE};
	pack->blocks[STATE_AIR] = &nothing;
	pack->blocks[STATE_MISSING] = &nothing;
	return table_load(&pack->facts, &pack->arena, "data/block-facts.tsv");
}

static struct stack_file *find_blockstate(const struct pack *pack, const char *name)
{
	return stack_find(&pack->stack, key_path("assets", "blockstates/", name, ".json").text);
}

static struct block_kind *load_kind(struct pack *pack, const struct block_state *state)
{
	uint64_t hash = map_text_key(state->name) * 31 + map_text_key(state->stored_name);
	struct block_kind *kind = map_get(&pack->block_kinds, hash);
	if (kind) {
		return kind;
	}
	kind = arena_alloc(&pack->arena, sizeof(*kind));
	if (!kind || block_facts_init(&kind->facts, &pack->arena, &pack->facts, state->name) < 0 ||
	    map_put(&pack->block_kinds, hash, kind) < 0) {
		return nullptr;
	}
	kind->file = find_blockstate(pack, state->name);
	if (!kind->file || kind->file->level == 0) {
		/* A jar as old as the world knows the block by its stored name. */
		struct stack_file *old = find_blockstate(pack, state->stored_name);
		kind->file = old && old->level > 0 ? old : kind->file;
	}
	return kind;
}

/* As in the game, a state that the topmost file leaves out is looked for in those below. */
static const char *select_parts(struct pack *pack, const struct block_kind *kind,
				const struct block_state *state, struct blockstate_parts *parts)
{
	const char *problem = kind->file ? "its blockstate file is unreadable"
					 : "no pack has its blockstate file";
	for (struct stack_file *file = kind->file; file; file = stack_lower(&pack->stack, file)) {
		const json_t *json = pack_document(pack, file);
		int error = blockstate_select(json, state, parts);
		if (error != -ENOENT) {
			return error ? "over the limit of 256 parts, or of 32 nested conditions"
				     : nullptr;
		}
		problem = json ? "its blockstate file has no variant for it" : problem;
	}
	return problem;
}

static const struct baked_model *bake_entry(struct assembly *assembly, const json_t *entry)
{
	static const struct baked_model unnamed = {.problem = "a variant names no model"};
	static const struct baked_model too_large = {
		.problem = "over the limit of 1024 models or 65536 faces a state"};
	const char *name = field_text(entry, "model", nullptr);
	struct model_pose pose = assembly->pose;
	pose.turns[0] = field_turns(entry, "x");
	pose.turns[1] = field_turns(entry, "y");
	pose.turns[2] = field_turns(entry, "z");
	pose.uvlock = field_flag(entry, "uvlock", false);
	const struct baked_model *baked = name ? model_bake(assembly->pack, name, pose) : &unnamed;
	assembly->quad_count += baked->model.quad_count;
	if (++assembly->model_count > BLOCKSTATE_MAX_MODELS ||
	    assembly->quad_count > BLOCK_MAX_QUADS) {
		return &too_large;
	}
	assembly->first = assembly->first ? assembly->first : baked;
	assembly->has_elements |= baked->has_elements;
	for (int i = 0; i < 3; i++) {
		assembly->low[i] = fminf(assembly->low[i], baked->low[i]);
		assembly->high[i] = fmaxf(assembly->high[i], baked->high[i]);
	}
	return baked;
}

/* The game takes this from a block's first model, and shades no corner of one that gives light. */
static bool takes_ambient_occlusion(const struct assembly *assembly)
{
	return assembly->first->model.ambient_occlusion && !assembly->block.emission;
}

/* A part covers only what all of its models cover. */
static const char *add_part(struct assembly *assembly, const json_t *part)
{
	size_t count = json_is_array(part) ? json_array_size(part) : 1;
	struct model *models =
		count > 1 ? arena_alloc(&assembly->pack->arena, count * sizeof(*models))
			  : &(struct model){};
	if (!count || !models) {
		return count ? pack_no_memory(assembly->pack) : "a variant lists no model";
	}
	struct face_cover cover[FACE_COUNT];
	memset(cover, 0xff, sizeof(cover));
	uint8_t closed_faces = ALL_FACES;
	uint32_t total_weight = 0;
	const struct baked_model *baked = nullptr;
	for (size_t i = 0; i < count; i++) {
		const json_t *entry = json_is_array(part) ? json_array_get(part, i) : part;
		baked = bake_entry(assembly, entry);
		if (baked->problem) {
			return baked->problem;
		}
		int32_t weight = field_int(entry, "weight", 1);
		models[i] = baked->model;
		models[i].weight = (uint32_t)CLAMP(weight, 1, MAX_WEIGHT);
		models[i].ambient_occlusion = takes_ambient_occlusion(assembly);
		total_weight += models[i].weight;
		assembly->all_cubes &= count == 1 || baked->is_cube;
		closed_faces &= baked->closed_faces;
		for (size_t k = 0; k < FACE_COUNT * 16; k++) {
			cover[k / 16].rows[k % 16] &= baked->cover[k / 16].rows[k % 16];
		}
	}
	assembly->closed_faces |= closed_faces;
	for (size_t k = 0; k < FACE_COUNT * 16; k++) {
		assembly->cover[k / 16].rows[k % 16] |= cover[k / 16].rows[k % 16];
	}
	if (count > 1) {
		assembly->choices[assembly->choice_count++] =
			(struct model_choice){models, (uint32_t)count, total_weight};
	} else {
		assembly->fixed[assembly->fixed_count++] = baked;
	}
	return nullptr;
}

static int join_fixed_parts(struct assembly *assembly)
{
	uint32_t count = 0;
	for (uint32_t i = 0; i < assembly->fixed_count; i++) {
		count += assembly->fixed[i]->model.quad_count;
	}
	if (!count) {
		return 0;
	}
	struct model *model = arena_alloc(&assembly->pack->arena, sizeof(*model));
	struct model_quad *quads = arena_alloc(&assembly->pack->arena, count * sizeof(*quads));
	if (!model || !quads) {
		return -ENOMEM;
	}
	*model = (struct model){quads, 0, 1, takes_ambient_occlusion(assembly)};
	for (uint32_t i = 0; i < assembly->fixed_count; i++) {
		const struct model *part = &assembly->fixed[i]->model;
		memcpy(quads + model->quad_count, part->quads, part->quad_count * sizeof(*quads));
		model->quad_count += part->quad_count;
	}
	assembly->all_cubes &= model_order_cube(quads, count);
	assembly->choices[assembly->choice_count++] = (struct model_choice){model, 1, 1};
	return 0;
}

static int set_cover(struct assembly *assembly)
{
	struct block *block = &assembly->block;
	for (enum face face = 0; face < FACE_COUNT; face++) {
		uint16_t all = UINT16_MAX;
		uint16_t any = 0;
		for (size_t row = 0; row < 16; row++) {
			all &= assembly->cover[face].rows[row];
			any |= assembly->cover[face].rows[row];
		}
		if (all == UINT16_MAX) {
			block->full_faces |= (uint8_t)(1 << face);
		} else if (any) {
			block->cover[face] =
				arena_copy(&assembly->pack->arena, &assembly->cover[face],
					   sizeof(struct face_cover));
			if (!block->cover[face]) {
				return -ENOMEM;
			}
		}
	}
	return 0;
}

/* The flags and opacity that follow from the models. The table may overrule them. */
static void infer_from_shape(struct assembly *assembly)
{
	struct block *block = &assembly->block;
	float size[3];
	for (int i = 0; i < 3; i++) {
		size[i] = assembly->high[i] - assembly->low[i];
	}
	bool plain_seed = !(block->flags & BLOCK_MULTIPART) && block->seed_face == FACE_NONE;
	if (assembly->all_cubes && block->part_count == 1 &&
	    (plain_seed || block->parts->model_count == 1) && takes_ambient_occlusion(assembly) &&
	    block->offset_xz == 0 && block->offset_y == 0) {
		block->flags |= BLOCK_CUBE;
	}
	if (block->full_faces == ALL_FACES) {
		block->flags |= BLOCK_OPAQUE | BLOCK_SHADES | BLOCK_SOLID;
		block->opacity = 15;
	} else if ((block->full_faces | assembly->closed_faces) == ALL_FACES) {
		block->flags |= BLOCK_SHADES | BLOCK_SOLID;
		block->opacity = 1;
	} else if (size[1] >= 1 || size[0] + size[1] + size[2] >= 3 * SOLID_SIZE) {
		block->flags |= BLOCK_SOLID;
	}
}

/* Returns why the state cannot be drawn, or nullptr. */
static const char *assemble(struct assembly *assembly, const struct blockstate_parts *parts)
{
	struct pack *pack = assembly->pack;
	struct block *block = &assembly->block;
	for (uint32_t i = 0; i < parts->count; i++) {
		const char *problem = add_part(assembly, parts->parts[i]);
		if (problem) {
			return problem;
		}
	}
	if (!assembly->quad_count) {
		return nullptr;
	}
	block->flags |= parts->multipart ? BLOCK_MULTIPART : 0;
	bool shifts = block->offset_xz != 0 || block->offset_y != 0;
	if (join_fixed_parts(assembly) < 0 || (!shifts && set_cover(assembly) < 0)) {
		return pack_no_memory(pack);
	}
	block->part_count = assembly->choice_count;
	block->parts = arena_copy(&pack->arena, assembly->choices,
				  block->part_count * sizeof(*block->parts));
	if (!block->parts) {
		return pack_no_memory(pack);
	}
	infer_from_shape(assembly);
	const struct model *model = &block->parts[0].models[0];
	if (assembly->first->particle && block->flags & BLOCK_OPAQUE) {
		block->particle = pack_load_sprite(pack, assembly->first->particle);
	} else if (model->quad_count) {
		block->particle = pack->shapes[model->quads[0].shape].sprite;
	}
	return nullptr;
}

static bool fact_is(const char *fact, const char *value)
{
	return fact && strcmp(fact, value) == 0;
}

static uint8_t level_of(const char *text, uint8_t fallback)
{
	long level = text ? strtol(text, nullptr, 10) : fallback;
	return (uint8_t)CLAMP(level, 0, 15);
}

static void set_tint(struct block *block, const char *fact)
{
	static const char *const names[TINT_COUNT] = {"", "grass", "foliage", "dry_foliage",
						      "water"};
	for (enum tint tint = 0; tint < TINT_COUNT; tint++) {
		if (fact_is(fact, names[tint])) {
			block->tint = (uint8_t)tint;
			return;
		}
	}
	block->tint_color = rgba_of_rgb(fact ? (uint32_t)strtoul(fact, nullptr, 16) : 0xffffff);
}

static void set_flag(struct block *block, enum block_flag flag, const char *fact)
{
	if (fact) {
		block->flags = (uint16_t)(fact_is(fact, "yes") ? block->flags | flag
							       : block->flags & ~flag);
	}
}

/* The facts that come on top of the models, or of the placeholder. */
static void apply_facts(struct block *block, const struct block_state *state,
			const char *const facts[FACT_COUNT])
{
	block->emission = level_of(facts[FACT_EMISSION], 0);
	if (facts[FACT_FLUID]) {
		block->fluid = fact_is(facts[FACT_FLUID], "lava") ? FLUID_LAVA : FLUID_WATER;
	}
	if (fact_is(facts[FACT_DRAWN], "fluid")) {
		block->fluid_level = level_of(state_property(state, "level"), 0);
	}
	block->opacity = level_of(facts[FACT_OPACITY], block->opacity);
	if (block->fluid && !block->opacity) {
		block->opacity = 1;
	}
	if (block->problem) {
		return;
	}
	set_tint(block, facts[FACT_TINT]);
	set_flag(block, BLOCK_SHAPES_LIGHT, facts[FACT_SHAPES_LIGHT]);
	set_flag(block, BLOCK_SHADES, facts[FACT_SHADES]);
	set_flag(block, BLOCK_SOLID, facts[FACT_SOLID]);
}

static void set_kin(struct pack *pack, struct block_kind *kind, struct block *block,
		    const char *fact)
{
	if (!kind->kin) {
		kind->kin = fact_is(fact, "bars") ? KIN_BARS : ++pack->kin_count;
	}
	block->kin = kind->kin;
	block->kin_faces = fact_is(fact, "vertical") ? 1 << FACE_DOWN | 1 << FACE_UP : ALL_FACES;
}

/* nullptr if memory ran out on the way. */
static const struct block *bake_block(struct pack *pack, const struct block_state *state)
{
	uint32_t shortages = pack->stack.shortages;
	struct block_kind *kind = load_kind(pack, state);
	if (!kind) {
		return nullptr;
	}
	const char *facts[FACT_COUNT];
	block_facts_read(&kind->facts, state, facts);
	struct assembly assembly = {
		.pack = pack,
		.block = {.emission = level_of(facts[FACT_EMISSION], 0),
			  .tint_color = UINT32_MAX,
			  .offset_xz = facts[FACT_OFFSET_XZ]
					       ? strtof(facts[FACT_OFFSET_XZ], nullptr)
					       : 0,
			  .offset_y =
				  facts[FACT_OFFSET_Y] ? strtof(facts[FACT_OFFSET_Y], nullptr) : 0,
			  .seed_face = (uint8_t)face_named(facts[FACT_SEED_FROM]),
			  .particle = SPRITE_NONE},
		.pose = {.emission = level_of(facts[FACT_GLOW], 0)},
		.all_cubes = true,
		.low = {1, 1, 1},
	};
	bool by_entity = fact_is(facts[FACT_DRAWN], "entity");
	const char *problem = nullptr;
	if (!facts[FACT_DRAWN] || (by_entity && kind->file)) {
		struct blockstate_parts parts;
		problem = select_parts(pack, kind, state, &parts);
		problem = problem ? problem : assemble(&assembly, &parts);
	}
	struct block *block = arena_alloc(&pack->arena, sizeof(*block));
	if (!block || shortages != pack->stack.shortages) {
		return nullptr;
	}
	*block = problem ? pack->placeholder : assembly.block;
	block->problem = problem;
	if (problem && !kind->reported) {
		kind->reported = true;
		stack_warn(&pack->stack, "%s is drawn as a placeholder: %s", state->text, problem);
	}
	if (!problem && by_entity && !assembly.has_elements) {
		block->flags |= BLOCK_ENTITY_DRAWN;
	}
	if (!problem && facts[FACT_KIN]) {
		set_kin(pack, kind, block, facts[FACT_KIN]);
	}
	apply_facts(block, state, facts);
	return block;
}

const struct block *pack_block(struct pack *pack, state_id state)
{
	const struct block *block =
		atomic_load_explicit(&pack->blocks[state], memory_order_acquire);
	if (!block) {
		pthread_mutex_lock(&pack->lock);
		block = pack->blocks[state];
		block = block ? block : bake_block(pack, states_get(pack->states, state));
		/* Another thread may have got there first. */
		if (!pack->blocks[state]) {
			pack->blocks[state] = block;
		}
		block = pack->blocks[state];
		pthread_mutex_unlock(&pack->lock);
	}
	return block ? block : &pack->postponed;
}
