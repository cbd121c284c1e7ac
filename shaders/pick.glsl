// Turns the list of batches into a list of quads to draw, in the same order, in three dispatches:
//   CHOOSE  one group a batch: which quads of each cluster, and how many in all
//   SUM     one thread a block of batches: their total
//   WRITE   one group a batch: its quads, after those of all earlier batches of its layer
// CHOOSE has three forms:
//   PLAIN   clusters in the frustum that face the eye
//   EARLY   of those, the quads that were seen last frame and cover a pixel now
//   LATE    against the depth that EARLY's quads left: the rest that reach a pixel
// With SPLATS, those two hand small quads that are not fading to splat.glsl, and choose the rest.
// LATE may first run in slices of growing reach, each against the depth that the last one left.
// No quad that can pass the depth test at any pixel is left out by both EARLY and LATE.

layout(local_size_x = 64) in;

const uint BLOCK_BATCHES = 64u;

struct Batch {
	uint clusters; // their address
	uint masks;    // index << 7 | number of clusters
	uint page;     // of the mesh's first quad; the top bit marks solid quads among the cutout ones
	uint extra;    // 1 if new to the view; for translucent quads, where their order is, or 0
	uvec2 hidden;  // for each quarter of the mesh, the sets of pixels that left it out when listed
};

layout(std430, binding = 0) readonly buffer Batches {
	Batch batches[];
};

// For each cluster, a bit a quad: xy seen last frame (after EARLY: drawn), zw chosen now.
layout(std430, binding = 1) buffer Masks {
	uvec4 masks[];
};

// For each batch, and after them for each block.
layout(std430, binding = 2) buffer Counts {
	uint counts[];
};

uint page_of(Batch batch)
{
	return batch.page & 0x7fffffffu;
}

uint layer_of(uint batch)
{
	return uint(batch >= terrain.first_batch.y) + uint(batch >= terrain.first_batch.z);
}

uint own_layer(Batch batch, uint layer)
{
	return batch.page == page_of(batch) ? layer : SOLID;
}

// The sets of pixels that leave a quad out: it is fading, or far terrain under full detail.
uint hidden_from(Batch batch, uint index)
{
	if (batch.hidden == uvec2(0u)) {
		return 0u;
	}
	uint place = quad_record(index).x;
	uint sets = batch.hidden[place >> 7 & 1u] >> ((place >> 3 & 1u) * FADE_STEPS);
	return (sets << terrain.fade_age | (sets & 1u) * ((1u << terrain.fade_age) - 1u)) & ALL_PIXELS;
}

bool has_bit(uvec2 mask, uint bit)
{
	return (mask[bit >> 5] >> (bit & 31u) & 1u) != 0u;
}

uvec2 first_bits(uint count)
{
	return uvec2(count >= 32u ? ~0u : (1u << count) - 1u, count > 32u ? ~0u >> (64u - count) : 0u);
}

uint count_bits(uvec2 mask)
{
	return uint(bitCount(mask.x) + bitCount(mask.y));
}

uint quad_index(Batch batch, uint layer, uint quad)
{
	if (layer == TRANSLUCENT && batch.extra != 0u) {
		// The word address for quad 0, were it translucent, and biased so that it is not 0.
		uint word = batch.extra - 0x80000000u + quad;
		quad = arena_texel(word >> 2)[word & 3u];
	}
	return page_of(batch) * 2u * PAGE_TEXELS + quad;
}

#ifdef CHOOSE
// Near the eye there is much to hide and little to draw, so new meshes there are drawn early.
const float ASSUMED_SEEN_BLOCKS = 48.0;
// Depth is rounded to 24 bits, once here and once in the rasteriser.
const float DEPTH_SLACK = 3.0 / 16777216.0;

layout(binding = 5) uniform sampler2D pyramid;
#ifdef LATE
layout(location = 0) uniform float reach; // meshes further off wait for a later slice
#endif

// The part of the screen that some points span.
struct Span {
	vec2 low, high;
	float nearest;
	bool crosses_eye; // some point is behind the near plane, so the rest means nothing
	uint outside;	  // the sides of the frustum that every point is beyond
};

const Span NO_SPAN = Span(vec2(1e30), vec2(-1e30), 1.0, false, 31u);

vec2 add_point(inout Span span, vec4 clip)
{
	bool behind = clip.w < frame.depth_planes.x;
	span.outside &= uint(clip.x < -clip.w) | uint(clip.x > clip.w) << 1 |
		uint(clip.y < -clip.w) << 2 | uint(clip.y > clip.w) << 3 | uint(behind) << 4;
	span.crosses_eye = span.crosses_eye || behind;
	vec2 pixel = window_position(clip);
	span.low = min(span.low, pixel);
	span.high = max(span.high, pixel);
	span.nearest = min(span.nearest, clip.z / clip.w * 0.5 + 0.5 - DEPTH_SLACK);
	return pixel;
}

