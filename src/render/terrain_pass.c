#include "render/terrain_pass.h"

#include "base/util.h"
#include "render/batches.h"
#include "render/sized.h"
#include "render/splats.h"

#include <errno.h>
#include <stdlib.h>

/* Five words of an indirect draw, then its number of quads. */
constexpr int DRAW_WORDS = 6;
constexpr int MASK_BYTES = 16;
constexpr int PYRAMID_TILE = 64;

/* Slices are late phases that reach only so far, each twice as far as the one before. */
constexpr int MOST_SLICES = 5;
constexpr uint32_t FIRST_SLICE_BLOCKS = 96;

enum phase {
	PHASE_EARLY,
	PHASE_LATE,
	PHASE_FIRST_SLICE,
	PHASE_COUNT = PHASE_FIRST_SLICE + MOST_SLICES
};
enum storage_binding {
	STORAGE_BATCHES,
	STORAGE_MASKS,
	STORAGE_COUNTS,
	STORAGE_DRAWS
};

/* The Terrain block of shaders/quads.glsl. */
struct terrain_uniforms {
	uint32_t first_batch[4], first_pick[4];
	uint32_t shapes, fresh_list;
	float snap, seam;
	uint32_t fade_age, fade_picks, padding[2];
};

struct terrain_pass {
	struct gpu *gpu;
	struct meshes *meshes;
	bool connectivity, occlusion;
	bool splatting; /* in the view being drawn */
	struct splats splats;
	float snap;
	GLuint vertex_array, indices, uniforms, draws, draws_copy;
	struct sized_buffer counts;
	struct sized_texture picks, pyramid;
	struct {
		struct fade fade;
		struct batches batches;
		struct sized_buffer masks;
		enum phase phases_drawn; /* the last frame had those before this */
	} views[VIEW_LIMIT];
};

static const struct program_source choose_plain =
	QUAD_PROGRAM("pick.glsl", "#define CHOOSE\n#define PLAIN\n", true);
/* Early and late, and by whether there are splats. */
static const struct program_source choosers[2][2] = {
	{QUAD_PROGRAM("pick.glsl", "#define CHOOSE\n#define EARLY\n", true),
	 QUAD_PROGRAM("pick.glsl", "#define CHOOSE\n#define EARLY\n#define SPLATS\n", true)},
	{QUAD_PROGRAM("pick.glsl", "#define CHOOSE\n#define LATE\n", true),
	 QUAD_PROGRAM("pick.glsl", "#define CHOOSE\n#define LATE\n#define SPLATS\n", true)},
};
static const struct program_source sum_program = QUAD_PROGRAM("pick.glsl", "#define SUM\n", true);
static const struct program_source write_program =
	QUAD_PROGRAM("pick.glsl", "#define WRITE\n", true);
static const struct program_source pyramid_program = QUAD_PROGRAM("pyramid.glsl", nullptr, true);
static const struct program_source layer_programs[LAYER_COUNT] = {
	QUAD_PROGRAM("terrain.glsl", "#define LAYER SOLID\n", false),
	QUAD_PROGRAM("terrain.glsl", "#define LAYER CUTOUT\n#define HAS_HOLES\n", false),
	QUAD_PROGRAM("terrain.glsl", "#define LAYER TRANSLUCENT\n", false),
};
/* In their place while a list is fading, when its solid layer holds only quads that are not. */
static const struct program_source fading_programs[LAYER_COUNT] = {
	[LAYER_CUTOUT] = QUAD_PROGRAM(
		"terrain.glsl", "#define LAYER CUTOUT\n#define HAS_HOLES\n#define FADING\n", false),
	[LAYER_TRANSLUCENT] =
		QUAD_PROGRAM("terrain.glsl", "#define LAYER TRANSLUCENT\n#define FADING\n", false),
};

