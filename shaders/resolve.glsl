// From a scene in linear light to what is shown.

#ifdef VERTEX
void main()
{
	gl_Position = screen_triangle(0.0);
}
#else
layout(binding = 3) uniform sampler2D scene;
out vec4 color;

#ifdef HDR
// BT.2020 primaries and the PQ curve, with white at the 203 cd/m2 of BT.2408.
vec3 encode(vec3 light)
{
	const mat3 to_bt2020 = mat3(0.6274, 0.0691, 0.0164, 0.3293, 0.9195, 0.0880, 0.0433, 0.0114, 0.8956);
	vec3 y = pow(min(to_bt2020 * light * (203.0 / 10000.0), 1.0), vec3(0.1593017578125));
	return pow((0.8359375 + 18.8515625 * y) / (1.0 + 18.6875 * y), vec3(78.84375));
}
#else
// Unchanged up to the knee, so that it looks like the game; brighter light rolls off and keeps its hue.
vec3 encode(vec3 light)
{
	const float knee = 0.8;
	float peak = max(max(light.r, light.g), max(light.b, knee));
	float over = peak - knee;
	return color_encode(light * (knee + (1.0 - knee) * over / (over + 1.0 - knee)) / peak);
}
#endif

void main()
{
	color = vec4(encode(max(texelFetch(scene, ivec2(gl_FragCoord.xy), 0).rgb, 0.0)), 1.0);
}
#endif