// The first and last pixel whose centres lie within `margin` of the span; none if zw < xy.
ivec4 pixels_of(Span span, float margin)
{
	vec2 end = frame.viewport.xy + frame.viewport.zw;
	return ivec4(clamp(ceil(span.low - 0.5 - margin), frame.viewport.xy, end),
		clamp(floor(span.high - 0.5 + margin), frame.viewport.xy - 1.0, end - 1.0));
}

// Over a rectangle, two by two texels at a time. A side of one texel takes in its neighbour.
float farthest(sampler2D depths, ivec2 first, ivec2 last)
{
	vec2 scale = 1.0 / vec2(textureSize(depths, 0));
	vec4 most = vec4(0.0);
	for (int y = first.y; y <= last.y; y += 2) {
		for (int x = first.x; x <= last.x; x += 4) {
			vec3 corner = vec3(min(ivec3(x + 1, x + 3, y + 1), last.xxy)) * scale.xxy;
			most = max(most, max(textureGather(depths, corner.xz), textureGather(depths, corner.yz)));
		}
	}
	return max(max(most.x, most.y), max(most.z, most.w));
}

// Whether something at `depth` may show in the pixels, judged from about `side` texels each way.
bool may_show(ivec4 pixels, float depth, int side)
{
	int size = max(pixels.z - pixels.x, pixels.w - pixels.y) + 1;
	if (size <= side) {
		return depth <= farthest(scene_depth, pixels.xy, pixels.zw);
	}
	int level = 1 + int(size > side * 4) + int(size > side * 16);
	return size > side * 64 ||
		depth <= farthest(pyramid, pyramid_position(pixels.xy >> (2 * level), level),
				 pyramid_position(pixels.zw >> (2 * level), level));
}

// The bounds reach half a pixel further than they must. What only just misses every pixel centre
// then counts as seen, and is drawn early on the frame that it slides onto one.
bool nearly_shows(Span span, int side)
{
	return span.crosses_eye || may_show(pixels_of(span, 0.5 + terrain.snap), span.nearest, side);
}

// Whether the quad covers a pixel centre; with `test_depth`, one where it is not hidden.
bool reaches_pixel(Span span, vec2 corner[4], bool convex, bool test_depth)
{
	if (span.crosses_eye) {
		return true;
	}
	ivec4 pixels = pixels_of(span, terrain.snap);
	ivec2 size = pixels.zw - pixels.xy + 1;
	if (size.x <= 0 || size.y <= 0) {
		return false;
	}
	vec4 x = vec4(corner[0].x, corner[1].x, corner[2].x, corner[3].x) - (float(pixels.x) + 0.5);
	vec4 y = vec4(corner[0].y, corner[1].y, corner[2].y, corner[3].y) - (float(pixels.y) + 0.5);
	vec4 along_x = x.yzwx - x;
	vec4 along_y = y.yzwx - y;
	// Each end of an edge may move by `snap`, and the error grows with the distance from the edge.
	vec2 extent = span.high - span.low;
	float slack = terrain.snap * 2.0 * (extent.x + extent.y + 4.0 * terrain.snap);
	vec4 at_first = along_y * x - along_x * y;
	if (convex && dot(at_first, vec4(1.0)) < -4.0 * slack) {
		return false;
	}
	if (!convex || size.x * size.y > 64) {
		return true;
	}
	for (int row = 0; row < size.y; row++) {
		for (int column = 0; column < size.x; column++) {
			vec4 inside = at_first + along_x * float(row) - along_y * float(column);
			if (all(greaterThanEqual(inside, vec4(-slack))) &&
			    (!test_depth || span.nearest <= texelFetch(scene_depth, pixels.xy + ivec2(column, row), 0).x)) {
				return true;
			}
		}
	}
	return false;
}

bool is_new(Batch batch)
{
	return (batch.extra & terrain.fresh_list) != 0u;
}

shared uint splatted;

// False if the rasteriser has to draw it.
bool hand_to_splats(uint layer, uint index, Span span)
{
#ifdef SPLATS
	// Keeps the edge functions within 32 bits.
	const float LARGEST = 96.0;
	vec2 extent = span.high - span.low;
	if (layer == TRANSLUCENT || span.crosses_eye || max(extent.x, extent.y) > LARGEST) {
		return false;
	}
	ivec4 pixels = pixels_of(span, terrain.snap * 2.0);
	ivec2 squares = (pixels.zw - pixels.xy) / SPLAT_SIDE + 1;
	uint list = gl_WorkGroupID.x;
	uint at = atomicAdd(splat_lists[list].count, uint(squares.x * squares.y));
	for (int y = pixels.y; y <= pixels.w; y += SPLAT_SIDE) {
		for (int x = pixels.x; x <= pixels.z; x += SPLAT_SIDE) {
			if (at >= SPLAT_ROOM) {
				return false;
			}
			splats[list * SPLAT_ROOM + at++] = uvec2(index, uint(x | y << 15) | layer << 30);
		}
	}
	atomicAdd(splatted, 1u);
	return true;
#else
	return false;
#endif
}