static void make_indices(struct terrain_pass *pass)
{
	static const uint16_t corners[6] = {0, 1, 2, 2, 3, 0};
	uint16_t indices[INSTANCE_QUADS * 6];
	for (uint32_t i = 0; i < ARRAY_LEN(indices); i++) {
		indices[i] = (uint16_t)(i / 6 * 4 + corners[i % 6]);
	}
	glGenVertexArrays(1, &pass->vertex_array);
	glBindVertexArray(pass->vertex_array);
	glGenBuffers(1, &pass->indices);
	glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, pass->indices);
	glBufferData(GL_ELEMENT_ARRAY_BUFFER, sizeof(indices), indices, GL_STATIC_DRAW);
	glBindVertexArray(0);
}

static const struct program_source *chooser(const struct terrain_pass *pass, enum phase phase)
{
	return pass->occlusion ? &choosers[phase != PHASE_EARLY][pass->splatting] : &choose_plain;
}

static void prepare_programs(struct terrain_pass *pass)
{
	const struct program_source *programs[] = {chooser(pass, PHASE_EARLY),
						   chooser(pass, PHASE_LATE),
						   &sum_program,
						   &write_program,
						   &layer_programs[LAYER_SOLID],
						   &layer_programs[LAYER_CUTOUT],
						   &layer_programs[LAYER_TRANSLUCENT]};
	for (size_t i = 0; i < ARRAY_LEN(programs); i++) {
		gpu_prepare_program(pass->gpu, programs[i], USED_ALWAYS);
	}
	if (pass->occlusion) {
		gpu_prepare_program(pass->gpu, &pyramid_program, USED_ALWAYS);
	}
}

struct terrain_pass *terrain_pass_create(struct gpu *gpu, struct meshes *meshes,
					 const struct renderer_options *options)
{
	struct terrain_pass *pass = calloc(1, sizeof(*pass));
	if (!pass) {
		return nullptr;
	}
	pass->gpu = gpu;
	pass->meshes = meshes;
	pass->occlusion = options->occlusion && gpu_caps(gpu)->gains_by_occlusion;
	/* A GPU finds by depth all that connectivity would, for less than the owner pays for it. */
	pass->connectivity = options->connectivity && !pass->occlusion;
	GLint subpixel_bits = 4;
	glGetIntegerv(GL_SUBPIXEL_BITS, &subpixel_bits);
	pass->snap = 1.0F / (float)(1 << MIN(subpixel_bits, 8));

	static const uint32_t no_draws[VIEW_LIMIT][PHASE_COUNT][LAYER_COUNT][DRAW_WORDS];
	prepare_programs(pass);
	make_indices(pass);
	glGenBuffers(1, &pass->uniforms);
	glGenBuffers(1, &pass->draws);
	glGenBuffers(1, &pass->draws_copy);
	glBindBuffer(GL_DRAW_INDIRECT_BUFFER, pass->draws);
	glBufferData(GL_DRAW_INDIRECT_BUFFER, sizeof(no_draws), no_draws, GL_DYNAMIC_COPY);
	return pass;
}

void terrain_pass_destroy(struct terrain_pass *pass)
{
	if (!pass) {
		return;
	}
	for (uint32_t view = 0; view < VIEW_LIMIT; view++) {
		batches_finish(&pass->views[view].batches);
		glDeleteBuffers(1, &pass->views[view].masks.name);
	}
	GLuint buffers[] = {pass->indices, pass->uniforms, pass->draws, pass->draws_copy,
			    pass->counts.name};
	glDeleteBuffers(ARRAY_LEN(buffers), buffers);
	glDeleteTextures(2, (GLuint[]){pass->picks.name, pass->pyramid.name});
	glDeleteVertexArrays(1, &pass->vertex_array);
	splats_finish(&pass->splats);
	free(pass);
}

static uint32_t tiles(uint32_t pixels)
{
	return (pixels + PYRAMID_TILE - 1) / PYRAMID_TILE;
}

