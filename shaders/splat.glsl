// Small quads drawn without the rasteriser, by its own rules:
//   DRAW       one group for 64 splats: covers their pixels
//   ADD_DEPTH  one group a tile: the nearer of their depth and the scene's, for culling
//   COLLECT    one group a tile: their colour and depth into textures, and clears them
//   otherwise  draws the tiles that hold any into the target
//
// Atomics have 32 bits, so a pixel is three words: each has the nearness of a fragment above one of
// its colour channels, and keeps the maximum. The result does not depend on the order of fragments.

const int TILE_SIDE = 32;

#ifdef COMPUTE
layout(location = 0) uniform ivec2 size;

layout(std430, binding = 5) buffer Pixels {
	uint pixels[];
};

int pixel_word(ivec2 pixel)
{
	return (pixel.y * size.x + pixel.x) * 3;
}

// Nearness is 24 bits: full detail before far terrain, and then the top bits of 1 / w as a float.
const uint LEAST_INVERSE = 0x31000000u; // 2^-29
const uint DETAILED = 1u << 23;
#endif

#ifdef DRAW
layout(local_size_x = 64) in;

const int SUBPIXELS = 256;

// What one thread finds out about its splat, for whichever threads shade its fragments.
struct Corner {
	vec4 position_and_u, light_and_v;
	ivec2 snapped; // relative to the centre of the first pixel
	float inverse_w;
};

struct Setup {
	Corner corners[4];
	uvec4 covered; // a bit a pixel, for each of the two triangles
	uvec4 look;    // the first pixel and layer; the sprites; the tint; DETAILED or 0
};

shared Setup setups[64];
shared uint fragment_counts[64], fragment_ends[64];

// Edge i lies opposite vertex i; its function is that vertex's weight times twice the area.
struct Edges {
	ivec3 at_origin, step_x, step_y; // the steps are for one subpixel
};

Edges edges_of(ivec2 p, ivec2 q, ivec2 r)
{
	ivec3 x = ivec3(q.x, r.x, p.x), y = ivec3(q.y, r.y, p.y);
	ivec3 step_x = y - y.yzx, step_y = x.yzx - x;
	return Edges(-step_x * x - step_y * y, step_x, step_y);
}

ivec3 edges_at(Edges edges, ivec2 pixel)
{
	return edges.at_origin + (edges.step_x * pixel.x + edges.step_y * pixel.y) * SUBPIXELS;
}

int sum_of(ivec3 values)
{
	return values.x + values.y + values.z;
}

ivec2 first_pixel(uint word)
{
	return ivec2(uvec2(word, word >> 15) & 0x7fffu);
}

uvec2 coverage(ivec2 origin, ivec2 p, ivec2 q, ivec2 r)
{
	Edges edges = edges_of(p, q, r);
	// A centre on an edge belongs to one side only. Large quads border on the rasteriser's, which
	// may round a shared vertex the other way, so their edges reach a subpixel further.
	ivec3 least = 1 - ivec3(greaterThan(edges.step_x * 2 + sign(edges.step_y), ivec3(0)));
	ivec2 low = min(p, min(q, r)), high = max(p, max(q, r));
	if (max(high.x - low.x, high.y - low.y) > 32 * SUBPIXELS) {
		least = -max(abs(edges.step_x), abs(edges.step_y));
	}
	ivec2 first = max((low + SUBPIXELS - 2) >> 8, 0);
	ivec2 last = min(min((high + 1) >> 8, SPLAT_SIDE - 1),
		ivec2(frame.viewport.xy + frame.viewport.zw) - origin - 1);
	uvec2 covered = uvec2(0u);
	for (int row = first.y; row <= last.y && sum_of(edges.at_origin) > 0; row++) {
		uint bits = 0u;
		for (int column = first.x; column <= last.x; column++) {
			bits |= uint(all(greaterThanEqual(edges_at(edges, ivec2(column, row)), least))) << column;
		}
		covered |= row < 4 ? uvec2(bits << row * 8, 0u) : uvec2(0u, bits << (row - 4) * 8);
	}
	return covered;
}

