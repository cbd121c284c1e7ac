// Reading quads from the arena. mesh/mesh.h has the records, and render/mesh_arena.h the pages.

const uint PAGE_TEXELS = 32u;
const uint SHAPE_LIMIT = 0x30000u;
const uint SHAPE_TEXELS = 6u;
const uint PAINT_NONE = 0xffffu;
const uint NO_QUAD = 0xffffffffu;
const uint INSTANCE_QUADS = 256u;
const uint SOLID = 0u, CUTOUT = 1u, TRANSLUCENT = 2u;

// A fade word has a bit for each set of pixels (render/fade.h) that leaves the quad out, and above
// them the quad's own layer.
const uint FADE_STEPS = 16u;
const uint ALL_PIXELS = 0xffffu;

layout(binding = 3) uniform usampler2D arena;
layout(binding = 4) uniform usampler2D labels;

layout(std140, binding = 1) uniform Terrain {
	uvec4 first_batch; // of each layer, then the number of batches
	uvec4 first_pick;  // of each layer, in the list of picked quads
	uint shapes;	   // address of the pack's shapes
	uint fresh_list;   // 1 on the first frame that uses this list of batches
	float snap;	   // the furthest that the rasteriser may move a vertex, in pixels
	float seam;	   // how far merged quads overlap their neighbours, in radians
	uint fade_age;	   // the steps that fades have taken since the list was made
	uint fade_picks;   // from a pick to its fade word; 0 if the list is not fading
} terrain;

ivec2 arena_position(uint address)
{
	return ivec2(address & 4095u, address >> 12);
}

ivec2 label_position(uint page)
{
	return ivec2(page & 127u, page >> 7);
}

uvec4 arena_texel(uint address)
{
	return texelFetch(arena, arena_position(address), 0);
}

struct Section {
	ivec3 origin; // relative to the eye's block
	uint level;
	uint shades, shapes;
};

Section section_at(uint page)
{
	uvec4 label = texelFetch(labels, label_position(page), 0);
	uint level = label.y & 15u;
	ivec3 position = ivec3(int(label.x) >> 10, int(label.x << 22) >> 22, int(label.y) >> 10);
	return Section((position << (level + 4u)) - frame.eye_block.xyz, level, label.z, label.w);
}

// `index` counts quads from the start of the arena.
Section section_of_quad(uint index)
{
	return section_at(index / (2u * PAGE_TEXELS));
}

// Whole blocks are added before the eye's fraction, so that neighbours get the very same vertex.
vec3 eye_relative(Section section, vec3 local)
{
	return vec3(section.origin) + local * float(1u << section.level) - frame.eye_fraction.xyz;
}

vec4 project(vec3 position, uint level)
{
	vec4 clip = frame.view_projection * vec4(position, 1.0);
	if (level != 0u) {
		clip.z = clip.w - 2.0 * (1.0 - frame.depth_planes.z) * frame.depth_planes.y;
	}
	return clip;
}

vec2 window_position(vec4 clip)
{
	return frame.viewport.xy + (clip.xy / clip.w * 0.5 + 0.5) * frame.viewport.zw;
}

struct Quad {
	uint place;
	uint shape; // its address
	uvec4 traits; // the shape's last texel
	uvec4 shade;
	vec3 base;
	vec2 merged; // further cells along s and t
	vec3 axis_s, axis_t;
};

uvec2 quad_record(uint index)
{
	uvec4 pair = arena_texel(index >> 1);
	return (index & 1u) == 0u ? pair.xy : pair.zw;
}

// Sky and block light of two corners, from quarters of a level to a byte each in sixteenths.
uint light_bytes(uint bits)
{
	return (bits << 2 & 0xfcu) | (bits << 4 & 0xfc00u) | (bits << 6 & 0xfc0000u) |
		(bits << 8 & 0xfc000000u);
}

// The light of the four corners, the tint and the offset.
uvec4 shade_at(Section section, uint index)
{
	uvec2 light = quad_record(section.shades * 2u + index);
	uvec2 paint = uvec2(0xffffffffu, 0u);
	if (light.y >> 16 != PAINT_NONE) {
		paint = quad_record(section.shades * 2u + (light.y >> 16));
	}
	return uvec4(light_bytes(light.x), light_bytes(light.x >> 24 | light.y << 8), paint);
}

Quad quad_at(Section section, uint index)
{
	uvec2 record = quad_record(index);
	uint shape = (record.x >> 29 << 16) | (record.y & 0xffffu);

	Quad quad;
	quad.place = record.x;
	quad.shape = shape * SHAPE_TEXELS +
		(shape < SHAPE_LIMIT ? terrain.shapes : section.shapes - SHAPE_LIMIT * SHAPE_TEXELS);
	quad.traits = arena_texel(quad.shape + 5u);
	quad.shade = shade_at(section, record.y >> 16);
	ivec3 offset = ivec3(quad.shade.www << uvec3(24, 16, 8)) >> 24;
	quad.base = vec3(record.xxx >> uvec3(0, 8, 4) & 15u) + vec3(offset) / 256.0;
	quad.merged = vec2(record.xx >> uvec2(12, 16) & 15u);
	uint face = quad.traits.y & 0xffu;
	quad.axis_s = face < 4u ? vec3(1, 0, 0) : vec3(0, 0, 1);
	quad.axis_t = face < 2u ? vec3(0, 0, 1) : vec3(0, 1, 0);
	return quad;
}

// x, y, z and u.
vec4 quad_corner(Quad quad, uint corner)
{
	return uintBitsToFloat(arena_texel(quad.shape + corner));
}

vec2 quad_st(Quad quad, vec3 corner)
{
	return clamp(vec2(dot(corner, quad.axis_s), dot(corner, quad.axis_t)), 0.0, 1.0);
}

vec3 quad_vertex(Section section, Quad quad, vec3 corner)
{
	vec2 reach = step(0.5, quad_st(quad, corner)) * quad.merged;
	return eye_relative(section, quad.base + reach.x * quad.axis_s + reach.y * quad.axis_t + corner);
}

// The depth pyramid's three levels lie side by side in one texture.
ivec2 pyramid_position(ivec2 texel, int level)
{
	int tiles = (textureSize(scene_depth, 0).x + 63) / 64;
	return texel + ivec2(tiles * (level == 1 ? 0 : level == 2 ? 16 : 20), 0);
}

#ifdef SPLATS
// The work of splat.glsl: each is a quad, and a square of pixels that it may cover.
const int SPLAT_SIDE = 8;
// One list would have every thread queue for its count. There is one for each column of groups.
const uint SPLAT_LISTS = 64u;
const uint SPLAT_ROOM = 32000u;

struct SplatList {
	uint count;
	uint rest_of_cache_line[63];
};

layout(std430, binding = 4) buffer Splats {
	SplatList splat_lists[SPLAT_LISTS];
	uint splat_quads;
	uvec2 splats[]; // quad; first pixel's x | y << 15 | layer << 30
};
#endif
