// What every stage of every program can use, after color.glsl.

layout(std140, binding = 0) uniform Frame {
	mat4 view_projection;	// from positions relative to the eye
	mat4 screen_projection; // from the view's upright pixels, origin at its top left
	mat4 clip_to_ray;	// (ndc.xy, 1, 1) to a direction from the eye
	vec4 fog_color;
	vec4 fog_ranges;    // edge start and 1 / length, haze start and 1 / length
	vec4 face_shade[2]; // by enum face; 1.0 for FACE_NONE
	vec4 viewport;	    // x, y, width and height in the framebuffer
	vec4 depth_planes;  // near; near of far terrain; the share of depth that is not far terrain's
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

// Blocks ahead of the eye for a value of the depth buffer. Far terrain has a range of its own.
float eye_depth(float depth)
{
	float share = frame.depth_planes.z;
	return depth < share ? frame.depth_planes.x * share / (share - depth)
			     : frame.depth_planes.y * (1.0 - share) / max(1.0 - depth, 1e-8);
}

#ifdef VERTEX
vec4 screen_triangle(float z)
{
	return vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, z, 1.0);
}
#endif

#ifdef COMPUTE
uint group_index()
{
	return gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
}
#endif
