// Draws the picked quads of one LAYER. Only solid quads have overlays.
// With FADING each quad has a fade word, and some of the cutout layer's are solid.

#ifdef VERTEX
#define VARYING out
#else
#define VARYING in
#endif

VARYING vec3 position;
VARYING mediump vec3 light;
VARYING vec2 uv;
flat VARYING mediump vec4 tint;
flat VARYING vec2 sprite;
#ifdef FADING
flat VARYING uint fade;
#else
const uint fade = LAYER << FADE_STEPS;
#endif

#ifdef VERTEX
layout(binding = 5) uniform usampler2D picks;

void main()
{
	uint pick = terrain.first_pick[LAYER] + uint(gl_InstanceID) * INSTANCE_QUADS +
		(uint(gl_VertexID) >> 2);
	uint index = texelFetch(picks, arena_position(pick), 0).x;
	bool padding = index == NO_QUAD;
	index = padding ? 0u : index;
#ifdef FADING
	fade = texelFetch(picks, arena_position(pick + terrain.fade_picks), 0).x;
#endif

	Section section = section_of_quad(index);
	Quad quad = quad_at(section, index);
	Vertex vertex = make_vertex(section, quad, uint(gl_VertexID) & 3u, fade >> FADE_STEPS);
	gl_Position = padding ? vec4(2.0, 2.0, 2.0, 1.0) : vertex.clip;
	position = vertex.position;
	light = vertex.light;
	uv = vertex.uv;
	tint = quad_tint(quad);
	sprite = unpack_sprites(quad.traits.x);
}
#else
out mediump vec4 color;

// Bayer's 4x4 dither, so that the first sets of any number are spread evenly.
uint pixel_set()
{
	uvec2 at = uvec2(gl_FragCoord.xy);
	uint across = at.x ^ at.y;
	return (across & 1u) << 3 | (at.y & 1u) << 2 | (across & 2u) | (at.y & 2u) >> 1;
}

void main()
{
	bool solid = fade >> FADE_STEPS == SOLID;
	mediump vec4 texel = texture(sprites, vec3(uv, sprite.x));
	// The branch is the same over a whole quad, so derivatives hold within it.
	if (solid && sprite.y >= 0.0) {
		texel.rgb = with_overlay(texel.rgb, texture(sprites, vec3(uv, sprite.y)), tint.rgb);
	}
#ifdef HAS_HOLES
	if (!solid && texel.a < CUTOUT_ALPHA) {
		discard;
	}
#endif
#ifdef FADING
	if ((fade >> pixel_set() & 1u) != 0u) {
		discard;
	}
#endif
	float alpha = LAYER == TRANSLUCENT ? texel.a * tint.a : 1.0;
	color = color_exit_encoded(vec4(lit_color(texel.rgb, light, position), alpha));
}
#endif
