// The conversions at a shader's edges, chosen for the target when its programs are built. Light is
// linear with white at 1.0. The game's shading is all products, which a pure power law keeps, so a
// pass that follows the game multiplies its factors as they are and leaves through
// color_exit_encoded(): color_exit(color_enter()) folded into one step.

const float GAMMA = 2.2;

vec3 color_enter(vec3 encoded)
{
	return pow(max(encoded, 0.0), vec3(GAMMA));
}

vec3 color_encode(vec3 light)
{
	return pow(max(light, 0.0), vec3(1.0 / GAMMA));
}

#ifdef FLOAT_SCENE
vec4 color_exit(vec4 light)
{
	return light;
}

vec4 color_exit_encoded(vec4 encoded)
{
	return vec4(color_enter(encoded.rgb), encoded.a);
}
#else
vec4 color_exit(vec4 light)
{
	return vec4(color_encode(light.rgb), light.a);
}

vec4 color_exit_encoded(vec4 encoded)
{
	return encoded;
}
#endif
