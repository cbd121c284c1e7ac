// A texture over the whole view: with BLOCK a sprite, otherwise a picture.

#ifdef VERTEX

layout(location = 0) uniform vec2 view_size;
layout(location = 1) uniform vec4 region; // the UVs at the centre, and their span over the height

out vec2 uv;

void main()
{
	vec2 place = vec2(gl_VertexID >> 1, gl_VertexID & 1) * 2.0;
	uv = region.xy + (place - 0.5) * region.zw * view_size / view_size.y;
	gl_Position = frame.screen_projection * vec4(place * view_size, 0.0, 1.0);
	gl_Position.z = 0.0;
}

#else

layout(location = 2) uniform vec4 color;
layout(location = 3) uniform float layer;
layout(binding = 3) uniform mediump sampler2D picture;

in vec2 uv;
layout(location = 0) out vec4 fragment;

void main()
{
#ifdef BLOCK
	vec4 texel = vec4(textureLod(sprites, vec3(uv, layer), 0.0).rgb, 1.0);
#else
	vec4 texel = textureLod(picture, uv, 0.0);
#endif
	fragment = color_exit_encoded(texel * color);
}

#endif
