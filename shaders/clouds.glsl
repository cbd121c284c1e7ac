#ifdef VERTEX

layout(location = 0) in vec4 vertex; // in cells from the eye's; then the shade, in hundredths
layout(location = 0) uniform vec3 origin;
layout(location = 1) uniform vec3 cell_size;
layout(location = 2) uniform vec4 color;
layout(location = 3) uniform float range;

out mediump vec4 shown;

void main()
{
	vec3 position = origin + vertex.xyz * cell_size;
	float fade = min(dot(position, position) / (range * range), 1.0);
	shown = color_exit_encoded(vec4(color.rgb * vertex.w * 0.01, color.a * (1.0 - fade)));
	gl_Position = frame.view_projection * vec4(position, 1.0);
}

#else

in mediump vec4 shown;
layout(location = 0) out vec4 fragment;

void main()
{
	fragment = shown;
}

#endif