// x: it is chosen. y: for LATE it counts as seen, and for EARLY it is drawn in either way.
bvec2 judge_quad(Batch batch, uint layer, Section section, uint index, bool drawn)
{
	Quad quad = quad_at(section, index);
	Span span = NO_SPAN;
	vec2 corner[4];
	vec3 twist = vec3(0.0);
	for (uint i = 0u; i < 4u; i++) {
		vec3 local = quad_corner(quad, i).xyz;
		twist = local - twist;
		corner[i] = add_point(span, project(drawn_position(section, quad, local, layer), section.level));
	}
	uint hidden = hidden_from(batch, index);
	if (span.outside != 0u || hidden == ALL_PIXELS) {
		return bvec2(false);
	}
	bool parallelogram = dot(twist, twist) < 1e-10;
#ifdef LATE
	bool seen = nearly_shows(span, 12);
	bool wanted = seen && !drawn && reaches_pixel(span, corner, parallelogram, true);
#else
	bool wanted = reaches_pixel(span, corner, parallelogram, false);
	bool seen = wanted;
#endif
	return bvec2(wanted && (hidden != 0u || !hand_to_splats(layer, index, span)), seen);
}

// A cluster's texel: first quad; count | facing << 8; low and high bounds as signed bytes.
bool cluster_may_show(Section section, uvec4 cluster, out float range)
{
	vec3 low = eye_relative(section, vec3(ivec3(cluster.zzz << uvec3(24, 16, 8)) >> 24));
	vec3 high = eye_relative(section, vec3(ivec3(cluster.www << uvec3(24, 16, 8)) >> 24));
	range = length(max(low, -high));
	uint facing = cluster.y >> 8;
	int axis = facing < 2u ? 1 : facing < 4u ? 2 : 0;
	if (facing < 6u && ((facing & 1u) == 0u ? high[axis] <= 0.0 : low[axis] >= 0.0)) {
		return false;
	}
	Span span = NO_SPAN;
	for (int i = 0; i < 8; i++) {
		bvec3 far_side = notEqual(ivec3(i) & ivec3(1, 2, 4), ivec3(0));
		add_point(span, project(mix(low, high, far_side), section.level));
	}
#ifdef LATE
	return span.outside == 0u && nearly_shows(span, 6);
#else
	return span.outside == 0u;
#endif
}

shared uint total;
#ifndef PLAIN
shared uint survivors;
shared uvec4 survivor[64]; // first quad, cluster, and a mask: EARLY's candidates, or LATE's drawn
shared uint verdicts[64 * 4]; // as a cluster's masks
#endif

