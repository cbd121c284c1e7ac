/* Times the mesher on one thread, from frozen sections to meshes that are ready to upload. */
#include "base/clock.h"
#include "base/log.h"
#include "cli/bench_square.h"
#include "mesh/mesher.h"

#include <errno.h>
#include <string.h>

constexpr int PASSES = 3;

struct tally {
	uint64_t sections, faces, quads, shades, clusters, bytes;
};

struct pass {
	struct mesher *mesher;
	struct mesh_input input;
	struct tally tally;
};

static int mesh_section(void *user, const struct neighbourhood *around)
{
	struct pass *pass = user;
	struct mesh *mesh;
	pass->input.around = around;
	int error = mesher_build(pass->mesher, &pass->input, &mesh);
	pass->tally.sections++;
	if (mesh) {
		pass->tally.faces += mesh->face_count;
		pass->tally.quads += mesh->quad_count;
		pass->tally.shades += mesh->shade_count;
		pass->tally.clusters += mesh->cluster_count;
		pass->tally.bytes += mesh->texel_count * sizeof(struct quad[2]) +
				     mesh->cluster_count * sizeof(struct cluster);
	}
	mesh_destroy(mesh);
	return error;
}

/* The fastest pass counts. The first also has the pack bake its blocks. */
static int measure(const struct bench_square *square, bool merge, json_t *result)
{
	struct pass pass = {mesher_create(), {.pack = square->source.pack, .merge = merge}, {}};
	int error = pass.mesher ? 0 : -ENOMEM;
	int64_t best_ns = NEVER_NS;
	for (int i = 0; i < PASSES && !error; i++) {
		pass.tally = (struct tally){};
		int64_t start_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
		error = bench_square_visit(square, mesh_section, &pass);
		int64_t taken_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
		best_ns = MIN(best_ns, taken_ns);
	}
	mesher_destroy(pass.mesher);
	if (error) {
		log_error("cannot mesh the sections: %s", strerror(-error));
		return error;
	}
	struct tally sum = pass.tally;
	return result_add(result,
			  json_pack("{sIsIsIsIsIsfsf}", "sections", (json_int_t)sum.sections,
				    "faces", (json_int_t)sum.faces, "quads", (json_int_t)sum.quads,
				    "shades", (json_int_t)sum.shades, "clusters",
				    (json_int_t)sum.clusters, "cpu_us_per_section",
				    (double)best_ns / 1e3 / (double)sum.sections, "bytes_per_face",
				    (double)sum.bytes / (double)MAX(sum.faces, 1U)));
}

int bench_mesh(const struct options *options, json_t *result)
{
	struct bench_square square;
	int error = bench_square_open(&square, &options->settings);
	error = error ? error
		      : measure(&square, !(options->settings.without & STAGE_MERGE), result);
	bench_square_close(&square);
	return error;
}
