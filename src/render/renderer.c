#include "render/renderer.h"

#include "base/log.h"
#include "render/draw.h"
#include "render/frame_uniforms.h"
#include "render/packet.h"
#include "render/sky.h"
#include "render/sprite_array.h"
#include "render/terrain_pass.h"
#include "render/things.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

constexpr int SPRITE_LOT = 16;

struct renderer {
	struct gpu *gpu;
	struct pack *pack;
	struct meshes meshes;
	struct sprite_array sprites;
	GLuint uniforms, lightmap;
	uint8_t lightmap_texels[16][16][4];
	bool short_of_memory;    /* it has been reported */
	uint32_t world_lifetime; /* of the last packet */

	struct terrain_pass *terrain;
	struct sky_pass *sky;
	struct things_pass *things;
	struct draw_pass *commands;

	/* Of the frame being drawn, or the last one. */
	const struct attachments *target;
	bool cleared;
	uint32_t drawn_views; /* a bit for each */
};

int renderer_create(struct renderer **out, struct gpu *gpu, struct pack *pack,
		    const struct renderer_options *options)
{
	struct renderer *renderer = *out = calloc(1, sizeof(*renderer));
	if (renderer) {
		renderer->gpu = gpu;
		renderer->pack = pack_retain(pack);
		int error = meshes_init(&renderer->meshes, gpu);
		renderer->terrain = terrain_pass_create(gpu, &renderer->meshes, options);
		renderer->sky = sky_pass_create(gpu);
		renderer->things = things_pass_create(gpu);
		renderer->commands = draw_pass_create(gpu);
		glGenBuffers(1, &renderer->uniforms);
		renderer->lightmap = gl_texture_create(GL_RGBA8, 16, 16);
		glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
		glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
		if (!error && renderer->terrain && renderer->sky && renderer->things &&
		    renderer->commands && renderer->lightmap) {
			return 0;
		}
	}
	log_error("cannot start the renderer on %s: out of memory", gpu_caps(gpu)->renderer);
	renderer_destroy(renderer);
	*out = nullptr;
	return -ENOMEM;
}

void renderer_destroy(struct renderer *renderer)
{
	if (!renderer) {
		return;
	}
	draw_pass_destroy(renderer->commands);
	things_pass_destroy(renderer->things);
	sky_pass_destroy(renderer->sky);
	terrain_pass_destroy(renderer->terrain);
	glDeleteTextures(1, &renderer->lightmap);
	glDeleteBuffers(1, &renderer->uniforms);
	sprite_array_finish(&renderer->sprites);
	meshes_finish(&renderer->meshes);
	pack_release(renderer->pack);
	free(renderer);
}

void renderer_set_pack(struct renderer *renderer, struct pack *pack)
{
	terrain_pass_keep_fades(renderer->terrain, 0);
	meshes_clear(&renderer->meshes);
	sprite_array_finish(&renderer->sprites);
	pack_retain(pack);
	pack_release(renderer->pack);
	renderer->pack = pack;
}

static int report_memory(struct renderer *renderer, int error)
{
	if (error && !renderer->short_of_memory) {
		log_error("no memory is left for terrain on %s; lower --distance or --far",
			  gpu_caps(renderer->gpu)->renderer);
	}
	renderer->short_of_memory |= error != 0;
	return error;
}

void renderer_expect(struct renderer *renderer, const struct view *view)
{
	renderer->meshes.expected = *view;
}

int renderer_publish(struct renderer *renderer, struct section_pos pos, uint32_t level,
		     const struct mesh *mesh)
{
	/* Its sprites go with it, so that a frame is not left with all of them. */
	struct sprite_array *sprites = &renderer->sprites;
	int error = pack_sprite_count(renderer->pack) < sprites->count + SPRITE_LOT
			    ? 0
			    : sprite_array_update(sprites, renderer->pack, sprites->tick);
	return report_memory(renderer,
			     error ? error : meshes_publish(&renderer->meshes, pos, level, mesh));
}

void renderer_retract(struct renderer *renderer, struct section_pos pos, uint32_t level)
{
	meshes_retract(&renderer->meshes, pos, level);
}

const struct grid *renderer_grid(const struct renderer *renderer)
{
	return renderer->meshes.grids[0];
}

int renderer_begin(struct renderer *renderer, struct target *target)
{
	renderer->target = target_bind(target);
	renderer->cleared = false;
	renderer->drawn_views = 0;
	glEnable(GL_DEPTH_TEST);
	glDepthFunc(GL_LEQUAL);
	glEnable(GL_CULL_FACE);
	return renderer->target ? 0 : -ENODEV;
}

static void clear(struct renderer *renderer, const float encoded[3])
{
	/* The power law of shaders/color.glsl. */
	float gamma = renderer->gpu->float_scene ? 2.2F : 1;
	glClearColor(powf(encoded[0], gamma), powf(encoded[1], gamma), powf(encoded[2], gamma), 1);
	glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
	renderer->cleared = true;
}

static void clear_unless_cleared(struct renderer *renderer)
{
	if (!renderer->cleared) {
		clear(renderer, (float[3]){});
	}
}

