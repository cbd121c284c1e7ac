/* From a draft to a mesh: sorts the quads, cuts them into clusters, and lays out the one block. */
#include "base/alloc.h"
#include "mesh/draft.h"

#include <stdlib.h>

constexpr int TEXEL_BYTES = 16;
/* A cluster with fewer quads than this goes on into the next eighth of the section. */
constexpr int CLUSTER_ENOUGH = 12;

/* Where the parts lie in the allocation. */
struct layout {
	size_t quads, shades, shapes, clusters, centres, end;
};

static size_t whole_texels(size_t bytes)
{
	return (bytes + TEXEL_BYTES - 1) & ~(size_t)(TEXEL_BYTES - 1);
}

static uint32_t count_quads(const struct draft *draft)
{
	return (uint32_t)draft->quad_count - draft->bucket_sizes[BUCKET_MERGED];
}

static struct layout layout_of(const struct draft *draft, size_t translucent_count)
{
	struct layout at = {.quads = whole_texels(sizeof(struct mesh))};
	at.shades = at.quads + whole_texels(count_quads(draft) * sizeof(struct quad));
	at.shapes = at.shades + whole_texels(draft->shade_count * sizeof(union quad_shade));
	at.clusters = at.shapes + draft->shape_count * sizeof(struct quad_shape);
	at.centres = at.clusters + draft->cluster_count * sizeof(struct cluster);
	at.end = at.centres + translucent_count * sizeof(float[3]);
	return at;
}

/* Cuts the buckets into clusters, and counts them. Fills in all but their bounds, unless nullptr.
 */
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
					clusters[count].layer =
						(uint8_t)(group / 2 / (FACE_COUNT + 1));
					clusters[count].facing =
						(uint8_t)(group / 2 % (FACE_COUNT + 1));
				}
				first += size;
				run -= size;
			}
		}
	}
	return count;
}

static uint32_t count_translucent(const struct draft *draft)
{
	uint32_t count = 0;
	for (int bucket = BUCKET_TRANSLUCENT; bucket < BUCKET_MERGED; bucket++) {
		count += draft->bucket_sizes[bucket];
	}
	return count;
}

size_t draft_measure(struct draft *draft)
{
	memset(draft->bucket_sizes, 0, sizeof(draft->bucket_sizes));
	for (size_t i = 0; i < draft->quad_count; i++) {
		draft->bucket_sizes[draft->quads[i].bucket]++;
	}
	draft->cluster_count = cut_clusters(draft->bucket_sizes, nullptr);
	return layout_of(draft, count_translucent(draft)).end;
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
static void sort_quads(const struct draft *draft, uint32_t *order)
{
	uint32_t next[BUCKET_COUNT];
	for (uint32_t bucket = 0, first = 0; bucket < BUCKET_COUNT; bucket++) {
		next[bucket] = first;
		first += draft->bucket_sizes[bucket];
	}
	for (uint32_t i = 0; i < draft->quad_count; i++) {
		order[next[draft->quads[i].bucket]++] = i;
	}
}

/* Copies `count` quads in sorted order, and returns their bounds. */
static inline uint64_t copy_quads(const struct draft *draft, uint32_t first, uint32_t count,
				  struct quad *quads)
{
	uint64_t bounds = 0;
	for (uint32_t i = first; i < first + count; i++) {
		const struct draft_quad *quad = &draft->quads[draft->order[i]];
		quads[i] = quad->quad;
		bounds |= quad->bounds;
	}
	return bounds;
}

static void find_centre(const struct mesh *mesh, const struct pack *pack, struct quad quad,
			float centre[3])
{
	float corners[4][3];
	mesh_quad_corners(mesh, pack, quad, corners);
	for (int axis = 0; axis < 3; axis++) {
		centre[axis] = (corners[0][axis] + corners[1][axis] + corners[2][axis] +
				corners[3][axis]) /
			       4;
	}
}

static void *copy_part(char *to, const void *from, size_t bytes)
{
	return bytes ? memcpy(to, from, bytes) : to;
}

struct mesh *draft_take(struct draft *draft, const struct pack *pack)
{
	uint32_t translucent_count = count_translucent(draft);
	struct layout at = layout_of(draft, translucent_count);
	char *block = malloc(at.end);
	if (!block || alloc_reserve(&draft->order, &draft->order_capacity, draft->quad_count,
				    sizeof(*draft->order)) < 0) {
		free(block);
		return nullptr;
	}
	struct quad *quads = (void *)(block + at.quads);
	struct cluster *clusters = (void *)(block + at.clusters);
	float (*centres)[3] = (void *)(block + at.centres);
	struct mesh *mesh = (void *)block;
	/* The padding, where there is any. */
	memset(block + at.shades - sizeof(struct quad), 0, sizeof(struct quad));
	memset(block + at.shapes - sizeof(union quad_shade), 0, sizeof(union quad_shade));
	*mesh = (struct mesh){
		.texels = quads,
		.texel_count = (uint32_t)((at.clusters - at.quads) / TEXEL_BYTES),
		.quads = quads,
		.shades = copy_part(block + at.shades, draft->shades,
				    draft->shade_count * sizeof(*draft->shades)),
		.shapes = copy_part(block + at.shapes, draft->shapes, at.clusters - at.shapes),
		.quad_count = count_quads(draft),
		.shade_count = (uint32_t)draft->shade_count,
		.shape_count = (uint32_t)draft->shape_count,
		.clusters = clusters,
		.cluster_count = draft->cluster_count,
		.translucent_count = translucent_count,
		.centres = (const void *)centres,
		.needs_sorting = draft->tilted,
		.face_count = (uint32_t)draft->quad_count,
		.connectivity = CONNECTIVITY_OPEN,
		.bytes = at.end};
	sort_quads(draft, draft->order);

	memset(clusters, 0, at.centres - at.clusters);
	cut_clusters(draft->bucket_sizes, clusters);
	for (struct cluster *cluster = clusters; cluster < clusters + mesh->cluster_count;
	     cluster++) {
		cluster_bounds(cluster, copy_quads(draft, cluster->first, cluster->count, quads));
	}
	copy_quads(draft, mesh->quad_count - translucent_count, translucent_count, quads);
	for (uint32_t i = 0; i < translucent_count; i++) {
		find_centre(mesh, pack, quads[mesh->quad_count - translucent_count + i],
			    centres[i]);
	}
	return mesh;
}