void main()
{
	uint index = group_index();
	uint lane = gl_LocalInvocationID.x;
	Batch batch = batches[index];
	uint layer = layer_of(index);
	Section section = section_at(page_of(batch));
	uint mask_index = (batch.masks >> 7) + lane;
	bool has_cluster = lane < (batch.masks & 127u);
	if (lane == 0u) {
		total = splatted = 0u;
#ifndef PLAIN
		survivors = 0u;
#endif
	}
	barrier();

#ifdef LATE
	// Whole meshes, so that quads in one plane keep their order.
	if (has_cluster && length(vec3(section.origin) + float(8u << section.level)) > reach) {
		masks[mask_index].zw = uvec2(0u);
		has_cluster = false;
	}
#endif
	uvec4 mask = uvec4(0u);
	uvec4 cluster = uvec4(0u);
	float range = 0.0;
	bool alive = false;
	if (has_cluster) {
		cluster = arena_texel(batch.clusters + lane);
		alive = cluster_may_show(section, cluster, range);
	}
	uvec2 all_quads = first_bits(cluster.y & 127u);
#ifdef PLAIN
	mask.zw = alive ? all_quads : uvec2(0u);
	for (uint i = 0u; alive && batch.hidden != uvec2(0u) && i < (cluster.y & 127u); i++) {
		uint hidden = hidden_from(batch, quad_index(batch, layer, cluster.x + i));
		mask[2u + (i >> 5)] ^= uint(hidden == ALL_PIXELS) << (i & 31u);
	}
#else
	uvec2 handed = uvec2(0u);
	if (alive && layer != TRANSLUCENT) {
#ifdef EARLY
		handed = !is_new(batch) ? masks[mask_index].xy & all_quads
			: range < ASSUMED_SEEN_BLOCKS	    ? all_quads
							    : uvec2(0u);
		alive = handed != uvec2(0u);
#else
		handed = masks[mask_index].xy;
#endif
	}
	if (alive) {
		survivor[atomicAdd(survivors, 1u)] = uvec4(cluster.x, lane | cluster.y << 8, handed);
	}
	for (uint i = 0u; i < 4u; i++) {
		verdicts[lane * 4u + i] = 0u;
	}
	barrier();

	for (uint i = 0u; i < survivors; i++) {
		uvec4 work = survivor[i];
		bool marked = has_bit(work.zw, lane);
#ifdef EARLY
		if (marked) {
#else
		if (lane < (work.y >> 8 & 127u)) {
#endif
			uint quad = quad_index(batch, layer, work.x + lane);
			bvec2 verdict = judge_quad(batch, own_layer(batch, layer), section, quad, marked);
			uint word = (work.y & 63u) * 4u + (lane >> 5);
			if (verdict.y) {
				atomicOr(verdicts[word], 1u << (lane & 31u));
			}
			if (verdict.x) {
				atomicOr(verdicts[word + 2u], 1u << (lane & 31u));
			}
		}
	}
	barrier();
	mask = uvec4(verdicts[lane * 4u], verdicts[lane * 4u + 1u], verdicts[lane * 4u + 2u],
		verdicts[lane * 4u + 3u]);
#endif
	if (has_cluster) {
		masks[mask_index] = mask;
		atomicAdd(total, count_bits(mask.zw));
	}
	barrier();
	if (lane == 0u) {
		counts[index] = total;
#ifdef SPLATS
		if (splatted != 0u) {
			atomicAdd(splat_quads, splatted);
		}
#endif
	}
}
#endif

#ifdef SUM
void main()
{
	uint block = group_index() * 64u + gl_LocalInvocationID.x;
	if (block * BLOCK_BATCHES < terrain.first_batch.w) {
		uint sum = 0u;
		for (uint i = 0u; i < BLOCK_BATCHES; i++) {
			sum += counts[block * BLOCK_BATCHES + i];
		}
		counts[terrain.first_batch.w + block] = sum;
	}
}
#endif

#ifdef WRITE
layout(r32ui, binding = 0) writeonly uniform highp uimage2D picks;

// For each layer, the five words of an indirect draw and then the number of quads.
layout(std430, binding = 3) writeonly buffer Draws {
	uint draws[];
};

layout(location = 0) uniform uint first_draw;

shared uint before;
shared uvec3 chosen[64]; // first quad, and the mask

void main()
{
	uint index = group_index();
	uint lane = gl_LocalInvocationID.x;
	Batch batch = batches[index];
	uint layer = layer_of(index);
	bool last = index + 1u == terrain.first_batch[layer + 1u];
	bool busy = last || counts[index] != 0u;
	uint cluster_count = busy ? batch.masks & 127u : 0u;
	if (lane == 0u) {
		before = 0u;
	}
	barrier();

	if (busy) {
		uint block = index / BLOCK_BATCHES;
		uint sum = block * BLOCK_BATCHES + lane < index ? counts[block * BLOCK_BATCHES + lane] : 0u;
		for (uint i = terrain.first_batch[layer] / BLOCK_BATCHES + lane; i < block; i += 64u) {
			sum += counts[terrain.first_batch.w + i];
		}
		atomicAdd(before, sum);
	}
	if (lane < cluster_count) {
		chosen[lane] = uvec3(arena_texel(batch.clusters + lane).x, masks[(batch.masks >> 7) + lane].zw);
	}
	barrier();

	uint written = before;
	uvec2 earlier = first_bits(lane);
	for (uint i = 0u; i < cluster_count; i++) {
		uvec3 cluster = chosen[i];
		if (has_bit(cluster.yz, lane)) {
			uint pick = terrain.first_pick[layer] + written + count_bits(cluster.yz & earlier);
			uint quad = quad_index(batch, layer, cluster.x + lane);
			imageStore(picks, arena_position(pick), uvec4(quad));
			if (terrain.fade_picks != 0u && layer != SOLID) {
				uint fade = hidden_from(batch, quad) | own_layer(batch, layer) << FADE_STEPS;
				imageStore(picks, arena_position(pick + terrain.fade_picks), uvec4(fade));
			}
		}
		written += count_bits(cluster.yz);
	}
	if (last) {
		uint instances = (written + INSTANCE_QUADS - 1u) / INSTANCE_QUADS;
		for (uint i = written + lane; i < instances * INSTANCE_QUADS; i += 64u) {
			imageStore(picks, arena_position(terrain.first_pick[layer] + i), uvec4(NO_QUAD));
		}
		if (lane < 6u) {
			draws[(first_draw + layer) * 6u + lane] = lane == 0u ? INSTANCE_QUADS * 6u
				: lane == 1u ? instances : lane == 5u ? written : 0u;
		}
	}
}
#endif
