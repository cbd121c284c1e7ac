#include "render/mesh_arena.h"

#include "base/util.h"

#include <errno.h>
#include <string.h>

constexpr int ROW_PAGES = ARENA_WIDTH / PAGE_TEXELS;
constexpr int FIRST_ROWS = 256;
/* Keeps the address of every 32-bit word below 2^29. */
constexpr unsigned MAX_ROWS = 32768U;
/* Small, so that little is left over for the next frame to send. */
constexpr int STAGING_PAGES = 2048;

struct staged_page {
	uint32_t page, padding[3];
	struct page_label label;
	uint8_t bytes[PAGE_BYTES];
};

static const struct program_source upload_program = QUAD_PROGRAM("upload.glsl", nullptr, true);
static const struct program_source grow_program =
	QUAD_PROGRAM("upload.glsl", "#define GROW\n", true);

static void run_upload(struct gpu *gpu, const struct program_source *program, GLuint texels,
		       GLuint labels, uint32_t page_count)
{
	if (!gpu_use_program(gpu, program)) {
		return;
	}
	glBindImageTexture(0, texels, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA32UI);
	glBindImageTexture(1, labels, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA32UI);
	glUniform1ui(0, page_count);
	/* Earlier frames may still be reading the pages that this reuses. */
	glMemoryBarrier(GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
	gl_dispatch(page_count);
	glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT);
}

void mesh_arena_bind(const struct mesh_arena *arena)
{
	gl_texture_bind(UNIT_ARENA, GL_TEXTURE_2D, arena->texels);
	gl_texture_bind(UNIT_LABELS, GL_TEXTURE_2D, arena->labels);
}

static int grow(struct mesh_arena *arena)
{
	uint32_t old_pages = arena->ranges.size;
	uint32_t limit = MIN(gpu_caps(arena->gpu)->max_extent, MAX_ROWS);
	uint32_t rows = CLAMP(old_pages / ROW_PAGES * 3 / 2, (uint32_t)FIRST_ROWS, limit);
	if (rows * ROW_PAGES <= old_pages) {
		return -ENOMEM;
	}
	GLuint made[] = {gl_texture_create(GL_RGBA32UI, ARENA_WIDTH, rows),
			 gl_texture_create(GL_RGBA32UI, ROW_PAGES, rows)};
	if (!made[0] || !made[1] || ranges_grow(&arena->ranges, rows * ROW_PAGES) < 0) {
		glDeleteTextures(ARRAY_LEN(made), made);
		return -ENOMEM;
	}
	if (old_pages) {
		mesh_arena_flush(arena);
		mesh_arena_bind(arena);
		run_upload(arena->gpu, &grow_program, made[0], made[1], old_pages);
	}
	glDeleteTextures(2, (GLuint[]){arena->texels, arena->labels});
	arena->texels = made[0];
	arena->labels = made[1];
	return 0;
}

int mesh_arena_init(struct mesh_arena *arena, struct gpu *gpu)
{
	*arena = (struct mesh_arena){.gpu = gpu, .flush_number = 1};
	/* Page 0 stays zero, for shaders to read where they have nothing else. */
	static const uint8_t zeros[PAGE_BYTES];
	struct pages blank;
	if (!sized_buffer_fit(&arena->staging, STAGING_PAGES * sizeof(*arena->staged)) ||
	    mesh_arena_take(arena, PAGE_BYTES, &blank) < 0) {
		return -ENOMEM;
	}
	return mesh_arena_write(arena, &blank, 0, (struct page_label){{}},
				(struct arena_bytes){zeros, sizeof(zeros)}, (struct arena_bytes){});
}

void mesh_arena_finish(struct mesh_arena *arena)
{
	glDeleteTextures(2, (GLuint[]){arena->texels, arena->labels});
	glDeleteBuffers(1, &arena->staging.name);
	ranges_finish(&arena->ranges);
}

int mesh_arena_take(struct mesh_arena *arena, size_t bytes, struct pages *pages)
{
	uint32_t count = (uint32_t)((bytes + PAGE_BYTES - 1) / PAGE_BYTES);
	uint32_t first;
	while (!ranges_take(&arena->ranges, count, &first)) {
		if (grow(arena) < 0) {
			return -ENOMEM;
		}
	}
	*pages = (struct pages){first, count, 0};
	return 0;
}

void mesh_arena_flush(struct mesh_arena *arena)
{
	if (arena->staged_count) {
		glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, arena->staging.name);
		glFlushMappedBufferRange(
			GL_SHADER_STORAGE_BUFFER, 0,
			(GLsizeiptr)(arena->staged_count * sizeof(*arena->staged)));
		glUnmapBuffer(GL_SHADER_STORAGE_BUFFER);
		run_upload(arena->gpu, &upload_program, arena->texels, arena->labels,
			   arena->staged_count);
		arena->staged_count = 0;
		arena->flush_number++;
	}
}

/* Two writes to one page in a single pass would race. */
static void settle(struct mesh_arena *arena, const struct pages *pages)
{
	if (pages->staged_in == arena->flush_number) {
		mesh_arena_flush(arena);
	}
}

void mesh_arena_give(struct mesh_arena *arena, struct pages *pages)
{
	settle(arena, pages);
	ranges_give(&arena->ranges, pages->first, pages->count);
	*pages = (struct pages){};
}

static size_t drain(struct arena_bytes *from, uint8_t *to, size_t room)
{
	size_t size = MIN(from->size, room);
	if (size) {
		memcpy(to, from->data, size);
		*from = (struct arena_bytes){(const uint8_t *)from->data + size, from->size - size};
	}
	return size;
}

/* nullptr if the driver has no memory for the staging buffer. */
static struct staged_page *stage_page(struct mesh_arena *arena)
{
	if (arena->staged_count == STAGING_PAGES) {
		mesh_arena_flush(arena);
	}
	if (!arena->staged_count) {
		/* Invalidated, so that the driver need not wait for the last lot. */
		glBindBuffer(GL_COPY_WRITE_BUFFER, arena->staging.name);
		arena->staged =
			glMapBufferRange(GL_COPY_WRITE_BUFFER, 0, (GLsizeiptr)arena->staging.bytes,
					 GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT |
						 GL_MAP_FLUSH_EXPLICIT_BIT);
	}
	return arena->staged ? &arena->staged[arena->staged_count++] : nullptr;
}

int mesh_arena_write(struct mesh_arena *arena, struct pages *pages, uint32_t skip,
		     struct page_label label, struct arena_bytes head, struct arena_bytes tail)
{
	settle(arena, pages);
	for (uint32_t page = pages->first + skip; head.size || tail.size; page++) {
		struct staged_page *staged = stage_page(arena);
		if (!staged) {
			return -ENOMEM;
		}
		staged->page = page;
		staged->label = label;
		size_t filled = drain(&head, staged->bytes, PAGE_BYTES);
		drain(&tail, staged->bytes + filled, PAGE_BYTES - filled);
	}
	pages->staged_in = arena->flush_number;
	return 0;
}
