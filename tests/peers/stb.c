/*
 * The yardstick for `bench mesh`, whose arguments it takes: stb_voxel_render on the same sections.
 * It meshes only opaque cubes with smooth light, and making its input is not timed.
 */
#include "base/clock.h"
#include "cli/bench_square.h"

#include <errno.h>
#include <stdlib.h>

#define STBVOX_CONFIG_MODE 1
#define STB_VOXEL_RENDER_IMPLEMENTATION
#include <stb/stb_voxel_render.h>

constexpr int PASSES = 3;
constexpr int BATCH = 8; /* sections between two readings of the clock */
constexpr int MOST_QUADS = SECTION_CELLS * FACE_COUNT;

struct input {
	uint8_t blocks[SNAPSHOT_CELLS], light[SNAPSHOT_CELLS];
};

struct peer {
	struct pack *pack;
	stbvox_mesh_maker maker;
	struct input inputs[BATCH];
	uint32_t input_count;
	uint32_t vertices[MOST_QUADS * 4], faces[MOST_QUADS];
	uint64_t sections, quads;
	int64_t taken_ns;
};

static int mesh_batch(struct peer *peer)
{
	stbvox_mesh_maker *maker = &peer->maker;
	stbvox_input_description *description = stbvox_get_input_description(maker);
	bool whole = true;
	int64_t start_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
	for (uint32_t i = 0; i < peer->input_count; i++) {
		description->blocktype = peer->inputs[i].blocks + snapshot_index(0, 0, 0);
		description->lighting = peer->inputs[i].light + snapshot_index(0, 0, 0);
		stbvox_reset_buffers(maker);
		stbvox_set_buffer(maker, 0, 0, peer->vertices, sizeof(peer->vertices));
		stbvox_set_buffer(maker, 0, 1, peer->faces, sizeof(peer->faces));
		stbvox_set_input_range(maker, 0, 0, 0, 16, 16, 16);
		whole &= stbvox_make_mesh(maker) != 0;
		peer->quads += (uint64_t)stbvox_get_quad_count(maker, 0);
	}
	peer->taken_ns += clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
	peer->sections += peer->input_count;
	peer->input_count = 0;
	return whole ? 0 : -ENOBUFS;
}

static void map_opaque(void *pack, const state_id *palette, uint32_t count, uint32_t *words)
{
	for (uint32_t i = 0; i < count; i++) {
		words[i] = palette[i] != STATE_MISSING &&
			   (pack_block(pack, palette[i])->flags & BLOCK_OPAQUE);
	}
}

static int prepare_section(void *user, const struct neighbourhood *around)
{
	struct peer *peer = user;
	struct input *input = &peer->inputs[peer->input_count++];
	uint32_t opaque[SNAPSHOT_CELLS];
	snapshot_words(around, map_opaque, peer->pack, opaque);
	snapshot_light(around, input->light);
	for (uint32_t i = 0; i < SNAPSHOT_CELLS; i++) {
		input->blocks[i] = (uint8_t)opaque[i];
		input->light[i] = (uint8_t)(MAX(input->light[i] >> 4, input->light[i] & 15) * 17);
	}
	return peer->input_count == BATCH ? mesh_batch(peer) : 0;
}

static int measure(struct peer *peer, const struct bench_square *square,
		   const struct options *options)
{
	peer->pack = square->source.pack;
	stbvox_init_mesh_maker(&peer->maker);
	stbvox_set_input_stride(&peer->maker, SNAPSHOT_LAYER, SNAPSHOT_SIDE);
	int64_t best_ns = NEVER_NS;
	int error = 0;
	for (int pass = 0; pass < PASSES && !error; pass++) {
		peer->sections = peer->quads = 0;
		peer->taken_ns = 0;
		error = bench_square_visit(square, prepare_section, peer);
		error = error ? error : mesh_batch(peer);
		best_ns = MIN(best_ns, peer->taken_ns);
	}
	json_t *result = json_pack("{sIsIsf}", "sections", (json_int_t)peer->sections, "faces",
				   (json_int_t)peer->quads, "cpu_us_per_section",
				   (double)best_ns / 1e3 / (double)peer->sections);
	error = error ? error : result_print(options, result);
	json_decref(result);
	return error;
}

int main(int argc, char **argv)
{
	struct options options;
	struct bench_square square = {};
	struct peer *peer = calloc(1, sizeof(*peer));
	int error = options_parse(&options, COMMAND_BENCH, argc - 1, argv + 1);
	error = error ? error : bench_square_open(&square, &options.settings);
	error = error ? error : peer ? measure(peer, &square, &options) : -ENOMEM;
	bench_square_close(&square);
	options_finish(&options);
	free(peer);
	return error ? EXIT_FAILURE : EXIT_SUCCESS;
}
