// Entities and block entities: struct figure_vertex, placed by struct thing_instance.
// SKIN_ONLY leaves out block sprites and effects, which most things do without.
// SOLID leaves out holes as well.

#define MAPPING_SKIN_WIDTHS 1u
#define MAPPING_SPRITE 2u
#define THING_SHADED 0u
#define THING_BLOCK 1u
#define THING_PORTAL 3u
#define THING_BEAM 4u

layout(location = 0) uniform highp vec2 tick_and_blending;
#define TICK tick_and_blending.x
#define BLENDING (tick_and_blending.y > 0.0)

#ifdef VERTEX

#define SKIN_COLUMNS 128u
#define INSET_TEXELS (1.0 / 512.0)
#define DEPTH_PER_LIFT (1.0 / 2097152.0) // four steps of a 24-bit buffer

layout(binding = 4) uniform highp usampler2D skins;

layout(location = 0) in vec3 first_position;
layout(location = 1) in vec3 second_position;
layout(location = 2) in vec4 uvs;
layout(location = 3) in vec4 plane;
layout(location = 4) in uvec2 paint; // colour; mapping and sprite
layout(location = 5) in mat3x4 transform;
layout(location = 8) in uvec3 look; // colour; figure and skin; sky, block light, effect and lift

// Coats of one mob lie in one plane, and may be drawn by different programs.
invariant gl_Position;
out vec3 v_uv_fog; // with SKIN_ONLY, u and v are texels of the atlas
flat out uint v_color;
#ifndef SKIN_ONLY
flat out uvec3 v_look; // the skin's corner, its size, and the sprite and effect
#endif

float shade_of(vec3 direction, uint effect)
{
	if (effect == THING_BLOCK) {
		vec3 sides = vec3(shade_of_face(4u), shade_of_face(direction.y > 0.0 ? 1u : 0u),
			shade_of_face(2u));
		return dot(direction * direction, sides);
	}
	// Two lights from above, on opposite sides.
	vec2 lights = direction * mat2x3(0.162, 0.808, -0.566, -0.162, 0.808, 0.566);
	float lit = 0.4 + 0.6 * (max(lights.x, 0.0) + max(lights.y, 0.0));
	return effect == THING_SHADED ? min(lit, 1.0) : 1.0;
}

// Whether the eye is behind the plane. Cramer's rule, undivided, finds it in the figure's space.
bool second_side_shows()
{
	vec3 x = transform[0].xyz, y = transform[1].xyz, z = transform[2].xyz;
	vec3 eye = -(transform[0].w * cross(y, z) + transform[1].w * cross(z, x) +
		transform[2].w * cross(x, y));
	return dot(plane, vec4(eye, dot(x, cross(y, z)))) < 0.0;
}

void main()
{
	uvec4 bytes = uvec4(look.z) >> uvec4(0, 8, 16, 24) & 255u;
	uint effect = bytes.z, mapping = paint.y & 0xffffu, number = look.y >> 16;
	bool second = second_side_shows();
	vec3 at = vec4(second ? second_position : first_position, 1.0) * transform;
	gl_Position = frame.view_projection * vec4(at, 1.0);
	gl_Position.z -= float(bytes.w) * DEPTH_PER_LIFT * gl_Position.w;

	vec3 direction = vec4(plane.xyz, 0.0) * transform;
	direction /= max(length(direction), 1e-9) * (second ? -1.0 : 1.0);
	vec4 color = unpackUnorm4x8(paint.x) * unpackUnorm4x8(look.x);
	if (effect < THING_PORTAL) {
		color.rgb *= light_color(float(bytes.x), float(bytes.y)) * shade_of(direction, effect);
	}
	v_color = packUnorm4x8(color);

	uvec4 skin = texelFetch(skins, ivec2(number % SKIN_COLUMNS, number / SKIN_COLUMNS), 0);
	vec2 uv = second ? uvs.zw : uvs.xy, size = vec2(skin.zw);
	uv.y *= mapping == MAPPING_SKIN_WIDTHS ? size.x / size.y : 1.0;
	v_uv_fog = vec3(uv, fog_amount(at));
#ifdef SKIN_ONLY
	v_uv_fog.xy = vec2(skin.xy) + clamp(uv * size, vec2(INSET_TEXELS), size - INSET_TEXELS);
#else
	if (effect == THING_BEAM) {
		v_uv_fog.y = (uv.y - 1.0) * transform[1].y * 2.5 + fract(TICK * 0.2);
		v_uv_fog.z = fog_amount(vec3(at.x, 0.0, at.z));
	}
	uint sprite = mapping == MAPPING_SPRITE ? (paint.y >> 16) + 1u : 0u;
	v_look = uvec3(skin.x | skin.y << 16, skin.z | skin.w << 16, sprite | effect << 16);
#endif
}