// Returns its number of fragments.
uint set_up(uint lane, uvec2 splat)
{
	Section section = section_of_quad(splat.x);
	Quad quad = quad_at(section, splat.x);
	ivec2 origin = first_pixel(splat.y);
	ivec2 at[4];
	for (uint i = 0u; i < 4u; i++) {
		Vertex vertex = make_vertex(section, quad, i, splat.y >> 30);
		at[i] = ivec2(roundEven(window_position(vertex.clip) * float(SUBPIXELS))) -
			origin * SUBPIXELS - SUBPIXELS / 2;
		setups[lane].corners[i] = Corner(vec4(vertex.position, vertex.uv.x),
			vec4(vertex.light, vertex.uv.y), at[i], 1.0 / vertex.clip.w);
	}
	uvec4 covered = uvec4(coverage(origin, at[0], at[1], at[2]), coverage(origin, at[2], at[3], at[0]));
	setups[lane].covered = covered;
	setups[lane].look = uvec4(splat.y, quad.traits.x, packUnorm4x8(quad_tint(quad)),
		section.level == 0u ? DETAILED : 0u);
	ivec4 counts = bitCount(covered);
	return uint(counts.x + counts.y + counts.z + counts.w);
}

int nth_set_bit(uvec4 words, int n)
{
	int bit = 0;
	for (int i = 0; i < 3 && n >= bitCount(words.x); i++) {
		n -= bitCount(words.x);
		words = words.yzwx;
		bit += 32;
	}
	for (int width = 16; width > 0; width >>= 1) {
		int below = bitCount(bitfieldExtract(words.x, bit & 31, width));
		bit += n >= below ? width : 0;
		n -= n >= below ? below : 0;
	}
	return bit;
}

void shade(uint owner, int bit)
{
	int first = bit >> 6 << 1;
	Corner a = setups[owner].corners[first];
	Corner b = setups[owner].corners[first + 1];
	Corner c = setups[owner].corners[2 - first];
	uvec4 look = setups[owner].look;
	ivec2 pixel = ivec2(bit, bit >> 3) & 7;

	// The weights of the vertices, each over its w.
	Edges edges = edges_of(a.snapped, b.snapped, c.snapped);
	vec3 scale = vec3(a.inverse_w, b.inverse_w, c.inverse_w) / float(sum_of(edges.at_origin));
	vec3 weights = vec3(edges_at(edges, pixel)) * scale;
	float inverse = dot(weights, vec3(1.0));
	uint key = (((floatBitsToUint(inverse) - LEAST_INVERSE) >> 6) + look.w) << 8;
	int word = pixel_word(first_pixel(look.x) + pixel);
	if ((key | 255u) < pixels[word]) {
		return;
	}

	float w = 1.0 / inverse;
	vec4 position_and_u = mat3x4(a.position_and_u, b.position_and_u, c.position_and_u) * weights * w;
	vec4 light_and_v = mat3x4(a.light_and_v, b.light_and_v, c.light_and_v) * weights * w;
	vec2 uv = vec2(position_and_u.w, light_and_v.w);
	mat3x2 uv_offsets = mat3x2(vec2(a.position_and_u.w, a.light_and_v.w) - uv,
		vec2(b.position_and_u.w, b.light_and_v.w) - uv, vec2(c.position_and_u.w, c.light_and_v.w) - uv);
	scale *= w * float(SUBPIXELS);
	vec2 dx = uv_offsets * (vec3(edges.step_x) * scale), dy = uv_offsets * (vec3(edges.step_y) * scale);

	vec2 sprite = unpack_sprites(look.y);
	vec4 texel = textureGrad(sprites, vec3(uv, sprite.x), dx, dy);
	if (look.x >> 30 == CUTOUT && texel.a < CUTOUT_ALPHA) {
		return;
	}
	if (sprite.y >= 0.0) {
		vec4 overlay = textureGrad(sprites, vec3(uv, sprite.y), dx, dy);
		texel.rgb = with_overlay(texel.rgb, overlay, unpackUnorm4x8(look.z).rgb);
	}
	uint color = packUnorm4x8(vec4(lit_color(texel.rgb, light_and_v.rgb, position_and_u.xyz), 0.0));
	atomicMax(pixels[word], key | (color & 255u));
	atomicMax(pixels[word + 1], key | (color >> 8 & 255u));
	atomicMax(pixels[word + 2], key | (color >> 16));
}