static int prepare(struct terrain_pass *pass, const struct target_request *extent,
		   const struct view *view, uint32_t view_index)
{
	struct batches *batches = &pass->views[view_index].batches;
	struct sized_buffer *masks = &pass->views[view_index].masks;
	const struct fade *fade = &pass->views[view_index].fade;
	if (batches_update(batches, pass->meshes, view, view_index, fade, pass->connectivity) < 0) {
		return -ENOMEM;
	}
	/* A fading list has a second word for each pick that is not of the solid layer. */
	const uint32_t *first_pick = batches->first_pick;
	uint32_t fade_picks =
		batches->fading ? first_pick[LAYER_COUNT] - first_pick[LAYER_CUTOUT] : 0;
	/* Rounded up, so that it seldom grows. */
	uint32_t pick_rows = ((first_pick[LAYER_COUNT] + fade_picks) / ARENA_WIDTH | 255) + 1;
	size_t batch_count = batches->first_batch[LAYER_COUNT];
	if (!sized_buffer_fit(masks, (size_t)pass->meshes->masks.size * MASK_BYTES) ||
	    !sized_buffer_fit(&pass->counts, (batch_count + batch_count / BLOCK_BATCHES) * 4) ||
	    !sized_texture_fit(&pass->picks, GL_R32UI, ARENA_WIDTH, pick_rows) ||
	    (pass->occlusion &&
	     !sized_texture_fit(&pass->pyramid, GL_R32F, tiles(extent->width) * (16 + 4 + 1),
				tiles(extent->height) * 16)) ||
	    (pass->splatting &&
	     !splats_fit(&pass->splats, pass->gpu, extent->width, extent->height))) {
		return -ENOMEM;
	}
	mesh_arena_flush(&pass->meshes->arena);
	mesh_arena_bind(&pass->meshes->arena);

	struct terrain_uniforms uniforms = {
		.shapes = pass->meshes->shapes.first * PAGE_TEXELS,
		.fresh_list = batches->fresh,
		.snap = pass->snap,
		.seam = pass->snap * 2 * view->tan_half_height / (float)view->rect.height,
		.fade_age = batches->fading ? (uint32_t)(fade->steps - batches->fade_steps) : 0,
		.fade_picks = fade_picks};
	for (uint32_t i = 0; i <= LAYER_COUNT; i++) {
		uniforms.first_batch[i] = batches->first_batch[i];
		uniforms.first_pick[i] = first_pick[i];
	}
	glBindBufferBase(GL_UNIFORM_BUFFER, 1, pass->uniforms);
	glBufferData(GL_UNIFORM_BUFFER, sizeof(uniforms), &uniforms, GL_STREAM_DRAW);
	glBindBufferBase(GL_SHADER_STORAGE_BUFFER, STORAGE_BATCHES, batches->buffer.name);
	glBindBufferBase(GL_SHADER_STORAGE_BUFFER, STORAGE_MASKS, masks->name);
	glBindBufferBase(GL_SHADER_STORAGE_BUFFER, STORAGE_COUNTS, pass->counts.name);
	glBindBufferBase(GL_SHADER_STORAGE_BUFFER, STORAGE_DRAWS, pass->draws);
	return 0;
}

static uint32_t first_draw(uint32_t view_index, enum phase phase)
{
	return (view_index * PHASE_COUNT + phase) * LAYER_COUNT;
}

static uint32_t reach_of(enum phase phase)
{
	return phase >= PHASE_FIRST_SLICE ? FIRST_SLICE_BLOCKS << (phase - PHASE_FIRST_SLICE)
					  : UINT32_MAX;
}

static void compute(size_t groups)
{
	gl_dispatch(groups);
	glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
}