#else

layout(binding = 3) uniform mediump sampler2D images;

in highp vec3 v_uv_fog;
flat in highp uint v_color;

layout(location = 0) out mediump vec4 pixel;

#ifdef SKIN_ONLY

vec4 surface(highp vec2 uv)
{
	return texelFetch(images, ivec2(uv), 0);
}

#else

flat in highp uvec3 v_look;

vec4 skin_texel(highp vec2 uv)
{
	highp ivec2 corner = ivec2(v_look.x & 0xffffu, v_look.x >> 16);
	highp ivec2 size = ivec2(v_look.y & 0xffffu, v_look.y >> 16);
	return texelFetch(images, corner + clamp(ivec2(uv * vec2(size)), ivec2(0), size - 1), 0);
}

vec3 stars(highp vec2 uv)
{
	if (v_look.x != 0u) {
		return skin_texel(uv).rgb;
	}
	highp uvec2 cell = uvec2(uv * 256.0);
	highp uint noise = (cell.x + (cell.y << 8)) * 2654435761u;
	noise = (noise ^ noise >> 15) * 2246822519u;
	return vec3(noise >> 24 < 2u ? 1.0 : 0.0);
}

// Sheets of stars that drift behind the picture, each turned and scaled differently.
vec3 portal()
{
	highp vec2 at = (gl_FragCoord.xy - frame.viewport.xy) / frame.viewport.w;
	vec3 sum = vec3(0.01, 0.04, 0.05);
	for (highp float sheet = 1.0; sheet <= 8.0; sheet++) {
		highp vec2 turn = vec2(cos(sheet * 2.4), sin(sheet * 2.4)) * (2.2 - 0.23 * sheet);
		highp vec2 uv = mat2(turn, -turn.y, turn.x) * at + vec2(0.37, TICK / 24000.0) * sheet;
		vec3 tint = mix(vec3(0.05, 0.25, 0.2), vec3(0.2, 0.25, 0.5), fract(sheet * 0.618));
		sum += stars(fract(uv)) * tint * (0.3 + 0.15 * sheet);
	}
	return sum;
}

vec4 surface(highp vec2 uv)
{
	highp uint sprite = v_look.z & 0xffffu;
	highp uint effect = v_look.z >> 16;
	highp vec2 step_x = dFdx(uv);
	highp vec2 step_y = dFdy(uv);
	if (sprite > 0u) {
		return textureGrad(sprites, vec3(uv, float(sprite - 1u)), step_x, step_y);
	}
	if (effect == THING_PORTAL) {
		return vec4(portal(), 1.0);
	}
	if (effect == THING_BEAM) {
		return skin_texel(fract(uv));
	}
	// Boxes that newer versions added reach below an older version's shorter skin.
	return uv.y < 1.02 ? skin_texel(uv) : vec4(0.0);
}

#endif

void main()
{
	vec4 color = surface(v_uv_fog.xy);
#ifndef SOLID
	if (color.a < (BLENDING ? 0.004 : 0.1)) {
		discard;
	}
#endif
	color *= unpackUnorm4x8(v_color);
	color.rgb = apply_fog(color.rgb, v_uv_fog.z);
	pixel = color_exit_encoded(vec4(color.rgb, BLENDING ? color.a : 1.0));
}

#endif
