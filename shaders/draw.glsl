// Draw commands. See src/render/draw.c for the vertices.

layout(location = 0) uniform highp ivec4 options; // screen, fog, reads depth, enum placing
layout(location = 1) uniform highp vec4 ramp;	  // two gaps, and the alpha at each
layout(location = 2) uniform highp float brightness;

#ifdef VERTEX

#define PLACING_PLAIN 0
#define PLACING_LINE 1
#define PLACING_FACING 2
#define PLACING_PINNED 3

layout(location = 0) in vec3 position;
layout(location = 1) in vec4 extra;
layout(location = 2) in vec2 texel;
layout(location = 3) in vec4 texel_bounds;
layout(location = 4) in vec4 color;

out vec2 v_texel;
flat out vec4 v_bounds;
flat out vec4 v_color;
flat out float v_sprite;
out vec3 v_position;

vec4 project(vec3 point)
{
	if (options.x != 0) {
		return vec4((frame.screen_projection * vec4(point.xy, 0.0, 1.0)).xy, -1.0, 1.0);
	}
	return frame.view_projection * vec4(point, 1.0);
}

// The direction in the world of one axis of the upright picture.
vec3 picture_axis(int axis)
{
	return normalize((frame.clip_to_ray * vec4(frame.screen_projection[axis].xy, 0.0, 0.0)).xyz);
}

// One corner of a line. An end behind the eye is first brought to the near plane.
vec4 line_corner(vec3 other_end, float side_pixels)
{
	vec4 here = project(v_position);
	vec4 there = project(other_end);
	float near = frame.depth_planes.x * 1.01;
	if (max(here.w, there.w) < near) {
		return vec4(0.0, 0.0, 2.0, 1.0);
	}
	if (here.w < near) {
		float part = (near - here.w) / (there.w - here.w);
		here = mix(here, there, part);
		v_position = mix(v_position, other_end, part);
	} else if (there.w < near) {
		there = mix(there, here, (near - there.w) / (here.w - there.w));
	}
	vec2 along = (there.xy / there.w - here.xy / here.w) * frame.viewport.zw;
	along /= max(length(along), 1e-6);
	vec2 shift = vec2(-along.y, along.x) * side_pixels - along * abs(side_pixels);
	here.xy += shift * 2.0 / frame.viewport.zw * here.w;
	return here;
}

// Moves a point to the nearest corner of a pixel, and then by whole pixels.
vec4 pinned(vec4 point, vec2 pixels)
{
	if (point.w <= 0.0) {
		return vec4(0.0, 0.0, 2.0, 1.0);
	}
	vec2 half_size = frame.viewport.zw * 0.5;
	vec2 corner = floor((point.xy / point.w + 1.0) * half_size + 0.5) / half_size - 1.0;
	point.xy = (corner + mat2(frame.screen_projection) * pixels) * point.w;
	return point;
}

void main()
{
	v_position = position;
	if (options.w == PLACING_FACING) {
		v_position += picture_axis(0) * extra.x + picture_axis(1) * extra.y;
	}
	gl_Position = options.w == PLACING_LINE ? line_corner(extra.xyz, extra.w) : project(v_position);
	if (options.w == PLACING_PINNED) {
		gl_Position = pinned(gl_Position, extra.xy);
	}
	v_sprite = options.w == PLACING_PLAIN ? extra.x : 0.0;
	v_texel = texel;
	v_bounds = vec4(texel_bounds.xy, texel_bounds.xy + texel_bounds.zw - 1.0);
	v_color = color;
}

#else

layout(binding = 3) uniform mediump sampler2D images;

in highp vec2 v_texel;
flat in highp vec4 v_bounds;
flat in mediump vec4 v_color;
flat in highp float v_sprite;
in highp vec3 v_position;

layout(location = 0) out mediump vec4 pixel;

highp float scene_gap()
{
	highp float scene = eye_depth(texelFetch(scene_depth, ivec2(gl_FragCoord.xy), 0).r);
	return options.x != 0 ? scene : scene - 1.0 / gl_FragCoord.w;
}

void main()
{
	vec4 color = texelFetch(images, ivec2(clamp(v_texel, v_bounds.xy, v_bounds.zw)), 0);
	color = mix(color, texture(sprites, vec3(v_texel, v_sprite)), bvec4(v_sprite > 0.0));
	if (color.a == 0.0) {
		discard;
	}
	color *= v_color;
	if (options.y != 0) {
		color.rgb = apply_fog(color.rgb, fog_amount(v_position));
	}
	if (options.z != 0) {
		highp float span = ramp.y == ramp.x ? 1e-6 : ramp.y - ramp.x;
		color.a *= mix(ramp.z, ramp.w, clamp((scene_gap() - ramp.x) / span, 0.0, 1.0));
	}
	pixel = brightness == 1.0 ? color_exit_encoded(color) :
		color_exit(vec4(color_enter(color.rgb) * brightness, color.a));
}

#endif
