// Small quads drawn without the rasteriser, by its own rules:
//   DRAW       one thread a splat: covers its pixels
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

struct Look {
	vec2 sprites;
	vec3 tint;
	uint nearness_bias;
	bool has_holes;
};

// `weights` are those of the vertices on the screen, each over its w; `across` and `up` their steps.
void shade(int word, Look look, Vertex a, Vertex b, Vertex c, vec3 weights, vec3 across, vec3 up)
{
	float inverse = weights.x + weights.y + weights.z;
	uint key = (((floatBitsToUint(inverse) - LEAST_INVERSE) >> 6) + look.nearness_bias) << 8;
	if ((key | 255u) < pixels[word]) {
		return;
	}
	float w = 1.0 / inverse;
	mat3x2 corners = mat3x2(a.uv, b.uv, c.uv);
	vec2 uv = corners * weights * w;
	vec2 dx = (corners * across - uv * (across.x + across.y + across.z)) * w;
	vec2 dy = (corners * up - uv * (up.x + up.y + up.z)) * w;
	vec4 texel = textureGrad(sprites, vec3(uv, look.sprites.x), dx, dy);
	if (look.has_holes && texel.a < CUTOUT_ALPHA) {
		return;
	}
	if (look.sprites.y >= 0.0) {
		texel.rgb = with_overlay(texel.rgb, textureGrad(sprites, vec3(uv, look.sprites.y), dx, dy), look.tint);
	}
	vec3 light = mat3(a.light, b.light, c.light) * weights * w;
	vec3 position = mat3(a.position, b.position, c.position) * weights * w;
	uint color = packUnorm4x8(vec4(lit_color(texel.rgb, light, position), 0.0));
	atomicMax(pixels[word], key | (color & 255u));
	atomicMax(pixels[word + 1], key | (color >> 8 & 255u));
	atomicMax(pixels[word + 2], key | (color >> 16));
}

// Relative to the centre of the pixel `origin`.
ivec2 snapped(Vertex vertex, ivec2 origin)
{
	return ivec2(roundEven(window_position(vertex.clip) * float(SUBPIXELS))) - origin * SUBPIXELS -
		SUBPIXELS / 2;
}

void triangle(ivec2 origin, Look look, Vertex a, Vertex b, Vertex c)
{
	ivec2 p = snapped(a, origin), q = snapped(b, origin), r = snapped(c, origin);
	// Edge i lies opposite vertex i.
	ivec3 x = ivec3(q.x, r.x, p.x), y = ivec3(q.y, r.y, p.y);
	ivec3 step_x = y - y.yzx, step_y = x.yzx - x;
	ivec3 at_origin = -step_x * x - step_y * y;
	int area = at_origin.x + at_origin.y + at_origin.z;
	if (area <= 0) {
		return;
	}
	// A centre on an edge belongs to one side only. Large quads border on the rasteriser's, which
	// may round a shared vertex the other way, so their edges reach a subpixel further.
	ivec3 least = 1 - ivec3(greaterThan(step_x * 2 + sign(step_y), ivec3(0)));
	ivec2 low = min(p, min(q, r)), high = max(p, max(q, r));
	if (max(high.x - low.x, high.y - low.y) > 32 * SUBPIXELS) {
		least = -max(abs(step_x), abs(step_y));
	}
	ivec2 first = max((low + SUBPIXELS - 2) >> 8, 0);
	ivec2 last = min(min((high + 1) >> 8, SPLAT_SIDE - 1),
		ivec2(frame.viewport.xy + frame.viewport.zw) - origin - 1);
	step_x *= SUBPIXELS;
	step_y *= SUBPIXELS;

	// Coverage first, so that the threads of a group shade together.
	uvec2 covered = uvec2(0u);
	for (int row = first.y; row <= last.y; row++) {
		uint bits = 0u;
		for (int column = first.x; column <= last.x; column++) {
			bits |= uint(all(greaterThanEqual(at_origin + step_x * column + step_y * row, least))) << column;
		}
		covered |= row < 4 ? uvec2(bits << row * 8, 0u) : uvec2(0u, bits << (row - 4) * 8);
	}
	vec3 scale = 1.0 / (vec3(a.clip.w, b.clip.w, c.clip.w) * float(area));
	while (covered != uvec2(0u)) {
		int bit = covered.x != 0u ? findLSB(covered.x) : 32 + findLSB(covered.y);
		covered &= covered - uvec2(bit < 32, bit >= 32);
		ivec2 pixel = ivec2(bit & 7, bit >> 3);
		vec3 weights = vec3(at_origin + step_x * pixel.x + step_y * pixel.y) * scale;
		shade(pixel_word(origin + pixel), look, a, b, c, weights, vec3(step_x) * scale, vec3(step_y) * scale);
	}
}

void main()
{
	uint list = gl_WorkGroupID.x;
	uint count = min(splat_lists[list].count, SPLAT_ROOM);
	for (uint i = gl_WorkGroupID.y * 64u + gl_LocalInvocationID.x; i < count; i += gl_NumWorkGroups.y * 64u) {
		uvec2 splat = splats[list * SPLAT_ROOM + i];
		uint layer = splat.y >> 30;
		Section section = section_of_quad(splat.x);
		Quad quad = quad_at(section, splat.x);
		Look look = Look(quad_sprites(quad), quad_tint(quad).rgb, section.level == 0u ? DETAILED : 0u,
			layer == CUTOUT);
		ivec2 origin = ivec2(splat.yy >> uvec2(0, 15) & 0x7fffu);
		Vertex a = make_vertex(section, quad, 0u, layer);
		Vertex c = make_vertex(section, quad, 2u, layer);
		triangle(origin, look, a, make_vertex(section, quad, 1u, layer), c);
		triangle(origin, look, c, make_vertex(section, quad, 3u, layer), a);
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
		pixels[word] = pixels[word + 1] = pixels[word + 2] = 0u;
		found = 1u;
	}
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
		draws[count_word] = splat_quads;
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
