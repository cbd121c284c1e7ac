/*
 * Terrain on the GPU: one integer texture of 16-byte texels, since some GPUs have no storage
 * buffers in the vertex stage. It is handed out in pages, each with a label that tells a shader
 * whose quads it holds. Writes are gathered, and one compute pass puts them all in place.
 */
#pragma once

#include "render/ranges.h"
#include "render/sized.h"

constexpr int ARENA_WIDTH = 4096;
constexpr int PAGE_TEXELS = 32;
constexpr int TEXEL_BYTES = 16;
constexpr size_t PAGE_BYTES = (size_t)PAGE_TEXELS * TEXEL_BYTES;

enum {
	UNIT_ARENA = UNIT_PASS,
	UNIT_LABELS,
	UNIT_TERRAIN_EXTRA
};

/* A struct program_source that can read the arena. */
#define QUAD_PROGRAM(name, text, is_compute)                                                       \
	{.file = "shaders/" name,                                                                  \
	 .defines = (text),                                                                        \
	 .compute = (is_compute),                                                                  \
	 .libraries = {"shaders/quads.glsl", "shaders/shading.glsl"}}

/* Zero holds nothing. */
struct pages {
	uint32_t first, count;
	uint32_t staged_in; /* the flush that takes, or took, its last write */
};

struct page_label {
	uint32_t words[4];
};

struct mesh_arena {
	struct gpu *gpu;
	GLuint texels, labels;
	struct sized_buffer staging;
	struct ranges ranges;
	struct staged_page *staged; /* `staging`, mapped while any is staged */
	uint32_t staged_count;
	uint32_t flush_number;
};

int mesh_arena_init(struct mesh_arena *arena, struct gpu *gpu);
void mesh_arena_finish(struct mesh_arena *arena);

/* Grows the arena if need be. -ENOMEM, with no message, when the GPU has no more room. */
int mesh_arena_take(struct mesh_arena *arena, size_t bytes, struct pages *pages);
void mesh_arena_give(struct mesh_arena *arena, struct pages *pages);

struct arena_bytes {
	const void *data;
	size_t size;
};

/*
 * Writes from the start of page `skip` of `pages`: `head`, then `tail` right after it. The rest of
 * the last page is lost.
 */
int mesh_arena_write(struct mesh_arena *arena, struct pages *pages, uint32_t skip,
		     struct page_label label, struct arena_bytes head, struct arena_bytes tail);
/* Makes every write so far visible to shaders. */
void mesh_arena_flush(struct mesh_arena *arena);
void mesh_arena_bind(const struct mesh_arena *arena);