static void pick(struct terrain_pass *pass, uint32_t view_index, enum phase phase)
{
	const uint32_t *first_batch = pass->views[view_index].batches.first_batch;
	uint32_t count = first_batch[phase == PHASE_LATE ? LAYER_COUNT : LAYER_TRANSLUCENT];
	if (gpu_use_program(pass->gpu, chooser(pass, phase))) {
		if (pass->occlusion && phase != PHASE_EARLY) {
			glUniform1f(0, (float)reach_of(phase));
		}
		compute(count);
	}
	if (gpu_use_program(pass->gpu, &sum_program)) {
		compute(count / BLOCK_BATCHES / 64 + 1);
	}
	if (gpu_use_program(pass->gpu, &write_program)) {
		/* Earlier draws read the picks that this replaces. */
		glMemoryBarrier(GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
		glBindImageTexture(0, pass->picks.name, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_R32UI);
		glUniform1ui(0, first_draw(view_index, phase));
		gl_dispatch(count);
		glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_TEXTURE_FETCH_BARRIER_BIT |
				GL_COMMAND_BARRIER_BIT);
	}
}

static void draw_layer(struct terrain_pass *pass, uint32_t view_index, enum phase phase,
		       enum layer layer)
{
	const struct batches *batches = &pass->views[view_index].batches;
	bool fading = batches->fading && layer != LAYER_SOLID;
	if (batches->first_pick[layer] == batches->first_pick[layer + 1] ||
	    !gpu_use_program(pass->gpu,
			     fading ? &fading_programs[layer] : &layer_programs[layer])) {
		return;
	}
	gl_texture_bind(UNIT_TERRAIN_EXTRA, GL_TEXTURE_2D, pass->picks.name);
	glBindVertexArray(pass->vertex_array);
	glBindBuffer(GL_DRAW_INDIRECT_BUFFER, pass->draws);
	uintptr_t offset = (first_draw(view_index, phase) + layer) * DRAW_WORDS * sizeof(uint32_t);
	glDrawElementsIndirect(GL_TRIANGLES, GL_UNSIGNED_SHORT, (const void *)offset);
}

static void draw_phase(struct terrain_pass *pass, uint32_t view_index, enum phase phase)
{
	pick(pass, view_index, phase);
	if (pass->splatting) {
		splats_draw(&pass->splats, pass->gpu);
	}
	gl_texture_bind(UNIT_SCENE_DEPTH, GL_TEXTURE_2D, 0);
	draw_layer(pass, view_index, phase, LAYER_SOLID);
	draw_layer(pass, view_index, phase, LAYER_CUTOUT);
}

static void build_pyramid(struct terrain_pass *pass, const struct attachments *target)
{
	const struct target_request *extent = &target->descriptor.request;
	gl_texture_bind(UNIT_SCENE_DEPTH, GL_TEXTURE_2D, attachments_depth(target));
	if (pass->splatting) {
		splats_add_depth(&pass->splats, pass->gpu);
	}
	if (gpu_use_program(pass->gpu, &pyramid_program)) {
		glBindImageTexture(0, pass->pyramid.name, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_R32F);
		glDispatchCompute(tiles(extent->width), tiles(extent->height), 1);
		glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT);
	}
	gl_texture_bind(UNIT_TERRAIN_EXTRA, GL_TEXTURE_2D, pass->pyramid.name);
}

/* The last frame says little of this one, so nearer terrain is drawn first to hide the farther. */
static void draw_slices(struct terrain_pass *pass, const struct attachments *target,
			const struct view *view, uint32_t view_index)
{
	uint32_t blocks = 16 * MAX(view->distance, view->far_distance);
	enum phase *phase = &pass->views[view_index].phases_drawn;
	for (; *phase < PHASE_COUNT && reach_of(*phase) < blocks; ++*phase) {
		draw_phase(pass, view_index, *phase);
		build_pyramid(pass, target);
	}
}

static void advance_fade(struct terrain_pass *pass, struct fade *fade, const struct view *view,
			 double clock_s)
{
	if (view->far_distance && !fade->has_past) {
		gpu_prepare_program(pass->gpu, &fading_programs[LAYER_CUTOUT], USED_SOMETIMES);
		gpu_prepare_program(pass->gpu, &fading_programs[LAYER_TRANSLUCENT], USED_SOMETIMES);
	}
	fade_advance(fade, view, clock_s, grid_revision(pass->meshes->grids[0]),
		     pass->meshes->revision);
}

