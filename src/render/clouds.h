/* The layer of clouds: a box for each texel of the pack's cloud texture. */
#pragma once

#include "render/packet.h"
#include "render/pass.h"

/* The faces around one cell. They are built again when a view's eye enters another. */
struct cloud_mesh {
	GLuint buffer;
	GLsizei vertex_count;
	struct cloud_place {
		uint32_t pack_generation;
		int32_t x, z, radius;
		int32_t side; /* the eye is below (-1), in or above (1) the layer */
	} place;
};

struct clouds {
	GLuint vertex_array;
	struct cloud_mesh meshes[VIEW_LIMIT];
	struct cloud_vertex *staging;
	const struct image *image;
	uint32_t pack_generation;
};

/* On zeroed clouds. Finish them after a failure too. */
int clouds_init(struct clouds *clouds, struct gpu *gpu);
void clouds_finish(struct clouds *clouds);
void clouds_draw(struct clouds *clouds, struct gpu *gpu, const struct frame_packet *packet);
