#include "render/splats.h"

#include "render/gpu_state.h"
#include "render/mesh_arena.h"

/* Holds the Splats block of shaders/quads.glsl. A quad that finds no room goes to the rasteriser.
 */
constexpr size_t LIST_BYTES = (size_t)16 << 20;
constexpr int PIXEL_BYTES = 12;
constexpr int TILE_SIDE = 32;
constexpr int DRAW_GROUPS = 32000; /* a thread for every splat that there is room for */

enum {
	STORAGE_LIST = 4,
	STORAGE_PIXELS
};

#define SPLAT_PROGRAM(step, is_compute)                                                            \
	QUAD_PROGRAM("splat.glsl", "#define SPLATS\n#define " step "\n", is_compute)

static const struct program_source draw_program = SPLAT_PROGRAM("DRAW", true);
static const struct program_source depth_program = SPLAT_PROGRAM("ADD_DEPTH", true);
static const struct program_source collect_program = SPLAT_PROGRAM("COLLECT", true);
static const struct program_source show_program = QUAD_PROGRAM("splat.glsl", nullptr, false);

void splats_finish(struct splats *splats)
{
	glDeleteBuffers(2, (GLuint[]){splats->list.name, splats->pixels.name});
	glDeleteTextures(3, (GLuint[]){splats->depth.name, splats->color.name, splats->tiles.name});
	*splats = (struct splats){};
}

static uint32_t tiles(uint32_t pixels)
{
	return (pixels + TILE_SIDE - 1) / TILE_SIDE;
}

static bool use(struct splats *splats, struct gpu *gpu, const struct program_source *program)
{
	bool built = gpu_use_program(gpu, program);
	if (built) {
		glUniform2i(0, (GLint)splats->width, (GLint)splats->height);
	}
	return built;
}

void splats_draw(struct splats *splats, struct gpu *gpu)
{
	if (use(splats, gpu, &draw_program)) {
		gl_dispatch(DRAW_GROUPS);
	}
}

static void visit_tiles(struct splats *splats)
{
	glBindImageTexture(0, splats->depth.name, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_R32F);
	glBindImageTexture(1, splats->color.name, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
	glBindImageTexture(2, splats->tiles.name, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_R32F);
	glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
	glDispatchCompute(tiles(splats->width), tiles(splats->height), 1);
	glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT | GL_TEXTURE_FETCH_BARRIER_BIT);
	gl_texture_bind(UNIT_SCENE_DEPTH, GL_TEXTURE_2D, splats->depth.name);
}

void splats_add_depth(struct splats *splats, struct gpu *gpu)
{
	if (use(splats, gpu, &depth_program)) {
		visit_tiles(splats);
	}
}

static void collect(struct splats *splats, struct gpu *gpu, uint32_t count_word)
{
	if (use(splats, gpu, &collect_program)) {
		glUniform1ui(1, count_word);
		visit_tiles(splats);
	}
}

bool splats_fit(struct splats *splats, struct gpu *gpu, uint32_t width, uint32_t height)
{
	bool resized = width != splats->width || height != splats->height;
	if (resized) {
		splats_finish(splats);
		if (!sized_buffer_fit(&splats->list, LIST_BYTES) ||
		    !sized_buffer_fit(&splats->pixels, (size_t)width * height * PIXEL_BYTES) ||
		    !sized_texture_fit(&splats->depth, GL_R32F, width, height) ||
		    !sized_texture_fit(&splats->color, GL_RGBA8, width, height) ||
		    !sized_texture_fit(&splats->tiles, GL_R32F, tiles(width), tiles(height))) {
			return false;
		}
		splats->width = width;
		splats->height = height;
	}
	glBindBufferBase(GL_SHADER_STORAGE_BUFFER, STORAGE_LIST, splats->list.name);
	glBindBufferBase(GL_SHADER_STORAGE_BUFFER, STORAGE_PIXELS, splats->pixels.name);
	if (resized) {
		collect(splats, gpu, UINT32_MAX); /* which empties the new buffers */
	}
	return true;
}

void splats_show(struct splats *splats, struct gpu *gpu, uint32_t count_word)
{
	collect(splats, gpu, count_word);
	if (gpu_use_program(gpu, &show_program)) {
		gl_texture_bind(UNIT_TERRAIN_EXTRA, GL_TEXTURE_2D, splats->color.name);
		gl_texture_bind(UNIT_TERRAIN_EXTRA + 1, GL_TEXTURE_2D, splats->tiles.name);
		glBindVertexArray(gpu->no_attributes);
		glDrawArrays(GL_TRIANGLES, 0,
			     (GLsizei)(tiles(splats->width) * tiles(splats->height) * 6));
	}
}