// Splats cover from 1 to 64 pixels, so the group's fragments are dealt out evenly to its threads.
void main()
{
	uint lane = gl_LocalInvocationID.x;
	uint list = gl_WorkGroupID.x;
	uint index = gl_WorkGroupID.y * 64u + lane;
	uint count = min(splat_lists[list].count, SPLAT_ROOM);
	fragment_counts[lane] = index < count ? set_up(lane, splats[list * SPLAT_ROOM + index]) : 0u;
	barrier();
	uint end = 0u;
	for (uint i = 0u; i <= lane && index - lane < count; i++) {
		end += fragment_counts[i];
	}
	fragment_ends[lane] = end;
	barrier();
	for (uint fragment = lane; fragment < fragment_ends[63]; fragment += 64u) {
		uint owner = 0u;
		for (uint stride = 32u; stride > 0u; stride >>= 1) {
			owner += fragment_ends[owner + stride - 1u] <= fragment ? stride : 0u;
		}
		uint nth = fragment + fragment_counts[owner] - fragment_ends[owner];
		shade(owner, nth_set_bit(setups[owner].covered, int(nth)));
	}
}
#endif

#if defined(ADD_DEPTH) || defined(COLLECT)
layout(local_size_x = 32, local_size_y = 4) in;
layout(r32f, binding = 0) writeonly uniform highp image2D depths;
layout(rgba8, binding = 1) writeonly uniform mediump image2D colors;
layout(r32f, binding = 2) writeonly uniform highp image2D tiles;
layout(location = 1) uniform uint count_word;

layout(std430, binding = 3) writeonly buffer Draws {
	uint draws[];
};

shared uint found;

// What project() gives, and 1 where there is nothing. Rounds away from the eye.
float depth_of(uint word)
{
	uint nearness = word >> 8;
	float inverse = uintBitsToFloat(((nearness & ~DETAILED) << 6) + LEAST_INVERSE);
	float share = frame.depth_planes.z;
	return word == 0u	     ? 1.0
		: nearness >= DETAILED ? share - share * frame.depth_planes.x * inverse
				       : 1.0 - (1.0 - share) * frame.depth_planes.y * inverse;
}

void visit(ivec2 pixel)
{
	int word = pixel_word(pixel);
	uint red = pixels[word];
#ifdef ADD_DEPTH
	imageStore(depths, pixel, vec4(min(depth_of(red), texelFetch(scene_depth, pixel, 0).x)));
#else
	imageStore(depths, pixel, vec4(depth_of(red)));
	if (red != 0u) {
		imageStore(colors, pixel, vec4(uvec4(red, pixels[word + 1], pixels[word + 2], 255u) & 255u) / 255.0);
		found = 1u;
	}
	pixels[word] = pixels[word + 1] = pixels[word + 2] = 0u;
#endif
}

void main()
{
	if (gl_LocalInvocationIndex == 0u) {
		found = 0u;
	}
	barrier();
	ivec2 tile = ivec2(gl_WorkGroupID.xy);
	for (int row = int(gl_LocalInvocationID.y); row < TILE_SIDE; row += 4) {
		ivec2 pixel = tile * TILE_SIDE + ivec2(gl_LocalInvocationID.x, row);
		if (all(lessThan(pixel, size))) {
			visit(pixel);
		}
	}
	barrier();
	if (gl_LocalInvocationIndex == 0u) {
		imageStore(tiles, tile, vec4(found));
	}
	if (tile == ivec2(0) && gl_LocalInvocationIndex < SPLAT_LISTS) {
		splat_lists[gl_LocalInvocationIndex].count = 0u;
	}
#ifdef COLLECT
	if (gl_GlobalInvocationID == uvec3(0u)) {
		if (count_word != ~0u) {
			draws[count_word] = splat_quads;
		}
		splat_quads = 0u;
	}
#endif
}
#endif

#ifdef VERTEX
layout(binding = 6) uniform sampler2D tiles;

void main()
{
	int across = textureSize(tiles, 0).x;
	ivec2 tile = ivec2(gl_VertexID / 6 % across, gl_VertexID / 6 / across);
	ivec2 corner = ivec2(0x0e, 0x1c) >> (gl_VertexID % 6) & 1;
	vec2 pixel = vec2((tile + corner * int(texelFetch(tiles, tile, 0).x)) * TILE_SIDE);
	gl_Position = vec4((pixel - frame.viewport.xy) / frame.viewport.zw * 2.0 - 1.0, 0.0, 1.0);
}
#endif

#ifdef FRAGMENT
layout(binding = 5) uniform mediump sampler2D colors;
out mediump vec4 color;

void main()
{
	ivec2 pixel = ivec2(gl_FragCoord.xy);
	float depth = texelFetch(scene_depth, pixel, 0).x;
	color = color_exit_encoded(texelFetch(colors, pixel, 0));
	gl_FragDepth = depth;
	if (depth == 1.0) {
		discard;
	}
}
#endif
