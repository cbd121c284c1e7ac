// How a quad looks, for the two ways of drawing one. Comes after quads.glsl.

vec2 texture_position(Quad quad, uint corner, vec4 at)
{
	vec2 position = vec2(at.w, uintBitsToFloat(arena_texel(quad.shape + 4u))[corner]);
	if (quad.merged != vec2(0.0)) {
		// The next corner differs in one of s and t, and in one of u and v.
		vec4 edge = quad_corner(quad, (corner + 1u) & 3u) - at;
		bool u_follows_s = (abs(dot(edge.xyz, quad.axis_s)) > 0.5) == (abs(edge.w) > 0.5);
		position *= 1.0 + (u_follows_s ? quad.merged : quad.merged.yx);
	}
	return position;
}

// A merged edge has no vertices where its neighbours' meet it, and rounding would open pinholes
// there. Growing it in its plane, by a fraction of a pixel from any angle, closes them.
vec3 close_seams(Quad quad, vec2 st, vec3 position)
{
	float height = abs(dot(position, cross(quad.axis_s, quad.axis_t)));
	float growth = min(terrain.seam * dot(position, position) / max(height, 1e-3), 0.05);
	vec2 outward = (step(0.5, st) * 2.0 - 1.0) * growth;
	return position + outward.x * quad.axis_s + outward.y * quad.axis_t;
}

vec3 drawn_position(Section section, Quad quad, vec3 corner, uint layer)
{
	vec3 position = quad_vertex(section, quad, corner);
	bool grows = layer == SOLID && quad.merged != vec2(0.0);
	return grows ? close_seams(quad, quad_st(quad, corner), position) : position;
}

vec3 corner_light(Quad quad, vec2 st)
{
	vec4 weights = vec4(1.0 - st.x, st.x, 1.0 - st.x, st.x) * vec4(1.0 - st.yy, st.yy);
	vec4 low = unpackUnorm4x8(quad.shade.x) * weights.xxyy;
	vec4 high = unpackUnorm4x8(quad.shade.y) * weights.zzww;
	vec2 levels = (low.xy + low.zw + high.xy + high.zw) * (255.0 / 16.0);
	levels = max(levels, float(quad.traits.y >> 16 & 0xffu));
	float shading = dot(vec4(uvec4(quad.place) >> uvec4(20, 22, 24, 26) & 3u), weights) +
		float(quad.place >> 28 & 1u);
	return light_color(levels.x, levels.y) * (1.0 - 0.2 * shading) *
		shade_of_face(quad.traits.y >> 8 & 7u);
}

struct Vertex {
	vec4 clip;
	vec3 position;
	vec3 light; // times the tint, unless the quad has an overlay
	vec2 uv;
};

vec4 quad_tint(Quad quad)
{
	return unpackUnorm4x8(quad.shade.z) * unpackUnorm4x8(quad.traits.z);
}

// The second is the overlay, or negative.
vec2 unpack_sprites(uint word)
{
	return vec2(int(word & 0xffffu), int(word) >> 16);
}

Vertex make_vertex(Section section, Quad quad, uint corner, uint layer)
{
	vec4 at = quad_corner(quad, corner);
	vec2 st = quad_st(quad, at.xyz);
	vec3 position = drawn_position(section, quad, at.xyz, layer);
	vec3 tint = unpack_sprites(quad.traits.x).y < 0.0 ? quad_tint(quad).rgb : vec3(1.0);
	return Vertex(project(position, section.level), position, corner_light(quad, st) * tint,
		texture_position(quad, corner, at));
}

const float CUTOUT_ALPHA = 0.5;

vec3 with_overlay(vec3 base, vec4 overlay, vec3 tint)
{
	return overlay.a < CUTOUT_ALPHA ? base : overlay.rgb * tint;
}

// Fog is not linear, so finding it at the vertices would let merging change the picture.
vec3 lit_color(vec3 texel, vec3 light, vec3 position)
{
	return apply_fog(texel * light, fog_amount(position));
}