static void enter_view(struct renderer *renderer, const struct view *view,
		       const struct atmosphere *atmosphere)
{
	const struct target_descriptor *target = &renderer->target->descriptor;
	struct frame_uniforms uniforms;
	frame_uniforms_fill(&uniforms, target, view, atmosphere);
	glBindBufferBase(GL_UNIFORM_BUFFER, 0, renderer->uniforms);
	glBufferData(GL_UNIFORM_BUFFER, sizeof(uniforms), &uniforms, GL_STREAM_DRAW);

	const float *box = uniforms.viewport;
	glViewport((GLint)box[0], (GLint)box[1], (GLsizei)box[2], (GLsizei)box[3]);
	glScissor((GLint)box[0], (GLint)box[1], (GLsizei)box[2], (GLsizei)box[3]);
	glDisable(GL_SCISSOR_TEST);
	if ((uint32_t)box[2] != target->request.width ||
	    (uint32_t)box[3] != target->request.height) {
		clear_unless_cleared(renderer);
		glEnable(GL_SCISSOR_TEST);
	}
}

static int bind_resources(struct renderer *renderer, const struct atmosphere *atmosphere)
{
	size_t bytes = sizeof(renderer->lightmap_texels);
	if (memcmp(renderer->lightmap_texels, atmosphere->lightmap, bytes) != 0) {
		memcpy(renderer->lightmap_texels, atmosphere->lightmap, bytes);
		glBindTexture(GL_TEXTURE_2D, renderer->lightmap);
		glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 16, 16, GL_RGBA, GL_UNSIGNED_BYTE,
				atmosphere->lightmap);
	}
	gl_texture_bind(UNIT_LIGHTMAP, GL_TEXTURE_2D, renderer->lightmap);
	int error = meshes_update_shapes(&renderer->meshes, renderer->pack);
	return error ? error
		     : sprite_array_update(&renderer->sprites, renderer->pack,
					   atmosphere->animation_tick);
}

static void draw_commands(struct renderer *renderer, const struct draw_list *list,
			  enum draw_stage stage)
{
	if (draw_list_reads_depth(list, stage)) {
		gl_texture_bind(UNIT_SCENE_DEPTH, GL_TEXTURE_2D,
				attachments_copy_depth(renderer->target));
	}
	draw_pass_draw(renderer->commands, renderer->pack, list, stage);
}

int renderer_draw(struct renderer *renderer, const struct frame_packet *packet)
{
	const struct frame_identity *identity = &packet->identity;
	assert(identity->view < VIEW_LIMIT);
	if (identity->target_generation != renderer->target->descriptor.generation ||
	    identity->resource_generation != pack_generation(renderer->pack)) {
		return -ESTALE;
	}
	if (identity->world_lifetime != renderer->world_lifetime) {
		renderer->world_lifetime = identity->world_lifetime;
		terrain_pass_keep_fades(renderer->terrain, 0);
	}
	enter_view(renderer, &packet->view, &packet->atmosphere);
	clear(renderer, packet->atmosphere.fog_color);
	int error = bind_resources(renderer, &packet->atmosphere);
	if (error ||
	    (error = terrain_pass_draw_opaque(renderer->terrain, renderer->target, &packet->view,
					      identity->view, packet->clock_s))) {
		return report_memory(renderer, error);
	}
	sky_pass_draw(renderer->sky, packet);
	things_pass_draw(renderer->things, &packet->things);
	draw_commands(renderer, &packet->draws, DRAW_AFTER_OPAQUE);
	terrain_pass_draw_translucent(renderer->terrain, identity->view);
	sky_pass_draw_clouds(renderer->sky, packet);
	draw_commands(renderer, &packet->draws, DRAW_AFTER_TRANSLUCENT);
	sky_pass_draw_overlay(renderer->sky, packet);
	draw_commands(renderer, &packet->draws, DRAW_OVERLAY);
	renderer->drawn_views |= 1U << identity->view;
	return 0;
}

void renderer_draw_screen(struct renderer *renderer, const struct draw_list *list)
{
	if (!list->count) {
		return;
	}
	const struct target_descriptor *target = &renderer->target->descriptor;
	struct rect whole = {0, 0, (int32_t)target->upright_width, (int32_t)target->upright_height};
	struct view view;
	view_init(&view, &(struct camera){.fov = 90}, whole, 0, 0);
	enter_view(renderer, &view, nullptr);
	clear_unless_cleared(renderer);
	for (enum draw_stage stage = 0; stage < DRAW_STAGE_COUNT; stage++) {
		draw_commands(renderer, list, stage);
	}
}

void renderer_end(struct renderer *renderer)
{
	terrain_pass_keep_fades(renderer->terrain, renderer->drawn_views);
	glDisable(GL_SCISSOR_TEST);
	clear_unless_cleared(renderer);
	attachments_resolve(renderer->target, renderer->gpu);
	if (renderer->target->surface == EGL_NO_SURFACE) {
		/* No swap follows to start the GPU on it. */
		glFlush();
	} else {
		/* A tiling GPU then need not write them to memory. */
		glInvalidateFramebuffer(GL_FRAMEBUFFER, 2, (GLenum[]){GL_DEPTH, GL_STENCIL});
	}
	renderer->target = nullptr;
}

struct renderer_stats renderer_stats(struct renderer *renderer)
{
	struct renderer_stats stats = renderer->meshes.totals;
	for (uint32_t view = 0; view < VIEW_LIMIT; view++) {
		if (renderer->drawn_views >> view & 1) {
			stats.quads_drawn += terrain_pass_quads_drawn(renderer->terrain, view);
		}
	}
	return stats;
}

uint64_t renderer_mesh_bytes(const struct renderer *renderer)
{
	return renderer->meshes.totals.mesh_bytes;
}