void terrain_pass_keep_fades(struct terrain_pass *pass, uint32_t views)
{
	uint64_t oldest = UINT64_MAX;
	for (uint32_t view = 0; view < VIEW_LIMIT; view++) {
		struct fade *fade = &pass->views[view].fade;
		fade->has_past = fade->has_past && views >> view & 1;
		if (fade->has_past) {
			oldest = MIN(oldest, fade->choices[FADE_STEPS - 1].far_revision);
		}
	}
	pass->meshes->drawn_revision = oldest == UINT64_MAX ? 0 : pass->meshes->revision;
	meshes_release_retired(pass->meshes, oldest);
}

int terrain_pass_draw_opaque(struct terrain_pass *pass, const struct attachments *target,
			     const struct view *view, uint32_t view_index, double clock_s)
{
	advance_fade(pass, &pass->views[view_index].fade, view, clock_s);
	/* A view's first frame does without, so that a still waits for fewer programs. */
	pass->splatting = pass->occlusion && gpu_caps(pass->gpu)->slow_rasteriser &&
			  pass->views[view_index].masks.name;
	if (pass->splatting) {
		/* Such a GPU is slow to clear as well: let it begin while the list is made. */
		glFlush();
	}
	int error = prepare(pass, &target->descriptor.request, view, view_index);
	if (error) {
		return error;
	}
	pass->views[view_index].phases_drawn = PHASE_FIRST_SLICE;
	if (pass->occlusion) {
		draw_phase(pass, view_index, PHASE_EARLY);
		build_pyramid(pass, target);
		if (pass->views[view_index].batches.unfamiliar) {
			draw_slices(pass, target, view, view_index);
		}
	}
	draw_phase(pass, view_index, PHASE_LATE);
	if (pass->splatting) {
		/* No translucent quad is drawn early, so that count is free for these. */
		uint32_t spare = first_draw(view_index, PHASE_EARLY) + LAYER_TRANSLUCENT;
		splats_show(&pass->splats, pass->gpu, (spare + 1) * DRAW_WORDS - 1);
	}
	return 0;
}

void terrain_pass_draw_translucent(struct terrain_pass *pass, uint32_t view_index)
{
	mesh_arena_bind(&pass->meshes->arena);
	glBindBufferBase(GL_UNIFORM_BUFFER, 1, pass->uniforms);
	glEnable(GL_BLEND);
	glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
	draw_layer(pass, view_index, PHASE_LATE, LAYER_TRANSLUCENT);
	glDisable(GL_BLEND);
}

uint64_t terrain_pass_quads_drawn(struct terrain_pass *pass, uint32_t view_index)
{
	constexpr size_t DRAW_BYTES = DRAW_WORDS * sizeof(uint32_t);
	constexpr uint32_t DRAWS = (uint32_t)PHASE_COUNT * LAYER_COUNT;
	/* Through a copy: once the draws have been mapped, NVIDIA's driver waits for the GPU at
	 * each. */
	GLsizeiptr bytes = DRAWS * DRAW_BYTES;
	glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
	glBindBuffer(GL_COPY_READ_BUFFER, pass->draws);
	glBindBuffer(GL_COPY_WRITE_BUFFER, pass->draws_copy);
	glBufferData(GL_COPY_WRITE_BUFFER, bytes, nullptr, GL_STREAM_READ);
	glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, view_index * bytes, 0,
			    bytes);
	const uint32_t *words = glMapBufferRange(GL_COPY_WRITE_BUFFER, 0, bytes, GL_MAP_READ_BIT);
	uint64_t quads = 0;
	if (words) {
		uint32_t made = (uint32_t)pass->views[view_index].phases_drawn * LAYER_COUNT;
		for (uint32_t draw = 0; draw < made; draw++) {
			quads += words[draw * DRAW_WORDS + DRAW_WORDS - 1];
		}
		glUnmapBuffer(GL_COPY_WRITE_BUFFER);
	}
	return quads;
}
