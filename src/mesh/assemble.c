/* From a draft to a mesh: sorts the quads, cuts them into clusters, and lays out the one block. */
#include "base/alloc.h"
#include "mesh/stages.h"

#include <stdlib.h>

#define TEXEL_BYTES 16
/* A cluster with fewer quads than this goes on into the next eighth of the section. */
#define CLUSTER_ENOUGH 12

/* Where the parts lie in the allocation. */
struct layout {
	size_t quads, shades, shapes, clusters, centres, end;
};

static size_t whole_texels(size_t bytes)
{
	return (bytes + TEXEL_BYTES - 1) & ~(size_t)(TEXEL_BYTES - 1);
}

static struct layout layout_of(const struct mesher *mesher, size_t translucent_count)
{
	const struct draft *draft = &mesher->draft;
	struct layout at = {.quads = whole_texels(sizeof(struct mesh))};
	at.shades = at.quads + whole_texels(draft->quad_count * sizeof(struct quad));
	at.shapes = at.shades + draft->shade_count * sizeof(struct quad_shade);
	at.clusters = at.shapes + draft->shape_count * sizeof(struct quad_shape);
	at.centres = at.clusters + mesher->cluster_count * sizeof(struct cluster);
	at.end = at.centres + translucent_count * sizeof(float[3]);
	return at;
}

/* Cuts the buckets into clusters, and counts them. Fills in all but their bounds, unless NULL. */
static uint32_t cut_clusters(const uint32_t *bucket_sizes, struct cluster *clusters)
{
	uint32_t count = 0;
	uint32_t first = 0;
	for (uint32_t group = 0; group < BUCKET_GROUPS; group++) {
		const uint32_t *sizes = &bucket_sizes[group * 8];
		uint32_t left = 0;
		for (int eighth = 0; eighth < 8; eighth++) {
			left += sizes[eighth];
		}
		for (uint32_t run = 0; left > 0;) {
			run += *sizes;
			left -= *sizes++;
			if (left > 0 && (run < CLUSTER_ENOUGH || left < CLUSTER_ENOUGH / 2)) {
				continue;
			}
			for (uint32_t pieces = (run + CLUSTER_QUADS - 1) / CLUSTER_QUADS; pieces;
			     pieces--, count++) {
				uint32_t size = pieces > 1 ? run / pieces : run;
				if (clusters) {
					clusters[count].first = first;
					clusters[count].count = (uint8_t)size;
					clusters[count].layer = (uint8_t)(group / 2 / (FACE_COUNT + 1));
					clusters[count].facing = (uint8_t)(group / 2 % (FACE_COUNT + 1));
				}
				first += size;
				run -= size;
			}
		}
	}
	return count;
}

static uint32_t count_translucent(const struct mesher *mesher)
{
	uint32_t count = 0;
	for (int bucket = BUCKET_TRANSLUCENT; bucket < BUCKET_COUNT; bucket++) {
		count += mesher->bucket_sizes[bucket];
	}
	return count;
}

size_t assemble_measure(struct mesher *mesher)
{
	const struct draft *draft = &mesher->draft;
	memset(mesher->bucket_sizes, 0, sizeof(mesher->bucket_sizes));
	for (size_t i = 0; i < draft->quad_count; i++) {
		mesher->bucket_sizes[draft->quads[i].bucket]++;
	}
	mesher->cluster_count = cut_clusters(mesher->bucket_sizes, NULL);
	return layout_of(mesher, count_translucent(mesher)).end;
}

static void cluster_bounds(struct cluster *cluster, uint64_t bounds)
{
	for (int axis = 0; axis < 3; axis++) {
		uint32_t bits = (uint32_t)(bounds >> axis * BOUNDS_BITS & BOUNDS_AXIS);
		int low = __builtin_ctz(bits);
		int high = 31 - __builtin_clz(bits);
		cluster->low[axis] = (int8_t)(low - BOUNDS_BIAS);
		cluster->high[axis] = (int8_t)(high - BOUNDS_BIAS);
	}
}

/* A stable sort by bucket, which keeps the order of each model. */
static void sort_quads(struct mesher *mesher, struct quad *quads, uint64_t *bounds)
{
	const struct draft *draft = &mesher->draft;
	uint32_t next[BUCKET_COUNT];
	for (uint32_t bucket = 0, first = 0; bucket < BUCKET_COUNT; bucket++) {
		next[bucket] = first;
		first += mesher->bucket_sizes[bucket];
	}
	for (size_t i = 0, count = draft->quad_count; i < count; i++) {
		const struct draft_quad *quad = &draft->quads[i];
		uint32_t to = next[quad->bucket]++;
		quads[to] = quad->quad;
		bounds[to] = quad->bounds;
	}
}

