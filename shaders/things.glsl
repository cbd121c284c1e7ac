// Entities and block entities: struct figure_vertex, placed by struct thing_instance.
// SKIN_ONLY leaves out block sprites and effects, which most things do without.

#define MAPPING_SKIN_WIDTHS 1u
#define MAPPING_SPRITE 2u
#define THING_SHADED 0u
#define THING_BLOCK 1u
#define THING_PORTAL 3u
#define THING_BEAM 4u

layout(location = 0) uniform highp float tick;
layout(location = 1) uniform bool blending;

#ifdef VERTEX

#define SKIN_COLUMNS 128u
#define DEPTH_PER_LIFT (1.0 / 2097152.0) // four steps of a 24-bit buffer

layout(binding = 4) uniform highp usampler2D skins;

layout(location = 0) in vec3 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 color;
layout(location = 3) in vec4 normal;
layout(location = 4) in uvec2 mapping; // and the sprite
layout(location = 5) in mat3x4 transform;
layout(location = 8) in vec4 instance_color;
layout(location = 9) in uvec2 figure_and_skin;
layout(location = 10) in uvec4 look; // sky light, block light, effect, lift

out vec3 v_uv_fog;
flat out vec4 v_color;
flat out uvec3 v_look; // the skin's corner, its size, and the sprite and effect

float shade_of(vec3 direction)
{
	if (look.z == THING_BLOCK) {
		vec3 sides = vec3(shade_of_face(4u), shade_of_face(direction.y > 0.0 ? 1u : 0u),
			shade_of_face(2u));
		return dot(direction * direction, sides);
	}
	// Two lights from above, on opposite sides.
	vec2 lights = direction * mat2x3(0.162, 0.808, -0.566, -0.162, 0.808, 0.566);
	float lit = 0.4 + 0.6 * (max(lights.x, 0.0) + max(lights.y, 0.0));
	return look.z == THING_SHADED ? min(lit, 1.0) : 1.0;
}

void main()
{
	vec3 at = vec4(position, 1.0) * transform;
	gl_Position = frame.view_projection * vec4(at, 1.0);
	gl_Position.z -= float(look.w) * DEPTH_PER_LIFT * gl_Position.w;

	uint number = figure_and_skin.y;
	uvec4 skin = texelFetch(skins, ivec2(number % SKIN_COLUMNS, number / SKIN_COLUMNS), 0);
	v_uv_fog = vec3(uv, fog_amount(at));
	if (mapping.x == MAPPING_SKIN_WIDTHS) {
		v_uv_fog.y *= float(skin.z) / float(skin.w);
	}
	if (look.z == THING_BEAM) {
		v_uv_fog.y = (uv.y - 1.0) * transform[1].y * 2.5 + fract(tick * 0.2);
		v_uv_fog.z = fog_amount(vec3(at.x, 0.0, at.z));
	}

	vec3 direction = vec4(normal.xyz, 0.0) * transform;
	direction /= max(length(direction), 1e-9);
	v_color = color * instance_color;
	if (look.z < THING_PORTAL) {
		v_color.rgb *= light_color(float(look.x), float(look.y)) * shade_of(direction);
	}
	uint sprite = mapping.x == MAPPING_SPRITE ? mapping.y + 1u : 0u;
	v_look = uvec3(skin.x | skin.y << 16, skin.z | skin.w << 16, sprite | look.z << 16);
}

#else

layout(binding = 3) uniform mediump sampler2D images;

in highp vec3 v_uv_fog;
flat in mediump vec4 v_color;
flat in highp uvec3 v_look;

layout(location = 0) out mediump vec4 pixel;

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
		highp vec2 uv = mat2(turn, -turn.y, turn.x) * at + vec2(0.37, tick / 24000.0) * sheet;
		vec3 tint = mix(vec3(0.05, 0.25, 0.2), vec3(0.2, 0.25, 0.5), fract(sheet * 0.618));
		sum += stars(fract(uv)) * tint * (0.3 + 0.15 * sheet);
	}
	return sum;
}

void main()
{
	highp vec2 uv = v_uv_fog.xy;
#ifdef SKIN_ONLY
	const uint sprite = 0u, effect = THING_SHADED;
#else
	highp uint sprite = v_look.z & 0xffffu;
	highp uint effect = v_look.z >> 16;
#endif
	highp vec2 step_x = dFdx(uv);
	highp vec2 step_y = dFdy(uv);
	vec4 color;
	if (sprite > 0u) {
		color = textureGrad(sprites, vec3(uv, float(sprite - 1u)), step_x, step_y);
	} else if (effect == THING_PORTAL) {
		color = vec4(portal(), 1.0);
	} else {
		color = skin_texel(effect == THING_BEAM ? fract(uv) : uv);
		// Boxes that newer versions added lie below an older version's shorter skin.
		color.a *= float(uv.y < 1.02 || effect == THING_BEAM);
	}
	if (color.a < (blending ? 0.004 : 0.1)) {
		discard;
	}
	color *= v_color;
	color.rgb = apply_fog(color.rgb, v_uv_fog.z);
	pixel = color_exit_encoded(vec4(color.rgb, blending ? color.a : 1.0));
}

#endif
