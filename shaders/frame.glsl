// Comes before every stage, after the generated colour conversions:
//   vec3 color_enter(vec3 encoded)          the game's gamma space to linear light
//   vec4 color_exit(vec4 light)             linear light, white at 1.0, to what the target stores
//   vec4 color_exit_encoded(vec4 encoded)   color_exit(color_enter()), folded into one step
// The game's shading is all products, which a pure power law keeps, so passes that follow the game
// multiply its factors as they are and leave through color_exit_encoded().

layout(std140, binding = 0) uniform Frame {
	mat4 view_projection;	// from positions relative to the eye
	mat4 screen_projection; // from the view's upright pixels, origin at its top left
	mat4 clip_to_ray;	// (ndc.xy, 1, 1) to a direction from the eye
	vec4 fog_color;
	vec4 fog_ranges;    // edge start and 1 / length, haze start and 1 / length
	vec4 face_shade[2]; // by enum face; 1.0 for FACE_NONE
	vec4 viewport;	    // x, y, width and height in the framebuffer
	vec4 depth_planes;  // near, far
	ivec4 eye_block;
	vec4 eye_fraction;
} frame;

layout(binding = 0) uniform mediump sampler2D lightmap;
layout(binding = 1) uniform mediump sampler2DArray sprites;
layout(binding = 2) uniform highp sampler2D scene_depth; // only for passes that asked for it

// Levels run from 0 to 15.
vec3 light_color(float sky, float block)
{
	return textureLod(lightmap, (vec2(block, sky) + 0.5) / 16.0, 0.0).rgb;
}

float shade_of_face(uint face)
{
	return frame.face_shade[face >> 2][face & 3u];
}

// Not yet clamped, so that it can be interpolated.
float fog_amount(vec3 position)
{
	float cylinder = max(length(position.xz), abs(position.y));
	return max((cylinder - frame.fog_ranges.x) * frame.fog_ranges.y,
		(length(position) - frame.fog_ranges.z) * frame.fog_ranges.w);
}

vec3 apply_fog(vec3 color, float amount)
{
	return mix(color, frame.fog_color.rgb, clamp(amount, 0.0, 1.0));
}