static void find_centre(const struct mesh *mesh, const struct pack *pack, struct quad quad,
			float centre[3])
{
	float corners[4][3];
	mesh_quad_corners(mesh, pack, quad, corners);
	for (int axis = 0; axis < 3; axis++) {
		centre[axis] =
			(corners[0][axis] + corners[1][axis] + corners[2][axis] + corners[3][axis]) / 4;
	}
}

typedef uint16_t rows16 __attribute__((vector_size(32), aligned(2), may_alias));

/* Swaps the two off-diagonal blocks of each square of 2 * `size` rows and bits. */
static ALWAYS_INLINE void swap_blocks(rows16 *rows, const rows16 *partners, int size,
				      uint16_t low_bits)
{
	const rows16 index = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
	rows16 later = (rows16)((index & (uint16_t)size) != 0);
	rows16 kept = low_bits ^ later;
	*rows = (*rows & kept) | (((*partners << size & ~later) | (*partners >> size & later)) & ~kept);
}

/* The mesher's rows run along z, and a mesh's along x. */
VECTOR_CLONES
static void turn_occluders(const struct cell_set *set, uint16_t *occluders)
{
	for (int y = 0; y < 16; y++) {
		rows16 r = *(const rows16 *)&set->rows[y << 4];
		rows16 p = __builtin_shufflevector(r, r, 8, 9, 10, 11, 12, 13, 14, 15, 0, 1, 2, 3, 4, 5, 6, 7);
		swap_blocks(&r, &p, 8, 0x00ff);
		p = __builtin_shufflevector(r, r, 4, 5, 6, 7, 0, 1, 2, 3, 12, 13, 14, 15, 8, 9, 10, 11);
		swap_blocks(&r, &p, 4, 0x0f0f);
		p = __builtin_shufflevector(r, r, 2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13);
		swap_blocks(&r, &p, 2, 0x3333);
		p = __builtin_shufflevector(r, r, 1, 0, 3, 2, 5, 4, 7, 6, 9, 8, 11, 10, 13, 12, 15, 14);
		swap_blocks(&r, &p, 1, 0x5555);
		*(rows16 *)&occluders[y << 4] = r;
	}
}

static void *copy_part(char *to, const void *from, size_t bytes)
{
	return bytes ? memcpy(to, from, bytes) : to;
}

struct mesh *mesher_take(struct mesher *mesher)
{
	struct draft *draft = &mesher->draft;
	uint32_t translucent_count = count_translucent(mesher);
	struct layout at = layout_of(mesher, translucent_count);
	char *block = malloc(at.end);
	if (!block || alloc_reserve(&mesher->bounds, &mesher->bounds_capacity, draft->quad_count,
				    sizeof(*mesher->bounds)) < 0) {
		free(block);
		return NULL;
	}
	struct quad *quads = (void *)(block + at.quads);
	struct cluster *clusters = (void *)(block + at.clusters);
	float(*centres)[3] = (void *)(block + at.centres);
	struct mesh *mesh = (void *)block;
	*mesh = (struct mesh){
		.texels = quads,
		.texel_count = (uint32_t)((at.clusters - at.quads) / TEXEL_BYTES),
		.quads = quads,
		.shades = copy_part(block + at.shades, draft->shades, at.shapes - at.shades),
		.shapes = copy_part(block + at.shapes, draft->shapes, at.clusters - at.shapes),
		.quad_count = (uint32_t)draft->quad_count,
		.shade_count = (uint32_t)draft->shade_count,
		.shape_count = (uint32_t)draft->shape_count,
		.clusters = clusters,
		.cluster_count = mesher->cluster_count,
		.translucent_count = translucent_count,
		.centres = (const void *)centres,
		.needs_sorting = draft->tilted,
		.face_count = (uint32_t)draft->quad_count + draft->merged,
		.connectivity = mesher->connectivity,
		.bytes = at.end};
	turn_occluders(&mesher->occluders, mesh->occluders);
	sort_quads(mesher, quads, mesher->bounds);
	if (mesh->quad_count & 1) {
		quads[mesh->quad_count] = (struct quad){0};
	}
	memset(clusters, 0, at.centres - at.clusters);
	cut_clusters(mesher->bucket_sizes, clusters);
	for (struct cluster *cluster = clusters; cluster < clusters + mesh->cluster_count; cluster++) {
		uint64_t bounds = 0;
		for (uint32_t i = 0; i < cluster->count; i++) {
			bounds |= mesher->bounds[cluster->first + i];
		}
		cluster_bounds(cluster, bounds);
	}
	for (uint32_t i = 0; i < translucent_count; i++) {
		find_centre(mesh, mesher->cells.pack, quads[mesh->quad_count - translucent_count + i],
			    centres[i]);
	}
	return mesh;
}
