// Draws the picked quads of one LAYER: 0 solid, 1 cutout, 2 translucent.

#ifdef VERTEX
#define VARYING out
#else
#define VARYING in
#endif

VARYING mediump vec4 light_and_fog;
VARYING vec2 uv;
flat VARYING mediump vec4 tint;
flat VARYING vec2 sprite; // the second is the overlay, or negative

#ifdef VERTEX
layout(binding = 5) uniform usampler2D picks;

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

void main()
{
	uint pick = terrain.first_pick[LAYER] + uint(gl_InstanceID) * INSTANCE_QUADS +
		(uint(gl_VertexID) >> 2);
	uint index = texelFetch(picks, arena_position(pick), 0).x;
	bool padding = index == NO_QUAD;
	index = padding ? 0u : index;

	uint corner = uint(gl_VertexID) & 3u;
	Section section = section_at(index / (2u * PAGE_TEXELS));
	Quad quad = quad_at(section, index);
	vec4 at = quad_corner(quad, corner);
	vec2 st = quad_st(quad, at.xyz);
	vec3 position = quad_vertex(section, quad, at.xyz);
#if LAYER == 0
	if (quad.merged != vec2(0.0)) {
		position = close_seams(quad, st, position);
	}
#endif
	gl_Position = padding ? vec4(2.0, 2.0, 2.0, 1.0) : project(position, section.level);

	light_and_fog = vec4(corner_light(quad, st), fog_amount(position));
	uv = texture_position(quad, corner, at);
	tint = unpackUnorm4x8(quad.shade.z) * unpackUnorm4x8(quad.traits.z);
	sprite = vec2(int(quad.traits.x & 0xffffu), int(quad.traits.x) >> 16);
}
#else
out mediump vec4 color;

void main()
{
	mediump vec4 texel = texture(sprites, vec3(uv, sprite.x));
	if (sprite.y < 0.0) {
		texel *= tint;
	} else {
		// The branch is the same over a whole quad, so derivatives hold within it.
		mediump vec4 overlay = texture(sprites, vec3(uv, sprite.y));
		texel = overlay.a < 0.5 ? texel : vec4(overlay.rgb * tint.rgb, 1.0);
	}
#if LAYER == 1
	if (texel.a < 0.5) {
		discard;
	}
#endif
	mediump vec3 lit = apply_fog(texel.rgb * light_and_fog.rgb, light_and_fog.a);
	color = color_exit_encoded(vec4(lit, LAYER == 2 ? texel.a : 1.0));
}
#endif
